"""The earlier versions of a workspace's text files, as git holds them."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.model import CannotRun

_TEXT_FILES = ("*.md", "*.markdown", "*.txt", "*.bak", "*.old", "*.orig", "*.org", "*.rst")
_EMPTY_BLOBS = {hashlib.new(name, b"blob 0\0", usedforsecurity=False).hexdigest() for name in ("sha1", "sha256")}
_UNREADABLE = "git cannot read the earlier versions"


class Change(NamedTuple):
    """One file in one step. `old` and `new` are blob ids, and empty where there was no file."""

    path: str
    old: str
    new: str


class Step(NamedTuple):
    """What `commit`, made at the Unix `time`, changed in `parent`. What is not committed yet has no `commit`."""

    parent: str
    commit: str
    time: int
    changes: tuple[Change, ...]


def is_text(path: str) -> bool:
    """Whether moved text may be kept there. What an interrupted write left behind does not count."""
    name = path.lower().rpartition("/")[2]
    return (name.endswith(tuple(it[1:] for it in _TEXT_FILES)) or ".md" in name) and ".tmp" not in name


def commit_id(git: Git, revision: str) -> str:
    return (git.run("rev-parse", "--verify", "--quiet", f"{revision}^0") or b"").decode().strip()


def blobs_at(git: Git, revision: str, places: Sequence[str]) -> dict[str, str] | None:
    """The blob of each Markdown file in these files and folders. None if there is no such commit."""
    listing = git.run("--literal-pathspecs", "ls-tree", "-r", "-z", revision, "--", *places)
    if listing is None and git.run("rev-parse", "--verify", "--quiet", revision):
        raise CannotRun("git cannot read the repository")
    if listing is None:
        return None
    rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0"))
    return {path: it.rpartition(" ")[2] for it, _, path in rows if it.startswith("100") and path.endswith(".md")}


def sizes_at(git: Git, revision: str) -> dict[str, int]:
    rows = (row.partition("\t") for row in os.fsdecode(git.run("ls-tree", "-rlz", revision) or b"").split("\0"))
    return {path: int(size) for details, _, path in rows if (size := details.rpartition(" ")[2]).isdigit()}


def blob_id(workspace: Workspace, path: str, *, like: str) -> str:
    """The id that git would give the file, in the hash that made `like`. Empty for a missing file."""
    if not workspace.exists(path):
        return ""
    data = workspace.read(path).data
    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def commits_since(git: Git) -> list[tuple[int, str, list[str]]]:
    """The time, id and parents of each commit after `git.since`, oldest first."""
    if git.since == "HEAD":
        return []
    listing = git.run("rev-list", "--topo-order", "--reverse", "--timestamp", "--parents", f"{git.since}..HEAD", "--")
    return [(int(time), id, parents) for time, id, *parents in map(str.split, (listing or b"").decode().splitlines())]


def why_incomplete(git: Git) -> str | None:
    """Why some commits of the period cannot be looked at."""
    reaches_the_edge = git._from_the_start or any(not parents for _, _, parents in commits_since(git))
    if reaches_the_edge and git._is_shallow:
        return f'this clone is shallow and lacks commits since "{git._period}"; run `git fetch --unshallow`'
    return None


def steps_since(git: Git) -> list[Step]:
    """Each commit's changes to text files, oldest first. A merge counts only for the versions that it ended."""
    commits = commits_since(git)
    pairs = [(id, parent, time, len(parents) > 1) for time, id, parents in commits for parent in parents]
    steps, ended, made = [], set[tuple[str, str]](), set[tuple[str, str]]()
    for (id, parent, time, is_merge), changes in zip(pairs, changes_in(git, [it[:2] for it in pairs]), strict=True):
        if is_merge:
            live = (it for it in changes if not it.old or ((it.path, it.old) in made and it[:2] not in ended))
            changes = tuple(live)
        ended.update(it[:2] for it in changes)
        made.update((it.path, it.new) for it in changes)
        ended.difference_update((it.path, it.new) for it in changes)
        steps.append(Step(parent, id, time, changes))
    return steps


def changes_in(git: Git, pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[Change, ...]]:
    """For each commit and parent, the text files that differ."""
    if not pairs:
        return
    asked = "".join(f"{commit} {parent}\n" for commit, parent in pairs).encode()
    flags = ("--stdin", "--always", "-r", "-z", "--no-renames", "--relative")
    output = git.run("diff-tree", *flags, "--", *_TEXT_FILES, stdin=asked)
    if output is None:
        raise CannotRun(_UNREADABLE)
    fields, found = iter(os.fsdecode(output).split("\0")[:-1]), list[list[Change]]()
    for field in fields:
        if not field.startswith(":"):
            found.append([])
            continue
        old_mode, new_mode, old, new, _ = field[1:].split()
        found[-1].append(Change(next(fields), old * old_mode.startswith("100"), new * new_mode.startswith("100")))
    yield from map(tuple, found)


def read_blobs(git: Git, names: Iterable[str]) -> dict[str, bytes]:
    """The content of each blob id or `commit:./path`. It is empty if git has none."""
    asked = [name for name in dict.fromkeys(names) if name and "\n" not in name]
    output = git._run_once("cat-file", "--batch", stdin=os.fsencode("\n".join([*asked, ""]))) if asked else b""
    if output is None:
        raise CannotRun(_UNREADABLE)
    blobs, start = {"": b""}, 0
    for name in asked:
        end = output.index(b"\n", start)
        last = output[start:end].split()[-1]
        size = int(last) if last.isdigit() else -1
        blobs[name] = output[end + 1 : end + 1 + size]
        start = end + size + 2
        if size < 0 and re.fullmatch("[0-9a-f]+", name) and name not in _EMPTY_BLOBS:
            git._failures.append("git lacks an earlier version, as in a partial clone")
    return blobs


def versions_of(git: Git, path: str, revision: str, most: int) -> list[tuple[str, str]]:
    """The commit and text of a file's latest versions, newest first. The text is empty where it was deleted."""
    listing = git.run("--literal-pathspecs", "rev-list", f"-{most}", revision, "--", path) or b""
    names = {commit: f"{commit}:./{path}" for commit in listing.decode().split()}
    blobs = read_blobs(git, names.values())
    return [(commit, plain_text(blobs.get(name, b""))) for commit, name in names.items()]


def plain_text(data: bytes) -> str:
    # What a git filter stored is not what the work tree showed.
    return "" if data.startswith((b"\0GITCRYPT", b"version https://git-lfs")) else Document("", data).text
