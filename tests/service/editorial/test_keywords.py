import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.editorial import Keywords, Verdict, read_keywords
from service.editorial.keyword_file import read_lines

FILE = """\
# What I follow
[GLOBAL_FILTER]
广告
/抽奖|返现/

[WORD_GROUPS]

[Phones]
青禾
# Its other name
Qinghe
+手机
!二手
@2

/\\bAI\\b/i => Models
芯片
"""
PHONES, MODELS = Verdict(group="Phones", limit=2), Verdict(group="Models / 芯片")
VERDICTS = {
    "青禾手机用上AI": PHONES,
    "ＱＩＮＧＨＥ手機": PHONES,
    "青禾汽车": Verdict(unmatched=True),
    "新AI发布": MODELS,
    "Rain again": Verdict(unmatched=True),
    "二手芯片": Verdict(excluded="二手"),
    "芯片廣告": Verdict(excluded="广告"),
    "买芯片返现": Verdict(excluded="/抽奖|返现/"),
}
SAVED = {
    "clean": FILE,
    "byte-order mark": "\ufeff" + FILE.partition("\n")[2],
    "crlf": FILE.replace("\n", "\r\n"),
    "cr": FILE.replace("\n", "\r"),
    "stray spaces": FILE.replace("\n", " \t\n\u3000").replace("+", "+ ").replace("@", "@ "),
    "more empty lines": "\n" + FILE.replace("\n\n", "\n\n\n\n"),
    "no empty line before a section": FILE.replace("\n\n[WORD", "\n[WORD"),
    "letter case": FILE.replace("GLOBAL_FILTER", "Global_filter").replace("WORD_G", " word g"),
    "full width": FILE.translate(str.maketrans("!+@2#[]=>", "！＋＠２＃［］＝＞")),
    "chinese brackets": FILE.translate(str.maketrans("[]>", "【】》")),
    "pasted from a page": FILE.replace("\n", "\u200b\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(form, tmp_path):
    (path := tmp_path / "words.txt").write_bytes(SAVED[form].encode())
    keywords = read_keywords(path)
    assert {title: keywords.judge([title]) for title in VERDICTS} == VERDICTS


def test_one_title_excludes_or_includes_an_event():
    judge = Keywords.parse(FILE).judge
    assert judge(["青禾手机", "这是广告"]) == Verdict(excluded="广告")
    assert judge(["别的事", "芯片", "青禾手机"]) == PHONES


def test_a_group_must_match_within_one_title():
    assert Keywords.parse(FILE).judge(["青禾汽车", "新手机"]).unmatched


def test_a_group_of_required_terms_needs_them_all():
    judge = Keywords.parse("+青禾\n+/手机|平板/").judge
    assert judge(["青禾平板"]) == Verdict(group="青禾 / /手机|平板/")
    assert judge(["青禾"]).unmatched


@pytest.mark.parametrize(
    "text", ["!广告", "[GLOBAL_FILTER]\n\n抽奖\n\n广告", "[GLOBAL_FILTER]\n!广告"]
)
def test_without_groups_all_passes_but_the_exclusions(text):
    judge = Keywords.parse(text).judge
    assert (judge(["青禾"]), judge(["青禾广告"])) == (Verdict(), Verdict(excluded="广告"))


@pytest.mark.parametrize("text", ["", "# nothing\n", "[Paused]\n# 青禾\n@3"])
def test_an_empty_file_passes_everything(text):
    assert Keywords.parse(text).judge(["青禾"]) == Verdict()


def test_a_limit_of_zero_is_no_limit():
    assert Keywords.parse("青禾\n@0").judge(["青禾"]) == Verdict(group="青禾")


@pytest.mark.parametrize(
    ("term", "title", "matches"),
    [
        ("ai", "Rain", True),
        ("C++", "c++之父", True),
        ("Blue  Widget", "blue\u3000widget", True),
        (r"/\bOpenAI\b/", "OpenAI发布新模型", True),
        (r"/\bOpenAI\b/", "OpenAIs", False),
        (r"/\b青禾\b/", "关于 青禾", True),
        (r"/AI\B/", "AI发布", False),
        (r"/青禾\w+机/", "青禾新手机", True),
        (r"/^\D+$/", "青禾", True),
        (r"/^\D+$/", "123", False),
        (r"/a\Wb/", "A-B", True),
        (r"/a[\b]/", "a:", False),
        (r"/a\\b/", r"a\b", True),
        ("/手機|ＧＰＵ/", "新gpu", True),
        ("/手機/", "手机", True),
        ("/（图）/", "青禾(图)", True),
        (r"/\（图）/", "青禾图", False),
        ("/真的？/", "真的吗", False),
        ("/^[一-龥]+[０-９]$/", "青禾3", True),
        ("／青禾／", "青禾", True),
    ],
)
def test_terms_match_whatever_the_case_width_or_script(term, title, matches):
    assert Keywords.of([term], []).judge([title]).unmatched != matches
    assert bool(Keywords.of([], [term]).judge([title]).excluded) == matches


def test_a_union_has_both_sides_and_keeps_names_apart():
    both = Keywords.parse("[青禾]\n手机\n!二手\n\n[青禾]\n平板\n@1") | Keywords.of(
        ["青禾"], ["广告"]
    )
    assert [both.judge([title]) for title in ("手机", "平板", "青禾", "二手", "广告")] == [
        Verdict(group="青禾"),
        Verdict(group="青禾 (2)", limit=1),
        Verdict(group="青禾 (3)"),
        Verdict(excluded="二手"),
        Verdict(excluded="广告"),
    ]


def test_a_long_group_has_a_short_name():
    assert Keywords.parse("甲\n乙\n丙\n丁").judge(["丁"]).group == "甲 / 乙 / 丙 …"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("青禾\n\n# note\n/(手机/", r"line 4: /\(手机/ is not a valid pattern .*correct it"),
        ("/a{99999999999}/", "line 1: .* is not a valid pattern"),
        ("/青禾|手机", "line 1: .* write it as /pattern/"),
        ("青禾\n!", "line 2: an empty term"),
        ("=> 青禾", "line 1: an empty term"),
        ("青禾\n@many", "line 2: @many is not a limit"),
        ("青禾\n\n@3", "line 3: @3 has no words to limit"),
        ("[GLOBAL_FILTER]\n广告\n\n+青禾", r"line 4: .* put \[WORD_GROUPS\] above"),
    ],
)
def test_a_mistake_names_its_line_and_the_fix(text, message):
    with pytest.raises(ValueError, match=message):
        Keywords.parse(text)


