"""Finding and importing plugins, and calling their hooks so that one plugin's crash stops nobody else."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from evolvelint.model import Crash, UsageError

if TYPE_CHECKING:
    import pluggy

T = TypeVar("T")

ENTRY_POINT_GROUP = "evolvelint"


def crash_of(error: BaseException, rule: str, plugin: str, path: str) -> Crash:
    """Record an exception, naming the line that raised it."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({os.path.basename(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    message = " ".join(f"{type(error).__name__}: {error}".split())[:200]
    return Crash(rule, plugin, path, message + place, "".join(traceback.format_exception(error)))


def plugin_of(implementation: pluggy.HookImpl) -> str:
    return implementation.plugin_name.partition("#")[0]


class Plugins:
    def __init__(self) -> None:
        self.crashes: list[Crash] = []

    @cached_property
    def manager(self) -> pluggy.PluginManager:
        """Made for the first plugin, so that a check without any need not import pluggy."""
        import pluggy

        from evolvelint import hookspecs

        manager = pluggy.PluginManager("evolvelint")
        manager.add_hookspecs(hookspecs)
        return manager

    def load_installed(self) -> Iterator[tuple[str, object]]:
        if not _may_have_entry_points():
            return
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
            yield from self._load(entry.dist.name if entry.dist else entry.name, entry.load)

    def load_named(self, plugin: object) -> Iterator[tuple[str, object]]:
        """A module's name, as `-p` gives it, or the plugin object itself."""
        if isinstance(plugin, str):
            yield from self._load(plugin, partial(_import_named, plugin))
        else:
            yield from self._load(getattr(plugin, "__name__", type(plugin).__name__), lambda: plugin)

    def call_each(self, hook: str, checked: Callable[[Any], T], **arguments: Any) -> Iterator[tuple[str, T]]:
        """Each implementation's plugin and answer. `checked` converts an answer, and raises at a malformed one."""
        for implementation in self.implementations(hook):
            if (answer := self.call(implementation, checked, **arguments)) is not None:
                yield plugin_of(implementation), answer

    def implementations(self, hook: str) -> list[pluggy.HookImpl]:
        return getattr(self.manager.hook, hook).get_hookimpls()[::-1] if "manager" in vars(self) else []

    def call(self, implementation: pluggy.HookImpl, checked: Callable[[Any], T], **arguments: Any) -> T | None:
        try:
            if implementation.wrapper or implementation.hookwrapper:
                raise TypeError(f"{implementation.function.__name__} cannot be a wrapper")
            answer = implementation.function(*[arguments[name] for name in implementation.argnames])
            return None if answer is None else checked(answer)
        except (Exception, SystemExit) as error:
            if (crash := crash_of(error, "", plugin_of(implementation), "")) not in self.crashes:
                self.crashes.append(crash)
            return None

    def _load(self, name: str, load: Callable[[], object]) -> Iterator[tuple[str, object]]:
        try:
            plugin = load()
        except UsageError as error:
            raise UsageError(f"plugin {name}: {error}") from None
        except (Exception, SystemExit) as error:
            self.crashes.append(crash_of(error, "", name, ""))
            return
        if self.manager.is_registered(plugin):
            return
        from pluggy import PluginValidationError

        try:
            # One distribution may ship several plugin modules.
            self.manager.register(plugin, f"{name}#{len(self.manager.list_name_plugin())}")
            self.manager.check_pending()
        except PluginValidationError as error:
            raise UsageError(f"plugin {name}: {str(error).splitlines()[0]}") from None
        yield name, plugin


def _import_named(name: str) -> object:
    if not all(part.isidentifier() for part in name.split(".")) or name.endswith(".py"):
        raise UsageError("-p takes a module's name, not a path; put its folder on PYTHONPATH")
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise UsageError("no such module; install it, or put its folder on PYTHONPATH") from None
        raise


def _may_have_entry_points() -> bool:
    """A look at the metadata files, several times cheaper than importing the real loader."""
    header = f"[{ENTRY_POINT_GROUP}]".encode()
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except NotADirectoryError:
            return True
        except OSError:
            continue
        for name in names:
            if name.endswith((".dist-info", ".egg-info")):
                try:
                    with open(os.path.join(folder, name, "entry_points.txt"), "rb", buffering=0) as file:
                        if header in file.read():
                            return True
                except OSError:
                    continue
    return False
