"""Time `gate-retirement` on a large firing log, against a bare `json.loads` loop over the same rows.

    python benchmarks/gate_firings.py [--rows 120000] [--row-bytes 570] [--repeat 5]

The command is timed whole, start-up included; the loop is timed alone. Both are the least CPU time of their runs.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

NOW = datetime(2026, 7, 20, 12)
GATES = 60
DAYS_KEPT = 40
DAYS_SEGMENTED = 10


def generate(root: Path, rows: int, row_bytes: int) -> None:
    """Write a tree whose gates have every kind of record, with the latest firings in daily segments."""
    chance = random.Random(1)
    for folder in ("core/config", "meta", "world"):
        (root / folder).mkdir(parents=True)
    entry = "- {{id: gate-{0}, instrumented: true, retirement_eligible: true, keyword_bias: generous}}\n"
    (root / "core/config/gates.yaml").write_text("gates:\n" + "".join(map(entry.format, range(GATES))))
    (root / "world/aspirations.jsonl").touch()
    habits = [(1, 0, 0, 0), (2, 1, 1, 3), (99, 1, 0, 0), (5, 3, 2, 0), (3, 3, 3, 1), (8, 1, 1, 0)]
    for index in range(rows):
        age, gate = timedelta(days=DAYS_KEPT * (1 - index / rows)), chance.randrange(GATES)
        when = NOW - age
        row = {
            "schema_version": 1,
            "ts": when.isoformat(timespec="seconds"),
            "gate_id": f"gate-{gate}",
            "decision": chance.choices(("noop", "pass", "block", "override"), habits[gate % len(habits)])[0],
            "agent": "wren",
            "session_id": None,
        }
        if (room := row_bytes - len(json.dumps(row)) - 100) > 0:
            row |= {
                "caller": "goal-filing",
                "payload_hash": f"{index:012x}",
                "extra": {"size": index, "note": "n" * room},
            }
        segment = f"-{when.date()}" if age.days < DAYS_SEGMENTED else ""
        with (root / f"meta/gate-firings{segment}.jsonl").open("a") as log:
            log.write(json.dumps(row) + "\n")


def bare_loop(root: Path) -> float:
    started = time.process_time()
    for path in root.glob("meta/gate-firings*.jsonl"):
        with path.open(encoding="utf-8") as log:
            for line in log:
                json.loads(line)
    return time.process_time() - started


def command(root: Path, *arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run."""
    line = [sys.executable, "-m", "evolvelint", str(root), "--now", NOW.isoformat(), *arguments]
    _, status, usage = os.wait4(subprocess.Popen(line, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"{' '.join(line)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=120_000)
    parser.add_argument("--row-bytes", type=int, default=570)
    parser.add_argument("--repeat", type=int, default=5)
    options = parser.parse_args()
    runs = {
        "gate-retirement": ("--select", "gate-retirement"),
        "every rule": (),
        "planning its fixes": ("--select", "gate-retirement", "--diff", "--level", "1"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        generate(root, options.rows, options.row_bytes)
        size = sum(path.stat().st_size for path in root.glob("meta/*"))
        bare = min(bare_loop(root) for _ in range(options.repeat))
        print(f"{options.rows:,} rows, {size / 1e6:.0f} MB; bare json.loads loop {bare:.2f} s")
        for name, arguments in runs.items():
            seconds, megabytes = min(command(root, *arguments) for _ in range(options.repeat))
            print(f"{name:20} {seconds:.2f} s  {seconds / bare:.2f} times the loop  {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
