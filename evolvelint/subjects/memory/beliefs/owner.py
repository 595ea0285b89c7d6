"""What the agent holds about its owner."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from evolvelint.formats import phrases
from evolvelint.subjects.agent_files import paths_of, projects
from evolvelint.subjects.memory.beliefs.statements import Statement, profile_paths, statements_of
from evolvelint.subjects.memory.details import with_details
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.typed import type_of

OWNER = r"(?:(?:the|my|our|your) )?(?:user|owner|human|boss)|用户|用戶|使用者|主人|老板|老闆|老大"
_NAME = re.compile(
    r"(?i)(?:(?:full |preferred )?name|what to call them|call (?:me|them)|姓名|名字|称呼|稱呼)\s*[:：]\s*(.+)"
)
_PERSONAL = (
    r"preferences?|profile|personal(?: \w+)?|family|health|habits|likes|dislikes|communication style|about me"
    r"|偏好|喜好|个人\w*|個人\w*|家庭\w*|家人|健康\w*|习惯|習慣"
)
_PLACEHOLDER = r"[^:：]*[:：]\s*(?:[-—–?]|tbd|unknown)?|(?:[^:：]*[:：]\s*)?_?[(（][^()（）]*[)）]_?|_.*_"
# The closing words of the template that USER.md starts as.
_TEMPLATE = ("The more you know, the better",)
_WORDS_IN_TITLE = 5


class Owner:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    @cached_property
    def files(self) -> list[str]:
        """The files that are about the owner from top to bottom."""
        typed = (file.path for file in self.memory.files if file.kind == "typed" and type_of(file) == "user")
        return [*with_details(self.memory.workspace, profile_paths(self.memory)), *typed]

    @cached_property
    def called(self) -> str:
        """A pattern for the folded words that mean the owner: "the user", and each name that the profile gives."""
        names: set[str] = set()
        for path in (it for it in self.files if not it.startswith("users/")):
            labelled = [(it.headings, found[1]) for it in self.statements(path) if (found := _NAME.match(it.text))]
            # Names under several headings are those of several people.
            for _, value in labelled if len({headings for headings, _ in labelled}) == 1 else ():
                parts = re.split(r"\s*(?:[(),/|、-] |[(),/|、]|goes by)\s*", phrases.folded(value).partition(" | ")[0])
                names.update(name for part in parts[:2] for name in (part, part.partition(" ")[0]) if parts[0])
        known = sorted((name for name in names if 1 < len(name) < 40 and name[0].isalpha()), key=len, reverse=True)
        return "|".join([OWNER, *map(re.escape, known)])

    def statements(self, path: str) -> list[Statement]:
        return self.memory.workspace.read(path).parsed(statements_of)

    def profile(self) -> Iterator[Statement]:
        """The profile files, what the owner has told the agent to do, and the rest of long-term memory on them."""
        feedback = [file for file in self.memory.files if file.kind == "typed" and type_of(file) == "feedback"]
        for path in self.files:
            yield from filter(_says_something, self._own_lines(path))
        for file in feedback:
            yield from self._gist(file)
        yield from self._in_project_instructions()
        told = {*self.files, *(file.path for file in feedback)}
        for file in self.memory.files:
            if file.path not in told and (file.kind in ("main", "typed") or file.folder == self.memory.topics):
                yield from (it for it in self._own_lines(file.path) if _says_something(it) and self._is_about(it))

    def _in_project_instructions(self) -> Iterator[Statement]:
        """A coding agent has no USER.md, and is told about its owner beside the project's rules."""
        workspace = self.memory.workspace
        kinds = [kind for kind in projects(workspace._registered_kinds) if kind.name in workspace.kinds]
        for path in filter(workspace.is_file, paths_of(kinds, "instructions")):
            yield from (it for it in self._own_lines(path) if self._is_about(it._replace(text="")))

    def _own_lines(self, path: str) -> Iterator[Statement]:
        """Without the lines that only point at another file."""
        return (
            it
            for it in self.statements(path)
            if not re.match(r"(?:Moved: )?\[[^\]]*\]\(|Archived: |Moved from ", it.text)
        )

    def _gist(self, file: MemoryFile) -> Iterator[Statement]:
        if description := file.field("description"):
            yield Statement(file.path, file.field_span("description").line, str(description), (), (), "")
        else:
            yield from self.statements(file.path)[:1]

    def _is_about(self, statement: Statement) -> bool:
        named = rf"(?<![a-z])(?:{self.called})(?![a-z])"
        for title in (*statement.headings, *statement.parents):
            words = phrases.words(re.split("[(（]", title)[0])
            short = " ".join(re.findall(r"\w+", phrases.folded(re.split("[(（]", title)[0])))
            is_named = re.fullmatch(rf"(?:about |who is |关于|關於)?{named}(?: s)? ?\w{{0,12}}", short)
            if len(words) <= 2 * _WORDS_IN_TITLE and (is_named or re.fullmatch(rf"(?:\w+ )?(?:{_PERSONAL})", short)):
                return True
        return bool(re.match(rf"\W*{named}", phrases.folded(statement.text)))


def _says_something(statement: Statement) -> bool:
    text = statement.text
    return not re.fullmatch(_PLACEHOLDER, text, re.IGNORECASE) and not text.startswith(_TEMPLATE)
