"""What is wrong with a file's frontmatter, and the splices that repair it where only one reading exists."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from evolvelint.formats.document import Document, replaced
from evolvelint.formats.frontmatter_entries import CRAMPED_KEY, KEY_LINE, Fault, Splice, entry_faults
from evolvelint.formats.frontmatter_values import JUDGEMENT
from evolvelint.model import Edit

_FENCE = r"---[ \t]*+(?:\r?\n|\r?\Z)"
_CODE_FENCE = r"(?:`{3,}+|~{3,}+)"
_NAMED = r"(?m)^(name|description)[ \t]*[:：]"
_PROSE_LINE = rf"\n(?!{KEY_LINE}|{CRAMPED_KEY}|[\s#\]}}\"-]|[<=>]{{7}}|\Z)"
_INVISIBLE = "\ufeff\u200b\u2060 \t\r\n"


class _Frame(NamedTuple):
    """Where the author's YAML lies, and what is wrong with the lines around it."""

    start: int
    end: int
    faults: tuple[Fault, ...] = ()


def find_faults(document: Document) -> tuple[Fault, ...]:
    """Every fault in the frontmatter's place and syntax. A file with nothing like frontmatter has one, "absent"."""
    frontmatter, text = document.frontmatter, document.text
    frame: _Frame | None
    if frontmatter.state == "ok" and not text[frontmatter.start : frontmatter.end].strip():
        if not (frame := _under_empty_block(document)):
            return ()
    elif frontmatter.state == "ok":
        if not any(re.match(CRAMPED_KEY, key) and key.startswith(("name", "description")) for key in frontmatter):
            return ()
        frame = _Frame(frontmatter.start, frontmatter.end)
    elif re.match(r"---[ \t]*\r(?!\n)", text):
        return (Fault("line-ends", "its lines end in a bare CR", 0),)
    else:
        frame = _find_frame(text)
    if frame is None:
        return (Fault("absent", "it has no frontmatter", 0),)
    faults = (*frame.faults, *entry_faults(text, frame.start, frame.end))
    if not faults and (error := frontmatter.error):
        return (Fault("syntax", f"the frontmatter is not valid YAML: {error.message}", error.offset),)
    return faults


def repair(document: Document, level: int = 0) -> list[Edit]:
    """The edits that leave strictly valid frontmatter: all of them, or none if one fault is above this level."""
    faults = document.parsed(find_faults)
    if any(fault.splices is None or fault.level > level for fault in faults):
        return []
    splices = sorted((splice for fault in faults for splice in fault.splices or ()), key=lambda splice: splice[:2])
    if spliced(document, splices).frontmatter.state != "ok":
        return []
    return [Edit(document.path, *splice) for splice in splices]


def spliced(document: Document, splices: Iterable[Splice]) -> Document:
    """The document as it would be after these changes, saved as plain UTF-8."""
    return Document(document.path, replaced(document.text, splices).encode("utf-8", "replace"))


def _find_frame(text: str) -> _Frame | None:
    newline = "\r\n" if "\r\n" in text[: text.find("\n") + 1] else "\n"
    top = len(text) - len(text.lstrip(_INVISIBLE))
    blank = ((0, top, ""),) if top else ()
    if indented := _indented(text, top):
        return indented
    if opener := re.compile(_FENCE).match(text, top):
        fault = Fault("misplaced", 'blank space stands before the opening "---"', 0, blank, "remove the blank space")
        return _closed(text, opener.end(), newline, *([fault] if top else []))
    if opener := re.compile(r"[-–—]{2,}+[ \t]*+\r?\n|—\r?\n").match(text, top):
        splice = (0, opener.end(), f"---{newline}")
        fault = Fault("fence", 'the opening line is not exactly "---"', top, (splice,), 'write it as "---"')
        return _closed(text, opener.end(), newline, fault)
    if opener := re.compile(r"---[ \t]*+(?=name:[^:\n]*+\n)").match(text, top):
        splice = (0, opener.end(), f"---{newline}")
        fault = Fault("fence", 'a key stands on the line of the opening "---"', top, (splice,), "start a new line")
        return _closed(text, opener.end(), newline, fault)
    if opener := re.compile(rf"({_CODE_FENCE})[\w ]*+\r?\n").match(text, top):
        return _in_code_fence(text, opener, newline)
    if re.compile(r"[a-z][\w-]*+[:：]").match(text, top):
        splice = (0, top, f"---{newline}")
        fault = Fault("no-opener", 'the frontmatter lacks its opening "---"', 0, (splice,), 'add the opening "---"')
        frame = _closed(text, top, newline, fault)
        if frame and len(frame.faults) > 1:
            # Without either fence it may be a note, not frontmatter.
            if frame.faults[1].splices is None:
                return None
            fault = fault._replace(level=max(1, frame.faults[1].level), summary='put the keys between "---" lines')
            return frame._replace(faults=(fault._replace(splices=(splice, *frame.faults[1].splices)),))
        return frame
    return _after_preamble(text, newline)


