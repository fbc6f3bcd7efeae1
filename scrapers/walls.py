"""Recognises refusals that arrive looking like an ordinary page."""

from scrapers.errors import Blocked
from scrapers.page import Page

_WALLS = {
    "Sina Visitor System": "Weibo's login wall",
    "_cf_chl_opt": "a Cloudflare challenge",
    "<title>Just a moment...": "a Cloudflare challenge",
    "安全验证 - 知乎": "Zhihu's captcha",
}


def refuse_wall(page: Page) -> None:
    """Raise `Blocked` for a known wall. Only for pages without items: news may quote a mark."""
    for mark, wall in _WALLS.items():
        if mark.encode() in page.body:
            raise Blocked(wall)
