"""A description that is valid YAML, but is not read as it was written."""

from __future__ import annotations

import re
from typing import NamedTuple

from evolvelint.formats import yaml_edit
from evolvelint.formats.document import Document
from evolvelint.formats.yaml_tree import Node
from evolvelint.model import Edit


class Misreading(NamedTuple):
    """`kind` is "hash", "comment", "remark", "marker", "not-text" or "split".

    `written` is the range of the text that the author meant, where that is certain.
    """

    kind: str
    reason: str
    offset: int
    written: tuple[int, int] | None = None


def misreading_in(document: Document) -> Misreading | None:
    """How YAML takes the description for something else, in frontmatter that is valid."""
    text, root = document.text, document.frontmatter.tree.root
    if not root or not (pair := root.pair("description")):
        return None
    key, node = pair
    if node.style not in ("", "flow"):
        return _marker(text, node, document.frontmatter.end) if node.style != "alias" else None
    if node.kind != "scalar":
        return _collection(text, node, root)
    return (
        _marker(text, node, document.frontmatter.end)
        or (_comment(text, node) if not root.style else None)
        or _typed(node)
        or _split(text, root, key, node)
    )


def quote_description(document: Document, written: tuple[int, int]) -> Edit:
    start, end = written
    return Edit(document.path, start, end, yaml_edit.in_quotes(document.text[start:end]))


def _marker(text: str, node: Node, block_end: int) -> Misreading | None:
    """A first word that starts with "!" or "&" is a tag or an anchor, and no part of the value."""
    if text[node.start] not in "!&" or node.start == node.end:
        return None
    word = text[node.start : node.end].split()[0]
    if word == "!!str" or (word[0] == "&" and f"*{word[1:]}" in text[node.end : block_end]):
        return None
    reason = f'a first word that starts with "{word[0]}" is YAML syntax, not text'
    return Misreading(
        "marker", reason, node.start, (node.start, _end_of_line(text, node.end)) if not node.style else None
    )


def _collection(text: str, node: Node, root: Node) -> Misreading | None:
    if not node.children:
        return None
    written = text[node.start : node.end]
    if node.style == "flow":
        is_prose = not re.search(r"""[\[{,:]\s*["']""", written)
    else:
        # Under the key, a first line that holds ": " opens a mapping.
        is_prose = node.kind == "map" and " " in node.children[0].text and all(map(_is_plain_text, node.children))
    reason = f"the description is read as a {'list' if node.kind == 'list' else 'mapping'}, not as text"
    end = node.end if root.style or re.match(r"\s+#\s", text[node.end : node.end + 9]) else _end_of_line(text, node.end)
    return Misreading("not-text", reason, node.start, (node.start, end) if is_prose and "\n#" not in written else None)


def _is_plain_text(node: Node) -> bool:
    return node.kind == "scalar" and not node.style


def _comment(text: str, node: Node) -> Misreading | None:
    if text[node.end] == "\n" and text[node.end + 1] not in " \t":
        return None
    if not (cut := re.compile(r"([ \t]++|\r?\n[ \t]++(?=#\S))#(\S?)").match(text, node.end)):
        return None
    offset, end = cut.start(2) - 1, _end_of_line(text, cut.end())
    if text[offset:end].lstrip("# ").startswith("evolvelint:"):
        return None
    reason = '" #" starts a comment'
    if cut[2]:
        return Misreading("hash", reason, offset, (node.start if node.start < node.end else offset, end))
    # Two spaces before it are the custom for a comment that is meant as one.
    return Misreading("remark" if len(cut[1]) > 1 else "comment", reason, offset) if node.start < node.end else None


def _typed(node: Node) -> Misreading | None:
    if isinstance(node.value, str) or node.value is None:
        return None
    kind = "a boolean" if isinstance(node.value, bool) else "a number"
    return Misreading("not-text", f"the description is read as {kind}, not as text", node.start, (node.start, node.end))


def _split(text: str, root: Node, key: Node, node: Node) -> Misreading | None:
    """A second line at the margin that holds ": " becomes a key."""
    following = root.children[root.children.index(key) + 2 :][:1]
    if following and " " in following[0].text and not text[node.end : following[0].start].strip("\r").strip(" ")[1:]:
        return Misreading("split", "its next line is not indented, and is read as a key", following[0].start)
    return None


def _end_of_line(text: str, offset: int) -> int:
    return offset + len(text[offset : text.index("\n", offset)].rstrip())


def dash_escapes(document: Document) -> list[Edit]:
    """Write each "---" in a value with an escape, which reads the same but is no fence to any host."""
    text, root, edits = document.text, document.frontmatter.tree.root, []
    pending = [root] if root else []
    while pending:
        node = pending.pop()
        pending += node.children if node.style != "alias" else []
        if node.kind == "scalar" and node.style in ("", '"', "'") and "---" in text[node.start : node.end]:
            edits.append(
                Edit(document.path, node.start, node.end, yaml_edit.without_fence(yaml_edit.quoted(node.text)))
            )
    return edits
