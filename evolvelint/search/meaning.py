"""Search by meaning: a vector for each line, and its likeness to the question joined with the score by words."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from evolvelint.engine.session import Progress
from evolvelint.search.index import LINE_BITS, File, Index
from evolvelint.search.lines import lines_of
from evolvelint.search.ranking import Ranking
from evolvelint.search.terms import is_unspaced

_KEY_BYTES = 8
_SCALE = 400  # no part of a vector of length 1 nears a third, so a byte holds it
_CANDIDATES = 100
_MEANING = 0.6  # against 1 for the words, each in standard deviations
_NEARBY = 0.4  # how much of a line's likeness comes from its two neighbours
_LEAST_LIKENESS = 0.25  # a line that is less like the question, and shares no word with it, is no hit


class Model(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Any: ...


def update(index: Index, model: Model, most_lines: int | None, progress: Progress | None = None) -> int:
    """Embed the lines that are new. If they are more than `most_lines`, embed none, and return their number."""
    run = index.database.execute
    current = dict(run("SELECT id, digest FROM vectors"))
    stale = [file for file in index.files.values() if current.get(file.id) != _state(file, model)]
    plans = [(file, _texts(index, file, model), _stored(index, file)) for file in stale]
    total = sum(key not in known for _, texts, known in plans for key in dict(texts))
    if most_lines is not None and total > most_lines:
        return total
    # Other callers may write while the model runs.
    index.database.commit()
    done = 0
    for file, texts, known in plans:
        for key, text in texts:
            if key not in known:
                vector = model.embed([text])[0] * (0 if is_unspaced(text) else _SCALE)
                known[key] = np.clip(vector.round(), -127, 127).astype(np.int8).tobytes()
                if progress:
                    progress("Embedding memory", done := done + 1, total)
        keys, rows = b"".join(key for key, _ in texts), b"".join(known[key] for key, _ in texts)
        if len(texts) == file.lines:
            run("REPLACE INTO vectors VALUES (?, ?, ?, ?)", (file.id, _state(file, model), keys, rows))
    index.hold()
    return 0


def scores(ranking: Ranking, question: str, model: Model, at_least: int) -> dict[int, float]:
    index, wanted = ranking.index, model.embed([question])[0].astype(np.float32) / _SCALE
    likeness: dict[int, float] = {}
    are_alike: set[int] = set()
    for id, digest, rows in index.database.execute("SELECT id, digest, rows FROM vectors"):
        if id in ranking.files and rows and digest == _state(index.files[id], model):
            own = np.frombuffer(rows, np.int8).reshape(-1, len(wanted)) @ wanted
            padded = np.pad(own, 1, mode="edge")
            blended = own * (1 - _NEARBY) + (padded[:-2] + padded[2:]) * _NEARBY / 2
            likeness.update(enumerate(blended.tolist(), id << LINE_BITS))
            are_alike.update((np.flatnonzero(np.maximum(own, blended) > _LEAST_LIKENESS) + (id << LINE_BITS)).tolist())
    closest = sorted(likeness, key=likeness.__getitem__, reverse=True)[: max(_CANDIDATES, at_least)]
    alike = [id for id in closest if id in are_alike]
    by_words = ranking.scores([*ranking.candidates(at_least), *alike])
    if not by_words:
        return {}
    # A line that the model cannot read counts as an average one.
    by_meaning = np.array([likeness.get(id) or np.nan for id in by_words])
    joined = _standard(np.array([*by_words.values()])) + _MEANING * _standard(by_meaning)
    return dict(zip(by_words, (joined - joined.min() + 1).tolist(), strict=True))


def _standard(values: Any) -> Any:
    known = values[~np.isnan(values)]
    return np.nan_to_num((values - known.mean()) / (known.std() or 1)) if known.size else np.zeros_like(values)


def _state(file: File, model: Model) -> bytes:
    return file.digest + model.name.encode(errors="replace")


def _texts(index: Index, file: File, model: Model) -> list[tuple[bytes, str]]:
    """Each line under a key of its own, so that an edit costs only the lines that it changed."""
    document = index.document(file.id << LINE_BITS)
    texts = [line.text.strip("-*#> \t") for line in lines_of(document)] if document else []
    return [(hashlib.sha256(f"{model.name} {it}".encode(errors="replace")).digest()[:_KEY_BYTES], it) for it in texts]


def _stored(index: Index, file: File) -> dict[bytes, bytes]:
    found = index.database.execute("SELECT keys, rows FROM vectors WHERE id = ?", (file.id,)).fetchone()
    keys, rows = found or (b"", b"")
    count = len(keys) // _KEY_BYTES
    width = len(rows) // max(count, 1)
    return {keys[at * _KEY_BYTES : (at + 1) * _KEY_BYTES]: rows[at * width : (at + 1) * width] for at in range(count)}
