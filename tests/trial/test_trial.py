import json
import os
import pty
import shutil
import socket
import subprocess

import pytest
from support import COMMAND, WORKSPACE, report, run, snapshot, write

from evolvelint.cli.main import main
from evolvelint.fixing import writer
from evolvelint.fixing.breaker import Breaker

SKILL = "---\nname: tally\ndescription: Counts the bales\n{}---\nCount them.\n"
sandboxed = pytest.mark.skipif(
    not shutil.which("bwrap") and "EVOLVELINT_SANDBOX" not in os.environ, reason="bubblewrap is not installed"
)


def draft(root, files, keys=""):
    own = {f"skills/tally/{path}": text for path, text in (files | {"SKILL.md": SKILL.format(keys)}).items()}
    return write(root, WORKSPACE | own) / "skills/tally"


def results(skill, *flags, **options):
    return {it["name"]: it["reason"] for it in report("trial", skill, *flags, **options)["checks"]}


@sandboxed
def test_changes_are_reported_and_only_the_copy_has_them(home):
    script = 'echo "- Nine bales." >> "$WORKSPACE/MEMORY.md"; rm ../../SOUL.md; mkdir out; echo 9 > out/n; chmod 0 out'
    skill = draft(home / "work", {"check.sh": script})
    before = snapshot(home / "work")
    done = run("trial", skill)
    assert (done.returncode, snapshot(home / "work")) == (0, before)
    assert done.stdout.splitlines()[:6] == [
        "passed  check.sh",
        "",
        "It would:",
        "  change MEMORY.md (lines: +1 -0)",
        "  delete SOUL.md (lines: +0 -1)",
        "  create skills/tally/out/n (lines: +1 -0)",
    ]


@sandboxed
def test_a_check_cannot_write_outside_read_the_home_or_reach_a_listener(home, tmp_path):
    write(home, {"diary.txt": "private\n"})
    skill = draft(home / "work", {})
    (home / "work/link").symlink_to(home / "diary.txt")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        attempts = [
            f"cat {home}/diary.txt",
            "cat ../../link",
            'test -n "$LOOM_TOKEN"',
            f"echo > {tmp_path}/escaped",
            f"bash -c 'echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}'",
        ]
        flags = [word for it in [*attempts, "echo gone > ../../link; true"] for word in ("--check", it)]
        found = results(skill, *flags, env={"LOOM_TOKEN": "1"})
        assert [bool(reason) for reason in found.values()] == [True] * 5 + [False]
        with pytest.raises(BlockingIOError):
            listener.accept()
        # Outside the sandbox each of them works, so the failures above are its doing.
        assert not os.listdir(tmp_path) and (home / "diary.txt").read_text() == "private\n"
        for attempt in attempts:
            subprocess.run(attempt, shell=True, cwd=skill, env=os.environ | {"LOOM_TOKEN": "1"}, check=True)


@sandboxed
def test_of_the_home_only_the_skill_is_copied(home):
    write(home, {".claude/skills/tally/SKILL.md": SKILL.format(""), ".claude/login.json": "{}", "diary.txt": ""})
    found = results(home / ".claude/skills/tally", "--check", "test -e ../../login.json -o -e ../../../diary.txt")
    assert list(found.values()) == ["exit status 1"]


@sandboxed
def test_time_and_memory_are_limited(home):
    skill = draft(home / "work", {})
    assert results(skill, "--check", "sleep 100 & wait", "--timeout", "1").popitem()[1] == "it was stopped after 1 s"
    hog = "head -c 200M /dev/zero | sort -S 300M >/dev/null"
    assert results(skill, "--check", hog, "--memory", "50")[hog]
    many = "for n in 1 2 3 4 5 6; do (head -c 20M /dev/zero; sleep 50) | tail -c 20M & done; wait"
    assert results(skill, "--check", many, "--memory", "50")[many] == "it used over 50 MB of memory"


@sandboxed
@pytest.mark.parametrize(
    ("files", "keys", "expected"),
    [
        ({"check.sh": "exit 3"}, "checks: [ls SKILL.md]\n", {"ls SKILL.md": None}),
        ({"scripts/test.sh": "exit 3", "scripts/check_inbox.sh": ""}, "", {"scripts/test.sh": "exit status 3"}),
        ({"tests/test_n.py": "def test_n():\n    assert 1 == 2\n"}, "", {"tests/test_n.py": "exit status 1"}),
        ({"tests/test_n.py": "import n\ndef test_n():\n    assert n\n", "n.py": ""}, "", {"tests/test_n.py": None}),
        ({"checks/bales": "#!/bin/sh\nexit 0\n", "checks/data.txt": ""}, "", {"checks/bales": None}),
    ],
)
def test_where_checks_are_found(home, files, keys, expected):
    assert results(draft(home / "work", files, keys)) == expected


