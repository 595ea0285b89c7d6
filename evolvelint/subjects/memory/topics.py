"""Choosing which parts of a MEMORY.md move to topic files."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

from evolvelint.subjects.memory.cue_words import (
    is_about_conduct,
    is_about_people,
    is_about_rules,
    is_about_tasks,
    is_about_the_past,
    is_standing,
)
from evolvelint.subjects.memory.outline import Part
from evolvelint.subjects.memory.pointers import Placement, fold_pointers
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.size import AIM, FLOOR, weight_minus, weight_of, weight_plus
from evolvelint.subjects.memory.staying import Staying

# A section that takes this share of the limit is split, if some of its subsections should stay longer than others.
_LARGE = 0.1
# A section with fewer orders or tasks per character is sparse. Sparse ones may keep this share of the limit.
_SPARSE, _SPARSE_ALLOWANCE = 1 / 300, 0.15

# Parts of lower rank move out first. Text that the host cuts today ranks below text that the agent sees.
_CUT, _SEEN, _TASKS, _ORDERS, _RECENT, _RULE_LINE, _RULES, _PEOPLE, _OPENING = range(0, 18, 2)

Rank = tuple[int, float, float]


def move_topics(rewrite: Rewrite) -> None:
    fold_pointers(rewrite)
    before = rewrite.fullness()
    if before <= AIM:
        return
    choice = _PartsToMove(rewrite)
    placement, text = None, rewrite.text
    while rewrite.fullness(text) > AIM and choice.take_more(text):
        placement = Placement(rewrite, choice.moving())
        text = rewrite.spliced(placement.splices)
    if placement and choice.keep_what_fits(text):
        fewer = Placement(rewrite, choice.moving())
        placement = fewer if rewrite.fullness(rewrite.spliced(fewer.splices)) <= AIM else placement
    # If what cannot move is itself too long, emptying the rest would gain the agent nothing.
    if placement and rewrite.fullness(text) <= 1 and rewrite.fullness(text) < before:
        placement.carry_out()


def _opening_end(rewrite: Rewrite) -> int:
    """Where the few lines before the first section end; they say how the file is to be used."""
    top = rewrite.outline.top
    end = next((child.start for child in top.children if child.kind == "section"), 0)
    ours = sum(child.end - child.start for child in top.children if child.kind in ("digest", "pointer"))
    return end if rewrite.share((end - ours, 0, end - ours)) <= _LARGE else 0


class _PartsToMove:
    """Picks parts from a queue ordered by rank, the least important first."""

    def __init__(self, rewrite: Rewrite) -> None:
        self.rewrite, self.outline = rewrite, rewrite.outline
        self.taken: dict[Part, Rank] = {}
        self._waiting: list[tuple[Rank, int, Part]] = []
        self._staying = Staying(rewrite)
        self._opening_end = _opening_end(rewrite)
        self._enqueue(self.outline.root)
        self._waiting = sorted(self._demote_sparse_sections())

    def take_more(self, text: str) -> bool:
        """Take the next parts in turn, until `text` without them would meet the aim. False if none is left."""
        rewrite, count = self.rewrite, len(self.taken)
        left = list(rewrite.size.weigh(text))
        while self._waiting and rewrite.share(left) > AIM:
            rank, _, part = heapq.heappop(self._waiting)
            rest = weight_minus(left, rewrite.text[part.start : part.end])
            if self._never_moves(part):
                continue
            is_too_much = rewrite.share(rest) < FLOOR
            if (is_too_much or self._holds_what_stays(part, rank)) and (children := self.outline.split(part)):
                for child in children:
                    self._enqueue(child)
            else:
                self.taken[part] = rank
                left = rest
        return len(self.taken) > count

    def keep_what_fits(self, text: str) -> bool:
        """If the last part taken freed spare room, keep the most important parts that fit it. True if any stay."""
        rewrite, count = self.rewrite, len(self.taken)
        left = list(rewrite.size.weigh(text))
        for part, rank in sorted(self.taken.items(), key=lambda taken: taken[1], reverse=True):
            if (part.kind == "section" and rank[0] >= _SEEN) or rewrite.share(left) < FLOOR:
                headings = "".join(rewrite.text[one.start : one.body] for one in part.ancestors() if one.level > 1)
                weight = weight_of(headings + rewrite.text[part.start : part.end])
                if rewrite.share(more := weight_plus(left, weight)) <= AIM:
                    del self.taken[part]
                    left = more
        return len(self.taken) < count

    def moving(self) -> list[Part]:
        """What was taken, in order, with a parent in place of its children where they all go."""
        return list(self._taken_within(self.outline.root))

    def _never_moves(self, part: Part) -> bool:
        """A rule is of no use in a file that the agent reads only when it thinks of it."""
        return not self.rewrite.is_memory and part.kind != "section" and self._staying.has_rule(part)

    def _holds_what_stays(self, part: Part, rank: Rank) -> bool:
        if part.kind != "section":
            return False
        if self._staying.has_rule(part) and (rank[0] < _RULE_LINE or not self.rewrite.is_memory):
            return True
        return rank[0] < _RECENT and self._staying.has_recent(part)

    def _taken_within(self, part: Part) -> Iterator[Part]:
        if part in self.taken:
            yield part
            return
        below = [found for child in part.children for found in self._taken_within(child)]
        yield from [part] if below and below == part.children and not part.pinned else below

    def _demote_sparse_sections(self) -> Iterator[tuple[Rank, int, Part]]:
        """Rank long sections lower if they hold only a stray order or task, or they would push out all the rest."""
        spent = 0.0
        for rank, start, part in sorted(self._waiting, key=lambda waiting: waiting[0][1], reverse=True):
            if part.kind == "section" and rank[0] in (_TASKS, _ORDERS) and 0 < rank[1] < _SPARSE:
                spent += self.rewrite.share(weight_of(self.rewrite.text[part.start : part.end]))
                rank = rank if spent <= _SPARSE_ALLOWANCE else (_CUT + 1, *rank[1:])
            yield rank, start, part

    def _enqueue(self, part: Part) -> None:
        if part.kept:
            return
        if part.pinned or self._ranks_unevenly(part):
            for child in part.children:
                self._enqueue(child)
        elif part.kind != "pointer":
            heapq.heappush(self._waiting, (self._rank(part), part.start, part))

    def _ranks_unevenly(self, part: Part) -> bool:
        if part.kind != "section" or not (subsections := [it for it in part.children if it.kind == "section"]):
            return False
        own, *others = (self._rank(one)[0] for one in (part, *subsections))
        if max(others) >= _RULES > own:
            return True
        return not self._is_small(part) and set(others) != {own}

    def _is_small(self, part: Part) -> bool:
        return self.rewrite.share(weight_of(self.rewrite.text[part.start : part.end])) <= _LARGE

    def _rank(self, part: Part) -> Rank:
        cues, (first, last) = self.rewrite.cues, self.rewrite.unseen
        length = part.end - part.start
        seen = 2 * (min(part.end, last) - max(part.start, first)) < length
        # Working outwards from the cut keeps the opening and the latest additions longest.
        distance = abs(part.start + part.end - first - last)
        headings = [one.title for one in (part, *part.ancestors()) if one.kind == "section"]
        if not headings and part.end <= self._opening_end:
            return _OPENING, 0, distance
        if len(headings) == 1 and part.kind == "section" and is_about_people(part.title) and self._is_small(part):
            return _PEOPLE, 0, distance
        if any(map(is_about_rules, headings)):
            return _RULES + seen, 0, distance
        if part.kind != "section" and self._staying.has_rule(part):
            return _RULE_LINE + seen, 0, distance
        if not self.rewrite.is_memory and any(map(is_about_the_past, headings)):
            return _CUT, 0, 0
        if not self.rewrite.is_memory and any(map(is_about_conduct, headings)):
            return _RECENT + seen, 0, distance
        blocks = [it for it in part.children if it.kind != "pointer"] or [part]
        if all(map(self._staying.has_recent, blocks)):
            return _RECENT, 0, part.start
        # A word such as "identity" says much in a main heading, and little in one further down.
        lasting = bool(headings) and is_standing(headings[-1])
        orders = lasting + cues.orders(part.start, part.end)
        for order, count in ((_ORDERS, orders), (_TASKS, cues.open_tasks(part.start, part.end))):
            if count:
                return order + seen, count / length if part.kind == "section" else 0, distance
        if any(map(is_about_tasks, headings)):
            return _TASKS + seen, 0, distance
        return (_SEEN if seen else _CUT) + bool(cues.rule_words(part.start, part.end)), 0, distance
