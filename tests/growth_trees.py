"""Small Claude-Mind trees for the tests of the growth rules."""

import json
from datetime import UTC, datetime, timedelta

import yaml
from support import snapshot, write

import evolvelint
from evolvelint.testing import lint

NOW = datetime(2026, 7, 20, 12, tzinfo=UTC)
WORLD = "world/aspirations.jsonl"
OWN = "agents/wren/aspirations.jsonl"
BASE = {
    "core/config/aspirations.yaml": "max_active: 100\n",
    "agents/wren/local-paths.conf": "WORLD_PATH=world\nMETA_PATH=meta\n",
    WORLD: "",
    "meta/evolution-log.jsonl": "",
}


def ago(days=0, **more):
    return (NOW - timedelta(days=days, **more)).strftime("%Y-%m-%dT%H:%M:%S")


def tree(files):
    """The base tree with these files. A value that is not text is written as its file's name says."""

    def text(path, value):
        if isinstance(value, str | bytes):
            return value
        if path.endswith(".jsonl"):
            return "".join(json.dumps(row) + "\n" for row in value)
        return yaml.safe_dump(value, sort_keys=False)

    return {path: text(path, value) for path, value in {**BASE, **files}.items() if value is not None}


def aspiration(number, *goals, **fields):
    """Each goal is a status, or its fields."""
    goals = [{"status": goal} if isinstance(goal, str) else {"status": "pending", **goal} for goal in goals]
    return {
        "id": f"asp-{number:03}",
        "title": f"Aim {number}",
        "status": "active",
        "priority": "MEDIUM",
        "archived": False,
        "scope": "project",
        "goals": [{"id": f"g-{number:03}-{place:02}", **goal} for place, goal in enumerate(goals, 1)],
        **fields,
    }


def _options(rule, options):
    return {f"{rule}.{name}": value for name, value in options.items()}


def findings(rule, files, **options):
    return lint(tree(files), select=[rule], options=_options(rule, options), now=NOW)


def verdicts(rule, files, **options):
    return [finding.data["verdict"] for finding in findings(rule, files, **options)]


class Fixed:
    """A tree on disk after a fixing run, which a second run must leave alone."""

    def __init__(self, root, rule, files, level=2, **options):
        self.root = write(root, tree(files))
        self.before = snapshot(root)
        arguments = {"select": [rule], "options": _options(rule, options), "now": NOW}
        self.result = evolvelint.fix(root, level=level, approve=lambda fix: True, **arguments)
        assert not self.result.errors
        assert all(fix.status != "failed" for fix in self.result.fixes)
        self.after = snapshot(root)
        evolvelint.fix(root, level=level, approve=lambda fix: True, **arguments)
        assert snapshot(root) == self.after
        self.unchanged = self.before == self.after
        self.reasons = [fix.reason for fix in self.result.fixes if fix.status == "skipped"]

    def text(self, path):
        return self.after[path].decode()

    def rows(self, path=WORLD):
        return [json.loads(line) for line in self.text(path).splitlines()]

    def yaml(self, path):
        return yaml.safe_load(self.text(path))

    def filed(self, path=WORLD):
        return [goal for row in self.rows(path) for goal in row["goals"] if "origin_signal" in goal]
