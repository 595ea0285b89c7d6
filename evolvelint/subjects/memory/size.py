"""How large a MEMORY.md is, against each limit that applies to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evolvelint import portable
from evolvelint.engine.declarations import fixture
from evolvelint.formats.document import utf16_units
from evolvelint.hosts.base import FileFate, Host, MemoryLimit
from evolvelint.hosts.losses import describe_headings, describe_lines, lost_headings
from evolvelint.model import Span
from evolvelint.subjects.memory.files import Memory, MemoryFile

__all__ = ["Gauge", "MemorySize", "describe_headings", "describe_lines", "lost_headings"]

# Compaction shrinks a file to AIM of its limit, and tries not to leave it smaller than FLOOR.
AIM, FLOOR = 0.9, 0.6
MEGABYTE = 1 << 20
# If other files leave less than this share of a shared budget, they should shrink, and MEMORY.md should not.
_LEAST_ROOM = 0.25

Weight = tuple[int, int, int]  # characters, lines and bytes


class Gauge(NamedTuple):
    size: int
    limit: int
    unit: str

    @property
    def share(self) -> float:
        return self.size / max(self.limit, 1)


class MemorySize:
    """One MEMORY.md and the host that loads it, if one does. `fate` is what that host makes of it."""

    _is_memory = True  # and not an instruction file

    def __init__(self, file: MemoryFile, host: Host | None, threshold: int) -> None:
        self.file = file
        self.host = host
        self.threshold = threshold
        self.limit: MemoryLimit | None = host.memory_limit() if host else None
        self.fate: FileFate | None = next((it for it in host.files() if it.path == file.path), None) if host else None

    @property
    def span(self) -> Span:
        return self.file.span

    @property
    def is_refused(self) -> bool:
        """Whether the host will not read a file of so many bytes."""
        return bool(self.fate and self.fate.cause == "too-large")

    @property
    def bytes(self) -> Gauge:
        return Gauge(len(self.file.document.data), self.threshold, "bytes")

    @property
    def loaded(self) -> Gauge | None:
        """The file against the host's limit that it comes closest to."""
        if not self.limit:
            return None
        size, lines = self.limit.measure(self.file.document.text)
        gauges = [Gauge(size, self.limit.size, "characters")]
        gauges += [Gauge(lines, self.limit.lines, "lines")] if self.limit.lines else []
        return max(gauges, key=lambda gauge: gauge.share)

    @property
    def is_over(self) -> bool:
        return self.is_refused or self.bytes.share > 1 or bool((loaded := self.loaded) and loaded.share > 1)

    @property
    def is_nearly_full(self) -> bool:
        """Whether it is over what compaction aims at."""
        return bool((loaded := self.loaded) and loaded.share > AIM)

    def weigh(self, text: str) -> Weight:
        """A whole text, as the host counts it."""
        size, lines, data = weight_of(text)
        return (*self.limit.measure(text), data) if self.limit else (size, lines, data)

    def capacity(self) -> tuple[float, float, float]:
        """The weight that a compacted file must stay under."""
        data = self.threshold
        if self.limit and self.limit.file_bytes:
            data = min(data, self.limit.file_bytes)
        if not (limit := self.limit):
            return float("inf"), float("inf"), max(data, 1)
        size = limit.room if limit.room >= limit.size * _LEAST_ROOM else limit.size
        return max(size, 1), limit.lines or float("inf"), max(data, 1)


def weight_minus(total: Sequence[int], text: str) -> list[int]:
    """What is left of a weight when this text goes."""
    return [whole - part for whole, part in zip(total, weight_of(text), strict=True)]


def weight_plus(first: Sequence[int], second: Sequence[int]) -> list[int]:
    return [one + other for one, other in zip(first, second, strict=True)]


def weight_of(text: str) -> Weight:
    return utf16_units(text), text.count("\n"), len(text) if text.isascii() else len(text.encode())


@fixture
def memory_sizes(memory: Memory, hosts: Sequence[Host], *, threshold_mb: float = 2) -> dict[str, MemorySize]:
    """Each MEMORY.md, or other memory file of a host, that can be read, by its path, with its limits."""
    # Size is beside the point for a file that its host leaves out as untrusted.
    untrusted = {fate.path for host in hosts for fate in host.files() if fate.cause == "untrusted"}
    loaders = {limit.path: host for host in reversed(hosts) if (limit := host.memory_limit())}
    named = [
        path for path in loaders if memory.workspace.is_file(path) and not path.startswith((*portable.ROOTS, "../"))
    ]
    files = {path: MemoryFile(memory, path, "main") for path in named} | {file.path: file for file in memory.mains}
    return {
        file.path: MemorySize(file, loaders.get(file.path), int(threshold_mb * MEGABYTE))
        for file in files.values()
        if memory.workspace.in_scope(file.path) and file.document.readable and file.path not in untrusted
    }
