"""What long-term memory says that time has made untrue: paths that are gone, and dates such as "yesterday"."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.formats.document import Document
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.index import is_pointer
from evolvelint.subjects.memory.upkeep.plain_paths import plain_paths
from evolvelint.subjects.memory.upkeep.text import line_around, lines_with, markdown_of, may_link
from evolvelint.subjects.memory.upkeep.typed import field_date, topics_among

if TYPE_CHECKING:
    from evolvelint.formats.markdown import Section
    from evolvelint.subjects.memory.references import Reference

__all__ = ["RelativeDate", "absolute", "gone_paths", "long_term", "relative_dates"]

_WORKSPACE_FOLDERS = ("memory", "skills", "scripts", "knowledge", "notes", "projects")
# Said of a file that is known to be gone, is only an example, or is yet to be made.
_NOT_EXPECTED = (
    r"(?i)delet|remov|renam|no longer|not exist|n't exist|deprecat|retired|replaced|formerly"
    r"|(?<![a-z])(if|create|todo|emptied|scratch|e\.g)\b|\[ \]|删除|刪除|移除|废弃|廢棄|不存在|如果|例如"
)
# Said, in its line or a heading above, of a path that lies somewhere else.
_ELSEWHERE = (
    r"(?i)(?<![a-z])(vault|obsidian|(mono)?repo|repository|repositorie|github|server|vps|remote|ssh|container|docker"
    r"|laptop|nas)s?(?![a-z])"
    r"|仓库|倉庫|服务器|伺服器|远程|遠端|容器"
)
_MADE_AT_RUN_TIME = r"(?i)(state|cache)\.json$|\.(log|pid|lock)$"
_PROMOTED = "[score="  # ends a snippet that dreaming quoted from an old note
_HINTS = ("esterday", "omorrow", " ago", "ast night", "ast week", "ext week", "ast month", "ext month")
_DAYS = {
    "the day before yesterday": -2,
    "the day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "大前天": -3,
    "前天": -2,
    "昨天": -1,
    "昨日": -1,
    "昨晚": -1,
    "明天": 1,
    "后天": 2,
    "後天": 2,
}
_WEEKS = {"last week": -1, "next week": 1, "上周": -1, "上週": -1, "下周": 1, "下週": 1}
_MONTHS = {"last month": -1, "next month": 1, "上个月": -1, "上個月": -1, "下个月": 1, "下個月": 1}
_UNITS = {"day": _DAYS, "week": _WEEKS, "month": _MONTHS}
_NUMBERS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CHINESE = [word for word in (*_DAYS, *_WEEKS, *_MONTHS) if not word.isascii()]
_ENGLISH = "|".join(word for word in (*_DAYS, *_WEEKS, *_MONTHS) if word.isascii())
_RELATIVE = (
    rf"(?ai)(?<![\w/-])(?<!the )(?:{_ENGLISH}|(\d{{1,3}}|{'|'.join(_NUMBERS)}) (day|week)s? ago)(?![\w/-]|\.\w)"
    # These characters also end other words, as 前 does 目前; and 上周一 is a day, not a week.
    rf"|(?:(?<![目当之以提最然说证上下线])|(?=昨))(?:{'|'.join(_CHINESE)})(?!(?<=[周週])[期一二三四五六日末])"
)
# A standing rule means whichever day it is read on, and a promoted snippet is dreaming's to manage.
_ANY_DAY = r"(?i)(?<![a-z])(every|each|always|never|whenever|daily|weekly|today (and|or|\+))(?![a-z])|每|规则|\[score="
_LABEL_ENDS = r"(?im)(?:['’]s|的)? ?(?:plans?|tasks|goals|todos?|计划|計劃|任务|目标|待办|安排|总结)[^\w\n]{0,9}$"
_THE_PREVIOUS_DAY = "昨日"  # in writing, it is as often the day before any day
_LONGEST_FACT = 3000  # characters
_DATED_NAME = r"20\d\d[-_]?\d\d[-_]?\d\d"
_POSSESSIVE = ("'", "’")
_PREPOSITION = r"(?i)(?<![a-z])(since|until|till|from|by|of|for|before|after|on|to|than|due|is|was)[ :]+$"


class RelativeDate(NamedTuple):
    """`words` at `text[start:end]` mean `amount` days, weeks or months from the day that they were written."""

    words: str
    start: int
    end: int
    amount: int
    unit: str


def long_term(memory: Memory) -> list[MemoryFile]:
    """MEMORY.md, typed memories and the topic files that compaction split off."""
    prose = [file for file in memory.asked_about if file.kind == "main" or file.folder == memory.topics]
    return [*prose, *topics_among(memory, memory.asked_about)]


def gone_paths(file: MemoryFile) -> Iterator[tuple[Reference, str]]:
    """The first mention of each workspace path that is plainly missing, with that path."""
    # A Claude Code memory folder speaks of a project that lies elsewhere.
    kinds = ("link", "definition", "image", *(["path"] if file.memory.folder else []))
    has_markup = may_link(file.document) or ("path" in kinds and "`" in file.document.text)
    marked = [it for it in file.references if it.kind in kinds and _names_the_workspace(file, it)] if has_markup else []
    seen = set()
    for reference in sorted((*marked, *plain_paths(file)), key=lambda it: it.start):
        resolution = file.resolve(reference)
        path = resolution.path
        if resolution.status == "missing" and path and path not in seen:
            seen.add(path)
            if not _is_excused(file, reference) and not is_pointer(file, reference, resolution):
                yield reference, path


def moved_notes(file: MemoryFile) -> Iterator[tuple[Reference, str]]:
    """Each plain path to a note that now lies elsewhere in memory, with the note's path."""
    for reference in plain_paths(file):
        candidates = file.resolve(reference).candidates
        if len(candidates) == 1 and file.memory.file(candidates[0]) and not _is_excused(file, reference):
            yield reference, candidates[0]


