"""What the hosts share in reading one SKILL.md."""

from __future__ import annotations

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.answers import SkillLoss, SkillReading

SKILL_FILE = "SKILL.md"
NO_DESCRIPTION = SkillLoss("no-description", "it has no description", key="description")


def dropped(cause: str, reason: str) -> SkillReading:
    return SkillReading(losses=(SkillLoss(cause, reason),))


def unreadable(document: Document, *, strict: bool = False) -> SkillReading | None:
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


def read_strictly(workspace: Workspace, document: Document) -> SkillReading:
    if refused := unreadable(document):
        return refused
    if document.frontmatter.state == "invalid":
        return dropped("invalid-yaml", "the frontmatter is not valid YAML")
    if document.frontmatter.state != "ok":
        return SkillReading(losses=(no_block(document.text),))
    fields = document.frontmatter.tree.value or {}
    name, description = (
        it.strip() if isinstance(it := fields.get(key), str) else "" for key in ("name", "description")
    )
    return SkillReading(
        name or folder_name(workspace, document.path), description, () if description else (NO_DESCRIPTION,), fields
    )


def over_limit(what: str, size: int, limit: int, unit: str = "characters") -> str:
    return f"{what} {size:,} {unit}, and the limit is {limit:,}"


def no_block(text: str) -> SkillLoss:
    unclosed = text.startswith("---")
    return SkillLoss(
        "no-frontmatter", 'the frontmatter lacks its closing "---"' if unclosed else "it has no frontmatter"
    )


def is_plain(document: Document) -> bool:
    """Whether every host finds the same valid block, so that the one strict parse serves them all."""
    frontmatter = document.frontmatter
    return frontmatter.state == "ok" and document.text.find("---", frontmatter.start, frontmatter.end) < 0


def folder_name(workspace: Workspace, path: str) -> str:
    """The name of the folder that holds a file."""
    return path.rpartition("/")[0].rpartition("/")[2] or workspace.root.name


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1")
