"""The `paths` key, which keeps a rule or a skill from the agent at the start of a session."""

from __future__ import annotations

from collections.abc import Mapping

WAITS_FOR_PATHS = "it waits until the agent works on a file that its `paths` match"


def waits_for_paths(fields: Mapping[str, object]) -> bool:
    return any(it.removesuffix("/**") not in ("", "**") for it in patterns_of(fields))


def patterns_of(fields: Mapping[str, object]) -> list[str]:
    value = fields.get("paths")
    patterns = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [it.strip() for it in patterns if isinstance(it, str)]
