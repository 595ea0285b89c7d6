"""The SQLite FTS5 index. It is only a cache: it follows the files, and is built again whenever it is of no use."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from evolvelint.engine.session import Progress
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.search import lines
from evolvelint.search.terms import spaced

T = TypeVar("T")

VERSION = 3  # raise it with any change to the tables, or to how text becomes lines and words
FILE_NAME = "recall.sqlite"
LINE_BITS = 24  # a line's id is its file's id followed by its position, so neighbours differ by one
_TOKENIZER = "porter unicode61 remove_diacritics 2"
_TABLES = (
    "CREATE TABLE files (id INTEGER PRIMARY KEY, path UNIQUE, stamp, digest, count, size)",
    "CREATE TABLE lines (id INTEGER PRIMARY KEY, number, start, end, section, asks, continues, day)",
    f"CREATE VIRTUAL TABLE words USING fts5(text, headings, columnsize=0, tokenize='{_TOKENIZER}')",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY, digest, keys, rows)",
    f"PRAGMA user_version = {VERSION}",
)
_WAIT_SECONDS = 5
_SETTLED_SECONDS = 2  # the coarsest clock of a file system
_LINES_PER_COMMIT = 5000  # a build that is cut short goes on from its last commit


class File(NamedTuple):
    id: int
    path: str
    stamp: str
    digest: bytes
    lines: int
    size: int


class Place(NamedTuple):
    """Where a line is in its file. `day` is the ordinal of its date."""

    id: int
    number: int
    start: int
    end: int
    section: int
    asks: bool  # it ends in a question
    continues: bool  # it is the rest of a list item that was wrapped
    day: int | None


class Index:
    def __init__(self, database: sqlite3.Connection, workspace: Workspace) -> None:
        self.database, self.workspace = database, workspace
        self.files: dict[int, File] = {}
        self.problems: dict[str, str] = {}  # each file that could not be read in full, and why

    def update(self, paths: Sequence[str], progress: Progress | None = None) -> None:
        """Bring the index up to date with these files."""
        database = self.database
        stamps = {path: self._stamp(path) for path in paths}
        self._read_files()
        known = {file.path: file.stamp for file in self.files.values()}
        stale = [path for path in {**known, **stamps} if not known.get(path) or known[path] != stamps.get(path)]
        written = 0
        for done, path in enumerate(stale):
            if not database.in_transaction:
                database.execute("BEGIN IMMEDIATE")
            written += self._replace(path, stamps.get(path))
            if written > _LINES_PER_COMMIT:
                database.commit()
                written = 0
            if progress:
                progress("Indexing memory", done, len(stale))
        self.hold()

    def hold(self) -> None:
        """End any writing. Until the next, other callers' changes stay out of sight."""
        self.database.commit()
        self.database.execute("BEGIN")
        self._read_files()

    def count(self, match: str) -> int:
        found = self.database.execute("SELECT count(*) FROM words WHERE text MATCH ?", (match,))
        return int(found.fetchone()[0])

    def lines_with(self, match: str) -> dict[int, int]:
        """The id and length of each line that holds a term."""
        query = "SELECT id, end - start FROM words JOIN lines ON id = words.rowid WHERE text MATCH ?"
        return dict(self.database.execute(query, (match,)))

    def lines_beginning(self, match: str) -> set[int]:
        first = " OR ".join(f"^{form}" for form in match.split(" OR "))
        return {id for (id,) in self.database.execute("SELECT rowid FROM words WHERE text MATCH ?", (first,))}

    def lines_under(self, match: str) -> set[int]:
        """The lines whose headings or file name hold a term."""
        return {id for (id,) in self.database.execute("SELECT rowid FROM words WHERE headings MATCH ?", (match,))}

    def lines_dated(self, first: int, last: int) -> set[int]:
        return {id for (id,) in self.database.execute("SELECT id FROM lines WHERE day BETWEEN ? AND ?", (first, last))}

    def places(self, ids: Iterable[int]) -> dict[int, Place]:
        query = f"SELECT * FROM lines WHERE id IN ({','.join(map(str, ids))})"
        return {row[0]: Place(*row) for row in self.database.execute(query)}

    def document(self, id: int) -> Document | None:
        """The file of a line, unless it has changed since it was indexed. Text is always shown from the file."""
        file = self.files[id >> LINE_BITS]
        document = self.workspace.read(file.path)
        return document if document.parsed(_digest) == file.digest else None

    def _read_files(self) -> None:
        rows = self.database.execute("SELECT * FROM files")
        self.files = {id: File(id, os.fsdecode(path), *rest) for id, path, *rest in rows}

    def _stamp(self, path: str) -> str:
        """What shows that a file has not changed. Empty for a new one, which may change again within a clock's tick."""
        status = self.workspace.stat(path)
        if not status or abs(time.time() - status.st_ctime) < _SETTLED_SECONDS:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"

    def _replace(self, path: str, stamp: str | None) -> int:
        """Index a file afresh, or without a stamp drop it. Returns the number of lines written."""
        run, name = self.database.execute, os.fsencode(path)
        document = self.workspace.read(path)
        if stamp is not None and document.problem:
            # With no stamp it is tried, and reported, by every search.
            self.problems[path], stamp = document.problem, ""
        id, digest = run("SELECT id, digest FROM files WHERE path = ?", (name,)).fetchone() or (None, None)
        if stamp is not None and digest == document.parsed(_digest):
            run("UPDATE files SET stamp = ? WHERE id = ?", (stamp, id))
            return 0
        if id is not None:
            for table in ("words", "lines"):
                run(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", (id << LINE_BITS, (id + 1 << LINE_BITS) - 1))
            run("DELETE FROM files WHERE id = ?", (id,))
        if stamp is None:
            run("DELETE FROM vectors WHERE id = ?", (id,))
            return 0
        found = list(lines.lines_of(document))
        values = (id, name, stamp, document.parsed(_digest), len(found), sum(len(it.text) for it in found))
        first = (run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", values).lastrowid or 0) << LINE_BITS
        places = map(_place_row, found)
        self.database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)", _numbered(places, first))
        headings = {it: spaced(it) for it in {line.headings for line in found}}
        words = ((spaced(it.text), headings[it.headings]) for it in found)
        self.database.executemany("INSERT INTO words (rowid, text, headings) VALUES (?, ?, ?)", _numbered(words, first))
        return len(found)


def with_index(folder: Path | None, workspace: Workspace, use: Callable[[Index], T]) -> T:
    """`use` the index in this cache folder. A damaged one is replaced, and one in memory stands in if all fails."""
    for path in [folder / FILE_NAME] * 2 if folder else []:
        try:
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            return _used(path, workspace, use)
        # Damage that SQLite does not notice shows as rows of the wrong type, or as ids that lead nowhere.
        except (OSError, sqlite3.Error, LookupError, TypeError, ValueError) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                break
            for suffix in ("-journal", ""):
                with suppress(OSError):
                    os.unlink(f"{path}{suffix}")
    return _used(":memory:", workspace, use)


def _used(path: Path | str, workspace: Workspace, use: Callable[[Index], T]) -> T:
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
        if _version(database) != VERSION:
            database.execute("BEGIN IMMEDIATE")
            # Another caller may have made the tables meanwhile.
            if _version(database) not in (0, VERSION):
                raise sqlite3.DatabaseError("the index is of another version")
            for statement in () if _version(database) else _TABLES:
                database.execute(statement)
            database.commit()
        return use(Index(database, workspace))


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _digest(document: Document) -> bytes:
    return hashlib.sha256(document.data).digest()


def _place_row(line: lines.Line) -> tuple[object, ...]:
    asks, continues = line.text.endswith(("?", "？")), line.text[:2] == "  " and line.text.lstrip()[:1].isalpha()
    return line.number, line.start, line.end, line.section, asks, continues, line.day and line.day.toordinal()


def _numbered(rows: Iterable[tuple[object, ...]], first: int) -> Iterator[tuple[object, ...]]:
    return ((id, *row) for id, row in enumerate(rows, first))
