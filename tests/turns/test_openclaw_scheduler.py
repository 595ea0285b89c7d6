"""The manual's recipe for a scheduled pass, in a running gateway."""

import json
import re
import socket
import subprocess
import time

import pytest
from hook_calls import BROKEN
from real_hosts import PACKAGES
from support import REPOSITORY, WORKSPACE


@pytest.fixture
def gateway(openclaw):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"mode": "local", "bind": "loopback", "port": port, "auth": {"mode": "token", "token": "for-this-test"}}
    openclaw.configure({"gateway": settings, "plugins": {"enabled": False}, "update": {"checkOnStart": False}})
    log = openclaw.home / "tmp/gateway.log"
    with log.open("w") as output:
        command = [PACKAGES / openclaw.program, "gateway", "run"]
        process = subprocess.Popen(command, env=openclaw.environ, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not re.search(r"\[gateway\] ready", log.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield openclaw
    finally:
        process.terminate()
        process.wait()


def test_a_quiet_pass_tells_of_an_error_once_and_never_fails_the_job(gateway):
    gateway.write(WORKSPACE | {"skills/deploy/SKILL.md": BROKEN})
    page = (REPOSITORY / "docs/self-maintenance.md").read_text()
    (recipe,) = re.findall(r"```sh\n(openclaw automations .*?)\n```", page, re.DOTALL)
    made = gateway._start(["sh", "-c", recipe], "")
    assert made.returncode == 0, made.stdout + made.stderr
    job = json.loads(made.stdout)["id"]
    first, second = (json.loads(gateway.run("automations", "run", job, "--wait").stdout)["run"] for _ in range(2))
    assert (first["status"], "skills/deploy/SKILL.md" in first["summary"]) == ("ok", True)
    assert (second["status"], second.get("summary"), second["deliverySuppressionReason"]) == ("ok", None, "empty")
