import json
import os
import random
import stat

import pytest
from evidence_samples import NOW, crash, hook_row, hook_settings, log_path, row, tool_call
from openclaw_state import State
from support import WORKSPACE, run, write

import evolvelint
from evolvelint.formats.command_steps import program_of, steps_of
from evolvelint.hosts.claude_code import log_files
from evolvelint.hosts.claude_code.log_rows import LogCounts

GUARD = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh --key PRIVATE'
BASH = tool_call("Bash", command="ls PRIVATE")


@pytest.fixture
def root(home):
    return write(home / "work", {"CLAUDE.md": "# Pottery\n", ".claude/settings.json": hook_settings(GUARD, "true")})


def found(root, rule="gate-retirement", **options):
    result = evolvelint.check(root, select=[rule], now=NOW, **options)
    assert not result.errors
    return result.findings


def test_a_crashing_hook_with_its_silent_passes_and_its_cost(home, root):
    block = {"type": "tool_result", "is_error": True, "content": f"PreToolUse:Bash hook error: [{GUARD}]: no"}
    rows = BASH * 12 + tool_call("Read") + crash(GUARD) * 2 + row("user", message={"content": [block]})
    log_path(home, root).write_text(rows)
    (it,) = found(root)
    assert (it.path, it.line, it.subject, it.severity) == (
        ".claude/settings.json",
        9,
        ".claude/hooks/guard.sh",
        "warning",
    )
    wanted = {"verdict": "investigate", "fail_open": 2, "block": 1, "pass": 9, "total_ms": 80, "mean_ms": 40}
    assert {key: it.data[key] for key in wanted} == wanted
    assert not evolvelint.fix(root, select=["gate-retirement"], now=NOW, level=2).fixes


@pytest.mark.parametrize(
    ("rows", "verdicts"),
    [
        (tool_call("Bash", 25, command="ls") * 200 + BASH, []),
        (crash(GUARD, 8), []),
        (crash("./removed.sh"), []),
        (crash(GUARD, event="Stop"), []),
        (hook_row("hook_cancelled", GUARD), []),
        (hook_row("hook_cancelled", GUARD, timedOut=True), ["investigate"]),
        (hook_row("hook_success", GUARD, durationMs=3000) * 9, []),
        (hook_row("hook_success", GUARD, durationMs=3000) * 10, ["keep"]),
    ],
    ids=["silent", "mended", "removed", "other event", "interrupted", "timed out", "too few", "slow"],
)
def test_verdicts(home, root, rows, verdicts):
    log_path(home, root).write_text(rows)
    assert [it.data["verdict"] for it in found(root)] == verdicts


def test_a_stop_hook_is_counted_once(home, root):
    write(root, {".claude/settings.json": hook_settings(GUARD, event="Stop")})
    summary = row("system", subtype="stop_hook_summary", hookInfos=[{"command": GUARD, "durationMs": 40}])
    log_path(home, root).write_text(crash(GUARD, event="Stop") + summary * 3)
    (it,) = found(root)
    assert (it.data["total_firings"], it.data["total_ms"]) == (3, 120)


def test_a_hook_of_the_users_settings_is_reported_in_the_project(home, root):
    write(home, {".claude/settings.json": hook_settings("python3 ~/hooks/own.py")})
    log_path(home, root).write_text(crash("python3 ~/hooks/own.py"))
    (it,) = found(root)
    assert (it.path, it.subject, it.data["configured_in"]) == (".claude", "~/hooks/own.py", "~/.claude/settings.json")


def test_the_logs_of_a_project_with_the_same_dashed_name_are_left_out(home, root):
    log_path(home, root).write_text(row("user", cwd=f"{home}-work", message={"content": "hi"}) + crash(GUARD))
    assert not found(root)


def test_bad_rows_are_skipped_and_counted(home, root):
    bad = ['{"type": "user", "mess\n', "[]\n", row("novelty"), row("assistant", message=3), "[" * 100_000 + "\n"]
    log_path(home, root).write_bytes("".join([*bad, "\n", crash(GUARD)]).encode() + b"\xff\n" + BASH[:30].encode())
    assert found(root)[0].data["skipped_rows"] == 7
    assert "7 torn or unknown rows" in run(root, "--verbose").stdout


def test_rows_cut_anywhere_are_either_read_or_counted():
    chance, rows = random.Random(15), [BASH, crash(GUARD), tool_call("Skill", skill="wool")]
    for _ in range(200):
        lines = [
            it if chance.random() < 0.5 else it[: chance.randrange(1, len(it) - 1)] for it in chance.choices(rows, k=9)
        ]
        log = LogCounts()
        log.read(line.encode() for line in lines)
        assert log.skipped == sum(line not in rows for line in lines)


def test_nothing_private_reaches_a_report_or_the_cache(home, root):
    script = "TOKEN=PRIVATE make PRIVATE && ./ship.sh 'a;\nprivate' # ; private\nnpm run build <<E\nprivate\nE"
    prompt = row("user", message={"content": "PRIVATE"})
    for name in "abcde":
        log_path(home, root, name).write_text(
            prompt + tool_call("Bash", command=script) + crash(GUARD, stderr="PRIVATE")
        )
    for form in ("text", "json", "sarif", "markdown"):
        shown = run(
            root, "--format", form, "--now", NOW.isoformat(), "--select", "gate-retirement,skill-discovery"
        ).stdout
        assert "make, ship.sh, npm build" in shown
        assert "private" not in shown.lower()
    (cache,) = home.glob(f".cache/evolvelint/workspaces/*/{log_files.CACHE_NAME}")
    assert "private" not in cache.read_text().lower()
    assert stat.S_IMODE(cache.stat().st_mode) == 0o600


