"""The framework's tunable parameters, and the overrides that an agent has laid over them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.formats.yaml_edit import render
from evolvelint.model import Create, FileOperation
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import number

__all__ = ["CHANGES", "OVERRIDES", "Override", "Parameter", "Parameters", "is_number"]

OVERRIDES = "meta/config-overrides.yaml"
CHANGES = "meta/config-changes.yaml"
_NOT_SETTINGS = ("modifiable", "structural_modifiable", "initial_state")


def is_number(value: Any) -> bool:
    """Whether it is a real number. The text "5" is not, since the framework does not convert it."""
    return not isinstance(value, str) and number(value) is not None


class Parameter(NamedTuple):
    """An entry of a `modifiable` map. `live` is the setting that its name stands for, where that can be told."""

    file: str  # the config file's stem
    name: str
    bounds: Record
    live: Record | None

    @property
    def key(self) -> str | None:
        """The name under which an override takes effect."""
        return ".".join(map(str, (self.file, *self.live.keys))) if self.live else None

    @property
    def limits(self) -> dict[str, Any]:
        if isinstance(values := self.bounds.get("values"), list):
            return {"values": [value for value in values if isinstance(value, str) or is_number(value)]}
        return {side: value for side in ("min", "max") if is_number(value := self.bounds.get(side))}

    @property
    def is_inverted(self) -> bool:
        return len(limits := self.limits) == 2 and limits["min"] > limits["max"]

    @property
    def described(self) -> str:
        limits = self.limits
        if "values" in limits:
            return f"one of {', '.join(map(str, limits['values']))}"
        if len(limits) == 2:
            return f"from {limits['min']:g} to {limits['max']:g}"
        return f"at least {limits['min']:g}" if "min" in limits else f"at most {limits['max']:g}"

    def allows(self, value: Any) -> bool:
        limits = self.limits
        if "values" in limits:
            return value in limits["values"]
        if not limits or self.is_inverted:
            return True
        return is_number(value) and bool(limits.get("min", value) <= value <= limits.get("max", value))

    def nearest(self, value: Any) -> Any:
        """The allowed value to use instead: the nearer bound, or the default of a list of choices. None if neither."""
        limits, default = self.limits, self.bounds.get("default")
        if "values" in limits:
            return default if default in limits["values"] else None
        return min(max(value, limits.get("min", value)), limits.get("max", value)) if is_number(value) else None


class Override(NamedTuple):
    """`setting` is what the key addresses, and None when the framework's overlay would ignore it."""

    key: str
    entry: Record
    setting: Record | None
    parameter: Parameter | None

    @property
    def value(self) -> Any:
        return self.entry.get("value") if isinstance(self.entry.value, dict) else self.entry.value


class Parameters:
    """`all` holds the parameters of every config file. `store` and `log` are None where a file is absent."""

    def __init__(self, ledgers: Ledgers, folder: str, at: str | None, log_at: str | None) -> None:
        self._ledgers = ledgers
        self._log_at = log_at
        self._folder = ledgers.workspace.relative(folder)
        self.store = ledgers.optional_tree(OVERRIDES, at)
        self.log = ledgers.optional_tree(CHANGES, log_at)
        self._stems = [name[:-5] for name in ledgers.workspace.entries(self._folder) if name.endswith(".yaml")]
        self.all = [parameter for stem in self._stems for parameter in self._declared(stem)]
        # The first generation had no overlay: the agent read its overrides by their bare names.
        self.reads_bare_names = any("/" not in folder for folder in ledgers.agents.values())

    def config(self, stem: str) -> Record | None:
        """The root of a config file; None if there is none."""
        return self._ledgers.tree("", self._path(stem)).root if stem in self._stems else None

    def is_unreadable(self, key: str) -> bool:
        stem = key.partition(".")[0]
        return stem in self._stems and bool(self._ledgers.tree("", self._path(stem)).faults)

    @cached_property
    def overrides(self) -> list[Override]:
        entries = self.store.root.get("overrides") if self.store else None
        if not self.store or not isinstance(entries, dict):
            return []
        return [self._override(key, self.store.root.at("overrides", key)) for key in entries]

    def in_force(self, parameter: Parameter) -> Any:
        """The value that the agent works with."""
        for override in self.overrides:
            if override.parameter == parameter and (override.setting or self.reads_bare_names):
                return override.value
        return parameter.live.value if parameter.live else parameter.bounds.get("default")

    def last_change(self, override: Override) -> Record | None:
        names, stem = {override.key}, override.key.partition(".")[0]
        if override.setting:
            names |= {override.key.partition(".")[2], str(override.setting.keys[-1])}
        if override.parameter:
            names, stem = names | {override.parameter.name}, override.parameter.file
        for change in reversed(self.log.root.children("changes") if self.log else []):
            file = change.text("config_file").rpartition("/")[2].removesuffix(".yaml")
            if change.text("param") == override.key or (change.text("param") in names and file in ("", stem)):
                return change
        return None

    def log_change(self, change: dict[str, Any]) -> FileOperation:
        if self.log:
            return self.log.root.at("changes").append(change)
        return Create(self._ledgers.path(CHANGES, self._log_at), f"changes:\n  - {render(change)}\n")

    def _path(self, stem: str) -> str:
        return f"{self._folder or '.'}/{stem}.yaml"

    def _declared(self, stem: str) -> Iterator[Parameter]:
        if "modifiable" not in self._ledgers.workspace.read(self._path(stem)).text or not (root := self.config(stem)):
            return
        settings = dict(_settings(root))
        for bounds in root.children("modifiable"):
            if isinstance(name := bounds.keys[-1], str):
                yield Parameter(stem, name, bounds, _setting_meant(name, bounds.get("default"), settings))

    def _override(self, key: str, entry: Record) -> Override:
        stem, *path = key.split(".")
        root = self.config(stem)
        setting = root.at(*path) if root and path and path[-1] in root.at(*path[:-1]) else None
        meant = [it for it in self.all if key == it.key] or [
            it for it in self.all if key in (it.name, f"{it.file}.{it.name}", (it.key or "").partition(".")[2])
        ]
        return Override(key, entry, setting, meant[0] if len(meant) == 1 else None)


def _settings(record: Record) -> Iterator[tuple[str, Record]]:
    """The single values of a config file, by dotted path."""
    for key, value in record.value.items() if isinstance(record.value, dict) else ():
        if isinstance(value, dict):
            yield from () if not record.keys and key in _NOT_SETTINGS else _settings(record.at(key))
        elif not isinstance(value, list):
            yield ".".join(map(str, (*record.keys, key))), record.at(key)


def _setting_meant(name: str, default: Any, settings: dict[str, Record]) -> Record | None:
    """By its exact path, else as the tail of one path, else as words of the one path that holds its default."""
    if name in settings:
        return settings[name]
    found = [setting for path, setting in settings.items() if path.endswith(f".{name}")]
    if not found:
        words = set(re.split(r"[._]", name))
        found = [it for path, it in settings.items() if it.value == default and words <= set(re.split(r"[._]", path))]
    return found[0] if len(found) == 1 else None


@fixture
def parameters(
    ledgers: Ledgers, *, path: str | None = None, changes_path: str | None = None, config_folder: str = "core/config"
) -> Parameters:
    return Parameters(ledgers, config_folder, path, changes_path)
