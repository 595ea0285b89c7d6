"""What an unattended pass did, with everything left out that a chat or a log must not carry."""

from __future__ import annotations

import copy
import re
import shlex
from collections.abc import Mapping, Sequence, Set
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple

from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.model import Finding
from evolvelint.reports.arguments import as_argument
from evolvelint.reports.json_report import as_dict, dumps, plain
from evolvelint.reports.result import Result
from evolvelint.reports.text import fault_of
from evolvelint.reports.wording import tally
from evolvelint.subjects.agent_files import paths_of
from evolvelint.subjects.memory.files import Memory

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix

_SCRATCH = ("temp/", "tmp/", ".trash/")
_WITHHELD = "not shown, as it concerns a private file"
_CONFIGURED = "a configured number"
_SECRET_TOPICS = {"secret-exposed": "credentials", "host-config": "the host's settings"}
_PROFILE = r"(^|/)(USER|PROJECT)\.md$|^(memory/)?user[/_]|(^|/)profile/"


class Pace(NamedTuple):
    """The highest `level` applied. It stays 0 in a `deep` pass where max_auto_level says so."""

    level: int
    deep: bool


class Resize(NamedTuple):
    """A memory file's size in bytes."""

    path: str
    before: int
    after: int


class Withheld(NamedTuple):
    """Findings that are only counted, and the command that shows them."""

    topic: str
    findings: int
    command: str


class LearnedRule(NamedTuple):
    text: str
    evidence: float


def memory_sizes(workspace: Workspace) -> dict[str, int]:
    statuses = {main.path: workspace.stat(main.path) for main in Memory(workspace).mains}
    return {path: status.st_size for path, status in statuses.items() if status}


def concerns_a_skill(fix: Fix) -> bool:
    """Whether a fix would change a file in a skill's folder. One that was declined has only its finding's path."""
    return any(_is_skill_file(fix._workspace, path) for path in fix.paths or [fix.finding.path])


def _is_skill_file(workspace: Workspace, path: str) -> bool:
    if path.startswith(_SCRATCH):
        return False
    # The root counts only where the workspace is itself one skill.
    folders = [str(folder) for folder in PurePosixPath(path).parents[:-1]] + [""] * (workspace.kinds == {"collection"})
    names = [PurePosixPath(path).name, *(name for folder in folders for name in workspace.entries(folder))]
    return "skill.md" in map(str.lower, names)


class Evolution:
    """`shown` is the result as it may be published. `troubles` are failures of the logs or of the report itself."""

    def __init__(
        self, session: Session, result: Result, pace: Pace, sizes: Mapping[str, int], flags: Sequence[str]
    ) -> None:
        self.label = session.label
        self.time = session.now.isoformat(timespec="seconds")
        self.pace = pace
        self.log: str | None = None
        self.errors_log: str | None = None
        self.verification: str | None = None
        self.troubles: list[str] = []
        self.is_stopped = False  # by the circuit breaker
        self.alert: str | None = None  # set the one time that the owner is told of that
        self._result = result
        self._flags = flags
        settings = tuple(paths_of(session.registry.kinds.values(), "settings"))
        self.shown = _publishable(result, settings)
        self.withheld = self._counted([finding for finding in result.findings if _is_private(finding, settings)])
        self.memory = [Resize(path, sizes.get(path, 0), now) for path, now in memory_sizes(session.workspace).items()]

    @property
    def learned(self) -> list[LearnedRule] | None:
        """The rules in force after the pass, the strongest first; None outside an Autopilot data folder."""
        last = next((lint for lint in self._result._passes if "autopilot" in lint.workspace.kinds), None)
        if last is None:
            return None
        rules = [LearnedRule(it.text, it.evidence) for it in last.fixtures.get("learned").rules if it.in_force]
        return sorted(rules, key=lambda rule: -rule.evidence)

    @property
    def applied(self) -> list[Fix]:
        return [fix for fix in self.shown.fixes if fix.status == "applied"]

    @property
    def quoted(self) -> set[str]:
        """The files whose words the logs may hold."""
        told = [*(fix.finding for fix in self.shown.fixes), *(self.shown.findings if self.applied else ())]
        return {it.path for it in told} | {it.path for it in self.shown.errors if it.path}

    @property
    def sources(self) -> set[str]:
        """The files that the logs may tell about."""
        return self.quoted | {it.path for it in self.memory}

    @property
    def left(self) -> str | None:
        """How many errors and warnings remain, the withheld ones too."""
        faults = [finding for finding in self._result.findings if finding.severity != "info"]
        return tally(faults) if faults else None

    @property
    def faults(self) -> list[object]:
        """The errors and failures, the withheld ones too, each in a form that stays the same from pass to pass."""
        result = self._result
        errors = [(it.path, fault_of(it)) for it in result.findings if it.severity == "error"]
        failed = [(it.rule, it.finding.path, it.status) for it in result.fixes if it.status == "failed"]
        return [*errors, *failed, *((it.rule, it.plugin, it.path) for it in result.errors), *self.troubles]

    def exit_code(self, fail_on: str) -> int:
        return 3 if self.troubles else self._result.exit_code(fail_on)

    def command(self, *words: str, paths: Sequence[str] = ()) -> str:
        """A command line for the same workspace, or for some of its files."""
        places = [self.place(path) for path in paths] or [self.label] * (self.label != ".")
        flags = () if words[:1] == ("undo",) else self._flags
        return shlex.join(["evolvelint", *words, *flags, *map(as_argument, places)])

    def place(self, path: str) -> str:
        """A path to open from the working folder."""
        return path if self.label == "." else f"{self.label}/{path}"

    def _counted(self, findings: Sequence[Finding]) -> list[Withheld]:
        withheld = [
            Withheld(topic, number, self.command("--select", rule))
            for rule, topic in _SECRET_TOPICS.items()
            if (number := sum(finding.rule == rule for finding in findings))
        ]
        if others := [finding.path for finding in findings if finding.rule not in _SECRET_TOPICS]:
            # A profile file's own name can say something about its owner.
            paths = set(others) if set(others) <= {"USER.md", "PROJECT.md"} else set()
            withheld.append(Withheld("profile files", len(others), self.command(paths=sorted(paths))))
        return withheld


