"""A stand-in for OpenClaw's records of trust. Run as a program, it stands in for Node and the write tool.

tests/turns/test_openclaw_trust.py holds the real host to the same behaviour.
"""

import hashlib
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

TABLE = "plugin_state_entries (plugin_id, entry_key PRIMARY KEY, value_json)"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


class State:
    def __init__(self, folder, workspace):
        self.folder, self.workspace = Path(folder), Path(workspace)
        self.database = self.folder / "state/openclaw.sqlite"
        self.database.parent.mkdir(parents=True, exist_ok=True)
        self.query(f"CREATE TABLE IF NOT EXISTS {TABLE}")

    def query(self, *statement):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            return database.execute(*statement).fetchall()

    def key(self, path):
        return f"{sha256(str(self.workspace))}:{sha256(path)}"

    def record(self, path):
        rows = self.query("SELECT value_json FROM plugin_state_entries WHERE entry_key = ?", [self.key(path)])
        return json.loads(rows[0][0]) if rows else None

    def put(self, path, record):
        row = ["core:memory-artifact-provenance", self.key(path), json.dumps(record)]
        self.query("REPLACE INTO plugin_state_entries VALUES (?, ?, ?)", row)

    def note(self, path, before, after, tainted=False):
        old = self.record(path)
        intact = not old or (old["originClass"], old["fileHash"]) == ("agent", sha256(before))
        origin = "agent" if intact and not tainted else "untrusted"
        self.put(path, {"version": 1, "fileHash": sha256(after), "originClass": origin})

    def text(self, path):
        file = self.workspace / path
        return file.read_bytes().decode(errors="replace") if file.exists() else ""

    def agent_adds(self, path, text, tainted=False):
        """Append as the agent's file tools would, and return the class that the file then has."""
        self.note(path, self.text(path), self.text(path) + text, tainted)
        (self.workspace / path).parent.mkdir(parents=True, exist_ok=True)
        with open(self.workspace / path, "ab") as file:
            file.write(text.encode())
        return self.record(path)["originClass"]


def install(prefix, node_version="v24.16.0"):
    """Lay out an installed OpenClaw and its Node, and return the folder for PATH."""
    package, commands = prefix / "lib/node_modules/openclaw", prefix / "bin"
    for folder in (package, commands):
        folder.mkdir(parents=True)
    (package / "package.json").write_text('{"engines": {"node": ">=24.16.0 <25 || >=26.1.0"}}')
    (package / "openclaw.mjs").touch(0o755)
    (commands / "openclaw").symlink_to(package / "openclaw.mjs")
    script = f'[ "$1" = --version ] && echo {node_version} || exec "{sys.executable}" -IS "{__file__}" "$@"'
    (commands / "node").write_text(f"#!/bin/sh\n{script}\n")
    (commands / "node").chmod(0o755)
    return commands


def main():
    state = State(os.environ["OPENCLAW_STATE_DIR"], sys.argv[-1])
    with open(state.folder / "starts", "a") as starts:
        print(json.dumps({"pid": os.getpid(), "cwd": os.getcwd(), "environ": dict(os.environ)}), file=starts)
    print('evolvelint:"ready"', flush=True)
    serve(state)


def serve(state):
    # Without an answer it ends at once, and the record stays as after a power cut.
    while (request := json.loads(sys.stdin.readline() or sys.exit())) is not True:
        path, previous = request["path"], state.record(request["path"])
        state.note(path, request["before"], request["after"])
        print('evolvelint:"write"', flush=True)
        serve(state)
        if state.text(path) != request["after"]:
            state.put(path, previous)
        print('evolvelint:"done"', flush=True)


if __name__ == "__main__":
    main()
