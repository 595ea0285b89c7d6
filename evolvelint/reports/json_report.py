"""`--format json`."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from evolvelint.formats.secrets import mask
from evolvelint.model import SEVERITIES, Finding
from evolvelint.reports.configs import configs_by_host
from evolvelint.reports.wording import notices

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix
    from evolvelint.reports.result import Result

SCHEMA_VERSION = 1


def render(result: Result) -> str:
    return dumps(as_dict(result))


def dumps(value: Any) -> str:
    # ASCII only, so that no control or direction character reaches a terminal. CI runners act on "##[" anywhere.
    return json.dumps(value, indent=2).replace("##[", "##\\u005b") + "\n"


def as_dict(result: Result) -> dict[str, Any]:
    severities = Counter(finding.severity for finding in result.findings)
    statuses = Counter[str](fix.status for fix in result.fixes)
    workspaces = [
        {
            "path": lint.session.label,
            "kinds": sorted(lint.workspace.kinds),
            "hosts": lint.workspace.hosts,
            "configs": {host.name: configs for host, configs in configs_by_host(lint).items()},
        }
        for lint in result._passes
    ]
    summary: dict[str, Any] = {
        **{str(severity): severities[severity] for severity in SEVERITIES},
        **{status: statuses[status] for status in ("applied", "skipped", "failed")},
        "workspaces": workspaces,
        "notices": notices(result),
        "unchecked": [
            {"workspace": it.session.label, **skip._asdict()} for it in result._passes for skip in it.unchecked
        ],
    }
    report: dict[str, Any] = plain(
        {
            "schema_version": SCHEMA_VERSION,
            "run_id": result.run_id,
            "summary": summary,
            "findings": [_finding(finding) for finding in result.findings],
            "fixes": [_fix(fix) for fix in result.fixes],
            "errors": [
                {key: getattr(it, key) for key in ("rule", "plugin", "path", "message")} for it in result.errors
            ],
        }
    )
    return report


def plain(value: Any) -> Any:
    """Whatever a rule put in `data`, as strict JSON with credentials masked."""
    if isinstance(value, str):
        return mask(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {mask(str(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item) for item in (value if isinstance(value, list | tuple) else sorted(value, key=str))]
    return value.isoformat() if isinstance(value, date) else mask(str(value))


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "workspace": finding.workspace,
        "path": finding.path,
        "line": finding.line,
        "column": finding.span.column,
        **_end(finding),
        "message": finding.message,
        "details": finding.details,
        "subject": finding.subject,
        "hosts": finding.hosts,
        "data": finding.data,
        "fix": finding.fix and finding.fix._asdict(),
    }


def _end(finding: Finding) -> dict[str, int]:
    span = finding.span
    return {"end_line": span.end_line or span.line, "end_column": span.end_column} if span.end_column else {}


def _fix(fix: Fix) -> dict[str, Any]:
    return {key: getattr(fix, key) for key in ("rule", "level", "summary", "paths", "status", "reason")}
