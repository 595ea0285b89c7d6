"""Which skills Codex loads. It reads `name`, `description` and `metadata`, and tries once more with values quoted."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.formats.yaml_escapes import escaped_pairs
from evolvelint.formats.yaml_tree import Node, parse_block
from evolvelint.hosts.answers import SkillLoss, SkillReading
from evolvelint.hosts.base import Host, SkillFate
from evolvelint.hosts.skill_files import (
    Places,
    files_under,
    ignored,
    in_hidden_folder,
    is_link,
    misnamed,
    once,
    project_roots,
    too_deep,
)
from evolvelint.hosts.skill_reading import NO_DESCRIPTION, folder_name, is_plain, no_block, over_limit, unreadable

ROOTS = (".agents/skills", ".codex/skills")
_TYPED_KEYS = {"name": "name", "description": "no-description", "metadata": "metadata"}  # each with its cause
_ESCAPE = SkillLoss("escape", 'a character is written as two "\\u" escapes, which its YAML parser refuses')


def examine(host: Host, document: Document) -> SkillReading:
    if refused := unreadable(document, strict=True):
        return refused
    root = document.frontmatter.tree.root
    if not is_plain(document) or (losses := _wrong_types(root)) or any(escaped_pairs(document.text, root)):
        if isinstance(parsed := _parse(document.text), SkillLoss):
            return SkillReading(losses=(parsed,))
        root, losses = parsed, _wrong_types(parsed)
    nodes = {key: pair[1] for key in ("name", "description") if (pair := root.pair(key))} if root else {}
    name = _one_line(nodes.get("name")) or folder_name(host.workspace, document.path)
    description = _one_line(nodes.get("description"))
    if len(name) > (limit := host.limit("skill_name_chars")):
        losses.append(SkillLoss("name", over_limit("the name has", len(name), limit), key="name"))
    if not description and not any(loss.key == "description" for loss in losses):
        losses.append(NO_DESCRIPTION)
    elif len(description) > (limit := host.limit("skill_description_chars")):
        reason = over_limit("the description has", len(description), limit)
        losses.append(SkillLoss("description-cap", reason, "cut the description", "description", fatal=False))
    return SkillReading(name, description, tuple(losses), root.value if root else {})


@once
def places(host: Host) -> Places:
    workspace = host.workspace
    roots = project_roots(workspace, *ROOTS) if "codex" in workspace.kinds else []
    placed = (place(host, workspace, root, files_under(workspace, root, vendored=True)) for root in roots)
    return {path: fate for found in placed for path, fate in found.items()}


def place(host: Host, view: Workspace, root: str, paths: Sequence[str]) -> Places:
    depth, most = host.limit("skill_depth"), host.limit("skill_folders_per_root")
    searched, found = 0, {}
    # Nearer folders are searched first. Only those with a skill are counted here, so the limit may come sooner.
    for path in sorted(paths, key=lambda path: path.count("/")):
        fate = in_hidden_folder(root, path) or too_deep(root, path, depth) or misnamed(path)
        if not fate and is_link(view, path):
            fate = SkillFate(path, "dropped", reason="the file is a link", cause="link")
        searched += not fate
        if not fate and searched > most:
            fate = ignored(path, "count", f'only the first {most:,} folders in "{root}" are searched')
        found[path] = fate
    return found


def _parse(text: str) -> Node | SkillLoss | None:
    opener = re.match(r"[^\S\n]*+---[^\S\n]*+\n", text)
    if not opener or not (closer := re.compile(r"(?m)^[^\S\n]*+---[^\S\n]*+$").search(text, opener.end())):
        return no_block(text)
    block = text[opener.end() : closer.start()].replace("\r\n", "\n")
    tree = parse_block(block)
    escape = next(escaped_pairs(block, tree.root), None)
    if tree.error or escape or _wrong_types(tree.root):
        retried = parse_block(again := "\n".join(_with_values_quoted(block)))
        is_refused = retried.error or any(escaped_pairs(again, retried.root))
        if not (is_refused or _wrong_types(retried.root)) or (tree.error and not is_refused):
            tree = retried
        elif tree.error:
            return SkillLoss("invalid-yaml", f"the frontmatter is not valid YAML: {tree.error.message}")
        elif escape:
            return _ESCAPE
    if tree.root and tree.root.kind != "map":
        return SkillLoss("invalid-yaml", "the frontmatter is not a mapping")
    keys = [key.text for key, _ in tree.root.pairs] if tree.root else []
    if twice := next((key for key in _TYPED_KEYS if keys.count(key) > 1), None):
        return SkillLoss("invalid-yaml", f"`{twice}` is given twice")
    return tree.root


def _with_values_quoted(block: str) -> Iterator[str]:
    """Every one-line value that holds ": " is quoted, sound or not, and so is one that starts badly."""
    pair = re.compile(r"([^:]++:\s++)([^\s#]\S*+(?:\s++[^\s#]\S*+)*+)(.*)")
    block_scalar = None
    for line in block.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        if block_scalar is not None and (indent > block_scalar or not line.strip()):
            yield line
            continue
        match = pair.fullmatch(line)
        value = match[2] if match else "'"
        block_scalar = indent if value[0] in "|>" else None
        starts_badly = value[0] in "[{@`" and parse_block(value).error
        if match and value[0] not in "|>\"'" and (starts_badly or re.search(r":\s", value)):
            yield "{}'{}'{}".format(match[1], value.replace("'", "''"), match[3])
        else:
            yield line


def _wrong_types(root: Node | None) -> list[SkillLoss]:
    losses = []
    for key, cause in _TYPED_KEYS.items():
        kind, named = ("map", "a mapping") if key == "metadata" else ("scalar", "text")
        # `metadata:` alone passes for an empty mapping, but `metadata: null` does not.
        if root and (pair := root.pair(key)) and pair[1].kind != kind and (pair[1].text or pair[1].value is not None):
            losses.append(SkillLoss(cause, f"`{key}` is not {named}", key=key))
    return losses


def _one_line(node: Node | None) -> str:
    return " ".join(node.text.split()) if node and node.value is not None else ""
