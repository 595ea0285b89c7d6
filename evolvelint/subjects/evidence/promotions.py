"""Whether a promoted learning still reaches the agent."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from evolvelint.engine.workspace import Workspace
from evolvelint.evidence import Promotion
from evolvelint.formats.document import Document
from evolvelint.hosts.base import Host
from evolvelint.hosts.surroundings import is_outside
from evolvelint.subjects.evidence.words import key_words

_PASSAGE_LINES = 8
# A promoted rule is reworded, so this share of a wording's words within one passage is enough to find it in its target.
_SHARE_IN_TARGET = 0.3
_SHARE_ELSEWHERE = 0.6
_LEAST_WORDS = 2


class Loss(NamedTuple):
    cause: Literal["gone", "absent", "unread"]
    target: str
    reason: str = ""
    host: Host | None = None


class _Passages:
    """A file's words by the lines that they stand on."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._lines: dict[str, set[int]] = defaultdict(set)
        for number, line in enumerate(document.text.split("\n"), 1):
            for word in key_words(line):
                self._lines[word].add(number // (_PASSAGE_LINES // 2))

    def line_of(self, wordings: Sequence[str], share: float) -> int | None:
        """About where the file says one of these things."""
        for wording in wordings:
            if " " not in wording and wording.isascii():  # an id or a key, which is found whole or not at all
                if (at := self._text.find(wording)) >= 0 and not wording.endswith(".md"):
                    return self._text.count("\n", 0, at) + 1
            elif (
                len(words := key_words(re.sub(r"(?i)promoted\w*|[\w./~-]{1,200}\.md\b", " ", wording))) >= _LEAST_WORDS
            ):
                counts: dict[int, int] = defaultdict(int)
                for word in words:
                    halves = self._lines.get(word, set())
                    for passage in halves | {half + 1 for half in halves}:
                        counts[passage] += 1
                best = max(counts, key=lambda it: (counts[it], -it), default=0)
                if counts[best] >= max(len(words) * share, min(len(words), _LEAST_WORDS + 1)):
                    return max(best * (_PASSAGE_LINES // 2), 1)
        return None


class Promotions:
    def __init__(self, workspace: Workspace, hosts: Sequence[Host]) -> None:
        self._workspace = workspace
        self._hosts = hosts

    def loss(self, promotion: Promotion) -> Loss | None:
        """None if the learning is in one of its targets, has moved to a loaded file, or cannot be looked for."""
        losses = [self._loss_in(target, promotion.wordings) for target in promotion.targets]
        if not losses or None in losses:
            return None
        has_moved = any(self._line_in(path, promotion.wordings, _SHARE_ELSEWHERE) for path in self._loaded)
        return None if has_moved else losses[0]

    def _loss_in(self, target: str, wordings: Sequence[str]) -> Loss | None:
        if not (path := self._located(target)):
            return None if target.startswith(("/", "~", "../")) else Loss("gone", target)
        for host in self._hosts:
            if reason := host.lost_instructions().get(path):
                return Loss("unread", path, reason, host)
        document = self._workspace.read(path)
        if document.problem or not _can_compare(wordings, document.text):
            return None
        if not (line := self._line_in(path, wordings, _SHARE_IN_TARGET)):
            return Loss("absent", path)
        for host in self._hosts:
            cuts = (cut for fate in host.files() if fate.path == path for cut in fate.lost_lines)
            if any(
                first <= max(line - _PASSAGE_LINES // 2, 1) and line + _PASSAGE_LINES // 2 <= last
                for first, last in cuts
            ):
                return Loss("unread", path, "it cuts the lines that hold it", host)
        return None

    def _located(self, target: str) -> str | None:
        """The file that is meant: the path may be another machine's, or lack its folder."""
        parts = posixpath.normpath(target).split("/")
        if target.startswith(("/", "~", "../")) and "workspace" not in target:
            return None
        tails = ("/".join(parts[skip:]) for skip in range(len(parts) - target.endswith("/SKILL.md")))
        direct = (it for it in tails if not is_outside(it) and self._workspace.is_file(it))
        ending = f"/{'/'.join(parts)}".lower()
        below = (
            it for it in self._markdown if f"/{it}".lower().endswith(ending) and (len(parts) > 1 or it.count("/") < 2)
        )
        return next(direct, None) or next(below, None)

    def _line_in(self, path: str, wordings: Sequence[str], share: float) -> int | None:
        return self._workspace.read(path).parsed(_Passages).line_of(wordings, share)

    @cached_property
    def _markdown(self) -> list[str]:
        return [path for path in self._workspace.walk() if path.endswith(".md")]

    @cached_property
    def _loaded(self) -> list[str]:
        fates = (fate for host in self._hosts for fate in host.files())
        return [fate.path for fate in fates if fate.status == "whole" and not is_outside(fate.path)]


def _can_compare(wordings: Sequence[str], text: str) -> bool:
    """A learning is often translated when it is promoted, and then its words prove nothing."""
    return not text.strip() or _is_latin(" ".join(wordings)) == _is_latin(text)


def _is_latin(text: str) -> bool:
    return len(re.findall(r"[^\W\d_\x00-\u024f]", text)) * 10 <= len(text)
