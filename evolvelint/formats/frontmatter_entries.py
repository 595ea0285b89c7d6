"""Faults inside a frontmatter block, found one top-level entry at a time so that none hides another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.formats.frontmatter_values import JUDGEMENT, PROSE_KEYS, Step, bad_value, key_of
from evolvelint.formats.yaml_tree import Node, YamlError, parse_block, under_indented

KEY_LINE = r"""(?:[\w.$/-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+:(?:[ \t\r\n]|$)"""
# A key whose colon is full-width or lacks its space. An address such as https://... is not one.
CRAMPED_KEY = r"([a-z][a-z0-9_-]*+)[ \t]*+((?:：|:[\xa0\u3000])[ \t\xa0\u3000]*+|:(?!//)(?=\S))"
_MOST_REPAIRS = 40

Splice = tuple[int, int, str]


class Fault(NamedTuple):
    """One thing wrong with frontmatter. `text[start:end]` is the entry that it lies in.

    `splices` repair it, and are None where two readings exist. `level` is the safety level of that repair.
    """

    kind: str
    message: str
    offset: int
    splices: tuple[Splice, ...] | None = None
    summary: str = ""
    level: int = 0
    key: str | None = None
    start: int = 0
    end: int = 0


def entry_faults(text: str, start: int, end: int) -> Iterator[Fault]:
    """The faults of the YAML in `text[start:end]`."""
    if marker := re.compile(r"(?m)^(<{7}|>{7})( |\r?$)").search(text, start, end):
        yield Fault("conflict", "the frontmatter holds merge conflict markers", marker.start(), start=start, end=end)
        return
    seen: dict[str, str] = {}
    anchors = frozenset(re.findall(r"(?:[:-] +|[\[,] *)&([\w-]+)", text[start:end]))
    found = 0
    for first, last in _entries(text, start, end):
        if found == _MOST_REPAIRS:
            yield Fault("syntax", "the frontmatter has too many YAML errors to repair", first, start=first, end=end)
            return
        written = text[first:last]
        steps = list(_steps(written, anchors))
        repaired = steps[-1].repaired if steps else written
        key = key_of(repaired or written)
        if key in seen and repaired is not None:
            steps = [_repeat(key, seen[key], repaired)]
        elif key is not None:
            seen[key] = repaired or ""
        if steps:
            found += 1
            # The fault that cannot be repaired is the one to show.
            shown = steps[0] if steps[-1].repaired is not None else steps[-1]
            result = steps[-1].repaired
            splices = None if result is None else (_difference(written, result, first),)
            summary = ", ".join(dict.fromkeys(step.summary for step in steps))
            level, offset = max(step.level for step in steps), min(first + shown.offset, last - 1)
            yield Fault(shown.kind, shown.message, offset, splices, summary, level, key, first, last)


def _entries(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each key's line and those that go with it, without the comments and blank lines that follow them."""
    begins = re.compile(f"{KEY_LINE}|{CRAMPED_KEY}")
    spaced_key = re.compile(r"\w[^:\n]{0,60}+:(\s|$)")
    first = last = position = start
    in_prose = in_brackets = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text[start:end]):
        position += len(line)
        # A line of nothing but a tab is a fault of the entry above it.
        is_aside = line[0] == "#" or (not line.strip() and line[0] != "\t")
        if is_aside or (first == last and line.lstrip()[:1] in ("", "#")):
            continue
        is_key = begins.match(line) or (not in_prose and spaced_key.match(line))
        if first == last or (is_key and not (in_brackets and line[0] == '"')):
            if first < last:
                yield first, last
            first, in_prose, in_brackets = position - len(line), False, line.rstrip().endswith(("{", "["))
        else:
            in_prose = in_prose or line[0] not in " \t-"
        last = position
    if first < last:
        yield first, last


def _steps(entry: str, anchors: frozenset[str]) -> Iterator[Step]:
    """Repair one fault after another. The last step has no text if one remains."""
    # Escaping makes a character six long at most. Past that, one value is being quoted again and again.
    longest = 6 * len(entry) + 200
    for _ in range(_MOST_REPAIRS):
        if len(entry) > longest:
            break
        if not (step := _first_step(entry, anchors)):
            return
        yield step
        if step.repaired is None:
            return
        entry = step.repaired
    yield Step("syntax", "the entry has too many YAML errors to repair", 0)


def _first_step(entry: str, anchors: frozenset[str]) -> Step | None:
    if not re.match(KEY_LINE, entry) and (cramped := re.match(CRAMPED_KEY, entry)):
        repaired = f"{cramped[1]}: {entry[cramped.end() :]}"
        what = "is full-width" if cramped[2][0] == "：" else "has no plain space after it"
        return Step("key-colon", f"the colon of `{cramped[1]}` {what}", cramped.start(2), repaired, 'write it as ": "')
    tree = parse_block(entry)
    if error := tree.error:
        alias = re.match(r"\*([\w-]+)", entry[error.offset :])
        if alias and alias[1] in anchors:
            return None
        return _limit(error) or _tabs(entry) or _unindented(entry) or bad_value(entry, error) or _unknown(entry, error)
    if tree.root is None:
        return None
    if tree.root.kind != "map":
        return Step("not-a-mapping", "the frontmatter holds text that is not a key with a value", 0)
    if tree.duplicates:
        return _nested_repeat(entry, tree.root, tree.duplicates[0])
    if (line := under_indented(entry, tree.root)) is not None:
        end = entry.find("\n", line) + 1 or len(entry)
        # Only lines at the margin are moved together: how deep the others belong is settled one at a time.
        rest = re.sub(r"(?m)^(?=\S)", "  ", entry[end:])
        message = "a value goes on in a line that is not indented"
        return Step("unindented", message, line, f"{entry[:line]}  {entry[line:end]}{rest}", "indent the line")
    return None


def _limit(error: YamlError) -> Step | None:
    return Step("limit", f"the YAML's {error.message}", error.offset) if "the limit of" in error.message else None


def _tabs(entry: str) -> Step | None:
    if not (tab := re.search(r"(?m)^\t", entry)):
        return None
    repaired = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), entry)
    # Beside lines indented with spaces, the width of a tab decides what belongs to what.
    level = (
        JUDGEMENT
        if re.search(r"(?m)^ +\S", entry) and re.search(r"(?m)^\t+\S", entry) and key_of(entry) not in PROSE_KEYS
        else 0
    )
    return Step("tab", "YAML does not allow a tab as indentation", tab.start(), repaired, "indent with spaces", level)


