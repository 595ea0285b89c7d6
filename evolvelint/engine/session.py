"""Everything that stays the same while one workspace is linted and fixed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from evolvelint.engine import config_file, options, patterns, since, suggest
from evolvelint.engine.config import CONFIG_NAME, Config, is_glob, matches
from evolvelint.engine.declarations import Rule, Source
from evolvelint.engine.discovery import Discovery
from evolvelint.engine.git import Git
from evolvelint.engine.registry import BUILT_IN, Offered, Registry
from evolvelint.engine.workspace import Workspace
from evolvelint.model import SEVERITIES, Finding, Severity, UsageError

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
    baseline: Callable[[list[Finding]], list[Finding]] | None = None  # leaves out the accepted findings
    environ: Mapping[str, str] = os.environ
    progress: Progress | None = None
    home: bool = True  # false judges the folder alone


def find_workspaces(paths: Sequence[str | os.PathLike[str]], request: Request, registry: Registry) -> list[Workspace]:
    return Discovery(registry, request.environ if request.home else {}).locate(paths)


def open_sessions(paths: Sequence[str | os.PathLike[str]], request: Request, registry: Registry) -> list[Session]:
    return [Session(workspace, request, registry) for workspace in find_workspaces(paths, request, registry)]


class Session:
    def __init__(self, workspace: Workspace, request: Request, registry: Registry) -> None:
        self.workspace = workspace
        self.request = request
        self.registry = registry
        self.label = os.path.relpath(workspace.root)
        if self.label.startswith(".."):
            self.label = str(workspace.root)
        self.notices: list[str] = []
        now = request.now or datetime.now()
        self.now = now if now.tzinfo else now.astimezone()
        # Hosts find the rest of their installation through these variables and in no other way.
        self.environ = request.environ if request.home else {}
        self.progress = request.progress
        self.git = self._open_git()
        self.config = self._read_config()
        self._options = {id: self._checked_options(id, values) for id, values in self.config.rules.items()}
        self._check_names()
        self._apply_config()

    def refresh(self) -> None:
        """Forget what was read, after the files may have changed."""
        self.workspace = self.workspace._reopened()

    def options(self, rule: str) -> Mapping[str, Any]:
        return self._options.get(rule) or {}

    def severity(self, rule: str) -> Severity | None:
        return self.config.rules.get(rule, {}).get("severity")

    def selects(self, rule: str) -> bool:
        config = self.config
        # A rule named on the command line runs even where the file ignores it.
        if rule in self.request.select:
            return not matches(rule, tuple(self.request.ignore))
        return (not config.select or matches(rule, config.select)) and not matches(rule, config.ignore)

    def rules_for(self, workspace: Workspace) -> list[Rule]:
        rules = []
        for id in filter(self.selects, self.registry.rule_ids):
            named = id in self.config.rules or id in self.config.select
            if not self._applies(id, workspace) and not self._source_families(id, workspace):
                continue
            rule = self.registry.rule(id)
            fits = not rule.kinds or rule.kinds & (workspace.kinds | workspace.traits)
            if (rule.enabled or named) and fits and self.registry.is_usable(rule):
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

    def _read_config(self) -> Config:
        request, config = self.request, Config()
        if isinstance(request.config, Config):
            config = request.config
        elif request.config or CONFIG_NAME in self.workspace.entries():
            config = config_file.load_config(request.config or self.workspace.read(CONFIG_NAME))
        if config.max_auto_level > _HIGHEST_UNTRUSTED_LEVEL and not config.trusted:
            self.notices.append(
                f"{CONFIG_NAME} cannot lift max_auto_level above 1, as agents can write it; use --config FILE"
            )
            config = config._replace(max_auto_level=_HIGHEST_UNTRUSTED_LEVEL)
        rules = {id: dict(values) for id, values in config.rules.items()}
        for key, value in request.options.items():
            id, _, option = key.rpartition(".")
            if not id:
                raise UsageError(f"an option is named RULE.OPTION, as in memory-size.keep_days, not '{key}'")
            rules.setdefault(id, {})[option] = value
        return config._replace(
            hosts=tuple(request.hosts or config.hosts),
            select=tuple(request.select or config.select),
            ignore=(*config.ignore, *request.ignore),
            rules=rules,
        )

    def _checked_options(self, rule: str, values: Mapping[str, Any]) -> dict[str, Any]:
        if is_glob(rule):
            raise UsageError(f"a severity or an option is set for one rule's id, not for the glob '{rule}'")
        if not self.knows(rule):
            return {}
        if values.get("severity", "info") not in SEVERITIES:
            raise suggest.unknown("severity", values["severity"], SEVERITIES, rule)
        chosen = {name: value for name, value in values.items() if name != "severity"}
        declared = self.registry.options(rule) if chosen else {}
        if self.registry.plugins.crashes:  # the module that declares an option may be the one that failed
            chosen = {name: value for name, value in chosen.items() if name in declared}
        for name in chosen:
            if name not in declared:
                raise suggest.unknown("option", name, [*declared, "severity"], rule)
        checked = {name: options.checked(value, declared[name], name, rule) for name, value in chosen.items()}
        if checked and self.registry.rule(rule).plugin == BUILT_IN:
            self._note_missing_files(rule, checked)
        return checked

    def _note_missing_files(self, rule: str, values: Mapping[str, Any]) -> None:
        """A rule skips a ledger that is absent, so a mistyped path would pass for a clean one."""
        for name, path in values.items():
            if name.endswith("path") and isinstance(path, str) and not self.workspace.exists(path):
                self.notices.append(f"{rule}.{name} names a file or folder that does not exist")

    def knows(self, pattern: str) -> bool:
        """Whether a rule has this id or matches this glob. Only a plugin's crash excuses one that is unknown."""
        ids = self.registry.rule_ids
        if pattern in ids or (is_glob(pattern) and any(matches(id, (pattern,)) for id in ids)):
            return True
        if self.registry.plugins.crashes:
            return False
        raise suggest.unknown("rule", pattern, ids)

    def _check_names(self) -> None:
        config = self.config
        for pattern in (*config.select, *config.ignore, *config.levels):
            self.knows(pattern)
        for host in (*config.hosts, *config.limits):
            if host not in self.registry.host_names and not self.registry.plugins.crashes:
                raise suggest.unknown("host", host, self.registry.host_names)
        for host, limits in config.limits.items():
            model = self.registry.host(host) if host in self.registry.host_names else None
            for name in limits:
                if model and name not in (known := model.limits):
                    raise suggest.unknown("limit", name, known, f"limits.{host}")

    def _apply_config(self) -> None:
        workspace = self.workspace
        if self.config.exclude:
            try:
                workspace._excluded = patterns.compiled(self.config.exclude).match_file
            except ValueError as error:
                raise UsageError(f"{self.config.source}: exclude: {error}") from None
        workspace._open_host, workspace._hosts = self._open_host, {}
        Discovery(self.registry, self.environ).classify(workspace, self.config.hosts)
