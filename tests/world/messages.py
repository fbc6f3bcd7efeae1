"""Invented messages of each kind."""

from channels.message import Entry, Link, Listing, Message, Section

PAPER = Link("晨报", "https://paper.example/a?id=1&page=2")
WIRE = Link("Wire", "https://wire.example/b")

POST = Message(
    id="main:1a2b",
    headline="青岚市地铁5号线开通",
    language="zh",
    summary="5号线今晨开通，全长31公里。",
    why="通勤时间缩短一半。",
    points=("共设22站。", "首周免费。"),
    sources=(PAPER, WIRE),
    listings=(Listing("微博", 1), Listing("百度", 3)),
    tag="社会",
)
FOLLOW_UP = Message(
    id="main:3c4d",
    kind="follow_up",
    headline="Line 5 halts",
    follows="Line 5 opens",
    quote="A signal failed.",
    quoted_from="Wire",
    sources=(WIRE,),
)
DIGEST = Message(
    id="daily:2030-03-04",
    kind="digest",
    headline="每日简报 · 3月4日",
    language="zh",
    points=("地铁5号线开通", "央行下调利率"),
    sections=(
        Section(
            "社会",
            (
                Entry(
                    headline="青岚市地铁5号线开通",
                    text="5号线今晨开通，全长31公里。",
                    sources=(PAPER, WIRE),
                    post_url="https://t.me/news/7",
                ),
                Entry(headline="海堤加固完工", sources=(PAPER,)),
            ),
        ),
        Section(
            "财经",
            (
                Entry(
                    headline="央行下调利率", text="下调0.1个点。", is_quoted=True, sources=(WIRE,)
                ),
            ),
        ),
    ),
    is_partial=True,
)
