import pytest
from ledger_trees import NOW, SIGNATURES, TREE, findings, jsonl, signature
from support import write

import evolvelint
from evolvelint.engine.workspace import Workspace
from evolvelint.subjects.ledgers.layout import resolve

CONF = "agents/wren/local-paths.conf"
FOLDERS = {f"{name}/.keep": "" for name in ("world", "meta", "a", "b", "c", "../outside")}


def layout(tmp_path, files, environ=(), **named):
    root = write(tmp_path / "tree", {**FOLDERS, "core/config/gates.yaml": "", **files})
    workspace = Workspace(root)
    workspace.kinds = frozenset({"mind"})
    return resolve(workspace, dict(environ), named)


@pytest.mark.parametrize(
    ("files", "environ", "world"),
    [
        ({}, {}, "world"),
        ({"wren/local-paths.conf": "WORLD_PATH=a\n"}, {}, "a"),
        ({"wren/local-paths.conf": "WORLD_PATH=a\n"}, {"AYOAI_WORLD": "b"}, "b"),
        ({"wren/local-paths.conf": "WORLD_PATH=a", "otter/local-paths.conf": "WORLD_PATH=b"}, {}, "b"),
        (
            {"wren/local-paths.conf": "WORLD_PATH=a", "otter/local-paths.conf": "WORLD_PATH=b"},
            {"AYOAI_AGENT": "wren"},
            "a",
        ),
        (
            {
                "wren/local-paths.conf": "WORLD_PATH=a",
                "otter/local-paths.conf": "WORLD_PATH=b",
                ".active-agent": "wren\n",
            },
            {},
            "a",
        ),
        ({CONF: "\ufeff# WORLD_PATH=b\r\n\r\n WORLD_PATH = 'a' \r\n"}, {}, "a"),
        ({CONF: "WORLD_PATH=a", "agents/otter/local-paths.conf": ""}, {}, "a"),
        ({CONF: "WORLD_PATH=a", "agents/otter/local-paths.conf": "WORLD_PATH=b"}, {"MIND_AGENT": "wren"}, "a"),
        ({CONF: "WORLD_PATH=a"}, {"MIND_WORLD": "b"}, "b"),
        ({CONF: "WORLD_PATH=a"}, {"MIND_WORLD": "", "AYOAI_WORLD": "b"}, "a"),
        ({CONF: "WORLD_PATH=a", ".mind-data/world/.keep": ""}, {}, ".mind-data/world"),
        ({CONF: "WORLD_PATH=a", ".mind-data/.env.local": 'WORLD_PATH="c"'}, {}, "c"),
        ({CONF: "WORLD_PATH=../outside"}, {}, "../outside"),
        ({CONF: ""}, {}, None),
        ({CONF: "WORLD_PATH=gone"}, {}, None),
        ({CONF: "WORLD_PATH=C:\\data\\world"}, {}, None),
    ],
)
def test_world_resolves_in_the_frameworks_order(tmp_path, files, environ, world):
    found = layout(tmp_path, files, environ)
    assert found.bases.get("world") == world
    assert ("world" in found.unresolved) == (world is None)


def test_an_option_beats_the_environment_and_may_be_absolute(tmp_path):
    found = layout(tmp_path, {CONF: "META_PATH=a"}, {"MIND_META": "b"}, meta=str(tmp_path / "outside"))
    assert found.bases["meta"] == "../outside"


def test_every_agent_is_listed(tmp_path):
    found = layout(tmp_path, {CONF: "", "agents/otter/journal.jsonl": "", "agents/README.md": ""})
    assert found.agents == {"otter": "agents/otter", "wren": "agents/wren"}


def test_an_unresolved_tree_is_skipped_aloud(tmp_path):
    write(tmp_path, {**TREE, CONF: "", SIGNATURES: "not json\n"})
    result = evolvelint.check(tmp_path, select=["pattern-calibration", "ledger-schema"], now=NOW)
    assert result.errors == []
    assert [(it.path, it.severity, it.data["problem"]) for it in result.findings] == [
        ("meta", "warning", "unresolved"),
        ("world", "warning", "unresolved"),
    ]
    assert ["nothing says where WORLD is" in skip.reason for skip in result.skipped] == [True, True]


@pytest.mark.parametrize(("conf", "expected"), [("WORLD_PATH=gone  # moved\n", [CONF]), ("", [])])
def test_settings_that_lead_nowhere_do_not_pass_for_a_healthy_tree(tmp_path, conf, expected):
    found = evolvelint.check(write(tmp_path, {CONF: conf}), now=NOW).findings
    assert [it.path for it in found if it.data["problem"] == "unresolved"] == expected


def test_the_schema_rules_locations_hold_for_every_rule(tmp_path):
    write(tmp_path, {"state/pattern-signatures.jsonl": jsonl(signature()) + "{\n"})
    result = evolvelint.check(tmp_path, options={"ledger-schema.world": "state", "pattern-calibration.prune": False})
    assert [(it.rule, it.line) for it in result.findings] == [("pattern-calibration", 1), ("ledger-schema", 2)]


@pytest.mark.parametrize(
    ("overrides", "option", "flagged"),
    [
        ("", None, False),
        ("pattern-signatures.config.min_triggers_for_calibrating: 4", None, True),
        ("pattern-signatures.config.min_triggers_for_calibrating: {value: 4, previous: 5}", None, True),
        ("pattern-signatures.config.min_triggers_for_calibrating: {previous: 4}", None, False),
        ("pattern-signatures.config.min_triggers_for_calibrating: four", None, False),
        ("min_triggers_for_calibrating: 4", None, False),
        ("pattern-signatures.config.min_triggers_for_calibrating: 4", 5, False),
    ],
)
def test_an_option_beats_an_override_which_beats_the_config(overrides, option, flagged):
    files = {
        SIGNATURES: jsonl(signature(4, 1)),
        "core/config/pattern-signatures.yaml": "config: {min_triggers_for_calibrating: 5}\n",
        "meta/config-overrides.yaml": f"overrides:\n  {overrides}\n",
    }
    assert bool(findings("pattern-calibration", files, tighten_min_total=option)) == flagged
