"""Which skills Claude Code loads. Where frontmatter fails it goes on without, and lists a line of the body."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from evolvelint.engine.workspace import Workspace
from evolvelint.formats import yaml_edit
from evolvelint.formats.document import Document, utf16_units
from evolvelint.formats.yaml_tree import parse_block, under_indented
from evolvelint.hosts.answers import SkillLoss, SkillReading
from evolvelint.hosts.base import Host, SkillFate
from evolvelint.hosts.skill_files import Places, files_under, ignored, misnamed, once, project_roots, too_deep
from evolvelint.hosts.skill_reading import NO_DESCRIPTION, dropped, folder_name, is_plain, no_block, over_limit
from evolvelint.hosts.text import JS_SPACE, head_of

_ROOT = ".claude/skills"
_LISTS_BODY = "list the first line of the body as the description"
_IGNORES_ALL = "ignore all the frontmatter"
_BODY_LINE_CHARS = 100


def examine(host: Host, document: Document) -> SkillReading:
    if not document.readable:
        return dropped("unreadable", f"the file {document.problem}")
    name = folder_name(host.workspace, document.path)
    if document.encoding.startswith("utf-16"):
        loss = SkillLoss("encoding", "the file is UTF-16, not UTF-8", "list a garbled description", fatal=False)
        return SkillReading(name, _first_line(document.data[:2000].decode("utf-8", "replace")), (loss,))
    fields, body_start, losses = parse_frontmatter(document)
    value = fields.get("description")
    description = value.strip(JS_SPACE) if isinstance(value, str) else _scalar_text(value)
    if not description:
        if not losses or losses[0].cause == "dashes":
            losses += (NO_DESCRIPTION._replace(effect=_LISTS_BODY, fatal=False),)
        return SkillReading(name, _first_line(document.text[body_start:]), losses, fields)
    if (size := utf16_units(listed_text(description, fields))) > (limit := host.limit("skill_description_chars")):
        what = "the description and `when_to_use` have" if fields.get("when_to_use") else "the description has"
        reason = over_limit(what, size, limit)
        losses += (SkillLoss("description-cap", reason, "cut the description", "description", fatal=False),)
    return SkillReading(name, description, losses, fields)


@once
def places(host: Host) -> Places:
    workspace, depth = host.workspace, host.limit("skill_depth")
    roots = project_roots(workspace, _ROOT) if "claude-code" in workspace.kinds else []
    return {path: _place(workspace, root, path, depth) for root in roots for path in files_under(workspace, root)}


def _place(workspace: Workspace, root: str, path: str, depth: int) -> SkillFate | None:
    if path.lower() == f"{root}/skill.md".lower():
        return ignored(path, "no-folder", f'it lies directly in "{root}", not in a folder of its own')
    # A plugin that lies among the skills is loaded as one.
    plugin = f"{root}/{path[len(root) + 1 :].partition('/')[0]}"
    if path.startswith(f"{plugin}/skills/") and workspace.exists(f"{plugin}/.claude-plugin/plugin.json"):
        root = f"{plugin}/skills"
    return too_deep(root, path, depth) or misnamed(path)


def parse_frontmatter(document: Document) -> tuple[Mapping[str, Any], int, tuple[SkillLoss, ...]]:
    """The fields, where the body starts, and what was lost on the way."""
    frontmatter, text = document.frontmatter, document.text
    if is_plain(document):
        return frontmatter.tree.value or {}, frontmatter.body_start, ()
    opener = re.match(r"---\s*\n", text)
    # The block ends at the next three dashes, even in the middle of a line.
    if not opener or (end := text.find("---", opener.end())) < 0:
        return {}, 0, (no_block(text)._replace(effect=_LISTS_BODY, fatal=False),)
    block = text[opener.end() : end]
    fields = _load(block)
    if fields is None:
        fields = _load(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), _with_values_quoted(block)))
    losses: tuple[SkillLoss, ...] = ()
    if frontmatter.state == "ok" and fields != (frontmatter.tree.value or {}):
        effect = _IGNORES_ALL if fields is None else "lose what follows"
        losses = (SkillLoss("dashes", '"---" ends the frontmatter early', effect, fatal=False),)
    elif fields is None:
        losses = (SkillLoss("invalid-yaml", "the frontmatter is not valid YAML", _IGNORES_ALL, fatal=False),)
    return fields or {}, end + len("---"), losses


def _load(block: str) -> Mapping[str, Any] | None:
    """A key that is given twice keeps its last value."""
    tree = parse_block(block)
    if tree.error or (tree.root and (tree.root.kind != "map" or under_indented(block, tree.root) is not None)):
        return None
    return tree.value or {}


def _with_values_quoted(block: str) -> str:
    """Every top-level value with YAML's punctuation is quoted, sound or not, which breaks one that spans lines."""
    lines = block.split("\n")
    for index, line in enumerate(lines):
        entry = re.fullmatch(r"([A-Za-z_-]++):\s++(\S.*?)(\r?)", line)
        if entry and _is_quoted_on_retry(value := entry[2]):
            if entry[3] and _stops_the_retry(value):
                return block
            lines[index] = f"{entry[1]}: {yaml_edit.quoted(value)}"
    return "\n".join(lines)


def _is_quoted_on_retry(value: str) -> bool:
    if not re.search(r"[{}\[\]*&#!|>%@`]|: |^,", value) or re.fullmatch(r"""(["']).*\1(\s+#.*)?""", value):
        return False
    return not (value.startswith("[") and value.endswith("]") and not parse_block(value).error)


def _stops_the_retry(value: str) -> bool:
    """In a file with CRLF, a value that YAML may give a meaning of its own does."""
    if value.startswith("{"):
        return "}" not in value or not parse_block(value).error
    return value[0] in "|>&!#\"'" or " #" in value or (value.startswith("[") and not value.endswith("]"))


def _scalar_text(value: object) -> str:
    return str(value).lower().removesuffix(".0") if isinstance(value, int | float) else ""


def listed_text(description: str, fields: Mapping[str, Any]) -> str:
    return f"{description} - {fields['when_to_use']}" if fields.get("when_to_use") else description


def _first_line(body: str) -> str:
    line = body.lstrip(JS_SPACE).partition("\n")[0].strip(JS_SPACE)
    line = re.sub(r"[\x00-\x1f]+", " ", re.sub(r"^#+\s+", "", line[: 10 * _BODY_LINE_CHARS]))
    return (line or "Skill") if utf16_units(line) <= _BODY_LINE_CHARS else head_of(line, _BODY_LINE_CHARS - 3) + "..."
