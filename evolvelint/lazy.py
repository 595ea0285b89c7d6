"""The one place where importing is put off, so that a run pays only for the code that it uses.

Every other module imports at its top. `from evolvelint.fixing import planner` gives a stand-in that imports the
module when one of its names is first used. `from evolvelint.fixing.planner import Planner` imports it at once.
"""

# Only modules that Python has already loaded: under `python -m`, the working folder is still on the path here.
import os
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from types import ModuleType
    from typing import Any
else:
    ModuleType = type(sys)


def resolved(reference: object) -> "Any":
    """Import what "package.module" or "package.module:name" refers to. Anything but text stands for itself."""
    if not isinstance(reference, str):
        return reference
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name) if name else import_module(module)


def on_first_use(package: str, names: "Mapping[str, str] | None" = None) -> "Callable[[str], Any]":
    """A package's `__getattr__`: it defers the package's modules, and imports each of `names` from its module."""

    def get(name: str) -> object:
        if names and name in names:
            value = vars(sys.modules[package])[name] = resolved(f"{package}.{names[name]}:{name}")
            return value
        if os.path.isfile(os.path.join(sys.modules[package].__path__[0], f"{name}.py")):
            return _DeferredModule(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get


class _DeferredModule(ModuleType):
    def __getattribute__(self, name: str) -> object:
        # isinstance asks for the class, and is no reason to import.
        if name == "__class__":
            return _DeferredModule
        # The user gets the module itself from now on, since every look through the stand-in takes time.
        real, user = _real(self), sys._getframe(1).f_globals
        user.update({key: real for key, value in user.items() if value is self})
        return getattr(real, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(_real(self), name, value)


def _real(module: _DeferredModule) -> ModuleType:
    own = ModuleType.__getattribute__(module, "__dict__")
    if "real" not in own:
        own["real"] = import_module(own["__name__"])
    real: ModuleType = own["real"]
    return real
