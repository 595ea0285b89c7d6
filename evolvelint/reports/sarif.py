"""`--format sarif`: SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from evolvelint import __version__
from evolvelint.engine.baseline import entry_of
from evolvelint.formats.secrets import mask
from evolvelint.model import Span
from evolvelint.reports.ci import Repository, advice, mishaps
from evolvelint.reports.json_report import dumps, plain
from evolvelint.reports.manual import manual_of
from evolvelint.reports.markdown import escaped
from evolvelint.reports.wording import inert, notices

if TYPE_CHECKING:
    from evolvelint.engine.declarations import Rule
    from evolvelint.engine.workspace import Workspace
    from evolvelint.reports.result import Result

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_FINGERPRINT = "evolvelint/v1"
# Left out, the upload fills this in from the text at the line, which changes with every note that an agent adds there.
_MATCHED_BY_GITHUB = "primaryLocationLineHash"


def render(result: Result) -> str:
    rules = _rules(result)
    failures = [{"level": "error", "message": {"text": _text(it)}} for it in mishaps(result)]
    notes = [{"level": "note", "message": {"text": _text(it)}} for it in notices(result)]
    run = {
        "tool": {"driver": {"name": "evolvelint", "version": __version__, "rules": [*map(_descriptor, rules)]}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures + notes}],
        "columnKind": "unicodeCodePoints",
        "results": list(_results(result, {rule.id: index for index, rule in enumerate(rules)})),
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rules(result: Result) -> list[Rule]:
    """Every rule that ran, so that a viewer can tell a mended fault from one that was not looked for."""
    registry = result._passes[0].session.registry
    ids = {rule.id for lint in result._passes for rule in lint.rules} | {it.rule for it in result.findings}
    return [registry.rule(id) for id in sorted(ids.intersection(registry.rule_ids))]


def _descriptor(rule: Rule) -> dict[str, Any]:
    manual = manual_of(rule)
    return {
        "id": rule.id,
        "name": re.sub("[-_]", "", rule.id.title()),
        "shortDescription": {"text": rule.headline},
        # GitHub refuses a longer one.
        "fullDescription": {"text": " ".join(" ".join(manual.split("\n\n")[:2]).split())[:1024]},
        "help": {"text": manual, "markdown": manual},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"plugin": rule.plugin},
    }


def _results(result: Result, indexes: dict[str, int]) -> Iterator[dict[str, Any]]:
    repository, seen = Repository(result), Counter[str]()
    workspaces = result.workspaces
    for finding in result.findings:
        workspace, message = workspaces.get(finding.workspace), finding.message
        path = name = repository.path(finding)
        if workspace and (path == "." or path.split("/")[0] == ".."):
            # Code scanning shows only results in the repository's files, so this one stands at the workspace's.
            message = f"{finding.path}: {message}" if path != "." else message
            name = path if path == "." else f"{repository.path(finding.replace(where='.'))}:{os.path.basename(path)}"
            path, region = repository.path(finding.replace(where=_main_file(workspace))), _region(Span(""), None)
        else:
            region = _region(finding.span, workspace)
        # A baseline's identity: it holds no line, size or age. Equal findings are told apart by their order.
        rule, _, identity = entry_of(finding)
        digest = hashlib.sha256(f"{rule}\n{_uri(name)}\n{identity}".encode()).hexdigest()[:32]
        seen[digest] += 1
        place = {"artifactLocation": {"uri": _uri(path), "uriBaseId": "%SRCROOT%"}, "region": region}
        markdown = "\n".join([escaped(message), *(f"- {escaped(line)}" for line in advice(finding))])
        offer = finding.fix and finding.fix._asdict()
        yield {
            "ruleId": finding.rule,
            "ruleIndex": indexes.get(finding.rule, -1),
            "level": _LEVELS[str(finding.severity)],
            "message": {"text": _text(message), "markdown": _without_placeholders(markdown)},
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {
                _FINGERPRINT: f"{digest}:{seen[digest]}",
                _MATCHED_BY_GITHUB: f"{digest[:16]}:{seen[digest]}",
            },
            "properties": plain(
                {"subject": finding.subject, "hosts": finding.hosts, "data": finding.data, "fix": offer}
            ),
        }


def _uri(path: str) -> str:
    return quote(os.fsencode(mask(path)))


def _main_file(workspace: Workspace) -> str:
    names = [name for name, kind in workspace.entries().items() if kind == "file"]
    return min(names or workspace.walk(), key=lambda name: not name.endswith(".md"), default="")


def _region(span: Span, workspace: Workspace | None) -> dict[str, int]:
    """A span with no end column reaches to the end of its last line."""
    line, column = max(span.line, 1), max(span.column, 1)
    last = max(span.end_line or line, line)
    end = span.end_column
    if not end and workspace and (document := workspace.read(span.path)).text:
        end = len(document.text[document.offset_of(last) : document.offset_of(last + 1)].rstrip("\r\n")) + 1
    end = max(end or 1, column if last == line else 1)
    return {"startLine": line, "startColumn": column, "endLine": last, "endColumn": end}


def _text(text: str) -> str:
    """Escape links, which SARIF viewers follow even in plain text."""
    return _without_placeholders(inert(text).replace("](", "]\\("))


def _without_placeholders(text: str) -> str:
    return re.sub(r"\{\d+\}", r"{\g<0>}", text)
