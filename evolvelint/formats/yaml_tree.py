"""YAML as a small tree with positions, built from libyaml's events.

Composing events ourselves keeps duplicate keys visible and stops hostile nesting and alias bombs early.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from evolvelint.formats import jsonl

MAX_DEPTH = 100
MAX_ALIASED_NODES = 10_000

_REMEMBERED_CHARS = 8000
_SHORT = 16  # keys and other short words recur in every file, so one copy is kept
_LONGEST_JSON = 1000  # libyaml refuses a key that is a little longer
_TOO_DEEP = f"nesting is deeper than the limit of {MAX_DEPTH}"
_WORDS: dict[str, object] = {"": None, "~": None}
for _word, _value in (("null", None), ("true", True), ("false", False)):
    _WORDS |= dict.fromkeys((_word, _word.title(), _word.upper()), _value)
_WORDS_1_1 = dict(_WORDS)
for _word, _value in (("yes", True), ("on", True), ("no", False), ("off", False)):
    _WORDS_1_1 |= dict.fromkeys((_word, _word.title(), _word.upper()), _value)
CONTROL_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"

# One list for every scalar: a large collection keeps a million of them.
_NO_CHILDREN: list[Node] = []
_FLAT_LINE = re.compile(r'([A-Za-z][\w-]{0,99}): (?:(")([^"\\\r\n]*)"|([\w{][^\r\n]*))\r?\n')


class Node:
    """One value. `value` is plain Python; `start` and `end` are offsets into the document."""

    __slots__ = ("children", "end", "kind", "size", "start", "style", "text", "value")

    def __init__(self, kind: Literal["scalar", "map", "list"], start: int, end: int, style: str, value: Any) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.style = style  # "" for plain or block; a quote, "|" or ">"; "flow"; "alias"
        self.value = value
        self.text = ""  # a scalar before typing: "1.10" where the value is 1.1
        self.children: list[Node] = _NO_CHILDREN if kind == "scalar" else []  # a map alternates keys and values
        self.size = 1  # how many nodes an alias of it stands for; counted only where there can be one

    @property
    def pairs(self) -> list[tuple[Node, Node]]:
        """A map's keys and values in file order, duplicates included."""
        return list(zip(self.children[::2], self.children[1::2], strict=True)) if self.kind == "map" else []

    def pair(self, key: str) -> tuple[Node, Node] | None:
        """The last entry with this key."""
        children = self.children if self.kind == "map" else _NO_CHILDREN
        for at in range(len(children) - 2, -1, -2):
            if children[at].text == key:
                return children[at], children[at + 1]
        return None

    def find(self, *path: str | int) -> Node | None:
        """Descend by keys and list positions."""
        node = self
        for step in path:
            if isinstance(step, int):
                if node.kind != "list" or not -len(node.children) <= step < len(node.children):
                    return None
                node = node.children[step]
            elif pair := node.pair(step):
                node = pair[1]
            else:
                return None
        return node


class _JsonNode(Node):
    """A mapping that is one line of JSON. Most readers want only its value, so its parts are placed on first use."""

    __slots__ = ("_written",)

    def __init__(self, written: str, start: int, value: Any) -> None:
        super().__init__("map", start, start + len(written), "flow", value)
        self._written = written
        del self.children

    def __getattr__(self, name: str) -> list[Node]:
        if name != "children" or not (root := _parse_events(self._written, self.start, False).root):
            raise AttributeError(name)
        self.children = root.children
        return self.children


class YamlError(NamedTuple):
    """`context_offset` is where the construct that was being read began. The message never quotes the input."""

    message: str
    offset: int
    context_offset: int | None = None


class YamlTree(NamedTuple):
    """`root` is None for an empty document and after an error. `duplicates` holds each repeated key's node."""

    root: Node | None
    error: YamlError | None = None
    duplicates: tuple[Node, ...] = ()

    @property
    def value(self) -> Any:
        return self.root.value if self.root else None


class _Refused(Exception):
    pass


def parse_yaml(text: str, offset: int = 0, *, yaml_1_1: bool = False) -> YamlTree:
    """Parse one document; never raises. Keys are always strings, and dates stay text.

    Scalars follow the YAML 1.2 core schema, as the hosts do. `yaml_1_1` adds `yes`, `no`, `on`, `off` and `<<` merges,
    for files that PyYAML wrote. `offset` is added to every position.
    """
    return _parse_flat(text, offset, _WORDS_1_1 if yaml_1_1 else _WORDS) or _parse_events(text, offset, yaml_1_1)


