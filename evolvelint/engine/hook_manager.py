"""Registering hooks with pluggy."""

from __future__ import annotations

import pluggy

from evolvelint import hookspecs
from evolvelint.model import UsageError


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("evolvelint")
    manager.add_hookspecs(hookspecs)
    return manager


def register(manager: pluggy.PluginManager, name: str, plugin: object) -> None:
    """Add a plugin's hooks. If one of them fits no specification, add none and raise `UsageError`."""
    if manager.is_registered(plugin):
        return
    try:
        # One distribution may ship several plugin modules, and pluggy wants a name for each.
        manager.register(plugin, f"{name}#{id(plugin)}")
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        manager.unregister(plugin)
        raise UsageError(str(error).splitlines()[0].replace(f"#{id(plugin)}", "")) from None
