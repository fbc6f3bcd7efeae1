"""Links and markup. A brief may hold none, even if its evidence does: a page can plant them."""

import re

from service.common.titles import HAN
from service.common.words import any_of
from service.grounding.text import visible

# Telegram makes a link of a bare domain. These endings are not domains, so Node.js is a name.
_FILE_ENDINGS = any_of("js ts jsx txt json toml yaml yml html css cpp exe dll pdf csv xml png jpg")
# Nor is a stock code, such as 600000.SH.
_EXCHANGE = r"(?<=\d{4}\.)(?-i:SH|SZ|BJ|HK|TW|KS)(?![a-z/])"
_LINK = re.compile(
    r"(?<![a-z])(?:[a-z]{2,12}://|www\.|mailto:|javascript:)[!-~]*"
    r"|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}[:/][!-~]+"
    r"|(?<![a-z\d-])[a-z\d-]{1,63}(?:\.|\[\.\]|。(?=(?:com|cn|net|org)(?![a-z])))"
    # A capital after the dot is more likely a sentence that lacks its space.
    rf"(?!{_FILE_ENDINGS}|{_EXCHANGE})(?:(?-i:[a-z]{{2,24}}|[A-Z]{{2,3}})|com|net|org)(?![a-z\d])[!-~]*"
    rf"|[{HAN}]{{1,20}}\.(?-i:com|cn|net|org|中国)(?![a-z])"
    r"|@\w+",
    re.IGNORECASE,
)
_MARKUP = re.compile(
    r"</?[a-z][a-z\d-]{0,20}(?:[ /][^<>]{0,300})?>|</[a-z]+|<a |<!--|&(?:[a-z]{2,8}|#\w{2,6});"
    r"|(?<![a-z\d])#[^\W\d]\w*|#\d[^#\s]{1,40}#"
    r"|\*\*|__|~~|\|\||`|\]\(|\[\^?\d{1,2}\]|^(?:#{1,6}|[-*>]) "
    # *ST marks a share at risk of delisting.
    r"|(?<!\d)\*(?!st)[^*\s][^*]{0,200}\*|(?<![a-z\d])_[^_\s][^_]{0,200}_(?![a-z\d])",
    re.IGNORECASE,
)


def links_in(sentence: str) -> list[str]:
    return [link.rstrip(".,;)") for link in _LINK.findall(visible(sentence))]


def markup_in(sentence: str) -> list[str]:
    return _MARKUP.findall(visible(sentence))
