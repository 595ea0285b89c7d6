"""What ten times the input costs in CPU time and memory. docs/measurements.md has the figures."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from growth_cases import CASES, TODAY, Case
from run import EVOLVELINT, Sample, measure

GIT = ["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid"]


def write(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def build(root: Path, case: Case, size: int) -> None:
    if case.committed:
        write(root, case.committed(size))
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
            subprocess.run([*GIT, *words], cwd=root, check=True)
    write(root, case.files(size))


def cost(case: Case, size: int, command: Sequence[str]) -> Sample:
    """On a new copy, with an empty home. A child builds it, as a process inherits its parent's peak of memory."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"], root = scratch, Path(scratch, "workspace")
        if os.fork() == 0:
            build(root, case, size)
            os._exit(0)
        os.wait()
        return measure([EVOLVELINT, *command, "--now", str(TODAY), str(root)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"some of: {', '.join(CASES)}")
    parser.add_argument("--size", type=int, default=100_000, help="the smaller input, in bytes")
    arguments = parser.parse_args()
    for name in arguments.cases or CASES:
        for command in CASES[name].commands:
            small, large = (cost(CASES[name], size, command) for size in (arguments.size, arguments.size * 10))
            print(
                f"{name:20} {' '.join(command[:2])[:16]:16} {large.cpu_seconds:6.2f} s, "
                f"{large.cpu_seconds / small.cpu_seconds:4.1f} times {large.megabytes:5.0f} MB, "
                f"{large.megabytes / small.megabytes:4.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
