import re
import subprocess
import sys
import threading
import warnings

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from service.editorial import Keywords, Verdict
from service.editorial.keywords import Screen
from service.editorial.patterns import MAX_SIZE, Allowance, compile_pattern

SLOW = r"/^(\w|\w\w| )*$/"
HARD = "A long and quite ordinary headline about the harbour and its many ferries today!"
PIECES = r"""a B 1 港 _ - . ^ $ | * + ? *? ++ {2} {,2} {e} {e<=1} (a) (a|b) (?:a.) (?P<n>港)
    \1 (?P=n) (?=a) (?!1) (?<=a) (?<!港) (?>a+) (?(1)a|b) (?-i:B) (?a:\w) (?x:a{1,2}) (?#a) \w \W
    \d \D \s \S \A \Z \b \B \. \x41 [a-c] [^a] [^\W\d] [\W1] [^\w] [[:alpha:]] [a&&b] [a||b]
    []a] [+--] [^\s\S] [\b] [A-Z]""".split()


def as_re_reads(pattern):
    boundaries = {r"\b": r"(?:\b|(?a:\b))", r"\B": r"(?:\B(?a:\B))"}
    return re.compile("".join(boundaries.get(piece, piece) for piece in pattern), re.IGNORECASE)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5),
    st.lists(st.text("ab1港é_- {e}[:]&|❤\ufe0f\u200d〇", min_size=1, max_size=6), min_size=8),
)
def test_a_pattern_means_what_it_does_to_re(pieces, titles):
    try:
        expected = as_re_reads(pieces)
    except re.error:
        assume(False)
    ours = compile_pattern("", "".join(pieces), MAX_SIZE).compiled
    assert [bool(ours.search(t)) for t in titles] == [bool(expected.search(t)) for t in titles]


@pytest.mark.parametrize(
    ("pattern", "title", "matches"),
    [
        ("/港口{e}/", "码头", False),
        ("/港口{e}/", "港口{e}", True),
        ("/^[[:alpha:]]/", "port", False),
        (r"/\b青禾/", "❤️青禾", True),
        (r"/^\W+$/", "❤️", True),
        (r"/(?x) 青 禾  # [its name/", "青禾", True),
        (r"/(?a)^\w/", "青禾", False),
        ("/^([a-z]+ ?)*$/", HARD, False),
    ],
)
def test_where_the_two_engines_differ(pattern, title, matches):
    with warnings.catch_warnings(action="ignore"):
        verdict = Keywords.of([], [pattern]).judge([title])
    assert verdict == Verdict(excluded=pattern * matches)


@pytest.mark.parametrize(
    ("include", "exclude", "verdict"),
    [
        ([], [SLOW], Verdict(undecided=SLOW)),
        (["harbour"], [SLOW], Verdict(undecided=SLOW)),
        ([SLOW], [], Verdict(undecided=SLOW)),
        ([], [SLOW, "ferries"], Verdict(excluded="ferries")),
        ([SLOW], ["/ferr/"], Verdict(excluded="/ferr/")),
        ([SLOW, "harbour"], ["/rice/"], Verdict(group="harbour")),
    ],
)
def test_a_slow_pattern_leaves_open_only_what_depends_on_it(include, exclude, verdict):
    assert Keywords.of(include, exclude).judge([HARD]) == verdict


def test_a_slow_pattern_has_its_full_time_once_and_still_judges_easy_titles():
    slow = r"/^(\w|\w\w| )*\??$/"
    # At its full time for each, the allowance would be gone after 50.
    screen = Screen(Keywords.of([], [slow]), Allowance(5))
    assert {screen.judge([f"{n} {HARD}"]).undecided for n in range(100)} == {slow}
    assert (screen.judge(["port"]), screen.judge(["port!"])) == (Verdict(slow), Verdict())
    assert screen.given_up == {slow}


def test_patterns_that_are_slow_together_end_with_the_allowance():
    slow = r"/.*.*.*.*\d{3}/"
    keywords = Keywords.of([], ["/rice/", slow])
    screen = Screen(keywords, Allowance(0.05))
    titles = [f"{n % 100} {HARD * 3} {n // 100}" for n in range(1000)]
    assert [screen.judge([title]) for title in titles][-1].undecided
    assert not Screen(keywords, Allowance(5)).judge(["port"]).undecided


def test_no_pattern_runs_after_a_signal():
    (stop := threading.Event()).set()
    assert Screen(Keywords.of([], ["/quay/"]), Allowance(5, stop)).judge(["quay"]).undecided


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/a{1000000000}/", "line 1: .* over 20,000 characters"),
        ("/(((a?){999}){999}){999}/", "line 1: .* over 20,000 characters"),
        (f"/{'(' * 30}a{'+)' * 30}/", "line 1: .* over 20,000 characters"),
        (f"/{'a|' * 200_000}/", r"line 1: .{60} takes the patterns past"),
        ("/a{19000}/\n" * 1000, "line 14: .* past 250,000 characters"),
        (f"/{'(' * 5000}a{')' * 5000}/", "nested too deeply"),
        (f"/a{{{'9' * 5000}}}/", "not a valid pattern"),
        ("/a(?R)/", "not a valid pattern"),
    ],
    ids=["count", "counts", "pluses", "long", "many", "deep", "digits", "recursive"],
)
def test_a_huge_pattern_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        Keywords.parse(text)


def test_a_pattern_of_thousands_of_words_is_not():
    pattern = f"/{'|'.join(f'{n}号港' for n in range(3000))}/"
    assert Keywords.of([], [pattern]).judge(["2999号港"]).excluded == pattern


def test_plain_words_do_not_load_the_engine():
    code = "import sys, service.editorial as e; e.Keywords.of(['a'], []).judge(['a'])"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('regex' in sys.modules)"], check=True)
