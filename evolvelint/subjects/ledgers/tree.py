"""The `ledgers` fixture: a tree's stores and settings, by the names that the framework gives them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, TypeVar

from evolvelint.engine import declarations, options
from evolvelint.engine.config import Config
from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.jsonl import parse_rows
from evolvelint.model import CannotRun, Finding, Skip, Span
from evolvelint.subjects.ledgers.layout import Layout, inside, resolve
from evolvelint.subjects.ledgers.stores import Fault, JsonTree, Record, Rows, Store, Tree, YamlTree
from evolvelint.subjects.ledgers.values import moment, number

__all__ = ["Ledgers"]

SCHEMA_RULE = "ledger-schema"
Number = TypeVar("Number", int, float)


class Ledgers:
    """A name starts `world/`, `meta/` or `agent/`, which stand for those folders; any other is a workspace path.

    A method that is given a name whose folder does not resolve raises `Skip`, which skips the check aloud. `at` is
    the value of a rule's option for that ledger's location, and replaces the name when it is set.
    """

    def __init__(
        self,
        workspace: Workspace,
        now: datetime,
        layout: Layout,
        paths: Mapping[str, str],
        allow_daemon: bool = False,
        audited: Ledgers | None = None,
    ) -> None:
        self.workspace = workspace
        self.now = now
        self.layout = layout
        self.agents = layout.agents  # every agent's name and folder
        self.agent = layout.agent  # the one that `agent/` stands for
        self.allow_daemon = allow_daemon
        self._paths = paths
        self._audited = audited or self  # the tree as `ledger-schema` sees it
        self._streamed: dict[str, Rows] = {}

    def locate(self, name: str, at: str | None = None) -> str | None:
        """The workspace path of a ledger, whether or not the file exists; None if its folder does not resolve."""
        if at := at or self._paths.get(name):
            return self.workspace.relative(at)
        base, _, rest = name.partition("/")
        if base in self.layout.unresolved:
            return None
        return inside(self.layout.bases[base], rest) if base in self.layout.bases else name

    def path(self, name: str, at: str | None = None) -> str:
        """`locate`, for a ledger that a check cannot do without."""
        path = self.locate(name, at)
        if path is None:
            raise Skip(self.layout.unresolved[name.partition("/")[0]])
        return path

    def of_agents(self, file: str) -> dict[str, str]:
        """The workspace path of `file` for each agent that has one, by the agent's name. Pass it on as `at`."""
        if f"agent/{file}" in self._paths:
            return {self.agent or "agent": self.path(f"agent/{file}")}
        paths = {name: inside(folder, file) for name, folder in self.agents.items()}
        return {name: path for name, path in paths.items() if self.workspace.exists(path)}

    def rows(self, name: str, at: str | None = None) -> Rows:
        """A JSON Lines store, parsed once for as long as it does not change. A missing one has no records."""
        document = self.workspace.read(path := self.path(name, at))
        if document.readable or not document.exists:
            return document.parsed(Rows)
        if path not in self._streamed:
            try:
                if not self.workspace.is_file(path):
                    raise OSError
                self._streamed[path] = Rows(document, self.workspace.lines(path))
            except OSError:
                store = self._streamed[path] = Rows(document)
                store.faults.append(Fault(Span(path), (document.problem or "").removeprefix("is ")))
        return self._streamed[path]

    def stream(self, name: str, at: str | None = None) -> Iterator[dict[str, Any]]:
        """The objects in a log of any size, none of them kept. Bad rows are passed over."""
        path = self.path(name, at)
        try:
            yield from (row.value for row in parse_rows(self.workspace.lines(path)) if isinstance(row.value, dict))
        except OSError as error:
            raise CannotRun(f"{path} cannot be read: {error.strerror}") from None

    def tree(self, name: str, at: str | None = None) -> Tree:
        """A YAML or JSON store. Its values are under `root`; look at `exists` and `faults` to tell why it has none."""
        document = self.workspace.read(self.path(name, at))
        return document.parsed(JsonTree) if document.path.endswith(".json") else document.parsed(YamlTree)

    def optional_tree(self, name: str, at: str | None = None) -> Tree | None:
        """`tree`, for a store that a check can do without: None unless its folder resolves and the file exists."""
        return store if self.locate(name, at) and (store := self.tree(name, at)).exists else None

    def records(self, name: str, at: str | None = None) -> list[Record]:
        """The records of `rows`, for a store that a check can do without: none unless its folder resolves."""
        return self.rows(name, at).records if self.locate(name, at) else []

    def configured(self, file: str, key: str, *, overrides: bool = True) -> Any:
        """The value at a dotted `key` of `core/config/<file>.yaml`, or the default that `modifiable` gives it.

        As in the framework, an override counts only when it is named `<file>.<key>` and that key exists.
        """
        config = self.tree(f"core/config/{file}.yaml").root
        value = config.get(*key.split("."))
        if value is None:
            return config.get("modifiable", key, "default")
        if overrides and (store := self.optional_tree("meta/config-overrides.yaml")):
            entry = store.root.get("overrides", f"{file}.{key}")
            override = entry.get("value") if isinstance(entry, dict) else entry
            if override is not None and (number(value) is None or number(override) is not None):
                return override
        return value

    def threshold(
        self, option: Number | None, file: str, key: str, default: Number, *, overrides: bool = True
    ) -> Number:
        """A rule's option if it is set, else the tree's own number, else `default`, whose type the result has."""
        if option is not None:
            return option
        found = number(self.configured(file, key, overrides=overrides))
        return default if found is None else type(default)(found)

    def moment(self, value: Any) -> datetime | None:
        """A date or a time in any ISO spelling, comparable with `now`."""
        return moment(value, self.now.tzinfo)

    def first_moment(self, record: Record, *keys: str) -> datetime | None:
        """The time under the first of these keys that holds one."""
        return next(filter(None, (self.moment(record.get(key)) for key in keys)), None)

    def unaudited(self, store: Store, name: str) -> Iterator[Finding]:
        """The faults of a store that an option put where `ledger-schema` does not look, for its own rule to report."""
        if not self.is_audited(store.path, name):
            yield from map(fault_finding, store.faults)

    def is_audited(self, path: str, name: str) -> bool:
        """Whether `ledger-schema` takes the file at `path` for the ledger of this name."""
        base, _, file = name.partition("/")
        return path in (self._audited.of_agents(file).values() if base == "agent" else [self._audited.locate(name)])


