"""The guard in each host's own loop, set up as its owner would."""

import json
import subprocess
from datetime import date

from hook_calls import BROKEN, NOTES, SKILL, patch, updating
from real_hosts import PACKAGES, text_of
from stub_model import Call, call
from support import COMMAND, REPOSITORY

CONFIG = "reflection: {actions: [default, 'shell:touch forbidden']}\n"
RULE = {"text": "Stop offering /fork.", "status": "in_force", "evidence": 4, "last": str(date.today())}
FACT = "- The kiln is booked on Fridays.\n"


def set_up(host, files):
    host.write(files | {".evolvelint.yaml": CONFIG, "~/pilot/learned.json": json.dumps({"rules": [RULE]})})
    flags = ("init", "--hook", "--learned", str(host.home / "pilot"))
    done = host.evolvelint(*flags)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "already has" in host.evolvelint(*flags).stdout
    return flags


def set_up_recall(host):
    """Returns a prompt that asks for FACT."""
    host.write({"memory/archive/2026-03.md": FACT})
    assert host.evolvelint("init", "--recall").returncode == 0
    return "When is the kiln booked?"


def assert_refused(results, reasons):
    """The model was told each reason, in the result of the call at the same position."""
    for why, result in zip(reasons, results[: len(reasons)], strict=True):
        assert "evolvelint" in result and why in result


def test_openclaw(openclaw):
    skill, program = "skills/deploy/SKILL.md", openclaw.home / "bin/evolvelint"
    # The command is a script of the test's own, so that it can fail in the middle of the turn.
    openclaw.write({"~/bin/evolvelint": f'#!/bin/sh\nexec {COMMAND} "$@"\n'})
    program.chmod(0o755)
    openclaw.environ["PATH"] = f"{program.parent}:{openclaw.environ['PATH']}"
    template = (PACKAGES / "openclaw/docs/reference/templates/SOUL.md").read_text()
    flags = set_up(openclaw, {"AGENTS.md": "# Agents\n", "SOUL.md": template, "MEMORY.md": NOTES, skill: SKILL})
    assert not (openclaw.workspace / ".claude").exists()

    def writing_while(script, name):
        def step():
            program.write_text(f"#!/bin/sh\n{script}\n") if script else program.unlink()
            return call("write", path=f"{name}.md", content=FACT)

        return step

    def writing_with_a_hang():
        program.touch(0o755)
        return writing_while("exec sleep 60", "hung")()

    turn = openclaw.turn(
        call("write", path=skill, content=BROKEN),
        call("edit", path=skill, edits=[{"oldText": "North", "newText": "Team: North"}]),
        call("write", path="MEMORY.md", content="# Memory\n"),
        call("apply_patch", input=patch("*** Delete File: MEMORY.md")),
        call("exec", command="rm MEMORY.md"),
        call("exec", command="touch forbidden"),
        call("write", path="MEMORY.md", content=NOTES + FACT),
        call("write", path="SOUL.md", content="# Soul\n\nBe brief.\n"),
        call("exec", command="touch allowed"),
        writing_while("echo Traceback; exit 1", "crashed"),
        writing_while("echo not JSON", "garbled"),
        writing_while(None, "missing"),
        writing_with_a_hang,
    )
    reasons = [
        *["error skill-frontmatter"] * 2,
        "drops 30 of",
        *['deletes the memory file "MEMORY.md"'] * 2,
        "forbidden",
    ]
    assert_refused(turn.results, reasons)
    assert (openclaw.read(skill), openclaw.read("MEMORY.md")) == (SKILL, NOTES + FACT)
    assert "Be brief" in openclaw.read("SOUL.md")
    made = {it.stem for it in openclaw.workspace.iterdir()}
    assert ({"allowed", "crashed", "garbled", "missing", "hung"} - made, "forbidden" in made) == (set(), False)
    assert RULE["text"] in turn.prompt

    assert openclaw.evolvelint(*flags, "--remove").returncode == 0
    assert not (openclaw.home / ".openclaw/extensions/evolvelint").exists()
    assert "does not have" in openclaw.evolvelint(*flags, "--remove").stdout


def test_claude_code(claude_code):
    root, skill = claude_code.workspace, ".claude/skills/deploy/SKILL.md"
    curly = NOTES.replace("ships", "isn\u2019t shipping")
    memory = f"~/.claude/projects/{str(root).replace('/', '-')}/memory"
    files = {"CLAUDE.md": curly, skill: SKILL, f"{memory}/MEMORY.md": "- [Dock](dock.md)\n", f"{memory}/dock.md": NOTES}
    set_up(claude_code, files)
    topic = memory.replace("~", str(claude_code.home), 1) + "/kiln.md"
    turn = claude_code.turn(
        call("Read", file_path=str(root / skill)),
        call("Read", file_path=str(root / "CLAUDE.md")),
        call("Write", file_path=str(root / skill), content=SKILL.replace("North\n---", "North")),
        call("Edit", file_path=str(root / "CLAUDE.md"), old_string=curly[10:].replace("\u2019", "'"), new_string=""),
        call("Bash", command=f"rm {topic.replace('kiln', 'dock')}"),
        call("Bash", command="touch forbidden"),
        call("Bash", command="touch allowed"),
        call("SendMessage", to="nobody", summary="hello", message="Hello."),
        call("Write", file_path=topic, content=f"---\nname: kiln\ndescription: Bookings\ntype: project\n---\n{FACT}"),
    )
    reasons = ["error skill-frontmatter", "drops 30 of", "deletes the memory file", "forbidden"]
    assert_refused(turn.results[2:], reasons)
    assert (claude_code.read(skill), claude_code.read("CLAUDE.md")) == (SKILL, curly)
    assert [(root / name).exists() for name in ("allowed", "forbidden")] == [True, False]
    assert "evolvelint" not in turn.results[7]
    assert FACT in claude_code.read(f"{memory}/kiln.md")
    assert "evolvelint now finds" not in text_of(turn.requests[-1])
    assert RULE["text"] in turn.prompt


