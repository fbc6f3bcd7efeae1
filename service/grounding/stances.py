"""The words with which a text denies something, or says that it is still to come or is done."""

import re
from dataclasses import dataclass

from service.common.words import any_of


@dataclass(frozen=True, eq=False)
class Stance:
    """Only a sure mark counts against a brief, while any hint of one may count for it."""

    sure: re.Pattern[str]
    hint: re.Pattern[str]


def _stance(sure: str, sure_words: str, hint: str, hint_words: str) -> Stance:
    sure = f"{sure}|{any_of(sure_words)}"
    return Stance(re.compile(sure), re.compile(f"{sure}|{hint}|{any_of(hint_words)}"))


DENIED = _stance(
    # Less the words in which these characters deny nothing.
    r"(?<![所而])未(?!来|成年|知|遂|婚)|没有?(?!收|想到)|并非|n['’]t"
    r"|无(?!人[机驾车]|[线锡论疑数比限期奈效偿辜非]|条件|障碍|生命)"
    r"|(?<![要能是会])不(?![少仅断过久同到法良幸明详料慎止但管锈错乏满敌及当治惜懈然禁已堪安妨时讳]"
    r"|[低少高晚]于|足(?!以)|超过?|排除|得不|动产|等(?![同于])|适(?!用))|(?<!不)排除",
    "否认 拒绝 缺乏 难以 严禁 禁止 no not never without neither nor cannot deny denies denied"
    " refuse refuses refused unable",
    r"[不未没无非否拒免禁零勿]|\bun[a-z]+",
    "澄清 取消 驳回 辟谣 谣言 失实 虚假 杜绝 回绝 放弃 缺少 反对 有待 尚待 仍在 还在"
    " none nobody nothing declined lack lacks free failed ruled yet",
)
PENDING = _stance(
    r"(?<![模虚比])拟|(?<![该本此项])计划|考虑(?!后)|一旦|(?<![嫌质无])疑似?(?![问点惑])|^或|涉嫌(?!.*(?:被|立案))|[尚仍有]待"
    r"|正在?(?:等|研究|开发|调查|洽谈|商|推进)|[仍还]在|即将|将[于在会要]",
    "打算 准备 有望 预计 预期 可能 或将 或许 有意 希望 力争 争取 筹备 筹划 承诺 推测 是否 能否"
    " 还需 建议 呼吁 征求意见 如果 若 想 申请 提议 定于 届时 等待 plan plans planning will"
    " would may might could expected expects intends aims hopes considering proposed proposes"
    " alleged allegedly suspected whether if scheduled due",
    "[将或会要需须待应欲愿]|下[周月个半一]|明[天日年]",
    "草案 今后 后续 目标 未来 风险 should can next set",
)
DONE = _stance(
    "已|(?<!的)(?:确[定认]|决定)(?!。)|完[成毕]",
    "证实 正式 必定 查实 认定 明确 has have already confirmed completed",
    "[了过]|[a-z]{3}ed\\b",
    "成功 had was were",
)
