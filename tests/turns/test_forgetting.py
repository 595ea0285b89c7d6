"""The real OpenClaw is no longer given a forgotten fact, and goes on trusting the files that held it."""

from rights_support import NOTE, SECRET, traces
from stub_model import call
from support import WORKSPACE


def test_after_a_forget_and_an_undone_purge_the_agent_has_the_rest_of_its_memory(openclaw):
    openclaw.write(WORKSPACE)
    files = {
        "MEMORY.md": f"# Memory\n\n- Owes {SECRET} a visit.\n- Keeps bees.\n",
        NOTE: f"- {SECRET} rang.\n- Rain.\n",
    }
    openclaw.turn(*(call("write", path=path, content=content) for path, content in files.items()))
    for words in (["memory", "forget", SECRET, "--permanent", "--yes"], ["memory", "purge", "--yes"], ["undo"]):
        done = openclaw.evolvelint(*words)
        assert done.returncode == 0, done.stdout + done.stderr
    assert (traces(SECRET, openclaw.workspace), openclaw.read(NOTE)) == ([], "- Rain.\n")
    # A file that was changed behind OpenClaw's back would be left out of the prompt after this write.
    openclaw.turn(call("edit", path="MEMORY.md", edits=[{"oldText": "bees.", "newText": "bees and hens."}]))
    prompt = openclaw.turn().prompt
    assert ("- Keeps bees and hens." in prompt, SECRET in prompt) == (True, False)
