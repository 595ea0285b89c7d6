"""`--write-baseline`: accepting today's findings."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from evolvelint import portable
from evolvelint.cli.console import emit
from evolvelint.engine import baseline
from evolvelint.engine.session import Session
from evolvelint.formats import english
from evolvelint.model import UsageError
from evolvelint.reports import wording
from evolvelint.reports.result import Result


def targets(sessions: Sequence[Session], named: str | None) -> dict[str, list[Session]]:
    """Each file to write, and whose findings it gets. With none named, those are the files of the configs."""
    files: dict[str, list[Session]] = {}
    for session in sessions:
        files.setdefault(named or _configured(session), []).append(session)
    for path in files:
        _require_replaceable(path)
    return files


def write(result: Result, files: dict[str, list[Session]]) -> int:
    if result.errors:
        culprit = wording.inert(result.errors[0].rule or result.errors[0].plugin)
        emit(f"No baseline was written, because {culprit} crashed.\n")
        return result.exit_code()
    for path, sessions in files.items():
        file = portable.abspath(path)
        is_configured = all(session.config.baseline == file for session in sessions)
        names = {it.label: baseline.name_in(file, it.workspace.root) for it in sessions}
        findings = [finding for finding in result.findings if finding.workspace in names]
        accepted = baseline.accepting(findings, names if is_configured or len(sessions) > 1 else {})
        if is_configured:
            accepted = _not_looked_at(path, sessions, names) | accepted
        emit(baseline.baseline_text(accepted), path)
        advice = f" in {path}." if is_configured else f". Report only new ones with: --baseline {path}"
        emit(wording.inert(f"Accepted {english.counted(len(findings), 'finding')}{advice}") + "\n")
    return 0


def _not_looked_at(
    path: str, sessions: Sequence[Session], names: dict[str, str]
) -> dict[baseline.Entry, baseline.Accepted]:
    """The entries of the file for the workspaces, files and rules that this run left out."""
    try:
        earlier = baseline.read_baseline(path)
    except UsageError:
        return {}

    def was_looked_at(session: Session, rule: str, file: str, name: str) -> bool:
        workspace, request = session.workspace, session.request
        is_chosen = not (request.select or request.ignore) or session.selects(rule)
        is_named = workspace.scope is None or workspace.in_scope(file)
        return name in ("", names[session.label]) and is_chosen and is_named

    return {
        entry: accepted
        for entry, accepted in earlier.items()
        if not any(was_looked_at(session, entry[0], entry[1], entry[3]) for session in sessions)
    }


def _configured(session: Session) -> str:
    if not (path := session.config.baseline):
        raise UsageError("--write-baseline needs a FILE, or `baseline: FILE` in the config")
    # Agents can write the config, so it must not choose a file elsewhere for us to write.
    real = Path(portable.realpath(path))
    if not any(it.trusted or real.is_relative_to(portable.realpath(it.folder)) for it in session.config_files):
        raise UsageError(f"the config's baseline lies outside its folder; to write it, name it: {path}")
    return portable.relpath(path) if Path(path).is_relative_to(os.getcwd()) else path


def _require_replaceable(path: str) -> None:
    """`--write-baseline notes.md` reads as if it named a file to accept the findings of."""
    if os.path.isdir(path):
        raise UsageError(f"--write-baseline takes a file, and {path} is a folder; name a workspace before the flag")
    # A file that is named like a baseline may be replaced even if damaged, as by a merge.
    name = os.path.basename(portable.realpath(path))
    if os.path.isfile(path) and os.path.getsize(path) and ("baseline" not in name or name.endswith(".md")):
        try:
            baseline.read_baseline(path)
        except UsageError:
            raise UsageError(f"--write-baseline would overwrite {path}, which is not a baseline") from None