def _is_excused(file: MemoryFile, reference: Reference) -> bool:
    document = file.document
    text, line = document.text, document.line_at(reference.start)
    around = (
        text[max(document.offset_of(line), reference.start - 200) : reference.start],
        text[reference.end : min(document.offset_of(line + 1), reference.end + 200)],
    )
    if line in document.parsed(_promoted_lines) or re.search(_NOT_EXPECTED, " ".join(around)):
        return True
    if re.search(_MADE_AT_RUN_TIME, reference.target):
        return True
    return bool(re.search(_ELSEWHERE, " ".join((*around, *_titles_above(file, reference.start)))))


def _promoted_lines(document: Document) -> set[int]:
    return {document.line_at(offset) for offset, _ in lines_with(document.text, [_PROMOTED])}


def _titles_above(file: MemoryFile, offset: int) -> Iterator[str]:
    for sections in file.document.parsed(_sections_by_level):
        after = bisect_right(sections, offset, key=lambda it: it.start)
        if after and offset < sections[after - 1].end:
            yield sections[after - 1].title


def _sections_by_level(document: Document) -> list[list[Section]]:
    sections = markdown_of(document).sections
    return [[it for it in sections if it.level == level] for level in range(1, 7)]


def relative_dates(file: MemoryFile) -> Iterator[RelativeDate]:
    text = file.document.text
    if file.kind == "typed" and (len(text) > _LONGEST_FACT or re.search(_DATED_NAME, file.name)):
        return  # the log of a session or a project, which is read as history
    for offset, line in lines_with(text, _HINTS if text.isascii() else (*_HINTS, *_CHINESE)):
        if re.search(_ANY_DAY, line):
            continue
        # Quoted words are someone else's, or an example.
        unquoted = re.sub(r'"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,300}」|\]\([^)]{0,300}\)', _blank, line)
        for found in re.finditer(_RELATIVE, unquoted):
            start, end = offset + found.start(), offset + found.end()
            explained = re.match(r"[ ,(（]*(19|20)\d\d\D", line[found.end() : found.end() + 10])
            # Outside a dated entry, "yesterday's log" is how a routine names it.
            routine = text.startswith(_POSSESSIVE, end) and not any(it.dated for it in file.entries_at(start))
            if not (explained or routine) and file.markdown.is_prose(start):
                yield RelativeDate(found[0], start, end, *_distance(found))


