"""The guard through each host's own protocol."""

import json
from datetime import date

import pytest
from hook_calls import BROKEN, NOTES, SKILL, call, decision, in_process, installed, patch, reason, updating
from support import WORKSPACE, run, write

from evolvelint.fixing.breaker import Breaker

PATH = "skills/deploy/SKILL.md"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "agent", WORKSPACE | {"MEMORY.md": NOTES, PATH: SKILL, "memory/kiln.md": NOTES[:400]})


def openclaw(root, tool, more=None, **given):
    fields = json.loads(call(root, tool, "before_tool_call", **given)) | (more or {})
    return in_process(json.dumps(fields), "--from", "openclaw") or {}


def codex(root, tool, command, event="PreToolUse"):
    return in_process(call(root, tool, event, command=command), "--from", "codex")


def bash(root, command, tool="Bash"):
    return in_process(call(root, tool, command=command))


def test_openclaws_tools_are_read_in_each_form_that_they_take(root):
    edit = {"oldText": "North", "newText": "Team: North"}
    for given in ({"edits": [edit]}, {"edits": json.dumps([edit])}, edit, {"edits": [edit], **edit}):
        assert "skill-frontmatter" in openclaw(root, "edit", path=PATH, **given)["deny"]
    for path in ("@MEMORY.md", f"file://{root}/MEMORY.md", "memory/../MEMORY.md"):
        assert "empties the memory file" in openclaw(root, "write", path=path, content="")["deny"]
    assert "kiln.md" in openclaw(root, "exec", command="rm kiln.md", workdir="memory")["deny"]
    assert openclaw(root, "sessions_send") == openclaw(root, "message") == {}
    assert openclaw(root, "exec", {"can_ask": True}, command="rm MEMORY.md").keys() == {"ask"}


def test_the_first_run_may_replace_the_templates_and_delete_its_instructions(root, tmp_path):
    package = write(tmp_path / "openclaw", {"docs/reference/templates/SOUL.md": NOTES})
    write(root, {"SOUL.md": NOTES, "BOOTSTRAP.md": "Say hello.\n"})
    more = {"program": str(package / "dist/index.js")}
    assert openclaw(root, "write", more, path="SOUL.md", content="Be brief.\n") == {}
    assert openclaw(root, "exec", command="rm BOOTSTRAP.md") == {}
    write(root, {"SOUL.md": NOTES.replace("ships", "never sends")})
    assert "deny" in openclaw(root, "write", more, path="SOUL.md", content="Be brief.\n")


@pytest.mark.parametrize(
    ("sections", "why"),
    [
        ([updating(PATH, "author: North", "author: Team: North")], "skill-frontmatter"),
        (["*** Add File: skills/new/SKILL.md", "+# New"], "skill-frontmatter"),
        (["*** Add File: MEMORY.md", "+# Memory"], "drops 30 of"),
        (["*** Delete File: MEMORY.md"], "deletes the memory file"),
        (["*** Update File: MEMORY.md", "*** Move to: old.txt"], "moves away"),
        ([updating("MEMORY.md", "# Memory", "# What I know")], None),
        (["*** Update File: memory/kiln.md", "*** Move to: memory/oven.md"], None),
        (["*** Delete File: MEMORY.md", "*** Add File: MEMORY.md", *(f"+{it}" for it in NOTES.splitlines())], None),
        ([updating(PATH, "absent", "a: b: c")], None),
    ],
)
def test_a_patch_is_judged_by_what_it_leaves(root, sections, why):
    answer = codex(root, "apply_patch", patch(*sections))
    assert (decision(answer), why in reason(answer)) == ("deny", True) if why else answer is None


