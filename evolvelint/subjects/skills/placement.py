"""Skills that a host misses for where they lie, how many they are, or what they are named."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from evolvelint import portable
from evolvelint.engine import git
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Catalog, Host, SkillFate
from evolvelint.hosts.layouts import ASSET_FOLDERS, PLUGIN_MARKS
from evolvelint.hosts.skill_files import Places, collected_files, covers, installed_prefixes, once, real_path
from evolvelint.hosts.skill_models import places_of
from evolvelint.hosts.skill_reading import SKILL_FILE
from evolvelint.subjects.skills.put_away import put_away_in
from evolvelint.subjects.skills.skill import Skill

__all__ = ["catalogs", "is_spare", "missed_skills", "shadowed_skills"]

FORWARDING = "This skill is kept elsewhere. Read `{}` and follow it."
_ON_PURPOSE = ("hidden", "disabled")  # the causes for which a skill is taken as put away
_PARKED = r"(?i)[\W_]*(archived?|archives|disabled|deprecated|retired|unused|inactive|old|backups?)([-_]skills)?"


def missed_skills(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[tuple[SkillFate, list[Host]]]:
    """Each file that is missed for its place, with the hosts that miss it for that cause."""
    missed: dict[tuple[str, str | None], tuple[SkillFate, list[Host]]] = {}
    is_collection = "collection" in workspace.kinds
    # A collection's skills are installed one by one, so only the file's name goes with them.
    loose = collected_files(workspace) if is_collection else ()
    wrong_case = [path for path in loose if not path.endswith(SKILL_FILE)]
    for host in hosts:
        placed = places_of(host)
        found = [*filter(None, placed.values()), *(fate for fate in _ranked(host) if fate.cause == "count")]
        unplaced = (host.read_skill(workspace.read(path)) for path in wrong_case if path not in placed)
        found += [fate for fate in unplaced if fate.cause == "file-name"]
        led_to = _led_to(workspace, placed) if any(it.cause in ("nested", "too-deep") for it in found) else ()
        for fate in found:
            if fate.cause == "link" and _is_reached_directly(workspace, placed, fate.path):
                continue
            if fate.cause in ("nested", "too-deep") and (_is_sample(workspace, fate.path) or fate.path in led_to):
                continue
            is_installed = not is_collection or fate.path.startswith(installed_prefixes(workspace))
            if fate.cause == "file-name" or (is_installed and fate.cause not in _ON_PURPOSE):
                missing = missed.setdefault((fate.path, fate.cause), (fate, []))[1]
                missing += [] if host in missing else [host]
    return iter(missed.values())


def _led_to(workspace: Workspace, placed: Places) -> set[str]:
    """The skills that the agent reaches through one that a fix has put in the root."""
    lead, _, rest = FORWARDING.encode().partition(b"{}")
    found = set()
    for path in (path for path, fate in placed.items() if fate is None):
        if target := workspace.read(path).data.partition(lead)[2].partition(rest)[0]:
            found.add(posixpath.normpath(posixpath.join(path, "..", target.decode(errors="replace"))))
    return found


def _is_sample(workspace: Workspace, path: str) -> bool:
    """Whether it lies in a folder such as examples/ of a skill."""
    names = path.split("/")[:-1]
    return any(
        names[count - 1] != "skills"
        and not ASSET_FOLDERS.isdisjoint(names[count:])
        and workspace.exists("/".join([*names[:count], SKILL_FILE]))
        for count in range(1, len(names))
    )


def retired_skills(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[tuple[str, str, list[Host]]]:
    """Each skill that was put away and still loads, with the folder that says so and the hosts that load it."""
    readers: dict[tuple[str, str], list[Host]] = {}
    for host in hosts:
        for path, fate in places_of(host).items():
            if fate is None and (folder := put_away_in(workspace, path)) and _loads(host, path):
                readers.setdefault((path, folder), []).append(host)
    return ((path, folder, loading) for (path, folder), loading in readers.items())


def _loads(host: Host, path: str) -> bool:
    is_installed = "collection" not in host.workspace.kinds or path.startswith(installed_prefixes(host.workspace))
    return is_installed and any(it.path == path and it.status == "loaded" for it in host.skills())


def _is_reached_directly(workspace: Workspace, placed: Places, path: str) -> bool:
    """Installers keep a skill in one of the host's roots and link to it from another, which loses nothing."""
    target = real_path(workspace, path)
    return target in placed and placed[target] is None


