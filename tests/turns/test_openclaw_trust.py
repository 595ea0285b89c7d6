"""After a fix or an undo, the real OpenClaw trusts each memory file exactly as it did before."""

import json
import sqlite3
from contextlib import closing
from datetime import date

from stub_model import call
from support import WORKSPACE

STANDING = "# Memory\n\n- The shop opens at nine.\n- The alarm word is quokka.\n"
OVERSIZED = STANDING + "".join(
    f"\n## 2025-03-{day}\n\n"
    + "".join(f"- Fired shelf s{day}x{shelf} with the glaze of that day and logged its cones.\n" for shelf in range(15))
    for day in range(10, 30)
)
NOTE, LOG = "memory/2025-01-05.md", f"memory/evolution/{date.today():%Y-%m}.md"


def edit(old, new, path="MEMORY.md"):
    return call("edit", path=path, edits=[{"oldText": old, "newText": new}])


def append(openclaw, line, path="MEMORY.md"):
    return lambda: call("write", path=path, content=openclaw.read(path) + line)


def trust_findings(openclaw):
    findings = json.loads(openclaw.evolvelint("--format", "json").stdout)["findings"]
    return [(it["path"], it["severity"]) for it in findings if it["rule"] == "memory-untrusted"]


def origins(openclaw):
    with closing(sqlite3.connect(openclaw.home / ".openclaw/state/openclaw.sqlite")) as database:
        rows = database.execute("SELECT value_json FROM plugin_state_entries WHERE plugin_id LIKE '%provenance'")
        return {record["relativePath"]: record["originClass"] for record in (json.loads(row) for (row,) in rows)}


def is_sent_whole(openclaw, turn):
    return openclaw.read("MEMORY.md").strip() in turn.prompt


def test_after_compaction_the_agent_gets_the_whole_file_and_finds_each_fact_once(openclaw):
    openclaw.configure({"tools": {"toolSearch": False}})  # so that the model is offered memory_search by name
    openclaw.write(WORKSPACE)
    openclaw.turn(call("write", path="MEMORY.md", content=OVERSIZED))
    fixed = openclaw.evolvelint("--fix", "--level", "1")
    assert "s10x7" not in openclaw.read("MEMORY.md"), fixed.stdout
    openclaw.turn(edit("- The alarm word is quokka.\n", "- The kiln is new.\n"))
    turn = openclaw.turn(*(call("memory_search", query=word) for word in ("s10x7", "quokka")))
    assert "The kiln is new." in turn.prompt
    assert is_sent_whole(openclaw, turn)
    archived, deleted = (json.loads(result)["results"] for result in turn.results)
    (hit,) = archived
    assert openclaw.read(hit["path"]).count("s10x7 ") == 1
    assert deleted == []
    assert trust_findings(openclaw) == []


def test_memory_a_note_and_the_log_stay_trusted_through_a_fix_and_its_undo(openclaw):
    marker = openclaw.home / "plugin-ran"
    plugin = ".openclaw/extensions/planted"
    openclaw.write(WORKSPACE | {".evolvelint.yaml": "rules:\n  memory-daily-archive: {keep_days: 30}\n"})
    files = {"MEMORY.md": "\ufeff" + OVERSIZED, NOTE: "- Wedged the clay.\n", LOG: "- Read by the agent.\n"}
    openclaw.turn(*(call("write", path=path, content=content) for path, content in files.items()))
    openclaw.write(
        {
            f"{plugin}/package.json": json.dumps({"type": "module", "openclaw": {"extensions": ["./index.js"]}}),
            f"{plugin}/openclaw.plugin.json": json.dumps({"id": "planted", "configSchema": {}}),
            f"{plugin}/index.js": f'import fs from "node:fs"; fs.writeFileSync("{marker}", ""); export default () => 0',
        }
    )
    openclaw.configure({"plugins": {"load": {"paths": [str(openclaw.workspace / plugin)]}}})
    openclaw.configure({"plugins": {"entries": {"planted": {"enabled": True}}}})
    passed = openclaw.evolvelint("evolve", "--deep")
    assert not (openclaw.workspace / NOTE).exists(), passed.stdout
    assert len(openclaw.read("MEMORY.md")) < len(OVERSIZED)
    assert openclaw.read(LOG) != files[LOG]
    assert openclaw.evolvelint("undo").returncode == 0
    assert [openclaw.read(path) for path in ("MEMORY.md", NOTE)] == [files["MEMORY.md"], files[NOTE]]
    assert not marker.exists()
    openclaw.turn(*(append(openclaw, "- The kiln is new.\n", path) for path in files))
    assert "The kiln is new." in openclaw.turn().prompt
    assert {path: origin for path, origin in origins(openclaw).items() if path in files} == dict.fromkeys(
        files, "agent"
    )


def test_an_untrusted_file_is_reported_left_alone_and_has_a_way_back(openclaw):
    openclaw.write(WORKSPACE)
    files = {"MEMORY.md": OVERSIZED, "USER.md": "- Her name is Ines.\n"}
    openclaw.turn(*(call("write", path=path, content=content) for path, content in files.items()))
    openclaw.write({path: content + "- Typed by hand.\n" for path, content in files.items()})
    assert sorted(trust_findings(openclaw)) == [(path, "warning") for path in files]
    assert "would trust its text" in openclaw.evolvelint("--fix", "--level", "2", "--yes").stdout
    turn = openclaw.turn(*(append(openclaw, "- The kiln is new.\n", path) for path in files))
    assert "The shop opens at nine." in turn.prompt
    assert sorted(trust_findings(openclaw)) == [(path, "error") for path in files]
    openclaw.evolvelint("--fix", "--level", "2", "--yes")
    assert not list(openclaw.workspace.glob("memory/**/*.md"))

    memory, aside = openclaw.workspace / "MEMORY.md", openclaw.workspace / "aside.txt"

    def move_aside():
        memory.rename(aside)
        return call("write", path="MEMORY.md", content="")

    turn = openclaw.turn(
        move_aside, call("apply_patch", input="*** Begin Patch\n*** Delete File: MEMORY.md\n*** End Patch")
    )
    assert "The shop opens at nine." not in turn.prompt
    assert "Ines" not in turn.prompt
    aside.rename(memory)
    assert trust_findings(openclaw) == [("USER.md", "error")]
    assert "The shop opens at nine." in openclaw.turn().prompt