def parse_block(text: str) -> YamlTree:
    """`parse_yaml` for frontmatter that each host model and repair reads again. The result is shared, and read-only."""
    return _parse_recent(text) if len(text) < _REMEMBERED_CHARS else parse_yaml(text)


_parse_recent = lru_cache(maxsize=32)(parse_yaml)


def _parse_flat(text: str, offset: int, words: dict[str, object]) -> YamlTree | None:
    """Most frontmatter is only `key: text` and `key: {JSON}` lines. Reading those here spares libyaml."""
    root, position = Node("map", offset, offset, "", {}), 0
    while position < len(text):
        if not (line := _FLAT_LINE.match(text, position)):
            return None
        name, quote, written = sys.intern(line[1]), line[2] or "", line[3] if line[2] else line[4]
        if name in root.value or not written.isprintable() or (not quote and written[-1] == " "):
            return None
        key = Node("scalar", offset + position, offset + line.end(1), "", _typed(name, words))
        key.text, start = name, key.end + len(": ")
        if not quote and written[0] == "{":
            if not (value := _json_line(written, start)):
                return None
        elif not quote and (": " in written or " #" in written or written[-1] == ":"):
            return None
        else:
            typed = written if quote else _typed(written, words)
            value = Node("scalar", start, start + len(written) + 2 * len(quote), quote, typed)
            value.text = written
        root.value[name] = value.value
        root.children += (key, value)
        root.end, position = value.end, line.end()
    return YamlTree(root) if position else None


def _json_line(written: str, start: int) -> Node | None:
    """None unless YAML is sure to read it as JSON does."""
    is_deep = written.count("{") + written.count("[") >= MAX_DEPTH
    if is_deep or len(written) > _LONGEST_JSON or "\\" in written or "<<" in written:
        return None
    value = jsonl.plain_json(written)
    return None if value is None else _JsonNode(written, start, value)


def _parse_events(text: str, offset: int, yaml_1_1: bool) -> YamlTree:
    import yaml  # slow to import

    restore = None
    if not text.isascii() or "\\u" in text:
        text, restore = _hide_from_libyaml(text)
    builder = _Builder(offset, yaml_1_1, restore)
    try:
        builder.read(getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event)
    except _Refused as refusal:
        return YamlTree(None, refusal.args[0])
    except yaml.MarkedYAMLError as error:
        problem = min(error.problem_mark.index, len(text)) if error.problem_mark else 0
        context = offset + min(error.context_mark.index, len(text)) if error.context_mark else None
        # Some builds of libyaml have a cap of their own, which they reach first when scanning ahead.
        message = _TOO_DEEP if "nesting depth" in (error.problem or "") else error.problem or "invalid YAML"
        return YamlTree(None, YamlError(message, offset + problem, context))
    except (yaml.YAMLError, ValueError):
        bad = re.search(CONTROL_CHARACTER, text)
        return YamlTree(None, YamlError("a control character is not allowed", offset + (bad.start() if bad else 0)))
    return YamlTree(builder.root, None, tuple(builder.duplicates))


def under_indented(text: str, mapping: Node) -> int | None:
    """Where a quoted or bracketed value goes on no deeper than its key. libyaml lets that pass; YAML 1.2 does not."""
    children = mapping.children if not mapping.style else ()
    for index, node in enumerate(children):
        if node.kind != "scalar" and not node.style:
            if (inner := under_indented(text, node)) is not None:
                return inner
        elif node.style in ("flow", '"', "'") and (line := text.find("\n", node.start, node.end) + 1):
            key = children[index - 1].start if mapping.kind == "map" else text.rfind("-", 0, node.start)
            depth = key - text.rfind("\n", 0, key) - 1
            for content in text[line : node.end].split("\n"):
                tolerated = node.style == "flow" and (content.lstrip()[:1] == "#" or content[depth:] in ("]", "}"))
                if content.strip() and content[: depth + 1].strip(" ") and not tolerated:
                    return line
                line += len(content) + 1
    return None


