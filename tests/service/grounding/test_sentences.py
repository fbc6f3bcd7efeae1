import pytest

from service.grounding.sentences import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["涨了3.5%。", "还会涨吗？", "未知"],
        ["他说：“别慌。我们在查。”", "随后离开。"],
        ["Dr. Doe left the U.S. on Jan. 5.", " She paid $1.5 million."],
        ['He said "Stop. Now."', " Nobody did."],
        ["See https://a.example/?q=1 for more."],
    ],
)
def test_text_is_divided_only_between_sentences(parts):
    assert sentences("".join(parts)) == parts
