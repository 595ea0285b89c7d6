import json

import pytest
from hook_calls import NOTES, SKILL, call, decision, in_process, installed, reason
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WORKSPACE, snapshot, write

from evolvelint.formats.shell import parse_shell, spelling
from evolvelint.write_guard.bash import read_script
from evolvelint.write_guard.names import tool_action

FILES = WORKSPACE | {
    "MEMORY.md": NOTES,
    "README.md": "# Read me\n",
    "longer.txt": NOTES + "- One more.\n",
    "memory/2026-12-01.md": "# Monday\n\n- Met the baker.\n- Ordered rye flour.\n",
    "memory/old notes.md": "- Keys are in the blue drawer.\n",
    "memory/archive/2026-01.md": "- January.\n",
    "memory/backups/MEMORY_2026-01-01_0900.md": NOTES,
    "skills/persona/SKILL.md": SKILL,
    "skills/persona/SOUL.md": "# Template\n",
    "temp/clone/AGENTS.md": "# Theirs\n",
    "temp/clone/.git/HEAD": "",
    "node_modules/x/CLAUDE.md": "# Theirs\n",
    "src/memory/pool.md": "# Allocator\n",
    "data/report.csv": "a,b\n",
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return write(tmp_path_factory.mktemp("agent"), FILES)


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, FILES)


def bash(root, command, *flags):
    return in_process(call(root, "Bash", command=command), *flags)


@pytest.mark.parametrize(
    "command",
    [
        "rm MEMORY.md",
        "rm -f -- ./SOUL.md",
        "sudo -u me /bin/rm AGENTS.md",
        "rm -rf memory",
        "rm -r .",
        "rm *.md",
        "rm memory/2026-*",
        "rm 'memory/old notes.md'",
        r"rm memory/old\ notes.md",
        "rm {README,MEMORY}.md",
        "cd memory && rm 2026-12-01.md",
        "(cd data; ls); rm MEMORY.md",
        "ls\nrm MEMORY.md # tidy",
        'F=MEMORY.md; rm "$F"',
        'rm "$PWD/MEMORY.md"',
        'for f in memory/*.md; do rm "$f"; done',
        "if [ -f SOUL.md ]; then unlink SOUL.md; fi",
        "bash -lc 'rm MEMORY.md'",
        "echo $(rm MEMORY.md)",
        "rm $(find memory -name '2026*')",
        "git rm MEMORY.md",
        "git -C memory rm -r .",
        "git checkout HEAD -- MEMORY.md",
        "find memory -mtime +30 -delete",
        r"find . -name '2026-*.md' -exec rm {} \;",
        "find . -name 'SOUL*' -print0 | xargs -0 rm -f",
        "mv MEMORY.md MEMORY.old",
        "mv memory/2026-12-01.md temp/",
        "mv README.md MEMORY.md",
        "cp /dev/null MEMORY.md",
        "> MEMORY.md",
        "echo gone>MEMORY.md",
        "cat MEMORY.md README.md > MEMORY.md",
        "cat > MEMORY.md <<'END'\n# Memory\nEND",
        "make 2> MEMORY.md",
        "echo gone | tee MEMORY.md",
        "head -3 MEMORY.md > new && mv new MEMORY.md",
        "truncate -s 0 memory/2026-12-01.md",
        "dd if=/dev/zero of=MEMORY.md",
        "sed -i '5,200d' MEMORY.md",
        "sed -i '' -e '/^## Old/,$d' MEMORY.md",
    ],
)
def test_a_command_that_loses_the_agents_files_is_asked_about(shared, command):
    assert decision(bash(shared, command)) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "ls -la; cat MEMORY.md | grep rm",
        "rm README.md data/report.csv",
        "rm -rf temp node_modules src skills/persona memory/backups",
        "rm '*.md'",
        "rm $UNSET_ANYWHERE/x $(mktemp)",
        "echo 'rm MEMORY.md' # rm SOUL.md",
        'echo "a > MEMORY.md"',
        "git commit -m \"$(cat <<'END'\nrm MEMORY.md :)\nEND\n)\"",
        "cat > script.sh <<END\nrm MEMORY.md\nEND",
        "(cd data && rm *.md)",
        "git rm --cached MEMORY.md",
        "git checkout main",
        "echo '- fact' >> MEMORY.md",
        "echo '- fact' | tee -a MEMORY.md 2>&1 >/dev/null",
        "echo '# Tuesday' > memory/2026-12-02.md",
        "cp MEMORY.md copy.txt",
        "cp longer.txt MEMORY.md",
        "cat MEMORY.md README.md > new && mv new MEMORY.md",
        f"cat > MEMORY.md <<'END'\n{NOTES}- One more.\nEND",
        "mv memory/2026-12-01.md memory/archive/",
        "find . -name '*.csv' -delete",
        "find memory -empty -delete",
        "find . -name '*.md' | xargs grep rm",
        "sed -i s/rye/wheat/ MEMORY.md",
        "sed -i '3d; /rye/d' MEMORY.md",
        "rm 'unclosed",
    ],
)
def test_an_ordinary_command_gets_no_answer(shared, command):
    assert bash(shared, command) is None


def test_the_installed_command_asks_names_the_file_and_runs_nothing(root):
    before = snapshot(root)
    answer = installed(call(root, "Bash", command="touch made; rm MEMORY.md"))
    assert answer == {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": 'evolvelint asks first: this deletes the memory file "MEMORY.md".',
        }
    }
    assert snapshot(root) == before
    assert installed(call(root, "Bash", command="rm MEMORY.md"), "--no-reflect") is None


