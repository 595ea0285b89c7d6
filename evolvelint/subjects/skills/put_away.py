"""Skills that their owner has put away, as the name of a folder shows."""

from __future__ import annotations

import re

from evolvelint.engine.workspace import Workspace

SWITCHED_OFF = ".disabled"  # no host reads SKILL.md with this after its name

_WORDS = "archived?|archives|disabled|deprecated|retired|obsolete|unused|inactive|old|backups|bak|trash|归档|废弃|停用"
_SHELF = rf"(?i)[\W_]*(skills?[-_])?({_WORDS})([-_]skills)?([-_.]v?\d[\d._-]*)?"
_MARKED_BEFORE = rf"(?i)_+({_WORDS}|backup)([\W_].*)?"
_MARKED_AFTER = rf"(?i)(.+?)([-_.])({_WORDS}|backup)([-_.]?v?\d[\d._-]*)?"
_ANY_WORD = re.compile(f"(?i){_WORDS}|backup")


def put_away_in(workspace: Workspace, path: str) -> str | None:
    """The folder that marks the skill: skills/archived/, skills/_old_v1/ or skills/till.bak/, but not photo-backup/."""
    root, found, below = f"/{path}".partition("/skills/")
    if not found or not _ANY_WORD.search(below) or not (names := below.split("/")[:-1]):
        return None
    for count, name in enumerate(names, 1):
        if re.fullmatch(_MARKED_BEFORE, name) or (count < len(names) and re.fullmatch(_SHELF, name)):
            return f"{root}{found}{'/'.join(names[:count])}"[1:]
    if marked := re.fullmatch(_MARKED_AFTER, names[-1]):
        frontmatter = workspace.read(path).frontmatter
        is_renamed = frontmatter.state == "ok" and frontmatter.get("name") == marked[1]
        # With no skill beside it that it is a copy of, search-backup/ may be what the agent falls back on.
        is_fallback = "backup" in marked[3].lower() and not workspace.exists(f"{path.rsplit('/', 2)[0]}/{marked[1]}")
        if marked[2] == "." or (is_renamed and not is_fallback):
            return path.rpartition("/")[0]
    return None
