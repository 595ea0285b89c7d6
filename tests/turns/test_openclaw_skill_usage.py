"""OpenClaw's gateway records which skills the agent reads, and `skill-discovery` finds the others."""

import json
import os
import subprocess
from contextlib import contextmanager

from real_hosts import PACKAGES
from stub_model import call

DESCRIPTION = "Grades raw wool. " * 60


@contextmanager
def gateway(openclaw):
    openclaw.configure({"gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "stub"}}})
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = ["timeout", "300", PACKAGES / openclaw.program, "gateway", "run"]
    with subprocess.Popen(command, cwd=openclaw.workspace, env=openclaw.environ, **options) as process:
        try:
            said = []
            assert any(said.append(line) or "[gateway] ready" in line for line in process.stdout), "".join(said)
            yield
        finally:
            process.terminate()
            process.communicate()


def test_a_skill_that_was_never_read_is_found(openclaw):
    files = {
        f"skills/{it}/SKILL.md": f"---\nname: {it}\ndescription: {DESCRIPTION}\n---\n" for it in ("a-used", "a-idle")
    }
    openclaw.write({"AGENTS.md": "# Agents\nAsk first.\n", "SOUL.md": "# Soul\nBe plain.\n", **files})
    os.utime(openclaw.workspace / "skills/a-idle/SKILL.md", (0, 0))
    openclaw.configure(
        {"agents": {"defaults": {"skills": ["a-used", "a-idle"]}}, "skills": {"limits": {"maxSkillsPromptChars": 1800}}}
    )
    with gateway(openclaw):
        openclaw.model.load([call("read", path=str(openclaw.workspace / "skills/a-used/SKILL.md"))] * 10)
        done = openclaw.run("agent", "--session-id", "one", "--message", "Hello.")
        assert not openclaw.model.script, done.stdout + done.stderr
    at_once = ["--option", "skill-discovery.grace_period_days=0", "--option", "skill-discovery.silent_window_days=0"]
    report = json.loads(openclaw.evolvelint("--format", "json", "--select", "skill-discovery", *at_once).stdout)
    assert [it["subject"] for it in report["findings"]] == ["a-idle"]
