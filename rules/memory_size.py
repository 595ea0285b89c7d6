"""Whether all of MEMORY.md reaches the agent."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from evolvelint import Finding, Host, Span, rule
from evolvelint.hosts.losses import has_lone_cr
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.size import Gauge, MemorySize, describe_headings, describe_lines, lost_headings

_BY_HAND = "move sections that are seldom needed to files of their own, and leave a link to each"


@rule("memory-size", severity="error")
def memory_size(memory: Memory, memory_sizes: Mapping[str, MemorySize], hosts: Sequence[Host]) -> Iterator[Finding]:
    """MEMORY.md is small enough for its host to load all of it.

    OpenClaw cuts the middle out of a file over `bootstrap_max_chars`, and refuses one over `bootstrap_file_bytes`.
    Claude Code cuts the end after `memory_lines` or `memory_chars`. Either is an error, with the lines that are lost.

    It is a warning when the file has passed 90% of its limit, when it is over `threshold_mb`, when dreaming is in
    use and text that it cannot evict is over `promotion_max_chars`, and when dreaming's recall store nears 16 MiB.

    The fix applies to a file over its limit or over `threshold_mb`. It saves a backup, archives exact repeats and
    dated entries older than `keep_days`, and then, unless `move_topics` is false, archives dreaming's surplus
    promotions and moves sections to files of their own. Every line stays reachable by links from MEMORY.md.
    """
    warnings = {finding.path: finding for host in reversed(hosts) for finding in host.memory_warnings()}
    for path, size in memory_sizes.items():
        if finding := _over_the_limit(size) or _over_the_threshold(size) or warnings.get(path) or _nearly_full(size):
            yield finding
    mains = {file.path for file in memory.mains}
    yield from (finding for path, finding in warnings.items() if path not in mains)


def _over_the_limit(size: MemorySize) -> Finding | None:
    host, fate, loaded = size.host, size.fate, size.loaded
    if not (host and fate and loaded):
        return None
    lost = fate.lost_lines
    if size.is_refused:
        message = f"None of this file reaches the agent: {fate.reason}, so {host.title} refuses it"
    elif loaded.share > 1 and lost and fate.status != "unreadable":
        verb = "reaches" if lost == ((lost[0][0],) * 2,) else "reach"
        amount = f"{loaded.size:,} {loaded.unit}, and {host.title} loads {_room(size, loaded):,}"
        message = f"{describe_lines(lost)} never {verb} the agent: {amount}"
    else:
        return None
    headings = [] if size.is_refused else lost_headings(size.file.document, lost)
    return Finding(
        size.span if size.is_refused else Span(fate.path, lost[0][0], 1, lost[-1][1]),
        message,
        hosts=[host.name],
        data={**_data(loaded, fate.cause or "size"), "lost_lines": [*map(list, lost)], "lost_headings": headings[:100]},
        details=[
            *([f"lost: {describe_headings(headings)}"] if headings else []),
            *(["a lone CR is not counted as a line end; convert them to LF"] * has_lone_cr(size.file.document.text)),
            *([fate.reason] if fate.cause == "shared" and fate.reason else []),
        ],
        proposal=_BY_HAND,
    )


def _room(size: MemorySize, loaded: Gauge) -> int:
    return size.fate.limit if size.fate and size.fate.cause == "shared" else loaded.limit


def _over_the_threshold(size: MemorySize) -> Finding | None:
    if (gauge := size.bytes).share <= 1:
        return None
    message = f"This file is {gauge.size:,} bytes, over the {gauge.limit:,} that `threshold_mb` allows"
    return Finding(size, message, severity="warning", data=_data(gauge, "threshold"), proposal=_BY_HAND)


def _nearly_full(size: MemorySize) -> Finding | None:
    if size.fate and size.fate.status == "unreadable":
        return None
    if not size.host or not (loaded := size.loaded) or not size.is_nearly_full:
        return None
    return Finding(
        size,
        f"This file will soon lose lines: {loaded.size:,} {loaded.unit}, and {size.host.title} loads {loaded.limit:,}",
        severity="warning",
        hosts=[size.host.name],
        data=_data(loaded, "near"),
        proposal=_BY_HAND,
    )


def _data(gauge: Gauge, cause: str) -> dict[str, object]:
    return {"cause": cause, **gauge._asdict()}
