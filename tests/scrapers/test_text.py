import pytest

from scrapers.text import html_to_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>High</p>water<br>to<b>day</b>", "High water today"),
        ("High<!-- a note --><style>p {}</style> water", "High water"),
        ("<ruby>潮<rp>(</rp><rt>cháo</rt><rp>)</rp></ruby>汐", "潮汐"),
        ("High</div></body></html> water", "High water"),
        ('<meta charset="gbk"><p>潮汐 &#55357;&#56832;', "潮汐 😀"),
        pytest.param("<span>" * 400 + "High water", "High water", id="never-closed"),
    ],
)
def test_markup_gives_the_text_that_a_reader_would_see(markup, text):
    assert html_to_text(markup) == text
