from html import escape

from tests.world.server import Answer, Server

TAVILY_KEY = "tvly-stand-in-key"


def about(query):
    text = f"据报道，{query}，涉及12个街区。"
    return [{"title": query, "text": text, "url": "https://paper.example/a?id=1&page=2"}]


def web_page(text, published="", charset="utf-8"):
    """An article among a site's furniture."""
    dated = f'<meta property="article:published_time" content="{published}">' if published else ""
    html = (
        f'<html><head><meta charset="{charset}"><title>Paper</title>{dated}</head><body>'
        '<nav><a href="/">首页</a> <a href="/login">登录</a></nav>'
        f"<article><p>{escape(text)}</p></article><footer>&copy; 2009 Paper</footer></body></html>"
    )
    return Answer(html.encode(charset), headers={"Content-Type": "text/html"})


class Search(Server):
    """SearXNG, Tavily and DuckDuckGo at one address. `fault`, if set, answers every call.

    `articles` gives a query's rows: `title`, `text`, `url` and perhaps `date`.
    """

    def __init__(self):
        super().__init__()
        self.articles = about
        self.web_pages = lambda query: []
        self.fault = None
        self.queries = []

    def answer(self, call):
        if self.fault:
            return self.fault(call) if callable(self.fault) else self.fault
        match call.method, call.path:
            case "GET", "/search":
                if call.query.get("format") != "json":
                    return Answer("Forbidden", 403)
                return {"results": self._found(call.query["q"], "content", "publishedDate")}
            case "POST", "/search":
                if call.headers.get("Authorization") != f"Bearer {TAVILY_KEY}":
                    return Answer({"detail": {"error": "Unauthorized"}}, 401)
                return {"results": self._found(call.json["query"], "content", "published_date")}
            case "GET", "/":
                return '<script>vqd="4-123"</script>'
            case "GET", "/news.js" if call.query.get("vqd") == "4-123":
                rows = self._found(call.query["q"], "excerpt", "date")
                return {"results": [row | {"source": "晨报"} for row in rows]}
            case "POST", "/html/":
                return self._web_results(call.form["q"])
        return Answer("Forbidden", 403)

    def _found(self, query, text_key, date_key):
        self.queries.append(query)
        return [
            {"title": a["title"], "url": a["url"], text_key: a["text"], date_key: a.get("date")}
            for a in self.articles(query)
        ]

    def _web_results(self, query):
        rows = "".join(
            f'<div class="result__body"><h2>{escape(page["title"])}</h2>'
            f'<a href="{escape(page["url"])}">{escape(page["text"])}</a></div>'
            for page in self.web_pages(query)
        )
        headers = {"Content-Type": "text/html; charset=utf-8"}
        return Answer(f"<html><body>{rows}</body></html>", headers=headers)
