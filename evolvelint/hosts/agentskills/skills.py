"""Which skills the Agent Skills specification, as its reference validator applies it, takes for valid."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from evolvelint.formats.document import Document
from evolvelint.formats.yaml_tree import Node, parse_yaml
from evolvelint.hosts.answers import SkillLoss, SkillReading
from evolvelint.hosts.base import Host, SkillFate
from evolvelint.hosts.skill_files import Places, files_under, listed_files, once, too_deep
from evolvelint.hosts.skill_reading import (
    NO_DESCRIPTION,
    SKILL_FILE,
    folder_name,
    is_plain,
    no_block,
    over_limit,
    unreadable,
)

_ROOT = ".agents/skills"
_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")


def examine(host: Host, document: Document) -> SkillReading:
    reading = unreadable(document, strict=True) or _validate(host, document)
    return reading._replace(losses=tuple(loss._replace(effect="refuse this skill") for loss in reading.losses))


@once
def places(host: Host) -> Places:
    """The spec names no root of its own, so only the shared one that it advises has a rule of position."""
    paths = (path for path in files_under(host.workspace, _ROOT) if path.endswith((SKILL_FILE, "skill.md")))
    return {path: too_deep(_ROOT, path, host.limit("skill_depth")) for path in paths}


def skills(host: Host) -> Sequence[SkillFate]:
    workspace = host.workspace
    found = {**dict.fromkeys(listed_files(workspace)), **places(host)}
    return [fate or host.read_skill(workspace.read(path)) for path, fate in sorted(found.items())]


def _validate(host: Host, document: Document) -> SkillReading:
    text, tree = document.text, document.frontmatter.tree
    if not is_plain(document):
        if not text.startswith("---") or (end := text.find("---", 3)) < 0:
            return SkillReading(losses=(no_block(text),))
        tree = parse_yaml(text[3:end], 3)
        if not tree.root or tree.root.kind != "map" or tree.duplicates:
            cause = "dashes" if document.frontmatter.state == "ok" else "invalid-yaml"
            return SkillReading(losses=(SkillLoss(cause, "the frontmatter is not valid YAML"),))
    nodes = {key.text: value for key, value in tree.root.pairs} if tree.root else {}
    name, description = (nodes[key].text.strip() if key in nodes else "" for key in ("name", "description"))
    losses = [*_name_losses(host, name, folder_name(host.workspace, document.path)), *_key_losses(host, nodes)]
    if not description:
        losses.append(NO_DESCRIPTION)
    elif len(description) > (limit := host.limit("skill_description_chars")):
        reason = over_limit("the description has", len(description), limit)
        losses.append(SkillLoss("description-cap", reason, key="description"))
    return SkillReading(name, description, tuple(losses), tree.value or {})


def _name_losses(host: Host, name: str, folder: str) -> Iterator[SkillLoss]:
    name, limit = normalize("NFKC", name), host.limit("skill_name_chars")
    if not name:
        yield SkillLoss("name", "it has no name", key="name")
    elif len(name) > limit:
        yield SkillLoss("name", over_limit("the name has", len(name), limit), key="name")
    elif name != name.lower() or not re.fullmatch(r"[^\W_]++(-[^\W_]++)*+", name):
        yield SkillLoss("name", f'the name "{name}" is not lower-case words joined by single hyphens', key="name")
    elif name != normalize("NFKC", folder):
        yield SkillLoss("name", f'the name "{name}" differs from the folder\'s, "{folder}"', key="name")


def _key_losses(host: Host, nodes: dict[str, Node]) -> Iterator[SkillLoss]:
    if unknown := [key for key in nodes if key not in _KEYS]:
        listed = ", ".join(f"`{key}`" for key in unknown)
        yield SkillLoss("unknown-key", f"keys of one's own belong under `metadata`: {listed}", key=unknown[0])
    for key, node in nodes.items():
        if key in _KEYS and key != "description" and _has_flow(node):
            yield SkillLoss(
                "flow-style", f"`{key}` is written with brackets, which its validator does not read", key=key
            )
    limit = host.limit("skill_compatibility_chars")
    if (note := nodes.get("compatibility")) and (note.kind != "scalar" or len(note.text) > limit):
        yield SkillLoss(
            "compatibility", f"`compatibility` is not a text of at most {limit} characters", key="compatibility"
        )


def _has_flow(node: Node) -> bool:
    return node.style == "flow" or (not node.style and any(map(_has_flow, node.children)))
