"""The YAML block at the top of a Markdown file, read strictly."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from evolvelint.formats import yaml_edit
from evolvelint.formats.yaml_tree import YamlError, YamlTree, parse_yaml, under_indented
from evolvelint.model import Edit, Skip, Span

if TYPE_CHECKING:
    from evolvelint.formats.document import Document

_FENCE = re.compile(r"^---[ \t]*(?:\r?\n|\r?\Z)", re.MULTILINE)


class Frontmatter(Mapping[str, Any]):
    """A mapping of the block's keys, with YAML 1.2 values.

    Unless `state` is "ok", reading a key or calling `set` raises `Skip`, so that one fault does not cascade.
    `text[start:end]` is the YAML between the fences, and the body begins at `body_start`.
    """

    __slots__ = ("body_start", "document", "end", "error", "start", "state", "tree")

    def __init__(self, document: Document) -> None:
        self.document = document
        self.state: Literal["ok", "absent", "unclosed", "invalid"] = "absent"
        self.start = self.end = self.body_start = 0
        self.tree = YamlTree(None)
        self.error: YamlError | None = None
        text = document.text
        if not (opener := _FENCE.match(text)):
            return
        if not (closer := _FENCE.search(text, opener.end())):
            self.state = "unclosed"
            return
        self.start, self.end, self.body_start = opener.end(), closer.start(), closer.end()
        self.tree = tree = parse_yaml(text[self.start : self.end], self.start)
        self.error = tree.error
        if tree.duplicates:
            self.error = YamlError("a key is given twice", tree.duplicates[0].start)
        elif tree.root and tree.root.kind != "map":
            self.error = YamlError("the block is not a mapping of keys to values", tree.root.start)
        elif tree.root and (line := under_indented(text, tree.root)) is not None:
            self.error = YamlError("a value goes on in a line that is not indented", line)
        self.state = "invalid" if self.error else "ok"

    def __getitem__(self, key: str) -> Any:
        return self._values()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values())

    def __len__(self) -> int:
        return len(self._values())

    def span(self, *path: str) -> Span:
        """Where the value at this path of keys stands; the top of the file if there is none."""
        node = self.tree.root.find(*path) if self.tree.root and path else None
        return self.document.span_at(node.start) if node else self.document.span

    def set(self, key: str, value: Any) -> Edit:
        """The operation that gives a top-level key this value and leaves every other byte alone."""
        expected = {**self._values(), key: value}
        document = self.document
        if self.tree.root:
            edit = yaml_edit.set_key(document, self.tree.root, key, value)
        else:
            edit = Edit(
                document.path,
                self.end,
                self.end,
                f"{yaml_edit.render(key)}: {yaml_edit.render(value)}{document.newline}",
            )
        result = parse_yaml(document.text[self.start : edit.start] + edit.text + document.text[edit.end : self.end])
        if result.error or _others(result.value, key) != _others(expected, key):
            raise Skip(f"setting `{key}` would change other keys")
        return edit

    def _values(self) -> dict[str, Any]:
        if self.state != "ok":
            raise Skip(f"the frontmatter is {self.state}")
        return self.tree.value or {}


def _others(values: Mapping[str, Any], key: str) -> str:
    # Compared as text because `.nan` never equals itself.
    return repr([item for item in values.items() if item[0] != key])
