import frontmatter
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint import Document, Skip
from evolvelint.formats.yaml_edit import render
from evolvelint.formats.yaml_tree import _parse_events, parse_yaml

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)
PIECES = [*"-:[]{}#&*!|>'\",?\\ \t\r\n", "a", "1", "é", "😀", "\u2028", "\\ud83d", "---", "<<", "&x ", "*x", "\0"]


def applied(text, key, value):
    edit = Document("a.md", text.encode()).frontmatter.set(key, value)
    return text[: edit.start] + edit.text + text[edit.end :]


def test_scalars_have_yaml_1_2_types():
    tree = parse_yaml('a: no\nb: 12:30\nc: 010\nd: 2026-02-30\ne: 1.10\nf: ~\ng: "\\ud83d\\ude00"\nh: x\u2028y\n')
    assert list(tree.value.values()) == ["no", "12:30", 10, "2026-02-30", 1.1, None, "😀", "x\u2028y"]


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("[" * 1_000_000, "100"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "10,000"),
    ],
    ids=["nesting", "aliases"],
)
def test_hostile_yaml_is_refused_with_the_limit(text, limit):
    assert f"limit of {limit}" in parse_yaml(text).error.message


@SEEDED
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_parses_with_offsets_in_range(text):
    tree = parse_yaml(text)
    assert not tree.error or 0 <= tree.error.offset <= len(text)
    pending = [tree.root] if tree.root else []
    for node in pending:
        assert 0 <= node.start <= node.end <= len(text)
        pending += node.children


def dumped(node):
    fields = ("kind", "start", "end", "style", "text", "value")
    return [repr(getattr(node, name)) for name in fields], [*map(dumped, node.children)]


@settings(SEEDED, max_examples=1500)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["name: ", "on: ", "null: ", "k-é: ", "b: x", 'q: "']),
            st.lists(st.sampled_from([*PIECES, "no", "word", ": ", "1.10", "\xa0", "\x85", "\ufeff"]), max_size=3),
            st.sampled_from(["\n", "\r\n", '"\n']),
        ),
        max_size=2,
    ),
    st.booleans(),
)
def test_the_shortcut_for_flat_blocks_agrees_with_libyaml(lines, old):
    text = "".join(key + "".join(value) + end for key, value, end in lines)
    ours, theirs = parse_yaml(text, 4, yaml_1_1=old), _parse_events(text, 4, old)
    assert (ours.error, ours.root and dumped(ours.root)) == (theirs.error, theirs.root and dumped(theirs.root))


JSON_SCALARS = ['"a"', '"é😀"', '"<<"', '"a: b #c"', '""', '"\\n"', "1", "-0", "1.10", "9" * 500, "NaN", "true", "null"]
JSON_LINES = st.recursive(
    st.sampled_from(JSON_SCALARS),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{','.join(items)}]")
        | st.lists(
            st.tuples(st.sampled_from(JSON_SCALARS[:6]), st.sampled_from([":", ": ", " :"]), inner), max_size=2
        ).map(lambda pairs: "{" + ", ".join(map("".join, pairs)) + "}")
    ),
    max_leaves=4,
)


@settings(SEEDED, max_examples=300)
@given(JSON_LINES, st.sampled_from(["", "", "", " ", " # note", "x"]), st.booleans())
def test_the_shortcut_for_a_line_of_json_agrees_with_libyaml(value, after, old):
    text = f'name: é\nmetadata: {{"k":{value}}}{after}\nlast: 1\n'
    ours, theirs = parse_yaml(text, 4, yaml_1_1=old), _parse_events(text, 4, old)
    assert (ours.error, len(ours.duplicates)) == (theirs.error, len(theirs.duplicates))
    assert (ours.root and dumped(ours.root)) == (theirs.root and dumped(theirs.root))


@SEEDED
@given(st.binary() | st.binary().map(lambda data: b"---\n" + data + b"\n---\n"))
def test_any_bytes_make_a_document(data):
    document = Document("a.md", data)
    block = document.frontmatter
    assert 0 <= block.start <= block.end <= block.body_start <= len(document.text)
    assert document.span_at(block.body_start).line <= document.text.count("\n") + 1


@SEEDED
@given(st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=4))
def test_rendered_values_read_back_in_both_yaml_versions(value):
    text = f"k: {render(value)}\n"
    assert parse_yaml(text).value == yaml.safe_load(text) == {"k": value}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1  # kept\n", "a: 1  # kept\nk: v\n"),
        ("k: old  # kept\nb: 'x'\n", "k: v  # kept\nb: 'x'\n"),
        ("k:\nb: 1\n", "k: v\nb: 1\n"),
        ("k: |\n  old\n\nb: 1\n", "k: v\n\nb: 1\n"),
        ("k:\n  - old\nb: 1\n", "k: v\nb: 1\n"),
        ("a: |+\n  text\n\n", "a: |+\n  text\n\nk: v\n"),
        ("a:\n  b: 1\r\n", "a:\n  b: 1\r\nk: v\n"),
        ("{a: 1}\n", '{a: 1, "k": "v"}\n'),
        ("", "k: v\n"),
    ],
)
def test_set_changes_only_its_key(before, after):
    result = applied(f"---\n{before}---\nbody\n", "k", "v")
    assert result == f"---\n{after}---\nbody\n"
    assert frontmatter.loads(result)["k"] == "v"


@pytest.mark.parametrize("text", ["no block\n", "---\na: 1\n", "---\na: [\n---\n", "---\nk: &x 1\nb: *x\n---\n"])
def test_set_declines_what_it_cannot_do_safely(text):
    with pytest.raises(Skip):
        applied(text, "k", "v")
