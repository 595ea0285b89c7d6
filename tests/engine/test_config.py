import json
import shutil

import acme
import pytest
from support import REPOSITORY, WORKSPACE, write

import evolvelint
from evolvelint import UsageError
from evolvelint.engine.config_file import load_config

SKILL = "---\nname: {}\ndescription: Grades raw wool\n---\n"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "workspace", WORKSPACE | {f"skills/{name}/SKILL.md": SKILL.format(name) for name in "ab"})


def check(root, config, **arguments):
    write(root, {".evolvelint.yaml": config})
    return evolvelint.check(root, plugins=[acme], **arguments)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_severity_options_and_exclude(root, encoding):
    config = (
        "version: '1'\r\nexclude: [skills/b/]\r\nrules:\r\n  acme-owner: {severity: error, team: 北}  \r\n\r\n".encode(
            encoding
        )
    )
    (found,) = check(root, config).findings
    assert (found.subject, found.severity, found.data) == ("a", "error", {"team": "北"})


def test_the_command_line_beats_the_file(root):
    assert check(root, "ignore: [acme-owner]").findings == []
    found = check(root, "ignore: [acme-*]", select=["acme-owner"], options={"acme-owner.team": "x"}).findings
    assert found[0].data == {"team": "x"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("selct: []", "unknown config key 'selct'; did you mean 'select'"),
        ("select: [acme-ownr]", "did you mean 'acme-owner'"),
        ("ignore: [nothing-*]", "unknown rule"),
        ("hosts: [claude]", "did you mean 'claude-code'"),
        ("levels: {acme-owner: 4}", "a safety level from 0 to 3"),
        ("rules: {acme-owner: {severity: fatal}}", "choose from error, info, warning"),
        ("rules: {acme-owner: {team: 3}}", "acme-owner.team must be text"),
        ("rules: {acme-*: {severity: info}}", "not for the glob"),
        ("rules: {temp-stale: {max_age_days: -1}}", "must not be negative"),
        ("reflection: {dryrun: true}", "did you mean 'dry_run'"),
        ("limits: {openclaw: {nonsense: 3}}", "unknown limit"),
        ("select: [a\nb: 1", r"\.evolvelint\.yaml:2: not valid YAML"),
        ("select: []\nselect: []", "given twice"),
        ("- a", "expected a mapping"),
        ("version: 2\nfuture: 1", "upgrade"),
        ("version:", "write version: 1"),
        (b"select: [\xff]", "not valid UTF-8"),
        ("a: " + "[" * 200, "limit of 100"),
    ],
)
def test_a_bad_config_gets_one_clear_line(root, config, message):
    with pytest.raises(UsageError, match=message) as raised:
        check(root, config)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("matrix", [{"temp-*": "L2"}, {"levels": {"temp-*": 2}}])
def test_robot_evolves_config_is_understood(tmp_path, matrix):
    theirs = {"enabled": True, "max_auto_level": 0, "memory_threshold_mb": 1.5, "temp_file_max_age_days": 3}
    write(tmp_path, {"config.json": json.dumps(theirs), "safety-matrix.json": json.dumps(matrix)})
    config = load_config(tmp_path / "config.json")
    assert config.rules == {"memory-size": {"threshold_mb": 1.5}, "temp-stale": {"max_age_days": 3}}
    assert (config.max_auto_level, config.least_level("temp-stale"), config.least_level("other")) == (0, 2, 0)


def test_a_version_1_config_still_opens(root):
    shutil.copy(REPOSITORY / "tests/stored/config-1.yaml", root / ".evolvelint.yaml")
    assert [(it.subject, it.severity) for it in evolvelint.check(root, plugins=[acme]).findings] == [("a", "info")]


@pytest.mark.parametrize(("name", "noted"), [("patterns.jsonl", False), ("paterns.jsonl", True)])
def test_a_mistyped_ledger_path_does_not_pass_in_silence(root, name, noted):
    result = evolvelint.check(write(root, {"patterns.jsonl": ""}), options={"pattern-calibration.path": name})
    assert result.notices == ["pattern-calibration.path names a file or folder that does not exist"] * noted
