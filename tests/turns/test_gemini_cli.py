"""What Gemini CLI sends to the model, beside what we say that it loads."""

from stub_model import call


def test_a_turn_sends_the_instructions_and_runs_a_tool(gemini_cli):
    gemini_cli.write({"GEMINI.md": "Card the wool first.\n", "note.txt": "Oiled the loom.\n"})
    turn = gemini_cli.turn(call("read_file", file_path="note.txt"))
    assert "Card the wool first." in turn.prompt
    assert "Oiled the loom." in turn.results[0]
