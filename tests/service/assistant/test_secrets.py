from urllib.parse import quote

import pytest

from tests.world.server import Answer
from tests.world.sites import rss
from tests.world.telegram import TOKEN

LONG_KEY = "k7Qw2ZpL9xT4vB8nM3rS6d"
TITLES = "快讯 澄川县发生地震", "快讯 星槎三号卫星发射", "快讯 望舒银行降息", "快讯 青岚地铁开通"


@pytest.mark.parametrize(
    ("key", "login", "path", "query"),
    [
        (LONG_KEY, "", f"/{LONG_KEY}/rss", ""),
        ("zq7x", "", "/zq7x/rss", ""),
        ("zq7x", "", "/rss", "?token=zq7x"),
        ("zq7x", "", "/rss", "?u=zq7x"),
        ("zq7x", "lin:zq7x@", "/members/rss", ""),
    ],
)
def test_no_answer_has_a_feeds_address_or_key(world, connect, key, login, path, query):
    bare = world.sites.url + path + query
    address = bare.replace("://", f"://{login}")
    shared = f"https://share.example/?to={quote(address, safe='')}&from=rss"
    links = (address, f"{bare}#2", shared, f"{bare}{'&' if query else '?'}item=3")
    text = "当地已有12个街区受到影响，有关部门正在核实情况，详情将陆续公布。"
    entries = [
        {"title": title, "link": link, "description": f"据报道，{title[3:]}，{text}"}
        for title, link in zip(TITLES, links, strict=True)
    ]
    entries.append({"title": f"快讯 西塘水库泄洪 {bare}", "link": "https://paper.example/open"})
    world.sites.serve(path, rss(*entries))
    world.settings["sources"] = [{"name": "paid", "kind": "feed", "url": address}]
    world.settings |= {"search": [], "digests": [{"prefer": "popular"}]}
    world.channel["max_first_pass"] = 5
    world.run()
    world.run(12.6)
    world.sites.serve(path, Answer(f"no such feed: {address}", 403))
    world.run(0.5)

    assistant = connect()
    told = "".join(assistant.everything("快讯")) + assistant.refusal("event", id=address)
    for shown in (*TITLES, text, "泄洪 ***", "https://paper.example/open", "HTTP 403"):
        assert shown in told
    for private in (key, world.sites.url, quote(world.sites.url, safe="")):
        assert private not in told


def test_a_secret_is_masked_in_a_stored_reason_even_if_it_was_set_later(world, connect):
    world.channel["exclude"] = ["zq7x"]
    world.hot_list("快讯 zq7x 澄川县发生地震")
    world.run()
    world.settings["sources"][0]["cookie"] = "zq7x"
    assistant = connect()
    [step] = assistant.ask("event", id=assistant.id_of("快讯"))[1]["decisions"]
    assert ("***" in step["reason"], "zq7x" in step["reason"]) == (True, False)


def test_the_fault_of_a_store_has_no_secret(world, connect):
    (world.folder / TOKEN).mkdir()
    world.settings["store"]["url"] = f"sqlite:///{world.folder / TOKEN}"
    refusal = connect().refusal("status")
    assert (f"{world.folder}/***" in refusal, TOKEN in refusal) == (True, False)
