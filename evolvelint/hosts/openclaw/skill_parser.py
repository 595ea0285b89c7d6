"""OpenClaw's reading of frontmatter: YAML 1.2, a second try for a few text keys, and a line parser beside it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from evolvelint.formats import json5
from evolvelint.formats.document import Document
from evolvelint.formats.yaml_edit import quoted
from evolvelint.formats.yaml_tree import CONTROL_CHARACTER, Node, parse_block, under_indented
from evolvelint.hosts.answers import SkillLoss
from evolvelint.hosts.skill_reading import is_plain, no_block
from evolvelint.hosts.text import JS_SPACE

_NAMESPACES = ("openclaw", "clawdbot")
_RETRIED_KEYS = ("description", "summary", "read_when")
# Its parser takes control characters, which libyaml refuses, so they pass through as private ones.
_PRIVATE = 0x100000


class Fields:
    """Top-level values as OpenClaw holds them: all as text."""

    def __init__(self, block: str, values: Mapping[str, Any]) -> None:
        self.block = block
        self.values = values

    def text(self, key: str) -> str:
        value = self.values.get(key)
        if isinstance(value, str):
            return value.strip(JS_SPACE)
        if value is None:
            return self._by_line(key)
        if isinstance(value, dict | list):
            # A collection whose first line holds a colon is taken from that line alone.
            if ":" in self._rest_of_line(key):
                return self._by_line(key)
        elif isinstance(value, float):
            return _number(value)
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    def _rest_of_line(self, key: str) -> str:
        match = re.search(rf"(?m)^{key}:([^\r\n]*)", self.block) if key in self.block else None
        return match[1].strip(JS_SPACE) if match else ""

    def _by_line(self, key: str) -> str:
        if rest := self._rest_of_line(key):
            return _unquoted(rest).strip(JS_SPACE)
        below = re.search(rf"(?m)^{key}:\s*?\n((?:[ \t].*+\n?)(?:[ \t].*+\n?|\r?\n)*+)", self.block)
        return below[1].replace("\r", "").strip(JS_SPACE) if below else ""


def parse_fields(document: Document) -> Fields | SkillLoss:
    frontmatter = document.frontmatter
    if is_plain(document):
        return Fields(document.text[frontmatter.start : frontmatter.end], frontmatter.tree.value or {})
    text = document.text.replace("\r\n", "\n").replace("\r", "\n")
    opener = re.match(r"---[^\S\n]*+\n", text)
    if not opener or not (closer := re.compile(r"(?m)^---[^\S\n]*+$").search(text, opener.end())):
        return no_block(text)
    block = text[opener.end() : closer.start()]
    attempt = re.sub(CONTROL_CHARACTER, lambda match: chr(_PRIVATE + ord(match[0])), block)
    attempt = re.sub(r"(?m)^\t[ \t]*+$", "", attempt)
    for _ in range(len(_RETRIED_KEYS) + 1):
        root, problem, offset = _parse(attempt)
        if not problem:
            values = root.value if root else {}
            return Fields(block, {key: _restored(value) for key, value in values.items()})
        if (retried := _with_line_quoted(attempt, offset, problem)) in (None, attempt):
            break
        attempt = retried or ""
    return SkillLoss("invalid-yaml", f"the frontmatter is not valid YAML: {problem}")


def read_manifest(metadata: str) -> Mapping[str, Any] | None:
    """The gating and install data: the `metadata` text parsed again, as JSON5."""
    value = json5.parse_json5(metadata).value
    found = (value.get(name) for name in _NAMESPACES) if isinstance(value, dict) else ()
    return next((manifest for manifest in found if isinstance(manifest, dict)), None)


def _parse(block: str) -> tuple[Node | None, str | None, int]:
    """The mapping, or the first problem and a place in the line that OpenClaw blames for it."""
    tree = parse_block(block)
    if error := tree.error:
        # An open quote is cut at its line if another follows, and the line break is blamed, which nothing repairs.
        unclosed = re.search(r"""(?m)^description:[ \t]++(["'])(?:(?!\1).)*+\n(?=\S)""", block)
        if unclosed and error.offset >= unclosed.end() and unclosed[1] in block[unclosed.end() :]:
            return None, error.message, len(block)
        return None, error.message, min(error.offset, len(block) - 1)
    if tree.duplicates:
        return None, "a key is given twice", len(block)
    if tree.root and tree.root.kind != "map":
        return None, "it is not a mapping", len(block)
    if tree.root and (line := under_indented(block, tree.root)) is not None:
        return None, "a value goes on in a line that is not indented", line - 1
    return tree.root, None, 0


def _with_line_quoted(block: str, offset: int, problem: str) -> str | None:
    start = block.rfind("\n", 0, offset) + 1
    line = re.compile(r"""(["']?)([\w-]+)\1:[ \t]+(\S[^\n\u2028\u2029]*+)(?=\n)""").match(block, start)
    if not line or line[2] not in _RETRIED_KEYS or re.fullmatch(r"[|>][-+1-9]{0,2}", value := line[3].strip(JS_SPACE)):
        return None
    if line[2] != "description" and not (": " in value and problem.startswith("mapping values")):
        return None
    return f"{block[:start]}{line[2]}: {quoted(_unquoted(value))}{block[line.end() :]}"


def _unquoted(value: str) -> str:
    return value[1:-1] if value[:1] in ("'", '"') and value[-1] == value[0] else value


def _restored(value: Any) -> Any:
    if not isinstance(value, str) or value.isascii():
        return value
    return re.sub("[\U00100000-\U0010009f]", lambda match: chr(ord(match[0]) - _PRIVATE), value)


def _number(value: float) -> str:
    """As JavaScript prints it."""
    if value != value or abs(value) == float("inf"):
        return json.dumps(value)
    return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(value)
