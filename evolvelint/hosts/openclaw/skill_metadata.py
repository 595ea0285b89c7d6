"""The gating in a skill's `metadata`: what the author wrote against what OpenClaw reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evolvelint.formats.document import Document
from evolvelint.hosts.answers import MetadataFault
from evolvelint.hosts.openclaw import skill_parser

_NAMESPACES = ("openclaw", "clawdbot")
_FORMER_NAMESPACES = ("moltbot", "clawdis", "clawd", "clawbot", "clawhub", "open-claw", "open_claw")
_REQUIREMENTS = ("bins", "anyBins", "env", "config")
_MISSPELT_REQUIREMENTS = {
    **dict.fromkeys(("bin", "bins", "binary", "binaries"), "bins"),
    **dict.fromkeys(("anybin", "anybins", "any_bins", "any-bins"), "anyBins"),
    **dict.fromkeys(("env", "envs", "envvars", "env_vars"), "env"),
}
_PLATFORMS = ("darwin", "linux", "win32", "aix", "android", "freebsd", "openbsd", "netbsd", "sunos")
_USUAL_PLATFORMS = {"darwin", "linux", "win32"}  # a list of all three holds nothing back
_PLATFORM_NAMES = {
    **{name: name for name in _PLATFORMS},
    **dict.fromkeys(("macos", "mac", "osx", "macosx", "mac os", "mac os x", "os x"), "darwin"),
    **dict.fromkeys(("windows", "win", "win64"), "win32"),
    **dict.fromkeys(("ubuntu", "debian"), "linux"),
}
_GATING_KEY = r"\b(requires|os)\W?\s*:"
_UNGATED = "ignore this skill's gating"
_PROPOSAL = 'write it as {"openclaw": {"os": ["darwin"], "requires": {"bins": ["jq"], "env": ["TOKEN"]}}}'


def faults(document: Document) -> list[MetadataFault]:
    return [fault._replace(proposal=_PROPOSAL) for fault in _faults(document)]


def _faults(document: Document) -> Iterator[MetadataFault]:
    frontmatter = document.frontmatter
    written = frontmatter.get("metadata")
    if not frontmatter.keys().isdisjoint((*_NAMESPACES, "requires")) and not re.search(_GATING_KEY, str(written)):
        yield from _outside_metadata(frontmatter)
    if not written or not isinstance(written, dict | str):
        return
    if isinstance(written, dict) and not any(isinstance(written.get(name), dict) for name in _NAMESPACES):
        yield from _misplaced(written)
        return
    block = document.text[frontmatter.start : frontmatter.end]
    text = skill_parser.Fields(block, frontmatter.tree.value).text("metadata")
    namespace = next((name for name in _NAMESPACES if name in written), None)
    if (manifest := skill_parser.read_manifest(text)) is not None:
        yield from _unusable(manifest, ("metadata", namespace or ""))
    elif namespace:
        gated = _has_gating(written[namespace]) if isinstance(written, dict) else bool(re.search(_GATING_KEY, written))
        reason = "it reads `metadata` as JSON5, and from the key's own line if the value begins there"
        effect = _UNGATED if gated else "ignore this skill's metadata"
        yield MetadataFault("syntax", effect, reason, ("metadata",), gated)


def _has_gating(manifest: Any) -> bool:
    if not isinstance(manifest, dict):
        return False
    requires = manifest.get("requires")
    limits_systems = manifest.get("os") and not _USUAL_PLATFORMS.issubset(_names(manifest["os"]))
    return bool(limits_systems or (isinstance(requires, dict) and any(map(requires.get, _REQUIREMENTS))))


def _misplaced(metadata: Mapping[str, Any]) -> Iterator[MetadataFault]:
    for name, manifest in metadata.items():
        if name.lower() in (*_NAMESPACES, *_FORMER_NAMESPACES) and _has_gating(manifest):
            reason = f"it stands under `{name}`, and only `openclaw` is read"
            changes = {} if "openclaw" in metadata else {name: "openclaw"}
            yield MetadataFault("key", _UNGATED, reason, ("metadata", name), changes=changes)
            return
    if _has_gating({"requires": metadata.get("requires")}):
        reason = "`requires` stands directly under `metadata`, not under `openclaw`"
        yield MetadataFault("place", _UNGATED, reason, ("metadata", "requires"))


def _outside_metadata(fields: Mapping[str, Any]) -> Iterator[MetadataFault]:
    manifests = {name: fields.get(name) for name in _NAMESPACES} | {"requires": {"requires": fields.get("requires")}}
    if key := next((key for key, manifest in manifests.items() if _has_gating(manifest)), None):
        yield MetadataFault("place", _UNGATED, f"`{key}` stands outside `metadata`", (key,))


def _unusable(manifest: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[MetadataFault]:
    if platforms := _names(manifest.get("os")):
        yield from _wrong_platforms(platforms, (*path, "os"))
    requires, path = manifest.get("requires"), (*path, "requires")
    if not isinstance(requires, dict):
        if requires:
            yield MetadataFault("shape", _UNGATED, "`requires` is not a mapping of `bins`, `env` and the like", path)
        return
    for key, value in requires.items():
        if key not in _REQUIREMENTS:
            if value and (meant := _MISSPELT_REQUIREMENTS.get(key.lower())) and meant not in requires:
                reason = f"it reads `{meant}`, not `{key}`"
                yield MetadataFault("key", "ignore a requirement", reason, (*path, key), changes={key: meant})
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            reason = f"`{key}` holds mappings, where it takes names"
            never = manifest.get("always") is not True and (
                key != "anyBins" or not any(isinstance(it, str) for it in value)
            )
            yield MetadataFault(
                "shape", "hide this skill everywhere" if never else _UNGATED, reason, (*path, key), never
            )
        elif isinstance(value, dict) and not all(str(it).lower().startswith("optional") for it in value.values()):
            yield MetadataFault("shape", "ignore a requirement", f"`{key}` is a mapping, not a list", (*path, key))


def _wrong_platforms(platforms: list[str], path: tuple[str, ...]) -> Iterator[MetadataFault]:
    wrong = [name for name in platforms if name not in _PLATFORMS]
    meant = {name: _PLATFORM_NAMES[name.lower()] for name in wrong if name.lower() in _PLATFORM_NAMES}
    changes = {name: right for name, right in meant.items() if right not in platforms}
    nowhere = len(wrong) == len(platforms)
    if changes or nowhere:
        name = next(iter(changes), wrong[0])
        effect = "hide this skill everywhere" if nowhere else f'hide this skill on "{name}"'
        known = f'"{changes[name]}"' if changes else '"darwin", "linux" and "win32"'
        yield MetadataFault("platform", effect, f'`os` says "{name}", but it knows {known}', path, nowhere, changes)


def _names(value: Any) -> list[str]:
    listed = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else ()
    return [name for item in listed if (name := str(item).strip())]
