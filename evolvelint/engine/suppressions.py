"""`evolvelint: disable-file=ID` and `disable-next-line=ID`, in Markdown and YAML comments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from evolvelint.engine.config import matches
from evolvelint.engine.session import Session
from evolvelint.engine.suggest import did_you_mean
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.model import Finding, Span

UNUSED_SUPPRESSION = "unused-suppression"
_DIRECTIVE = re.compile(
    r"(<!--|(?:^|(?<=\s))#)[ \t]*evolvelint:[ \t]*([\w-]+)"
    r"[ \t]*=[ \t]*([\w*?-]+(?:[ \t]*,[ \t]*[\w*?-]+)*)"
)
_FILE, _NEXT_LINE = _WORDS = ("disable-file", "disable-next-line")
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")


class Suppression(NamedTuple):
    span: Span
    word: str
    rule: str
    line: int | None  # None for the whole file

    def covers(self, finding: Finding) -> bool:
        return self.word in _WORDS and self.line in (None, finding.line) and matches(finding.rule, (self.rule,))


def apply(
    session: Session, workspace: Workspace, found: Sequence[Finding], rules: Sequence[str], silent: Set[tuple[str, str]]
) -> list[Finding]:
    """The findings that no comment covers, and one for each comment that covers none.

    `rules` are the ids that were run, and `silent` holds each rule and path where one skipped or crashed.
    """
    by_path = {path: workspace.read(path).parsed(_suppressions) for path in workspace._directive_files()}
    kept, used = [], set()
    for finding in found:
        covering = [one for one in by_path.get(finding.path, ()) if one.covers(finding)]
        used.update(covering)
        if not covering:
            kept.append(finding)
    if session.selects(UNUSED_SUPPRESSION):
        for path, suppressions in by_path.items():
            ran = {id for id in rules if not {(id, ""), (id, path)} & silent}
            unused = [one for one in suppressions if one not in used and workspace.in_scope(one.span.path)]
            findings = filter(None, (_unused(session, one, ran) for one in unused))
            kept += [it for it in findings if not any(one.rule == it.rule and one.covers(it) for one in suppressions)]
    return kept


def _unused(session: Session, suppression: Suppression, ran: set[str]) -> Finding | None:
    named = [id for id in session.registry.rule_ids if matches(id, (suppression.rule,))]
    if suppression.word not in _WORDS:
        message = f'This comment does nothing: write "{_FILE}" or "{_NEXT_LINE}"'
    elif not named:
        message = f'No rule is named "{suppression.rule}"{did_you_mean(suppression.rule, session.registry.rule_ids)}'
    elif ran.intersection(named) and all(map(session.selects, named)):
        message = f'This comment disables "{suppression.rule}", which finds nothing here'
    else:
        return None
    severity = session.severity(UNUSED_SUPPRESSION, suppression.span.path) or "warning"
    return Finding(
        suppression.span,
        message,
        severity=severity,
        proposal="remove the comment",
        rule=UNUSED_SUPPRESSION,
        workspace=session.label,
    )


def _suppressions(document: Document) -> list[Suppression]:
    return list(_scan(document)) if document.path.lower().endswith((".md", ".yaml", ".yml")) else []


def _scan(document: Document) -> Iterator[Suppression]:
    is_markdown = document.path.lower().endswith(".md")
    last_yaml_line = document.line_at(document.frontmatter.end) if is_markdown else float("inf")
    lines = document.text.split("\n")
    fence = ""
    for number, line in enumerate(lines, 1):
        in_yaml = number < last_yaml_line
        if not in_yaml and (marker := _FENCE.match(line)):
            fence = "" if fence and marker[1].startswith(fence) else fence or marker[1]
        if fence or "evolvelint:" not in line:
            continue
        outside_code = line if in_yaml else re.sub(r"`[^`]*`", lambda code: " " * len(code[0]), line)
        for match in (match for match in _DIRECTIVE.finditer(outside_code) if in_yaml == (match[1] == "#")):
            following = (
                at + 1 for at in range(number, len(lines)) if lines[at].strip() and not _is_directive(lines[at])
            )
            target = next(following, number + 1) if match[2] == _NEXT_LINE else None
            for rule in match[3].split(","):
                span = Span(document.path, number, match.start() + 1)
                yield Suppression(span, match[2], rule.strip().removesuffix("--"), target)


def _is_directive(line: str) -> bool:
    return bool(_DIRECTIVE.match(line.strip()))