def fault_finding(fault: Fault) -> Finding:
    lost = "This row is lost" if fault.is_row else "Nothing in this ledger can be used"
    return Finding(fault.span, f"{lost}: {fault.problem}", severity="error", data={"problem": "unreadable"})


@fixture
def ledgers(
    workspace: Workspace,
    environ: Mapping[str, str],
    now: datetime,
    config: Config,
    *,
    world: str | None = None,
    meta: str | None = None,
    agent: str | None = None,
    paths: Mapping[str, str] | None = None,
    allow_daemon: bool | None = None,
) -> Ledgers:
    """The tree's ledgers. What these options say for `ledger-schema` holds for every rule that does not set its own."""
    shared = _shared_options(config)
    audited = Ledgers(workspace, now, resolve(workspace, environ, shared), shared.get("paths") or {})
    own = {base: place for base, place in (("world", world), ("meta", meta), ("agent", agent)) if place}
    layout = resolve(workspace, environ, shared | own) if own else audited.layout
    allowed = bool(shared.get("allow_daemon")) if allow_daemon is None else allow_daemon
    return Ledgers(workspace, now, layout, {**audited._paths, **(paths or {})}, allowed, audited)


def _shared_options(config: Config) -> dict[str, Any]:
    given = config.rules.get(SCHEMA_RULE)
    if not given:
        return {}
    (declaration,) = declarations.declarations_of(ledgers)
    names = given.keys() & declaration.options.keys()
    return {name: options.checked(given[name], declaration, name, SCHEMA_RULE) for name in names}
