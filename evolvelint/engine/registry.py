"""Every rule, fixer, fixture and host of a run. Built-in ones are imported when first asked for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from evolvelint.engine.declarations import Declaration, Family, Fixer, Fixture, Rule, declarations_of
from evolvelint.engine.discovery import Installation
from evolvelint.engine.kinds import KIND_TITLES
from evolvelint.engine.plugins import Plugins, crash_of
from evolvelint.engine.suggest import unknown
from evolvelint.engine.workspace import Workspace
from evolvelint.model import UsageError

BUILT_IN = "evolvelint"
# Each package lists its rule `FAMILIES`, its `FIXTURES` by module, and the modules that hold its `COMMIT_HOOKS`.
_SUBJECTS = ("core", "skills", "memory", "memory.upkeep", "ledgers", "growth", "autopilot")
_HOSTS = {
    "openclaw": "openclaw:OpenClaw",
    "claude-code": "claude_code:ClaudeCode",
    "codex": "codex:Codex",
    "agentskills": "agentskills:AgentSkills",
}
_HOSTS_THAT_NAME_WORKSPACES = ("openclaw",)
UNUSED_SUPPRESSION = "unused-suppression"  # reported by the engine; the rule holds only its manual page
ENGINE_FIXTURES = ("workspace", "config", "now", "environ", "git", "hosts")


class Registry:
    def __init__(self, plugins: Sequence[object] = (), *, autoload: bool = True) -> None:
        self.plugins = Plugins()
        self.families: dict[str, Family] = {}  # by rule id
        self.plugin_hosts: dict[str, Any] = {}
        self._rules: dict[str, Rule] = {}
        self._fixers: dict[str, list[Fixer]] = {}
        self._fixtures: dict[str, Fixture] = {}
        self._fixture_modules: dict[str, str] = {}
        self._commit_hooks: list[str] = []
        self._imported: set[str] = set()
        for subject in _SUBJECTS:
            self._list_built_in(f"evolvelint.subjects.{subject}")
        self.families[UNUSED_SUPPRESSION] = Family("suppressions", [UNUSED_SUPPRESSION], lambda workspace: False)
        loaded = [*self.plugins.load_installed()] if autoload else []
        loaded += [found for plugin in plugins for found in self.plugins.load_named(plugin)]
        self._add_plugins(loaded)

    @property
    def rule_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.families, *self._rules]))

    @property
    def fixture_names(self) -> list[str]:
        return list(dict.fromkeys([*ENGINE_FIXTURES, *self._fixture_modules, *self._fixtures]))

    @property
    def host_names(self) -> list[str]:
        return [*_HOSTS, *self.plugin_hosts]

    def rule(self, id: str) -> Rule:
        if id in self.families:
            self._import(f"evolvelint.rules.{self.families[id].module}")
        if id not in self._rules:
            raise unknown("rule", id, self.rule_ids)
        return self._rules[id]

    def fixers(self, rule: str) -> list[Fixer]:
        """A rule's fixers, the safest first."""
        if rule in self.families:
            module = f"evolvelint.fixers.{self.families[rule].module}"
            if module not in self._imported and find_spec(module):
                self._import(module)
            self._imported.add(module)
        return sorted(self._fixers.get(rule, ()), key=lambda fixer: fixer.level)

    def fixture(self, name: str) -> Fixture:
        if name in self._fixture_modules:
            self._import(self._fixture_modules[name])
        if name not in self._fixtures:
            raise unknown("fixture", name, self.fixture_names)
        return self._fixtures[name]

    def host(self, name: str) -> Any:
        if name in self.plugin_hosts:
            return self.plugin_hosts[name]
        if name not in _HOSTS:
            raise unknown("host", name, self.host_names)
        module, _, attribute = _HOSTS[name].partition(":")
        return getattr(import_module(f"evolvelint.hosts.{module}"), attribute)

    def installations(self, environ: Mapping[str, str]) -> list[Installation]:
        """What the hosts' live configs say about where their workspaces are."""
        return [
            Installation(state, name, workspaces)
            for name in (_HOSTS_THAT_NAME_WORKSPACES if environ else ())
            for state, workspaces in self.host(name).installations(environ).items()
        ]

    def detected_hosts(self, workspace: Workspace) -> tuple[str, ...]:
        """The plugins' hosts that claim this workspace."""
        detected = []
        for name, host in self.plugin_hosts.items():
            try:
                if host.detect(workspace):
                    detected.append(name)
            except Exception as error:
                self.plugins.crashes.append(crash_of(error, "", host.__module__, ""))
        return tuple(detected)

    def needed_by(self, declaration: Declaration, path: tuple[str, ...] = ()) -> list[Fixture]:
        """The fixtures behind a declaration, each after those that it needs itself."""
        needed: dict[str, Fixture] = {}
        for name in declaration.fixtures:
            if name in ENGINE_FIXTURES or (name == "finding" and isinstance(declaration, Fixer)):
                continue
            if name in path:
                raise UsageError(f"fixtures need each other: {' -> '.join([*path, name])}")
            fixture = self.fixture(name)
            needed |= {inner.name: inner for inner in self.needed_by(fixture, (*path, name))} | {name: fixture}
        return list(needed.values())

    def options(self, rule: str) -> dict[str, Declaration]:
        """A rule's options and who declares each: the rule, its fixers, or their fixtures."""
        own: list[Declaration] = [self.rule(rule), *self.fixers(rule)]
        options: dict[str, Declaration] = {}
        for declaration in [*own, *(fixture for one in own for fixture in self.needed_by(one))]:
            options |= {name: declaration for name in declaration.options if name not in options}
        return options

    def load_commit_hooks(self) -> None:
        for module in self._commit_hooks:
            if not self.plugins.manager.has_plugin(f"{BUILT_IN}#{module}"):
                self.plugins.manager.register(import_module(module), f"{BUILT_IN}#{module}")

    def _list_built_in(self, package: str) -> None:
        manifest = import_module(package)
        self.families |= {id: family for family in getattr(manifest, "FAMILIES", ()) for id in family.rules}
        for module, names in getattr(manifest, "FIXTURES", {}).items():
            self._fixture_modules |= dict.fromkeys(names, f"{package}.{module}")
        self._commit_hooks += [f"{package}.{module}" for module in getattr(manifest, "COMMIT_HOOKS", ())]

    def _import(self, module: str) -> None:
        if module not in self._imported:
            self._imported.add(module)
            self._add(BUILT_IN, vars(import_module(module)).values())

    def _add_plugins(self, loaded: list[tuple[str, object]]) -> None:
        added = [one for name, plugin in loaded for one in self._add(name, vars(plugin).values())]
        for name, functions in self.plugins.call_each("evolvelint_rules", list):
            added += self._add(name, functions)
        for name, hosts in self.plugins.call_each("evolvelint_hosts", lambda hosts: {it.name: it for it in hosts}):
            if taken := hosts.keys() & set(self.host_names):
                raise UsageError(f"plugin {name}: the host '{min(taken)}' is already defined")
            self.plugin_hosts |= hosts
        for declaration in added:
            try:
                if isinstance(declaration, Fixer) and declaration.rule not in self.rule_ids:
                    raise unknown("rule", declaration.rule, self.rule_ids)
                if isinstance(declaration, Rule) and (wrong := declaration.kinds - KIND_TITLES.keys()):
                    raise unknown("kind", min(wrong), KIND_TITLES)
                self.needed_by(declaration)
            except UsageError as error:
                raise UsageError(f"plugin {declaration.plugin}: {declaration.function.__name__}: {error}") from None

    def _add(self, plugin: str, values: Iterable[object]) -> list[Declaration]:
        added = []
        for declaration in [found for value in values for found in declarations_of(value)]:
            built_in = declaration.function.__module__.startswith("evolvelint.")
            if built_in and plugin != BUILT_IN:
                continue
            declaration.plugin = plugin
            if isinstance(declaration, Rule):
                _claim("rule id", declaration.id, declaration, self._rules, () if built_in else self.families)
            elif isinstance(declaration, Fixture):
                reserved = () if built_in else (*ENGINE_FIXTURES, "finding", *self._fixture_modules)
                _claim("fixture", declaration.name, declaration, self._fixtures, reserved)
            elif isinstance(declaration, Fixer) and declaration not in self._fixers.setdefault(declaration.rule, []):
                self._fixers[declaration.rule].append(declaration)
            added.append(declaration)
        return added


def _claim(what: str, name: str, declaration: Declaration, taken: dict[str, Any], reserved: Iterable[str]) -> None:
    if name in reserved or taken.setdefault(name, declaration) is not declaration:
        owner = BUILT_IN if name in reserved else taken[name].plugin
        raise UsageError(
            f"plugin {declaration.plugin}: duplicate {what} '{name}', already defined by {owner}; rename it"
        )