def _unindented(entry: str) -> Step | None:
    """Prose that runs on at the margin. After a blank line, or under another key, it may be something else."""
    if not (line := re.search(r"\n(?![\s#\]}]|-\s|$)", entry)) or re.match(r"[^:\n]*:\s*[{\[]\s", entry):
        return None
    in_block = re.match(r"[^:\n]*:[ \t]+[|>][-+]?\s*\n", entry)
    maybe_apart = re.search(r"\n(#|```|[^\s:：]{1,20}：)", entry) or (
        not in_block and re.search(r"\n[ \t\r]*+\n", entry)
    )
    if key_of(entry) not in PROSE_KEYS or maybe_apart or re.match(r"[^:\n]*:\s+([\"']).*\1\s*\n", entry):
        return Step("stray-line", "a line in the frontmatter belongs to no key", line.end())
    indented = re.search(r"\n( +)\S", entry)
    repaired = re.sub(r"\n(?=\S)", "\n" + (indented[1] if indented else "  "), entry)
    message = f"`{key_of(entry)}` goes on in a line that is not indented"
    return Step("unindented", message, line.end(), repaired, "indent the line")


def _unknown(entry: str, error: YamlError) -> Step:
    return Step("syntax", f"the frontmatter is not valid YAML: {error.message}", min(error.offset, len(entry) - 1))


def _repeat(key: str, earlier: str, entry: str) -> Step:
    one, other = parse_block(earlier).root, parse_block(entry).root
    if not (one and other and one.children and other.children and _same(one.children[1], other.children[1])):
        return Step("duplicate", f"`{key}` is given twice, with different values", 0)
    return _without(entry, other.children[0], other.children[1])


def _nested_repeat(entry: str, root: Node, key: Node) -> Step:
    parent, pending = root, []
    while key not in parent.children:
        pending += [child for child in parent.children if child.style != "alias"]
        parent = pending.pop()
    values = [value for one, value in parent.pairs if one.text == key.text]
    if not all(_same(values[0], value) for value in values):
        return Step("duplicate", f"`{key.text}` is given twice, with different values", key.start)
    if parent.style:
        return Step("duplicate", f"`{key.text}` is given twice", key.start)
    return _without(entry, key, values[1])


def _same(one: Node, other: Node) -> bool:
    return one.text == other.text and repr(one.value) == repr(other.value)


def _without(entry: str, key: Node, value: Node) -> Step:
    """The entry less a repeated pair. A comment after the pair stays, and one inside it keeps the pair."""
    step = Step("duplicate", f"`{key.text}` is given twice", key.start, summary="remove the exact repeat")
    if re.search(r"\s[#&]", entry[key.start : value.end]) and value.style not in ('"', "'"):
        return step
    end = key.start + len(entry[key.start : value.end].rstrip())
    line_end = entry.find("\n", end) + 1 or len(entry)
    if entry[end:line_end].strip():
        return step._replace(repaired=entry[: key.start] + entry[end:].lstrip(" \t"))
    return step._replace(repaired=entry[: entry.rfind("\n", 0, key.start) + 1] + entry[line_end:])


def _difference(old: str, new: str, offset: int) -> Splice:
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    # A line end is never split, so that CRLF stays whole.
    head -= old[:head].endswith("\r")
    tail -= bool(tail) and old[len(old) - tail] == "\n" and "\r\n" in old
    return offset + head, offset + len(old) - tail, new[head : len(new) - tail]


def _in_common(one: str, other: str) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))
