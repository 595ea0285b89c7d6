"""An unattended pass in Markdown: short for a chat message, and at length for the log."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from evolvelint.formats.english import counted
from evolvelint.model import PROPOSAL_LEVEL, SEVERITIES, Finding
from evolvelint.reports.evolution import Evolution, Resize, concerns_a_skill
from evolvelint.reports.markdown import code, escaped
from evolvelint.reports.text import fault_of, folded
from evolvelint.reports.wording import inert, recognised, setting

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix

T = TypeVar("T")


class Headings(NamedTuple):
    title: str
    completed: str
    log: str
    issues: str
    next_steps: str


HEADINGS = {
    "en": Headings(
        "🔁 Autonomous evolution report",
        "✅ Completed operations",
        "📋 Detailed log",
        "⚠️ Issues found",
        "💡 Next steps",
    ),
    "zh": Headings("🔁 自主进化报告", "✅ 已完成的操作", "📋 详细日志", "⚠️ 发现的问题", "💡 下一步建议"),
}
_LEARNING = ("learned-rules", "learned-distill")
_ITEMS_IN_CHAT, _ITEMS_IN_LOG = 6, 30
_FOLD_FROM = 3
_LONGEST_TEXT = 240


def chat_message(evolution: Evolution, lang: str) -> str:
    headings = HEADINGS[lang]
    report = _Report(evolution, _ITEMS_IN_CHAT)
    sections = {
        headings.completed: report.completed,
        headings.log: report.where_logged,
        headings.issues: report.issues,
        headings.next_steps: report.next_steps,
    }
    return _page(evolution, f"# {headings.title}", "##", sections)


def log_entry(evolution: Evolution, lang: str, in_full: bool = True) -> str:
    if not evolution.applied:
        # The host's memory search reads the log, so a pass that changed nothing leaves no words for it to find.
        return f"- {evolution.time} {'failed' if any(_failures(evolution)) else 'idle'}\n"
    if not in_full:
        fixes = counted(len(evolution.applied), "fix")
        return f"- {evolution.time} {fixes} applied, in run {evolution.shown.run_id}\n"
    headings = HEADINGS[lang]
    report = _Report(evolution, _ITEMS_IN_LOG)
    sections = {
        headings.completed: lambda: report.completed(each=True),
        headings.issues: report.issues,
        headings.next_steps: report.next_steps,
    }
    return _page(evolution, f"## {headings.title}", "###", sections) + "\n"


def error_lines(evolution: Evolution, logged: str = "") -> str:
    """The failures, and the fixes that something stood in the way of, unless `logged` tells of that already."""
    # A fix that its fixer declined has no paths.
    blocked = [line for fix in _held_back(evolution) if fix.paths and f" {inert(line := _undone(fix))}\n" not in logged]
    return "".join(f"{evolution.time} {inert(line)}\n" for line in (*_failures(evolution), *blocked))


def _page(evolution: Evolution, title: str, marks: str, sections: dict[str, Callable[[], Iterator[str]]]) -> str:
    try:
        level = "L0 and L1" if evolution.pace.level else "L0"
        place = f" in {escaped(setting(evolution.shown))}" if evolution.shown.workspaces else ""
        name = "" if evolution.label == "." else f", at {code(evolution.label)}"
        lines = [title, "", f"{evolution.time}: {level} fixes{place}{name}."]
        lines += ["", f"**{escaped(evolution.alert)}**"] if evolution.alert else []
        for heading, section in sections.items():
            lines += ["", f"{marks} {heading}", "", *section()]
    except Exception as error:
        # The files have changed by now, so the owner must hear that much whatever else went wrong.
        evolution.troubles.append(f"the report could not be written: {type(error).__name__}")
        applied = sum(fix.status == "applied" for fix in evolution.shown.fixes)
        lines = [title, "", f"{evolution.time}: fixes applied: {applied}. The full report could not be written."]
        lines += [
            "`evolvelint` shows what is left, `evolvelint history` the runs, and `evolvelint undo` takes one back."
        ]
    return "\n".join(lines) + "\n"


def _failures(evolution: Evolution) -> Iterator[str]:
    failed = [fix for fix in evolution.shown.fixes if fix.status == "failed"]
    yield from map(_undone, failed)
    # A fixer's crash is told once, as its failed fix.
    told = {(fix.rule, fix.finding.path) for fix in failed}
    for crash in (crash for crash in evolution.shown.errors if (crash.rule, crash.path) not in told):
        yield f"{crash.rule or crash.plugin} crashed{f' on {crash.path}' if crash.path else ''}: {crash.message}"
    yield from dict.fromkeys(evolution.troubles)


def _held_back(evolution: Evolution) -> list[Fix]:
    return [fix for fix in evolution.shown.fixes if fix.status == "skipped" and not concerns_a_skill(fix)]


def _undone(fix: Fix) -> str:
    return f"{fix.rule} in {fix.finding.path}: could not {fix.summary}: {fix.reason}"


class _Report:
    def __init__(self, evolution: Evolution, most: int) -> None:
        self.evolution = evolution
        self.most = most
        self.result = evolution.shown
        self.applied = evolution.applied
        self.held_back = _held_back(evolution)
        findings = sorted(self.result.findings, key=lambda it: SEVERITIES.index(it.severity or "info"))
        self.faults = [finding for finding in findings if finding.severity != "info"]
        self.proposals = [finding for finding in findings if finding.severity == "info" and not _is_verdict(finding)]

    def completed(self, each: bool = False) -> Iterator[str]:
        failed = sum(fix.status == "failed" for fix in self.result.fixes)
        if self.applied or failed or self.held_back:
            yield f"- {counted(len(self.applied), 'fix')} applied, {len(self.held_back):,} skipped, {failed:,} failed"
        elif self.evolution.is_stopped:
            yield "- No fix was tried, since the owner has not resumed them"
        elif self.result.errors:
            yield "- Nothing was changed, and the pass did not run in full"
        elif any(fix.status == "skipped" and concerns_a_skill(fix) for fix in self.result.fixes):
            yield "- No file was changed: a pass leaves the repair of skills to you"
        elif self.faults or self.proposals or self.evolution.withheld:
            yield "- Nothing needed doing at this level, and no file was changed"
        else:
            yield "- Nothing needed doing"
        for rule, fixes in _grouped(self.applied, lambda fix: fix.rule).items():
            if each or rule in _LEARNING or len(fixes) < _FOLD_FROM:
                yield from (f"- {_operation(fix)}" for fix in fixes)
            else:
                yield f"- {counted(len(fixes), 'fix')} for `{rule}`, such as {_operation(fixes[0])}"
        yield from (f"- {_resized(resize)}" for resize in self.evolution.memory)
        yield from self._learned()

    def where_logged(self) -> Iterator[str]:
        evolution, run = self.evolution, self.result.run_id
        paths = [evolution.log, evolution.errors_log, run and f".evolvelint/runs/{run}/report.md"]
        labels = ("", "Failures: ", "This run in full: ")
        lines = [f"- {label}{code(evolution.place(it))}" for label, it in zip(labels, paths, strict=True) if it]
        yield from lines or [f"- None: {'it could not be written' if evolution.troubles else 'nothing was changed'}"]

    def issues(self) -> Iterator[str]:
        lines = self._capped([f"- Failed: {_text(failure)}" for failure in _failures(self.evolution)])
        lines += self._capped([f"- Skipped: {_operation(it)}, as {_text(it.reason or '')}" for it in self.held_back])
        lines += self._findings(self.faults)
        lines += [
            f"- {counted(it.findings, 'finding')} about {it.topic}, kept out of this report. See: {code(it.command)}"
            for it in self.evolution.withheld
        ]
        if report := self.evolution.verification:
            lines.append(f"- Memory disagrees with itself or with its notes. See: {code(self.evolution.place(report))}")
        lines += [f"- Note: {_text(notice)}" for notice in self.result.notices]
        if self.result.workspaces and not recognised(self.result):
            lines.append("- Nothing here looks like an agent workspace. Name its folder, or its host with `--host`")
        if left := self.evolution.left:
            yield from (f"{left} left.", "")
        yield from lines or ["- None"]

    def next_steps(self) -> Iterator[str]:
        evolution = self.evolution
        lines = []
        for level, label in ((2, "Needs your approval"), (PROPOSAL_LEVEL, "Yours to decide")):
            waiting = [finding for finding in self.faults if finding.fix and finding.fix.level == level]
            by_rule = _grouped(waiting, lambda finding: finding.rule).values()
            lines += self._capped([_proposal(label, findings) for findings in by_rule], self.most // 2)
        lines += self._findings(self.proposals, self.most // 2)
        offered = [finding for finding in (*self.faults, *self.proposals) if finding.fix]
        levels = Counter(finding.fix.level for finding in offered if finding.fix)
        if routine := levels[0] + levels[1]:
            see, run = evolution.command("--diff", "--level", "1"), evolution.command("--fix", "--level", "1")
            capped = evolution.pace.deep and not evolution.pace.level
            if not evolution.pace.deep and any(_is_for_a_deep_pass(finding) for finding in offered):
                lines.append(f"- A deep pass applies L1 fixes too: {code(evolution.command('evolve', '--deep'))}")
            why = " (max_auto_level holds a pass to L0)" if capped else ""
            lines.append(f"- {counted(routine, 'fix')} left at L0 or L1{why}. Preview: {code(see)}. Apply: {code(run)}")
        if levels[2]:
            lines.append(f"- Review the L2 fixes one by one: {code(evolution.command('--fix', '--level', '2'))}")
        if run_id := self.result.run_id:
            lines.append(f"- Undo this pass: {code(evolution.command('undo', '--run', run_id))}")
        yield from lines or ["- None"]

    def _learned(self) -> Iterator[str]:
        if (rules := self.evolution.learned) is None:
            return
        distilled = [it for it in (*(fix.finding for fix in self.applied), *self.result.findings) if _is_distilled(it)]
        if verdicts := list(filter(_is_verdict, distilled)):
            yield f"- {_text(verdicts[0].message)}"
        elif not any(finding.data.get("action") in ("promote", "wait") for finding in distilled):
            yield "- Nothing meets the bar for a new learned rule"
        yield from (f'- In force: "{_text(rule.text)}" (evidence {rule.evidence:,})' for rule in rules)

    def _findings(self, findings: Sequence[Finding], most: int = 0) -> list[str]:
        lines = []
        for first, *others in _by_fault(findings):
            alike = f", and {len(others):,} more like it" if others else ""
            place = code(f"{first.path}:{first.line}" if first.line > 1 else first.path)
            lines.append(f"- {place}{alike} (`{first.rule}`): {_text(first.message)}. {self._advice(first)}")
        return lines if all(finding.rule in _LEARNING for finding in findings) else self._capped(lines, most)

    def _advice(self, finding: Finding) -> str:
        if offer := finding.fix:
            return f"{'Proposal' if offer.level == PROPOSAL_LEVEL else 'Fix'} (L{offer.level}): {_text(offer.summary)}"
        return f"Advice: {code(f'evolvelint explain {finding.rule}')}"

    def _capped(self, lines: list[str], most: int = 0) -> list[str]:
        most = most or self.most
        if len(lines) <= most + 1:
            return lines
        return [*lines[:most], f"- And {len(lines) - most:,} more: {code(self.evolution.command())}"]


def _grouped(items: Sequence[T], key: Callable[[T], object]) -> dict[object, list[T]]:
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _by_fault(findings: Sequence[Finding]) -> list[list[Finding]]:
    """A fault that recurs is told once. Each learned rule is told by itself, with its evidence."""
    return folded(findings, lambda it: id(it) if it.rule in _LEARNING else fault_of(it))


def _is_distilled(finding: Finding) -> bool:
    return finding.rule == "learned-distill"


def _is_verdict(finding: Finding) -> bool:
    """The finding that only says that nothing met the bar."""
    return _is_distilled(finding) and finding.data.get("action") == "none"


def _is_for_a_deep_pass(finding: Finding) -> bool:
    return finding.fix is not None and finding.fix.level == 1 and not finding.path.lower().endswith("skill.md")


def _operation(fix: Fix) -> str:
    return f"{code(fix.finding.path)}: {_text(fix.summary)} (L{fix.level})"


def _proposal(label: str, findings: Sequence[Finding]) -> str:
    first, *others = findings
    more = f" (and {len(others):,} more for `{first.rule}`)" if others else ""
    level, summary = first.fix or (PROPOSAL_LEVEL, "")
    return f"- {label} (L{level}), for {code(first.path)}: {_text(summary)}{more}"


def _resized(resize: Resize) -> str:
    path, before, after = resize
    if not before:
        change = "new" if after else "empty"
    else:
        change = f"{abs(before - after) / before:.0%} {'reduction' if after <= before else 'larger'}"
    return f"Memory size of {code(path)}: {_size(before)} → {_size(after)}, {change}"


def _size(size: int) -> str:
    if size < 1024:
        return f"{size} bytes"
    readable = f"{size / (1 << 20):.1f} MB" if size >= 1 << 20 else f"{size / 1024:.1f} KB"
    return f"{readable} ({size} bytes)"


def _text(text: str) -> str:
    # Masked before it is cut, since half a credential is no longer recognised as one.
    text = inert(text)
    pieces = re.split(r"(`[\w .:/-]+`)", text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")
    return "".join(piece if at % 2 else escaped(piece) for at, piece in enumerate(pieces))
