"""Kill fixes and undos at random steps beside a live writer, recover, and count the lines that went astray."""

import argparse
import gc
import itertools
import multiprocessing
import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import evolvelint
from evolvelint import Append, Edit, Finding, Workspace
from evolvelint.fixing import system

MOVED = "an old entry\n"
ORIGINAL = f"first\n{MOVED}last\n"
WRITERS = ("appends", "rewrites in place", "rewrites by rename")


@evolvelint.rule("archive")
def old_entry(workspace: Workspace) -> Iterator[Finding]:
    if MOVED in workspace.read("notes.md").text:
        yield Finding("notes.md", "holds an old entry")


@evolvelint.fixer("archive", level=0)
def archive(workspace: Workspace) -> Iterator[Edit | Append]:
    """Move the old entry to the archive."""
    start = workspace.read("notes.md").text.index(MOVED)
    yield Edit("notes.md", start, start + len(MOVED), "")
    yield Append("archive/old.md", MOVED, "notes.md")


def run(root: Path, command: str) -> None:
    if command == "fix":
        evolvelint.fix(root, plugins=[SimpleNamespace(rule=old_entry, fixer=archive)], select=["archive"])
    else:
        evolvelint.undo(root)


def die_at(point: int) -> None:
    """Send SIGKILL to this process before its `point`-th call that changes the disk, or halfway through a write."""
    calls, write = itertools.count(1), os.write

    def mortal(real: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            if next(calls) == point:
                if real is write:
                    write(arguments[0], arguments[1][: len(arguments[1]) // 2])
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **named)

        return call

    for name in ("write", "fsync", "rename", "replace", "unlink", "mkdir", "rmdir"):
        setattr(os, name, mortal(getattr(os, name)))
    system._rename_with = mortal(system._rename_with)


def is_killed(root: Path, command: str, point: int) -> bool:
    if (child := os.fork()) == 0:
        try:
            gc.disable()
            die_at(point)
            run(root, command)
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code not in (0, -signal.SIGKILL):
        raise SystemExit(f"{command} failed in {root}")
    return code != 0


def write_lines(orders: Connection, longest_pause: float) -> None:
    """Add numbered lines to each file that is named until told to stop, and answer with their number."""
    chance = random.Random(1)
    while order := orders.recv():
        file, writer = order
        written = 0
        while not orders.poll(chance.uniform(0, longest_pause)):
            line = f"line {written}\n"
            if writer == "appends":
                with file.open("a") as stream:
                    stream.write(line)
            else:
                held = file.read_text()
                time.sleep(chance.choice([0.0005, 0.005]))
                draft = file if writer == "rewrites in place" else file.with_name("draft")
                draft.write_text(held + line)
                if draft != file:
                    draft.replace(file)
            written += 1
        orders.recv()
        orders.send(written)


def astray(root: Path, written: int) -> Counter[str]:
    """The moved line may stand in both files, or in the journal alone, once an edit tool has written back."""
    notes = Counter((root / "notes.md").read_text().splitlines())
    archived = "".join(file.read_text() for file in root.glob("archive/*"))
    journal = "".join(file.read_text() for file in root.glob(".evolvelint/runs/*/*/*"))
    lines = [f"line {number}" for number in range(written)]
    found = Counter[str]()
    for owner, expected in (("writer's", lines), ("original", ORIGINAL.splitlines())):
        for line in expected:
            if notes[line] > 1:
                found[f"{owner} lines doubled"] += 1
            elif not notes[line] and f"{line}\n" not in archived:
                found[f"{owner} lines {'only in the journal' if line + chr(10) in journal else 'lost'}"] += 1
    found["strange lines"] = len(notes.keys() - {*lines, *ORIGINAL.splitlines()})
    found["runs left unfinished"] = len(list(root.glob(".evolvelint/runs/*/unfinished")))
    return +found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--pause", type=float, default=0.01, help="the writer's longest pause between lines, in seconds"
    )
    parser.add_argument("--keep", type=Path, help="copy each workspace where a line went astray into this folder")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    orders, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=write_lines, args=(theirs, arguments.pause), daemon=True).start()
    counts = {writer: Counter[str]() for writer in WRITERS}
    # Each span follows the number of steps that its command takes, so that a few runs get through.
    spans = {"fix": 50.0, "undo": 35.0}
    kills = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"], root = scratch, Path(scratch, "workspace")
        while kills < arguments.kills:
            writer, command = WRITERS[kills % len(WRITERS)], chance.choice(["fix", "fix", "undo"])
            root.mkdir()
            (root / "notes.md").write_text(ORIGINAL)
            if command == "undo" or not kills:
                run(root, "fix")
            orders.send((root / "notes.md", writer))
            killed = is_killed(root, command, chance.randint(1, int(spans[command])))
            spans[command] *= 1.003 if killed else 0.95
            unfinished = any(root.glob(".evolvelint/runs/*/unfinished"))
            run(root, "undo")
            orders.send("stop")
            written = orders.recv()
            if any(root.glob(".evolvelint/runs/*/unfinished")) or any(root.glob(".evolvelint/runs/*/spare/*")):
                run(root, "undo")  # the file was busy
            kills += killed
            found = astray(root, written)
            counts[writer].update(found, rounds=1, kills=int(killed), unfinished=int(unfinished), lines=written)
            if found and arguments.keep:
                name = f"{arguments.seed}-{writer}-{counts[writer]['rounds']}-{command}-{killed}-{written}-{min(found)}"
                shutil.copytree(root, arguments.keep / name)
            shutil.rmtree(root)
            if killed and (kills % 100 == 0 or kills == arguments.kills):
                print(*(f"{kills:,} kills, writer {it}: {dict(counts[it])}" for it in WRITERS), sep="\n", flush=True)


if __name__ == "__main__":
    main()
