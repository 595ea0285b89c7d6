"""What only the owner may do: reset the circuit breaker, take text out of memory for good, and take the guard off."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from evolvelint.fixing import breaker
from evolvelint.hosts.hooks import Call, HookProtocol
from evolvelint.write_guard.effects import Effect
from evolvelint.write_guard.roles import is_scratch

_LAUNCHERS = ("python", "uv", "pipx", "poetry", "pdm", "hatch")


def reserved_commands(commands: Sequence[str], protocol: HookProtocol) -> Iterator[tuple[str, str]]:
    """For each command that is the owner's: what it does, and its name."""
    for words in filter(None, map(str.split, commands)):
        if protocol.removes_hooks(words):
            yield "switches off the guard, with", os.path.basename(words[0])
        names = list(map(os.path.basename, words))
        if "evolvelint" not in names or not names[0].startswith(("evolvelint", *_LAUNCHERS)):
            continue
        if "trial" in words and "--reset" in words:
            yield "resets the circuit breaker, with", "evolvelint trial --reset"
        if "init" in words and "--remove" in words and "--hook" in words:
            yield "switches off the guard, with", "evolvelint init --hook --remove"
        if any(word.partition("=")[0] == "--write-baseline" for word in words):
            yield "changes which findings are accepted, with", "evolvelint --write-baseline"
        for verb in ("forget", "purge"):
            if ("memory", verb) in pairwise(words) and "--yes" in words:
                yield "takes text out of memory, with", f"evolvelint memory {verb} --yes"


def resets_breaker(effect: Effect) -> str | None:
    is_state = os.path.dirname(effect.path).endswith("/evolvelint/breakers")
    return "resets the circuit breaker, whose state is in" if is_state else None


def why_skills_are_frozen(call: Call, effects: Sequence[Effect], project: str) -> str | None:
    """The cause of an open breaker, if the call changes a skill of the workspace that it is open for."""
    skills = {folder for effect in effects if (folder := _skill_of(effect.path, project))}
    # The breaker belongs to a workspace, which is the project or some folder above the skill.
    roots = {Path(project), Path(call.project or project)} if skills or call.changes_skills else set()
    roots |= {folder for skill in skills for folder in skill.parents}
    return next(filter(None, (breaker.Breaker(root).cause for root in sorted(roots))), None)


def _skill_of(path: str, project: str) -> Path | None:
    file = Path(path)
    # Outside the project, hosts keep skills in hidden folders of the home.
    if "/skills/" not in path or not (file.is_relative_to(project) or "/." in path):
        return None
    if file.is_relative_to(project) and is_scratch(file.relative_to(project).as_posix()):
        return None
    if file.name == "SKILL.md":
        return file.parent
    return next((it for it in file.parents if "skills" in it.parts and os.path.isfile(it / "SKILL.md")), None)
