import json
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint import Skip
from evolvelint.formats.document import Document
from evolvelint.subjects.ledgers.conventions import Convention
from evolvelint.subjects.ledgers.layout import assignments
from evolvelint.subjects.ledgers.stores import JsonTree, Rows, YamlTree
from evolvelint.subjects.ledgers.values import moment, number

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
keys = st.text('ab"\\ é', max_size=2)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a{}[]",:\\\n汉', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


def edited(store, *edits):
    text = store.document.text
    for edit in sorted(edits, key=lambda edit: -edit.start):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def test_bad_rows_are_set_aside_with_their_lines():
    store = Rows(Document("a.jsonl", b'{"id": "a"}\n\n[1]\n{"id": \n\xff\n{"id": "b"}'))
    assert [(record.subject, record.span.line) for record in store.records] == [("a", 1), ("b", 6)]
    assert [fault.span.line for fault in store.faults] == [3, 4, 5]


def test_an_edit_keeps_every_other_byte():
    before = '{"id":"a"}\r\n {"z":1.50,"s":"\\u00e9汉\u2028", "in" : {"n":1,"n":2} , "id":"b"} \r\n'
    store = Rows(Document("a.jsonl", before.encode("utf-8-sig")))
    assert edited(store, store.find("b").at("in").set("n", 7)) == before.replace('"n":2', '"n":7')


@seeded
@given(st.dictionaries(keys, values, max_size=4), keys, values, st.sampled_from([None, 2]))
def test_a_json_edit_sets_one_value_and_keeps_the_order(record, key, value, indent):
    store = JsonTree(Document("a.json", json.dumps(record, indent=indent).encode()))
    assert list(json.loads(edited(store, store.root.set(key, value))).items()) == list({**record, key: value}.items())


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", {"a": {"b": [1]}}),
        ("# note\nz: 1", {"z": 1, "a": {"b": [1]}}),
        ("a:\nz: 1\n", {"a": {"b": [1]}, "z": 1}),
        ("a:\n  b:\n", {"a": {"b": [1]}}),
        ("a: {b: []}\n", {"a": {"b": [1]}}),
        ("a:\n  b:\n  - 0  # kept\nz: 1\n", {"a": {"b": [0, 1]}, "z": 1}),
    ],
)
def test_a_yaml_list_is_made_where_it_is_missing(before, expected):
    store = YamlTree(Document("a.yaml", before.encode()))
    assert yaml.safe_load(edited(store, store.root.at("a", "b").append(1))) == expected


def test_a_value_shared_through_an_anchor_is_not_edited():
    store = YamlTree(Document("a.yaml", b"a: &x {n: 1}\nb: *x\n"))
    for key in "ab":
        with pytest.raises(Skip, match="anchor"):
            store.root.at(key).set("n", 2)


@seeded
@given(st.binary(max_size=30) | st.text('{}[]":,-#`~ \nStep1.=\r', max_size=40).map(str.encode))
def test_no_input_raises_and_every_span_lies_in_the_file(data):
    document = Document("a", data)
    assignments(document)
    stores = [Rows(document), JsonTree(document), YamlTree(document)]
    places = [*stores[0].records, *(it for store in stores[1:] for it in (store.root, *store.root.children()))]
    places += [
        *(fault for store in stores for fault in store.faults),
        *Convention(Document("a", b"## Step" + data)).steps,
    ]
    assert all(1 <= place.span.line <= data.count(b"\n") + 1 for place in places)


@pytest.mark.parametrize(
    ("value", "expected"),
    [(3, 3), (" 3", 3), ("0.5", 0.5), (True, None), ("nan", None), (10**400, None), ("²", None), ([], None)],
)
def test_numbers(value, expected):
    assert number(value) == expected


@pytest.mark.parametrize(
    "value", ["2026-07-01", "2026/07/01", "2026-07-01T00:00:00Z", "2026-07-01 02:00:00+02:00", "2026-07-01 (noon)"]
)
def test_spellings_of_one_moment(value):
    assert moment(value, UTC) == datetime(2026, 7, 1, tzinfo=UTC)


@pytest.mark.parametrize("value", [None, 20260701, "", "2026-02-30", "01/07/2026"])
def test_what_is_no_moment(value):
    assert moment(value, UTC) is None
