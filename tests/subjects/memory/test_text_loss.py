import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.subjects.memory.upkeep.loss import text_loss

LINES = [
    "- The gallery on Mill Street pays within thirty days of delivery",
    "- Celadon crazes on porcelain unless the kiln cools slowly overnight",
    "- Alder ships stoneware clay every second Monday before noon",
    "- The wheel's belt was replaced in spring and squeaks when damp",
    "- Wholesale customers get a fifth off orders above forty pieces",
]
NOTE = "\n".join(LINES) + "\n"
REWORDED = """\
- Payment from the Mill Street gallery arrives within thirty days
- Unless the kiln cools slowly, celadon will craze on porcelain
- Stoneware clay ships from Alder every second Monday
- In spring the wheel's belt was replaced; it squeaks in damp weather
- Orders above forty pieces earn wholesale customers a discount
"""


def numbered(count):
    return "".join(f"- Supplier {number} delivers on Mondays\n" for number in range(count))


@pytest.mark.parametrize(
    "new",
    [
        NOTE + "- Stall booked\n",
        NOTE.replace("\n", "\r\n"),
        "\n".join(reversed(LINES)),
        textwrap.fill(NOTE, 23),
        NOTE.replace("- ", "* **").replace("\n", "**  \n\n"),
        REWORDED,
        "\n".join(LINES[:3]),
    ],
    ids=["appended", "crlf", "reordered", "reflowed", "restyled", "reworded", "trimmed"],
)
def test_ordinary_editing_is_not_loss(new):
    assert text_loss(NOTE, new) is None


@pytest.mark.parametrize("new", ["", "- Stall booked for the market on Saturday\n", numbered(300)])
def test_an_overwrite_loses_every_line(new):
    loss = text_loss(NOTE, new)
    assert loss.is_overwrite()
    assert (loss.ranges, loss.total) == ([(1, 5)], 5)


def test_lines_of_one_form_are_told_apart_by_what_differs():
    old = numbered(40)
    assert len(text_loss(old, "".join(numbered(180).splitlines(keepends=True)[140:])).lines) == 40
    assert text_loss(old, old.replace("delivers on", "comes each")) is None


@pytest.mark.parametrize(("before", "after", "lost"), [(200, 181, 0), (200, 180, 20), (40, 31, 0), (40, 29, 11)])
def test_many_lines(before, after, lost):
    loss = text_loss(numbered(before), numbered(after))
    assert len(loss.lines if loss else ()) == lost


def test_a_single_line_is_lost_only_if_it_is_a_paragraph():
    assert text_loss("Prefers tea\n", "Coffee, black\n") is None
    assert text_loss(" ".join(LINES), "Coffee, black\n").ranges == [(1, 1)]


def test_dropping_duplicates_is_not_loss():
    assert text_loss(NOTE * 30, NOTE) is None


def test_chinese_is_compared_by_the_character():
    old = "- 画廊在交货后三十天内付款\n- 青瓷釉在瓷器上容易开裂\n- 陶土每隔一周的周一送到\n"
    assert text_loss(old, "- 交货后三十天内画廊会付款\n- 瓷器上的青瓷釉容易开裂\n- 每隔一周的周一陶土送到\n") is None
    assert len(text_loss(old, "- 市集摊位已预订\n").lines) == 3


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text())
def test_any_text(old, new):
    assert text_loss(old, new + "\n" + old) is None
    if loss := text_loss(old, new):
        assert all(1 <= first <= last <= old.count("\n") + 1 for first, last in loss.ranges)
        assert not loss.without_copies_in(old).lines
