"""Says what an AI agent's workspace has lost, and repairs it without losing a byte."""

# Only modules that Python has already loaded: under `python -m`, the working folder is still on the path here.
import os

from evolvelint.lazy import on_first_use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from evolvelint.api import check, fix, open_workspace, recall, undo
    from evolvelint.engine.catalogue import Catalogue, Command, Family
    from evolvelint.engine.config import Config
    from evolvelint.engine.declarations import fixer, fixture, rule, source
    from evolvelint.engine.git import Git
    from evolvelint.engine.kinds import Kind
    from evolvelint.engine.workspace import Workspace
    from evolvelint.fixing.fix import Fix
    from evolvelint.fixing.hooks import Commit, Undo
    from evolvelint.fixing.undo import UndoResult
    from evolvelint.formats.data_file import DataError, DataFile
    from evolvelint.formats.document import Document
    from evolvelint.formats.frontmatter import Frontmatter
    from evolvelint.formats.markdown import Section
    from evolvelint.hookspecs import hookimpl
    from evolvelint.hosts.answers import (
        Budget,
        Catalog,
        Fault,
        FileFate,
        Limit,
        Load,
        MemoryLimit,
        MetadataFault,
        Repair,
        SkillFate,
        SkillLoss,
        SkillReading,
    )
    from evolvelint.hosts.base import Host
    from evolvelint.hosts.skill_host import SkillHost
    from evolvelint.model import (
        Append,
        CannotRun,
        Create,
        Edit,
        Finding,
        Move,
        Operation,
        Skip,
        Span,
        Summary,
        UsageError,
    )
    from evolvelint.reports.result import Result
    from evolvelint.search.hits import Hit
    from evolvelint.subjects.skills.skill import Skill

__version__ = "0.2.0"

__all__ = [
    "Append",
    "Budget",
    "CannotRun",
    "Catalog",
    "Catalogue",
    "Command",
    "Commit",
    "Config",
    "Create",
    "DataError",
    "DataFile",
    "Document",
    "Edit",
    "Family",
    "Fault",
    "FileFate",
    "Finding",
    "Fix",
    "Frontmatter",
    "Git",
    "Hit",
    "Host",
    "Kind",
    "Limit",
    "Load",
    "MemoryLimit",
    "MetadataFault",
    "Move",
    "Operation",
    "Repair",
    "Result",
    "Section",
    "Skill",
    "SkillFate",
    "SkillHost",
    "SkillLoss",
    "SkillReading",
    "Skip",
    "Span",
    "Summary",
    "Undo",
    "UndoResult",
    "UsageError",
    "Workspace",
    "check",
    "fix",
    "fixer",
    "fixture",
    "hookimpl",
    "open_workspace",
    "recall",
    "rule",
    "source",
    "undo",
]

# Imported on first use, so that a run pays only for what it needs.
_HOMES = {
    "api": ("check", "fix", "open_workspace", "recall", "undo"),
    "engine.catalogue": ("Catalogue", "Command", "Family"),
    "engine.kinds": ("Kind",),
    "engine.config": ("Config",),
    "engine.declarations": ("fixer", "fixture", "rule", "source"),
    "engine.git": ("Git",),
    "engine.workspace": ("Workspace",),
    "fixing.fix": ("Fix",),
    "fixing.hooks": ("Commit", "Undo"),
    "fixing.undo": ("UndoResult",),
    "formats.data_file": ("DataError", "DataFile"),
    "formats.markdown": ("Section",),
    "formats.document": ("Document",),
    "formats.frontmatter": ("Frontmatter",),
    "hookspecs": ("hookimpl",),
    "hosts.answers": (
        "Budget",
        "Catalog",
        "Fault",
        "FileFate",
        "Limit",
        "Load",
        "MemoryLimit",
        "MetadataFault",
        "Repair",
        "SkillFate",
        "SkillLoss",
        "SkillReading",
    ),
    "hosts.base": ("Host",),
    "hosts.skill_host": ("SkillHost",),
    "model": (
        "Append",
        "CannotRun",
        "Create",
        "Edit",
        "Finding",
        "Move",
        "Operation",
        "Skip",
        "Span",
        "Summary",
        "UsageError",
    ),
    "reports.result": ("Result",),
    "search.hits": ("Hit",),
    "subjects.skills.skill": ("Skill",),
}

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, {name: module for module, names in _HOMES.items() for name in names})

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

    # In a bare checkout, rules/ and fixers/ lie beside the package instead of inside it.
    if not os.path.isdir(os.path.join(__path__[0], "rules")):
        __path__.append(os.path.dirname(__path__[0]))
