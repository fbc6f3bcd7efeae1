"""Keeps links from feeds and search away from this machine and its network."""

import asyncio
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from scrapers.errors import ScrapeError
from scrapers.fetcher import tls_context
from service.config.search import ArticleSettings

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Sequence[str]]
"""A name's addresses. Raises `OSError`."""

# Clash and its like answer every lookup from here, and resolve the name themselves later.
_FAKE = ip_network("198.18.0.0/15")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")
_RESERVED = ip_network("192.0.0.0/24")  # older Pythons call most of it global
_LOCAL_NAME = re.compile(r"^[^.]*$|\.(localhost|localdomain|local|internal|lan|home|home\.arpa)$")
# A name that only the proxy can resolve must not use up the fetch's time.
_LOOKUP_SECONDS_WITH_PROXY = 1.5


class PrivateAddress(ScrapeError):
    def __init__(self, host: str) -> None:
        super().__init__("{host} is a private address; see `articles.allow_private`", host=host)


def system_resolver(host: str) -> list[str]:
    return [str(row[4][0]) for row in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    is_assigned = address in _GLOBAL_IPV6 if address.version == 6 else address not in _RESERVED
    return is_assigned and address.is_global and not address.is_multicast


class Guard(httpx.AsyncBaseTransport):
    """A transport, so that it sees every request, each redirect included."""

    def __init__(self, settings: ArticleSettings, resolver: Resolver = system_resolver) -> None:
        self._proxy = settings.proxy
        self._names = {entry for entry in settings.allow_private if isinstance(entry, str)}
        self._networks = [entry for entry in settings.allow_private if not isinstance(entry, str)]
        self._resolver = resolver

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode().rstrip(".")
        if self._proxy:
            await self._check_for_proxy(host)
            return await self._send(request)
        if not (addresses := _literal(host) or await self._lookup(host)):
            raise ScrapeError("its name is not known")
        self._check(host, addresses)
        *others, last = addresses
        for address in others:
            with suppress(httpx.ConnectError):
                return await self._send(_pinned(request, host, address))
        return await self._send(_pinned(request, host, last))

    async def _check_for_proxy(self, host: str) -> None:
        """The proxy resolves the name itself, so only what shows from here can be refused."""
        if not (addresses := _literal(host)):
            with suppress(TimeoutError):
                found = await asyncio.wait_for(self._lookup(host), _LOOKUP_SECONDS_WITH_PROXY)
                addresses = [address for address in found if _unwrapped(address) not in _FAKE]
        if not addresses and _LOCAL_NAME.search(host) and host not in self._names:
            raise PrivateAddress(host)
        self._check(host, addresses)

    def _check(self, host: str, addresses: Sequence[Address]) -> None:
        def is_allowed(address: Address) -> bool:
            return is_public(address) or any(_unwrapped(address) in n for n in self._networks)

        if host not in self._names and not all(map(is_allowed, addresses)):
            raise PrivateAddress(host)

    async def _lookup(self, host: str) -> list[Address]:
        """IPv4 first: where IPv6 is broken, it mostly hangs."""
        try:
            found = await asyncio.to_thread(self._resolver, host)
        except OSError:
            return []
        return sorted(map(ip_address, found), key=lambda address: address.version)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        # Each request has its own transport, so a connection must end with its answer.
        limits = httpx.Limits(max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(verify=tls_context(), proxy=self._proxy, limits=limits)
        return await transport.handle_async_request(request)


def _literal(host: str) -> list[Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError):  # 127.1, 0x7f000001 and the other old spellings
        return [IPv4Address(socket.inet_aton(host))]
    return []


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
    return address.ipv4_mapped or address.sixtofour or translated or address


def _pinned(request: httpx.Request, host: str, address: Address) -> httpx.Request:
    """For the address that was checked, since a second lookup could give another."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=str(address)),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": host},
    )
