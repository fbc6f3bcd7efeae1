from html import escape
from urllib.parse import quote

from tests.world.server import Answer, Server

TAVILY_KEY = "tvly-stand-in-key"
BOCHA_KEY = "sk-bocha-stand-in-key"
ZHIPU_KEY = "zhipu-stand-in.key"
KEYS = {"tavily": TAVILY_KEY, "bocha": BOCHA_KEY, "zhipu": ZHIPU_KEY}


def bocha_error(status, message):
    return Answer({"code": str(status), "message": message, "log_id": "1f"}, status)


def zhipu_error(status, code, message):
    return Answer({"error": {"code": str(code), "message": message}}, status)


BAD_KEY = {
    "tavily": Answer({"detail": {"error": "Unauthorized"}}, 401),
    "bocha": bocha_error(401, "Invalid API KEY"),
    "zhipu": zhipu_error(401, 1000, "身份验证失败。"),
}
NO_CREDIT = {
    "tavily": Answer({"detail": {"error": "This request exceeds your plan's limit."}}, 432),
    "bocha": bocha_error(403, "You do not have enough money"),
    "zhipu": zhipu_error(429, 1113, "余额不足或无可用资源包，请充值。"),
}
RATE_LIMIT = {
    "tavily": Answer({"detail": {"error": "Too many requests."}}, 429),
    "bocha": bocha_error(429, "You have reached the request limit"),
    "zhipu": zhipu_error(429, 1701, "并发已达上限。"),
}
_VENDORS = {"/search": "tavily", "/v1/web-search": "bocha", "/api/paas/v4/web_search": "zhipu"}
# One result, as ddgs finds it on each site's page.
_ROWS = {
    "duckduckgo": '<div class="result__body"><h2>{title}</h2><a href="{url}">{text}</a></div>',
    "bing": '<div class="newsitem" url="{url}" data-title="{title}" data-author="晨报">'
    '<span aria-label="45 minutes ago"></span><div class="snippet">{text}</div></div>',
    "yahoo news": '<div id="web"><li><a></a><h4><a href="{wrapped}">{title}</a></h4>'
    "<p>{text}</p></li></div>",
    "yahoo": '<div class="relsrch"><div class="compTitle"><a href="{wrapped}"><h3>{title}</h3></a>'
    '</div><div class="compText">{text}</div></div>',
    "brave": '<div data-type="web"><a href="{url}"><div class="title">{title}</div></a>'
    '<div class="snippet"><div class="content">{text}</div></div></div>',
    "mojeek": '<ul class="results"><li><h2><a href="{url}">{title}</a></h2>'
    '<p class="s">{text}</p></li></ul>',
}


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
    """Every engine at one address. `fault`, if set, answers every call.

    `articles` gives a query's rows: `title`, `text`, `url` and perhaps `date`. SearXNG and Bocha
    add those of `any_time` if no time range is asked for. DuckDuckGo's web search gives those of
    `web_pages`, and each other site that ddgs knows those of `elsewhere[site]`.
    """

    def __init__(self):
        super().__init__()
        self.articles = about
        self.any_time = self.web_pages = lambda query: []
        self.elsewhere = {}
        self.duckduckgo_fault = None
        self.fault = None
        self.queries = []

    def answer(self, call):
        is_duckduckgo = call.path in ("/", "/news.js", "/html/")
        if fault := self.fault or (is_duckduckgo and self.duckduckgo_fault):
            return fault(call) if callable(fault) else fault
        match call.method, call.path.partition(";"):
            case "POST", (path, _, _) if kind := _VENDORS.get(path):
                if call.headers.get("Authorization") != f"Bearer {KEYS[kind]}":
                    return BAD_KEY[kind]
                return getattr(self, f"_{kind}")(call.json)
            case "GET", ("/search", _, _) if call.query.get("format") == "json":
                found = self._found(call.query["q"], "time_range" in call.query)
                return {"results": _named(found, text="content", date="publishedDate")}
            case "GET", ("/", _, _):
                return '<script>vqd="4-123"</script>'
            case "GET", ("/news.js", _, _) if call.query.get("vqd") == "4-123":
                rows = _named(self._found(call.query["q"]), text="excerpt")
                return {"results": [row | {"source": "晨报"} for row in rows]}
            case "POST", ("/html/", _, _):
                return _results_page("duckduckgo", self.web_pages(call.form["q"]))
            case "GET", _ if (site := site_asked(call)) in self.elsewhere:
                words = call.query.get("q") or call.query["p"]
                return _results_page(site, self.elsewhere[site](words))
        return Answer("Forbidden", 403)

    def _found(self, query, has_range=True):
        self.queries.append(query)
        return [*self.articles(query), *([] if has_range else self.any_time(query))]

    def _tavily(self, body):
        found = self._found(body["query"])
        return {"results": _named(found, text="content", date="published_date")}

    def _bocha(self, body):
        found = self._found(body["query"], body.get("freshness", "noLimit") != "noLimit")
        text = "summary" if body.get("summary") else "snippet"
        rows = _named(found, title="name", text=text, date="datePublished")
        data = {"webPages": {"value": [row | {"siteName": "晨报"} for row in rows]}} if rows else {}
        return {"code": 200, "log_id": "1f", "msg": None, "data": data}

    def _zhipu(self, body):
        words = body.get("search_query", "")
        if not (0 < len(words) <= 70 and body.keys() >= {"search_engine", "search_intent"}):
            return zhipu_error(400, 1214, "参数非法。")
        rows = _named(self._found(words), text="content", url="link", date="publish_date")
        if not rows:
            return zhipu_error(400, 1703, "搜索引擎未返回有效数据。")
        return {"id": "1f", "created": 1, "search_result": [r | {"media": "晨报"} for r in rows]}


def site_asked(call):
    """Which of the sites behind DuckDuckGo a call of ddgs was meant for."""
    if call.path == "/news/infinitescrollajax":
        return "bing"
    if call.path.startswith("/search;"):
        return "yahoo"
    if call.path == "/search":
        return "yahoo news" if "p" in call.query else "brave" if "tf" in call.query else "mojeek"
    return None


def _named(articles, **names):
    keys = ("title", "url", "text", "date")
    return [{names.get(key, key): article.get(key) for key in keys} for article in articles]


def _results_page(site, pages):
    rows = "".join(
        _ROWS[site].format(
            **{key: escape(page[key]) for key in ("title", "url", "text")},
            wrapped=f"https://r.example/RU={quote(page['url'], safe='')}/RK=2/RS=x",
        )
        for page in pages
    )
    headers = {"Content-Type": "text/html; charset=utf-8"}
    return Answer(f"<html><body>{rows}</body></html>", headers=headers)
