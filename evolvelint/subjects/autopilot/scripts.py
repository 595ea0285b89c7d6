"""The scripts that a skill tells the agent to run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.skills.skill import Skill

if TYPE_CHECKING:
    from evolvelint.subjects.ledgers.tree import Ledgers

_WORD = r"""[^\s`"'()\[\]|;,=，。；：、（）]+"""
_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_OWN_FOLDER = r"(?:\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_DIR\}?|<skill[-_]dir>|\.)/"
_SCRIPT_FOLDER = r"(?:^|/)(?:scripts?|bin)/"
_RUNNER = (
    r"""(?i)\b(?:python[\d.]*|(?:ba|z)?sh|node|tsx|bun|ruby|perl|pwsh|source|run|execute)(?: +-+[\w-]+)* +[`"']?$"""
)
# A URL, a pattern, a variable, a placeholder or a place outside the workspace.
_NOT_A_FILE = r"[:*?<>{}$]|^[~/-]|path/to/|^(?:Node|Next|Vue)\.js$"
_LOOK_BACK = 60


def named_scripts(text: str) -> Iterator[tuple[str, int]]:
    """Each script's relative path, and its offset. A bare file name counts only after a word that runs it."""
    for word in re.finditer(_WORD, text):
        written, start = word[0].rstrip(".:!?*_").lstrip("*"), word.start()
        if "/" not in written and not written.endswith(_SUFFIXES):
            continue
        own = re.match(_OWN_FOLDER, written)
        path = written[own.end() :] if own else written
        in_scripts = re.search(_SCRIPT_FOLDER + r"[^/]", path)
        if path.endswith(_SUFFIXES):
            is_script = bool(own or in_scripts or re.search(_RUNNER, text[max(start - _LOOK_BACK, 0) : start]))
        else:
            is_script = bool((own or text.endswith("`", 0, start)) and re.fullmatch(r"scripts/[\w-]+", path))
        if is_script and not re.search(_NOT_A_FILE, path):
            yield path, start


def missing_scripts(
    skill: Skill, forged: Mapping[str, Any], workspace: Workspace, ledgers: Ledgers | None
) -> dict[str, int]:
    """The named scripts that lie neither in the skill's folder nor in the workspace, each with its first offset."""
    companions = forged.get("companion_scripts")
    named = [*named_scripts(skill.document.text)]
    named += [(path, 0) for path in companions if isinstance(path, str)] if isinstance(companions, list) else []
    missing: dict[str, int] = {}
    for path, offset in named:
        places = [posixpath.join(skill.folder, path), posixpath.join(skill.folder, "scripts", path), path]
        # A Claude-Mind tree may keep world/ elsewhere.
        places += filter(None, [ledgers.locate(path)] if ledgers else [])
        if not any(workspace.stat(workspace.relative(place)) for place in places):
            missing.setdefault(path, offset)
    return missing
