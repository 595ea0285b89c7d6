"""What a sealed copy holds, as a tar archive, and the same without what was forgotten since."""

from __future__ import annotations

import io
import posixpath
import re
import tarfile
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evolvelint.formats.phrases import Range, Search
from evolvelint.rights import runs
from evolvelint.rights.eraser import Eraser, text_of
from evolvelint.rights.items import Items
from evolvelint.subjects.memory.forgotten import Forgetting

# A "distrusted" file is memory that a host did not trust when it was sealed.
Part = Literal["memory", "distrusted", "backup", "run"]
_PARTS: tuple[Part, ...] = ("memory", "distrusted", "backup", "run")
_IN_RUN = r"\d{1,9}-\d{8}T\d{6}/(?:bytes/)?[^/]+"


class Member(NamedTuple):
    """`path` starts at the workspace, or for a run at the folder of the runs."""

    part: Part
    path: str
    data: bytes
    mode: int = 0o600


class Bundle(NamedTuple):
    """`known` holds the salts of the forgettings that came before the seal."""

    members: list[Member]
    known: frozenset[str]

    def of(self, *parts: Part) -> list[Member]:
        return [member for member in self.members if member.part in parts]

    def runs(self) -> dict[str, runs.Files]:
        found: dict[str, runs.Files] = {}
        for member in self.of("run"):
            id, _, name = member.path.partition("/")
            found.setdefault(id, {})[name] = member.data
        return found

    def packed(self) -> bytes:
        stream, known = io.BytesIO(), {"evolvelint.known": " ".join(sorted(self.known))}
        with tarfile.open(fileobj=stream, mode="w:gz", compresslevel=3, pax_headers=known) as archive:
            for member in self.members:
                info = tarfile.TarInfo(f"{member.part}/{member.path}")
                info.size, info.mode = len(member.data), member.mode
                archive.addfile(info, io.BytesIO(member.data))
        return stream.getvalue()

    def without(self, entries: Sequence[Forgetting]) -> Bundle:
        eraser = Eraser(_Hashed(entries))
        run_eraser, members = runs.RunEraser(eraser), []
        for member in self.of("memory", "distrusted", "backup"):
            if (erased := eraser.erased(member.path, member.data)) is None:
                continue
            if not (erased.changes and member.path.endswith(".md") and Items(text_of(erased.data)).is_bare):
                members.append(member._replace(path=eraser.name_for(member.path), data=erased.data))
        for id, files in self.runs().items():
            members += run_members(id, run_eraser.erased(files) if run_eraser.holds(files) else files)
        return self._replace(members=members)


def run_members(id: str, files: runs.Files) -> list[Member]:
    return [Member("run", f"{id}/{name}", data) for name, data in files.items()]


def unpacked(data: bytes) -> Bundle:
    """Raises `ValueError` for a name that no seal of ours gives, since it could lead anywhere."""
    members = []
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as archive:
        for info in archive:
            name, _, path = info.name.partition("/")
            part = next((it for it in _PARTS if it == name), None)
            is_plain = path == posixpath.normpath(f"/{path}").lstrip("/") and info.isfile()
            content = archive.extractfile(info) if is_plain else None
            if not (part and path and content) or (part == "run" and not re.fullmatch(_IN_RUN, path)):
                raise ValueError(info.name)
            members.append(Member(part, path, content.read(), info.mode & 0o777))
        return Bundle(members, frozenset(archive.pax_headers.get("evolvelint.known", "").split()))


class _Hashed(Search):
    """Finds forgotten text by its hash, as the text itself is kept nowhere."""

    def __init__(self, entries: Sequence[Forgetting]) -> None:
        self._entries = entries

    def spans(self, text: str) -> Iterator[Range]:
        return (span for entry in self._entries for span in entry.phrase_spans(text))
