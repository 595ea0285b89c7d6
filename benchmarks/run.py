"""Time evolvelint, interleaved with its peers. docs/measurements.md has the commands and the figures."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from inputs import Generator

EVOLVELINT = str(Path(sys.executable).with_name("evolvelint"))
BASELINE = [sys.executable, "-c", "import pluggy, yaml, argparse, json, pathlib"]
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def measure(command: Sequence[str], stdin: str = "") -> Sample:
    with tempfile.TemporaryFile("w+") as feed:
        feed.write(stdin)
        feed.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=feed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | NO_TELEMETRY
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    return Sample(
        seconds, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10)), usage.ru_utime + usage.ru_stime
    )


def compare(title: str, commands: Mapping[str, Sequence[str]], runs: int, stdin: str = "") -> None:
    """Take turns, so that a busy moment hurts all alike. The first round only warms the file cache."""
    rounds = [{name: measure(command, stdin) for name, command in commands.items()} for _ in range(runs + 1)][1:]
    print(title)
    for name in commands:
        seconds = statistics.median(one[name].seconds for one in rounds)
        cpu = statistics.median(one[name].cpu_seconds for one in rounds)
        megabytes = max(one[name].megabytes for one in rounds)
        print(f"  {name:12} {seconds:8.3f} s {cpu:9.4f} s of CPU {megabytes:6.0f} MB", flush=True)


def linters(path: Path, peers: Mapping[str, str]) -> dict[str, list[str]]:
    commands = {
        name: [program, *(["lint"] if name == "skillsaw" else []), str(path)] for name, program in peers.items()
    }
    return {"evolvelint": [EVOLVELINT, str(path)], **commands}


def start_up(workspace: Path, peers: Mapping[str, str], runs: int) -> None:
    skill = workspace / "skills/skill-1/SKILL.md"
    hook = [EVOLVELINT, "hook"]
    write = {"file_path": str(skill), "content": skill.read_text(encoding="utf-8") + "One more line.\n"}
    call = {"hook_event_name": "PreToolUse", "cwd": str(workspace), "tool_name": "Write", "tool_input": write}
    memory = [EVOLVELINT, str(workspace / "MEMORY.md")]
    commands = {"imports": BASELINE, **linters(skill, peers), "hook": hook, "MEMORY.md": memory}
    compare("One file", commands, runs * 6, json.dumps(call))


def unconcerned_calls(scratch: Path, runs: int) -> None:
    """Most of an agent's tool calls are of this kind."""
    subprocess.run([EVOLVELINT, "init", str(scratch)], check=True, stdout=subprocess.DEVNULL)
    inputs = {"Read": {"file_path": "a.md"}, "Bash": {"command": "git status"}, "Edit": {"file_path": "main.py"}}
    for tool, given in inputs.items():
        call = {"hook_event_name": "PreToolUse", "cwd": str(scratch), "tool_name": tool, "tool_input": given}
        commands = {"bare Python": [sys.executable, "-c", "pass"], "hook": [EVOLVELINT, "hook"]}
        compare(f"A call of {tool} that does not concern the guard", commands, runs * 10, json.dumps(call))


def scaling(scratch: Path) -> None:
    for skills in (5_000, 50_000):
        root = Generator(scratch / f"scale-{skills}").collection(skills, broken_one_in=10)
        os.sync()
        compare(f"{skills:,} skills", {"check": [EVOLVELINT, str(root)]}, 3)
        fixing = measure([EVOLVELINT, "--fix", str(root)])
        print(f"  {'fix 1 in 10':12} {fixing.seconds:8.3f} s {fixing.megabytes:6.0f} MB", flush=True)
        shutil.rmtree(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="real folders to check instead of generated ones")
    parser.add_argument("--peers", default="agnix,skillsaw", help="those to run, if they are on PATH")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scale", action="store_true", help="time 5,000 and 50,000 skills instead")
    parser.add_argument("--guard", action="store_true", help="time calls that do not concern the guard instead")
    arguments = parser.parse_args()
    peers = {name: program for name in arguments.peers.split(",") if name and (program := shutil.which(name))}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if arguments.scale:
            scaling(scratch)
        elif arguments.guard:
            unconcerned_calls(scratch, arguments.runs)
        elif arguments.folders:
            for folder in arguments.folders:
                compare(str(folder), linters(folder, peers), arguments.runs)
        else:
            workspace = Generator(scratch / "workspace").workspace()
            compare("939 skills", linters(Generator(scratch / "skills").collection(939), peers), arguments.runs)
            compare("A workspace of 10,900 files", linters(workspace, peers), arguments.runs)
            start_up(workspace, peers, arguments.runs)


if __name__ == "__main__":
    main()
