"""Names go to an injected resolver, and requests only to this test's own servers."""

import socket
import ssl
import subprocess
from ipaddress import ip_address
from shutil import which

import pytest
from pydantic import ValidationError

from scrapers.errors import ScrapeError
from scrapers.fetcher import Fetcher, Request
from service.config.search import ArticleSettings
from service.search.guard import Guard, PrivateAddress, is_public
from tests.world.server import Answer


@pytest.fixture
def names():
    return {"paper.example": ["127.0.0.1"], "inner.example": ["127.0.0.1"]}


@pytest.fixture
def fetch(sites, names):
    def resolve(host):
        if host not in names:
            raise socket.gaierror
        return names[host]() if callable(names[host]) else names[host]

    def fetch(host, scheme="http", **settings):
        fetcher = Fetcher(10, Guard(ArticleSettings(**settings), resolve))
        return fetcher.fetch(Request(url=f"{scheme}://{host}:{port(sites)}/a")).page

    sites.serve("/a", "news")
    return fetch


def port(server):
    return server.url.rpartition(":")[2]


@pytest.mark.parametrize(
    "address",
    "0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.0.0.100 192.168.1.1"
    " 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fec0::1 fd00::1 ff0e::1"
    " ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001:db8::1".split(),
)
def test_an_address_that_is_not_global_is_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["11.0.0.1", "2400::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"])
def test_a_global_address_is_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize(
    "host", ["127.0.0.1", "127.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "inner.example."]
)
def test_loopback_is_refused_however_it_is_spelled(sites, fetch, host, proxied):
    with pytest.raises(PrivateAddress):
        fetch(host, proxy=sites.url if proxied else None)
    assert sites.calls == []


@pytest.mark.parametrize("allowed", ["127.0.0.1", "127.0.0.0/8", "other.example, Paper.example"])
def test_the_operator_can_allow_an_address_a_network_or_a_name(sites, fetch, allowed):
    page = fetch("paper.example", allow_private=allowed)
    assert (page.body, page.url) == (b"news", f"http://paper.example:{port(sites)}/a")
    assert sites.calls[0].headers["Host"] == f"paper.example:{port(sites)}"


@pytest.mark.parametrize("entry", ["10.0.0/8", "10.0.0.256", "http://blog.lan", "*.lan"])
def test_a_mistyped_allowance_is_a_configuration_error(entry):
    with pytest.raises(ValidationError, match="write an address"):
        ArticleSettings(allow_private=[entry])


@pytest.mark.parametrize("proxied", [False, True])
@pytest.mark.parametrize("host", ["127.0.0.1", "inner.example"])
def test_a_redirect_is_checked_too(sites, fetch, host, proxied):
    sites.serve("/a", Answer(status=302, headers={"Location": f"http://{host}:{port(sites)}/b"}))
    with pytest.raises(PrivateAddress):
        fetch("paper.example", allow_private=["paper.example"], proxy=sites.url if proxied else "")
    assert [call.path for call in sites.calls] == ["/a"]


def test_a_relative_redirect_keeps_the_name(sites, fetch):
    sites.serve("/a", Answer(status=302, headers={"Location": "/b"}))
    sites.serve("/b", "moved")
    assert fetch("paper.example", allow_private=["paper.example"]).body == b"moved"


def test_the_address_that_was_checked_is_the_one_connected_to(names, fetch):
    answers = [["127.0.0.1"]]
    names["paper.example"] = answers.pop  # a second lookup would fail
    assert fetch("paper.example", allow_private=["127.0.0.1"]).body == b"news"


def test_one_private_address_among_several_refuses_the_name(sites, names, fetch):
    names["paper.example"] = ["127.0.0.1", "::1"]
    with pytest.raises(PrivateAddress):
        fetch("paper.example", allow_private=["127.0.0.1"])
    assert sites.calls == []


def test_an_unknown_name_is_a_failed_fetch(fetch):
    with pytest.raises(ScrapeError, match="not known"):
        fetch("gone.example")


@pytest.mark.parametrize("known", [{}, {"abroad.example": ["198.18.0.7"]}])
def test_a_proxy_gets_a_name_that_is_unknown_here_or_has_a_fake_address(sites, names, fetch, known):
    names |= known
    assert fetch("abroad.example", proxy=sites.url).body == b"news"
    assert sites.calls[0].target == f"http://abroad.example:{port(sites)}/a"


@pytest.mark.parametrize("host", ["localhost", "router", "nas.lan", "a.localhost", "198.18.0.7"])
def test_a_proxy_does_not_get_what_is_plainly_local(sites, names, fetch, host):
    names["nas.lan"] = ["198.18.0.8"]
    with pytest.raises(PrivateAddress):
        fetch(host, proxy=sites.url)
    assert sites.calls == []


@pytest.mark.skipif(not which("openssl"), reason="openssl is not installed")
def test_a_certificate_is_checked_against_the_name(sites, fetch, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=paper.example".split()
    command += ["-addext", "subjectAltName=DNS:paper.example", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    theirs = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    theirs.load_cert_chain(certificate, key)
    accept = sites._listener.get_request

    def accept_with_tls():
        connection, address = accept()
        return theirs.wrap_socket(connection, server_side=True), address

    monkeypatch.setattr(sites._listener, "get_request", accept_with_tls)
    ours = ssl.create_default_context(cafile=certificate)
    monkeypatch.setattr("service.search.guard.tls_context", lambda: ours)
    assert fetch("paper.example", "https", allow_private=["127.0.0.1"]).body == b"news"
    with pytest.raises(ScrapeError, match="certificate"):
        fetch("inner.example", "https", allow_private=["127.0.0.1"])
