"""The questions that an agent keeps for its user, in any of the four shapes that the file takes."""

from __future__ import annotations

from evolvelint.engine.declarations import fixture
from evolvelint.formats.yaml_edit import render
from evolvelint.model import CannotRun, Create, FileOperation
from evolvelint.subjects.ledgers.stores import Record, Tree
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import timestamp

__all__ = ["Questions"]

FILE = "session/pending-questions.yaml"


def entries_of(store: Tree) -> list[Record]:
    holders = [store.root] if isinstance(store.root.value, dict) else store.root.children()
    return [
        entry
        for holder in holders
        for entry in (holder.children("questions") if "questions" in holder or holder is store.root else [holder])
    ]


class Questions:
    """`entries` holds the questions of every agent; `ask` writes to the current agent's file."""

    def __init__(self, ledgers: Ledgers, at: str | None) -> None:
        self._ledgers = ledgers
        self._at = at
        paths = [at] if at else ledgers.of_agents(FILE).values()
        self.entries = [entry for path in paths for entry in entries_of(ledgers.tree("", path))]

    def ask(self, id: str, question: str, *, context: str = "", priority: str = "MEDIUM") -> list[FileOperation]:
        """The operations that add a question, for a `serial` fixer; none if one with this `id` was ever asked."""
        store = self._ledgers.tree(f"agent/{FILE}", self._at)
        if store.faults:
            raise CannotRun(f"the pending questions are unreadable at {store.path}:{store.faults[0].span.line}")
        if any(entry.subject == id for entry in self.entries):
            return []
        # The agent carries out the default action of a question that nobody answers.
        entry = {"id": id, "question": question, "default_action": "no-change", "status": "pending"}
        entry |= {"priority": priority, "created": timestamp(self._ledgers.now)}
        entry |= {"context": context} if context else {}
        if not store.exists:
            return [Create(store.path, f"- {render(entry)}\n")]
        root = store.root
        holder = (
            root if isinstance(root.value, dict) else next((it for it in root.children() if "questions" in it), None)
        )
        return [(holder.at("questions") if holder else root).append(entry)]


@fixture
def questions(ledgers: Ledgers, *, questions_path: str | None = None) -> Questions:
    return Questions(ledgers, questions_path)
