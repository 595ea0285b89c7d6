import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from parser_checks import CHECKS

from evolvelint.formats.document import Document
from evolvelint.formats.frontmatter_repair import repair
from evolvelint.formats.yaml_tree import parse_yaml

PIECES = [
    *"-:[]{}()#&*!|<>'\",?\\$`~/ \t\r\n\0",
    *(
        "name: ",
        "description: ",
        "metadata:",
        "---\n",
        "```",
        "## ",
        "- ",
        "<!--",
        "-->",
        "2026-03-04",
        "é",
        "记",
        "😀",
    ),
]
STRUCTURED = st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode())


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(data=STRUCTURED | st.binary())
def test_no_exception_and_offsets_in_range(check, data):
    check(data)


@pytest.mark.parametrize("block", [b"nas:mjo C\x00\ndes\x00tion: Pl\x01 me't}", b"name: he\x00a: 0 # p\x10\n"])
def test_a_value_is_not_quoted_again_and_again(block):
    # Found by atheris: each round doubled the escapes.
    document = Document("SKILL.md", b"---\n" + block + b"\n---\n")
    assert all(len(edit.text) < 300 for edit in repair(document, 1))


def test_mappings_nested_as_keys_stay_small():
    # Found by atheris.
    assert len(str(parse_yaml("k: " + "{" * 25 + "x" + "}" * 25).value)) < 1000
