"""Small ledger trees for tests."""

import json
from datetime import UTC, datetime, timedelta

import evolvelint
from evolvelint.testing import lint

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)
SIGNATURES = "world/pattern-signatures.jsonl"
GOALS = "world/aspirations.jsonl"
TREE = {
    "core/config/aspirations.yaml": "max_active: 100\n",
    "agents/wren/local-paths.conf": "WORLD_PATH=world\nMETA_PATH=meta\n",
    GOALS: "",
    "meta/evolution-log.jsonl": "",
}


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def ago(days=0, seconds=0):
    return (NOW - timedelta(days=days, seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S")


def signature(total=10, confirmed=10, **fields):
    stats = {"total": total, "confirmed": confirmed, "accuracy": round(confirmed / total, 4) if total else 0.0}
    named = {"id": "sig-001", "name": "Retry storm", "description": "Retries pile up", "conditions": ["queue grows"]}
    dated = {"expected_outcome": "an outage", "created": "2026-10-01", "last_matched": "2026-12-01"}
    return {**named, **dated, "outcome_stats": stats, **fields}


def aspiration(id="asp-001", goals=(), **fields):
    fixed = {"title": "Upkeep", "status": "active", "priority": "MEDIUM", "archived": False}
    return {"id": id, **fixed, "goals": list(goals), **fields}


def guardrail(id="guard-001", **fields):
    named = {"id": id, "rule": "Run the suite.", "category": "code", "trigger_condition": "code changed"}
    return {**named, "source": "review", "created": "2026-10-01", **fields}


def findings(rule, files, **options):
    """The findings of one rule in `TREE` with these files."""
    return lint({**TREE, **files}, select=[rule], options={f"{rule}.{key}": it for key, it in options.items()}, now=NOW)


def verdicts(rule, files, **options):
    return [finding.data["verdict"] for finding in findings(rule, files, **options)]


def fix(root, *rules, level=1, **arguments):
    result = evolvelint.fix(root, select=rules, level=level, now=NOW, approve=lambda fix: True, **arguments)
    assert not result.errors, result.errors[0].traceback
    return result


def outcomes(result):
    return [(fix.status, fix.reason) for fix in result.fixes]
