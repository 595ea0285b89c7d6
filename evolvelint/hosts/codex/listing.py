"""Codex's list of skills: its own first, then the project's, then those of the home and of plugins."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from evolvelint import portable
from evolvelint.hosts import manual_only
from evolvelint.hosts.base import Catalog, Host, SkillFate
from evolvelint.hosts.codex import skill_policy
from evolvelint.hosts.codex.config import codex_home, folders_down, user_config, value_at, workspace_config
from evolvelint.hosts.codex.skills import ROOTS, place
from evolvelint.hosts.skill_files import every_file_under, ignored, once
from evolvelint.hosts.surroundings import in_home, shortened, view_of

_TOKEN_BYTES = 4
_SHARE_OF_WINDOW = 0.02
_SYSTEM_SKILLS = ("imagegen", "openai-docs", "skill-creator", "skill-installer")
_FREE_ROOT_CHARS = 120  # measured: this much of the table of roots is not charged


class _Root(NamedTuple):
    path: str
    shown: str  # the folder that the list gives an alias to
    prefix: str = ""


class _Entry(NamedTuple):
    name: str
    path: str
    root: _Root


def list_budget(host: Host) -> int | None:
    """What the config gives the list, at four characters to a token."""
    config = workspace_config(host)
    window = config.number("model_context_window") or 0
    return (config.number("skills", "max_context_tokens") or int(window * _SHARE_OF_WINDOW)) * _TOKEN_BYTES or None


def installed_fates(host: Host, skills: Sequence[SkillFate]) -> list[SkillFate]:
    return [_settled(host, fate) if fate.status == "loaded" else fate for fate in skills]


def catalog(host: Host) -> Catalog | None:
    """By default the list holds names and paths alone, so over budget skills are left out."""
    seen: set[str] = set()
    project = [posixpath.join(folder, root) for folder in ("", *folders_down(host)) for root in ROOTS]
    home = codex_home(host)
    personal = filter(None, (home and posixpath.normpath(f"{home}/skills"), in_home(host, ".agents/skills")))
    listed = sorted(_listed(host, (_Root(it, it) for it in project), seen))
    listed += sorted(_listed(host, [*(_Root(it, it) for it in personal), *_plugin_roots(host)], seen))
    if not listed:
        return None
    system = _system_skills(host)
    # Each root is named once, with an alias for the lines of its skills.
    roots = {portable.normpath(host.workspace.root / entry.root.shown) for entry in (*system, *listed)}
    table = sum(_cost(f"- `r1` = `{root}`") for root in roots)
    fixed = max(table - _FREE_ROOT_CHARS, 0) + sum(map(_line_cost, system))
    sizes = list(map(_line_cost, listed))
    paths, limit = tuple(shortened(host, entry.path) for entry in listed), host.limit("skill_catalog_chars")
    kept = bisect_right(list(accumulate(sizes)), limit - fixed)
    return Catalog(fixed + sum(sizes), limit, omitted=paths[kept:], entries=tuple(zip(paths, sizes, strict=True)))


def _listed(host: Host, roots: Iterable[_Root], seen: set[str]) -> Iterator[_Entry]:
    for root in roots:
        view = view_of(host.workspace, root.path)
        for path, refused in place(host, view, root.path, every_file_under(view, root.path)).items():
            if refused or (real := portable.realpath(view.root / path)) in seen:
                continue
            seen.add(real)
            fate = host.read_skill(view.read(path))
            name = f"{root.prefix}{fate.name}"
            if fate.status == "loaded" and not _is_disabled(host, path, name) and not _is_explicit_only(host, path):
                yield _Entry(name, path, root)


def _system_skills(host: Host) -> list[_Entry]:
    """Codex unpacks these into its home at every start, so they count even where they are not there yet."""
    if user_config(host).get("skills", "bundled", "enabled") is False:
        return []
    folder = f"{codex_home(host) or '/.codex'}/skills/.system"
    entries = (_Entry(name, f"{folder}/{name}/SKILL.md", _Root(folder, folder)) for name in _SYSTEM_SKILLS)
    return [entry for entry in entries if not _is_disabled(host, entry.path, entry.name)]


def _plugin_roots(host: Host) -> Iterator[_Root]:
    plugins = user_config(host).get("plugins")
    for key, plugin in plugins.items() if isinstance(plugins, dict) else ():
        name, _, marketplace = key.partition("@")
        cache = f"{codex_home(host)}/plugins/cache/{marketplace}"
        versions = list(view_of(host.workspace, cache).entries(f"{cache}/{name}"))
        if versions and value_at(plugin, "enabled") is not False:
            yield _Root(f"{cache}/{name}/{versions[-1]}/skills", cache, f"{name}:")


def _settled(host: Host, fate: SkillFate) -> SkillFate:
    if _is_disabled(host, fate.path, fate.name or ""):
        return ignored(fate.path, "disabled", "`skills.config` switches it off")
    if _is_explicit_only(host, fate.path):
        return fate._replace(reason=fate.reason or f"its {manual_only.POLICY_FILE} keeps it off the skill list")
    return fate


def _is_disabled(host: Host, path: str, name: str) -> bool:
    if not (switches := _switches(host)):
        return False
    keys = (("name", name), ("path", portable.realpath(host.workspace.root / path)))
    return next((not enabled for key, enabled in reversed(switches) if key in keys), False)


@once
def _switches(host: Host) -> list[tuple[tuple[str, str], bool]]:
    """The `[[skills.config]]` entries, of which the last that fits wins. Only the user's own config counts."""
    rows, found = user_config(host).get("skills", "config"), []
    for row in rows if isinstance(rows, list) else ():
        enabled = value_at(row, "enabled") is not False
        if isinstance(path := value_at(row, "path"), str) and "\0" not in path:
            whole = portable.home_in(host.environ) + path[1:] if path.startswith("~/") else path
            found.append((("path", portable.realpath(host.workspace.root / (codex_home(host) or "") / whole)), enabled))
        elif isinstance(name := value_at(row, "name"), str):
            found.append((("name", name), enabled))
    return found


def _is_explicit_only(host: Host, path: str) -> bool:
    if manual_only.policy_of(host.workspace, path) is not False:
        return False
    file = skill_policy.PolicyFile(host, posixpath.join(posixpath.dirname(path), manual_only.POLICY_FILE))
    return not file.judge().refused


def _line_cost(entry: _Entry) -> int:
    return _cost(f"- {entry.name}: (file: r1{entry.path[len(entry.root.shown) :]})")


def _cost(line: str) -> int:
    """Each line costs whole tokens."""
    return ceil(len(f"{line}\n".encode(errors="replace")) / _TOKEN_BYTES) * _TOKEN_BYTES
