"""What Gemini CLI sends to the model, beside what we say that it loads."""

import json
import re

from gemini_cases import INSTRUCTIONS, LISTED, PROJECT, SENT, modelled
from stub_model import call


def sent(gemini_cli, turn):
    files = {path for path in INSTRUCTIONS if f"Words of <{path}>" in turn.prompt}
    listed = re.findall(r"(?s)<skill>\s*<name>.*?<description>(.*?)</description>\s*<location>(.*?)<", turn.prompt)
    return files, sorted(text for text, place in listed if place.startswith(str(gemini_cli.workspace)))


def test_the_files_and_skills_that_arrive_before_and_after_a_fix(gemini_cli):
    gemini_cli.write(PROJECT | {"shed/GEMINI.md": "Sweep the shed.\n", "shed/note.txt": "Oiled the loom.\n"})
    turn = gemini_cli.turn(call("read_file", file_path="shed/note.txt"))
    assert sent(gemini_cli, turn) == (SENT | {"../.gemini/GEMINI.md"}, LISTED)
    assert modelled(gemini_cli.workspace, gemini_cli.environ) == (SENT | {"shed/GEMINI.md"}, LISTED)
    assert "Sweep the shed." not in turn.prompt
    assert "Sweep the shed." in turn.results[0]

    gemini_cli.evolvelint("--host", "gemini-cli", "--fix", "--level", "2", "--yes")
    _, listed = sent(gemini_cli, gemini_cli.turn())
    assert listed == modelled(gemini_cli.workspace, gemini_cli.environ)[1]
    repaired = {"Has no name", "Never ends", "Starts late", "Mends loom #4"}
    assert {*repaired, "Washes fleeces before they are carded."} <= set(listed)


def test_it_does_not_start_in_a_distrusted_folder_or_with_a_trailing_comma(gemini_cli):
    gemini_cli.write(PROJECT | {"~/.gemini/trustedFolders.json": json.dumps({str(gemini_cli.home): "DO_NOT_TRUST"})})
    assert "not running in a trusted directory" in gemini_cli.run(*gemini_cli.turn_arguments("Hello.")).stderr
    assert modelled(gemini_cli.workspace, gemini_cli.environ) == (set(), [])
    gemini_cli.write({".gemini/settings.json": '{"skills": {},}'})
    assert "Please fix the configuration" in gemini_cli.run(*gemini_cli.turn_arguments("Hello.")).stderr
    assert not gemini_cli.model.requests
