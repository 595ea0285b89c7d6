"""Input past the stated limits is refused by name, within 1 GiB."""

import json
import resource
import subprocess
import sys

import pytest
from support import COMMAND, WORKSPACE, write

HUGE = object()  # a sparse file larger than the cap, without a line end
DEEP = "[" * 200_000
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
MIND = {"core/config/aspirations.yaml": "{}\n"}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("around", "path", "content", "limit"),
    [
        (WORKSPACE, "skills/a/SKILL.md", HUGE, "16 MiB"),
        (WORKSPACE, "MEMORY.md", HUGE, "16 MiB"),
        (WORKSPACE, "memory/2026-01-01.md", HUGE, "16 MiB"),
        (WORKSPACE, "memory/log.jsonl", HUGE, "16 MiB"),
        (WORKSPACE, "openclaw.json", DEEP, "100"),
        (WORKSPACE, "skills/a/SKILL.md", f"---\ndescription: d\nk: {DEEP}\n---\n", "100"),
        (WORKSPACE, "skills/a/SKILL.md", f"---\ndescription: d\n{BOMB}---\n", "10,000"),
        (WORKSPACE, "memory/user/a.md", f"---\n{BOMB}---\n", "10,000"),
        (MIND, "world/aspirations.jsonl", HUGE, "16 MiB"),
        (MIND, "world/aspirations.jsonl", DEEP, "100"),
        (MIND, "meta/skill-gaps.yaml", BOMB, "10,000"),
        ({}, "learned.json", DEEP, "100"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_the_finding_names_the_limit(tmp_path, around, path, content, limit):
    write(tmp_path, around | {path: "" if content is HUGE else content})
    if content is HUGE:
        with open(tmp_path / path, "wb") as file:
            file.truncate(1100 << 20)
    done = subprocess.run([COMMAND, "--format", "json"], cwd=tmp_path, capture_output=True, preexec_fn=capped)
    found = json.loads(done.stdout)
    assert found["errors"] == []
    (finding,) = (finding for finding in found["findings"] if finding["path"] == path)
    assert limit in finding["message"]
