"""Ledger files as records that know their place, and edits that splice only the value concerned."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evolvelint.formats import json_edit, yaml_edit
from evolvelint.formats.document import Document
from evolvelint.formats.json_edit import Keys
from evolvelint.formats.jsonl import Row, parse_json, parse_rows
from evolvelint.formats.yaml_tree import Node, parse_yaml
from evolvelint.model import Append, Edit, Skip, Span
from evolvelint.subjects.ledgers.values import number, texts

__all__ = ["Record", "Rows", "Tree", "append_row"]

NOT_AN_OBJECT = "not a JSON object"


class Fault(NamedTuple):
    """A row, or a whole file, that could not be read. The problem never quotes it."""

    span: Span
    problem: str
    is_row: bool = False


class Record:
    """A value inside a store. Every accessor takes a path of keys and list positions, and none raises.

    Values are shared between passes and rules, so never change one in place.
    """

    __slots__ = ("keys", "row", "store", "value")

    def __init__(self, store: Store, row: int, keys: Keys, value: Any) -> None:
        self.store = store
        self.row = row  # the line on which the outermost value starts
        self.keys = tuple(keys)
        self.value = value

    def __repr__(self) -> str:
        return f"<Record {self.subject} in {self.store.path}>"

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    @property
    def span(self) -> Span:
        return self.store._span(self.row, self.keys)

    @property
    def subject(self) -> str | None:
        """The record's `id`, or else the key that it stands under."""
        if self.get("id") not in (None, ""):
            return str(self.get("id"))
        return self.keys[-1] if self.keys and isinstance(self.keys[-1], str) else None

    def get(self, *keys: str | int) -> Any:
        value = self.value
        for key in keys:
            if isinstance(value, dict):
                value = value.get(key)
            elif isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
                value = value[key]
            else:
                return None
        return value

    def text(self, *keys: str | int) -> str:
        """The string there, or "" for anything else."""
        value = self.get(*keys)
        return value if isinstance(value, str) else ""

    def texts(self, *keys: str | int) -> list[str]:
        return texts(self.get(*keys))

    def number(self, *keys: str | int) -> float | None:
        return number(self.get(*keys))

    def at(self, *keys: str | int) -> Record:
        """The record there, even if its value is missing, for its `span` or to `set` it."""
        return Record(self.store, self.row, (*self.keys, *keys), self.get(*keys))

    def children(self, *keys: str | int) -> list[Record]:
        """The mappings among the items of the list, or the values of the mapping, that stands there."""
        parent = self.at(*keys)
        value = parent.value
        members: Iterable[Any] = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        return [Record(self.store, self.row, (*parent.keys, key), it) for key, it in members if isinstance(it, dict)]

    def set(self, key: str, value: Any) -> Edit:
        """The edit that gives `key` this value, adding the key and any missing mapping above it."""
        return self.store._set(self.row, (*self.keys, key), value)

    def update(self, values: Mapping[str, Any]) -> list[Edit]:
        """The edits that `set` several keys of this mapping, which is made if it is missing or empty."""
        if self.keys and self.value in (None, {}):
            return [self.store._set(self.row, self.keys, dict(values))]
        return [self.set(key, value) for key, value in values.items()]

    def append(self, value: Any) -> Edit:
        """The edit that adds an item to this list, which is made if it is missing."""
        return self.store._append(self.row, self.keys, value)


class Store:
    """One ledger file. `faults` holds what could not be read, and is empty for a file that does not exist."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.exists = document.exists
        self.faults: list[Fault] = []

    @property
    def span(self) -> Span:
        return Span(self.path)

    def _span(self, row: int, keys: Keys) -> Span:
        return Span(self.path, row)

    def _set(self, row: int, keys: Keys, value: Any) -> Edit:
        return json_edit.set_value(self.document, self._start(row), keys, value)

    def _append(self, row: int, keys: Keys, value: Any) -> Edit:
        return json_edit.append_value(self.document, self._start(row), keys, value)

    def _start(self, row: int) -> int:
        if self.document.problem:
            raise Skip(f"{self.path} {self.document.problem}")
        return self.document.offset_of(row)


class Rows(Store):
    """A JSON Lines store. A row that is not an object is set aside in `faults`."""

    def __init__(self, document: Document, lines: Iterable[bytes] | None = None) -> None:
        super().__init__(document)
        self.records: list[Record] = []
        if lines is None:
            lines = (document.data if document.encoding == "utf-8" else document.text.encode()).split(b"\n")
        for row in parse_rows(lines, shared=True):
            if isinstance(row.value, dict):
                self.records.append(Record(self, row.line, (), row.value))
            else:
                self.faults.append(fault_of(self.path, row))

    def unique(self) -> list[Record]:
        """The records that a look-up by id can reach: those that have one, and are the first to have it."""
        return first_of_each(self.records)

    def find(self, id: str | None) -> Record | None:
        """The first record with this id."""
        return next((record for record in self.records if record.subject == id), None)

    def source(self, record: Record) -> str:
        """A record's row as it is written, without its line end."""
        return self.document.text[self._start(record.row) : self._start(record.row + 1)].rstrip("\r\n")

    def remove(self, record: Record) -> Edit:
        """The edit that takes a row out, for a fix that has put it somewhere else."""
        return Edit(self.path, self._start(record.row), self._start(record.row + 1), "")


