"""What a host model answers. A plugin subclasses `Host` and returns the class from `evolvelint_hosts`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document

if TYPE_CHECKING:
    from evolvelint.hosts.trust import TrustRecords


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

    def fits(self, text: str, share: float = 1.0) -> bool:
        """Whether `text` is within this share of the file's own limits."""
        size, lines = self.measure(text)
        return size <= self.size * share and (self.lines is None or lines <= self.lines * share)


class Host:
    """One host's reading of one view of a workspace. Override what the host has; the rest loads nothing."""

    name: ClassVar[str]
    title: ClassVar[str] = ""  # for messages; the name, if none is given
    version: ClassVar[str] = ""
    limits: ClassVar[Mapping[str, Limit]] = {}

    def __init_subclass__(cls) -> None:
        cls.title = cls.title or getattr(cls, "name", "")

    def __init__(self, workspace: Workspace, overrides: Mapping[str, int], environ: Mapping[str, str]) -> None:
        self.workspace = workspace
        self.overrides = overrides
        self.environ = environ

    @classmethod
    def detect(cls, workspace: Workspace) -> bool:
        """Whether a plugin's host is targeted in this folder without being named."""
        return False

    def limit(self, name: str) -> int:
        """A limit in force: the user's, from `limits` in the config, or else the default."""
        return self.overrides.get(name, self.limits[name].value)

    def configs(self) -> Sequence[str] | None:
        """The config files that the verdicts rest on: none if defaults were assumed, None if the host has no config."""
        return None

    def files(self) -> Sequence[FileFate]:
        """The files that the host puts before the agent, in load order."""
        return ()

    def unread_files(self) -> Mapping[str, str]:
        """Files that look as if the host loads them, each with the reason why it does not."""
        return {}

    def lost_instructions(self) -> Mapping[str, str]:
        """Instruction files that the host no longer reads and whose text the agent thereby lacks, each with why."""
        return {}

    def ends_first_run(self, path: str) -> bool:
        """Whether the agent's first run is still to come, and a new file at `path` would make the host skip it."""
        return False

    def budgets(self) -> Sequence[Budget]:
        """The limits on `files` other than each one's own size."""
        return ()

    def memory_limit(self) -> MemoryLimit | None:
        """The limits on the memory file, if the host loads one from this workspace."""
        return None

    def trust_records(self) -> TrustRecords | None:
        """Which of this workspace's files the host trusts, if it records that. Fixes leave it as it is."""
        return None

    def skills(self) -> Sequence[SkillFate]:
        """Every skill file under the host's roots, with position, count and precedence applied."""
        return ()

    def read_skill(self, document: Document) -> SkillFate:
        """What the host makes of one SKILL.md by its content alone, wherever it lies."""
        return SkillFate(document.path, "ignored", reason="this host reads no skills")

    def catalog(self) -> Catalog | None:
        """The loaded skills against the budget for listing them, if the host has one."""
        return None
