"""The config at one place of a workspace, with the command line's choices laid over it and its names checked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evolvelint.engine import options, suggest
from evolvelint.engine.config import Config, is_glob, matches
from evolvelint.engine.declarations import Rule
from evolvelint.engine.registry import Registry
from evolvelint.model import SEVERITIES, UsageError

if TYPE_CHECKING:
    from evolvelint.engine.session import Request


class Settings:
    """Raises `UsageError` at a rule, option, host or limit that does not exist."""

    def __init__(self, config: Config, request: Request, registry: Registry) -> None:
        self._request, self._registry = request, registry
        self.config = _with_request(config, request)
        self.options = {id: self._checked_options(id, values) for id, values in self.config.rules.items()}
        self._check_names()

    def selects(self, rule: str) -> bool:
        config = self.config
        # A rule named on the command line runs even where the file ignores it.
        if rule in self._request.select:
            return not matches(rule, tuple(self._request.ignore))
        return (not config.select or matches(rule, config.select)) and not matches(rule, config.ignore)

    def runs(self, rule: Rule) -> bool:
        """An opt-in rule must be named, too."""
        is_on = rule.enabled or rule.id in self.config.rules or rule.id in self.config.select
        return is_on and self.selects(rule.id)

    def knows(self, pattern: str) -> bool:
        """Whether a rule has this id or matches this glob. Only a plugin's crash excuses one that is unknown."""
        ids = self._registry.rule_ids
        if pattern in ids or (is_glob(pattern) and any(matches(id, (pattern,)) for id in ids)):
            return True
        if self._registry.plugins.crashes:
            return False
        raise suggest.unknown("rule", pattern, ids)

    def _checked_options(self, rule: str, values: Mapping[str, Any]) -> dict[str, Any]:
        if is_glob(rule):
            raise UsageError(f"a severity or an option is set for one rule's id, not for the glob '{rule}'")
        if not self.knows(rule):
            return {}
        if values.get("severity", "info") not in SEVERITIES:
            raise suggest.unknown("severity", values["severity"], SEVERITIES, rule)
        chosen = {name: value for name, value in values.items() if name != "severity"}
        declared = self._registry.options(rule) if chosen else {}
        if self._registry.plugins.crashes:  # the module that declares an option may be the one that failed
            chosen = {name: value for name, value in chosen.items() if name in declared}
        for name in chosen:
            if name not in declared:
                raise suggest.unknown("option", name, [*declared, "severity"], rule)
        return {name: options.checked(value, declared[name], name, rule) for name, value in chosen.items()}

    def _check_names(self) -> None:
        config, registry = self.config, self._registry
        for pattern in (*config.select, *config.ignore, *config.levels):
            self.knows(pattern)
        for host in (*config.hosts, *config.limits):
            if host not in registry.host_names and not registry.plugins.crashes:
                raise suggest.unknown("host", host, registry.host_names)
        for host, limits in config.limits.items():
            model = registry.host(host) if host in registry.host_names else None
            for name in limits:
                if model and name not in (known := model.limits):
                    raise suggest.unknown("limit", name, known, f"limits.{host}")


def _with_request(config: Config, request: Request) -> Config:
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
