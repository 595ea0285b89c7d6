"""Print everything that programs may rely on, one fact a line.

With a file's name, keep the lines that it already holds: a pinned fact is never dropped by regenerating.
"""

import importlib
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import evolvelint.subjects
from evolvelint import hookspecs
from evolvelint.builtin import CATALOGUE
from evolvelint.cli.arguments import parser_for
from evolvelint.engine.config_file import CONFIG_KEYS
from evolvelint.engine.registry import Registry


def listing() -> set[str]:
    subjects = [it.name for it in pkgutil.walk_packages(evolvelint.subjects.__path__, "evolvelint.subjects.")]
    facts = {f"config {key}" for key in CONFIG_KEYS}
    for name in ["evolvelint", "evolvelint.testing", "evolvelint.evidence", "evolvelint.hosts.logs", *subjects]:
        module = importlib.import_module(name)
        for public in getattr(module, "__all__", ()):
            facts.update(described(f"{name}.{public}", getattr(module, public)))
    for name, hook in vars(hookspecs).items():
        if name.startswith("evolvelint_"):
            facts.update(described(f"hook {name}", hook))
    return facts | set(of_commands()) | set(of_rules())


def described(name: str, value: Any) -> Iterator[str]:
    yield name
    if inspect.isfunction(value):
        yield from parameters(name, value)
    elif inspect.isclass(value) and value.__module__.startswith("evolvelint"):
        if any(inspect.isfunction(getattr(value, maker)) for maker in ("__init__", "__new__")):
            yield from parameters(name, value)
        for owner in (base for base in value.__mro__ if base.__module__.startswith("evolvelint")):
            yield from members(name, owner)


def members(name: str, owner: type) -> Iterator[str]:
    source = inspect.getsource(owner) if inspect.isfunction(vars(owner).get("__init__")) else ""
    yield from (f"{name}.{attribute}" for attribute in re.findall(r"self\.([a-z]\w*)(?::[^=\n]+)? = ", source))
    for attribute, member in vars(owner).items():
        if not attribute.startswith("_"):
            yield from described(f"{name}.{attribute}", member if inspect.isfunction(member) else None)


def parameters(name: str, function: Any) -> Iterator[str]:
    """Each parameter with its position and default, so that adding an optional one at the end breaks no line."""
    every = list(inspect.signature(function).parameters.values())
    yield f"{name} requires ({', '.join(it.name for it in every if it.default is it.empty)})"
    for position, it in enumerate(every):
        yield f"{name} takes {it.name} {'by name' if it.kind is it.KEYWORD_ONLY else f'at {position}'}"
        if it.default is not it.empty:
            yield f"{name} defaults {it.name} to {shown(it.default)}"


def shown(default: object) -> str:
    """The same text in every process: no address, and no set in the order of its hashes."""
    if isinstance(default, set | frozenset):
        return repr(sorted(default))
    return re.sub(r" at 0x[0-9a-f]+", "", "os.environ" if default is os.environ else repr(default))


def of_commands() -> Iterator[str]:
    for command, entry in CATALOGUE.commands.items():
        parser = parser_for(command)
        importlib.import_module(entry.module).configure(parser)
        yield from (f"command {command} {flag}" for flag in parser._option_string_actions)


def of_rules() -> Iterator[str]:
    registry = Registry(autoload=False)
    for id in registry.rule_ids:
        yield f"rule {id}"
        yield from (f"rule {id} option {option}" for option in registry.options(id))
    yield from (f"fixture {name}" for name in registry.fixture_names)
    for host in registry.host_names:
        yield f"host {host}"
        yield from (f"host {host} limit {limit}" for limit in registry.host(host).limits)


if __name__ == "__main__":
    pinned = {line for file in sys.argv[1:] for line in Path(file).read_text().splitlines()}
    print(*sorted(pinned | listing()), sep="\n")
