"""One file of `.learnings/` as its entries, however loosely they are written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from evolvelint.formats.dates import leading_date
from evolvelint.formats.document import Document
from evolvelint.model import Span

State = Literal["open", "resolved", "promoted", "dismissed", "unknown"]

ID = re.compile(r"(?<![A-Za-z0-9-])[A-Z]{2,10}-(?:\d{8}|\d{4}-\d\d-\d\d)(?:-[A-Za-z0-9]{1,12}){1,3}(?![A-Za-z0-9])")
_HEADED_ID = re.compile(rf"[\W_]{{0,8}}?({ID.pattern}|[A-Z]{{2,10}}-\d{{3,8}}\b)[\]】*`]*[\s:：–—-]*")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=\[))(.*)")
_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,}+)[ \t]*(\w*)")
_RULE = re.compile(r" {0,3}-{3,}\s*")
_FIELD = re.compile(r"[ \t]*+(?:[-*+] ++)?[*_]{0,2}([^\W\d_][\w /-]{0,30}?)[*_]{0,2} ?[:：](?:\*\*|__)?[ \t]*")
# An entry whose heading does not start a line: glued to the text before it, or written with `\n` for its line ends.
_BURIED = re.compile(rf"(?<![#`])#{{2,3}} \[({ID.pattern})\]")
_SYNONYMS = {
    "logged": "date time 时间 日期 记录时间 時間",
    "status": "状态 狀態",
    "summary": "摘要 问题 問題 错误描述 problem issue",
    "error": "error-message 错误 错误信息",
    "advice": "suggested-action suggested-fix prevention rule lesson action fix solution "
    "正确做法 预防措施 教训 解决方案 建议",
    "promoted": "promoted-to skill-path",
    "recurrence-count": "recurrences 复发次数",
}
_NAMES = {word: name for name, words in _SYNONYMS.items() for word in words.split()}
_SECTIONS = frozenset({*_SYNONYMS, "details", "context", "metadata", "resolution"})
# The first that fits a status is its state. The pattern for "open" comes first, as it holds the negations.
_STATES: dict[State, str] = {
    "open": r"\W*(pending|open|new|todo|in.progress|un(resolved|fixed)|not (yet )?(resolved|fixed|promoted)|partial"
    r"|re-?opened|recurr|investigating|blocked|待|未|等待|部分|进行中|進行中)",
    "promoted": r".*(?<!not )(promoted|已(晋升|提升|升级|晉升))",
    "dismissed": r"\W*(won.?t.?fix|ignored|rejected|declined|duplicate|obsolete|superseded|cancel|不修复|已忽略)",
    "resolved": r"\W*(resolved|fixed|done|closed|complete|implemented|solved"
    r"|已(解决|解決|修复|修復|完成|实施|实现)|完成)",
}


class Field(NamedTuple):
    """`start` and `end` bound the value in the file's text."""

    value: str
    start: int
    end: int


class Learning:
    """One entry. `fields` has the first value of each labelled line, and `sections` the text under each heading."""

    def __init__(self, span: Span, start: int, level: int, id: str, title: str) -> None:
        self.span, self.level, self.id, self.title = span, level, id, title
        self.start = self.end = start
        self.fields: dict[str, Field] = {}
        self.sections: dict[str, list[str]] = {}
        self.with_code: set[str] = set()  # the sections that hold a code block
        self.has_body = False
        self.has_open_fence = False

    @property
    def subject(self) -> str:
        return self.id or self.title

    def text(self, name: str) -> str:
        """The section of this name, or else the field."""
        return "\n".join(self.sections.get(name, ())).strip() or self.field(name)

    def field(self, name: str) -> str:
        return self.fields[name].value if name in self.fields else ""

    @property
    def status(self) -> str:
        return self.field("status") or self.text("status").partition("\n")[0]

    @property
    def state(self) -> State:
        status = self.status[:200].lower()
        if "|" in status and "pending" in status and "resolved" in status:
            return "unknown"  # the template's list of choices
        return next((state for state, pattern in _STATES.items() if re.match(pattern, status)), "unknown")


