"""Giving a skill a place where its host finds it, or taking it out of sight."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import count

from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.skill_files import is_link, through_link
from evolvelint.hosts.skill_reading import SKILL_FILE
from evolvelint.model import Create, Move, Operation, Skip, Summary
from evolvelint.subjects.skills.placement import FORWARDING
from evolvelint.subjects.skills.put_away import SWITCHED_OFF, put_away_in
from evolvelint.subjects.skills.skill import Skill
from evolvelint.subjects.skills.wording import describe, first_paragraph, labelled_description

_MOST_FILES_MOVED = 50
_PACKAGE_FILES = ("package.json", "pyproject.toml", ".git")  # a package is built and updated as a whole


def switch_off(workspace: Workspace, path: str) -> Iterator[Move]:
    """With the skills below it, which a host would go on to find."""
    if through_link(workspace, path):
        raise Skip("the file is reached through a link; remove the link")
    inner = (it for it in workspace.walk(posixpath.dirname(path)) if it.endswith(f"/{SKILL_FILE}"))
    return (Move(it, it + SWITCHED_OFF) for it in inner)


def into_own_folder(workspace: Workspace, path: str) -> Iterator[Operation]:
    """For a SKILL.md that lies directly in a root. It takes along the files beside it that it names."""
    root, skill = posixpath.dirname(path), Skill(workspace, path)
    skills = [it for it in workspace.walk(root) if it.endswith(f"/{SKILL_FILE}") and it != path]
    yield from (Move(it, it + SWITCHED_OFF) for it in skills if put_away_in(workspace, it))
    live = [Skill(workspace, it) for it in skills if not put_away_in(workspace, it)]
    twin = next((it for it in live if it.name == skill.name), None)
    if twin or not skill.description:
        yield Move(path, path + SWITCHED_OFF)
        why = f"{twin.folder} has the skill of its name" if twin else "it describes no skill"
        yield Summary(f"rename {path}, which hides the others, to {SKILL_FILE}{SWITCHED_OFF}: {why}")
        return
    folder, holding_skills = _free_folder(workspace, root, skill), {it.split("/")[root.count("/") + 1] for it in skills}
    for it in workspace.walk(root):
        inside = it[len(root) + 1 :]
        if it == path or (inside.partition("/")[0] not in holding_skills and inside in skill.body):
            yield Move(it, f"{folder}/{inside}")
    yield Summary(f"move {path} into {folder}/")


def up_to_root(workspace: Workspace, path: str, root: str) -> Iterator[Operation]:
    """A folder that stands alone is moved. Any other stays, and a short skill in the root leads to it."""
    skill = Skill(workspace, path)
    if through_link(workspace, path):
        raise Skip("the file is reached through a link")
    folder, files = _free_folder(workspace, root, skill), list(_every_file(workspace, skill.folder))
    if _stands_alone(skill, files, root):
        yield from (Move(it, folder + it[len(skill.folder) :]) for it in files)
        yield Summary(f"move its folder to {folder}/")
    elif head := _head_for_listing(skill):
        body = FORWARDING.format(posixpath.relpath(path, folder))
        text = f"{head}\n\n{body} Its paths are relative to its own folder.\n".replace("\r\n", "\n")
        yield Create(f"{folder}/{SKILL_FILE}", text, path)
        yield Summary(f"add {folder}/{SKILL_FILE}, which leads to it, since other files rely on its place")
    else:
        raise Skip("other files rely on its place, and it has no name and description to be listed by")


def _head_for_listing(skill: Skill) -> str | None:
    """Its own frontmatter or, where it has none, one in the words of its body."""
    if skill.description and "name" in skill.frontmatter:
        return skill.document.text[: skill.frontmatter.body_start].rstrip()
    described = skill.frontmatter.state == "absent" and (labelled_description(skill) or first_paragraph(skill))
    return describe(skill, described).text.rstrip() if described else None


def _every_file(workspace: Workspace, folder: str) -> Iterator[str]:
    for name, kind in workspace.entries(folder).items():
        is_entered = kind == "folder" and name not in (".git", "node_modules")
        yield from _every_file(workspace, f"{folder}/{name}") if is_entered else [f"{folder}/{name}"]


def _stands_alone(skill: Skill, files: list[str], root: str) -> bool:
    """Whether it is a few plain files of no package, names nothing above itself, and is named by nothing around it."""
    workspace = skill._workspace
    if len(files) > _MOST_FILES_MOVED or any(is_link(workspace, it) or not workspace.is_file(it) for it in files):
        return False
    inside = skill.folder[len(root) + 1 :]
    if sum(it.endswith(SKILL_FILE) for it in files) > 1:
        return False
    if not workspace.entries(posixpath.dirname(skill.folder)).keys().isdisjoint(_PACKAGE_FILES):
        return False
    if any(sign in workspace.read(it).data for it in files for sign in (b"../", inside.encode(errors="replace"))):
        return False
    around = (it for it in workspace.walk(f"{root}/{inside.partition('/')[0]}") if it not in files)
    notes = (it for it in workspace.entries() if it.endswith(".md"))
    mention = f"{skill.folder_name}/".encode(errors="replace")
    return not any(mention in workspace.read(it).data for it in (*around, *notes))


def _free_folder(workspace: Workspace, root: str, skill: Skill) -> str:
    # The folder of a skill without a name is its name.
    stem = re.sub(r"[^\w-]+", "-", skill.name).strip("-_")[:64] or "skill"
    names = (f"{root}/{stem}-{number}" if number > 1 else f"{root}/{stem}" for number in count(1))
    return next(name for name in names if not workspace.exists(name))
