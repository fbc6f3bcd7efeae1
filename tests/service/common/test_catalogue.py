import ast
import gettext
import re
from string import Formatter

import pytest

from service.common.reasons import Reason, about, at_key, known, worded
from service.grounding.check import _WORDING, Violation
from tests.catalogue import CATALOGUES, ROOT, read, templates
from tests.world.chinese import english_in

[CHINESE] = CATALOGUES
MESSAGES = {message.id: message.string for message in read(CHINESE) if message.id}
SPEAKERS = (
    *("service/config/*.py", "service/doctor/*.py", "service/setup/*.py"),
    *(f"service/cli/{name}.py" for name in ("doctor", "init", "why", "shared")),
    *(f"service/editorial/{name}.py" for name in ("keyword*", "terms", "patterns", "quiet_hours")),
    "service/stages/alert/*.py",
)
# Sought in a library's error, in both languages already, or for whoever cannot read Chinese.
NOT_FOR_THE_CATALOGUE = re.compile(
    r"Unescaped\||from password to|end of document$|"
    r"A test from|Messages arrive|For English,|.*\(\?P<"
)


@pytest.fixture(scope="module")
def in_the_source():
    return templates()


def test_the_catalogue_is_current_and_compiled(in_the_source):
    assert MESSAGES.keys() == in_the_source, "run ./run.sh messages"
    with CHINESE.with_suffix(".mo").open("rb") as stream:
        compiled = gettext.GNUTranslations(stream)
    stale = [t for t, words in MESSAGES.items() if compiled.gettext(t) != (words or t)]
    assert stale == [], "run ./run.sh messages"


def test_every_message_is_translated():
    assert [t for t, words in MESSAGES.items() if not words or english_in(words)] == []


def test_a_translation_has_the_placeholders_of_its_template():
    def fields(template):
        """A list's separator is the language's own; a number's form is not."""
        found = (field[1:] for field in Formatter().parse(template) if field[1])
        return {(name, re.sub(r"^[^.]*[^g]$", "", spec), how) for name, spec, how in found}

    assert [t for t, words in MESSAGES.items() if words and fields(words) != fields(t)] == []


def sentences_in(node):
    match node:
        case ast.Expr(ast.Constant()) | ast.keyword("help"):
            return
        case ast.Call(ast.Attribute(ast.Name("_log") | ast.Attribute(_, "warnings"))):
            return
        case ast.Constant(str(text)) if re.search(r"(?<![\w.-])([A-Za-z']+,? ){2}[a-z]+", text):
            yield text
    for child in ast.iter_child_nodes(node):
        yield from sentences_in(child)


def test_no_sentence_for_the_operator_bypasses_the_catalogue(in_the_source):
    files = [file for pattern in SPEAKERS for file in ROOT.glob(pattern)]
    found = {text for file in files for text in sentences_in(ast.parse(file.read_bytes()))}
    assert len(found) > 200
    loose = (text for text in found if not any(text in template for template in in_the_source))
    assert [text for text in loose if not NOT_FOR_THE_CATALOGUE.match(text)] == []


@pytest.mark.parametrize("kind", [*_WORDING, "number", "date", "quotation", "name"])
def test_each_fault_of_a_brief_is_known_by_its_english(kind):
    english = str(Violation(kind, "九十", ""))
    assert worded(known(english)) == english
    assert english_in(worded(known(english), "zh")) == []


def test_a_subject_and_a_known_cause_are_translated_and_a_title_or_key_is_not():
    unreachable = Reason(
        "x", "{whom} cannot be reached ({cause})", whom="Feishu", cause="timed out"
    )
    assert worded(about("channel main", unreachable), "zh") == "频道 main：无法连接飞书（超时）"
    assert (
        worded(Reason("x", "similar to “{title}”", title="timed out"), "zh") == "与“timed out”相似"
    )
    assert worded(at_key("store", "青岚 地铁"), "zh") == "store：青岚 地铁"