def as_json(passes: Sequence[Evolution]) -> str:
    """The usual report without the withheld findings, and under "evolution" one record for each workspace."""
    whole = Result(passes[0].shown.now)
    for one in passes:
        whole._absorb(one.shown)
    return dumps(as_dict(whole) | {"evolution": plain([_record(one) for one in passes])})


def _record(one: Evolution) -> dict[str, Any]:
    return {
        "workspace": one.label,
        "time": one.time,
        "level": one.pace.level,
        "run_id": one.shown.run_id,
        "log": one.log,
        "verification": one.verification,
        "memory": [resize._asdict() for resize in one.memory],
        "withheld": [withheld._asdict() for withheld in one.withheld],
        "learned_rules": one.learned and [rule._asdict() for rule in one.learned],
        "troubles": one.troubles,
        "stopped": one.is_stopped,
        "alert": one.alert,
    }


def _is_private(finding: Finding, settings: tuple[str, ...]) -> bool:
    return finding.rule in _SECRET_TOPICS or _is_private_file(finding.path, settings)


def _is_private_file(path: str, settings: tuple[str, ...]) -> bool:
    return bool(re.search(_PROFILE, path)) or path.endswith(settings)


def _publishable(result: Result, settings: tuple[str, ...]) -> Result:
    shown = copy.copy(result)
    # A host that cannot be loaded has no findings, and must not stop the report.
    limits = _configured_limits(result) if any(finding.hosts for finding in result.findings) else {}
    shown.findings = [
        _without_limits(finding, limits) for finding in result.findings if not _is_private(finding, settings)
    ]
    shown.fixes = [_without_words(fix) if _is_private(fix.finding, settings) else fix for fix in result.fixes]
    # An exception's message may quote what the rule was reading.
    shown.errors = [
        crash._replace(message=f"{crash.message.partition(':')[0]}, {_WITHHELD}", traceback="")
        if crash.rule in _SECRET_TOPICS or _is_private_file(crash.path, settings)
        else crash
        for crash in result.errors
    ]
    shown.notices, shown.skipped, shown._passes = list(result.notices), [], list(result._passes)
    return shown


def _configured_limits(result: Result) -> dict[str, set[int]]:
    """By host, the limits that its own config file sets."""
    hosts = (host for lint in result._passes for host in lint.fixtures.get("hosts"))
    return {
        host.name: {
            host.limit(name)
            for name, default in host.limits.items()
            if name not in host.overrides and host.limit(name) != default.value
        }
        for host in hosts
    }


def _without_limits(finding: Finding, limits: Mapping[str, Set[int]]) -> Finding:
    if not (numbers := {number for host in finding.hosts for number in limits.get(host, ())}):
        return finding
    # Whole numbers only: no part of a longer one, of a range of lines or of a name.
    pattern = rf"(?<![\w,.-])(?:{'|'.join(f'{number:,}' for number in numbers)})(?![\w-]|[,.]\d)"
    return finding.replace(
        message=re.sub(pattern, _CONFIGURED, finding.message),
        details=[re.sub(pattern, _CONFIGURED, detail) for detail in finding.details],
        data={key: None if type(value) is int and value in numbers else value for key, value in finding.data.items()},
    )


def _without_words(fix: Fix) -> Fix:
    bare = copy.copy(fix)
    bare.summary, bare.reason = "repair a private file", fix.reason and _WITHHELD
    bare.finding = fix.finding.replace(message=_WITHHELD, subject=None, data={}, details=(), proposal=None)
    return bare
