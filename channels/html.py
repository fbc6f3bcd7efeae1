"""A message as HTML: a fragment for feeds, and a whole page for mail and for saving."""

from html import escape
from itertools import count, groupby

from channels.message import Message
from channels.outline import Block, Span, one_line, outline

_TAGS = {
    "heading": "<h2{anchor}>{}</h2>",
    "subheading": "<h3>{}</h3>",
    "text": "<p>{}</p>",
    "quote": "<blockquote><p>{}</p></blockquote>",
    "point": "<li>{}</li>",
    "note": "<p><small>{}</small></p>",
}
# Mail programs drop CSS variables, so the dark colours are spelled out.
STYLE = """\
body { margin: 0; background: #fff; color: #1f2328; }
article { max-width: 38em; margin: 0 auto; padding: 20px 18px 40px; overflow-wrap: anywhere;
  font: 17px/1.65 system-ui, -apple-system, "PingFang SC", "Microsoft YaHei", sans-serif; }
h1 { margin: 0 0 .7em; font-size: 1.45em; line-height: 1.35; }
h2 { margin: 1.6em 0 .4em; padding-top: .9em; border-top: 1px solid #d8dee4; font-size: 1.2em;
  line-height: 1.4; }
h3 { margin: 1.2em 0 .2em; font-size: 1em; line-height: 1.45; }
p { margin: .35em 0; }
ul { margin: .9em 0; padding: .7em 1em .7em 2em; border-radius: 8px; background: #f3f5f7; }
blockquote { margin: .4em 0; padding-left: .8em; border-left: 3px solid #d8dee4; }
small { color: #59636e; font-size: .85em; }
a { color: #0b5cad; text-decoration: none; }
small a { text-decoration: underline; }
@media (prefers-color-scheme: dark) {
  body { background: #15181c; color: #e3e6ea; }
  h2, blockquote { border-color: #39404a; }
  ul { background: #20252b; }
  small { color: #9da7b3; }
  a { color: #7db8f7; }
}"""


def to_html(message: Message, *, anchors: bool = False) -> str:
    """Without the headline, which a feed entry has as its title. Anchors are `s1`, `s2`…"""
    lines, ids = [], (f' id="s{number}"' * anchors for number in count(1))
    for role, blocks in groupby(outline(message), lambda block: block.role):
        tagged = [_tagged(block, next(ids) if role == "heading" else "") for block in blocks]
        lines += ["<ul>", *tagged, "</ul>"] if role == "point" else tagged
    return "\n".join(lines)


def to_page(message: Message) -> str:
    """Loads nothing from elsewhere."""
    headline = escape(one_line(message.headline))
    return f"""\
<!DOCTYPE html>
<html lang="{escape(message.language)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{headline}</title>
<style>
{STYLE}
</style>
</head>
<body>
<article>
<h1>{headline}</h1>
{to_html(message)}
</article>
</body>
</html>
"""


def _tagged(block: Block, anchor: str) -> str:
    return _TAGS[block.role].format("".join(map(_inline, block.spans)), anchor=anchor)


def _inline(span: Span) -> str:
    text = escape(span.text, quote=False)
    text = f"<b>{text}</b>" if span.bold else text
    return f'<a href="{escape(span.url)}">{text}</a>' if span.url else text
