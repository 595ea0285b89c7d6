import json
import os
import re
import shlex
import sys
import types

import pytest
from hook_calls import NOTES, SKILL
from support import WORKSPACE, report, run, snapshot, write

from evolvelint import Append, Finding, fixer, rule, runner
from evolvelint.cli.main import main
from evolvelint.fixing.breaker import Breaker
from evolvelint.reports import evolution_chat

NOW = "2026-12-25T09:00:00+08:00"
LOG, ERRORS = "memory/evolution/2026-12.md", "memory/evolution/errors.log"
SECTIONS = ["✅ Completed operations", "📋 Detailed log", "⚠️ Issues found", "💡 Next steps"]
OLD_ENTRIES = "".join(
    f"\n## 2026-0{1 + n % 9}-{10 + n // 9} Delivery {n}\n\n"
    + f"Crate {n} went to the northern depot by barge. " * 12
    + "\n"
    for n in range(45)
)
AILING = WORKSPACE | {
    "MEMORY.md": f"# Memory\n{OLD_ENTRIES}",
    "temp/old.txt": "scratch\n",
    "skills/deploy/SKILL.md": SKILL.replace("North", "Team: North"),
    "skills/bare/SKILL.md": "# Bare\n\nSorts the morning post into trays by sender.\n",
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def ailing(root):
    os.utime(write(root, AILING) / "temp/old.txt", (0, 0))
    return root


@pytest.fixture
def evolve(capsys):
    def pass_(*flags):
        code = main(["evolve", "--now", NOW, *flags])
        return code, capsys.readouterr().out

    return pass_


def sections(text):
    return dict(part.split("\n", 1) for part in text.split("\n## ")[1:])


def test_a_deep_pass_reports_logs_and_is_undone_without_its_log(ailing):
    before = snapshot(ailing)
    done = run("evolve", "--deep", "--now", NOW)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith(f"# 🔁 Autonomous evolution report\n\n{NOW}")
    assert list(sections(done.stdout)) == SECTIONS
    completed, log, issues, next_steps = sections(done.stdout).values()
    old, new = len(before["MEMORY.md"]), (ailing / "MEMORY.md").stat().st_size
    assert new < 20_000 < old
    assert f"{old / 1024:.1f} KB ({old} bytes) → {new} bytes" in completed
    assert f"{round(100 * (old - new) / old)}% reduction" in completed
    assert "2 fixes applied" in completed
    assert LOG in log
    assert "skills/deploy/SKILL.md" in issues
    assert "(L2), for `skills/bare/SKILL.md`" in next_steps
    after = snapshot(ailing)
    assert {path: after[path] for path in after if path.startswith("skills/")}.items() <= before.items()
    undo = re.search("`(evolvelint undo.*)`", next_steps)[1]
    assert run(*shlex.split(undo)[1:]).returncode == 0
    assert snapshot(ailing) == before | {LOG: after[LOG]}


@pytest.mark.parametrize(("flags", "config"), [([], ""), (["--deep"], "max_auto_level: 0\n")])
def test_a_pass_stays_at_l0_unless_deep_and_allowed(ailing, evolve, flags, config):
    write(ailing, {".evolvelint.yaml": config})
    _, text = evolve(*flags)
    assert not (ailing / "temp/old.txt").exists()
    assert (ailing / "MEMORY.md").read_text() == AILING["MEMORY.md"]
    assert ("max_auto_level" if config else "evolve --deep") in sections(text)["💡 Next steps"]


def test_a_healthy_workspace_says_so_and_every_pass_is_logged(root, evolve):
    write(root, WORKSPACE)
    for _ in range(2):
        code, text = evolve()
        assert code == 0
        assert "- Nothing needed doing\n" in text
    assert snapshot(root).keys() == {*WORKSPACE, LOG}
    assert (root / LOG).read_text() == f"- {NOW} idle\n" * 2


def test_a_pass_with_only_old_troubles_adds_one_line(ailing, evolve):
    write(ailing, {".trash": "a file, not a folder\n"})
    evolve()
    before = snapshot(ailing)
    assert "1 skipped" in evolve()[1]
    assert snapshot(ailing) == before | {LOG: before[LOG] + f"- {NOW} idle\n".encode()}


def test_headings_in_chinese(root, evolve):
    write(root, WORKSPACE)
    headings = re.findall("^#+ (.*)", evolve("--lang", "zh")[1], re.MULTILINE)
    assert headings == ["🔁 自主进化报告", "✅ 已完成的操作", "📋 详细日志", "⚠️ 发现的问题", "💡 下一步建议"]


@pytest.mark.parametrize("files", [{"one/SKILL.md": SKILL}, {"CLAUDE.md": "# Code\n"}, {"MEMORY.md": "# Index\n"}])
def test_other_folders_are_given_no_log(root, evolve, files):
    before = snapshot(write(root, files))
    assert evolve("--deep")[0] == 0
    assert snapshot(root) == before


@pytest.mark.parametrize("style", ["text", "json", "sarif", "junit", "github"])
def test_private_findings_are_only_counted(root, evolve, style):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    settings = '{"browser": {"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": true}}}'
    profile = "# User\n" + "".join(f"\n## Ailment {n}\n\n{NOTES[10:].replace('ships', f'sent{n}')}" for n in range(5))
    write(root, WORKSPACE | {"MEMORY.md": f"- key {token}\n", "openclaw.json": settings, "USER.md": profile})
    code, text = evolve("--deep", "--format", style)
    assert code == 1
    for published in (text, (root / LOG).read_text()):
        assert [word for word in ("ghp_", "dangerously", "ssrf", "Ailment", "Supplier") if word in published] == []
    commands = re.findall(r"- 1 finding about .* See: `evolvelint (.*)`", text) if style == "text" else []
    shown = [[it["rule"] for it in report(*shlex.split(command))["findings"]] for command in commands]
    assert shown == ([["secret-exposed"], ["host-config"], ["core-file-truncated"]] if style == "text" else [])


@pytest.mark.parametrize("style", ["text", "json", "sarif"])
def test_a_limit_from_the_hosts_config_is_not_shown(ailing, evolve, style):
    limits = {"maxSkillFileBytes": 4321, "maxSkillsPromptChars": 876}
    agents = {"defaults": {"bootstrapMaxChars": 12345, "bootstrapTotalMaxChars": 23456}}
    skills = {f"skills/s{n}/SKILL.md": SKILL.replace("deploy", f"s{n}") + "word " * 200 * n for n in range(6)}
    config = json.dumps({"agents": agents, "skills": {"limits": limits}})
    write(ailing, {"openclaw.json": config, "AGENTS.md": "Keep the depot tidy.\n" * 900, **skills})
    _, text = evolve("--format", style)
    for published in (text, (ailing / LOG).read_text()):
        assert re.findall(r"\b(?:12,?345|23,?456|4,?321|876)\b", published) == []
        assert "characters, and OpenClaw loads a configured number" in published


def test_a_blocked_operation_is_logged_and_the_rest_go_on(ailing, evolve):
    write(ailing, {".trash": "a file, not a folder\n"})
    assert "1 fix applied, 1 skipped, 0 failed" in evolve("--deep")[1]
    (line,) = (ailing / ERRORS).read_text().splitlines()
    assert line.startswith(f"{NOW} temp-stale in temp/old.txt: could not move it")


def test_a_skills_fix_is_no_operation_of_the_pass_whatever_else_stops_it(ailing, evolve):
    (ailing / "skills/deploy/SKILL.md").chmod(0o444)
    assert "1 fix applied, 0 skipped, 0 failed" in evolve()[1]


def test_html_is_refused_before_anything_changes(ailing, evolve):
    before = snapshot(ailing)
    assert evolve("--format", "html") == (2, "")
    assert snapshot(ailing) == before


def test_json_adds_the_pass_to_the_usual_report(ailing, evolve):
    found = json.loads(evolve("--format", "json")[1])
    size = len(AILING["MEMORY.md"])
    assert [fix["rule"] for fix in found["fixes"] if fix["status"] == "applied"] == ["temp-stale"]
    (record,) = found["evolution"]
    assert (record["time"], record["level"], record["log"], record["run_id"]) == (NOW, 0, LOG, found["run_id"])
    assert record["memory"] == [{"path": "MEMORY.md", "before": size, "after": size}]


def test_a_failure_is_listed_and_logged_and_the_rest_go_on(ailing, evolve, monkeypatch):
    @rule("acme-faults")
    def faults():
        yield from (Finding(path, "Something is amiss") for path in ("SOUL.md", "AGENTS.md"))

    @fixer("acme-faults", level=0)
    def mend(finding):
        if finding.path == "SOUL.md":
            raise RuntimeError("out of glue")
        yield Append("skills/bare/notes.txt", "mended\n")

    plugin = types.ModuleType("acme_faults")
    plugin.faults, plugin.mend = faults, mend
    monkeypatch.setitem(sys.modules, "acme_faults", plugin)
    code, text = evolve("-p", "acme_faults")
    assert code == 3
    assert "1 fix applied, 0 skipped, 1 failed" in text
    assert "out of glue" in sections(text)["⚠️ Issues found"]
    assert re.fullmatch(f"{re.escape(NOW)} acme-faults in SOUL.md: .*out of glue.*\n", (ailing / ERRORS).read_text())
    assert not (ailing / "skills/bare/notes.txt").exists()


def test_a_log_that_cannot_be_written_does_not_stop_the_pass(ailing, evolve):
    write(ailing, {"memory/evolution": "a file\n"})
    code, text = evolve()
    assert code == 3
    assert "1 fix applied" in text
    assert f"{LOG} could not be written" in text


def test_a_pass_that_cannot_run_still_reports(ailing, evolve, monkeypatch):
    monkeypatch.setattr(runner, "fix_workspace", lambda *arguments: 1 / 0)
    code, text = evolve()
    assert code == 3
    assert "did not run in full" in text
    assert "ZeroDivisionError" in (ailing / ERRORS).read_text()


def test_a_report_that_fails_gives_way_to_a_minimal_one(ailing, evolve, monkeypatch):
    monkeypatch.setattr(evolution_chat._Report, "issues", lambda self: 1 / 0)
    code, text = evolve()
    assert code == 3
    assert text.startswith(f"# 🔁 Autonomous evolution report\n\n{NOW}: fixes applied: 1.")
    assert "evolvelint undo" in text
    assert "report could not be written" in (ailing / ERRORS).read_text()


def test_hundreds_of_faults_still_fit_a_chat_message(root, evolve):
    write(root, WORKSPACE | {f"skills/s{n}/SKILL.md": AILING["skills/deploy/SKILL.md"] for n in range(150)})
    _, text = evolve()
    assert "149 more like it" in text
    assert len(text) < 2_000


@pytest.mark.parametrize(
    ("dismissals", "said"), [(4, r"Stop offering /fork.*evidence 4"), (2, "Nothing meets the bar")]
)
def test_learned_rules_are_reported_with_their_evidence(root, dismissals, said):
    events = [
        {"type": "suggestion_dismissed", "key": "/fork", "ts": f"2026-12-1{n}T10:00:00Z"} for n in range(dismissals)
    ]
    write(root, {"learned.json": '{"rules": []}', "events.jsonl": "".join(json.dumps(it) + "\n" for it in events)})
    text = run("evolve", "--deep", "--now", NOW).stdout
    assert re.search(said, sections(text)["✅ Completed operations"])
    assert text.count("Nothing meets the bar") == (dismissals < 3)
    assert not (root / "memory").exists()


def test_a_quiet_pass_tells_each_thing_once_and_exits_0(ailing, evolve):
    code, told = evolve("--quiet", "--deep")
    assert (code, "MEMORY.md" in told, "skills/deploy" in told) == (0, True, True)
    assert (evolve("--quiet", "--deep"), evolve("--deep")[0]) == ((0, ""), 1)
    write(ailing, {"skills/other/SKILL.md": SKILL.replace("deploy", "other").replace("North", "Team: North")})
    assert "skills/other" in evolve("--quiet")[1]
    os.remove("skills/other/SKILL.md")
    assert evolve("--quiet") == (0, "")


def test_a_quiet_pass_that_is_stopped_speaks_once(ailing, evolve):
    for _ in range(4):
        Breaker(ailing).record("trial", succeeded=False)
    assert "4 trials in a row failed" in evolve("--quiet")[1]
    write(ailing, {"skills/other/SKILL.md": "# Other\n"})
    assert evolve("--quiet") == (0, "")