class LearningsFile:
    """`buried` holds the place and id of each entry that no reader finds, because its heading starts no line."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.entries: list[Learning] = []
        self.buried: list[tuple[Span, str]] = []
        self.ends_in_code = False
        self._entry: Learning | None = None
        self._section: list[str] | None = None
        self._is_headed = False  # whether that section began with a heading
        self._read()

    def _read(self) -> None:
        fence, is_sample, in_comment, after_rule = "", False, False, False
        last_fence = max(self.document.text.rfind("```"), self.document.text.rfind("~~~"))
        for number, start, line in _lines(self.document.text):
            heading = _HEADING.match(line)
            # A code block that nobody closed would swallow every entry after it.
            if fence and heading and _id_of(heading[2]) and (start > last_fence or (after_rule and not is_sample)):
                fence = ""
                if self._entry:
                    self._entry.has_open_fence = True
            mark = None if in_comment else _FENCE.match(line)
            if mark and not fence:
                fence, is_sample = mark[1], mark[2] in ("markdown", "md") or not self._entry
                self._note_code()
            elif mark and mark[1].startswith(fence) and not mark[2]:
                fence = ""
            elif fence:
                self._add(line)
            elif in_comment or line.lstrip().startswith("<!--"):
                in_comment = "-->" not in line
            elif heading:
                self._heading(Span(self.document.path, number), start, len(heading[1]), heading[2].strip())
            elif _RULE.fullmatch(line):
                self._section, self._is_headed = None, False
            else:
                self._prose(number, start, line)
            if line.strip():
                after_rule = bool(_RULE.fullmatch(line))
        self._close(len(self.document.text))
        self.ends_in_code = bool(fence) or in_comment
        if self.ends_in_code and self.entries and self.entries[-1].end == len(self.document.text):
            self.entries[-1].has_open_fence = True

    def _note_code(self) -> None:
        if entry := self._entry:
            entry.with_code.update(it for it in _SYNONYMS if entry.sections.get(it, ()) is self._section)

    def _heading(self, span: Span, start: int, level: int, title: str) -> None:
        entry, found = self._entry, _id_of(title)
        is_below = entry is not None and level > entry.level
        if found or (not is_below and level in (2, 3) and leading_date(title)):
            self._close(start)
            id, rest = (found[1], title[found.end() :]) if found else ("", title)
            self._entry = Learning(span, start, level, id, rest)
            self.entries.append(self._entry)
            if "\\n" in rest and "**" in rest:
                self.buried.append((span, id))
        elif entry and (is_below or (level == entry.level and _name(title) in _SECTIONS)):
            self._section, self._is_headed = self._new_section(entry, _name(title)), True
            entry.has_body = True
        else:
            self._close(start)

    def _prose(self, number: int, start: int, line: str) -> None:
        buried = "# [" in line and not line.lstrip().startswith((">", "- ", "|")) and _BURIED.search(line)
        if buried and not line.count("`", 0, buried.start()) % 2:
            self.buried.append((Span(self.document.path, number), buried[1]))
            self._close(start)
        if (entry := self._entry) and (field := _FIELD.match(line)):
            name, value, at = _name(field[1]), line[field.end() :].rstrip(), start + field.end()
            entry.fields.setdefault(name, Field(value, at, at + len(value)))
            # Outside a headed section, a bold label stands in for a heading, and has the lines up to the next one.
            if not self._is_headed and (line.startswith("**") or self._section is None):
                self._section = None if value else self._new_section(entry, name)
                entry.has_body = True
                return
        self._add(line)

    def _new_section(self, entry: Learning, name: str) -> list[str]:
        """Of two sections with one name, the first counts."""
        lines: list[str] = []
        entry.sections.setdefault(name, lines)
        return lines

    def _add(self, line: str) -> None:
        if self._entry and line.strip():
            self._entry.has_body = True
        if self._section is not None:
            self._section.append(line.rstrip())

    def _close(self, end: int) -> None:
        if self._entry:
            self._entry.end = end
        self._entry, self._section, self._is_headed = None, None, False


def _id_of(title: str) -> re.Match[str] | None:
    found = _HEADED_ID.match(title)
    return None if found and found[1].endswith("XXX") else found


def _name(label: str) -> str:
    word = "-".join(re.findall(r"[^\W_]+", label.lower()))
    return _NAMES.get(word, word)


def _lines(text: str) -> Iterator[tuple[int, int, str]]:
    """Each line's number, offset and text."""
    number = 1
    for line in re.finditer(r"([^\r\n]*+)(\r?\n|\r|\Z)", text):
        yield number, line.start(), line[1]
        number += line[2].endswith("\n")
