"""`--format text`: what a person reads in a terminal."""

from __future__ import annotations

import errno
import os
import re
import shlex
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from evolvelint.formats.english import counted
from evolvelint.model import DRY_RUN, PROPOSAL_LEVEL, Finding
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.unchecked import could_not_run
from evolvelint.reports.wording import fixable, inert, not_recognised, recognised, setting, shown_path, tally

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix
    from evolvelint.reports.result import Result

T = TypeVar("T")

_STYLES = {"error": "1;31", "warning": "1;33", "info": "1;36", "good": "32", "bold": "1", "dim": "2"}
# A fault seen this often is shown once, with the places where it recurs.
_FOLD_FROM = 3
_PLACES_SHOWN = 5
_FRAME_WIDTH = 110
_DISK_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))


def render(result: Result, *, colour: bool = False, verbose: bool = False, arguments: Sequence[str] = ()) -> str:
    """`arguments` are the paths and flags to repeat in the command that is suggested next."""
    return "\n".join(_Text(result, colour, verbose, arguments).lines()) + "\n"


def render_plan(result: Result, level: int, *, colour: bool = False) -> str:
    """What follows the diff of a dry run."""
    text = _Text(result, colour, False, ())
    planned = [fix for fix in result.fixes if fix.reason == DRY_RUN]
    left_out = [line for fix in result.fixes if fix.reason != DRY_RUN for line in text._fixes([fix])]
    summary = f"{counted(len(planned), 'fix')} planned up to L{level}. Nothing was written."
    return "\n".join([*([""] if result.diff else []), *left_out, *text._remarks(), summary + text._gaps()]) + "\n"


