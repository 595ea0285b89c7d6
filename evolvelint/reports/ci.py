"""What the formats for CI share: paths relative to the repository, and the lines around a finding."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from evolvelint import portable
from evolvelint.model import PROPOSAL_LEVEL, Finding

if TYPE_CHECKING:
    from evolvelint.engine.lint import Pass
    from evolvelint.reports.result import Result


class Repository:
    """The checkout that holds a result's workspaces. Without one, the folder that holds them all."""

    def __init__(self, result: Result) -> None:
        self._roots = {label: workspace.root for label, workspace in result.workspaces.items()}
        checkouts = [_checkout(lint) for lint in result._passes]
        # Folders on different drives have no common one.
        self._top = os.path.commonpath([it for it in checkouts if it.anchor == checkouts[0].anchor])

    def path(self, finding: Finding) -> str:
        return portable.relpath(portable.join(self._roots.get(finding.workspace, self._top), finding.path), self._top)


def advice(finding: Finding) -> list[str]:
    """The lines that follow a finding's message."""
    if not (offer := finding.fix):
        return list(finding.details)
    label = "proposal" if offer.level == PROPOSAL_LEVEL else "fix"
    return [*finding.details, f"{label} (L{offer.level}): {offer.summary}"]


def mishaps(result: Result) -> list[str]:
    """Each crash and each failed fix, in a line."""
    crashes = []
    for crash in result.errors:
        what = f"rule {crash.rule} of {crash.plugin}" if crash.rule else f"plugin {crash.plugin}"
        crashes.append(f"{what} crashed{f' on {crash.path}' if crash.path else ''}: {crash.message}")
    failed = [fix for fix in result.fixes if fix.status == "failed"]
    return crashes + [f"the {fix.rule} fix for {fix.finding.path} failed: {fix.reason}" for fix in failed]


def _checkout(lint: Pass) -> Path:
    root = lint.workspace.root
    # Where git is not installed, GitHub's checkout is a plain folder.
    named = lint.session.request.environ.get("GITHUB_WORKSPACE")
    return next((it for it in (root, *root.parents) if os.path.lexists(it / ".git") or str(it) == named), root)
