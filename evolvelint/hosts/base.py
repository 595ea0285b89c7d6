"""What a host model answers. A plugin subclasses `Host` and returns the class from `evolvelint_hosts`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts import checked, loads
from evolvelint.hosts.answers import Budget as Budget
from evolvelint.hosts.answers import Catalog as Catalog
from evolvelint.hosts.answers import Fault as Fault
from evolvelint.hosts.answers import FileFate as FileFate
from evolvelint.hosts.answers import Limit as Limit
from evolvelint.hosts.answers import Load as Load
from evolvelint.hosts.answers import MemoryLimit as MemoryLimit
from evolvelint.hosts.answers import MetadataFault as MetadataFault
from evolvelint.hosts.answers import SkillFate as SkillFate
from evolvelint.hosts.answers import SkillLoss as SkillLoss
from evolvelint.hosts.answers import SkillReading as SkillReading

if TYPE_CHECKING:
    from evolvelint.hosts.logs import Logs
    from evolvelint.hosts.trust import TrustRecords
    from evolvelint.model import Finding, Severity


class Host:
    """One host's reading of one view of a workspace. Override what the host has; the rest loads nothing.

    Say what it loads in `loads`, or in the narrower methods on files and skills. Each side derives from the other.
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""  # for messages; the name, if none is given
    version: ClassVar[str] = ""
    limits: ClassVar[Mapping[str, Limit]] = {}
    # What to propose for a cause, in place of the rule's own words. The cause of a cut file is given as "file-CAUSE".
    advice: ClassVar[Mapping[str, str]] = {}
    skill_roots: ClassVar[Sequence[str]] = ()  # the folders that it takes skills from; `init --skill` uses the first
    skill_keys: ClassVar[Sequence[str]] = ()  # the frontmatter keys that it acts on
    ranks_skills: ClassVar[bool] = True  # whether `skills` can report one as shadowed or crowded out by others
    catalog_severity: ClassVar[Severity] = "error"  # of a skill list that is over its budget
    takes_lower_case: ClassVar[bool] = False  # whether a collection's skill.md is a skill to it
    # Baselines hash messages. False keeps a newly added host out of those about a skill that also name other hosts.
    shares_messages: ClassVar[bool] = True
    is_specification: ClassVar[bool] = False  # it judges skills by a standard, and runs no agent
    hooks: ClassVar[object] = None  # its `HookProtocol`, or "module:name" to import that on first use

    _fault: BaseException | None = None  # the first thing that went wrong in a guarded method
    _without_skills = False  # set while the asker of `loads` has no use for skills, which cost the most to read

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

    def loads(self) -> Sequence[Load]:
        """All that the host loads from the workspace, or fails to. Add a kind with `[*super().loads(), ...]`."""
        found: list[Load] = []
        if self._overrides("files"):
            found += map(loads.of_file, self.files())
        if self._overrides("unread_files"):
            found += [Load("file", path, "ignored", reason) for path, reason in self.unread_files().items()]
        if self._overrides("skills") and not self._without_skills and (skills := self.skills()):
            found += loads.of_skills(skills, self.catalog())
        return found

    def faults(self) -> Sequence[Fault]:
        """What is wrong with the things that it loads, beyond what the rules on files and skills find."""
        return ()

    def files(self) -> Sequence[FileFate]:
        """The files that the host puts before the agent, in load order."""
        return [loads.as_file(it) for it in self._stated("file", "files") if it.fate != "ignored"]

    def unread_files(self) -> Mapping[str, str]:
        """Files that look as if the host loads them, each with the reason why it does not."""
        return {it.path: it.reason or "" for it in self._stated("file", "unread_files") if it.fate == "ignored"}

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
        """The limits on the memory file, if the host loads one from this workspace: by default, its MEMORY.md."""
        fate = next((it for it in self.files() if it.path.rpartition("/")[2].lower() == "memory.md"), None)
        return loads.memory_limit_of(fate) if fate else None

    def memory_warnings(self) -> Sequence[Finding]:
        """What keeps the host's own upkeep of memory from working, short of a cut. memory-size reports them."""
        return ()

    def memory_folders(self) -> Sequence[str]:
        """The absolute paths of the folders outside the workspace in which the host keeps its memory."""
        return ()

    def trust_records(self) -> TrustRecords | None:
        """Which of this workspace's files the host trusts, if it records that. Fixes leave it as it is."""
        return None

    def logs(self) -> Logs | None:
        """What the host has recorded of its work in this workspace, if anything. Asking must be cheap."""
        return None

    def skills(self) -> Sequence[SkillFate]:
        """Every skill file under the host's roots, with position, count and precedence applied."""
        return [loads.as_skill(it) for it in self._stated("skill", "skills")]

    def skill_places(self) -> Mapping[str, SkillFate | None]:
        """Each skill file under the host's roots: its fate if where it lies settles that, None if its content does."""
        return {fate.path: fate if fate.status == "ignored" else None for fate in self.skills()}

    def read_skill(self, document: Document) -> SkillFate:
        """What the host makes of one SKILL.md by its content alone, wherever it lies."""
        if self._overrides("examine_skill") and not self._overrides("read_skill"):
            return self.examine_skill(document).fate(document.path)
        return SkillFate(document.path, "ignored", reason="this host reads no skills")

    def examine_skill(self, document: Document) -> SkillReading:
        """The same in detail: the frontmatter as this host parses it, and each thing that is lost."""
        if self._overrides("read_skill"):
            fate: SkillFate | None = self.read_skill(document)
        else:
            fate = self._skills_by_path.get(document.path)
        if fate and fate.status == "dropped":
            return SkillReading(losses=(SkillLoss("refused", fate.reason or "it gives no reason"),))
        fields = document.frontmatter.tree.value if document.frontmatter.state == "ok" else None
        return SkillReading(fate.name, fate.description, (), fields or {}) if fate else SkillReading()

    def metadata_faults(self, document: Document) -> Sequence[MetadataFault]:
        """What the host ignores or misreads in the metadata of a skill whose frontmatter is valid."""
        return ()

    def catalog(self) -> Catalog | None:
        """The loaded skills against the budget for listing them, if the host has one."""
        return None

    @cached_property
    def _skills_by_path(self) -> Mapping[str, SkillFate]:
        return {fate.path: fate for fate in self.skills()}

    @cached_property
    def _loads(self) -> Sequence[Load]:
        return list(self.loads())

    def _guard(self, blame: Callable[[BaseException], None]) -> None:
        checked.guard(self, Host, blame)

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Host, method)

    def _stated(self, kind: str, method: str) -> list[Load]:
        """What `loads` says of a kind, if the host leaves `method` to be derived from it."""
        is_derived = self._overrides("loads") and not self._overrides(method)
        return [it for it in self._loads if it.kind == kind] if is_derived else []
