"""What programs rely on cannot change unnoticed."""

import hashlib
import importlib
import pkgutil
import runpy

from support import REPOSITORY, WORKSPACE, report, run, write

import evolvelint.subjects

BROKEN = "---\nname: a\ndescription: Grades raw wool\nauthor: Team: North\n---\n"


def shape(value):
    if isinstance(value, dict):
        return {key: "free" if key == "data" else shape(item) for key, item in value.items()}
    return [shape(value[0])] if isinstance(value, list) and value else type(value).__name__


def test_the_pinned_names_signatures_rules_and_flags_all_stand():
    pinned = set((REPOSITORY / "tests/stored/api.txt").read_text().splitlines())
    present = runpy.run_path(REPOSITORY / "tools/api_listing.py")["listing"]()
    pinned_calls = set((REPOSITORY / "tests/stored/released_calls.txt").read_text().splitlines())
    assert pinned_calls - present == set(), "a released default or constructor has changed"
    assert pinned - present == set(), "a released name is gone or has changed"
    assert present - pinned == set(), "new public names: run `make generated` if they are meant to be"


def test_the_names_under_subjects_are_frozen():
    modules = [it.name for it in pkgutil.walk_packages(evolvelint.subjects.__path__, "evolvelint.subjects.")]
    exported = {f"{it}.{name}" for it in modules for name in getattr(importlib.import_module(it), "__all__", ())}
    assert exported == set((REPOSITORY / "tests/stored/frozen_names.txt").read_text().split())


def test_the_released_example_plugin_runs_unchanged(tmp_path):
    folder = REPOSITORY / "examples/plugin"
    released = "ce986b11e2675af5322ff9df229496135fd9afec7a64f6b5f51f813c96cb0a95"
    digest = hashlib.sha256((folder / "evolvelint_owners.py").read_bytes()).hexdigest()
    assert digest == released, "to change the example, first keep the released one under tests/stored for this test"
    skill = "---\nname: a\ndescription: Grades raw wool\n---\n"
    write(tmp_path, WORKSPACE | {"TEAMS.txt": "north\n", "skills/a/SKILL.md": skill})
    arguments = ["-p", "evolvelint_owners", "--select", "skill-owner", tmp_path]
    environment = {"PYTHONPATH": str(folder)}
    assert "skill-owner,warning,skills/a/SKILL.md,1," in run(*arguments, "--format", "csv", env=environment).stdout
    assert run(*arguments, "--fix", "--level", "1", env=environment).returncode == 0
    assert "owner: north\n" in (tmp_path / "skills/a/SKILL.md").read_text()


def test_the_json_report(tmp_path):
    write(tmp_path / "w", WORKSPACE | {"skills/a/SKILL.md": BROKEN})
    write(tmp_path, {"broken.py": "1 / 0"})
    found = report("-p", "broken", cwd=tmp_path / "w", env={"PYTHONPATH": str(tmp_path)})
    counts = dict.fromkeys(["error", "warning", "info", "applied", "skipped", "failed"], "int")
    assert found["schema_version"] == 1
    assert shape(found) == {
        "schema_version": "int",
        "run_id": "NoneType",
        "summary": counts
        | {"workspaces": [{"path": "str", "kinds": ["str"], "hosts": ["str"], "configs": {"openclaw": "list"}}]}
        | {"notices": "list", "unchecked": "list"},
        "findings": [
            dict.fromkeys(["rule", "severity", "workspace", "path", "message", "subject"], "str")
            | {"line": "int", "column": "int", "details": "list", "hosts": ["str"], "data": "free"}
            | {"fix": {"level": "int", "summary": "str"}}
        ],
        "fixes": "list",
        "errors": [dict.fromkeys(["rule", "plugin", "path", "message"], "str")],
    }
    fix = {"rule": "str", "level": "int", "summary": "str", "paths": ["str"]}
    assert shape(report("--fix", tmp_path / "w")["fixes"]) == [fix | {"status": "str", "reason": "NoneType"}]
    assert shape(report("history", tmp_path / "w")) == {
        "schema_version": "int",
        "runs": [{"run_id": "str", "time": "str", "status": "str", "fixes": [fix], "report": "str"}],
    }
    assert shape(report("undo", tmp_path / "w")) == {
        "schema_version": "int",
        "run_id": "str",
        "undone": [fix],
        "kept": "list",
        "notices": "list",
    }
