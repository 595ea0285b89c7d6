"""The memory that a git revision holds and the workspace no longer does."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.model import CannotRun, Skip
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.memory import forgotten
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import loss as upkeep_loss
from evolvelint.subjects.memory.upkeep.text import utf8

if TYPE_CHECKING:
    from evolvelint.subjects.memory.upkeep.loss import Loss

__all__ = ["Lost", "is_regenerated", "lost_since"]

_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".bak", ".old", ".orig", ".org", ".rst")
_PROMOTION = r"(?:<!-- openclaw-memory-lineage:.*\n)?(<!-- openclaw-memory-promotion:.*-->)\s*\n- .*"
# A file is a report, not a record, if its last changes all overwrote it, or half of its recent ones did.
_LAST, _RECENT = 2, 6
_EMPTY_BLOBS = {hashlib.new(name, b"blob 0\0", usedforsecurity=False).hexdigest() for name in ("sha1", "sha256")}


class Lost(NamedTuple):
    """What a memory file held at `commit` and no file holds now. `added` counts the lines written in its place."""

    path: str
    kind: str
    loss: Loss
    added: int
    deleted: bool
    commit: str


def lost_since(memory: Memory, git: Git, serious: Callable[[Loss], bool]) -> list[Lost]:
    """The deleted files with text found nowhere else, and the changed ones whose loss is `serious`."""
    if not git.available:
        raise Skip("there is no git repository to compare with")
    workspace = memory.workspace
    committed = _committed(memory, git)
    asked = [path for path in committed if workspace.in_scope(path) and (path == "MEMORY.md" or memory.file(path))]
    changed = [path for path in asked if _blob_id(workspace, path, like=committed[path]) != committed[path]]
    if not changed:
        return []
    fresh = [file.path for file in memory.files if file.kind != "data" and file.path not in committed]
    if not all(map(workspace.exists, changed)):
        moved = {_blob_id(workspace, path, like=committed[changed[0]]) for path in fresh}
        changed = [path for path in changed if committed[path] not in moved]
    (commit, _), *blobs = _objects(git, [f"{git.since}^0", *(committed[path] for path in changed)])
    if any(not data and id not in _EMPTY_BLOBS for id, data in blobs):
        git._failures.append("git lacks an earlier version, as in a partial clone")
    namesakes = {path.rpartition("/")[2]: path for path in fresh}
    suspects, added = [], {}
    for path, (_, data) in zip(changed, blobs, strict=True):
        file, deleted = memory.file(path), not workspace.exists(path)
        new = workspace.read(namesakes.get(path.rpartition("/")[2], path) if deleted else path)
        if deleted or new.readable:
            old, kind = forgotten.without_forgotten(workspace, _plain_text(path, data)), file.kind if file else "main"
            old = _without_frontmatter(path, old) if deleted else _without_evicted(old, new.text)
            loss, lines = upkeep_loss.dropped(old, new.text), upkeep_loss.added_lines(old, new.text)
            added[path] = [] if loss.replaced else lines
            suspects.append(Lost(path, kind, loss, len(lines), deleted, commit[:12]))
    return _found_nowhere(workspace, git, suspects, added, fresh, serious)


def is_regenerated(git: Git, lost: Lost) -> bool:
    """Whether the file's last committed changes overwrote it too, as a job does with its latest report."""
    commits = git.run("--literal-pathspecs", "rev-list", f"-{_RECENT + 1}", lost.commit, "--", lost.path) or b""
    names = [f"{commit}:./{lost.path}" for commit in commits.decode().split()]
    if len(names) <= _LAST or "\n" in lost.path:
        return False
    texts = [_plain_text(lost.path, data) for _, data in _objects(git, names)]
    overwrote = [upkeep_loss.text_loss(old, new) is not None for new, old in pairwise(texts)]
    return all(overwrote[:_LAST]) or 2 * sum(overwrote) >= _RECENT


def _committed(memory: Memory, git: Git) -> dict[str, str]:
    """The blob of each Markdown file, where memory is kept, at the revision."""
    recognised = has_memory(memory.workspace)
    places = ["MEMORY.md", memory.folder or "."] if recognised else ["MEMORY.md"]
    listing = git.run("ls-tree", "-r", "-z", git.since, "--", *places)
    if listing is None and git.run("rev-parse", "--verify", "--quiet", git.since):
        raise CannotRun("git cannot read the repository")
    if listing is None and recognised:
        raise Skip("git has no commit to compare with")
    blobs = {}
    for row in os.fsdecode(listing or b"").split("\0"):
        details, _, path = row.partition("\t")
        if details.startswith("100") and path.endswith(".md"):
            blobs[path] = details.rpartition(" ")[2]
    return blobs


