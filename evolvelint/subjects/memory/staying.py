"""The lines that stay when the text around them moves: standing rules, and what is new."""

from __future__ import annotations

import re
from bisect import bisect_left
from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from evolvelint.formats.dates import find_dates
from evolvelint.subjects.memory.backups import backups_of
from evolvelint.subjects.memory.outline import Part
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.size import weight_of

_RECENT_DAYS = 7
# Past these shares of the limit the sign says little, and heeding it would push out everything else.
_RECENT_SHARE, _RULES_SHARE = 0.5, 0.35


class Staying:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite
        self._recent = self._recent_blocks() if rewrite.is_memory else []
        cues = rewrite.cues
        worded = [it for it in rewrite.outline.leaves if cues.order_words(it.start, it.end)]
        self._heeds_wording = not rewrite.is_memory or sum(map(self._share, worded)) <= _RULES_SHARE

    def has_rule(self, part: Part) -> bool:
        """Whether a line opens with a word such as "never" or, where few do, holds one anywhere."""
        return part in self._introduced or self._is_worded_as_rule(part)

    @cached_property
    def _introduced(self) -> set[Part]:
        """The items, tables and code that finish a rule which ends in a colon."""
        found, is_open = set(), False
        for before, part in pairwise(self._rewrite.outline.leaves):
            if before.kind != "item" or part.kind != "item" or before.parent is not part.parent:
                ends_in_colon = self._rewrite.text[before.start : before.tail].rstrip("* \r\n").endswith((":", "："))
                is_open = ends_in_colon and before.parent is part.parent and self._is_worded_as_rule(before)
            found |= {part} if is_open else set()
        return found

    def _is_worded_as_rule(self, part: Part) -> bool:
        cues = self._rewrite.cues
        return bool((cues.order_words if self._heeds_wording else cues.orders)(part.start, part.end))

    def has_recent(self, part: Part) -> bool:
        """Whether it is, holds or lies in a recent block."""
        at = bisect_left(self._recent, part.end, key=lambda block: block.start)
        return bool(at) and self._recent[at - 1].end > part.start

    def _recent_blocks(self) -> list[Part]:
        """Those dated in the last week, and then the last of those written since the previous compaction."""
        rewrite, text = self._rewrite, self._rewrite.text
        backups = backups_of(rewrite.memory)
        earlier = set(rewrite.memory.workspace.read(backups[-1]).text.splitlines()) if backups else None
        blocks = [it for it in reversed(rewrite.outline.leaves) if it.kind not in ("pointer", "digest")]
        dated = self._dated_since(_RECENT_DAYS)
        candidates = [it for it in blocks if dated and not dated.isdisjoint((it, *it.ancestors()))]
        if earlier is not None:
            candidates += [it for it in blocks if not earlier.issuperset(text[it.start : it.tail].splitlines())]
        elif starts := [it.start for it in self._dated_since(2 * _RECENT_DAYS) if it.kind == "section"]:
            # Before the first compaction, only the order of the file shows what is new.
            first = min(starts)
            candidates += [it for it in blocks if it.start > first]
        recent, spent = [], 0.0
        for block in dict.fromkeys(candidates):
            if (spent := spent + self._share(block)) > _RECENT_SHARE:
                break
            recent.append(block)
        return sorted(recent, key=lambda block: block.start)

    def _dated_since(self, days_ago: int) -> set[Part]:
        """The blocks with a date of the last days, and the sections with one in their heading."""
        rewrite, found = self._rewrite, set()
        first = rewrite.today - timedelta(days=days_ago)
        year = re.compile(f"{first.year}|{rewrite.today.year}")
        pending = list(rewrite.outline.root.children)
        for part in pending:
            is_heading = part.kind in ("section", "title")
            pending += part.children if is_heading else ()
            end = part.body if is_heading else part.tail
            if part.kind != "title" and year.search(rewrite.text, part.start, end):
                days = (it.last or it.first for it in find_dates(rewrite.text, part.start, end))
                found |= {part} if any(first <= day <= rewrite.today for day in days) else set()
        return found

    def _share(self, part: Part) -> float:
        return self._rewrite.share(weight_of(self._rewrite.text[part.start : part.end]))
