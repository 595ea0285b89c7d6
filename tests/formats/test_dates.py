from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.dates import as_date, date_in_name, find_dates, leading_date

DAY = date(2026, 3, 5)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-05", "2026-3-5", "2026/03/05", "2026.03.05", "2026-03-05T09:30Z", "确认2026-03-05新增"),
        *("2026年3月5日", "2026 年 03 月 05 日", "2026년 3월 5일", "March 5, 2026", "Mar. 5th 2026", "5 March 2026"),
        *("the 5th of March, 2026", "05-Mar-2026", "2026-03-05 - 12 jars", "2026-03-05-1430", "2026-03-05 to do"),
        *(
            "2026\u201103\u201105",
            "March\xa05,\u202f2026",
            "March  5,  2026",
            "Week 10 - 5 March 2026",
            "2026-03-05 起草",
        ),
    ],
)
def test_each_spelling_gives_the_day(text):
    assert [(found.first, found.last) for found in find_dates(text)] == [(DAY, DAY)]


@pytest.mark.parametrize(
    "text",
    ["03-05", "3月5日", "March 5", "March 2026", "04/05/2026", "2026.3.5", "v2026.03.05", "2026-02-30", "12026-03-05"],
)
def test_nothing_is_guessed(text):
    assert list(find_dates(text)) == []


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("2026-03-05 ~ 2026-04-01", date(2026, 4, 1)),
        ("2026-03-05 to 2026-04-01", date(2026, 4, 1)),
        ("2026-03-05~09", date(2026, 3, 9)),
        ("2026-03-05 - 04-01", date(2026, 4, 1)),
        ("2026-03-05 ~ 01-10", date(2027, 1, 10)),
        ("2026年3月5日至4月1日", date(2026, 4, 1)),
        ("March 5-7, 2026", date(2026, 3, 7)),
        ("5–7 March 2026", date(2026, 3, 7)),
        ("Mar 5th - April 2nd, 2026", date(2026, 4, 2)),
        ("5 March to 10 January 2027", date(2027, 1, 10)),
        ("2026-03-05 onwards", None),
        ("2026年3月5日起每周送货", None),
        ("2026-03-05 ~ ongoing", None),
        ("2026-03-05 - present", None),
        ("2026-03-05至今", None),
        ("(2026-03-05 ~)", None),
        ("2026-03-05 - Open day", DAY),
        ("2026-03-05 - 今天的巡查", DAY),
    ],
)
def test_ranges(text, last):
    assert [(found.first, found.last) for found in find_dates(text)] == [(DAY, last)]


@pytest.mark.parametrize(
    ("text", "leads"),
    [
        ("📅 **[2026-03-05]** Market", True),
        ("Thursday, March 5, 2026", True),
        ("Market (2026-03-05)", False),
        ("`2026-03-05.md` holds the plan", False),
        ("2026-03-05-market.md", False),
    ],
)
def test_a_date_leads_only_when_no_word_comes_first(text, leads):
    assert bool(leading_date(text)) == leads


@pytest.mark.parametrize(
    "name", ["2026-03-05.md", "2026-03-05-1430.md", "kiln_2026_03_05.md", "20260305.md", "2026年3月5日.md"]
)
def test_dates_in_file_names(name):
    assert date_in_name(name) == DAY


def test_frontmatter_values():
    assert [as_date(value) for value in ("2026-03-05T10:00", DAY, None, 7, "soon")] == [DAY, DAY, None, None, None]


PARTS = [
    "2026",
    "1999",
    "-",
    "/",
    ".",
    "03",
    "5",
    "31",
    "99",
    "年",
    "月",
    "日",
    " ",
    "~",
    "May",
    "th",
    ",",
    "٣",
    "\n",
    "now",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*PARTS, "2026-03-05"]), max_size=16).map("".join))
def test_any_text_gives_ordered_spans_in_range(text):
    position = 0
    for found in find_dates(text):
        assert position <= found.start < found.end <= len(text)
        assert found.last is None or found.first <= found.last
        position = found.end
    assert (leading := leading_date(text)) is None or leading.end <= len(text)
    date_in_name(text)