def _under_empty_block(document: Document) -> _Frame | None:
    """The author's keys, where a repeated fence or a tool's empty block has pushed them into the body."""
    frontmatter, text = document.frontmatter, document.text
    extra = re.compile(rf"[{_INVISIBLE}]*+(?:{_FENCE})?(?=name:|description:)").match(text, frontmatter.body_start)
    if not extra:
        return None
    splice = (frontmatter.start, extra.end(), "")
    fault = Fault("fence", "an empty block stands before the frontmatter", 0, (splice,), 'remove the extra "---"')
    return _closed(text, extra.end(), document.newline, fault)


def _indented(text: str, top: int) -> _Frame | None:
    """A block that a script or a paste has indented as a whole, fences included."""
    start = text.rfind("\n", 0, top) + 1
    if not re.fullmatch(r"[ \t]+", margin := text[start:top]):
        return None
    block = re.compile(rf"{margin}{_FENCE}(?:{margin}.*+\n|\r?\n)+?{margin}{_FENCE}").match(text, start)
    if not block:
        return None
    margins = re.compile(f"(?m)^{margin}").finditer(text, top, block.end())
    splices = ((0, top, ""), *((*found.span(), "") for found in margins))
    return _Frame(
        top, top, (Fault("misplaced", "the frontmatter is indented", top, splices, "remove the indentation"),)
    )


def _closed(text: str, start: int, newline: str, *faults: Fault) -> _Frame | None:
    """The block that begins at `start`. None if the `---` is only a horizontal line above prose."""
    closer = re.compile(f"(?m)^{_FENCE}").search(text, start)
    end = closer.start() if closer else len(text)
    keys_end = _end_of_keys(text, start, end)
    if not re.search(_NAMED, text[start:keys_end]):
        own_keys = not faults and re.compile(r"\s*+(?:#.*+\s*+)*+[a-z][\w-]*+[:：]").match(text, start, end)
        if not own_keys and not (closer and not faults and re.compile(_NAMED).search(text, start, end)):
            return None
    unclosed = Fault("unclosed", 'the frontmatter lacks its closing "---"', 0, summary='add the closing "---"')
    wrong = re.compile(r"(?m)^(\.\.\.|[-–—]{2,}+|—| ---)[ \t]*+\r?$").search(text, start, keys_end)
    if wrong and not (closer and re.compile(rf"\s*+{KEY_LINE}").match(text, wrong.end())):
        splice = (*wrong.span(1), "---")
        fault = Fault("fence", 'the closing line is not exactly "---"', wrong.start(), (splice,), 'write it as "---"')
        return _Frame(start, wrong.start(), (*faults, fault))
    if closer and keys_end == end:
        return _Frame(start, end, faults)
    # With no fence to end the block, a line at the margin opens the body sooner than it continues a value.
    prose = None if closer else re.compile(_PROSE_LINE).search(text, start, keys_end)
    if prose:
        keys_end, unclosed = prose.start() + 1, unclosed._replace(level=JUDGEMENT)
    last = start + len(text[start:keys_end].rstrip())
    if text.endswith("---", start, last):
        fault = unclosed._replace(offset=last - 3, splices=((last - 3, last - 3, newline),), level=JUDGEMENT)
        return _Frame(start, last - 3, (*faults, fault))
    line_end = text.find("\n", last) + 1 or len(text)
    added = f"---{newline}" if text.endswith("\n", 0, line_end) else f"{newline}---{newline}"
    fault = unclosed._replace(splices=((line_end, line_end, added),))
    if re.search(r"\n\r?\n(#| {4})", text[start:last]):
        fault = fault._replace(level=JUDGEMENT)  # what passes for a comment or a value may be a heading or code
    if closer:
        message = 'Markdown stands in the frontmatter, or its closing "---" is missing'
        fault = fault._replace(message=message, offset=keys_end, summary="close the frontmatter here", level=JUDGEMENT)
    if re.compile(_NAMED).search(text, keys_end, end if closer or prose else keys_end):
        fault = fault._replace(splices=None)
    return _Frame(start, line_end, (*faults, fault))


