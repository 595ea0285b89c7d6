"""A JSON Schema of `.evolvelint.yaml` for editors, made from the loaded rules, their options and the hosts."""

from __future__ import annotations

import json
from typing import Any

from evolvelint.engine.config import CONFIG_NAME, CONFIG_VERSION, Config
from evolvelint.engine.config_file import OVERRIDE_KEYS
from evolvelint.engine.options import annotation_of, json_schema
from evolvelint.engine.registry import Registry
from evolvelint.model import PROPOSAL_LEVEL, SEVERITIES
from evolvelint.reports.json_report import plain

Schema = dict[str, Any]

SCHEMA_NAME = ".evolvelint.schema.json"
# What an editor shows for each key, and what `init` writes above it.
MEANINGS = {
    "version": "The format of this file.",
    "hosts": "Hosts to judge for. Empty: detect them.",
    "select": "Rule ids or globs to run. Empty: all that fit. `evolvelint rules` lists them.",
    "ignore": "Rule ids or globs not to run.",
    "exclude": "Paths to leave alone, written as in .gitignore.",
    "max_auto_level": "The highest safety level applied without asking: 0 or 1.",
    "levels": "The least level that a rule's fixes need, such as {temp-stale: 2}.",
    "rules": "Severities and options, such as {temp-stale: {severity: info, max_age_days: 14}}.",
    "limits": "Host limits, for another version of a host.",
    "reflection": (
        "What `evolvelint hook` asks about first. Add patterns such as 'shell:git push*' or 'file_delete:data/*'."
    ),
    "keep_runs": "How many runs the journal keeps for undo.",
    "baseline": "A file of accepted findings, such as .evolvelint-baseline.json. Make it with --write-baseline.",
    "plugins": "Plugins that must be loaded, such as [evolvelint-acme]. Naming one does not load it.",
    "workspaces": "Folders below this one that are workspaces of their own, such as [agents/*].",
    "overrides": "Settings for some paths, such as [{paths: [skills/vendor/], ignore: [skill-link]}].",
}
_TEXT: Schema = {"type": "string"}
_COUNT: Schema = {"type": ["integer", "null"], "minimum": 1}


def schema_text(registry: Registry) -> str:
    defaults = Config()
    hosts = {name: host for name in registry.host_names if (host := registry.host(name))}
    levels = [spelt for level in range(PROPOSAL_LEVEL + 1) for spelt in (level, str(level), f"L{level}")]
    # One item may hold several names, with commas between them.
    rule_names = _list_of({"anyOf": [_defined("rule"), {**_TEXT, "pattern": r"[*?\[,]"}]})
    shared: Schema = {
        "hosts": _list_of({"anyOf": [{"enum": list(hosts)}, {**_TEXT, "pattern": ","}]}),
        "select": rule_names,
        "ignore": rule_names,
        "levels": _mapping(dict.fromkeys(registry.rule_ids, _defined("level")))
        | {"patternProperties": {r"[*?\[]": _defined("level")}},
        "rules": _mapping({id: _rule(registry, id) for id in registry.rule_ids}),
        "limits": _mapping({name: _limits(host) for name, host in hosts.items()}),
    }
    paths = {"description": "The files and folders that this is for, written as in .gitignore.", **_list_of(_TEXT)}
    override = _mapping({"paths": paths} | {key: _defined(key) for key in OVERRIDE_KEYS})
    own: Schema = {
        "version": {"enum": [CONFIG_VERSION, str(CONFIG_VERSION)]},
        "exclude": _list_of(_TEXT),
        "max_auto_level": {"enum": [*levels, None], "default": defaults.max_auto_level},
        "reflection": _mapping({"actions": _list_of(_TEXT), "dry_run": {"type": ["boolean", "null"]}}),
        "keep_runs": _COUNT | {"default": defaults.keep_runs},
        "baseline": {"type": ["string", "null"]},
        "plugins": _list_of(_TEXT),
        "workspaces": _list_of(_TEXT),
        "overrides": {"type": ["array", "null"], "items": override | {"type": "object", "required": ["paths"]}},
    }
    described = {key: {"description": MEANINGS[key], **value} for key, value in (own | shared).items()}
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": CONFIG_NAME,
        **_mapping({key: _defined(key) if key in shared else described[key] for key in MEANINGS}),
        "definitions": {"rule": {"enum": registry.rule_ids}, "level": {"enum": levels}}
        | {key: described[key] for key in shared},
    }
    return json.dumps(schema, indent=1) + "\n"


def _rule(registry: Registry, id: str) -> Schema:
    rule = registry.rule(id)
    options = {
        name: json_schema(annotation_of(owner, name)) | {"default": _default(owner.options[name])}
        for name, owner in registry.options(id).items()
    }
    severity = {"enum": list(SEVERITIES), "default": rule.severity}
    return {"description": rule.headline, **_mapping({"severity": severity} | options)}


def _default(value: Any) -> Any:
    """A set is sorted, so that the schema is the same on every run."""
    return plain(sorted(value, key=str) if isinstance(value, set | frozenset) else value)


def _limits(host: Any) -> Schema:
    return _mapping(
        {
            name: _COUNT | {"type": "integer", "description": f"In {it.unit}: {it.meaning}", "default": it.value}
            for name, it in host.limits.items()
        }
    )


def _mapping(properties: Schema) -> Schema:
    """A key with nothing after it is null, and counts as not given."""
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _list_of(item: Schema) -> Schema:
    return {"anyOf": [{"type": ["array", "null"], "items": item}, item]}


def _defined(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