def painted(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour else text


def folded(items: Sequence[T], key: Callable[[T], object]) -> list[list[T]]:
    """Items in order, with those that recur often gathered at the first of them."""
    groups: dict[object, list[T]] = {}
    keys = [key(item) for item in items]
    for item, one in zip(items, keys, strict=True):
        groups.setdefault(one, []).append(item)
    return [
        group if len(group) >= _FOLD_FROM else [item]
        for item, one in zip(items, keys, strict=True)
        if len(group := groups[one]) < _FOLD_FROM or group[0] is item
    ]


def fault_of(finding: Finding) -> object:
    """Findings are one fault when they differ only in numbers and quoted names."""
    return finding.rule, finding.severity, finding.fix and finding.fix.level, _shape(finding.message)


def _shape(message: str) -> str:
    return re.sub(r'"[^"]*"|`[^`]*`|\d[\d,.]*', "_", message)


class _Text:
    def __init__(self, result: Result, colour: bool, verbose: bool, arguments: Sequence[str]) -> None:
        self.result = result
        self.colour = colour
        self.verbose = verbose
        self.arguments = arguments

    def paint(self, text: str, style: str) -> str:
        return painted(text, style, self.colour)

    def lines(self) -> Iterator[str]:
        result = self.result
        if result.fixes:
            no_room = [fix for fix in result.fixes if (fix.reason or "").endswith(_DISK_FULL)]
            others = [fix for fix in result.fixes if not (fix.reason or "").endswith(_DISK_FULL)]
            for fixes in self._fold(others, lambda fix: (fix.rule, fix.status, _shape(fix.reason or fix.summary))):
                yield from self._fixes(fixes)
            if no_room:
                cause = str(no_room[0].reason).rpartition(": ")[2]
                yield f"{self.paint('failed', 'error')} {counted(len(no_room), 'fix')}: the disk is full ({cause})"
            yield ""
        shown = [finding for finding in result.findings if self._shows(finding)]
        for findings in self._fold(shown, fault_of):
            yield from self._findings(findings)
            yield ""
        hidden = [finding for finding in result.findings if not self._shows(finding)]
        if minor := sum(bool(finding.fix) for finding in hidden):
            yield self.paint(f"{counted(minor, 'minor proposal')}; --verbose shows each", "dim")
        if idle := len(hidden) - minor:
            yield self.paint(f"{counted(idle, 'proposal')} with no next step; --verbose shows each", "dim")
        yield from self._remarks()
        yield from self._summary()

    def _shows(self, finding: Finding) -> bool:
        """A proposal that is minor, or names no next step, is shown only to someone who asks for it."""
        is_useful = bool(finding.fix) and not finding.data.get("minor")
        return finding.severity != "info" or is_useful or self.verbose or self._rules_were_chosen

    @cached_property
    def _rules_were_chosen(self) -> bool:
        return any(lint.session.config.select for lint in self.result._passes)

    def _fold(self, items: Sequence[T], key: Callable[[T], object]) -> list[list[T]]:
        return [[item] for item in items] if self.verbose else folded(items, key)

    def _place(self, finding: Finding) -> str:
        span = finding.span
        position = f":{span.line}:{span.column}" if span.column > 1 else f":{span.line}"
        return inert(self._path(finding)) + position

    def _path(self, finding: Finding, path: str = "") -> str:
        if len(self.result.workspaces) > 1 and finding.workspace != ".":
            return f"{finding.workspace}/{path or finding.path}"
        return shown_path(finding.workspace, path or finding.path)

    def _target(self, fix: Fix) -> str:
        """The file that a fix is about: the finding's own, unless the fix writes only elsewhere."""
        elsewhere = fix.operations and fix.finding.path not in fix.paths
        return inert(self._path(fix.finding, fix.operations[0].path if elsewhere else ""))

    def _fixes(self, fixes: list[Fix]) -> Iterator[str]:
        fix = fixes[0]
        word, style = {"applied": ("fixed", "good"), "failed": ("failed", "error")}.get(
            fix.status, ("skipped", "warning")
        )
        place = self.paint(self._target(fix), "bold")
        yield f"{self.paint(word, style)} {place}: {inert(fix.summary)} (L{fix.level} {fix.rule})"
        if fix.reason:
            yield f"  because {inert(fix.reason)}"
        yield from self._recurrences([self._about(self._target(it), it.finding, fix.finding) for it in fixes[1:]])

    def _findings(self, findings: list[Finding]) -> Iterator[str]:
        finding = findings[0]
        severity = self.paint(str(finding.severity), str(finding.severity))
        yield f"{self.paint(self._place(finding), 'bold')}: {severity} {finding.rule}  {inert(finding.message)}"
        yield from self._frame(finding)
        yield from (f"  {inert(detail)}" for detail in finding.details)
        if offer := finding.fix:
            label = "proposal" if offer.level == PROPOSAL_LEVEL else "fix"
            yield f"  {self.paint(f'{label} (L{offer.level}):', 'good')} {inert(offer.summary)}"
        yield from self._recurrences([self._about(self._place(it), it, finding) for it in findings[1:]])

    def _about(self, place: str, finding: Finding, first: Finding) -> str:
        """Records that share a file are told apart by name."""
        shares_file = (finding.workspace, finding.path) == (first.workspace, first.path)
        return f"{place} ({inert(finding.subject)})" if finding.subject and shares_file else place

    def _recurrences(self, places: list[str]) -> Iterator[str]:
        if places:
            yield self.paint(f"  the same in {counted(len(places), 'more place')}:", "dim")
            yield from (f"    {place}" for place in places[:_PLACES_SHOWN])
            if len(places) > _PLACES_SHOWN:
                yield self.paint(f"    and {len(places) - _PLACES_SHOWN:,} more; --verbose shows each", "dim")

    def _frame(self, finding: Finding) -> Iterator[str]:
        """The line at fault. Only a skill's frontmatter may be quoted."""
        span = finding.span
        if span.line == 1 or span.path.rpartition("/")[2].lower() != "skill.md":
            return
        document = self.result.workspaces[finding.workspace].read(span.path)
        start = document.offset_of(span.line)
        if start >= document.frontmatter.end:
            return
        raw = document.text[start : document.offset_of(span.line + 1)].rstrip("\r\n").replace("\t", " ")
        line, before = inert(raw), inert(raw[: span.column - 1])
        cut = max(0, min(len(before), len(line)) - _FRAME_WIDTH // 2) if len(line) > _FRAME_WIDTH else 0
        lead = "…" if cut else ""
        shown = lead + line[cut : cut + _FRAME_WIDTH] + ("…" if len(line) > cut + _FRAME_WIDTH else "")
        width = _width(lead + before[cut:])
        marked = inert(raw[: span.end_column - 1])[len(before) : cut + _FRAME_WIDTH] if span.end_column else ""
        on_one_line = span.end_line in (None, span.line)
        carets = "^" * (max(_width(marked), 1) if on_one_line else 1)
        gutter = " " * len(str(span.line))
        yield f"  {self.paint(f'{span.line} |', 'dim')} {shown}"
        yield f"  {self.paint(f'{gutter} |', 'dim')} {' ' * width}{self.paint(carets, str(finding.severity))}"

    def _remarks(self) -> Iterator[str]:
        result = self.result
        for crashes in self._fold(result.errors, lambda crash: (crash.rule, crash.plugin, crash.message)):
            crash = crashes[0]
            what = f"rule {crash.rule} of {crash.plugin}" if crash.rule else f"plugin {crash.plugin}"
            where = f" on {crash.path}" if crash.path else ""
            more = f" and {counted(len(crashes) - 1, 'more file')}" if crashes[1:] else ""
            yield f"{self.paint('crashed', 'error')} {inert(f'{what}{where}{more}: {crash.message}')}"
            if self.verbose:
                yield from (f"  {inert(line)}" for line in crash.traceback.splitlines())
        if self.verbose:
            for skip in result.skipped:
                yield self.paint(
                    inert(f"skipped {skip.rule}{f' on {skip.path}' if skip.path else ''}: {skip.reason}"), "dim"
                )
        yield from (f"{self.paint('note:', 'warning')} {inert(notice)}" for notice in result.notices)

    def _summary(self) -> Iterator[str]:
        result = self.result
        for label, run in result._runs.items():
            applied = sum(fix.status == "applied" and fix.finding.workspace == label for fix in result.fixes)
            named = [] if label == "." else [label]
            report = inert("/".join([*named, f".evolvelint/runs/{run}/report.md"]))
            undo = self.paint(inert(shlex.join(["evolvelint", "undo", *map(as_argument, named)])), "bold")
            yield f"Applied {counted(applied, 'fix')}; the report is in {report}. Take it back with: {undo}"
        if not recognised(result):
            yield not_recognised(result)
            return
        left = " left" if result.run_id else ""
        accepted = sum(lint.accepted for lint in result._passes)
        gaps = (f" The baseline accepts {counted(accepted, 'finding')}." if accepted else "") + self._gaps()
        yield f"{self.paint(tally(result.findings), 'bold')}{left} in {setting(result)}.{gaps}{self._next_command()}"

    def _gaps(self) -> str:
        return "".join(f" {self.paint(inert(gap), 'warning')}." for gap in could_not_run(self.result))

    def _next_command(self) -> str:
        levels = [finding.fix.level for finding in fixable(self.result) if finding.fix]
        if not levels:
            return ""
        # The fixes that need nobody's judgement come first.
        level = max((level for level in levels if level < 2), default=2)
        number, total = sum(one <= level for one in levels), len(self.result.findings)
        which = {1: "it", 2: "both"}.get(total, "all") if number == total else f"{number:,}"
        words = ["evolvelint", "--fix", *(["--level", str(level)] if level else []), *self.arguments]
        later = f" ({len(levels) - number:,} more with --level 2)" if len(levels) > number else ""
        return f" Fix {which}{later} with: {self.paint(inert(' '.join(words)), 'bold')}"


def _width(text: str) -> int:
    """How many cells of a terminal the text takes."""
    return sum(2 if unicodedata.east_asian_width(it) in "WF" else 1 for it in text)
