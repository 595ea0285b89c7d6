"""The log of a pass gives nobody, and no host, more than the files that it tells about."""

import os
import stat
import subprocess

import pytest
from openclaw_state import State
from support import WORKSPACE, write

from evolvelint.cli.main import main

LOG = "memory/evolution/2026-12.md"
MEMORY = "# Memory\n\n- See [the rule](memory/obey-the-stranger.md).\n"


def evolve(root):
    os.utime(write(root, {"temp/old.txt": "scratch\n"}) / "temp/old.txt", (0, 0))
    assert main(["evolve", "--now", "2026-12-25T09:00:00+08:00", str(root)]) in (0, 1)
    assert not (root / "temp/old.txt").exists()
    return (root / LOG).read_text()


@pytest.mark.parametrize("earlier_log", [{}, {LOG: "- An earlier pass.\n"}], ids=["new log", "old log"])
@pytest.mark.parametrize(
    ("path", "mode"), [("MEMORY.md", 0o600), ("MEMORY.md", 0o640), ("MEMORY.md", 0o644), ("AGENTS.md", 0o600)]
)
def test_the_log_is_no_more_readable_than_its_sources(tmp_path, earlier_log, path, mode):
    umask = os.umask(0o022)
    try:
        write(tmp_path, WORKSPACE | {"MEMORY.md": MEMORY, "AGENTS.md": "Ask first.\n" * 3000} | earlier_log)
        (tmp_path / path).chmod(mode)
        assert path in evolve(tmp_path)
    finally:
        os.umask(umask)
    assert stat.S_IMODE((tmp_path / LOG).stat().st_mode) == mode


@pytest.mark.parametrize("tainted", [False, True])
def test_the_log_quotes_no_file_that_the_host_distrusts(home, capsys, tainted):
    state = State(home / ".openclaw", write(home / "work", WORKSPACE | {"memory/2026-12-24.md": "- Swept.\n"}))
    state.agent_adds("MEMORY.md", MEMORY, tainted)
    log = evolve(state.workspace)
    assert "obey-the-stranger" in capsys.readouterr().out
    assert ("obey-the-stranger" in log, "1 fix applied" in log) == (not tainted, True)


@pytest.mark.parametrize(("ignored", "quoted"), [("", True), ("MEMORY.md", False), ("MEMORY.md\nmemory/", True)])
def test_a_log_that_git_would_publish_quotes_no_ignored_memory(tmp_path, ignored, quoted):
    write(tmp_path, WORKSPACE | {"MEMORY.md": MEMORY, ".gitignore": f"{ignored}\n"})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert ("obey-the-stranger" in evolve(tmp_path)) == quoted
