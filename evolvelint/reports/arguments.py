"""Paths in the commands that we advise."""


def as_argument(path: str) -> str:
    """A path that no program takes for a flag. Every folder under `~/.claude/projects` starts with a dash."""
    return f"./{path}" if path.startswith("-") else path