def _committed_sizes(git: Git) -> dict[str, int]:
    rows = (row.partition("\t") for row in os.fsdecode(git.run("ls-tree", "-rlz", git.since) or b"").split("\0"))
    return {path: int(size) for details, _, path in rows if (size := details.rpartition(" ")[2]).isdigit()}


def _blob_id(workspace: Workspace, path: str, *, like: str) -> str:
    """The id that git would give the file, in the hash that made `like`."""
    data = workspace.read(path).data
    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def _objects(git: Git, names: Sequence[str]) -> list[tuple[str, bytes]]:
    """Each object's id and content; no content for one that a partial clone lacks."""
    output = git.run("cat-file", "--batch", stdin=b"".join(os.fsencode(name) + b"\n" for name in names))
    if output is None:
        raise CannotRun("git cannot read the earlier versions")
    objects, start = [], 0
    for _ in names:
        end = output.index(b"\n", start)
        header = output[start:end].split()
        size = int(header[-1]) if header[-1].isdigit() else -1
        objects.append((os.fsdecode(header[0]), output[end + 1 : end + 1 + size]))
        start = end + size + 2
    return objects


def _plain_text(path: str, data: bytes) -> str:
    # What a git filter stored is not what the work tree showed.
    filtered = data.startswith((b"\0GITCRYPT", b"version https://git-lfs"))
    return "" if filtered else Document(path, data).text


def _without_frontmatter(path: str, text: str) -> str:
    """A memory that is merged into another gives up its own name and description."""
    body = text[Document(path, text.encode(errors="replace")).frontmatter.body_start :]
    return body if body.strip() else text


def _without_evicted(old: str, new: str) -> str:
    """Dreaming drops its own older promotions each night, and the notes that they quote stay. Line numbers hold."""
    kept = set(re.findall(_PROMOTION, new))
    return re.sub(_PROMOTION, lambda found: found[0] if found[1] in kept else "\n" * found[0].count("\n"), old)


def _found_nowhere(
    workspace: Workspace,
    git: Git,
    suspects: list[Lost],
    added: dict[str, list[str]],
    fresh: list[str],
    serious: Callable[[Loss], bool],
) -> list[Lost]:
    """Look in the likeliest places first, and stop as soon as nothing worth reporting is left."""

    def left(found: Iterator[Lost]) -> list[Lost]:
        return [it for it in found if it.loss.lines and (_says_something(it.loss) if it.deleted else serious(it.loss))]

    def searched(suspects: list[Lost], paths: Iterator[str], sizes: Mapping[str, int]) -> list[Lost]:
        search = upkeep_loss.Search(it.loss for it in suspects)
        while search.wanted and (path := next(paths, None)):
            document = workspace.read(path)
            # Only a changed file can hold rewrapped text. In an unchanged one, look for exact lines.
            if sizes.get(path) == len(document.data):
                search.look_at_lines(utf8(document))
            else:
                search.look_in(document.text)
        return left(it._replace(loss=search.remaining(it.loss)) for it in suspects)

    suspects = left(iter(suspects))
    suspects = searched(suspects, iter([*fresh, *added]), {})
    suspects = left(it._replace(loss=upkeep_loss.NewText(added[it.path]).excuse(it.loss)) for it in suspects)
    if suspects:
        # Text that moves is often touched up on the way, as a relative link must be.
        written = [*added.values(), *(workspace.read(path).text.split("\n") for path in fresh)]
        new_text = upkeep_loss.NewText(line for lines in written for line in lines)
        suspects = left(it._replace(loss=new_text.excuse(it.loss, nearly_whole=True)) for it in suspects)
    return suspects and searched(suspects, _text_files(workspace), _committed_sizes(git))


def _says_something(loss: Loss) -> bool:
    """Headings only label what has moved, unless they were all that the file held."""
    return bool(loss.share) or not loss.letters


def _text_files(workspace: Workspace) -> Iterator[str]:
    for folder in (".trash", ""):
        yield from (path for path in workspace.walk(folder) if path.lower().endswith(_TEXT_SUFFIXES) or ".md" in path)
