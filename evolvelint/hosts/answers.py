"""The values in which a host answers."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from evolvelint.model import FileOperation, Severity, Span


class Limit(NamedTuple):
    """A default of the host at its stated version, and where that is written."""

    value: int
    unit: str
    meaning: str
    source: str


class FileFate(NamedTuple):
    """What reaches the agent of one instruction or memory file. `size` and `limit` are in `unit`.

    `limit` is the room that the file really has, and a line that is cut anywhere counts as lost. `cause` is a short
    code for rules: "size" or "lines" for the file's own limit, "shared" for a budget that other files have spent.
    """

    path: str
    status: Literal["whole", "truncated", "omitted", "missing", "unreadable", "empty"]
    size: int = 0
    limit: int = 0
    unit: str = "characters"
    lost_lines: tuple[tuple[int, int], ...] = ()
    reason: str | None = None
    cause: str | None = None


class SkillFate(NamedTuple):
    """What becomes of one skill file. `cause` is a short code for rules; `reason` says the same to a person."""

    path: str
    status: Literal["loaded", "dropped", "shadowed", "ignored"]
    name: str | None = None
    description: str | None = None
    reason: str | None = None
    cause: str | None = None


class Catalog(NamedTuple):
    """The list of skills that the agent is shown. `size` is what it would take uncut; skills are given by path."""

    size: int
    limit: int
    unit: str = "characters"
    shortened: tuple[str, ...] = ()  # listed with part of the description
    undescribed: tuple[str, ...] = ()  # listed by name alone
    omitted: tuple[str, ...] = ()  # not listed at all
    entries: tuple[tuple[str, int], ...] = ()  # what each skill adds to `size`


class Budget(NamedTuple):
    """How much is asked of one limit. `paths` are the files that spend it, in order."""

    name: str
    size: int
    limit: int
    unit: str = "characters"
    paths: tuple[str, ...] = ()


class MemoryLimit(NamedTuple):
    """The memory file's own limits, and a way to try another text against them."""

    path: str
    size: int
    lines: int | None
    room: int  # `size`, or less where earlier files have spent a shared budget
    measure: Callable[[str], tuple[int, int]]  # a text's size and lines, as the host counts them
    file_bytes: int | None = None  # the host reads nothing of a larger file

    def fits(self, text: str, share: float = 1.0) -> bool:
        """Whether `text` is within this share of the file's own limits."""
        size, lines = self.measure(text)
        return size <= self.size * share and (self.lines is None or lines <= self.lines * share)


class Load(NamedTuple):
    """One thing that a host loads, or fails to, of any kind.

    `kind` is "file" for an instruction or memory file, "skill", or a noun of the host's own, such as "hook". `name`
    tells apart the things that share a file. `budget` is the limit that it draws on, with all that is asked of it.
    """

    kind: str
    path: str
    fate: Literal["loaded", "truncated", "omitted", "dropped", "shadowed", "ignored", "missing", "unreadable", "empty"]
    reason: str | None = None
    budget: Budget | None = None
    name: str | None = None
    cause: str | None = None  # a short code for rules
    lost_lines: tuple[tuple[int, int], ...] = ()
    description: str | None = None
    size: int = 0  # its own share of the budget

    @property
    def arrives(self) -> bool:
        """Whether the agent gets any of it."""
        return self.fate in ("loaded", "truncated")


class Repair(NamedTuple):
    """How to end a fault. `level` is 0, 1 or 2, and `summary` is an order, such as "remove the comma"."""

    level: int
    summary: str
    operations: tuple[FileOperation, ...]


class Fault(NamedTuple):
    """Something wrong with a thing that a host loads, or was meant to. `kind` and `name` are as in its `Load`.

    `effect` completes "the hosts ...", as in "ignore this file", and `reason` says why. `cause` is a short code, and
    `lost` names what goes with it, as in "3 deny rules". `proposal` is advice for when there is no repair.
    """

    kind: str
    span: Span
    effect: str
    reason: str
    cause: str
    severity: Severity = "error"
    name: str | None = None
    lost: tuple[str, ...] = ()
    repair: Repair | None = None
    proposal: str | None = None


class SkillLoss(NamedTuple):
    """Something of a skill that does not reach the agent.

    `cause` is a short code for rules. `effect` completes "the hosts ...", and `key` is the key at fault.
    """

    cause: str
    reason: str
    effect: str = "drop this skill"
    key: str | None = None
    fatal: bool = True


class SkillReading(NamedTuple):
    """What a host makes of one SKILL.md by its content. `fields` holds the frontmatter as this host parsed it."""

    name: str | None = None
    description: str | None = None
    losses: tuple[SkillLoss, ...] = ()
    fields: Mapping[str, Any] = {}

    @property
    def loads(self) -> bool:
        return not any(loss.fatal for loss in self.losses)

    def fate(self, path: str) -> SkillFate:
        if not self.losses:
            return SkillFate(path, "loaded", self.name, self.description)
        if fatal := next((loss for loss in self.losses if loss.fatal), None):
            return SkillFate(path, "dropped", reason=fatal.reason, cause=fatal.cause)
        return SkillFate(path, "loaded", self.name, self.description, self.losses[0].reason, self.losses[0].cause)


class MetadataFault(NamedTuple):
    """Metadata of a skill that does not do what it says. `effect` completes "the hosts ...".

    `path` leads to the key, and `changes` maps wrong words to right ones. `kind` is "key" where they rename that key,
    "syntax" where the value would be read if it began on the next line, and "place" for a key that may be meant for
    another program. A `serious` fault is an error.
    """

    kind: str
    effect: str
    reason: str
    path: tuple[str, ...]
    serious: bool = False
    changes: Mapping[str, str] = {}
    proposal: str | None = None