def is_plainly_misleading(file: MemoryFile, relative: RelativeDate) -> bool:
    """Not where the entry has a date, nor for a heading, a label or a word that names no particular day."""
    document = file.document
    is_heading = document.text.startswith("#", document.offset_of(document.line_at(relative.start)))
    is_label = is_heading or re.compile(_LABEL_ENDS).match(document.text, relative.end)
    is_dated = any(entry.dated for entry in file.entries_at(relative.start))
    return not (is_label or is_dated or relative.words == _THE_PREVIOUS_DAY)


def absolute(file: MemoryFile, relative: RelativeDate) -> str | None:
    """The words to put in its place; None where the entry does not say on which one day it was written."""
    written = _written_on(file, relative.start)
    if not written:
        return None
    words, chinese = relative.words, not relative.words.isascii()
    if relative.unit == "month":
        year, month = divmod(written.year * 12 + written.month - 1 + relative.amount, 12)
        preposition, phrase = "in", f"{year}年{month + 1}月" if chinese else f"{year}-{month + 1:02}"
    elif relative.unit == "week":
        monday = written + timedelta(7 * relative.amount - written.weekday())
        preposition, phrase = "in", f"{monday}那周" if chinese else f"the week of {monday}"
    else:
        day = written + timedelta(relative.amount)
        night = words.lower().endswith(("night", "晚"))
        preposition, phrase = "on", (f"{day}晚" if chinese else f"the night of {day}") if night else str(day)
    text = file.document.text
    governed = re.search(_PREPOSITION, text[max(relative.start - 12, 0) : relative.start])
    if not (chinese or governed or text.startswith(_POSSESSIVE, relative.end)):
        phrase = f"{preposition} {phrase}"
    return phrase[0].upper() + phrase[1:] if words[0].isupper() else phrase


def _written_on(file: MemoryFile, offset: int) -> date | None:
    text = file.document.text
    for entry in file.entries_at(offset):
        if entry.dated:
            # In "Tomorrow's plan (2026-05-08)" the date may be the day that is meant, not the day of writing.
            line = text[slice(*line_around(text, entry.start))]
            is_unclear = line.startswith("#") and re.search(_RELATIVE, line)
            return entry.dated.first if entry.dated.first == entry.dated.last and not is_unclear else None
    created = field_date(file, "created")
    return created if {field_date(file, "updated"), field_date(file, "modified")} <= {None, created} else None


def _distance(found: re.Match[str]) -> tuple[int, str]:
    words = found[0].lower()
    if found[1]:
        return -(int(found[1]) if found[1].isdigit() else _NUMBERS.index(found[1].lower()) + 1), found[2].lower()
    return next((table[words], unit) for unit, table in _UNITS.items() if words in table)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _names_the_workspace(file: MemoryFile, reference: Reference) -> bool:
    """`src/app.ts` and `notes.md` may belong to any repository, unlike `plans/q1.md` or a path in a folder of ours."""
    target = reference.target.removeprefix("./")
    if reference.kind != "path":
        return bool(file.memory.folder and re.search(r"[./]", target)) or target.endswith(".md")
    top, _, inside = target.partition("/")
    if top in ("", "~"):
        return True
    is_note = target.endswith(".md") and "." not in top  # a dot there makes it a web address
    ours = is_note or top in _WORKSPACE_FOLDERS or file.memory.workspace.entries().get(top) == "folder"
    return bool(inside) and ours and top not in ("tmp", "temp") and not top.startswith(".")
