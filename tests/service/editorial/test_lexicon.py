from collections import Counter

import pytest

from service.common.titles import fold
from service.editorial import CATEGORIES, Category, Lexicon
from service.editorial.lexicon import _files, _tokens


def name_of(*titles, labels=(), edits=None):
    category = Lexicon(edits or {}).classify(titles, labels)
    return category and category.name


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("青禾推出开源大模型", "tech"),
        ("央行宣布降息", "finance"),
        ("医保新规下月施行", "policy"),
        ("两国外长举行会谈", "world"),
        ("临川化工厂起火", "safety"),
        ("业主向物业索赔", "society"),
        ("天文学家发现遥远星系", "science"),
        ("林小舟晋级男单四强", "sports"),
        ("青禾3比1临川", "sports"),
        ("青禾战队打野拿下五杀", "sports"),
        ("林小舟新剧杀青", "entertainment"),
        ("这款手游明天开服", "entertainment"),
        ("電影票房創紀錄", "entertainment"),
        ("Rovers reach the Semi-Final", "sports"),
        ("Two ACTORS join the cast", "entertainment"),
        ("ＮＢＡ今晨", "sports"),
    ],
)
def test_a_title_gives_the_category(title, name):
    assert name_of(title) == name


@pytest.mark.parametrize("title", ["", "Factor analysis", "Unbanked", "A fire", "Game changer"])
def test_a_weak_word_or_part_of_an_english_word_or_phrase_says_nothing(title):
    assert name_of(title) is None


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("歌手林小舟演唱会收入偷税", "society"),
        ("足球联赛决赛看台坍塌", "safety"),
        ("音乐节舞台旁3人受伤", "safety"),
        ("游戏公司股价走低", "finance"),
        ("Pop star arrested after concert", "society"),
        ("停电影响三个街区", "society"),
    ],
)
def test_serious_news_is_not_called_light(title, name):
    assert name_of(title) == name


def test_the_titles_of_an_event_add_up_but_a_word_counts_once():
    assert name_of("A fire in town", "Three injured") == "safety"
    assert name_of("A fire in town", "Fire in town") is None
    assert name_of("青禾", "央行宣布降息", "央行下调存款准备金率") == "finance"


def test_the_reason_names_the_words_or_the_label():
    classify = Lexicon().classify
    assert classify(["Wildfire spreads"]) == Category("safety", "the word wildfire")
    assert "降息" in classify(["又降息了"]).reason
    assert classify(["又降息了"], ["剧集"]) == Category("entertainment", "the site's label 剧集")


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("綜藝", "entertainment"),
        ("明星-内地", "entertainment"),
        ("international", "world"),
        ("5000", "sports"),
        ("Video Games", "entertainment"),
        ("数码", "tech"),
        *((vague, "finance") for vague in ("", "社会", "生活", "4003", "news", "Music industry")),
    ],
)
def test_a_label_comes_before_the_words_unless_it_is_vague(label, name):
    assert name_of("又降息了", labels=[label]) == name


def test_labels_vote_and_a_tie_goes_to_the_serious_one():
    assert name_of("青禾", labels=["剧集", "finance"]) == "finance"
    assert name_of("青禾", labels=["剧集", "finance", "2005"]) == "entertainment"


def test_a_grave_word_overrules_only_a_light_label():
    assert name_of("林小舟被捕", labels=["entertainment"]) == "society"
    assert name_of("林小舟被捕", labels=["finance"]) == "finance"


@pytest.mark.parametrize(
    ("edits", "title", "name"),
    [
        ({"entertainment": ["林小舟"]}, "林小舟谈央行降息和股价", "entertainment"),
        ({"tech": ["遊戲"]}, "游戏主播的新皮肤", "tech"),
        ({"tech": ["Blue Widget"]}, "新款blue-widgets到货", "tech"),
        ({"ignore": ["票房"]}, "票房", None),
        ({"ignore": ["wildfire"]}, "Wildfire spreads", None),
        ({"ignore": ["電影票房"]}, "电影票房路小区停水", "society"),
        ({"sports": ["青禾"], "ignore": ["青禾路"]}, "青禾路小区停水", "society"),
    ],
)
def test_the_users_words_add_move_and_remove(edits, title, name):
    assert name_of(title, edits=edits) == name


def test_an_ignored_latin_word_is_not_cut_out_of_a_longer_one():
    titles = ["OpenAI发布新模型"]
    assert Lexicon({"ignore": ["ai"]}).classify(titles).chance == Lexicon().classify(titles).chance


def test_the_users_words_serve_as_labels():
    assert name_of("青禾", labels=["homelab"], edits={"tech": ["Homelab"]}) == "tech"
    assert name_of("又降息了", labels=["剧集"], edits={"ignore": ["剧集"]}) == "finance"


def test_edits_stay_in_their_own_lexicon():
    assert name_of("票房如何", edits={"finance": ["票房"]}) == "finance"
    assert name_of("票房如何") == "entertainment"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"sport": ["青禾"]}, "'sport' is not a category; use tech, "),
        ({"tech": [" "]}, "tech has the empty word"),
        ({"tech": ["青禾"], "sports": ["青禾"]}, "'青禾' is in both tech and sports"),
    ],
)
def test_a_bad_edit_is_named(edits, message):
    with pytest.raises(ValueError, match=message):
        Lexicon(edits)


@pytest.mark.parametrize("lists", [("labels",), ("neutral", "weak", "strong", "grave")])
def test_bundled_words_are_folded_and_listed_once(lists):
    words = [w for file in _files().values() for name in lists for w in file.get(name, "").split()]
    assert [word for word in words if fold(word) != word] == []
    assert [key for key, count in Counter(map(_tokens, words)).items() if count > 1] == []


def test_bundled_files_have_only_known_lists():
    for name in CATEGORIES:
        assert set(_files()[name]) <= {"labels", "weak", "strong", "grave"}
