"""Making an instruction file fit its host's limit, with its standing rules left in it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from datetime import date

from evolvelint.hosts.answers import FileFate
from evolvelint.hosts.loads import memory_limit_of
from evolvelint.model import FileOperation, Skip
from evolvelint.subjects.core.credentials import credentials_in
from evolvelint.subjects.memory.anchors import MovedHeadings
from evolvelint.subjects.memory.compaction import check_is_sound, obstacle, writes_of
from evolvelint.subjects.memory.details import folder_of
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.relinking import relink_moved_text
from evolvelint.subjects.memory.rewrite import Rewrite
from evolvelint.subjects.memory.size import MemorySize
from evolvelint.subjects.memory.topics import move_topics

# With the aim that compaction has, this leaves the file below the warning that it is nearly full.
_ROOM = 0.88


class _InstructionsSize(MemorySize):
    _is_memory = False

    def __init__(self, file: MemoryFile, fate: FileFate, share: float) -> None:
        room = int(fate.limit * share)
        super().__init__(file, None, room if fate.unit == "bytes" else sys.maxsize)
        self.fate = fate
        self.limit = None if fate.unit == "bytes" else memory_limit_of(fate._replace(limit=room))


class Fitting:
    """The plan for one file. Raises `Skip` where the owner must decide."""

    def __init__(self, memory: Memory, fate: FileFate, today: date) -> None:
        file = MemoryFile(memory, fate.path, "note")
        check_is_sound(file)
        if file.document.parsed(credentials_in):
            raise Skip(f"{file.path} holds a credential, which must go first")
        for share in (_ROOM, 1):
            self._rewrite = rewrite = Rewrite(_InstructionsSize(file, fate, share), today)
            relink_moved_text(rewrite)
            move_topics(rewrite)
            MovedHeadings(rewrite).follow_in_file()
            if rewrite.counts and rewrite.fullness() <= 1:
                break
        else:
            raise Skip(f"its standing rules alone are over the limit; {obstacle(rewrite)}")
        self.counts, self.folder = rewrite.counts, folder_of(file.path)

    def operations(self) -> Iterator[FileOperation]:
        return writes_of(self._rewrite)
