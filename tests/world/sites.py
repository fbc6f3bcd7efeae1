from xml.sax.saxutils import escape

from tests.world.server import Answer, Server


class Sites(Server):
    """Serves `pages[path]`: an answer, a body, or a function of the call that gives one."""

    def __init__(self):
        super().__init__()
        self.pages = {}

    def serve(self, path, page):
        self.pages[path] = page
        return self.url + path

    def answer(self, call):
        page = self.pages.get(call.path, Answer("not found", 404))
        return page(call) if callable(page) else page


def hot_list(*titles):
    """In the shape of Weibo's side bar."""
    rows = [{"word": title, "realpos": rank, "num": 1000} for rank, title in enumerate(titles, 1)]
    return {"ok": 1, "data": {"realtime": rows}}


def rss(*entries):
    """Each entry is a dict of element names and their text."""
    items = "".join(
        "<item>" + "".join(f"<{k}>{escape(v)}</{k}>" for k, v in entry.items()) + "</item>"
        for entry in entries
    )
    head = '<?xml version="1.0" encoding="UTF-8"?><rss version="2.0">'
    return f"{head}<channel><title>Feed</title>{items}</channel></rss>".encode()


def hacker_news(*stories):
    """Its front page. Each story is an id, a title, a link or "", and points."""
    rows = "".join(
        f'<tr class="athing" id="{number}"><td><span class="titleline">'
        f'<a href="{escape(url or f"item?id={number}")}">{escape(title)}</a></span></td></tr>'
        f'<tr><td><span class="score">{points} points</span></td></tr>'
        for number, title, url, points in stories
    )
    return f"<html><body><table>{rows}</table></body></html>"


def algolia(*stories, **fields):
    """The same stories, in the shape of Hacker News's search."""
    keys = ("objectID", "title", "url", "points")
    return {"hits": [dict(zip(keys, story, strict=True)) | fields for story in stories]}


def newsnow(list_id, rows, updated):
    """Invented from newsnow's documented shape. `updated` is in Unix seconds."""
    return {"status": "cache", "id": list_id, "updatedTime": int(updated * 1000), "items": rows}


def dailyhot(name, rows, updated="2100-01-01T00:00:00.000Z"):
    """Invented from DailyHotApi's documented shape."""
    return {"code": 200, "name": name, "updateTime": updated, "fromCache": True, "data": rows}


def newsnow_list(list_id, cached, current, now):
    """A list whose cache is 20 minutes old, which only `latest` gets past."""

    def page(call):
        if call.query.get("latest", "false") == "false":
            return newsnow(list_id, cached, now - 20 * 60)
        return newsnow(list_id, current, now) | {"status": "success"}

    return page


def rsshub_route(*entries):
    """RSSHub puts the newest `pubDate` first, unless it is told not to."""

    def page(call):
        rows = list(entries)
        if call.query.get("sorted") != "false":
            rows.sort(key=lambda row: row.get("pubDate", ""), reverse=True)
        return rss(*rows).replace(b"<channel>", b"<channel><generator>RSSHub</generator>")

    return page
