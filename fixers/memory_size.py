"""Compacting MEMORY.md."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from evolvelint import Finding, Operation, Skip, Summary, fixer
from evolvelint.subjects.memory import compaction as memory_compaction
from evolvelint.subjects.memory.size import MemorySize
from evolvelint.subjects.memory.wording import counted

_STEPS = {
    "take out": ("already moved block",),
    "archive": ("repeated block", "old entry", "promotion"),
    "move": ("section", "entry", "pointer"),
}


@fixer("memory-size", level=1)
def compact(
    finding: Finding,
    memory_sizes: Mapping[str, MemorySize],
    now: datetime,
    *,
    keep_days: int = 30,
    move_topics: bool = True,
    pin: Sequence[str] = (),
) -> Iterator[Operation]:
    """Compact the file, leaving links to all that moves."""
    size = memory_sizes.get(finding.path)
    if not size or not size.is_over:
        return
    compaction = memory_compaction.Compaction(size, now, keep_days=keep_days, move_topics=move_topics, pin=pin)
    if not compaction.counts:
        rest = (
            f"what cannot move is over the limit by itself; {compaction._obstacle}"
            if move_topics
            else "`move_topics` is off"
        )
        raise Skip(f"nothing is repeated, no entry older than {keep_days} days is safe to archive, and {rest}")
    yield from compaction.operations()
    result = _sizes(size, compaction.text) + (
        "" if compaction.fits else f", still over the limit; {compaction._obstacle}"
    )
    yield Summary(f"{_steps(compaction.counts)}, leaving links: {result}")


def _steps(counts: Mapping[str, int]) -> str:
    steps = []
    for verb, kinds in _STEPS.items():
        if things := [counted(counts[kind], kind) for kind in kinds if kind in counts]:
            steps.append(f"{verb} {' and '.join(things)}")
    return ", then ".join(steps)


def _sizes(size: MemorySize, text: str) -> str:
    """Before and after, in the unit of the limit that was passed."""
    unit = size.loaded.unit if size.loaded and size.loaded.share > 1 else "bytes"
    index = ("characters", "lines", "bytes").index(unit)
    before, after = (size.weigh(one)[index] for one in (size.file.document.text, text))
    change = f"{min(abs(before - after) / max(before, 1), 0.999):.{1 if after * 100 < before else 0}%}"
    return f"{before:,} to {after:,} {unit}, {change} {'smaller' if after <= before else 'larger'}"
