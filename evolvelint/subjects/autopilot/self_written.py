"""A self-written skill's way from draft to active, and what holds for all of them together."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from evolvelint.engine.lint import run_pass
from evolvelint.engine.registry import Registry
from evolvelint.engine.session import Request, Session
from evolvelint.engine.workspace import with_contents
from evolvelint.hosts.skill_reading import is_true
from evolvelint.model import Edit, Skip
from evolvelint.subjects import applies
from evolvelint.subjects.autopilot import DRAFT, PROMOTED_AT
from evolvelint.subjects.autopilot.learned import as_count, stamp, utc_time
from evolvelint.subjects.autopilot.scripts import missing_scripts
from evolvelint.subjects.skills.skill import Skill

if TYPE_CHECKING:
    from evolvelint.subjects.autopilot.governance import Governance

__all__ = ["Roster", "SelfWritten"]

_ACTIVE = "active"
_HIDDEN = "disable-model-invocation"
_STAGED_AT = "staged_at"
_TEMPLATE_USES, _TEMPLATE_LINES, _TEMPLATE_SHARE = 3, 8, 0.5
_RETRY_SUFFIX = r"[-_ ](?:v|try|retry|attempt)[-_ ]?\d+$"


class SelfWritten:
    """A skill that the agent wrote. `forged` is its entry in a Claude-Mind registry, if it has one."""

    def __init__(self, skill: Skill, forged: Mapping[str, Any]) -> None:
        self.skill = skill
        self.forged = forged
        keys = skill.frontmatter
        status = str(keys.get("status")).lower()
        self.is_draft = status == DRAFT
        self.reviewed = status in (_ACTIVE, "approved", "reviewed")
        self.hidden = is_true(keys.get(_HIDDEN))
        self.staged_at = utc_time(keys.get(_STAGED_AT))
        self.attempts = as_count(keys.get("attempts") or keys.get("attempt")) or 1

    @property
    def parked(self) -> bool:
        """Hidden and no draft: someone has set it aside, so it counts for nothing."""
        return self.hidden and not self.is_draft

    @property
    def tasks(self) -> list[tuple[str, str]]:
        """The clues to which task it is for. A task that it states counts before a similar name or text."""
        keys = self.skill.frontmatter
        if task := keys.get("task") or self.forged.get("gap_ref"):
            return [("task", _plain(task))]
        description = _plain(keys.get("description") or "")
        stem = re.sub(_RETRY_SUFFIX, "", self.skill.name.lower())
        return [("name", stem), *([("description", description)] if description else [])]

    def staged(self, now: datetime) -> Iterator[Edit]:
        """The operations that make it a draft, hidden where it lies. One that is a draft already is not held."""
        keys = self.skill.frontmatter
        if not self.is_draft:
            yield keys.set("status", DRAFT)
        yield keys.set(_HIDDEN, True)
        if not self.is_draft:
            yield keys.set(_STAGED_AT, stamp(now))

    def promoted(self, now: datetime) -> Iterator[Edit]:
        """The operations that make it active. `promoted_at` goes on marking it as self-written."""
        keys = self.skill.frontmatter
        yield keys.set("status", _ACTIVE)
        if self.hidden:
            yield self._without(_HIDDEN) or keys.set(_HIDDEN, False)
        if edit := self._without(_STAGED_AT):
            yield edit
        yield keys.set(PROMOTED_AT, stamp(now))

    def _without(self, key: str) -> Edit | None:
        """Take out a key that has a line to itself, with no comment or anchor to lose."""
        document, root = self.skill.document, self.skill.frontmatter.tree.root
        if not root or root.style or not (pair := root.pair(key)):
            return None
        line = re.compile(r"""[\w-]+: +["']?[\w:-]+["']?[ \t]*\r?\n""").match(document.text, pair[0].start)
        alone = line and line.end() >= pair[1].end and document.text[line.start() - 1] == "\n"
        return Edit(document.path, line.start(), line.end(), "") if line and alone else None


class Attempts(NamedTuple):
    """The skills written for one task. `number` is higher than their count where one of them says so."""

    number: int
    skills: list[SelfWritten]
    reported_at: SelfWritten | None


class Roster:
    """Every self-written skill that has not been set aside, in the order of their paths."""

    def __init__(self, governance: Governance, found: list[SelfWritten]) -> None:
        self._governance = governance
        self.skills = [one for one in found if not one.parked]
        self.active = sum(one.reviewed for one in self.skills)
        self.reported_at = self._last_in_scope(self.skills)
        self._ready: dict[tuple[int, float], dict[str, int]] = {}

    def attempts(self, one: SelfWritten) -> Attempts:
        """The most attempts that this skill is one of."""
        return max((self._tasks[task] for task in one.tasks), key=lambda it: (it.number, len(it.skills)))

    def errors(self, draft: SelfWritten) -> list[str]:
        """The ids of the skill rules that find an error in a draft."""
        return sorted(self._errors.get(draft.skill.path, ()))

    def missing_scripts(self, draft: SelfWritten) -> dict[str, int]:
        """The scripts that a draft names and that do not exist, each with the offset where it is first named."""
        return self._missing[draft.skill.path]

    def is_held(self, draft: SelfWritten, hours: float) -> bool:
        """Whether it was staged too lately to be promoted. Even with no hours, the run that staged it cannot."""
        now = self._governance.now.replace(microsecond=0)
        return draft.staged_at is not None and (now - draft.staged_at).total_seconds() <= max(hours, 0) * 3600

    def ready(self, max_attempts: int, hours: float) -> dict[str, int]:
        """The paths of the drafts that pass every check, each with its place in the queue for promotion."""
        if (max_attempts, hours) not in self._ready:
            passing = [
                one.skill.path
                for one in self._drafts
                if not (self.errors(one) or self.missing_scripts(one) or self.is_held(one, hours))
                and one.skill.path not in self._unfilled
                and self.attempts(one).number <= max_attempts
            ]
            self._ready[max_attempts, hours] = {path: place for place, path in enumerate(passing)}
        return self._ready[max_attempts, hours]

    @cached_property
    def _drafts(self) -> list[SelfWritten]:
        return [one for one in self.skills if one.is_draft and self._governance.workspace.in_scope(one.skill.path)]

    @cached_property
    def _unfilled(self) -> set[str]:
        """The paths of the skills whose body is mostly a template that several of them were made from."""
        bodies = {one.skill.path: set(re.findall(r"(?m)^(?!#).*\w", one.skill.body)) for one in self.skills}
        uses = Counter(line for lines in bodies.values() for line in lines)
        shared = {path: sum(uses[line] >= _TEMPLATE_USES for line in lines) for path, lines in bodies.items()}
        return {path for path, it in shared.items() if it >= max(_TEMPLATE_LINES, _TEMPLATE_SHARE * len(bodies[path]))}

    @cached_property
    def _missing(self) -> dict[str, dict[str, int]]:
        governance = self._governance
        return {
            one.skill.path: missing_scripts(one.skill, one.forged, governance.workspace, governance.ledgers)
            for one in self._drafts
        }

    @cached_property
    def _tasks(self) -> dict[tuple[str, str], Attempts]:
        groups: dict[tuple[str, str], list[SelfWritten]] = {}
        for one in self.skills:
            for task in one.tasks:
                groups.setdefault(task, []).append(one)
        return {
            task: Attempts(max(len(group), *(one.attempts for one in group)), group, self._last_in_scope(group))
            for task, group in groups.items()
        }

    @cached_property
    def _errors(self) -> dict[str, set[str]]:
        """A run of its own, so that `--select` or a baseline cannot let a faulty draft through."""
        governance, registry = self._governance, Registry(autoload=False)
        view = with_contents(governance.workspace, {})
        view.scope = tuple(one.skill.path for one in self._drafts)
        ids = [id for id, family in registry.families.items() if family.applies is applies.skills]
        ids = [*(id for id in ids if id != "skill-governance"), "secret-exposed"]
        hosts = [name for name in view.hosts if name in registry.host_names] if view.hosts_named else []
        session = Session(
            view, Request(hosts, ids, now=governance.now, environ=governance.environ, baseline=list), registry
        )
        lint, found = run_pass(session), dict[str, set[str]]()
        if lint.crashes:
            raise Skip(f"the drafts cannot be validated, because {lint.crashes[0].rule} crashed")
        for finding in lint.findings:
            if finding.severity == "error":
                found.setdefault(finding.path, set()).add(finding.rule)
        return found

    def _last_in_scope(self, skills: list[SelfWritten]) -> SelfWritten | None:
        return next((one for one in reversed(skills) if self._governance.workspace.in_scope(one.skill.path)), None)


def _plain(value: object) -> str:
    return " ".join(str(value).casefold().split())
