from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.document import Document
from evolvelint.formats.markdown import Markdown, parse_markdown

SAMPLE = """\
# 记忆 *notes*

See [the 🦞 plan](<docs/my plan.md> "title") and ![](a(1).png), `x/y.md`, [[topic|alias]].

## Steps
- one <!-- aside -->
  - two

- three

```sh
# not a heading [no](link.md) [[nor]]
```
[ref]: notes/ref.md

# Next
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_part_is_found_at_its_characters(newline):
    text = SAMPLE.replace("\n", newline)
    found = Markdown(text)
    assert [block.kind for block in found.blocks] == [
        *("heading", "paragraph", "heading", "item", "item", "code", "heading")
    ]
    assert [(text[item.start : item.end].splitlines(), item.level) for item in found.items] == [
        (["- one <!-- aside -->", "  - two"], 1),
        (["  - two"], 2),
        (["- three"], 1),
    ]
    assert [(one.title, one.end) for one in found.sections] == [
        ("记忆 notes", text.index("# Next")),
        ("Steps", text.index("# Next")),
        ("Next", len(text)),
    ]
    assert [(one.kind, one.label, text[one.target_start : one.target_end]) for one in found.links] == [
        ("link", "the 🦞 plan", "docs/my plan.md"),
        ("image", "", "a(1).png"),
        ("definition", "ref", "notes/ref.md"),
    ]
    assert [(one.target, one.label) for one in found.wikilinks] == [("topic", "alias")]
    assert [text[one.start : one.end] for one in found.code_spans] == ["`x/y.md`"]
    assert [one.text for one in found.comments] == ["aside"]
    assert found.in_code(text.index("not a heading"))
    assert not found.in_code(text.index("three"))


def test_frontmatter_is_not_a_heading():
    found = parse_markdown(Document("a.md", b"---\nname: a\n---\n# Title\n"))
    assert [(one.title, one.start) for one in found.sections] == [("Title", 16)]


def test_a_linked_image_has_two_targets():
    text = "[![a](b.png)](c.md)"
    assert [text[one.target_start : one.target_end] for one in Markdown(text).links] == ["c.md", "b.png"]


PARTS = [*"\n\n\n\r\t []()<>`|#-*!\\:a界🦞\0", "\r\n", "- ", "# ", "```", "<!--", "-->", "](", "[[", "]]", "]: ", "---"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=60).map("".join))
def test_any_text_gives_ordered_spans_in_range(text):
    found = Markdown(text)
    for one in (*found.blocks, *found.items, *found.sections, *found.code_spans, *found.comments):
        assert 0 <= one.start < one.end <= len(text)
    for link in (*found.links, *found.wikilinks):
        assert 0 <= link.start <= link.target_start <= link.target_end <= link.end <= len(text)
    assert all(first.end <= second.start for first, second in pairwise(found.blocks))
