"""Reading and checking a config file: ours, or robot-evolve's."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evolvelint import portable
from evolvelint.engine import suggest
from evolvelint.engine.config import CONFIG_VERSION, Config, matches
from evolvelint.engine.disk import read_file
from evolvelint.formats import data_file
from evolvelint.formats.document import Document
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.yaml_tree import YamlError, parse_yaml
from evolvelint.model import PROPOSAL_LEVEL, UsageError

_ROBOT_EVOLVE_OPTIONS = {
    "memory_threshold_mb": ("memory-size", "threshold_mb"),
    "temp_file_max_age_days": ("temp-stale", "max_age_days"),
}
_MATRIX_NAME = "safety-matrix.json"
_ACTIONS = (
    *("default", "file_delete", "file_overwrite", "message_send", "payment_execute"),
    *("system_command", "shell", "tool"),
)


def load_config(source: str | os.PathLike[str] | Document, folder: str | os.PathLike[str] = "") -> Config:
    """Read a file that agents can write, given as a document with its folder, or the trusted one that was named."""
    trusted = not isinstance(source, Document)
    document = source if isinstance(source, Document) else read_file(source)
    values = _read_mapping(document)
    if document.path.endswith(".json"):
        values = _from_robot_evolve(values, Path(document.path))
    folder = portable.abspath(os.path.dirname(document.path) if trusted else folder)
    try:
        config = Config(**_fields(values), source=document.path, trusted=trusted, folder=folder)
    except UsageError as error:
        raise UsageError(f"{document.path}: {error}") from None
    return config._replace(
        baseline=config.baseline and portable.normpath(portable.join(folder, config.baseline)),
        overrides=tuple((paths, it._replace(source=config.source)) for paths, it in config.overrides),
    )


def idle_actions(config: Config) -> list[str]:
    """A remark on each `reflection` pattern that can match nothing. An error would silence the whole guard."""
    kinds = {pattern: pattern.partition(":")[0].strip() for pattern in config.reflection.get("actions", ())}
    return [
        f"{config.source}: the guard never asks about '{pattern}': {suggest.unknown('action', kind, _ACTIONS)}"
        for pattern, kind in kinds.items()
        if not any(matches(action, (kind,)) for action in _ACTIONS)
    ]


def _read_mapping(document: Document) -> dict[str, Any]:
    path = document.path
    if document.problem:
        raise UsageError(f"{path} {document.problem}")
    if path.endswith(".json"):
        row = parse_json(document.text)
        if row.problem:
            raise UsageError(f"{path}:{row.line}: {row.problem}")
        values = row.value
    else:
        tree = parse_yaml(document.text)
        if tree.error:
            offset, cause = _cause_of(document.text, tree.error)
            raise UsageError(f"{path}:{document.line_at(offset)}: not valid YAML: {cause}")
        if tree.duplicates:
            key = tree.duplicates[0]
            raise UsageError(f"{path}:{document.line_at(key.start)}: '{key.text}' is given twice")
        values = tree.value or {}
    if not isinstance(values, dict):
        raise UsageError(f"{path}: expected a mapping of settings, such as 'select: [...]'")
    return values


def _cause_of(text: str, error: YamlError) -> tuple[int, str]:
    """YAML takes a no-break space after a colon for text, and so fails only on a later line."""
    if text.startswith("\t", error.offset):
        return error.offset, "a tab stands where spaces belong"
    spaced = text.rfind(":\u00a0", 0, error.offset)
    named = ((at, data_file.stray_at(text, at)) for at in (error.offset, spaced + 1))
    return next(((at, cause) for at, cause in named if cause), (error.offset, error.message))


def _from_robot_evolve(values: dict[str, Any], path: Path) -> dict[str, Any]:
    """Translate the keys that both programs have. Ignore the rest, unless one looks like a typo of ours."""
    ours = {key: value for key, value in values.items() if key in CONFIG_KEYS and key != "version"}
    known = [*CONFIG_KEYS, *_ROBOT_EVOLVE_OPTIONS]
    for key, value in values.items():
        if key in _ROBOT_EVOLVE_OPTIONS:
            rule, option = _ROBOT_EVOLVE_OPTIONS[key]
            rules = ours["rules"] = _mapping("rules", ours.get("rules") or {})
            rules[rule] = {option: value, **_mapping(rule, rules.get(rule) or {})}
        elif key not in CONFIG_KEYS and key != "workspace" and suggest.did_you_mean(key, known, 0.85):
            raise suggest.unknown("config key", key, known, str(path))
    if (matrix_path := path.with_name(_MATRIX_NAME)).exists():
        matrix = _read_mapping(read_file(matrix_path))
        try:
            levels = _levels("levels", matrix.get("levels", matrix))
        except UsageError as error:
            raise UsageError(f"{matrix_path}: {error}") from None
        ours["levels"] = levels | _mapping("levels", ours.get("levels") or {})
    return ours


def _fields(values: dict[str, Any]) -> dict[str, Any]:
    # The version comes first: a newer file's unknown keys are not typos.
    _version("version", values.get("version", CONFIG_VERSION))
    fields = {}
    for key, value in values.items():
        if key not in CONFIG_KEYS:
            raise suggest.unknown("config key", key, CONFIG_KEYS)
        if value is not None:
            fields[key] = CONFIG_KEYS[key](key, value)
    fields.pop("version", None)
    return fields


def _version(key: str, value: Any) -> None:
    if not str(value)[:1].isdigit():
        raise UsageError(f"{key} must be a number; write {key}: {CONFIG_VERSION}")
    if str(value) != str(CONFIG_VERSION):
        raise UsageError(f"this evolvelint reads config {key} {CONFIG_VERSION}; upgrade it to read this file")


def _mapping(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"'{key}' must be a mapping")
    return value


def _strings(key: str, value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise UsageError(f"'{key}' must be a list of strings")
    return tuple(items)


def _names(key: str, value: Any) -> tuple[str, ...]:
    return tuple(name.strip() for item in _strings(key, value) for name in item.split(",") if name.strip())


def _file(key: str, value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise UsageError(f"'{key}' must be a file's path")
    return value


def _folders(key: str, value: Any) -> tuple[str, ...]:
    found = _strings(key, value)
    if any("\0" in it or "**" in it or ".." in it.split("/") for it in found):
        raise UsageError(f"'{key}' names folders below this file, with one * for each level, as in agents/*")
    return found


def _overrides(key: str, value: Any) -> tuple[tuple[tuple[str, ...], Config], ...]:
    if not isinstance(value, list) or not all(isinstance(it, dict) and it.get("paths") for it in value):
        raise UsageError(f"'{key}' must be a list of entries with paths, such as [{{paths: [vendor/], ignore: [...]}}]")
    read = _section({"paths": _strings} | {name: CONFIG_KEYS[name] for name in OVERRIDE_KEYS})
    return tuple((fields.pop("paths"), Config(**fields)) for fields in (read(key, entry) for entry in value))


def _level(key: str, value: Any) -> int:
    text = str(value).upper().removeprefix("L")
    if text not in [str(level) for level in range(PROPOSAL_LEVEL + 1)]:
        raise UsageError(f"'{key}' must be a safety level from 0 to 3")
    return int(text)


def _levels(key: str, value: Any) -> dict[str, int]:
    return {rule: _level(f"{key}.{rule}", level) for rule, level in _mapping(key, value).items()}


def _count(key: str, value: Any) -> int:
    if type(value) is not int or value < 1:
        raise UsageError(f"'{key}' must be a whole number above 0")
    return value


def _flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"'{key}' must be true or false")
    return value


def _rules(key: str, value: Any) -> dict[str, dict[str, Any]]:
    return {rule: _mapping(f"{key}.{rule}", {} if it is None else it) for rule, it in _mapping(key, value).items()}


def _limits(key: str, value: Any) -> dict[str, dict[str, int]]:
    return {
        host: {name: _count(f"{key}.{host}.{name}", limit) for name, limit in limits.items()}
        for host, limits in _rules(key, value).items()
    }


def _section(readers: dict[str, Callable[[str, Any], Any]]) -> Callable[[str, Any], dict[str, Any]]:
    def read(key: str, value: Any) -> dict[str, Any]:
        for name in _mapping(key, value):
            if name not in readers:
                raise suggest.unknown(f"key under '{key}':", name, readers)
        return {name: readers[name](f"{key}.{name}", item) for name, item in value.items() if item is not None}

    return read


CONFIG_KEYS: dict[str, Callable[[str, Any], Any]] = {
    "version": _version,
    "hosts": _names,
    "select": _names,
    "ignore": _names,
    "exclude": _strings,
    "max_auto_level": _level,
    "levels": _levels,
    "rules": _rules,
    "limits": _limits,
    "reflection": _section({"actions": _strings, "dry_run": _flag}),
    "keep_runs": _count,
    "baseline": _file,
    "plugins": _names,
    "workspaces": _folders,
    "overrides": _overrides,
}
OVERRIDE_KEYS = ("hosts", "select", "ignore", "levels", "rules", "limits")
