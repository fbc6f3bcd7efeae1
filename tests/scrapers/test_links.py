import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrapers.links import clean_link


@pytest.mark.parametrize(
    ("link", "cleaned"),
    [
        ("https://A.example/p?utm_source=x&id=1&fbclid=y", "https://a.example/p?id=1"),
        ("https://a.example/?q=%B5%D8%D5%F0", "https://a.example/?q=%B5%D8%D5%F0"),
        ("https://me:secret@a.example/", "https://a.example/"),
        (' /a "b" ', "https://base.example/a%20%22b%22"),
        ("https://s.weibo.com/weibo?q=a&t=31&band_rank=2", "https://s.weibo.com/weibo?q=a"),
        ("https://www.toutiao.com/trending/1/?rank=2", "https://www.toutiao.com/trending/1/"),
        ("https://a.example/?a=1&amp;b=2", "https://a.example/?a=1&b=2"),
        ("/1.html;jsessionid=A1.node2?p=2", "https://base.example/1.html?p=2"),
        ("/a;JSESSIONID=A1/b;v=2", "https://base.example/a/b;v=2"),
        ("/v?jsessionid=A1&id=1", "https://base.example/v?id=1"),
        ("/v?id=1;jsessionid=A1", "https://base.example/v?id=1"),
        ("/v?id=1&amp;PHPSESSID=a1&p=2", "https://base.example/v?id=1&p=2"),
        ("/v?q=jsessionid=1", "https://base.example/v?q=jsessionid=1"),
        ("https://api3.cls.cn/share/article/7?os=web&sv=7", "https://www.cls.cn/detail/7"),
        ("javascript:alert(1)", ""),
        ("tg://resolve?domain=x", ""),
        ("https://a.example:port/", ""),
        ("", ""),
    ],
)
def test_a_link_is_absolute_plain_and_untracked(link, cleaned):
    assert clean_link(link, "https://base.example/feed") == cleaned


@given(st.text())
def test_any_text_gives_a_web_link_or_none(text):
    link = clean_link(f"http://{text}")
    assert link == "" or (link.startswith("http://") and not set(link) & set(' "<>\n'))
