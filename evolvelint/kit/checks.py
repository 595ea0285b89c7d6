"""Running a case, and everything that is checked unasked."""

from __future__ import annotations

import difflib
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from evolvelint import runner
from evolvelint.engine.config import matches
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import Workspace, with_contents
from evolvelint.fixing.guard import JOURNAL_FOLDER, Guard
from evolvelint.fixing.planner import Policy
from evolvelint.fixing.undo import undo_run
from evolvelint.kit.case import Case, Expected, load_case
from evolvelint.kit.in_memory import refuse_crashes
from evolvelint.model import Finding

Tree = Mapping[str, bytes]
_SECONDS_IN_A_DAY = 86_400


def check_case(case: Case | str | os.PathLike[str], *, plugins: Sequence[object] = ()) -> None:
    """Run a case in a scratch folder, and raise `AssertionError` at the first thing that is wrong."""
    case = case if isinstance(case, Case) else load_case(case)
    registry = Registry([*case.plugins, *plugins])
    with tempfile.TemporaryDirectory() as scratch:
        plain = _Trial(case, registry, Path(scratch, "lf", "workspace"), case.input, case.committed)
        found = plain.findings()
        _expect_findings(case.findings, found)
        plain.survives_damage()
        _expect_tree(case, plain.fix())
        if case.crlf:
            _check_crlf_copy(case, registry, Path(scratch, "crlf", "workspace"), found)


class _Trial:
    def __init__(self, case: Case, registry: Registry, root: Path, files: Tree, committed: Tree) -> None:
        self.case = case
        self.registry = registry
        self.root = root
        self.files = files
        root.mkdir(parents=True)
        if committed:
            self._commit(committed)
        self._write(files)

    def session(self, *, every_rule: bool = False, changes: Tree | None = None) -> Session:
        case = self.case
        select = ("*", *case.rules) if every_rule else case.rules
        request = Request(case.hosts, select, options=case.options, now=case.now, environ={})
        return Session(with_contents(Workspace(self.root), changes or {}), request, self.registry)

    def findings(self) -> list[Finding]:
        result = runner.check_workspace(self.session())
        refuse_crashes(result)
        for finding in result.findings:
            span = finding.span
            lines = next(iter(result.workspaces.values())).read(span.path).text.split("\n")
            inside = 1 <= span.line <= (span.end_line or span.line) <= len(lines)
            _require(inside and 1 <= span.column <= len(lines[span.line - 1]) + 1, f"{span} lies outside its file")
        return result.findings

    def survives_damage(self) -> None:
        for path, data in self.files.items():
            for size in sorted({0, len(data) // 3, len(data) // 2, max(len(data) - 2, 0)}):
                result = runner.check_workspace(self.session(changes={path: data[:size]}))
                refuse_crashes(result, f" with {path} cut to {size} bytes")

    def fix(self) -> Tree:
        """The fixed tree, after checking the fix's promises and taking it back."""
        self._fix_once()
        fixed = self._read()
        self._fix_once()
        _require(self._read() == fixed, "the fix is not idempotent: a second run changes files")
        undone = undo_run(Guard(self.root))
        _require(not undone.kept and self._read() == self.files, "undo does not restore every byte")
        return fixed

    def _fix_once(self) -> None:
        # Every rule watches for new errors, but only the case's own may fix.
        others = tuple(id for id in self.registry.rule_ids if not matches(id, self.case.rules))
        policy = Policy(self.case.level, lambda fix: True, unfixable=others)
        result = runner.fix_workspace(self.session(every_rule=True), policy, Guard(self.root))
        refuse_crashes(result)
        for fix in result.fixes:
            harmful = (fix.reason or "").startswith("it would")
            _require(fix.status != "failed" and not harmful, f"the fix for {fix.finding.path} is dropped: {fix.reason}")

    def _write(self, files: Tree) -> None:
        for path, data in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            modified = self.case.now.timestamp() - self.case.ages.get(path, 0) * _SECONDS_IN_A_DAY
            os.utime(file, (modified, modified))

    def _read(self) -> Tree:
        paths = (path.relative_to(self.root) for path in self.root.rglob("*") if path.is_file())
        return {
            it.as_posix(): (self.root / it).read_bytes() for it in paths if it.parts[0] not in (JOURNAL_FOLDER, ".git")
        }

    def _commit(self, files: Tree) -> None:
        self._write(files)
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_NAME": "kit", f"GIT_{role}_EMAIL": "kit@example.invalid"}
            environment[f"GIT_{role}_DATE"] = self.case.now.isoformat()
        for arguments in (["init", "-q"], ["add", "-A", "-f"], ["commit", "-q", "-m", "before"]):
            subprocess.run(["git", *arguments], cwd=self.root, env=environment, check=True, capture_output=True)
        for path in files:
            (self.root / path).unlink()


def _check_crlf_copy(case: Case, registry: Registry, root: Path, found: list[Finding]) -> None:
    trial = _Trial(case, registry, root, _with_crlf(case.input), _with_crlf(case.committed))
    places, crlf_places = ([(it.rule, it.severity, it.span[:2]) for it in one] for one in (found, trial.findings()))
    _require(places == crlf_places, f"a CRLF copy gives other findings: {crlf_places}")
    for path, data in trial.fix().items():
        if isinstance(expected := case.fixed.get(path, case.input.get(path)), bytes):
            same = data.replace(b"\r\n", b"\n") == expected.replace(b"\r\n", b"\n")
            _require(same, f"a CRLF copy of {path} is fixed differently")
        if b"\r\n" in trial.files.get(path, b"") and _is_lf_text(case.input[path]):
            _require(data.count(b"\n") == data.count(b"\r\n"), f"the fix leaves LF line ends in a CRLF copy of {path}")


def _is_lf_text(data: bytes) -> bool:
    return b"\r" not in data and b"\0" not in data


def _with_crlf(files: Tree) -> Tree:
    return {path: data.replace(b"\n", b"\r\n") if _is_lf_text(data) else data for path, data in files.items()}


def _expect_findings(expected: Sequence[Expected], found: list[Finding]) -> None:
    unmatched, missing = list(found), []
    for one in expected:
        if match := next((finding for finding in unmatched if _is_match(one, finding)), None):
            unmatched.remove(match)
        else:
            missing.append(f"  missing:    {one.path}:{one.line} {one.severity} {one.rule} {one.text}")
    extra = [f"  unexpected: {it.path}:{it.line} {it.severity} {it.rule} {it.message}" for it in unmatched]
    _require(not missing and not extra, "\n".join(["the findings differ", *missing, *extra]))


def _is_match(expected: Expected, finding: Finding) -> bool:
    same_place = expected[:2] == finding.span[:2] and expected.column in (None, finding.span.column)
    return (
        same_place
        and (expected.severity, expected.rule) == (finding.severity, finding.rule)
        and (expected.text in finding.message)
    )


def _expect_tree(case: Case, fixed: Tree) -> None:
    expected = {path: data for path, data in {**case.input, **case.fixed}.items() if data is not None}
    problems = [f"{path} is missing" for path in expected if path not in fixed]
    for path, data in fixed.items():
        if expected.get(path) is not ... and data != expected.get(path):
            want, got = (
                one.decode(errors="replace").splitlines(keepends=True) for one in (expected.get(path, b""), data)
            )
            problems.append(
                "".join(difflib.unified_diff(want, got, f"expected/{path}", f"actual/{path}")) or f"{path} differs"
            )
    _require(not problems, "\n".join(["the fixed tree differs", *problems]))


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
