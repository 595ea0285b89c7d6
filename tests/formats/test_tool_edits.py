"""The edits and patches of the hosts' tools."""

import difflib

import pytest
from hook_calls import patch
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.patches import parse_patch
from evolvelint.formats.replacements import Replacement, replaced

seeded = settings(derandomize=True, deadline=None, max_examples=200)


@seeded
@given(*[st.text("ab\n", max_size=6)] * 3)
def test_an_edit_is_a_replacement_of_one_match(text, old, new):
    matches = text.count(old) == 1 if old else not text
    assert replaced(text, [Replacement(old, new)]) == (text.replace(old, new) if matches else None)


@seeded
@given(*[st.text("a' \t\r\n\u2019", max_size=8)] * 2, st.booleans())
def test_a_loose_match_takes_away_only_what_was_quoted(text, old, everywhere):
    result = replaced(text, [Replacement(old, "X", everywhere)])
    if result is not None:
        assert result.count("X") * old.count("a") + result.count("a") == text.count("a")


@pytest.mark.parametrize(
    ("text", "old", "expected"),
    [
        ("It\u2019s \u201cso\u201d, \u2018b\u2019", 'It\'s "so"', "X, \u2018b\u2019"),
        ("a \u2014 b\u00a0c!", "a - b c", "X!"),
        ("好，是", "好,是", "X"),
        ("one  \r\n\ttwo\r\nthree\r\n", "one\ntwo", "X\r\nthree\r\n"),
        ("it's, it\u2019s", "it's", "X, it\u2019s"),
        ("one two", "one\ntwo", None),
    ],
)
def test_an_edit_forgives_what_the_tools_forgive(text, old, expected):
    assert replaced(text, [Replacement(old, "X")]) == expected


def test_edits_of_one_call_are_matched_in_the_same_text():
    assert replaced("a b", [Replacement("b", "a"), Replacement("a", "b")]) == "b a"
    assert replaced("abc", [Replacement("ab", ""), Replacement("bc", "")]) is None


@seeded
@given(st.lists(st.integers(0, 40), unique=True), st.lists(st.integers(0, 40), unique=True))
def test_a_patch_gives_the_text_that_it_was_made_from(old, new):
    old, new = ([f"line {n}" for n in ("first", *numbers)] for numbers in (old, new))
    lines = ["@@" if it.startswith("@@") else it for it in list(difflib.unified_diff(old, new, lineterm=""))[2:]]
    (file,) = parse_patch(patch("*** Update File: a.md", *lines))
    before, after = ("".join(f"{line}\n" for line in it) for it in (old, new))
    assert (file.apply(before), file.revert(after)) == (after, before)


@seeded
@given(st.lists(st.sampled_from(["*** Add File: a", "*** Update File: b", "*** End of File", "@@ a", *"+- \ra", "-a"])))
def test_any_text_is_read_as_a_patch(lines):
    files = parse_patch("\n".join(lines))
    assert len(files) == sum("File: " in line for line in lines)
    assert all(file.apply("a\n") in (None, "") or file.apply("a\n").endswith("\n") for file in files)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["@@ two", "-x", "+y"], "one\r\nx\r\ntwo\r\ny\r\nit\u2019s \r\n"),
        (["-it's", "", "@@", "+last"], "one\r\nx\r\ntwo\r\nx\r\nlast\r\n"),
        (["-\ufeffone", "-x"], "two\r\nx\r\nit\u2019s \r\n"),
        (["-absent"], None),
    ],
)
def test_a_hunk_is_placed_as_the_tools_place_it(lines, expected):
    (file,) = parse_patch(patch("*** Update File: a.md", "*** Move to: b.md", *lines).replace("\n", "\r\n"))
    assert (file.moved_to, file.apply("one\r\nx\r\ntwo\r\nx\r\nit\u2019s \r\n")) == ("b.md", expected)
