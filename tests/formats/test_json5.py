import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.json5 import key_offsets, parse_json5


def test_json5_beyond_json():
    assert parse_json5("// note\n{a: 'b', c: [0x10, .5,], /* end */}") == ({"a": "b", "c": [16, 0.5]}, None, 0)


def test_a_fault_has_a_place_and_quotes_nothing():
    assert parse_json5("{a: 1\n walnut: 2}") == (None, "is not valid JSON5: unexpected character", 7)


@pytest.mark.parametrize("core", ["1", "'json5'"])
@pytest.mark.parametrize(("depth", "refused"), [(100, False), (101, True), (200_000, True)])
def test_nesting_is_limited(core, depth, refused):
    problem = parse_json5("[" * depth + core + "]" * depth).problem
    assert problem == ("is nested deeper than the limit of 100" if refused else None)


def test_keys_are_found_by_their_path_and_not_in_comments_or_strings():
    text = "{/* b: */ a: ['b: {', {\"b\": 1}], b: 2}"
    assert key_offsets(text) == {("a",): 10, ("a", 1, "b"): 23, ("b",): 33}


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*"{}[]:,'\"\\/*\n 1a-.\0记\ud800", "\\u", "9" * 5000, "NaN", "0x"])).map("".join))
def test_any_text_gives_a_value_or_a_fault_in_range(text):
    parsed = parse_json5(text)
    assert parsed.problem is None or (parsed.value is None and 0 <= parsed.offset <= len(text))
    assert all(0 <= offset <= len(text) for offset in key_offsets(text).values())