def test_a_mistake_in_the_configuration_names_the_term():
    with pytest.raises(ValueError, match=r"^/\[a/ is not a valid pattern"):
        Keywords.of([], ["/[a/"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "cannot be read: No such file"),
        (FILE.encode("gbk"), "not UTF-8"),
        (FILE.encode("utf-16"), "not UTF-8"),
        (b"a\n" * 600_000, "larger than 1 MB"),
        (b"!", "line 1: "),
    ],
    ids=["missing", "gbk", "utf-16", "huge", "mistake"],
)
def test_an_unreadable_file_is_named_with_the_cause(data, message, tmp_path):
    path = tmp_path / "words.txt"
    if data:
        path.write_bytes(data)
    with pytest.raises(ValueError, match=rf"words\.txt: {message}"):
        read_keywords(path)


@pytest.mark.parametrize(
    "heading",
    [
        "【GLOBAL_FILTER】",
        "〔global filter〕",
        "「GLOBAL_FILTER」",
        "[GLOBAL_FILTER】",
        "[GLOBAL_FILTER",
        "GLOBAL_FILTER",
        "［ＧＬＯＢＡＬ＿ＦＩＬＴＥＲ］",
        "[GLOBAL_FILTER]  # no ads",
        "GLOBAL_FILTER # such as: 某地",
    ],
)
def test_a_section_starts_in_any_brackets(heading):
    assert Keywords.parse(f"{heading}\n彩票").judge(["某地彩票开奖结果"]) == Verdict(
        excluded="彩票"
    )


@pytest.mark.parametrize("line", ["# [GLOBAL_FILTER]", "global filter", "/global_filter/"])
def test_a_mention_of_a_section_starts_none(line):
    assert Keywords.parse(f"{line}\n彩票").judge(["彩票"]).group


