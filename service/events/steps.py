"""The steps that a story can take, and the words that tell of each.

Most of these words have other senses (笑死, 取消门把手, "fully charged"), so such a word counts
only beside whom or what it must be about.
"""

import re
from functools import lru_cache

from service.common.reasons import Reason
from service.common.titles import TITLES_CACHED
from service.events.tokens import plain


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_OFFICER = _any(
    "ceo cfo cto chief boss chair(?:man|woman)? president minister secretary governor mayor pm "
    "director manager coach head leader official officer editor founder executive senator judge "
    "adviser aide ambassador general employee worker teacher professor host"
)
_PERSON = _any(
    f"{_OFFICER} person people m[ae]n wom[ae]n boy girl child(?:ren)? baby teen(?:ager)? student "
    "patient passenger driver pilot crew suspect victim soldier civilian tourist resident hostage "
    "hiker climber miner actor actress singer author writer star player pope king queen "
    "dozen hundred thousand"
)
_WHO = rf"\b(?:{_PERSON}s?,? (?:[\w']+,? ){{0,2}}|(?:^|[,:] |least |leaves )(?:one|\d+) )"
_LINK = _any(r"in as at on of by and from near over after during following wh\w+ \w+ly")
_CLAUSE_ENDS = rf"(?=[,.:;]|$| {_LINK}\b)"
_WHOM = rf"(?:[\w']+ ){{0,2}}{_PERSON}s?\b(?![%'])"
_CRAFT = _any(
    "(?:air)?plane boeing airbus jet airliner aircraft helicopter flight rocket lander drone "
    "bus coach train truck car van ferry boat ship vessel tanker yacht submarine"
)
_PLAN = _any(
    "launch(?:es)? flight train match(?:es)? game race concert show tour festival summit meeting "
    "talk visit trip election vote trial hearing wedding release opening exam event conference "
    "project plan ipo deal merger mission strike ceremony"
)
_PLAN_ZH = _any(
    "发射 航班 列车 班次 比赛 赛事 [决联]赛 马拉松 演出 演唱会 音乐节 活动 会议 [峰大展]会 "
    "会[谈晤] 访[问华] 行程 选举 大选 投票 开庭 庭审 婚礼 发布 发售 上[映线市] 开[学幕通业工播] "
    "通车 考试 返回 任务 计划 项目 交付 举[行办] 阅兵 典礼"
)
_PUT_OFF = r"(?:postpone[sd]|delay(?:s|ed)|cancel(?:s|l?ed)|calls? off|called off|scrap(?:s|ped))"
_STEPS = {
    Reason("response", "an official response"): [
        r"通报(?!表[扬彰]|嘉奖)|(?:官方|警方|校方|院方|中方|当地|政府|使馆|[部局委办厅])[再已]?回应",
        r"\b(?:police|ministry|government|officials?|regulators?) (?:responds?|confirms?)",
    ],
    Reason("denial", "a denial"): [
        r"辟谣|(?<![可容是能])否认|澄清(?![液剂度池的]|石灰)",
        r"\bden(?:y|ies)\b(?!(?: \w+){0,3} (?:visa|bail|entry|access|request|appeal|permit|win))",
    ],
    Reason("apology", "an apology"): [r"[道致]歉(?![文神]?[案器]|模板|式)", r"\bapologi[sz]es?\b"],
    Reason("inquiry", "an inquiry"): [
        r"(?<![建设成独树])立案|调查组|(?:事故|事件|案|官方|公布)调查报告",
        r"\b(?:inquiry|probe) (?:into|over)\b",
        r"\b(?:opens?|opened|faces?|orders?|under|criminal|antitrust|police|safety|fraud|public)"
        r"(?: an?)? (?:inquiry|probe)\b",
    ],
    Reason("arrest", "an arrest"): [
        r"被捕(?![捉捞食获猎])|(?<!觉)被抓(?![马拍包伤破住到花挠咬取去了]|壮丁)|刑拘|被拘(?!束)|批捕|逮捕",
        r"(?<![日部角坠掉球])落网(?![红络友站剧袋])",
        r"\barrested\b(?! development)|\b(?:police|officers|fbi|authorities) arrests?\b",
        rf"\barrest of {_WHOM}|{_WHO}(?<!fully )charged\b(?! \w+ [$\d])",
        r"\bcharged with (?:murder|fraud|\w+ing\b)",
    ],
    Reason("dismissal", "a dismissal"): [
        r"(?<![避以难])免职(?![业场])|[停撤]职(?![业场])|(?<!想)辞职(?![信梦])",
        r"\bresigns?\b(?! \w+sel[fv])|\bsteps down\b|\b(?:quits|sacked|fired) as\b",
        rf"\b(?:{_OFFICER}|person) (?:is |was )?(?:quits|sacked|fired){_CLAUSE_ENDS}(?! unexp)",
    ],
    Reason("verdict", "a verdict"): [
        r"宣判|获刑|被判(?![定断罚负]|死刑$|进球|犯规|点球|越位|出界|违例|无效)|判处|(?:[犯案人审]\w{0,3}判|执行|核准)死刑",
        r"\b(?:sentenced|convicted|acquitted)\b",
    ],
    Reason("death", "a death"): [
        r"(?<![到失过距远])(?<!原地)(?<!当场)[去逝离辞]世(?![界博纪俗锦预贸乒卫])|病逝|身亡|罹难|丧生|殉职",
        r"遇难(?![题关处事])|享年|[哀追]悼|悼念(?!我)|(?<![学发医出先男女考产师新招])生前",
        r"(?<!社会性)(?<!社交)(?<!到当场)死亡(?=\d|\W|$|原因|人数|事[件故]|[案后者])|死[因者]|(?<!机)[致猝]死(?![率量])",
        r"(?:[男女]子|[老工病行]人|[患伤]者|[男女儿幼]童|学生|游客|乘客|司机|\d人).{0,6}死亡",
        r"\d死(?![刑机角忠板磕])|[撞咬砸捅刺砍勒掐溺]死(?![了我人])|被.{0,6}[杀打烧淹毒炸]死(?![了我])",
        rf"{_WHO}(?:die[sd]?|dead|killed){_CLAUSE_ENDS}|\bpass(?:es|ed) away",
        r"\b(?:die[sd]|dead),? (?:at|aged) \d+(?![\d%])|\b(?:found|pronounced|shot) dead\b",
        rf"\bkill(?:s|ed) {_WHOM}|\bdeath of {_WHOM}|\b{_PERSON}'s death|\bdeath toll",
    ],
    Reason("crash", "a crash"): [
        r"坠[毁机海]|沉没(?!成本)|(?:[机船车梯人子童客]|从高[空处])\w{0,2}坠落",
        rf"\b{_CRAFT} (?:\d+ |has )?(?:crash(?:es|ed)?|sinks|sank)\b(?![ -]test| party)",
    ],
    Reason("rescue", "a rescue"): [
        r"获救|救出|(?:失[联踪]|走失|被困|落水).*已找到",
        rf"{_WHO}rescued\b|\brescued (?:alive|from (?:the )?(?:rubble|sea|water|fire|cave|mine))",
    ],
    Reason("change_of_plan", "a change of plan"): [
        rf"{_PLAN_ZH}[^\W,]{{0,4}}(?:推迟|延期|取消)",
        rf"(?:推迟|延期|取消)[^\W,]{{0,4}}{_PLAN_ZH}(?=\W|$|地球)|(?:推迟|延期)(?=[至到]|\W|$)",
        rf"\b{_PLAN}s? (?:\w+ ){{0,2}}{_PUT_OFF}|\b{_PUT_OFF} (?:\w+ ){{0,3}}{_PLAN}s?\b",
        r"\bpostponed\b|\bdelayed(?:$| (?:until|to|again|indefinitely)\b)",
    ],
}
_PATTERNS = {step: re.compile("|".join(forms)) for step, forms in _STEPS.items()}
# In an earlier title the bare word is enough, or its rewording would pass for a development.
_BARE_WORDS = {
    "death": r"死亡|猝死|[去逝离]世|\b(?:die[sd]|dead|death|kill(?:s|ed))\b",
    "crash": r"坠|\b(?:crash|sinks|sank)",
    "arrest": r"被[捕抓拘]|\b(?:arrest|charged)",
    "dismissal": r"[免停撤辞]职|\b(?:resign|quits|fired|sacked)",
    "verdict": r"被判",
    "inquiry": r"立案|\b(?:inquiry|probe)\b",
    "rescue": r"已找到|\brescued",
    "change_of_plan": rf"推迟|延期|取消|{_PUT_OFF}",
}
# A step that is refused, demanded or only feared has not been taken.
_NOT_TAKEN = re.compile(
    r"(?:未|没有?|不会?|拒绝?|要求|呼吁|差点|险些?|假装|应该?|是否|不敢|如何|欠.{0,4})(?:被|公开)?$"
    r"|\b(?:not|never|won't|can't|almost|nearly|could|may|should|must|(?:refus|urg|hard)\w* to) $"
)
_FULL_NAME = re.compile(
    r"\b[A-Z][a-z]+ [A-Z][a-z]+(?=,? (?:die|dead|fired|quits|charged|sacked|killed)|'s)"
)
_PRODUCT = re.compile(r"\b(?:watch|phone|pro|app|os|reader|chrome|tv|pixel|one|task)\b", re.I)


@lru_cache(TITLES_CACHED)
def steps_in(title: str) -> tuple[Reason, ...]:
    text = plain(
        _FULL_NAME.sub(lambda name: name[0] if _PRODUCT.search(name[0]) else "person", title)
    )
    return tuple(
        step
        for step, pattern in _PATTERNS.items()
        if any(not _NOT_TAKEN.search(text, 0, found.start()) for found in pattern.finditer(text))
    )


def mentions(title: str, step: Reason) -> bool:
    return step in steps_in(title) or bool(
        re.search(_BARE_WORDS.get(step.code, "(?!)"), plain(title))
    )