def test_after_a_patch_only_its_own_findings_are_told(root):
    write(root, {PATH: BROKEN})
    assert codex(root, "apply_patch", patch(updating(PATH, "# Ship", "# Deploy")), "PostToolUse") is None
    breaking = patch(updating(PATH, "author: North", "author: Team: North"))
    assert "skill-frontmatter" in str(codex(root, "apply_patch", breaking, "PostToolUse"))


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        (f"cat > {PATH} <<'END'\n{BROKEN}END", "deny"),
        (f"cp SOUL.md {PATH}", "deny"),
        (f"cat > {PATH} <<'END'\n{SKILL}END", None),
        (f"printf '%s\\n' --- 'name: deploy' 'description: Ships the site.' --- '# Deploy' > {PATH}", None),
        (f"echo --- > {PATH}; make >> {PATH}", None),
        (f"make > {PATH}", None),
    ],
)
def test_a_skill_that_a_command_writes_is_judged_where_its_text_is_known(root, command, answer):
    assert decision(bash(root, command)) == answer


def test_an_edit_with_straight_quotes_reaches_curly_ones(root):
    write(root, {"MEMORY.md": NOTES.replace("ships", "won\u2019t ship")})
    old = NOTES[10:].replace("ships", "won't ship")
    assert decision(in_process(call(root, "Edit", file_path="MEMORY.md", old_string=old, new_string=""))) == "ask"


@pytest.mark.parametrize(
    ("tool", "command", "answer"),
    [
        ("Monitor", "rm MEMORY.md", "ask"),
        ("PowerShell", r"Remove-Item -Force -Path .\MEMORY.md", "ask"),
        ("PowerShell", "remove-item memory -Recurse", "ask"),
        ("PowerShell", "cd memory; del a.txt,kiln.md", "ask"),
        ("PowerShell", "Set-Content -Value 'gone' -Path MEMORY.md", "ask"),
        ("PowerShell", "'gone' | Out-File MEMORY.md", "ask"),
        ("PowerShell", "Clear-Content MEMORY.md", "ask"),
        ("PowerShell", "'gone' > MEMORY.md", "ask"),
        ("PowerShell", "Add-Content MEMORY.md 'rm SOUL.md'; 'x' | Out-File -Append MEMORY.md; 'x' >> MEMORY.md", None),
        ("PowerShell", "Remove-Item MEMORY.md -WhatIf; Get-Content MEMORY.md 2>$null", None),
    ],
)
def test_the_other_tools_that_run_commands(root, tool, command, answer):
    assert decision(installed(call(root, tool, command=command))) == answer


def test_a_message_to_a_subagent_or_the_user_is_no_high_stakes_action(root):
    assert [bash(root, "", tool) for tool in ("SendMessage", "SendUserMessage", "SendUserFile")] == [None] * 3
    assert codex(root, "send_message", "") is None
    assert decision(codex(root, "mcp__chat__send_message", "")) == "deny"
    write(root, {".evolvelint.yaml": "reflection: {actions: ['tool:SendMessage']}\n"})
    assert decision(bash(root, "", "SendMessage")) == "ask"


def test_a_topic_file_may_come_before_its_index_line(tmp_path):
    text = "---\nname: kiln\ndescription: Bookings\ntype: project\n---\n- Booked on Fridays.\n"
    files = {"MEMORY.md": "- [Dock](dock.md)\n", "dock.md": text.replace("kiln", "dock"), "kiln.md": text}
    folder = write(tmp_path / ".claude/projects/-agent/memory", files)
    assert "memory-index" in run(folder).stdout
    assert in_process(call(tmp_path, "Write", "PostToolUse", file_path=str(folder / "kiln.md"), content=text)) is None


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("evolvelint trial --reset", "ask"),
        ("cd skills && yes reset | /opt/bin/evolvelint trial .. --reset", "ask"),
        ("python3 -m evolvelint memory forget 'the kiln' --yes", "ask"),
        ("sh -c 'uvx evolvelint memory purge --yes'", "ask"),
        ("evolvelint init --remove --hook", "ask"),
        ("evolvelint memory forget kiln; evolvelint trial skills/deploy", None),
        ("git commit -m 'evolvelint trial --reset'", None),
    ],
)
def test_the_owners_commands_are_not_the_agents(root, command, answer):
    write(root, {".evolvelint.yaml": "reflection: {actions: []}\n"})
    assert decision(installed(call(root, "Bash", command=command))) == answer


