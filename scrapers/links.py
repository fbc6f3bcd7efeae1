import re
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

_TRACKING = re.compile(
    r"(utm_\w+|at_(medium|campaign|custom\d|link_\w+|ptr_name|bbc_team|format)|wt[._](z?mc\w*)"
    r"|mc_[ce]id|ns_(campaign|mchannel|source|linkname|fee)|_hs(enc|mi)|mkt_tok|xtor|ocid"
    r"|(fb|g|d|y|ms)clid|igshid|spm|spm_id_from|vd_source|share_(source|medium|token)|ref_src)=",
    re.IGNORECASE,
)
# Added for a visitor without cookies, so new with each request.
_SESSION = re.compile(
    r"(?:^|(?<=&)|(?<=&amp;)|(?<!&amp);)(?:jsessionid|phpsessid|aspsessionid\w*)=[^&;/]*",
    re.IGNORECASE,
)
_CLS_SHARE = re.compile(r"^https?://api3\.cls\.cn/share/article/")
# On these pages all else is tracking, which changes with the rank, the route or the request.
_KEPT_PARAMETERS = {
    "s.weibo.com/weibo": ("q",),
    "www.baidu.com/s": ("wd", "word"),
    "m.baidu.com/s": ("wd", "word"),
    "search.bilibili.com/all": ("keyword",),
    "www.bilibili.com/video": ("p",),
    "tieba.baidu.com/hottopic": ("topic_id", "topic_name"),
    "www.toutiao.com/trending": (),
    "www.douyin.com/hot": (),
    "www.zhihu.com/question": (),
    "wallstreetcn.com/articles": (),
    "wallstreetcn.com/livenews": (),
    "www.cls.cn/detail": (),
}
_MAX_LENGTH = 2000
_NO_HOST = "http://host.invalid"


def clean_link(link: str, base: str = "") -> str:
    """The absolute link without tracking or credentials; "" unless it is http or https."""
    if not (link := link.strip()):
        return ""
    try:
        parts = urlsplit(_CLS_SHARE.sub("https://www.cls.cn/detail/", urljoin(base, link)))
        host, _ = parts.hostname, parts.port  # reading the port validates it
        if parts.scheme not in ("http", "https") or not host or re.search(r"[\s<>\"\\]", host):
            return ""
        path, query = (_SESSION.sub("", part) for part in (parts.path, parts.query))
        query = _untracked(query, host + "/".join(path.split("/")[:2]))
        fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
        rest = (quote(p, safe="%/:=&?~#+!$,;'@()*[]") for p in (path, query, fragment))
        address = parts.netloc.rpartition("@")[2].lower()
        cleaned = urlunsplit((parts.scheme, address, *rest))
    except ValueError:
        return ""
    return cleaned if len(cleaned) <= _MAX_LENGTH and cleaned.isprintable() else ""


def relative_link(link: str) -> str:
    """The clean link if it names no host of its own, or else ""."""
    cleaned = clean_link(link, f"{_NO_HOST}/")
    return cleaned.removeprefix(_NO_HOST) if cleaned.startswith(f"{_NO_HOST}/") else ""


def _untracked(query: str, place: str) -> str:
    # The pairs are kept as written: decoding them would destroy GBK escapes.
    pairs = [pair for pair in re.split("&(?:amp;)?", query) if pair and not _TRACKING.match(pair)]
    kept = _KEPT_PARAMETERS.get(place)
    return "&".join(pair for pair in pairs if kept is None or pair.partition("=")[0] in kept)