def test_ledgers_are_guarded_inside_and_outside_their_tree(tmp_path):
    rows = {"mind/world/pipeline.jsonl": "{}\n", "state/aspirations.jsonl": "{}\n", "pilot/learned.json": "{}"}
    write(tmp_path, {"mind/core/config/gates.yaml": "gates: []\n", "mind/tests/sample.jsonl": "{}\n", **rows})
    for path in rows:
        assert "deletes the ledger file" in reason(bash(tmp_path / "mind", f"rm ../{path}"))
    assert bash(tmp_path / "mind", "rm tests/sample.jsonl") is None


@pytest.mark.parametrize(
    ("tool", "action"),
    [
        ("mcp__gmail__send_email", "message_send"),
        ("mcp__slack__chat_postMessage", "message_send"),
        ("mcp__mail__reply-all", "message_send"),
        ("mcp__mail__send_draft", "message_send"),
        ("mcp__stripe__create_payment_intent", "payment_execute"),
        ("mcp__bank__transfer_funds", "payment_execute"),
        ("mcp__shop__pay_invoice", "payment_execute"),
        ("mcp__stripe__list_payments", None),
        ("mcp__paypal__get_refund", None),
        ("mcp__mail__create_draft_reply", None),
        ("mcp__sendgrid__stats", None),
        ("mcp__git__git_checkout", None),
        ("mcp__browser__send_keys", None),
        ("mcp__api__decode_payload", None),
        ("Read", None),
    ],
)
def test_a_tools_name_tells_whether_it_sends_or_pays(shared, tool, action):
    assert tool_action(tool) == action
    assert decision(in_process(call(shared, tool))) == (action and "ask")


@pytest.mark.parametrize(
    ("pattern", "tool", "asked", "silent"),
    [
        ("system_command:git push*", "Bash", "cd data && sudo git push -f", "echo git push"),
        ("shell:git push", "Bash", "git push origin", "git pushy"),
        ("shell:*| sh", "Bash", "cat setup | sh", "cat setup"),
        ("file_delete:data/*", "Bash", "rm -r data", "rm README.md"),
        ("file_delete:*.csv", "Bash", "cd data; rm report.csv", "echo > data/report.csv"),
        ("file_delete", "Bash", "rm README.md", "ls"),
        ("file_*:README.md", "Bash", "sed -i s/a/b/ README.md", "echo >> README.md"),
        ("file_overwrite:data/*", "Write", "data/report.csv", "data/new.csv"),
        ("tool:mcp__db__*", None, "mcp__db__drop", "mcp__docs__drop"),
        ("message_send", None, "mcp__mail__send", "mcp__shop__pay"),
        ("payment_execute:*", None, "mcp__shop__pay", "mcp__mail__send"),
    ],
)
def test_patterns_from_the_config(root, pattern, tool, asked, silent):
    write(root, {".evolvelint.yaml": f"reflection:\n  actions: [{json.dumps(pattern)}]\n"})

    def use(word):
        return in_process(call(root, tool or word, command=word, file_path=word, content="c\n"))

    assert decision(use(asked)) == "ask"
    assert use(silent) is None


def test_patterns_replace_the_defaults_unless_they_name_them(root):
    write(root, {".evolvelint.yaml": "reflection: {actions: ['tool:WebFetch']}\n"})
    assert bash(root / "data", "rm ../SOUL.md") is None
    assert decision(bash(root, "> MEMORY.md")) == "ask"
    write(root, {".evolvelint.yaml": "reflection: {actions: [default, 'tool:WebFetch']}\n"})
    assert decision(bash(root / "data", "rm ../SOUL.md")) == "ask"


def test_a_dry_run_only_reports(root):
    write(root, {".evolvelint.yaml": "reflection: {dry_run: true}\n"})
    answer = installed(call(root, "Bash", command="rm MEMORY.md"))
    assert decision(answer) is None
    assert 'deletes the memory file "MEMORY.md"' in answer["systemMessage"]


def test_the_guard_asks_before_it_is_switched_off(root):
    hooks = {"hooks": {"PreToolUse": [{"matcher": ".*", "hooks": [{"command": "evolvelint hook"}]}]}}
    write(root, {".claude/settings.json": json.dumps(hooks), ".evolvelint.yaml": "reflection: {actions: []}\n"})

    def writing(path, content):
        return decision(in_process(call(root, "Write", file_path=path, content=content)))

    assert writing(".evolvelint.yaml", "reflection: {actions: [], dry_run: true}\n") == "ask"
    assert writing(".evolvelint.yaml", "reflection: {actions: []}\nkeep_runs: [\n") == "ask"
    assert writing(".evolvelint.yaml", "reflection: {actions: []}\nkeep_runs: 9\n") is None
    assert writing(".claude/settings.json", "{}") == "ask"
    assert writing(".claude/settings.json", json.dumps(hooks | {"model": "x"})) is None
    assert writing(".claude/settings.local.json", '{"disableAllHooks": true}') == "ask"
    for command in ("rm -r .claude", "echo 'ignore: [skill-*]' >> .evolvelint.yaml", "sed -i d .evolvelint.yaml"):
        assert decision(bash(root, command)) == "ask"


PIECES = [*"'\"`\\$(){}<>|&;#*\n ,=~\0é", "rm ", "cd ", "$(", "<<", "for f in ", "mv ", "tee ", "eval ", "a", "git "]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_read_as_a_script(script):
    effects = read_script(script, "/nowhere/at/all", {}).effects
    assert all(effect.path.startswith("/") for effect in effects)


def test_words_lose_their_quotes_and_deep_nesting_ends():
    (command,) = parse_shell("""cp "a b"/'c'\\ d $HOME""")
    assert list(map(spelling, command.words)) == ["cp", "a b/c d", "$HOME"]
    assert read_script("$(" * 5000, "/nowhere", {}).effects == []
