import json

import pytest
from hook_calls import BROKEN
from support import WORKSPACE, write

from evolvelint.cli.main import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write(tmp_path / "agent", WORKSPACE | {"skills/deploy/SKILL.md": BROKEN})
    monkeypatch.chdir(tmp_path)
    return tmp_path


def format_of(text):
    if text.startswith("{"):
        return "sarif" if "runs" in json.loads(text) else "json"
    return "github" if text.startswith("::") else text and "text"


@pytest.mark.parametrize("command", ["check", "evolve"])
@pytest.mark.parametrize(
    ("flags", "printed", "files"),
    [
        ("--format json --output a --format sarif --output b", "", {"a": "json", "b": "sarif"}),
        ("--output a --format json --output b --format sarif", "", {"a": "json", "b": "sarif"}),
        ("--format json --format sarif --output a --output b", "", {"a": "json", "b": "sarif"}),
        ("--format=text --output=- --format=sarif --output=a", "text", {"a": "sarif"}),
        ("--format sarif --output a --format github --format json --output b", "github", {"a": "sarif", "b": "json"}),
        # Unless both flags are repeated, the last of each counts.
        ("--format json --format sarif", "sarif", {}),
        ("--format json --output a --output b", "", {"b": "json"}),
        ("--format json --output a --format sarif", "", {"a": "sarif"}),
    ],
)
def test_each_report_goes_to_its_place(folder, capsys, command, flags, printed, files):
    assert main([command, "agent", *flags.split()]) == 1
    assert format_of(capsys.readouterr().out) == printed
    assert {it.name: format_of(it.read_text()) for it in folder.iterdir() if it.is_file()} == files


def test_a_format_that_is_overruled_beside_an_output_is_mentioned(capsys):
    main(["agent", "--format", "text", "--format", "sarif", "--output", "a"])
    assert "--output -" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags",
    [
        "--format json --output a --format sarif --output ./a",
        "--format json --output - --format sarif --output -",
        "--format json --output a --format sarif --output b --output c",
        "--format json --output a --format sarf --output b",
        "--format json --output missing/a --format sarif --output b",
    ],
)
def test_a_slip_is_refused_before_anything_is_fixed(folder, flags):
    assert main(["agent", "--fix", *flags.split()]) == 2
    assert [it.name for it in folder.iterdir()] == ["agent"]
    assert (folder / "agent/skills/deploy/SKILL.md").read_text() == BROKEN
