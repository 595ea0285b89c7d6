"""Everything that stays the same while one workspace is linted and fixed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.engine import baseline as baselines
from evolvelint.engine import config_file, config_layers, since
from evolvelint.engine.config import CONFIG_NAME, Config, configs_above
from evolvelint.engine.declarations import Rule, Source
from evolvelint.engine.discovery import Discovery
from evolvelint.engine.git import Git
from evolvelint.engine.registry import BUILT_IN, Offered, Registry
from evolvelint.engine.settings import Settings
from evolvelint.engine.workspace import Workspace
from evolvelint.model import Finding, Severity, UsageError

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and of how many
_HIGHEST_UNTRUSTED_LEVEL = 1


class Request(NamedTuple):
    """What the caller chose, beside the paths. `options` maps "RULE.OPTION" to a value."""

    hosts: Sequence[str] = ()
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    options: Mapping[str, Any] = {}
    config: str | os.PathLike[str] | Config | None = None
    now: datetime | None = None
    since: str | None = None
    baseline: Callable[[list[Finding]], list[Finding]] | None = None  # in place of the config's baseline
    environ: Mapping[str, str] = os.environ
    progress: Progress | None = None
    home: bool = True  # false judges the folder alone
    lenient: bool = False  # for a hook, which goes on without a required plugin or a baseline that is missing


def find_workspaces(paths: Sequence[str | os.PathLike[str]], request: Request, registry: Registry) -> list[Workspace]:
    return Discovery(registry, request.environ if request.home else {}).locate(paths)


def open_sessions(paths: Sequence[str | os.PathLike[str]], request: Request, registry: Registry) -> list[Session]:
    return [Session(workspace, request, registry) for workspace in find_workspaces(paths, request, registry)]


def require_baselines(sessions: Sequence[Session]) -> None:
    """Refuse a missing or damaged baseline before anything is fixed in any of the workspaces."""
    for session in sessions:
        session.beyond_baseline([])


class Session:
    def __init__(self, workspace: Workspace, request: Request, registry: Registry) -> None:
        self.workspace = workspace
        self.request = request
        self.registry = registry
        self.label = portable.relpath(workspace.root)
        if self.label.startswith(".."):
            self.label = portable.text(workspace.root)
        self.notices: list[str] = []
        now = request.now or datetime.now()
        self.now = now if now.tzinfo else now.astimezone()
        # Hosts find the rest of their installation through these variables and in no other way.
        self.environ = request.environ if request.home else {}
        self.progress = request.progress
        self.git = self._open_git()
        self.config_files = self._read_configs()  # the outermost first
        self._layers = config_layers.Layers(workspace, self.config_files) if self.config_files else None
        self._require_plugins()
        self._general = self._settings_with(())
        self.config = self._general.config
        # By the overrides that hold for a file. Each is made now, so that a slip in it shows at once.
        self._settings: dict[tuple[int, ...], Settings] = {(): self._general}
        self._settings |= {(it,): self._settings_with((it,)) for it in (self._layers.partial if self._layers else ())}
        self._apply_config()

    def refresh(self) -> None:
        """Forget what was read, after the files may have changed."""
        self.workspace = self.workspace._reopened()

    @property
    def varies_by_path(self) -> bool:
        return len(self._settings) > 1

    def settings_at(self, path: str) -> Settings:
        """For one file; or for the workspace as a whole, if `path` is empty."""
        if not path or not self._layers or not self._layers.partial:
            return self._general
        if (covering := self._layers.covering(path)) not in self._settings:
            self._settings[covering] = self._settings_with(covering)
        return self._settings[covering]

    def options(self, rule: str, path: str = "") -> Mapping[str, Any]:
        return self.settings_at(path).options.get(rule) or {}

    def option_sets(self, rule: str, workspace: Workspace) -> list[Mapping[str, Any]]:
        """The general options of a rule, and then each other set that some path has."""
        found = [self.options(rule)]
        if any((it.options.get(rule) or {}) != found[0] for it in self._settings.values()):
            for settings in [*self._settings.values(), *dict.fromkeys(map(self.settings_at, workspace.files()))]:
                if (options := settings.options.get(rule) or {}) not in found:
                    found.append(options)
        return found

    def severity(self, rule: str, path: str = "") -> Severity | None:
        return self.settings_at(path).config.rules.get(rule, {}).get("severity")

    def selects(self, rule: str) -> bool:
        """Whether it does for any path."""
        return any(settings.selects(rule) for settings in self._settings.values())

    def knows(self, pattern: str) -> bool:
        return self._general.knows(pattern)

    @cached_property
    def beyond_baseline(self) -> Callable[[list[Finding]], list[Finding]]:
        """Leaves out the accepted findings. Read on first use, so that a command that reports none needs no file."""
        try:
            return self.request.baseline or (
                baselines.filter_of(self.config.baseline) if self.config.baseline else list
            )
        except UsageError:
            if not self.request.lenient:
                raise
            return list

    def rules_for(self, workspace: Workspace) -> list[Rule]:
        rules = []
        for id in filter(self.selects, self.registry.rule_ids):
            if not self._applies(id, workspace) and not self._source_families(id, workspace):
                continue
            rule = self.registry.rule(id)
            fits = not rule.kinds or rule.kinds & (workspace.kinds | workspace.traits)
            if any(it.runs(rule) for it in self._settings.values()) and fits and self.registry.is_usable(rule):
                rules.append(rule)
        return rules

    def sources_for(self, rule: str, workspace: Workspace) -> list[Source]:
        return self.registry.sources(rule, self._source_families(rule, workspace))

    def _source_families(self, rule: str, workspace: Workspace) -> list[Offered]:
        """Those that apply. One with no test of its own applies where the rule's family does."""
        return [
            it
            for it in self.registry.source_families(rule)
            if (self._passes(it, workspace) if it.value.applies else self._applies(rule, workspace))
        ]

    def _applies(self, rule: str, workspace: Workspace) -> bool:
        family = self.registry.families.get(rule)
        if not family or not family.applies:
            return True
        is_met = self._passes(Offered(self.registry.offered("rule id", rule).plugin, family), workspace)
        # An option can point a rule at files of its own, in a folder of any kind.
        return is_met or bool(self.options(rule) and workspace.scope is None)

    def _passes(self, family: Offered, workspace: Workspace) -> bool:
        try:
            return bool(family.value.applies(workspace))
        except Exception as error:
            self.registry.plugins.blame(family.plugin.name, error)
            return False

    def _open_host(self, name: str, view: Workspace) -> Any:
        host = self.registry.host(name) if name in self.registry.host_names else None
        if not host:
            return None
        plugin = self.registry.offered("host", name).plugin.name
        try:
            model = host(view, self.config.limits.get(name, {}), self.environ)
            # Checking every answer takes time, so the built-in hosts' are checked by their tests.
            if plugin != BUILT_IN:
                model._guard(partial(self.registry.plugins.blame, plugin))
        except (Exception, SystemExit) as error:
            self.registry.plugins.blame(plugin, error)
            return None
        return model

    def _open_git(self) -> Git:
        root, when = self.workspace.root, self.request.since
        return since.git_since(root, when, self.now) if when else Git(root)

    def _read_configs(self) -> list[Config]:
        named, workspace = self.request.config, self.workspace
        if named:
            return [named if isinstance(named, Config) else config_file.load_config(named)]
        has_any = CONFIG_NAME in workspace.entries() or any(configs_above(workspace.root))
        return config_layers.files_reaching(workspace) if has_any else []

    def _settings_with(self, overrides: tuple[int, ...]) -> Settings:
        config = self._layers.merged(overrides) if self._layers else Config()
        if not config.trusted:
            config = config._replace(max_auto_level=min(config.max_auto_level, _HIGHEST_UNTRUSTED_LEVEL))
        return Settings(config, self.request, self.registry)

    def _require_plugins(self) -> None:
        for config in self.config_files:
            self.registry.require(config.plugins, config.source, lenient=self.request.lenient)

    def _note_idle_settings(self) -> None:
        if any(it.max_auto_level > _HIGHEST_UNTRUSTED_LEVEL and not it.trusted for it in self.config_files):
            self.notices.append(
                f"{CONFIG_NAME} cannot lift max_auto_level above 1, as agents can write it; use --config FILE"
            )
        # A rule skips a ledger that is absent, so a mistyped path would pass for a clean one.
        for rule, values in self._general.options.items():
            for name, path in values.items() if values and self.registry.rule(rule).plugin == BUILT_IN else ():
                if name.endswith("path") and isinstance(path, str) and not self.workspace.exists(path):
                    self.notices.append(f"{rule}.{name} names a file or folder that does not exist")
        self.notices += dict.fromkeys(self._layers.remarks(self.workspace)) if self._layers else ()

    def _apply_config(self) -> None:
        workspace = self.workspace
        workspace._excluded = self._layers.excluded if self._layers else None
        self._note_idle_settings()
        workspace._open_host, workspace._hosts = self._open_host, {}
        Discovery(self.registry, self.environ).classify(workspace, self.config.hosts)