class Tree(Store):
    """A store that holds one value. `root.value` is None when it is missing, empty or unparsable."""

    root: Record

    def _refuse_faults(self) -> None:
        if self.faults or not self.exists:
            raise Skip(f"{self.path} {'cannot be parsed' if self.exists else 'does not exist'}")


class JsonTree(Tree):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        row = parse_json(document.text) if document.text.strip() else Row(1, None)
        if self.exists and (problem := document.problem or row.problem):
            self.faults.append(Fault(Span(self.path, row.line), problem.removeprefix("is ")))
        self.root = Record(self, 1, (), None if self.faults else row.value)

    def _span(self, row: int, keys: Keys) -> Span:
        if self.root.value is None:
            return self.span
        return self.document.span_at(json_edit.value_start(self.document.text, 0, keys))

    def _start(self, row: int) -> int:
        self._refuse_faults()
        if self.root.value is None:
            raise Skip(f"{self.path} is empty")
        return 0


class YamlTree(Tree):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        tree = parse_yaml(document.text, yaml_1_1=True)
        if self.exists and document.problem:
            self.faults.append(Fault(self.span, document.problem.removeprefix("is ")))
        elif tree.error:
            self.faults.append(Fault(document.span_at(tree.error.offset), f"not valid YAML ({tree.error.message})"))
        self.duplicates = tree.duplicates
        self._node = None if self.faults else tree.root
        self._members: dict[Node, dict[str | int, tuple[Node, Node]]] = {}
        self.root = Record(self, 1, (), self._node.value if self._node else None)

    def _nodes_towards(self, keys: Keys) -> list[tuple[Node, Node]]:
        """The key and value nodes from the root towards `keys`, as far as they exist."""
        way = [(self._node, self._node)] if self._node else []
        for key in keys if way else ():
            node = way[-1][1]
            if node not in self._members:
                self._members[node] = (
                    {index: (item, item) for index, item in enumerate(node.children)}
                    if node.kind == "list"
                    else {pair[0].text: pair for pair in node.pairs}
                )
            if key not in self._members[node]:
                break
            way.append(self._members[node][key])
        return way

    def _own_way(self, keys: Keys) -> list[Node]:
        self._refuse_faults()
        nodes = [node for _, node in self._nodes_towards(keys)]
        if any(node.style == "alias" or self.document.text.startswith("&", node.start) for node in nodes):
            raise Skip(f"the value is shared through a YAML anchor in {self.path}")
        return nodes

    def _span(self, row: int, keys: Keys) -> Span:
        way = self._nodes_towards(keys)
        return self.document.span_at(way[-1][0].start) if way else self.span

    def _set(self, row: int, keys: Keys, value: Any) -> Edit:
        nodes = self._own_way(keys)
        if not nodes:
            return self._first_line(f"{yaml_edit.render(keys[0])}: ", json_edit.nested(keys[1:], value))
        depth = len(nodes) - 1
        if depth and (depth == len(keys) or nodes[depth].value is None):
            depth -= 1
        return yaml_edit.set_key(
            self.document, nodes[depth], str(keys[depth]), json_edit.nested(keys[depth + 1 :], value)
        )

    def _append(self, row: int, keys: Keys, value: Any) -> Edit:
        nodes = self._own_way(keys)
        if not nodes and not keys:
            return self._first_line("- ", value)
        if keys and (len(nodes) <= len(keys) or nodes[-1].value is None):
            return self._set(row, keys, [value])
        return yaml_edit.append_item(self.document, nodes[-1], value)

    def _first_line(self, lead: str, value: Any) -> Edit:
        text = self.document.text
        gap = "" if not text or text.endswith("\n") else "\n"
        return Edit(self.path, len(text), len(text), f"{gap}{lead}{yaml_edit.render(value)}\n")


def first_of_each(records: Iterable[Record]) -> list[Record]:
    first: dict[str, Record] = {}
    for record in records:
        if record.subject:
            first.setdefault(record.subject, record)
    return list(first.values())


def fault_of(path: str, row: Row) -> Fault:
    return Fault(Span(path, row.line), row.problem or NOT_AN_OBJECT, is_row=True)


def append_row(path: str, value: Any) -> Append:
    """The operation that adds one row to a JSON Lines file, spelled as the framework spells it."""
    return Append(path, json.dumps(value) + "\n")
