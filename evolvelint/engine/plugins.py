"""Finding and importing plugins, and calling their hooks so that one plugin's crash stops nobody else."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from evolvelint.engine import crashes, hook_manager, installed
from evolvelint.model import Crash, UsageError

if TYPE_CHECKING:
    import pluggy

T = TypeVar("T")

ENTRY_POINT_GROUP = "evolvelint"
_HOOK_MARK = "evolvelint_impl"  # the attribute that pluggy's marker sets


def plugin_of(implementation: pluggy.HookImpl) -> str:
    return implementation.plugin_name.partition("#")[0]


def canonical(name: str) -> str:
    """As pip compares names, so that a distribution and its module may be spelt alike."""
    return name.lower().replace("_", "-").replace(".", "-")


class Plugins:
    """`crashes` holds all that went wrong in a plugin outside a rule, and `mistakes` the part that it declared."""

    any_loaded = False  # in this process

    def __init__(self) -> None:
        self.crashes: list[Crash] = []
        self.mistakes: list[Crash] = []
        self._loaded: list[object] = []

    @cached_property
    def manager(self) -> pluggy.PluginManager:
        """Made for the first plugin with a hook, so that a check without any need not import pluggy."""
        return hook_manager.new_manager()

    def blame(self, plugin: str, error: BaseException) -> None:
        """Record a plugin's fault once. The run goes on without the part at fault."""
        is_mistake = isinstance(error, UsageError)
        crash = Crash("", plugin, "", str(error)) if is_mistake else crashes.crash_of(error, "", plugin, "")
        if all(crash[:4] != known[:4] for known in self.crashes):
            self.crashes.append(crash)
            self.mistakes += [crash] if is_mistake else []

    def load_installed(self) -> Iterator[tuple[str, object]]:
        if _may_have_entry_points():
            for name, load in installed.entry_points_in(ENTRY_POINT_GROUP):
                yield from self._load(name, load)

    def load_named(self, plugin: object) -> Iterator[tuple[str, object]]:
        """A module's name, as `-p` gives it, or the plugin object itself."""
        if not isinstance(plugin, str):
            yield from self._load(getattr(plugin, "__name__", type(plugin).__name__), lambda: plugin)
        elif not all(part.isidentifier() for part in plugin.split(".")) or plugin.endswith(".py"):
            raise UsageError(f"plugin {plugin}: -p takes a module's name, not a path; put its folder on PYTHONPATH")
        else:
            yield from self._load(plugin, partial(import_module, plugin), asked_for=plugin)

    def add_hooks(self, name: str, plugin: object) -> None:
        if any(callable(value) and hasattr(value, _HOOK_MARK) for value in _members(plugin)):
            try:
                hook_manager.register(self.manager, name, plugin)
            except UsageError as error:
                self.blame(name, error)

    def call_each(self, hook: str, checked: Callable[[Any], T], **arguments: Any) -> Iterator[tuple[object, T]]:
        """Each implementation's plugin and answer. `checked` converts an answer, and raises at a malformed one."""
        for implementation in self.implementations(hook):
            if (answer := self.call(implementation, checked, **arguments)) is not None:
                yield implementation.plugin, answer

    def implementations(self, hook: str) -> list[pluggy.HookImpl]:
        return getattr(self.manager.hook, hook).get_hookimpls()[::-1] if "manager" in vars(self) else []

    def call(self, implementation: pluggy.HookImpl, checked: Callable[[Any], T], **arguments: Any) -> T | None:
        try:
            if implementation.wrapper or implementation.hookwrapper:
                raise TypeError(f"{implementation.function.__name__} cannot be a wrapper")
            answer = implementation.function(*[arguments[name] for name in implementation.argnames])
            return None if answer is None else checked(answer)
        except (Exception, SystemExit) as error:
            self.blame(plugin_of(implementation), error)
            return None

    def _load(self, name: str, load: Callable[[], object], asked_for: str = "") -> Iterator[tuple[str, object]]:
        Plugins.any_loaded = True
        try:
            plugin = load()
        except (Exception, SystemExit) as error:
            if isinstance(error, ModuleNotFoundError) and f"{asked_for}.".startswith(f"{error.name}."):
                advice = "no such module; install it, or put its folder on PYTHONPATH"
                raise UsageError(f"plugin {name}: {advice}") from None
            self.blame(name, error)
            return
        if not any(plugin is known for known in self._loaded):
            self._loaded.append(plugin)
            self.add_hooks(name, plugin)
            yield name, plugin


def _members(plugin: object) -> list[object]:
    """A plugin is a module, or an object whose hooks may be methods."""
    return [value for holder in (plugin, *type(plugin).__mro__) for value in getattr(holder, "__dict__", {}).values()]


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