def is_spare(workspace: Workspace, fate: SkillFate) -> bool:
    """Whether a skill that is missed for its place is evidently not meant to load from there."""
    if put_away_in(workspace, fate.path) or any(re.fullmatch(_PARKED, name) for name in fate.path.split("/")[:-2]):
        return True
    return fate.cause in ("nested", "too-deep") and _is_part_of_another(workspace, fate.path)


def leads_off_the_machine(workspace: Workspace, path: str) -> bool:
    """Whether a link came with a clone, and not even the folder around its target is here."""
    around = posixpath.dirname(real_path(workspace, path))
    is_far = around.startswith(("../", *portable.ROOTS)) and not workspace.exists(around)
    return is_far and git.Git(workspace.root).run("cat-file", "-e", f"HEAD:./{path}") is not None


def _is_part_of_another(workspace: Workspace, path: str) -> bool:
    """As a sample, a copy, a port to another host, or one of a plugin's skills, inside a skill."""
    names = path.split("/")[:-1]
    above = (
        count for count in range(len(names) - 1, 0, -1) if workspace.exists("/".join([*names[:count], SKILL_FILE]))
    )
    if (depth := next(above, None)) is None or names[depth - 1] == "skills":
        return False
    if not path.endswith(SKILL_FILE) or not ASSET_FOLDERS.isdisjoint(names[depth:-1] or names[-1:]):
        return True
    if any(mark in workspace.entries("/".join(names[:depth])) for mark in PLUGIN_MARKS):
        return True
    return Skill(workspace, path).name == Skill(workspace, "/".join([*names[:depth], SKILL_FILE])).name


def shadowed_skills(host: Host) -> Iterator[tuple[SkillFate, str | None]]:
    """Each skill that loses its name to another file, with the path of that file."""
    workspace, fates = host.workspace, _ranked(host)
    winners = {fate.name: fate.path for fate in fates if fate.name and fate.status != "shadowed"}
    for fate in fates:
        if fate.status == "shadowed" and not put_away_in(workspace, fate.path):
            winner = winners.get(fate.name or "")
            one, other = (workspace.stat(path) if path else None for path in (fate.path, winner))
            if not (one and other and one.st_ino and os.path.samestat(one, other)):
                yield fate, winner


def is_shadowed(skill: Skill) -> bool:
    """Whether every host reads another skill in its place. One that the user names is judged all the same."""
    is_named = bool(skill._workspace.scope)
    return not is_named and bool(skill.hosts) and all(skill.path in _shadowed_paths(host) for host in skill.hosts)


@once
def _shadowed_paths(host: Host) -> set[str]:
    return {fate.path for fate, _ in shadowed_skills(host)}


def catalogs(workspace: Workspace, hosts: Sequence[Host]) -> Iterator[tuple[Host, Catalog, str]]:
    """Each host's catalogue with the root that fills most of it, if the user asked about all of that root."""
    for host in hosts:
        # A host that does not say where its roots are might count a collection's skills, which lie under none.
        if "collection" in workspace.kinds and not host.skill_roots:
            continue
        if (workspace.scope is None or any(map(workspace.is_folder, workspace.scope))) and (catalog := host.catalog()):
            own = [path for path, _ in catalog.entries if not path.startswith((*portable.ROOTS, "../", "~/"))]
            roots = [path[: path.find("skills/") + len("skills")] for path in own if "skills/" in path]
            root = max(sorted(set(roots)), key=roots.count, default=".")
            if covers(workspace, root):
                yield host, catalog, root


def _ranked(host: Host) -> Sequence[SkillFate]:
    """The fates that depend on other skills."""
    return host.skills() if host.ranks_skills and "collection" not in host.workspace.kinds else ()