@pytest.mark.parametrize(
    "start", ["[GLOBAL_FILTER] ", "【GLOBAL_FILTER】", "GLOBAL_FILTER：", "GLOBAL_FILTER "]
)
def test_a_word_may_share_its_sections_line(start):
    typed = f"{start}彩票\n抽奖\n[WORD_GROUPS] 青禾"
    assert read_lines(typed) == read_lines("[GLOBAL_FILTER]\n彩票\n抽奖\n[WORD_GROUPS]\n青禾")


@pytest.mark.parametrize(
    "label",
    ["【全局过滤】", "【全局過濾】", "[排除]", "黑名单", "屏蔽词：", "排除：甲，乙", "[Exclude]"],
)
def test_a_label_that_means_to_exclude_is_named(label):
    doubts = read_lines(f"青禾\n\n{label}\n彩票").doubts
    assert list(doubts) == [3]
    assert "write [GLOBAL_FILTER]" in str(doubts[3])


def test_a_name_in_chinese_brackets_is_still_a_word():
    judge = Keywords.parse("【独家】\n\n【港口】\n码头").judge
    assert [judge([t]).group for t in ("【独家】青禾", "独家", "码头")] == ["独家", "", "港口"]


@pytest.mark.parametrize(
    "line",
    [
        "码头 大米",
        "码头\u3000大米",
        "码头\t大米",
        "码头，大米",
        "码头、大米",
        "码头；大米",
        "rice, ports",
        "码头|大米",
        "码头/大米",
        "码头＋大米",
        "port !rice",
        "码头 ＠3",
        "码头 # 注",
        "！广告，彩票",
        "/码头/，/大米/",
        "/码头｜大米/",
        "[Rice]",
        "【GLOBAL_FLITER】",
        "【GLOBAL_FLITER】彩票",
        "[Rice] 大米",
        "青禾\tiPhone\tAI",
        "彩票。抽奖",
        "彩票．抽奖",
        *('"青禾"', "“青禾”", "!'彩票'", "**青禾**"),
        *("- 青禾", "-青禾", "* Qinghe", "•Qinghe", "1. 大米", "１．大米", "（2）大米", "①大米"),
    ],
)
def test_a_doubtful_line_is_named(line):
    assert list(read_lines(f"港口\n{line}").doubts) == [2]


@pytest.mark.parametrize(
    "line",
    [
        "Vision Pro",
        "青禾 X7",
        *("*ST", "-5℃", "3.15晚会", "58.com", "“青禾”号", "【独家】青禾", "黑名单", "青禾：归来"),
        *("!【排除】", "# 排除：", "# [GLOBAL_FILTER] 彩票", "青禾\t=> 手机"),
        "10,000点",
        "C++",
        "A/B",
        "/你好，青禾/",
        "/a{1,2} b/",
        r"/青禾\｜/",
        "码头 => 港口、航运",
        "＋ 手机",
    ],
)
def test_a_phrase_is_not_doubted(line):
    assert read_lines(f"港口\n{line}").doubts == {}


def test_a_doubted_line_still_matches_as_written():
    judge = Keywords.parse("你好，青禾").judge
    assert (judge(["你好,青禾上映"]).group, judge(["你好"]).group) == ("你好，青禾", "")


WORDS = st.lists(st.text("ab港", min_size=1, max_size=3), max_size=3)


@given(st.lists(st.tuples(WORDS, WORDS), max_size=4), WORDS, st.lists(st.text("ab港"), max_size=3))
def test_the_index_finds_what_trying_each_word_would(groups, excluded, titles):
    blocks = [
        "\n".join([f"[{n}]", *some, *(f"+{word}" for word in every)])
        for n, (some, every) in enumerate(groups)
    ]
    verdict = Keywords.parse("\n\n".join([*blocks, *(f"!{w}" for w in excluded)])).judge(titles)
    vetoes = [word for word in excluded if any(word in title for title in titles)]
    matching = [
        str(n)
        for n, (some, every) in enumerate(groups)
        for title in titles
        if (any(w in title for w in some) if some else every) and all(w in title for w in every)
    ]
    assert verdict.excluded == "".join(vetoes[:1])
    assert verdict.group == ("" if vetoes else "".join(matching[:1]))
