"""Reading OpenClaw's state database. Only OpenClaw writes it, and a read leaves no file beside it."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple


class Answer(NamedTuple):
    """`problem` says why the database could not be read."""

    rows: list[Any]
    problem: str | None = None


def select(database: str, table: str, columns: str, where: str, *values: str) -> Answer:
    """The matching rows. A table that OpenClaw has not made yet has none."""
    try:
        with closing(sqlite3.connect(_read_only(database), uri=True)) as connection:
            if not os.path.exists(f"{database}-shm"):
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
                return Answer([])
            return Answer(connection.execute(f"SELECT {columns} FROM {table} WHERE {where}", values).fetchall())
    except sqlite3.Error as error:
        return Answer([], str(error))


def _read_only(database: str) -> str:
    """An address at which SQLite sees the latest rows, and neither creates nor changes a file beside them."""
    log = f"{database}-wal"
    if not os.path.isfile(log) or not os.path.getsize(log):
        way = "immutable=1"
    else:
        # A restored backup can have the log without its index. Nobody has that database open, so it needs no lock.
        way = "readonly_shm=1" if os.path.exists(f"{database}-shm") else "vfs=unix-none"
    return f"{Path(database).as_uri()}?mode=ro&{way}"