def test_each_host_keeps_the_agent_from_switching_the_guard_off(root, home):
    assert "switches off" in openclaw(root, "exec", command="openclaw plugins disable evolvelint")["deny"]
    assert openclaw(root, "exec", command="openclaw plugins list") == {}
    config = write(home, {".openclaw/openclaw.json": "{plugins: {entries: {evolvelint: {enabled: true}}}, a: 1}"})
    path = str(config / ".openclaw/openclaw.json")
    assert "deny" in openclaw(root, "edit", path=path, oldText="true", newText="false")
    assert openclaw(root, "edit", path=path, oldText="a: 1", newText="a: 2") == {}
    assert run("init", "--hook", "--host", "codex", cwd=root).returncode == 0
    assert decision(codex(root, "Bash", "rm -r .codex")) == "deny"
    assert decision(codex(root, "Bash", "echo 'features.hooks = false' >> .codex/config.toml")) == "deny"
    assert codex(root, "Bash", "echo 'model = \"x\"' >> .codex/config.toml") is None


def test_an_open_breaker_stops_changes_to_skills_and_nothing_else(root, home):
    def writing(path, *flags):
        return installed(call(root, "Write", file_path=path, content=SKILL), *flags)

    assert writing(PATH) is None
    for _ in range(4):
        Breaker(root).record("trial", succeeded=False)
    for answer in (writing(PATH, "--no-reflect"), writing("skills/deploy/run.py"), bash(root, "rm -r skills")):
        assert (decision(answer), "4 trials in a row failed" in reason(answer)) == ("deny", True)
    assert "deny" in openclaw(root, "skill_workshop", action="apply")
    assert openclaw(root, "skill_workshop", action="list") == {}
    assert [writing("notes.md"), writing("src/skills/tree.py"), bash(root, f"cp {PATH} copy.txt")] == [None] * 3
    for command in ("rm -rf ~/.local/state", "rm ~/.local/state/evolvelint/breakers/*"):
        assert "resets the circuit breaker" in reason(installed(call(root, "Bash", command=command)))


def test_only_learned_rules_within_the_limits_reach_the_prompt(root):
    fit = {"status": "in_force", "evidence": 3, "last": str(date.today())}
    changes = {"Weak.": {"evidence": 1}, "Old.": {"last": "2020-01-01"}, "Waiting.": {"status": "candidate"}}
    changes |= {"Long. " * 40: {}, "Be\nbrief.": {}, "Use tabs.": {"evidence": 9}}
    write(root, {"learned.json": json.dumps({"rules": [fit | it | {"text": text} for text, it in changes.items()]})})
    stdin = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": "Hello."})
    context = installed(stdin, "--learned", ".")["hookSpecificOutput"]["additionalContext"]
    assert context.splitlines()[1:] == ["- Use tabs.", "- Be brief."]
    assert in_process(stdin, "--learned", "memory") is None


PLUGIN = """
from evolvelint import Finding, rule

@rule("acme-north", severity="error")
def north(skill):
    '''No skill belongs to the North.'''
    if "North" in skill.document.text:
        yield Finding(skill.document.span, "The North is closed")
"""


def test_a_teams_plugin_comes_along(root, tmp_path):
    environ = {"PYTHONPATH": str(write(tmp_path / "plugins", {"acme_north.py": PLUGIN}))}
    stdin = call(root, "Write", file_path="skills/new/SKILL.md", content=SKILL.replace("deploy", "new"))
    assert run("hook", stdin=stdin, env=environ).stdout == ""
    assert "error acme-north" in run("hook", "-p", "acme_north", stdin=stdin, env=environ).stdout
    metadata = {"METADATA": "Name: acme\nVersion: 1\n", "entry_points.txt": "[evolvelint]\nacme = acme_north\n"}
    write(tmp_path / "plugins/acme-1.dist-info", metadata)
    assert "error acme-north" in run("hook", stdin=stdin, env=environ).stdout


def test_a_missing_plugin_is_told_of_and_the_rest_still_guards(root):
    def writing(content):
        return installed(call(root, "Write", file_path=PATH, content=content), "-p", "absent")

    assert decision(writing(BROKEN)) == "deny"
    assert "runs without plugin absent: no such module" in writing(SKILL)["systemMessage"]
