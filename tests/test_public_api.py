"""What programs rely on cannot change unnoticed."""

import runpy

from support import REPOSITORY, WORKSPACE, report, write

BROKEN = "---\nname: a\ndescription: Grades raw wool\nauthor: Team: North\n---\n"


def shape(value):
    if isinstance(value, dict):
        return {key: "free" if key == "data" else shape(item) for key, item in value.items()}
    return [shape(value[0])] if isinstance(value, list) and value else type(value).__name__


def test_the_pinned_names_signatures_rules_and_flags_all_stand():
    pinned = set((REPOSITORY / "tests/stored/api.txt").read_text().splitlines())
    present = runpy.run_path(REPOSITORY / "tools/api_listing.py")["listing"]()
    assert pinned - present == set(), "a released name is gone or has changed"
    assert present - pinned == set(), "new public names: run `make generated` if they are meant to be"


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