def _end_of_keys(text: str, start: int, end: int) -> int:
    """Where Markdown begins: at a heading, or after a blank line, with no key next. `end` if it never does."""
    is_yaml = re.compile(rf"{KEY_LINE}|{CRAMPED_KEY}|[ \t]|<<<<<<<")
    # With no fence to end the block, "Usage: ..." after a gap is the body's.
    resumes = is_yaml if end < len(text) else re.compile(rf"(?=[a-z]){KEY_LINE}|[ \t]|<<<<<<<")
    position, apart, in_list, in_block = start, None, False, False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text[start:end]):
        if not line.strip() or line[0] == "#":
            apart = position if apart is None else apart
        elif apart is None or resumes.match(line) or (in_list and line.startswith("- ")):
            apart = None
            if line[0] not in " \t-":
                in_list = line.rstrip().endswith(":")
                in_block = in_block if not is_yaml.match(line) else bool(re.search(r": +[|>][-+]?\s*$", line))
        elif not in_block or "\n#" in text[apart:position]:
            return apart + len(text[apart:position]) - len(text[apart:position].lstrip())
        position += len(line)
    return apart if apart is not None and end == len(text) else end


def _in_code_fence(text: str, opener: re.Match[str], newline: str) -> _Frame | None:
    """A file, or just its frontmatter, pasted with the code fence around it."""
    fault = Fault("code-fence", "a code fence stands before the frontmatter", 0, summary="remove the code fence")
    fences = list(re.compile(rf"(?m)^{opener[1]}(.*+)\n?").finditer(text, opener.end()))
    inner = re.compile(rf"\s*?{_FENCE}").match(text, opener.end())
    if not inner:
        if not (fences and re.compile(r"(name|description):").match(text, opener.end())):
            return None
        splices = ((0, opener.end(), f"---{newline}"), (*fences[0].span(), f"---{newline}"))
        fault = fault._replace(splices=splices, summary='replace the code fence with "---" lines', level=1)
        return _Frame(opener.end(), fences[0].start(), (fault,))
    if not (frame := _closed(text, inner.end(), newline, fault)):
        return None
    removed: list[Splice] | None = [(0, text.find("---", opener.end()), "")]
    if removed and len(fences) % 2:
        around_keys = text[frame.end : fences[0].start()].strip() == "---"
        closer = fences[0] if around_keys and not fences[0][1].strip() else fences[-1]
        encloses = not closer[1].strip() and (around_keys or not text[closer.end() :].strip())
        removed = [*removed, (*closer.span(), "")] if encloses else None
    fault = fault._replace(splices=tuple(removed) if removed else None)
    return frame._replace(faults=(fault, *frame.faults[1:]))


def _after_preamble(text: str, newline: str) -> _Frame | None:
    """Frontmatter under comments or a title, which then open the body instead."""
    preamble = re.match(r"(?s)(?:\s*+(?:<!--.*?-->[ \t]*+\r?\n|#[^\n]*+\n))++\s*?(?<=\n)(?=---)", text[:10_000])
    if not preamble or not (opener := re.compile(_FENCE).match(text, preamble.end())):
        return None
    what = "a comment" if preamble[0].lstrip().startswith("<") else "a heading"
    fault = Fault("misplaced", f'{what} stands before the opening "---"', 0, summary="move it below the frontmatter")
    frame = _closed(text, opener.end(), newline, fault)
    if not frame or len(frame.faults) > 1:
        return frame if frame and what == "a comment" else None
    body = text.find("\n", frame.end) + 1 or len(text)
    moved = preamble[0] if text.endswith("\n", 0, body) else newline + preamble[0]
    return frame._replace(faults=(fault._replace(splices=((0, preamble.end(), ""), (body, body, moved))),))