@sandboxed
def test_a_skill_that_the_host_drops_fails_and_output_is_masked(home):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    skill = write(draft(home / "work", {"check.sh": f"echo {token}; exit 1"}), {"SKILL.md": "Count them.\n"})
    done = run("trial", skill)
    assert done.returncode == 1 and "failed  SKILL.md: OpenClaw drops" in done.stdout and token not in done.stdout


@sandboxed
def test_a_draft_from_elsewhere_replaces_the_skill_of_its_name(home):
    draft(home / "work", {"scripts/count.sh": "old\n", "helper": ""})
    write(home, {"new/tally/SKILL.md": SKILL.format(""), "shared/count.sh": "mine\n"})
    (home / "new/tally/scripts").symlink_to(home / "shared")
    found = results(home / "new/tally", "--workspace", home / "work", "--check", "test ! -e helper")
    assert (list(found.values()), (home / "shared/count.sh").read_text()) == ([None], "mine\n")


@sandboxed
def test_a_kept_credential_is_masked_in_output(home):
    skill = draft(write(home / "work", {".secrets/password": "Zk8#mq2Lp9\n"}), {})
    done = run("trial", skill, "--check", "echo got $(cat ../../.secrets/password); false")
    assert "    got " in done.stdout and "Zk8" not in done.stdout


def test_refusals(home):
    skill = draft(home / "work", {})
    assert "an empty check" in run("trial", skill, "--check", " ").stderr
    assert "has no checks" in run("trial", skill).stderr
    write(skill, {"check.sh": f"touch {home}/ran", "bin/bwrap": "#!/bin/sh\n"})
    (skill / "bin/bwrap").chmod(0o755)
    done = run("trial", skill, env={"PATH": str(skill / "bin")})
    assert done.returncode == 2 and "apt install bubblewrap" in done.stderr
    for command in ([], ["--fix", "--level", "2", "--yes"], ["evolve", "--deep"]):
        run(*command, cwd=home / "work")
    assert not (home / "ran").exists()


def test_a_folder_named_trial_is_still_checked(tmp_path):
    write(tmp_path / "trial", WORKSPACE)
    assert report("trial", cwd=tmp_path)["findings"] == []


@sandboxed
def test_the_fourth_failure_in_a_row_stops_changes_until_the_owner_resets(home):
    skill, root = draft(home / "work", {}), home / "work"
    outcomes = [report("trial", skill, "--check", it)["breaker"] for it in ["false", "true", *["false"] * 4]]
    assert outcomes[:5] == [None] * 5 and "4 trials in a row failed" in outcomes[5]
    assert run("trial", skill, "--check", "true").returncode == 2
    os.utime(write(root, {"temp/old.txt": "scratch\n"}) / "temp/old.txt", (0, 0))
    passes = [report("evolve", "--deep", root)["evolution"][0] for _ in range(2)]
    assert [(it["stopped"], it["alert"], it["run_id"]) for it in passes] == [
        (True, outcomes[5], None),
        (True, None, None),
    ]
    assert run("trial", "--reset", root, stdin="reset\n").returncode == 2
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"reset\n")
    subprocess.run([COMMAND, "trial", "--reset", root], stdin=terminal, check=True)
    assert report("evolve", "--deep", root)["evolution"][0]["run_id"]


def test_passes_that_keep_failing_open_the_breaker(home, monkeypatch, capsys):
    root = write(home / "work", WORKSPACE | {"temp/old.txt": "scratch\n"})
    os.utime(root / "temp/old.txt", (0, 0))

    def fail(*_, **__):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr(writer.Writer, "_attempt", fail)
    told = []
    for _ in range(5):
        main(["evolve", "--deep", str(root)])
        told.append("4 evolve passes in a row failed" in capsys.readouterr().out)
    assert told == [False, False, False, True, False]


@pytest.mark.parametrize("record", ["{", json.dumps({"version": 2}), json.dumps({"version": 1, "trial": "4"})])
def test_a_record_that_cannot_be_read_counts_as_stopped(home, record):
    breaker = Breaker(home)
    breaker.record("trial", False)
    assert breaker.cause is None
    next(home.glob(".local/state/evolvelint/breakers/*")).write_text(record)
    assert "damaged" in breaker.cause
