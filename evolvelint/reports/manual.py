"""What `rules` and `explain` say about a rule."""

from __future__ import annotations

from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from evolvelint.engine.declarations import Rule
from evolvelint.engine.options import annotation_of, describe
from evolvelint.engine.registry import Registry
from evolvelint.formats.yaml_edit import render
from evolvelint.reports.json_report import plain


def manual_of(rule: Rule) -> str:
    return cleandoc(rule.function.__doc__ or rule.headline)


def describe_rule(registry: Registry, id: str) -> dict[str, Any]:
    rule = registry.rule(id)
    return {
        "id": id,
        "severity": rule.severity,
        "enabled": rule.enabled,
        "plugin": rule.plugin,
        "summary": rule.headline,
        "doc": manual_of(rule),
        "fixers": [{"level": it.level, "summary": it.headline, "plugin": it.plugin} for it in registry.fixers(id)],
        "options": [
            {"name": name, "default": plain(owner.options[name]), "type": describe(annotation_of(owner, name))}
            for name, owner in registry.options(id).items()
        ],
    }


def host_limits(registry: Registry, id: str) -> list[dict[str, Any]]:
    """The limits that the rule's docstring names in backticks, each with its host's version and its source."""
    doc = registry.rule(id).function.__doc__ or ""
    return [
        {"host": host.name, "version": host.version, "name": name, **limit._asdict()}
        for host in filter(None, map(registry.host, registry.host_names))
        for name, limit in host.limits.items()
        if f"`{name}`" in doc
    ]


def manual_page(rule: dict[str, Any], limits: list[dict[str, Any]]) -> Iterator[str]:
    """Markdown that also reads well as plain text."""
    yield f"{rule['severity']}{'' if rule['enabled'] else ', off unless selected or configured'}; from {rule['plugin']}"
    yield ""
    yield rule["doc"]
    sections = {
        "Fixes": [f"L{fixer['level']}: {fixer['summary']}" for fixer in rule["fixers"]],
        "Options": [f"`{it['name']}` = `{render(it['default'])}` ({it['type']})" for it in rule["options"]],
        "Host limits": [
            f"`{it['name']}` = {it['value']:,} {it['unit']} in {it['host']} {it['version']}: {it['meaning']}. "
            f"Source: {it['source']}"
            for it in limits
        ],
    }
    for title, items in sections.items():
        if items:
            yield from ("", f"{title}:", "", *(f"- {item}" for item in items))
