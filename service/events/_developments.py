"""What a title adds to its story: an official step, or a new toll."""

import re
from collections.abc import Iterable

from service.events._tokens import plain

NEW_TOLL = "a new toll"
_STEPS = {
    name: re.compile(words)
    for name, words in {
        "an official response": r"通报"
        r"|(官方|警方|校方|院方|中方|当地|政府|使馆|[部局委办厅])[再已]?回应"
        r"|\b(police|ministry|government|officials?|regulators?) (responds?|confirms?)",
        "a denial": r"辟谣|否认|澄清|\b(denies|deny)\b",
        "an apology": r"道歉|致歉|\bapologi[sz]es?\b",
        "an inquiry": r"立案|调查组|调查报告|\b(inquiry|probe)\b",
        "an arrest": r"被捕|被抓|落网|刑拘|被拘|批捕|\b(arrest(s|ed)?|charged)\b",
        "a dismissal": r"免职|停职|撤职|辞职|\b(resigns?|quits|steps down|sacked|fired)\b",
        "a verdict": r"宣判|获刑|被判|判处|死刑(?!犯)|\b(sentenced|convicted|acquitted)\b",
        "a death": r"[去逝离辞]世|病逝|身亡|遇难|死|悼|享年|生前"
        r"|\b(die[sd]?|dead|death|kill(s|ed))\b",
        "a crash": r"坠[毁机海落]|沉没|\b(crash(es|ed)?|sinks|sank)\b",
        "a rescue": r"获救|已找到|救出|\brescued\b",
        "a change of plan": r"推迟|延期|取消|\b(postponed|delayed|cancell?ed)\b",
    }.items()
}
_TOLL = re.compile(
    r"(\d+) ?[余多]?[人名][^\d,]{0,5}?(?:遇难|死亡|身亡|丧生|罹难)|(\d+) ?死(?!刑)"
    r"|(?:遇难|死亡)(?:人数|者)\D{0,4}(\d+)"
    r"|(\d+) (?:people )?(?:dead|killed|die)|kill(?:s|ed|ing) (?:at least )?(\d+)|toll\D{1,30}(\d+)"
)
_WOUNDED = re.compile(r"\d+ ?[余多]?[人名]?(?:[受重轻]?伤|失联|失踪|被困| injured| missing| hurt)")


def development(title: str, earlier: Iterable[str]) -> str:
    """What the title tells that none of the earlier ones did; "" if nothing."""
    text, before = plain(title), [plain(other) for other in earlier]
    if _toll(text) > max(map(_toll, before)):
        return NEW_TOLL
    new = (name for name, words in _STEPS.items() if words.search(text))
    return next((name for name in new if not any(map(_STEPS[name].search, before))), "")


def without_tolls(title: str) -> str:
    """Tolls change while an event stays the same, so they are no conflict."""
    text = plain(title)
    return _WOUNDED.sub(" ", _TOLL.sub(" ", text)) if _toll(text) else title


def toll_in(title: str) -> int:
    return _toll(plain(title))


def _toll(text: str) -> int:
    return max((int("".join(groups)[:9]) for groups in _TOLL.findall(text)), default=0)