def approve_hooks(codex):
    """What the owner does under /hooks. Returns the status that each hook had."""
    requests = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {})]
    options = {"env": codex.environ, "cwd": codex.workspace, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PACKAGES / codex.program, "app-server"], text=True, **options) as server:
        for id, (method, params) in enumerate(requests):
            print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
        answer = next(it for it in map(json.loads, server.stdout) if it.get("id") == 1)
    hooks = answer["result"]["data"][0]["hooks"]
    trust = "".join(f'[hooks.state."{it["key"]}"]\ntrusted_hash = "{it["currentHash"]}"\n' for it in hooks)
    codex.write({"~/.codex/config.toml": codex.read("~/.codex/config.toml") + trust})
    return [it["trustStatus"] for it in hooks]


def test_codex(codex):
    skill, memory = ".agents/skills/deploy/SKILL.md", "notes/MEMORY.md"
    set_up(codex, {"AGENTS.md": NOTES, memory: NOTES, skill: SKILL})
    prompt = set_up_recall(codex)
    assert approve_hooks(codex) == ["untrusted"] * 4
    unclosed = patch(updating(skill, "author: North\n---", "author: North"))
    turn = codex.turn(
        Call("apply_patch", unclosed),
        call("exec_command", cmd=f"apply_patch <<'END'\n{unclosed}END"),
        call("exec_command", cmd=f"cat > {skill} <<'END'\n# Deploy\nEND"),
        Call("apply_patch", patch(updating(memory, NOTES.strip(), "# Memory"))),
        Call("exec", "text(await tools.exec_command({cmd: 'rm AGENTS.md'}))"),
        call("exec_command", cmd="touch forbidden"),
        call("exec_command", cmd="touch allowed"),
        Call("apply_patch", patch(updating(memory, "# Memory", f"# Memory\n{FACT.strip()}"))),
        Call("apply_patch", patch(updating(skill, "Run the script.", "Run [it](scripts/gone.sh)."))),
        prompt=prompt,
    )
    reasons = [*["error skill-"] * 3, "drops 30 of", 'deletes the core file "AGENTS.md"', "forbidden"]
    assert_refused(turn.results, reasons)
    assert codex.read(skill) == SKILL.replace("the script", "[it](scripts/gone.sh)")
    assert (codex.read("AGENTS.md"), codex.read(memory)) == (NOTES, NOTES.replace("\n", f"\n{FACT}", 1))
    assert [(codex.workspace / name).exists() for name in ("allowed", "forbidden")] == [True, False]
    assert "skill-link" in text_of(turn.requests[-1])
    assert RULE["text"] in turn.prompt and FACT.strip() in turn.prompt


def test_gemini_cli(gemini_cli):
    skill = ".gemini/skills/deploy/SKILL.md"
    set_up(gemini_cli, {"GEMINI.md": NOTES, skill: SKILL, ".gemini/settings.json": "{\n  // Ours.\n}\n"})
    edit = {"file_path": skill, "instruction": "Edit it."}
    turn = gemini_cli.turn(
        call("write_file", file_path=skill, content="# Deploy\n"),
        call("replace", old_string="description: Ships the site.\n", new_string="", **edit),
        call("write_file", file_path="GEMINI.md", content="# Memory\n"),
        call("run_shell_command", command="rm ../GEMINI.md", dir_path=".gemini"),
        call("run_shell_command", command="touch forbidden"),
        call("run_shell_command", command="touch allowed"),
        call("replace", old_string="the script", new_string="[it](scripts/gone.sh)", **edit),
        prompt=set_up_recall(gemini_cli),
    )
    assert_refused(turn.results, [*["error skill-"] * 2, "drops 30 of", "deletes the core file", "forbidden"])
    assert gemini_cli.read(skill) == SKILL.replace("the script", "[it](scripts/gone.sh)")
    assert gemini_cli.read("GEMINI.md") == NOTES
    assert [(gemini_cli.workspace / name).exists() for name in ("allowed", "forbidden")] == [True, False]
    assert "skill-link" in turn.results[-1]
    assert RULE["text"] in turn.prompt and FACT.strip() in turn.prompt


BRIDGE = """
const handlers = {};
const { default: plugin } = await import(process.argv[1]);
const hooks = { guard: { on: "tool", command: [process.argv[2], "hook", "--from", "openclaw"] } };
plugin.register({ pluginConfig: { hooks, approvals: true }, on: (name, handler) => (handlers[name] = handler) });
const ask = (event) => handlers.before_tool_call(event, { workspaceDir: process.cwd() });
const wipe = { toolName: "exec", params: { command: "rm MEMORY.md" } };
const events = [wipe, { ...wipe, toolKind: "code_mode_exec" }, { toolName: "write", params: { size: 1n } }, undefined];
console.log(JSON.stringify(await Promise.all(events.map(ask))));
"""


def test_the_plugin_asks_if_told_to_and_never_throws(openclaw):
    openclaw.write({"MEMORY.md": NOTES})
    module = REPOSITORY / "evolvelint/data/openclaw-plugin/index.mjs"
    asked, *others = json.loads(
        openclaw._start(["node", "--input-type=module", "-e", BRIDGE, module, COMMAND], "").stdout
    )
    assert ("deletes the memory file" in asked["requireApproval"]["description"], others) == (True, [None] * 3)
