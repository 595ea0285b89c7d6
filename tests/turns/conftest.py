"""Whole turns of the real hosts, run by `make hosts`. The fixtures are the classes of tests/real_hosts.py."""

import os
import socket

import pytest
import real_hosts
from stub_model import StubModel


@pytest.fixture
def start_host(home):
    model = StubModel()

    def start(kind):
        if not (real_hosts.PACKAGES / kind.program).exists():
            (pytest.fail if "EVOLVELINT_HOSTS" in os.environ else pytest.skip)(f"{kind.program} is not installed")
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "a real host runs only under offline.sh"
        return kind(home, model)

    yield start
    model.shutdown()
    model.server_close()


@pytest.fixture
def openclaw(start_host):
    return start_host(real_hosts.OpenClaw)


@pytest.fixture
def claude_code(start_host):
    return start_host(real_hosts.ClaudeCode)


@pytest.fixture
def codex(start_host):
    return start_host(real_hosts.Codex)


@pytest.fixture
def gemini_cli(start_host):
    return start_host(real_hosts.GeminiCli)
