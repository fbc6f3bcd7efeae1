import pytest

from service.common.paging import pages


@pytest.mark.parametrize(
    ("items", "expected"), [("", []), ("ab", ["ab"]), ("abcde", ["ab", "cd", "e"])]
)
def test_only_the_last_page_is_short_and_none_is_empty(items, expected):
    assert ["".join(page) for page in pages(items, 2)] == expected


def test_an_item_that_outweighs_a_page_shares_it_with_no_later_one():
    assert list(pages([0, 9, 1, 2, 0, 1], 3, int)) == [[0, 9], [1, 2, 0], [1]]
