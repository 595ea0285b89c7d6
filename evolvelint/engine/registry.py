"""Everything that the built-in catalogue and the plugins offer to one run, imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from evolvelint.engine import suggest
from evolvelint.engine.catalogue import Catalogue, Command, Family
from evolvelint.engine.declarations import Declaration, Fixer, Fixture, Rule, Source, declarations_of
from evolvelint.engine.kinds import Kind
from evolvelint.engine.plugins import Plugins, canonical
from evolvelint.lazy import resolved
from evolvelint.model import UsageError

BUILT_IN = "evolvelint"
ENGINE_FIXTURES = ("workspace", "config", "now", "environ", "git", "hosts")
EVIDENCE = "evidence"  # as a parameter of a rule, what its sources have read
_BUILT_IN_CATALOGUE = "evolvelint.builtin"


class Plugin:
    """One plugin module. Its fixtures are its own, so that no name of anyone else's can collide with them."""

    def __init__(self, name: str, module: object) -> None:
        self.name = name
        self.module = module
        self.fixtures: dict[str, Fixture | str] = {}  # a fixture that is not imported yet is given by its module


class Offered(NamedTuple):
    """An entry of a catalogue, and the plugin that it comes from."""

    plugin: Plugin
    value: Any


class Registry:
    def __init__(self, plugins: Sequence[object] = (), *, autoload: bool = True) -> None:
        self.plugins = Plugins()
        self.families: dict[str, Family] = {}  # by rule id, for the rules that a catalogue lists
        self._offered: dict[str, dict[str, Offered]] = {what: {} for what in ("rule id", "host", "kind")}
        self._offered |= {"format": {}, "command": {}}
        self._rules: dict[str, Rule] = {}
        self._fixers: dict[str, list[Fixer]] = {}
        self._fixer_modules: dict[str, list[Offered]] = {}
        self._sources: dict[str, list[Source]] = {}  # by rule id, like the next
        self._source_families: dict[str, list[Offered]] = {}
        self._write_hooks: list[Offered] = []
        self._imported: set[str] = set()
        self._owners: dict[Declaration, Plugin] = {}
        self._arguments: dict[Declaration, tuple[Fixture | str, ...]] = {}
        loaded = [(BUILT_IN, resolved(_BUILT_IN_CATALOGUE)), *(self.plugins.load_installed() if autoload else ())]
        loaded += [found for plugin in plugins for found in self.plugins.load_named(plugin)]
        self._plugins = [Plugin(name, module) for name, module in loaded]
        self._read_plugins()
        self.kinds: dict[str, Kind] = {name: kind for name, (_, kind) in self._offered["kind"].items()}
        self._drop_unusable()

    @property
    def rule_ids(self) -> list[str]:
        return list(self._offered["rule id"])

    @property
    def fixture_names(self) -> list[str]:
        return list(dict.fromkeys([*ENGINE_FIXTURES, *(name for plugin in self._plugins for name in plugin.fixtures)]))

    @property
    def host_names(self) -> list[str]:
        return list(self._offered["host"])

    @property
    def commands(self) -> dict[str, Command]:
        return {name: command for name, (_, command) in self._offered["command"].items()}

    def require(self, names: Iterable[str], source: str, *, lenient: bool = False) -> None:
        """Refuse to go on without the plugins that a config names. A name never leads to an import."""
        for name in names:
            known = [it for plugin in self._plugins for it in (plugin.name, getattr(plugin.module, "__name__", ""))]
            if canonical(name) in map(canonical, [*known, *(crash.plugin for crash in self.plugins.crashes)]):
                continue
            advice = "install it beside evolvelint, or load its module with -p"
            if not lenient:
                raise UsageError(f"{source} requires the plugin '{name}', which is not loaded; {advice}")
            self.plugins.blame(name, UsageError(f"{source} requires it, and it is not loaded; {advice}"))

    def offered(self, what: str, name: str) -> Offered:
        """The entry of a "rule id", "host", "kind", "format" or "command", not imported yet."""
        if name not in self._offered[what]:
            raise suggest.unknown(what.removesuffix(" id"), name, self._offered[what])
        return self._offered[what][name]

    def rule(self, id: str) -> Rule:
        """A rule whose plugin is at fault finds nothing, and the fault is reported once."""
        if id not in self._rules:
            plugin, module = self.offered("rule id", id)
            if self._import(plugin, module) and id not in self._rules:
                self.plugins.blame(plugin.name, UsageError(f"{module} does not declare the rule '{id}'"))
            self._rules.setdefault(id, self._stand_in(plugin, id))
        return self._rules[id]

    def fixers(self, rule: str) -> list[Fixer]:
        """A rule's fixers, the safest first."""
        for plugin, module in self._fixer_modules.pop(rule, ()):
            self._import(plugin, module)
        return sorted(self._fixers.get(rule, ()), key=lambda fixer: (fixer.level, fixer.plugin != BUILT_IN))

    def source_families(self, rule: str) -> list[Offered]:
        """The modules that hold a rule's sources, as `Family`. One that no catalogue lists applies everywhere."""
        listed = self._source_families.get(rule, [])
        modules = {family.module for _, family in listed}
        loose = {it.function.__module__: self._owners[it] for it in self._sources.get(rule, ())}
        everywhere = (Offered(plugin, Family(name, [rule], lambda _: True)) for name, plugin in loose.items())
        return [*listed, *(it for it in everywhere if it.value.module not in modules)]

    def sources(self, rule: str, families: Iterable[Offered]) -> list[Source]:
        """A rule's sources in these modules."""
        found = []
        for plugin, family in families:
            if Offered(plugin, family) in self._source_families.get(rule, ()):
                self._import(plugin, family.module)
            found += [it for it in self._sources.get(rule, ()) if it.function.__module__ == family.module]
        return list(filter(self.is_usable, found))

    def host(self, name: str) -> Any:
        """A host's class, or None if its plugin cannot import it."""
        plugin, reference = self.offered("host", name)
        try:
            host = resolved(reference)
            if host.name != name:
                raise UsageError(f"the host that it lists as '{name}' calls itself '{host.name}'")
        except (Exception, SystemExit) as error:
            self.plugins.blame(plugin.name, error)
            return None
        return host

    def imported_hosts(self) -> dict[str, Any]:
        """The hosts that were given as classes, which can be asked without importing anything."""
        return {name: host for name, (_, host) in self._offered["host"].items() if not isinstance(host, str)}

    def fixture(self, name: str, asker: Plugin | None = None) -> Fixture | str:
        """The asker's own fixture, or else the built-in one, or else another plugin's. The engine's are text."""
        own = [it for it in (asker, *self._plugins) if it and asker and it.name == asker.name != BUILT_IN]
        if name in ENGINE_FIXTURES and not any(name in plugin.fixtures for plugin in own):
            return name
        plugin = next((plugin for plugin in (*own, *self._plugins) if name in plugin.fixtures), None)
        if plugin is None:
            raise suggest.unknown("fixture", name, self.fixture_names)
        if isinstance(module := plugin.fixtures[name], str):
            self._import(plugin, module)
        if isinstance(fixture := plugin.fixtures[name], str):
            raise UsageError(f"{fixture} does not declare the fixture '{name}'")
        return fixture

    def plugin_with_module(self, module: str) -> Plugin | None:
        """The plugin that the code of this module belongs to, if it declares anything there."""
        if module.startswith(f"{BUILT_IN}."):
            return self._plugins[0]
        return next((owner for it, owner in self._owners.items() if it.function.__module__ == module), None)

    def arguments(self, declaration: Declaration) -> tuple[Fixture | str, ...]:
        """The fixture behind each positional parameter."""
        if declaration not in self._arguments:
            owner = self._owners.get(declaration)
            takes_evidence = isinstance(declaration, Rule) and not (owner and EVIDENCE in owner.fixtures)
            given = "finding" if isinstance(declaration, Fixer) else EVIDENCE if takes_evidence else None
            self._arguments[declaration] = tuple(
                name if name == given else self.fixture(name, owner) for name in declaration.fixtures
            )
        return self._arguments[declaration]

    def needed_by(self, declaration: Declaration, path: tuple[Fixture, ...] = ()) -> list[Fixture]:
        """The fixtures behind a declaration, each after those that it needs itself."""
        needed: list[Fixture] = []
        for fixture in self.arguments(declaration):
            if isinstance(fixture, str):
                continue
            if fixture in path:
                raise UsageError(f"fixtures need each other: {' -> '.join(it.name for it in (*path, fixture))}")
            needed += [*self.needed_by(fixture, (*path, fixture)), fixture]
        return list(dict.fromkeys(needed))

    def is_usable(self, declaration: Declaration) -> bool:
        """Whether all that a declaration names exists. If not, its plugin is blamed."""
        try:
            if isinstance(declaration, Fixer | Source):
                self.offered("rule id", declaration.rule)
            if isinstance(declaration, Source) and EVIDENCE not in self.rule(declaration.rule).fixtures:
                raise UsageError(f"the rule '{declaration.rule}' takes no evidence")
            for kind in sorted(declaration.kinds) if isinstance(declaration, Rule) else ():
                if not any(kind in it.traits for it in self.kinds.values()):
                    self.offered("kind", kind)
            self.needed_by(declaration)
        except UsageError as error:
            self.plugins.blame(declaration.plugin, UsageError(f"{declaration.function.__name__}: {error}"))
            return False
        return True

    def options(self, rule: str) -> dict[str, Declaration]:
        """A rule's options and who declares each: the rule, its sources, its fixers, or their fixtures."""
        sources = self.sources(rule, self.source_families(rule))
        own: list[Declaration] = [*filter(self.is_usable, [self.rule(rule), *sources, *self.fixers(rule)])]
        options: dict[str, Declaration] = {}
        for declaration in [*own, *(fixture for one in own for fixture in self.needed_by(one))]:
            options |= {name: declaration for name in declaration.options if name not in options}
        return options

    def load_write_hooks(self) -> None:
        """Raises if one cannot be imported: nothing may be written without the locks that it would take."""
        for plugin, module in self._write_hooks:
            self.plugins.add_hooks(plugin.name, resolved(module))

    def _read_plugins(self) -> None:
        for plugin in self._plugins:
            try:
                for catalogue in _catalogues_in(plugin.module):
                    self._list(plugin, catalogue)
            except (Exception, SystemExit) as error:
                self.plugins.blame(plugin.name, error)
            self._declare(plugin, getattr(plugin.module, "__dict__", {}).values())
        by_module = {id(plugin.module): plugin for plugin in self._plugins}
        for module, functions in self.plugins.call_each("evolvelint_rules", _declared_functions):
            self._declare(by_module[id(module)], functions)
        for module, hosts in self.plugins.call_each("evolvelint_hosts", lambda hosts: {it.name: it for it in hosts}):
            self._list(by_module[id(module)], Catalogue(hosts=hosts))
        for module, formats in self.plugins.call_each("evolvelint_formats", dict):
            self._list(by_module[id(module)], Catalogue(formats=formats))

    def _list(self, plugin: Plugin, catalogue: Catalogue) -> None:
        for family in catalogue.rules:
            self.families |= {id: family for id in family.rules if self._claim("rule id", id, plugin, family.module)}
        for module, ids in catalogue.fixers.items():
            for id in ids:
                self._fixer_modules.setdefault(id, []).append(Offered(plugin, module))
        for family in catalogue.sources:
            for id in family.rules:
                self._source_families.setdefault(id, []).append(Offered(plugin, family))
        for module, names in catalogue.fixtures.items():
            plugin.fixtures |= dict.fromkeys(names, module)
        if not all(isinstance(command, Command) for command in catalogue.commands.values()):
            raise UsageError("a catalogue's `commands` maps each name to a Command")
        kinds = {kind.name: kind for kind in catalogue.kinds}
        tables = {"host": catalogue.hosts, "kind": kinds, "format": catalogue.formats, "command": catalogue.commands}
        for what, table in tables.items():
            for name, value in table.items():
                self._claim(what, name, plugin, value)
        self._write_hooks += [Offered(plugin, module) for module in catalogue.write_hooks]

    def _claim(self, what: str, name: str, plugin: Plugin, value: object) -> bool:
        """The first to offer a name keeps it."""
        first = self._offered[what].setdefault(name, Offered(plugin, value))
        if first.value is not value:
            self._duplicate(plugin, what, name, first.plugin)
        return first.value is value

    def _duplicate(self, plugin: Plugin, what: str, name: str, first: Plugin) -> None:
        message = f"duplicate {what} '{name}', already defined by {first.name}; rename it"
        self.plugins.blame(plugin.name, UsageError(message))

    def _import(self, plugin: Plugin, module: str) -> bool:
        """Whether the module was imported just now, and without a fault."""
        if module in self._imported:
            return False
        self._imported.add(module)
        try:
            values = list(vars(resolved(module)).values())
        except (Exception, SystemExit) as error:
            self.plugins.blame(plugin.name, error)
            return False
        self._declare(plugin, values, listed=True)
        return True

    def _declare(self, plugin: Plugin, values: Iterable[object], *, listed: bool = False) -> None:
        for declaration in [found for value in values for found in declarations_of(value)]:
            if declaration.function.__module__.startswith(f"{BUILT_IN}.") and plugin.name != BUILT_IN:
                continue
            declaration.plugin = self._owners.setdefault(declaration, plugin).name
            if isinstance(declaration, Rule):
                if self._may_declare(plugin, declaration, listed):
                    self._rules[declaration.id] = declaration
            elif isinstance(declaration, Fixture):
                if plugin.fixtures.get(declaration.name, "") is declaration:
                    continue
                if isinstance(plugin.fixtures.get(declaration.name, ""), Fixture):
                    self._duplicate(plugin, "fixture", declaration.name, plugin)
                else:
                    plugin.fixtures[declaration.name] = declaration
            elif isinstance(declaration, Fixer) and declaration not in self._fixers.setdefault(declaration.rule, []):
                self._fixers[declaration.rule].append(declaration)
            elif isinstance(declaration, Source) and declaration not in self._sources.setdefault(declaration.rule, []):
                self._sources[declaration.rule].append(declaration)

    def _may_declare(self, plugin: Plugin, rule: Rule, listed: bool) -> bool:
        if not listed:
            return self._claim("rule id", rule.id, plugin, rule)
        if rule.id not in self._offered["rule id"]:
            self.plugins.blame(plugin.name, UsageError(f"its catalogue does not list the rule '{rule.id}'"))
            return False
        return self._offered["rule id"][rule.id].plugin is plugin

    def _drop_unusable(self) -> None:
        """Check now what plugins declare without a catalogue, so that a mistake shows in any workspace."""
        for declaration in [it for it in list(self._owners) if it.plugin != BUILT_IN and not self.is_usable(it)]:
            if isinstance(declaration, Fixer):
                self._fixers[declaration.rule].remove(declaration)

    def _stand_in(self, plugin: Plugin, id: str) -> Rule:
        def unavailable() -> None:
            """This rule could not be loaded."""

        rule = Rule(unavailable, id, "warning", (), enabled=False)
        rule.plugin = plugin.name
        return rule


def _declared_functions(answer: Iterable[object]) -> list[object]:
    functions = list(answer)
    if not all(map(callable, functions)):
        raise TypeError("evolvelint_rules returns functions marked as rules, fixers or fixtures")
    return functions


def _catalogues_in(module: object) -> Iterator[Catalogue]:
    """The catalogues in a module's namespace, each followed by those that it includes."""
    values = [module] if isinstance(module, Catalogue) else list(getattr(module, "__dict__", {}).values())
    for catalogue in (value for value in values if isinstance(value, Catalogue)):
        yield catalogue
        for included in catalogue.include:
            yield from _catalogues_in(resolved(included))
