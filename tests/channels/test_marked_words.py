"""A word in bold cuts its title into spans, and what is harmless whole stays so."""

import re
from itertools import combinations

import pytest

from channels import telegram_html, text_parts
from channels.layout import lay_out
from channels.message import Entry, Message, Section


def each_marking(title):
    for mark in combinations(range(len(title) + 1), 2):
        section = Section("词", (Entry(headline=title, marks=(mark,)),))
        yield lay_out(Message(headline="词", kind="watch", sections=(section,)))


@pytest.mark.parametrize("live", ["@qinghe_fans", "qinghe.example", "https://qinghe.example/a"])
def test_telegram_links_no_name_or_address(live):
    for spans in each_marking(f"快看{live}领奖"):
        [part] = telegram_html.to_parts(spans)
        assert "".join(re.findall("<code>(.*?)</code>", part)) == live
        assert telegram_html.to_shown(part) == f"词\n• 快看{live}领奖"


def test_plain_text_has_no_markdown_link():
    for spans in each_marking("[公告](https://a.example)"):
        assert text_parts.to_parts(spans, 1000, len) == ["词\n• [公告] (https://a.example)"]
