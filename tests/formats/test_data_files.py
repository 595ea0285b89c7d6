"""The JSON and TOML readers agree with the standard library, and their offsets are exact."""

import json
import random
import tomllib

import pytest

from evolvelint import Document

WORDS = ["a", "b c", "é😀", "x.y", "// no", "/* no */", "# no", ",]", '"', "'", "\\", "{[", "=", "", "\n"]


def read(language, text, encoding="utf-8"):
    return getattr(Document("file", text.encode(encoding)), language)


def any_value(dice, depth=0):
    kind = dice.randrange(3) if 0 < depth < 4 else 0 if depth == 0 else 2
    if kind == 0:
        return {key: any_value(dice, depth + 1) for key in dice.sample(WORDS, dice.randrange(4))}
    if kind == 1:
        return [any_value(dice, depth + 1) for _ in range(dice.randrange(4))]
    return dice.choice([*WORDS, 1, -2.5, 1e30, True, False])


def paths(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key), item
        yield from paths(item, (*path, key))


def written(value, gap, equals, last=""):
    if isinstance(value, dict):
        pairs = [written(key, gap, equals) + equals + written(it, gap, equals, last) for key, it in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return (
            f"[{gap}" + f",{gap}".join(written(it, gap, equals, last) for it in value) + last * bool(value) + f"{gap}]"
        )
    return json.dumps(value, ensure_ascii=False)


def sample(language, dice):
    value = any_value(dice)
    if language == "json":
        return value, json.dumps(value, indent=dice.choice([None, 2, "\t"]), ensure_ascii=dice.random() < 0.5)
    if language == "jsonc":
        return value, written(value, dice.choice([' /* " ] */ ', " // , '\r\n"]), " : ", ",")
    gap = dice.choice([" ", ' # " ]\r\n'])
    return value, "\n".join(f"{written(k, '', '')} = {written(v, gap, '=', ',')} # [" for k, v in value.items())


@pytest.mark.parametrize("language", ["json", "jsonc", "toml"])
def test_each_offset_holds_its_own_key_and_value(language):
    def alone(text):
        return tomllib.loads(f"v = {text}")["v"] if language == "toml" else read(language, text).value

    dice = random.Random(1)
    for _ in range(150):
        value, text = sample(language, dice)
        file = read(language, text, dice.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert (file.value, file.error, file.duplicates) == (value, None, []), text
        for path, item in paths(value):
            assert alone(text[slice(*file.offsets(*path))]) == item
            if isinstance(path[-1], str):
                assert alone(text[slice(*file.offsets(*path, key=True))]) == path[-1]


@pytest.mark.parametrize(("language", "loads"), [("json", json.loads), ("toml", tomllib.loads)])
def test_damaged_text_gets_the_standard_librarys_verdict(language, loads):
    dice = random.Random(2)
    for _ in range(1500):
        text = sample(language, dice)[1]
        at = dice.randrange(len(text) + 1)
        text = text[:at] + dice.choice(["", *",\"'[]{}#/.\\\n“ 1"]) + text[at + dice.randrange(3) :]
        file = read(language, text)
        try:
            expected = loads(text)
        except ValueError:
            assert 0 <= file.error.offset <= len(text)
        else:
            assert (file.value, file.error) == (expected, None)
            assert all(file.offsets(*path) for path, _ in paths(expected)), text


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("json", '{"a": [1,\r\n 2,\r\n]}', ("trailing-comma", 2, 3)),
        ("json", '{\n  // note\n  "a": 1}', ("comment", 2, 3)),
        ("json", "{'a': 1}", ("single-quotes", 1, 2)),
        ("json", '{"a": “b”}', ("curly-quotes", 1, 7)),
        ("json", '{"a": "b”,\n"c": 1}', ("curly-quotes", 1, 9)),
        ("json", '{"a”: "b"}', ("curly-quotes", 1, 4)),
        ("json", '{"NaN": NaN}', ("syntax", 1, 9)),
        ("json", " \n", ("empty", 1, 1)),
        ("json", '{"a": 1\n\n', ("syntax", 1, 8)),
        ("jsonc", "[,]", ("syntax", 1, 2)),
        ("jsonc", "[1,,]", ("syntax", 1, 4)),
        ("jsonc", "/* a\n */ [1] /* b", ("syntax", 2, 9)),
        ("toml", "secret = 1\r\n  secret = 2\r\n", ("duplicate-key", 2, 3)),
        ("toml", "[secret]\n[secret]\n", ("duplicate-key", 2, 1)),
        ("toml", "a = “b”\n", ("curly-quotes", 1, 5)),
        ("toml", 'a = "b”\n', ("curly-quotes", 1, 7)),
        ("toml", "// note\n", ("comment", 1, 1)),
        ("toml", "a = secret\n", ("syntax", 1, 5)),
    ],
)
def test_an_error_has_its_cause_and_place(language, text, expected):
    file = read(language, text)
    assert (file.error.cause, *file.error.span[1:3]) == expected
    assert (file.value, file.offsets(), "secret" in file.error.message) == (None, None, False)


def test_the_last_of_two_json_keys_wins():
    file = read("json", '{"a": 1, "b": {"a": 2},\n"\\u0061": 3}')
    assert (file.value["a"], file.span("a").line, [it.offset for it in file.duplicates]) == (3, 2, [1])


def test_toml_tables_and_dotted_keys():
    text = "[[a]]\nb.c = '''x\n[y]''''\n[[a]]\n[ a . 'd' ]\ne = 1979-05-27 07:32:00Z # f\n[[a.g]]\nh = 1"
    file = read("toml", text)
    found = [
        text[slice(*file.offsets("a", *path))] for path in [(0, "b", "c"), (1, "d"), (1, "d", "e"), (1, "g", 0, "h")]
    ]
    assert found == ["'''x\n[y]''''", "'d'", "1979-05-27 07:32:00Z", "1"]
    assert (file.offsets("a", 1, "d", "gone"), file.span("a", 1, "d", "gone").line) == (None, 5)


@pytest.mark.parametrize("language", ["json", "jsonc", "toml"])
def test_limits(language):
    start = "a = " if language == "toml" else ""
    assert read(language, start + "[" * 100 + "]" * 100).error is None
    for text in ["[" * 101 + "]" * 101, "[" * 200_000, "1" * 5000]:
        assert read(language, start + text).error.cause == "limit"
    assert read(language, start + '"é"', "latin-1").error.cause == "unreadable"


def test_toml_limits():
    assert [read("toml", text).error.cause for text in ["a." * 50_000 + "a = 1", "#" * (2 << 20)]] == ["limit"] * 2
