import json
import re

import jsonschema
import pytest
import yaml
from support import REPOSITORY, WORKSPACE, run, snapshot, write

from evolvelint.cli.main import main
from evolvelint.engine.config_file import CONFIG_KEYS
from evolvelint.engine.registry import Registry
from evolvelint.reports.config_schema import schema_text

COMMITTED = (REPOSITORY / "evolvelint/data/config.schema.json").read_text()
SCHEMA = json.loads(COMMITTED)
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)


def test_the_committed_schema_is_fresh_well_formed_and_has_every_key():
    assert schema_text(Registry(autoload=False)) == COMMITTED, "run `make generated`"
    VALIDATOR.check_schema(SCHEMA)
    assert SCHEMA["properties"].keys() == CONFIG_KEYS.keys()


def test_every_default_is_a_value_that_the_schema_allows():
    rules = SCHEMA["definitions"]["rules"]["properties"]
    defaults = {id: {name: it["default"] for name, it in rule["properties"].items()} for id, rule in rules.items()}
    VALIDATOR.validate({"rules": defaults})
    assert "max_age_days" in defaults["temp-stale"]


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("", True),
        ("select:\nrules:\n  temp-stale:\n", True),
        ("select: skill-*, memory-size\nhosts: codex\nlevels: {memory-*: L2, temp-stale: 1}", True),
        ("rules: {temp-stale: {severity: info, max_age_days: 14}}", True),
        ("overrides: [{paths: vendor/, ignore: [skill-link], levels: {'*': 3}}]", True),
        ("selct: []", False),
        ("version: 2", False),
        ("ignore: [skil-link]", False),
        ("hosts: [kodex]", False),
        ("levels: {temp-stale: 4}", False),
        ("keep_runs: 0", False),
        ("rules: {temp-stale: {max_age_days: soon}}", False),
        ("rules: {temp-stale: {max_days: 1}}", False),
        ("rules: {temp-stale: {severity: fatal}}", False),
        ("limits: {codex: {height: 3}}", False),
        ("overrides: [{ignore: [skill-link]}]", False),
        ("overrides: [{paths: [a], rules: {nothing: {}}}]", False),
    ],
)
def test_the_schema_and_the_command_agree(tmp_path, text, is_valid):
    assert VALIDATOR.is_valid(yaml.safe_load(text)) == is_valid
    assert (main([str(write(tmp_path, WORKSPACE | {".evolvelint.yaml": text}))]) != 2) == is_valid


def test_init_points_at_a_schema_that_knows_the_plugins_and_undo_takes_both_back(tmp_path):
    before = snapshot(write(tmp_path, WORKSPACE))
    flags, env = ("-p", "evolvelint_owners"), {"PYTHONPATH": str(REPOSITORY / "examples/plugin")}
    assert run("init", *flags, cwd=tmp_path, env=env).returncode == 0
    config = (tmp_path / ".evolvelint.yaml").read_text()
    schema = (tmp_path / re.match(r"# yaml-language-server: \$schema=(.+)", config)[1]).read_text()
    assert schema == run("rules", "--schema", *flags, env=env).stdout
    values = yaml.safe_load(config) | {"rules": {"skill-owner": {"severity": "error"}}}
    jsonschema.validate(values, json.loads(schema))
    assert not VALIDATOR.is_valid(values)
    assert run("undo", cwd=tmp_path).returncode == 0
    assert snapshot(tmp_path) == before


def test_init_adds_nothing_below_a_config_that_reaches_the_workspaces(tmp_path):
    write(tmp_path, {".evolvelint.yaml": "version: 1\n"} | {f"workspace/{name}": "# A\n" for name in WORKSPACE})
    before = snapshot(tmp_path)
    assert run("init", cwd=tmp_path).stdout == ".evolvelint.yaml already holds for workspace.\n"
    assert snapshot(tmp_path) == before