def test_no_home_and_a_named_file_read_no_log(home, root):
    log_path(home, root).write_text(crash(GUARD))
    assert not found(root, home=False)
    assert not found(root / "CLAUDE.md")
    assert not (home / ".cache").exists()


def test_a_later_run_reads_only_what_is_new(home, root, monkeypatch):
    lines, read = [], LogCounts.read
    monkeypatch.setattr(LogCounts, "read", lambda log, new: read(log, (lines.append(it) or it for it in new)))
    log, torn = log_path(home, root), crash(GUARD)

    def failures_and_lines_read(text):
        if text:
            log.write_text(text)
        lines.clear()
        return found(root)[0].data["fail_open"], len(lines)

    assert failures_and_lines_read(torn * 3 + torn[:50]) == (3, 3)
    assert failures_and_lines_read("") == (3, 0)
    assert failures_and_lines_read(torn * 5) == (5, 2)
    assert failures_and_lines_read(BASH * 20 + torn) == (1, 21)
    monkeypatch.setattr(log_files, "CACHE_VERSION", 2)
    assert failures_and_lines_read("") == (1, 21)
    (cache,) = home.glob(f".cache/evolvelint/workspaces/*/{log_files.CACHE_NAME}")
    cache.write_bytes(cache.read_bytes()[:-9])
    assert failures_and_lines_read("") == (1, 21)


def skills(folder, *names):
    return {
        f"{folder}/{it}/SKILL.md": f"---\nname: {it}\ndescription: {'Grades raw wool. ' * 30}\n---\n" for it in names
    }


def test_unused_skills_count_only_while_the_list_is_over_budget(home, root):
    write(root, skills(".claude/skills", "called", "typed", "idle", "cold", "new"))

    def listing(days_ago, *names):
        return row("attachment", days_ago, attachment={"type": "skill_listing", "names": names})

    rows = listing(50, "called", "typed", "idle", "cold") + tool_call("Skill", 45, skill="cold") + listing(2, "new")
    rows += tool_call("Skill", skill="called") + row("user", message={"content": "<command-name>/typed</command-name>"})
    log_path(home, root).write_text(rows + BASH * 10)
    assert not found(root, "skill-discovery")
    write(root, {".claude/settings.json": '{"skillListingBudgetFraction": 0.001}'})
    verdicts = {it.subject: it.data["verdict"] for it in found(root, "skill-discovery")}
    assert verdicts == {"idle": "silently_undertriggering", "cold": "cold_after_use"}
    assert found(root, "skill-catalog-budget")[0].data["unused"] == [".claude/skills/idle/SKILL.md"]
    log_path(home, root).write_text(rows)
    assert not found(root, "skill-discovery")


def test_openclaws_record_of_use(home):
    root = write(home / "work", WORKSPACE | skills("skills", "used", "idle", "new"))
    config = {"agents": {"defaults": {"workspace": str(root)}}, "skills": {"limits": {"maxSkillsPromptChars": 1900}}}
    write(home, {".openclaw/openclaw.json": json.dumps(config)})
    now, day = int(NOW.timestamp()), 86_400
    for name, days_ago in (("idle", 90), ("new", 2)):
        os.utime(root / f"skills/{name}/SKILL.md", (now - days_ago * day,) * 2)
    state = State(home / ".openclaw", root)
    state.query("CREATE TABLE skill_usage (skill_file, first_used_at_ms, last_used_at_ms, use_count)")
    assert not found(root, "skill-discovery")
    use = [str(root / "skills/used/SKILL.md"), (now - 20 * day) * 1000, now * 1000, 12]
    state.query("INSERT INTO skill_usage VALUES (?, ?, ?, ?)", use)
    assert [(it.subject, it.data["days_observed"]) for it in found(root, "skill-discovery")] == [("idle", 20)]


def test_a_routine_is_one_finding_until_a_skill_holds_it(home, root):
    steps = ["make lint", "cat notes", "uv run pytest -q", "bash tools/ship.sh", "git push origin"]
    rows = "".join(tool_call("Bash", command=it) for it in steps) * 2
    for name in "ab":
        log_path(home, root, name).write_text(rows)
    log_path(home, root, "c").write_text(tool_call("Skill", skill="ship") + rows)
    assert not found(root, "skill-discovery")
    log_path(home, root, "d").write_text(rows)
    (it,) = found(root, "skill-discovery")
    assert it.data == {
        "verdict": "routine",
        "steps": ["make lint", "pytest", "ship.sh", "git push"],
        "runs": 6,
        "sessions": 3,
    }
    write(root, {".claude/skills/ship/SKILL.md": "---\ndescription: Ships\n---\n" + "\n".join(steps)})
    assert not found(root, "skill-discovery")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("KEY=abc python3 ${CLAUDE_PLUGIN_ROOT}/check.py --key abc", "check.py"),
        ("uv run ./hooks/check.py", "hooks/check.py"),
        ("/usr/bin/curl https://kiln.invalid/abc.sh", "curl"),
    ],
)
def test_a_hooks_name_holds_no_argument(command, name):
    assert program_of(command) == name


def test_no_argument_becomes_a_step():
    chance = random.Random(15)
    arguments = [
        "secret",
        "'x; secret'",
        '"x\nsecret \\" ; secret"',
        "$(a; secret)",
        "`secret`",
        "\\\n secret",
        "K=secret",
        "| secret",
    ]
    for _ in range(300):
        commands = [" ".join([program, *chance.choices(arguments, k=3)]) for program in ("make", "kiln", "npm")]
        assert steps_of(chance.choice([" && ", "; ", "\n"]).join(commands)) == ["make", "kiln", "npm"]
