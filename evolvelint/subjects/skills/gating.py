"""The gating in a skill's `metadata`: what the author wrote against what OpenClaw reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evolvelint.model import Edit
from evolvelint.subjects.skills.skill import Skill

__all__ = ["gating_faults", "move_metadata_down", "replace_text"]

_NAMESPACES = ("openclaw", "clawdbot")
_FORMER_NAMESPACES = ("moltbot", "clawdis", "clawd", "clawbot", "clawhub", "open-claw", "open_claw")
_REQUIREMENTS = ("bins", "anyBins", "env", "config")
_MISSPELT_REQUIREMENTS = {
    **dict.fromkeys(("bin", "bins", "binary", "binaries"), "bins"),
    **dict.fromkeys(("anybin", "anybins", "any_bins", "any-bins"), "anyBins"),
    **dict.fromkeys(("env", "envs", "envvars", "env_vars"), "env"),
}
_PLATFORMS = ("darwin", "linux", "win32", "aix", "android", "freebsd", "openbsd", "netbsd", "sunos")
_PLATFORM_NAMES = {
    **{name: name for name in _PLATFORMS},
    **dict.fromkeys(("macos", "mac", "osx", "macosx", "mac os", "mac os x", "os x"), "darwin"),
    **dict.fromkeys(("windows", "win", "win64"), "win32"),
    **dict.fromkeys(("ubuntu", "debian"), "linux"),
}
_GATING_KEY = r"\b(requires|os)\W?\s*:"
_UNGATED = "ignore this skill's gating"


class GatingFault(NamedTuple):
    """`effect` completes "OpenClaw ...". `path` leads to the key, and `changes` maps wrong words to right ones."""

    kind: str
    effect: str
    reason: str
    path: tuple[str, ...]
    serious: bool = False
    changes: Mapping[str, str] = {}


def gating_faults(skill: Skill) -> Iterator[GatingFault]:
    """For a skill whose frontmatter is valid."""
    written = skill.frontmatter.get("metadata")
    # A bare `requires` may be meant for any program, so it is a fault only in a skill that OpenClaw reads.
    is_read = "openclaw" in (host.name for host in skill.hosts)
    if is_read and not re.search(_GATING_KEY, str(written)):
        yield from _outside_metadata(skill.frontmatter)
    if not written or not isinstance(written, dict | str):
        return
    if isinstance(written, dict) and not any(isinstance(written.get(name), dict) for name in _NAMESPACES):
        yield from (fault for fault in _misplaced(written) if is_read or fault.kind != "place")
        return
    from evolvelint.hosts.openclaw.skill_parser import Fields, read_manifest

    frontmatter = skill.frontmatter
    text = Fields(skill.document.text[frontmatter.start : frontmatter.end], frontmatter.tree.value).text("metadata")
    namespace = next((name for name in _NAMESPACES if name in written), None)
    if (manifest := read_manifest(text)) is not None:
        yield from _unusable(manifest, ("metadata", namespace or ""))
    elif namespace:
        gated = _has_gating(written[namespace]) if isinstance(written, dict) else bool(re.search(_GATING_KEY, written))
        reason = "it reads `metadata` as JSON5, and from the key's own line if the value begins there"
        yield GatingFault("syntax", _UNGATED if gated else "ignore this skill's metadata", reason, ("metadata",), gated)


def move_metadata_down(skill: Skill) -> Sequence[Edit]:
    """On a line of its own, a mapping in braces is read as YAML, whole."""
    root = skill.frontmatter.tree.root
    pair = root.pair("metadata") if root and not root.style else None
    if not pair or pair[1].style != "flow":
        return ()
    return [Edit(skill.path, pair[0].end, pair[1].start, f":{skill.document.newline}  ")]


def replace_text(skill: Skill, path: Sequence[str], changes: Mapping[str, str]) -> Sequence[Edit]:
    """The edits that change these words in the list, or the comma-separated text, at `path`."""
    root, text, edits = skill.frontmatter.tree.root, skill.document.text, []
    node = root.find(*path) if root else None
    for item in (node.children or [node]) if node else ():
        position = item.start
        for word in (part.strip() for part in item.text.split(",")):
            if (position := text.find(word, position, item.end)) < 0:
                break
            edits += [Edit(skill.path, position, position + len(word), changes[word])] if word in changes else []
            position += len(word)
    return edits


def _has_gating(manifest: Any) -> bool:
    if not isinstance(manifest, dict):
        return False
    requires = manifest.get("requires")
    return bool(manifest.get("os") or (isinstance(requires, dict) and any(map(requires.get, _REQUIREMENTS))))


def _misplaced(metadata: Mapping[str, Any]) -> Iterator[GatingFault]:
    for name, manifest in metadata.items():
        if name.lower() in (*_NAMESPACES, *_FORMER_NAMESPACES) and _has_gating(manifest):
            reason = f"it stands under `{name}`, and only `openclaw` is read"
            changes = {} if "openclaw" in metadata else {name: "openclaw"}
            yield GatingFault("key", _UNGATED, reason, ("metadata", name), changes=changes)
            return
    if _has_gating({"requires": metadata.get("requires")}):
        reason = "`requires` stands directly under `metadata`, not under `openclaw`"
        yield GatingFault("place", _UNGATED, reason, ("metadata", "requires"))


def _outside_metadata(fields: Mapping[str, Any]) -> Iterator[GatingFault]:
    manifests = {name: fields.get(name) for name in _NAMESPACES} | {"requires": {"requires": fields.get("requires")}}
    if key := next((key for key, manifest in manifests.items() if _has_gating(manifest)), None):
        yield GatingFault("place", _UNGATED, f"`{key}` stands outside `metadata`", (key,))


def _unusable(manifest: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[GatingFault]:
    if platforms := _names(manifest.get("os")):
        yield from _wrong_platforms(platforms, (*path, "os"))
    requires, path = manifest.get("requires"), (*path, "requires")
    if not isinstance(requires, dict):
        if requires:
            yield GatingFault("shape", _UNGATED, "`requires` is not a mapping of `bins`, `env` and the like", path)
        return
    for key, value in requires.items():
        if key not in _REQUIREMENTS:
            if value and (meant := _MISSPELT_REQUIREMENTS.get(key.lower())) and meant not in requires:
                reason = f"it reads `{meant}`, not `{key}`"
                yield GatingFault("key", "ignore a requirement", reason, (*path, key), changes={key: meant})
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            reason = f"`{key}` holds mappings, where it takes names"
            never = manifest.get("always") is not True and (
                key != "anyBins" or not any(isinstance(it, str) for it in value)
            )
            yield GatingFault("shape", "hide this skill everywhere" if never else _UNGATED, reason, (*path, key), never)
        elif isinstance(value, dict) and value:
            yield GatingFault("shape", "ignore a requirement", f"`{key}` is a mapping, not a list", (*path, key))


def _wrong_platforms(platforms: list[str], path: tuple[str, ...]) -> Iterator[GatingFault]:
    wrong = [name for name in platforms if name not in _PLATFORMS]
    meant = {name: _PLATFORM_NAMES[name.lower()] for name in wrong if name.lower() in _PLATFORM_NAMES}
    changes = {name: right for name, right in meant.items() if right not in platforms}
    nowhere = len(wrong) == len(platforms)
    if changes or nowhere:
        name = next(iter(changes), wrong[0])
        effect = "hide this skill everywhere" if nowhere else f'hide this skill on "{name}"'
        known = f'"{changes[name]}"' if changes else '"darwin", "linux" and "win32"'
        yield GatingFault("platform", effect, f'`os` says "{name}", but it knows {known}', path, nowhere, changes)


def _names(value: Any) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else ()
    return [name for item in listed if (name := str(item).strip())]
