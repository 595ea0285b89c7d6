"""Changing YAML by splicing text, so that comments, order and quoting elsewhere keep their bytes."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evolvelint.formats.yaml_tree import Node, parse_yaml
from evolvelint.model import Edit, Skip

if TYPE_CHECKING:
    from evolvelint.formats.document import Document

# Plain here under YAML 1.2, but a date, a time or an octal number to a YAML 1.1 reader.
_TYPED_IN_1_1 = r"[-+]?[0-9][-0-9_:.TtZz+ ]*|[=<]+"
_NOT_PRINTABLE = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


def quoted(text: str) -> str:
    """A one-line double-quoted scalar."""
    return re.sub(_NOT_PRINTABLE, lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def without_fence(scalar: str) -> str:
    """Double-quoted text with no "---", at which some readers end frontmatter even inside a value."""
    return scalar.replace("---", "--\\u002d")


def in_quotes(written: str) -> str:
    """Unquoted text as it is written, line breaks included, made a scalar with as few changes as it takes."""
    lines = [line.removesuffix("\r") for line in written.split("\n")]
    escaped = ["\t".join(quoted(part)[1:-1] for part in line.split("\t")) for line in lines]
    escaped = [without_fence(line) for line in escaped]
    if escaped != lines and "'" not in written and "---" not in written and all(line.isprintable() for line in lines):
        return f"'{written}'"
    return '"' + ("\r\n" if "\r\n" in written else "\n").join(escaped) + '"'


def render(value: Any) -> str:
    """One line of YAML that YAML 1.1 and 1.2 readers both take for `value`."""
    if isinstance(value, str):
        reads_back = value.isprintable() and parse_yaml(f"k: {value}\n", yaml_1_1=True).value == {"k": value}
        return value if reads_back and not re.fullmatch(_TYPED_IN_1_1, value) else quoted(value)
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    def prepare(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {prepare(key): prepare(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [prepare(inner) for inner in item]
        # Quoted throughout, a flow collection is also JSON5, which is how OpenClaw reads `metadata`.
        return DoubleQuotedScalarString(item) if isinstance(item, str) else item

    writer = YAML()
    writer.default_flow_style = True
    writer.brace_single_entry_mapping_in_flow_sequence = True
    writer.width = 1 << 30
    writer.representer.add_representer(type(None), lambda it, _: it.represent_scalar("tag:yaml.org,2002:null", "null"))
    stream = io.StringIO()
    writer.dump([prepare(value)], stream)
    return stream.getvalue().strip()[1:-1]


def content_end(document: Document, node: Node) -> int:
    """Where a node's text ends, short of the blank lines that a block scalar's span includes."""
    return node.start + len(document.text[node.start : node.end].rstrip())


def set_key(document: Document, mapping: Node, key: str, value: Any) -> Edit:
    """Replace the value of `key` in `mapping`, or add the key at its end."""
    if mapping.kind != "map" or mapping.style == "alias":
        raise Skip(f"the place for `{key}` is not a mapping of its own")
    if pair := mapping.pair(key):
        return _replace_value(document, *pair, render(value))
    if mapping.style == "flow":
        return _extend_flow(document, mapping, f"{quoted(key)}: {_render_in_flow(value)}")
    indent = " " * (document.span_at(mapping.children[0].start).column - 1)
    return _add_line(document, mapping, f"{indent}{render(key)}: {render(value)}")


def append_item(document: Document, sequence: Node, value: Any) -> Edit:
    """Add an item at the end of a list."""
    if sequence.kind != "list" or sequence.style == "alias":
        raise Skip("the place for a new item is not a list of its own")
    if sequence.style == "flow":
        return _extend_flow(document, sequence, _render_in_flow(value))
    dash = document.text.rfind("-", 0, sequence.children[0].start)
    return _add_line(document, sequence, f"{' ' * (document.span_at(dash).column - 1)}- {render(value)}")


def _render_in_flow(value: Any) -> str:
    return quoted(value) if isinstance(value, str) else render(value)


def _replace_value(document: Document, key: Node, old: Node, new: str) -> Edit:
    if document.text.startswith("&", old.start):
        raise Skip(f"`{key.text}` carries an anchor that other values may depend on")
    end = content_end(document, old)
    if old.start == end:
        return Edit(document.path, end, end, f" {new}")
    if old.kind != "scalar" and not old.style:
        return Edit(document.path, key.end, end, f": {new}")
    return Edit(document.path, old.start, end, new)


def _extend_flow(document: Document, collection: Node, entry: str) -> Edit:
    if not collection.children:
        return Edit(document.path, collection.end - 1, collection.end - 1, entry)
    end = collection.children[-1].end
    return Edit(document.path, end, end, f", {entry}")


def _add_line(document: Document, collection: Node, line: str) -> Edit:
    last = collection
    while last.children and not last.style:
        last = last.children[-1]
    # A `|+` scalar owns its trailing blank lines, so the new line goes after the whole span.
    after_block_scalar = last.style in ("|", ">") and document.text[last.end - 1] == "\n"
    end = last.end - 1 if after_block_scalar else document.text.find("\n", last.end)
    if end < 0:
        return Edit(document.path, len(document.text), len(document.text), document.newline + line)
    return Edit(document.path, end + 1, end + 1, line + document.newline)
