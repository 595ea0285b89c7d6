"""What a built-in host makes of one SKILL.md by its content."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.base import SkillFate

SKILL_FILE = "SKILL.md"


class Loss(NamedTuple):
    """Something of a skill that does not reach the agent.

    `cause` is a short code for rules. `effect` completes "the hosts ...", and `key` is the key at fault.
    """

    cause: str
    reason: str
    effect: str = "drop this skill"
    key: str | None = None
    fatal: bool = True


NO_DESCRIPTION = Loss("no-description", "it has no description", key="description")


class Reading(NamedTuple):
    """`fields` holds the frontmatter as this host parsed it."""

    name: str | None = None
    description: str | None = None
    losses: tuple[Loss, ...] = ()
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


def dropped(cause: str, reason: str) -> Reading:
    return Reading(losses=(Loss(cause, reason),))


def unreadable(document: Document, *, strict: bool = False) -> Reading | None:
    """The end of a file that cannot be read as UTF-8. A `strict` reader also stops at a bad byte or a BOM."""
    if not document.readable:
        return dropped("unreadable", f"the file {document.problem}")
    if document.encoding.startswith("utf-16"):
        return dropped("encoding", "the file is UTF-16, not UTF-8")
    if strict and document.problem:
        return dropped("encoding", f"the file {document.problem}")
    if strict and document.encoding != "utf-8":
        return dropped("encoding", "the file starts with a byte order mark (BOM)")
    return None


def over_limit(what: str, size: int, limit: int, unit: str = "characters") -> str:
    return f"{what} {size:,} {unit}, and the limit is {limit:,}"


def no_block(text: str) -> Loss:
    unclosed = text.startswith("---")
    return Loss("no-frontmatter", 'the frontmatter lacks its closing "---"' if unclosed else "it has no frontmatter")


def is_plain(document: Document) -> bool:
    """Whether every host finds the same valid block, so that the one strict parse serves them all."""
    frontmatter = document.frontmatter
    return frontmatter.state == "ok" and document.text.find("---", frontmatter.start, frontmatter.end) < 0


def folder_name(workspace: Workspace, path: str) -> str:
    """The name of the folder that holds a file."""
    return path.rpartition("/")[0].rpartition("/")[2] or workspace.root.name


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1")
