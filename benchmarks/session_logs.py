"""Time the rules that read Claude Code's session logs, against a bare `json.loads` loop over the same rows.

    python benchmarks/session_logs.py [--megabytes 1000] [--sessions 200] [--output-bytes 2000]

The command is timed whole, start-up included; the loop is timed alone. Both are CPU time.
"""

import argparse
import json
import os
import random
import re
import tempfile
import time
import uuid
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from gate_firings import NOW, command

COMMANDS = (
    "make lint",
    "pytest -q tests/test_kiln.py",
    "git add -A && git commit -m 'Fire'",
    "ls src",
    "npm run build",
)
HOOK = "$CLAUDE_PROJECT_DIR/.claude/guard.sh"


def call_rows(chance: random.Random, root: Path, output_bytes: int) -> Iterator[str]:
    """One tool call, its hook and its result, with the keys that the host puts on every row."""
    id, tool = f"toolu_{chance.getrandbits(96):x}", chance.choice(("Bash", "Bash", "Read", "Edit"))
    arguments = {"command": f"{chance.choice(COMMANDS)} # {id}"} if tool == "Bash" else {"file_path": "src/kiln.py"}
    output = "the kiln reached cone six\n" * chance.randrange(output_bytes // 13 + 1)
    kind = "hook_success" if chance.random() < 0.99 else "hook_non_blocking_error"
    when = f"{(NOW - timedelta(seconds=chance.randrange(200_000))).isoformat()}.000Z"
    for row in (
        {
            "type": "assistant",
            "message": {"content": [{"type": "tool_use", "id": id, "name": tool, "input": arguments}]},
        },
        {
            "type": "attachment",
            "attachment": {"type": kind, "hookEvent": "PreToolUse", "command": HOOK, "durationMs": 9},
        },
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id, "content": output}]}},
    ):
        ids = {key: str(uuid.UUID(int=chance.getrandbits(128))) for key in ("parentUuid", "uuid", "sessionId")}
        usual = {"isSidechain": False, "userType": "external", "entrypoint": "cli", "version": "2.1.358"}
        yield json.dumps(row | ids | usual | {"timestamp": when, "cwd": str(root), "gitBranch": "main"}) + "\n"


def generate(root: Path, folder: Path, options: argparse.Namespace) -> None:
    chance = random.Random(1)
    folder.mkdir(parents=True)
    (root / ".claude").mkdir(parents=True)
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": HOOK}]}]}
    (root / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    block = "".join(row for _ in range(200) for row in call_rows(chance, root, options.output_bytes))
    for session in range(options.sessions):
        with (folder / f"{session}.jsonl").open("w") as log:
            log.writelines(call_rows(chance, root, options.output_bytes))
            log.writelines([block] * max(round(options.megabytes * 1e6 / options.sessions / len(block)), 1))


def bare_loop(folder: Path) -> float:
    started = time.process_time()
    for path in folder.iterdir():
        with path.open(encoding="utf-8") as log:
            for line in log:
                json.loads(line)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--output-bytes", type=int, default=2000, help="the mean size of a tool's output")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ.update(HOME=str(home), CLAUDE_CONFIG_DIR=str(home / ".claude"), XDG_CACHE_HOME=str(home / ".cache"))
        root = home / "work"
        folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
        generate(root, folder, options)
        bare = bare_loop(folder)
        print(f"{sum(it.stat().st_size for it in folder.iterdir()) / 1e6:,.0f} MB; bare json.loads loop {bare:.2f} s")
        for name in ("first run", "after one more call"):
            seconds, megabytes = command(root, "--select", "gate-retirement,skill-discovery")
            print(f"{name:20} {seconds:.2f} s  {seconds / bare:.2f} times the loop  {megabytes:.0f} MB")
            with (folder / "0.jsonl").open("a") as log:
                log.writelines(call_rows(random.Random(2), root, options.output_bytes))


if __name__ == "__main__":
    main()
