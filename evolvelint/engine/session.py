"""Everything that stays the same while one workspace is linted and fixed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from evolvelint.engine.config import CONFIG_NAME, Config, is_glob, matches
from evolvelint.engine.declarations import Rule
from evolvelint.engine.discovery import locate
from evolvelint.engine.git import Git
from evolvelint.engine.kinds import classify
from evolvelint.engine.lint import Pass
from evolvelint.engine.registry import Registry
from evolvelint.engine.suggest import unknown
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
    may_fork: bool = False  # only the command knows that the process is its own
    home: bool = True  # false judges the folder alone


def find_workspaces(paths: Sequence[str | os.PathLike[str]], request: Request, registry: Registry) -> list[Workspace]:
    return locate(paths, registry.installations(request.environ) if request.home else ())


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

    def lint(self, workspace: Workspace | None = None) -> Pass:
        return Pass(self, workspace or self.workspace)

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
            family = self.registry.families.get(id)
            # An option can point a rule at files of its own, in a folder of any kind.
            if family and not family.applies(workspace) and not (self.options(id) and workspace.scope is None):
                continue
            rule = self.registry.rule(id)
            if (rule.enabled or named) and (not rule.kinds or rule.kinds & workspace.kinds):
                rules.append(rule)
        return rules

    def hosts_for(self, workspace: Workspace) -> list[Any]:
        limits = self.config.limits
        return [self.registry.host(name)(workspace, limits.get(name, {}), self.environ) for name in workspace.hosts]

    def filtered(self, lint: Pass) -> list[Finding]:
        """A pass's findings after comments in the files, plugins and the baseline have had their say."""
        findings = lint.findings
        if lint.workspace._directive_files():
            from evolvelint.engine.suppressions import apply_suppressions

            findings = apply_suppressions(lint)
        plugins = self.registry.plugins
        for implementation in plugins.implementations("evolvelint_filter_findings"):
            kept = plugins.call(implementation, _only_findings, findings=tuple(findings), workspace=lint.workspace)
            findings = findings if kept is None else kept
        return self.request.baseline(findings) if self.request.baseline else findings

    def _open_git(self) -> Git:
        since = self.request.since
        git = Git(self.workspace.root, since or "HEAD")
        if since and git.available and (since.startswith("-") or not git.run("rev-parse", "--verify", f"{since}^0")):
            raise UsageError(f"--since: {git._failures[-1] if git._failures else f'git knows no commit {since!r}'}")
        return git

    def _read_config(self) -> Config:
        request, config = self.request, Config()
        if isinstance(request.config, Config):
            config = request.config
        elif request.config or CONFIG_NAME in self.workspace.entries():
            from evolvelint.engine.config_file import load_config

            config = load_config(request.config or self.workspace.read(CONFIG_NAME))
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
        from evolvelint.engine.options import checked

        if is_glob(rule):
            raise UsageError(f"a severity or an option is set for one rule's id, not for the glob '{rule}'")
        if not self.knows(rule):
            return {}
        if values.get("severity", "info") not in SEVERITIES:
            raise unknown("severity", values["severity"], SEVERITIES, rule)
        chosen = {name: value for name, value in values.items() if name != "severity"}
        declared = self.registry.options(rule) if chosen else {}
        for name in chosen:
            if name not in declared:
                raise unknown("option", name, [*declared, "severity"], rule)
        options = {name: checked(value, declared[name], name, rule) for name, value in chosen.items()}
        if rule in self.registry.families:
            self._note_missing_files(rule, options)
        return options

    def _note_missing_files(self, rule: str, options: Mapping[str, Any]) -> None:
        """A rule skips a ledger that is absent, so a mistyped path would pass for a clean one."""
        for name, path in options.items():
            if name.endswith("path") and isinstance(path, str) and not self.workspace.exists(path):
                self.notices.append(f"{rule}.{name} names a file or folder that does not exist")

    def knows(self, pattern: str) -> bool:
        """Whether a rule has this id or matches this glob. Only a plugin's crash excuses one that is unknown."""
        ids = self.registry.rule_ids
        if pattern in ids or (is_glob(pattern) and any(matches(id, (pattern,)) for id in ids)):
            return True
        if self.registry.plugins.crashes:
            return False
        raise unknown("rule", pattern, ids)

    def _check_names(self) -> None:
        config = self.config
        for pattern in (*config.select, *config.ignore, *config.levels):
            self.knows(pattern)
        for host in (*config.hosts, *config.limits):
            if host not in self.registry.host_names:
                raise unknown("host", host, self.registry.host_names)
        for host, limits in config.limits.items():
            for name in limits:
                if name not in (known := self.registry.host(host).limits):
                    raise unknown("limit", name, known, f"limits.{host}")

    def _apply_config(self) -> None:
        workspace = self.workspace
        if self.config.exclude:
            from pathspec import GitIgnoreSpec

            try:
                workspace._excluded = GitIgnoreSpec.from_lines(self.config.exclude).match_file
            except ValueError as error:
                raise UsageError(f"{self.config.source}: exclude: {error}") from None
        classify(workspace, self.config.hosts)
        if not self.config.hosts:
            workspace.hosts += self.registry.detected_hosts(workspace)


def _only_findings(answer: Iterable[Any]) -> list[Finding]:
    kept = list(answer)
    if not all(isinstance(finding, Finding) and finding.rule for finding in kept):
        raise TypeError("evolvelint_filter_findings returns findings that it was given")
    return kept