def _hide_from_libyaml(text: str) -> tuple[str, Callable[[str], str] | None]:
    """Hide what libyaml refuses or breaks lines at but YAML 1.2 allows, keeping every offset."""
    awkward = "\u2028\u2029\x85"
    if not ("\\ud" in text or "\\uD" in text or any(character in text for character in awkward)):
        return text, None
    if re.search(r"[\ue000-\ue802]|\\u[eE][0-8]", text):
        return text, None
    stand_ins = "\ue800\ue801\ue802"
    escapes: dict[str, str] = {}

    def hide(match: re.Match[str]) -> str:
        hidden = f"\\u{int(match[1], 16) + 0x800:04x}"
        escapes[hidden] = match[0]
        return hidden

    def restore(value: str) -> str:
        value = re.sub(r"\\ue[0-7]..", lambda match: escapes.get(match[0], match[0]), value)
        value = re.sub("[\ue000-\ue7ff]", lambda match: chr(ord(match[0]) - 0x800), value)
        value = value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        return value.translate(str.maketrans(stand_ins, awkward))

    return re.sub(r"\\u([dD][89a-fA-F][0-9a-fA-F]{2})", hide, text).translate(
        str.maketrans(awkward, stand_ins)
    ), restore


def _typed(text: str, words: dict[str, object]) -> object:
    if text in words:
        return words[text]
    if text[0] not in "0123456789+-." or len(text) > 400:
        return text
    if re.fullmatch(r"[-+]?[0-9]+", text):
        return int(text)
    if re.fullmatch(r"0x[0-9a-fA-F]+|0o[0-7]+", text):
        return int(text, 0)
    if re.fullmatch(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)", text):
        return float(text.replace(".", ""))
    return float(text) if re.fullmatch(_FLOAT, text) else text


class _Builder:
    def __init__(self, offset: int, yaml_1_1: bool, restore: Callable[[str], str] | None) -> None:
        self.offset = offset
        self.yaml_1_1 = yaml_1_1
        self.restore = restore
        self.root: Node | None = None
        self.duplicates: list[Node] = []
        self.anchors: dict[str, Node] = {}
        self.aliased = 0

    def read(self, next_event: Callable[[], Any]) -> None:
        import yaml

        open_nodes: list[tuple[Node, str | None]] = []
        while (event := next_event()) is not None:
            kind = type(event)
            start = event.start_mark.index + self.offset
            anchor = None
            if kind is yaml.ScalarEvent:
                node, anchor = self._scalar(event, start), event.anchor
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if len(open_nodes) >= MAX_DEPTH:
                    raise _Refused(YamlError(_TOO_DEEP, start))
                shape: Literal["map", "list"] = "map" if kind is yaml.MappingStartEvent else "list"
                open_nodes.append((Node(shape, start, start, "flow" if event.flow_style else "", None), event.anchor))
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                node, anchor = open_nodes.pop()
                self._close(node, event.end_mark.index + self.offset)
            elif kind is yaml.AliasEvent:
                node = self._alias(event, start)
            elif kind is yaml.DocumentStartEvent and self.root:
                raise _Refused(YamlError("found a second document", start))
            else:
                continue
            if anchor:
                self.anchors[anchor] = node
            if open_nodes:
                open_nodes[-1][0].children.append(node)
            else:
                self.root = node

    def _scalar(self, event: Any, start: int) -> Node:
        text = self.restore(event.value) if self.restore else event.value
        if len(text) < _SHORT:
            text = sys.intern(text)
        plain = not event.style and event.tag not in ("!", "tag:yaml.org,2002:str")
        value = _typed(text, _WORDS_1_1 if self.yaml_1_1 else _WORDS) if plain else text
        node = Node("scalar", start, event.end_mark.index + self.offset, event.style or "", value)
        node.text = text
        return node

    def _alias(self, event: Any, start: int) -> Node:
        target = self.anchors.get(event.anchor)
        if target is None:
            raise _Refused(YamlError("found an alias without an anchor", start))
        self.aliased += target.size
        if self.aliased > MAX_ALIASED_NODES:
            raise _Refused(YamlError(f"aliases expand past the limit of {MAX_ALIASED_NODES:,} nodes", start))
        node = Node(target.kind, start, event.end_mark.index + self.offset, "alias", target.value)
        node.text, node.children, node.size = target.text, target.children, target.size
        return node

    def _close(self, node: Node, end: int) -> None:
        children = node.children
        # A block collection's end event stands at the next token, past comments that are not its own.
        node.end = end if node.style or not children else children[-1].end
        node.size += sum([child.size for child in children])
        if node.kind == "list":
            node.value = [child.value for child in children]
            return
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            # Cut short, because each level of `{{{` would double the escapes in a key that is itself a mapping.
            name = key.text if key.kind == "scalar" else str(key.value)[:200]
            if name == "<<" and self.yaml_1_1:
                for source in value.value if value.kind == "list" else [value.value]:
                    merged = (source if isinstance(source, dict) else {}) | merged
                continue
            if name in own:
                self.duplicates.append(key)
            own[name] = value.value
        node.value = merged | own if merged else own
