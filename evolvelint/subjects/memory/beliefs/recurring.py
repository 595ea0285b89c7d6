"""What the daily notes say again and again, and long-term memory lacks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from evolvelint.formats import phrases
from evolvelint.subjects.agent_files import TEXTS, paths_of
from evolvelint.subjects.memory.beliefs.statements import Statement, is_unspaced, statements_of, terms
from evolvelint.subjects.memory.files import Memory

Terms = frozenset[str]

_LATEST_DAYS = 120
_FEWEST_TERMS, _MOST_TERMS = 3, 30
_SAME_FACT, _KNOWN = 0.7, 0.6  # shares of terms
_CANDIDATES = 20
_ROUTINE_SHARE, _ROUTINE_DAYS = 0.5, 10
# A fact has a verb that lasts. What was done, checked or is still to do belongs to its day.
_LASTING = (
    r"\b(?:is|are|has|uses?|needs?|prefers?|likes?|dislikes?|hates?|wants?|lives?|works?|always|never|must|only|every"
    r"|takes?|runs?|requires?|closes?|opens?|delivers?|drinks?|keeps?)\b"
    r"|喜欢|喜歡|偏好|习惯|習慣|讨厌|討厭|总是|總是|必须|必須|不要|不能|不吃|不喝|过敏|過敏|希望|要求|每[天周週月]|住在|是"
)
_PASSING = (
    r"^\[|[✅❌⏳⚠]|\?$|:$|\b(?:today|tonight|yesterday|tomorrow|currently|still|yet|pending|done|ok|status|heartbeat|todo"
    r"|no new|nothing|next)\b|今[天日]|昨[天日]|明[天日]|正常|完成|待|暂无|心跳|状态|狀態|是否"
)


def recurring_facts(memory: Memory, least_days: int) -> Iterator[list[Statement]]:
    """The first statement of each day on which a fact was noted, oldest first."""
    notes = [(day, file) for file in memory.files if file.kind == "daily" and (day := file.day)]
    days = sorted({day for day, _ in notes})[-_LATEST_DAYS:]
    if len(days) < least_days:
        return
    facts = _Facts()
    for day, file in sorted((it for it in notes if it[0] >= days[0]), key=lambda it: it[0]):
        # Dreaming copies lines from other days into a block at the end of a note.
        copies = min((file.document.line_at(it.start) for it in file.markers if it.kind == "start"), default=None)
        for statement in file.document.parsed(statements_of):
            if (copies is None or statement.line < copies) and (key := _lasting_terms(statement)):
                facts.add(key, day, statement)
    routine = max(_ROUTINE_SHARE * len(days), _ROUTINE_DAYS)
    recurring = {key: list(it.values()) for key, it in facts.days.items() if least_days <= len(it) <= routine}
    # Lines that come back together are a form that a job fills in, or a block that is carried forward.
    together = Counter(tuple(it.path for it in seen[:least_days]) for seen in recurring.values())
    known = _long_term(memory) if recurring else []
    for key, seen in recurring.items():
        is_alone = together[tuple(it.path for it in seen[:least_days])] < 3
        if is_alone and not any(len(key & other) >= _KNOWN * len(key) for other in known):
            yield seen


class _Facts:
    """Statements with nearly the same terms, and the same numbers, are one fact."""

    def __init__(self) -> None:
        self.days: dict[Terms, dict[date, Statement]] = {}
        self._holding: dict[str, list[Terms]] = {}

    def add(self, key: Terms, day: date, statement: Statement) -> None:
        if key not in self.days:
            rarest = sorted(key, key=lambda term: (len(self._holding.get(term, ())) or _CANDIDATES, term))[:2]
            near = (other for term in rarest for other in self._holding.get(term, [])[-_CANDIDATES:])
            key = next((other for other in near if _is_same(key, other)), key)
        if key not in self.days:
            for term in key:
                self._holding.setdefault(term, []).append(key)
        self.days.setdefault(key, {}).setdefault(day, statement)


def _is_same(one: Terms, other: Terms) -> bool:
    decisive = any(term.isdigit() or term in ("not", "never", "no") or "不" in term for term in one ^ other)
    return len(one & other) >= _SAME_FACT * len(one | other) and not decisive


def _lasting_terms(statement: Statement) -> Terms | None:
    text = phrases.folded(statement.text)
    if not re.search(_LASTING, text) or re.search(_PASSING, text):
        return None
    key = frozenset(terms(text))
    return key if _FEWEST_TERMS + is_unspaced(text) <= len(key) <= _MOST_TERMS else None


def _long_term(memory: Memory) -> list[Terms]:
    workspace = memory.workspace
    kinds = [kind for kind in workspace._registered_kinds if kind.name in workspace.kinds]
    lasting = (it.path for it in memory.files if it.kind in ("main", "typed") or it.folder == memory.topics)
    documents = (workspace.read(path) for path in {*paths_of(kinds, *TEXTS), *lasting} if workspace.is_file(path))
    return [frozenset(terms(it.text)) for document in documents for it in document.parsed(statements_of)]
