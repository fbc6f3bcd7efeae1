import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.editorial import Keywords
from service.editorial.marks import marks_in
from service.editorial.terms import plain


def marked(title, lines):
    [group] = Keywords.parse(lines).groups
    return [title[start:end] for start, end in marks_in(title, group)]


@pytest.mark.parametrize(
    ("title", "lines", "words"),
    [
        ("望舒銀行：望舒银行不降息", "望舒银行", ["望舒銀行", "望舒银行"]),
        ("㈱…Straße   Ｖision  PRO上市", "vision pro", ["Ｖision  PRO"]),
        ("星槎卫星升空", "星槎\n槎卫\n+升空", ["星槎卫", "升空"]),
        ("OpenAI发布新模型", r"/\bopen.i\b/", ["OpenAI"]),
        ("星槎卫星升空", "/^(?=.*星槎)/", []),
    ],
)
def test_a_word_is_marked_as_the_title_spells_it(title, lines, words):
    assert marked(title, lines) == words


@given(st.text("aAß ㈱…銀银ﬁ\u0301e", max_size=12), st.sampled_from(["a", "银", "ss", "i", "a a"]))
def test_marks_are_in_order_and_hold_the_word(title, word):
    marks = marks_in(title, Keywords.parse(word).groups[0])
    cuts = [cut for mark in marks for cut in mark]
    assert cuts == sorted(set(cuts))
    assert bool(marks) == (word in plain(title))
    assert all(word in plain(title[start:end]) for start, end in marks)
