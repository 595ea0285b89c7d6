"""A rule's test case, written as one Markdown file. docs/plugins.md describes the format."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint.engine.suggest import unknown
from evolvelint.formats.document import Document, encode
from evolvelint.model import UsageError

DEFAULT_NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)

_SETTINGS = ("rule", "hosts", "options", "level", "now", "plugins", "ages", "crlf")
_SECTIONS = ("input", "committed", "findings", "fixed")
_FLAGS = ("escapes", "no-newline", "bom", "utf-16", "gone", "any")
_FINDING = re.compile(
    r"(?P<path>.+?):(?P<line>\d+)(?::(?P<column>\d+))?:? +"
    r"(?P<severity>error|warning|info) +(?P<rule>[\w-]+)(?: +(?P<text>.*))?"
)
_REPEAT = re.compile(r"\{\{(\d+) x (.*?)\}\}", re.DOTALL)


class Expected(NamedTuple):
    path: str
    line: int
    column: int | None
    severity: str
    rule: str
    text: str  # part of the message


@dataclass
class Case:
    """In `fixed`, None stands for a file that is gone and `...` for one whose content is not checked."""

    path: Path
    description: str = ""
    rules: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    plugins: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    ages: dict[str, float] = field(default_factory=dict)
    level: int = 2
    now: datetime = DEFAULT_NOW
    crlf: bool = True
    input: dict[str, bytes] = field(default_factory=dict)
    committed: dict[str, bytes] = field(default_factory=dict)
    findings: list[Expected] = field(default_factory=list)
    fixed: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # each section as it is written


def load_case(path: str | os.PathLike[str]) -> Case:
    """Read a case file. A malformed one raises `UsageError`."""
    case = Case(Path(path))
    document = Document(case.path.name, case.path.read_bytes().replace(b"\r\n", b"\n"))
    try:
        _read_settings(case, document)
        body = document.text[document.frontmatter.body_start :]
        case.description = re.split(r"(?m)^## ", body)[0].strip()
        for section, info, content, source in _blocks(body):
            case.sources[section] = case.sources.get(section, "") + source
            if section == "findings":
                case.findings += [_expected(line) for line in content.splitlines() if line.strip()]
            else:
                name, data = _file(info, content)
                getattr(case, section)[name] = data
        if not case.input:
            raise UsageError("a case needs at least one file under '## Input'")
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return case


def _read_settings(case: Case, document: Document) -> None:
    settings = document.frontmatter
    if settings.state != "ok" or "rule" not in settings:
        raise UsageError("a case starts with frontmatter that names its `rule`")
    for key in settings:
        if key not in _SETTINGS:
            raise unknown("setting", key, _SETTINGS)
    case.rules, case.hosts, case.plugins = (_names(settings.get(key, ())) for key in ("rule", "hosts", "plugins"))
    options = settings.get("options", {})
    case.options = {key if "." in key else f"{case.rules[0]}.{key}": value for key, value in options.items()}
    case.ages, case.level, case.crlf = settings.get("ages", {}), settings.get("level", 2), settings.get("crlf", True)
    if "now" in settings:
        now = datetime.fromisoformat(settings["now"])
        case.now = now if now.tzinfo else now.replace(tzinfo=UTC)


def _names(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _blocks(body: str) -> Iterator[tuple[str, str, str, str]]:
    """Each fenced block's section, info string, content and source."""
    section = ""
    for match in re.finditer(r"(?ms)^## ([^\n]*)$|^(`{3,}|~{3,})([^\n]*)\n(.*?)^\2[ \t]*$", body):
        if match[1] is not None:
            section = match[1].strip().lower()
            if section not in _SECTIONS:
                raise unknown("section", match[1], [name.title() for name in _SECTIONS])
        elif section:
            yield section, match[3], match[4], match[0] + "\n"


def _expected(line: str) -> Expected:
    if not (match := _FINDING.fullmatch(line.strip())):
        raise UsageError(f"a finding is written 'PATH:LINE SEVERITY RULE part of the message', not '{line}'")
    column = int(match["column"]) if match["column"] else None
    return Expected(match["path"], int(match["line"]), column, match["severity"], match["rule"], match["text"] or "")


def _file(info: str, content: str) -> tuple[str, Any]:
    words, flags = info.split(), set()
    while words and words[-1] in _FLAGS:
        flags.add(words.pop())
    if not words:
        raise UsageError("a file's block names its path after the fence, as in ```skills/demo/SKILL.md")
    path = " ".join(words)
    if flags & {"gone", "any"}:
        return path, None if "gone" in flags else ...
    text = _REPEAT.sub(
        lambda match: "".join(match[2].replace("{n}", str(n + 1)) for n in range(int(match[1]))), content
    )
    text = text.removesuffix("\n") if "no-newline" in flags else text
    data = encode(text, "utf-16-le" if "utf-16" in flags else "utf-8-sig" if "bom" in flags else "utf-8")
    return path, codecs.escape_decode(data)[0] if "escapes" in flags else data
