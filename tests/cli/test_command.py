"""The installed command, as a person meets it."""

import os
import pty
import re
import subprocess

import pytest
from support import COMMAND, REPOSITORY, WORKSPACE, report, run, snapshot, write

import evolvelint

ACME = {"PYTHONPATH": str(REPOSITORY / "tests")}
HEALTHY = "---\nname: {}\ndescription: Grades raw wool\n---\n"
BROKEN = "---\nname: {}\ndescription: Grades raw wool\nauthor: Team: North\n---\n"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, WORKSPACE | {"skills/deploy/SKILL.md": BROKEN.format("deploy")})


def on_a_terminal(*arguments, cwd, typed=b"", env=None):
    primary, secondary = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **(env or {})}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), secondary)
    with subprocess.Popen([COMMAND, *arguments], cwd=cwd, env=environment, **streams):
        os.close(secondary)
        os.write(primary, typed)
        shown = b""
        try:
            while chunk := os.read(primary, 4096):
                shown += chunk
        except OSError:
            pass  # Linux reports the end of a terminal's output as an error
    os.close(primary)
    return shown.decode()


def test_a_healthy_workspace_prints_one_line(tmp_path):
    done = run(cwd=write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": HEALTHY.format("a")}))
    assert done.returncode == 0
    assert done.stdout.startswith("No problems in an OpenClaw workspace (1 skill")
    assert done.stdout.count("\n") == 1


def test_a_finding_shows_its_line_its_fix_and_the_next_command(root):
    done = run(cwd=root)
    first, source, caret, offer, _, summary = done.stdout.splitlines()
    assert first.startswith("skills/deploy/SKILL.md:4:13: error skill-frontmatter  OpenClaw drops this skill")
    assert (source, caret) == ("  4 | author: Team: North", "    |             ^")
    assert offer.startswith("  fix (L0): quote")
    assert summary.endswith("Fix it with: evolvelint --fix")
    assert done.returncode == 1


def test_fix_report_history_and_undo(root):
    before = snapshot(root)
    fixed = report("--fix", cwd=root)
    assert (fixed["findings"], fixed["fixes"][0]["status"]) == ([], "applied")
    assert "skills/deploy/SKILL.md" in (root / ".evolvelint/runs" / fixed["run_id"] / "report.md").read_text()
    assert report("--fix", cwd=root)["run_id"] is None
    assert run("undo", cwd=root).returncode == 0
    assert snapshot(root) == before
    assert [(it["run_id"], it["status"]) for it in report("history", cwd=root)["runs"]] == [(fixed["run_id"], "undone")]


@pytest.mark.parametrize("flags", [["--diff"], ["--fix", "--diff"]])
def test_diff_prints_the_plan_and_writes_nothing(root, flags):
    before = snapshot(root)
    assert '\n+author: "Team: North"\n' in run(*flags, cwd=root).stdout
    assert snapshot(root) == before
    assert not (root / ".evolvelint").exists()


def test_unfixable_rules_are_only_reported(root):
    found = report("--fix", "--unfixable", "skill-*", cwd=root)
    assert (found["run_id"], found["findings"][0]["fix"]) == (None, None)


def test_a_repeated_fault_is_one_entry(tmp_path):
    write(tmp_path, WORKSPACE | {f"skills/s{n}/SKILL.md": BROKEN.format(f"s{n}") for n in range(9)})
    assert run(cwd=tmp_path).stdout.count("error skill-frontmatter") == 1
    assert run("--verbose", cwd=tmp_path).stdout.count("error skill-frontmatter") == 9


@pytest.mark.parametrize(("fail_on", "code"), [("error", 0), ("warning", 1), ("info", 1), ("never", 0)])
def test_fail_on(tmp_path, fail_on, code):
    write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": HEALTHY.format("a")})
    assert run("-p", "acme", "--fail-on", fail_on, cwd=tmp_path, env=ACME).returncode == code


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["skils"], "no such file or folder: 'skils'; did you mean 'skills'?"),
        (["histroy"], "did you mean 'history'?"),
        (["--select", "skill-frontmater"], "did you mean 'skill-frontmatter'?"),
        (["explain", "temp-stal"], "did you mean 'temp-stale'?"),
        (["--fixx"], "did you mean '--fix'?"),
        (["--format", "jsn"], "did you mean 'json'?"),
        (["--host", "openclow"], "did you mean 'openclaw'?"),
        (["--level", "3"], "invalid choice"),
        (["--now", "soon"], "not an ISO date"),
        (["--config", "none.yaml"], "none.yaml does not exist"),
        (["-o", "temp-stale"], "RULE.OPTION=VALUE"),
        (["-p", "no_such_plugin"], "no such module"),
        (["undo", "--run", "7"], "unknown run '7'"),
        (["history", "--host", "openclow"], "did you mean"),
        (["--fix", "--output", "no/such/folder"], "cannot write"),
    ],
)
def test_bad_usage_gets_one_line(root, arguments, message):
    done = run(*arguments, cwd=root)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert not (root / ".evolvelint").exists()


def test_a_path_after_two_dashes_is_never_a_flag(root):
    done = run("--", "--fix", cwd=root)
    assert (done.returncode, "no such file" in done.stderr) == (2, True)


