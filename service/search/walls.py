"""Recognises a page that asks something of its reader instead of showing its article. Pure."""

import re
from collections.abc import Sequence

from service.grounding.sentences import sentences
from service.search.sifting import is_enough

_DEMAND = re.compile(
    r"\b(?:subscribe|sign (?:in|up)|log ?in|register|(?:create an?|upgrade your)(?: free)? account)"
    r"\b.{0,40}\b(?:to (?:continue|read|keep|view|see|access|unlock)|for (?:full|unlimited))"
    r"|\bto (?:continue|keep|read)\b.{0,40}\b(?:subscribe|sign (?:in|up)|log ?in|register)\b"
    r"|\bplease (?:subscribe|sign in|log ?in|enable|disable|verify)|\benable (?:javascript|cookies)"
    r"|\balready (?:a (?:subscriber|member)|have an account)|\bforgot (?:your )?password"
    r"|\bthis \w+ is (?:only |reserved |available )*(?:for|to) (?:\w+ )?(?:subscribers|members)"
    r"|\bwe use cookies|\byou(?: are|['’]re) (?:not )?(?:a )?(?:human|robot)"
    r"|\bpage (?:was |could |can)?not (?:be )?found|\bdomain (?:name )?(?:is|may be) for sale"
    r"|请先?(?:登录|订阅|注册|开启|启用)|(?:登录|订阅|付费|购买|开通会员)后?(?:即可|才能|可|以)?"
    r"(?:继续)?(?:阅读|查看|解锁)|完成安全验证|(?:页面|内容|文章)(?:不存在|已被?删除)",
    re.IGNORECASE,
)


def without_wall(paragraphs: Sequence[str]) -> list[str]:
    """Empty if a demand leaves only a teaser. A whole article may close with one."""
    rest = ["".join(s for s in sentences(text) if not _DEMAND.search(s)) for text in paragraphs]
    return rest if rest == list(paragraphs) or is_enough(*rest) else []
