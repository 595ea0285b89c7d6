"""What a run found and did."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

from evolvelint.engine.lint import Pass
from evolvelint.model import SEVERITIES, Crash, Finding, Skipped
from evolvelint.reports import json_report

if TYPE_CHECKING:
    from evolvelint.engine.workspace import Workspace
    from evolvelint.fixing.fix import Fix


class Result:
    """`findings` holds what is left after any `fixes`. `run_id` is set when files were changed.

    The attributes hold workspace text as it is. `to_dict()` and every built-in format mask credentials.
    """

    def __init__(self, now: datetime) -> None:
        self.now = now
        self.findings: list[Finding] = []
        self.fixes: list[Fix] = []
        self.errors: list[Crash] = []
        self.skipped: list[Skipped] = []
        self.notices: list[str] = []
        self.run_id: str | None = None
        self.diff = ""  # the whole plan of a dry run, private lines included
        self._passes: list[Pass] = []  # the last one over each workspace
        self._runs: dict[str, str] = {}  # the run's id in each workspace that was changed
        self._offered: dict[Finding, Fix] = {}

    @property
    def workspaces(self) -> dict[str, Workspace]:
        """Each workspace by the name that its findings carry."""
        return {lint.session.label: lint.workspace for lint in self._passes}

    @property
    def unchecked(self) -> list[Skipped]:
        """The checks that apply but could not run, so that no finding from them is no all-clear."""
        return list(dict.fromkeys(skip for lint in self._passes for skip in lint.unchecked))

    def exit_code(self, fail_on: str = "error") -> int:
        """3 after a crash or a failed fix; else 1 if a finding is at or above `fail_on`; else 0."""
        if self.errors or any(fix.status == "failed" for fix in self.fixes):
            return 3
        failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on != "never" else ()
        return int(any(finding.severity in failing for finding in self.findings))

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        return json_report.as_dict(self)

    def _absorb(self, other: Result) -> None:
        self.findings += other.findings
        self.fixes += other.fixes
        self.errors += [crash for crash in other.errors if crash not in self.errors]
        self.skipped += other.skipped
        self.notices += [notice for notice in other.notices if notice not in self.notices]
        self.run_id = other.run_id or self.run_id
        self.diff += other.diff
        self._passes += other._passes
        self._runs = self._runs | other._runs
        self._offered = self._offered | other._offered