def test_a_closed_pipe_is_quiet(root):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([COMMAND], cwd=root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_colour_is_for_terminals_that_want_it(root):
    assert "\x1b[1;31merror" in on_a_terminal(cwd=root)
    assert "\x1b[1;31m" not in on_a_terminal(cwd=root, env={"NO_COLOR": "1"})
    assert "\x1b" not in run(cwd=root).stdout


def test_approval_is_asked_one_by_one_with_the_diff(tmp_path):
    write(tmp_path, WORKSPACE | {f"skills/{name}/SKILL.md": HEALTHY.format(name) for name in "ab"})
    write(tmp_path, {".evolvelint.yaml": "max_auto_level: 0"})
    arguments = ["--fix", "--level", "1", "-p", "acme"]
    assert "--yes" in report(*arguments, cwd=tmp_path, env=ACME)["fixes"][0]["reason"]
    assert on_a_terminal(*arguments, cwd=tmp_path, typed=b"n\ny\n", env=ACME).count("+owner: platform") == 2
    assert ["owner" in (tmp_path / f"skills/{name}/SKILL.md").read_text() for name in "ab"] == [False, True]
    assert report(*arguments, "--yes", cwd=tmp_path, env=ACME)["findings"] == []


def test_progress_appears_on_a_terminal_once_a_run_is_slow(tmp_path):
    slow = "import time, evolvelint\n@evolvelint.rule('slow-rule')\ndef slow(skill):\n    time.sleep(0.6)\n"
    write(tmp_path, {"lib/slow.py": slow} | {f"w/skills/{name}/SKILL.md": HEALTHY.format(name) for name in "abc"})
    shown = on_a_terminal("-p", "slow", "--select", "slow-*", cwd=tmp_path / "w", env={"PYTHONPATH": "../lib"})
    assert "slow-rule" in shown


def test_init_writes_a_config_that_loads_and_never_overwrites(root):
    assert run("init", cwd=root).returncode == 0
    assert report(cwd=root)["summary"]["error"] == 1
    write(root, {".evolvelint.yaml": "# mine\n"})
    run("init", cwd=root)
    assert (root / ".evolvelint.yaml").read_text() == "# mine\n"


def test_version_explain_and_shared_flags_before_the_command(root):
    assert run("--version").stdout == f"evolvelint {evolvelint.__version__}\n"
    assert "20,000" in run("explain", "memory-size").stdout
    assert "acme-owner" in run("-p", "acme", "rules", env=ACME).stdout


@pytest.mark.parametrize("style", ["text", "markdown", "html"])
def test_the_suggested_undo_leaves_other_workspaces_alone(tmp_path, style):
    for name in ("one", "two"):
        write(tmp_path / name, WORKSPACE | {"skills/deploy/SKILL.md": BROKEN.format("deploy")})
    run("--fix", "two", cwd=tmp_path)
    before = snapshot(tmp_path / "one"), snapshot(tmp_path / "two")
    shown = run("--fix", "--format", style, "one", "two", cwd=tmp_path).stdout
    (suggested,) = re.findall(r"evolvelint (undo[\w -]*)", shown)
    assert run(*suggested.split(), cwd=tmp_path).returncode == 0
    assert (snapshot(tmp_path / "one"), snapshot(tmp_path / "two")) == before


def test_runs_are_told_apart_in_a_state_folder(tmp_path):
    write(tmp_path, {"openclaw.json": "{}"})
    for name, day in (("workspace", "2026-12-01"), ("workspace-shop", "2026-12-02")):
        write(tmp_path / name, WORKSPACE | {"skills/deploy/SKILL.md": BROKEN.format("deploy")})
        run_id = report("--fix", "--now", day, name, cwd=tmp_path)["run_id"]
    assert run("undo", "--run", run_id, cwd=tmp_path).returncode == 0
    runs = report("history", cwd=tmp_path)["runs"]
    assert [(it["workspace"], it["status"]) for it in runs] == [("workspace", "applied"), ("workspace-shop", "undone")]


def test_a_kept_fix_is_named_by_the_file_that_changed(tmp_path):
    old = "".join(f"## 2025-01-{day:02}\n\n{f'Sheared flock {day}. ' * 60}\n\n" for day in range(1, 29))
    run("--fix", "--level", "1", cwd=write(tmp_path, WORKSPACE | {"MEMORY.md": old}))
    assert run("undo", cwd=write(tmp_path, {"MEMORY.md": "# Mine\n"})).stdout.startswith("kept MEMORY.md: ")


@pytest.mark.parametrize("style", ["text", "json", "markdown", "sarif", "github", "junit", "html"])
def test_every_format_says_when_nothing_was_recognised(tmp_path, style):
    assert "Nothing here looks like an agent workspace" in run("--format", style, cwd=tmp_path).stdout


def test_settings_without_effect_are_remarked_on(root):
    write(root, {".evolvelint.yaml": "reflection: {actions: [default, 'file_*:x', 'file_delet:data/*']}"})
    pattern, since = report("--since", "main", cwd=root)["summary"]["notices"]
    assert pattern.endswith("'file_delet:data/*': unknown action 'file_delet'; did you mean 'file_delete'?")
    assert since == "--since changes nothing outside a git repository"
    (root / ".evolvelint.yaml").rename(root / ".evolvelint.yml")
    assert "note: .evolvelint.yml is not read" in run(cwd=root).stdout


def test_a_rule_that_prints_does_not_spoil_the_report(root, tmp_path_factory):
    source = "import evolvelint\n@evolvelint.rule('noisy')\ndef noisy():\n    print('here')\n"
    folder = write(tmp_path_factory.mktemp("plugins"), {"noisy.py": source})
    assert report("-p", "noisy", "--select", "noisy", cwd=root, env={"PYTHONPATH": str(folder)})["errors"] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_a_pass_by_root_leaves_the_journal_and_the_log_to_the_owner(tmp_path):
    os.chown(write(tmp_path, {"SOUL.md": "# Soul\n"}), 4321, 4321)
    run("evolve", "--deep", "--now", "2026-12-25", cwd=tmp_path)
    made = [".evolvelint", ".evolvelint/.gitignore", ".evolvelint/runs", "memory", "memory/evolution/2026-12.md"]
    assert {(tmp_path / path).stat().st_uid for path in made} == {4321}
