"""What a title shows of being a roundup's: a column's name, or one clause for each story."""

import re

# A column's name is set off from the news, as in 科技早报：…, …｜本周要闻 or `Issue 12 - …`.
_SEGMENT_END = re.compile(r"([|｜丨【】\[\]：]|:\s|\s[-–—·]\s)")
_COLUMN = re.compile(
    r"(?:[早午晚晨周快简]报|(?:[a-z]\s?|科技|资讯|行业)日报|周刊|早知道|要闻|简讯|\d点\d氪"
    r"|^\W*\w{0,3}一周|(?:新闻|要闻|资讯|财经|见闻|热点|日|周)(?:早餐|速览|速递|汇总|回顾)"
    r"|\b(?:weekly|daily|round-?up|briefing|newsletter|digest|bulletin|brief|recap"
    r"|(?:issue|edition)(?=\W*\d)|(?:this|the) week in(?: \w+){1,2}))"
    r"(?:[\W\d第期年月日号]|vol|no|issue)*$",
    re.IGNORECASE,
)
_LONGEST_NAME, _MOST_WORDS = 40, 5
_CLAUSE_END = re.compile(r"[;；]|\s/\s")
_AND_MORE = re.compile(r"(?:\s*等|,? (?:and|&) more)\W*$", re.IGNORECASE)


def names_a_column(title: str) -> bool:
    return any(map(_is_column, _SEGMENT_END.split(title)))


def clauses_of(title: str) -> list[str]:
    """The stories that it names. None, if it only names its column."""
    segments = _SEGMENT_END.split(title)
    news = "".join(segment for segment in segments if not _is_column(segment))
    clauses = _CLAUSE_END.split(_AND_MORE.sub("", news))
    return [clause.strip() for clause in clauses if re.search(r"[^\W\d第期年月日号]", clause)]


def _is_column(segment: str) -> bool:
    if len(segment) > _LONGEST_NAME or len(re.findall("[A-Za-z]+", segment)) > _MOST_WORDS:
        return False
    return bool(_COLUMN.search(segment)) and not _CLAUSE_END.search(segment)
