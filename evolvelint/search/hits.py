"""From a question to the passages that are shown."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from evolvelint.engine import caches, suggest
from evolvelint.engine.session import Session
from evolvelint.formats import secrets
from evolvelint.formats.document import replaced
from evolvelint.model import UsageError
from evolvelint.search import embedding, meaning, model_files, sources
from evolvelint.search.index import Index, with_index
from evolvelint.search.ranking import Passage, Ranking, passages
from evolvelint.search.terms import is_unspaced
from evolvelint.subjects.core import kept_credentials

T = TypeVar("T")

LONGEST_QUERY = 20_000
_LONGEST_SECRET = 8000
_EMBEDDED_UNASKED = 2000  # lines; more would hold up a search for over ten seconds


class Hit(NamedTuple):
    """A passage of memory, from `line` to `end_line`, with any credential masked.

    `path` is relative to the workspace, or absolute for memory that a host keeps outside it. A higher `score` is
    better, and scores of different queries cannot be compared.
    """

    path: str
    line: int
    end_line: int
    score: float
    text: str

    @property
    def place(self) -> str:
        """As in "MEMORY.md:4-6"."""
        return f"{self.path}:{self.line}{f'-{self.end_line}' * (self.end_line > self.line)}"


def search(session: Session, query: str, limit: int, scope: str | None, semantic: bool | None) -> list[Hit]:
    _check(query, limit, scope)
    folder = model_files.usable_model(session.environ, semantic)
    paths = sources.memory_paths(session.workspace)
    asked = sources.asked_paths(session.workspace, paths, scope)

    def find(index: Index) -> list[Hit]:
        # The model knows English, and few Chinese characters.
        model = _ready_model(session, index, folder) if folder and query.strip() and not is_unspaced(query) else None
        session.notices += [f"{path} {problem}, so hits may be missing" for path, problem in index.problems.items()]
        files = {id for id, file in index.files.items() if file.path in asked}
        ranking = Ranking(index, query, files, session.now.date())
        scores = meaning.scores(ranking, query, model, limit) if model else ranking.scores(ranking.candidates(limit))
        return list(islice(hits_of(index, passages(index, scores)), min(limit, len(scores))))

    return with_current_index(session, paths, find)


def prepare(session: Session, model_folder: Path | None = None) -> int:
    """Do now what would slow the first search, and return the number of lines that can be found."""

    def count(index: Index) -> int:
        if model_folder:
            meaning.update(index, embedding.embedder_in(model_folder), None, session.progress)
        return sum(file.lines for file in index.files.values())

    return with_current_index(session, sources.memory_paths(session.workspace), count)


def with_current_index(session: Session, paths: list[str], use: Callable[[Index], T]) -> T:
    workspace = session.workspace
    # Without memory there is nothing to cache, but a cache from before must still lose its text.
    is_needed = paths or caches.cache_paths(workspace.root, session.environ)
    outside = sources.outside_folders(workspace)
    folder = caches.open_cache(workspace.root, session.environ, outside) if is_needed else None

    def updated(index: Index) -> T:
        index.update(paths, session.progress)
        return use(index)

    return with_index(folder, workspace, updated)


def hits_of(index: Index, found: Iterable[Passage]) -> Iterator[Hit]:
    kept = kept_credentials.kept_in(index.workspace)
    for score, places in found:
        first, last = places[0], places[-1]
        if document := index.document(first.id):
            text = _shown(document.text, first.start, last.end, kept)
            yield Hit(document.path, first.number, last.number, round(score, 3), text)


def _ready_model(session: Session, index: Index, folder: Path) -> meaning.Model | None:
    model = embedding.embedder_in(folder)
    if waiting := meaning.update(index, model, _EMBEDDED_UNASKED, session.progress):
        advice = shlex.join(["evolvelint", "memory", "fetch", session.label])
        session.notices.append(f"searched by words alone, because {waiting:,} lines are not embedded; run: {advice}")
    return None if waiting else model


def _shown(text: str, start: int, end: int, kept: Iterable[str]) -> str:
    """`text[start:end]`. Credentials are sought around it too, because a passage can hold just part of one."""
    offset = max(0, start - _LONGEST_SECRET)
    around = text[offset : end + _LONGEST_SECRET]
    found = kept_credentials.credential_spans(kept, around)
    spans = ((first + offset - start, last + offset - start) for first, last in found)
    masks = [(max(first, 0), last, secrets.MASK) for first, last in spans if last > 0 and first < end - start]
    return replaced(text[start:end], masks).replace("\r\n", "\n")


def _check(query: str, limit: int, scope: str | None) -> None:
    if not isinstance(query, str):
        raise UsageError(f"the query is text, not {type(query).__name__}")
    if len(query) > LONGEST_QUERY:
        raise UsageError(f"the query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}")
    if type(limit) is not int or limit < 1:
        raise UsageError(f"the limit is a whole number from 1, not {limit!r}")
    if scope is not None and scope not in sources.SCOPES:
        raise suggest.unknown("scope", scope, sources.SCOPES)
