"""Bringing a page of the memory palace up to date."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from evolvelint import Append, Create, Edit, Finding, Operation, Summary, fixer
from evolvelint.subjects.memory.palace import END, START, Palace
from evolvelint.subjects.memory.wording import counted


@fixer("memory-palace", level=1)
def update_page(finding: Finding, memory_palace: Palace) -> Iterator[Operation]:
    """Add the links."""
    if not (page := memory_palace.pages.get(finding.path)):
        return
    document, added = memory_palace.workspace.read(page.path), [page.line_for(link) for link in page.missing]
    if not document.exists:
        yield Create(page.path, f"# {page.title}\n\n{START}\n{''.join(added)}{END}\n", page.like)
    elif not (block := memory_palace.block(page.path)):
        yield Append(page.path, f"\n{START}\n{''.join(added)}{END}\n")
    else:
        yield from (Edit(page.path, at, at, text) for at, text in _in_order(document.text, *block, added).items())
        yield from (Edit(page.path, start, end, "") for start, end in page.dead)
    changes = [f"add {counted(len(added), 'link')}"] * bool(added)
    yield Summary(" and ".join(changes + [f"drop {counted(len(page.dead), 'dead link')}"] * bool(page.dead)))


def _in_order(text: str, start: int, end: int, added: list[str]) -> dict[int, str]:
    """What to insert where: each line before the first link that sorts after it, which keeps dates in order."""
    lines = text[start:end].split("\n")
    offsets = accumulate((len(line) + 1 for line in lines), initial=start)
    links = [(line, at) for line, at in zip(lines, offsets, strict=False) if line.startswith("- [")]
    greatest = list(accumulate((line for line, _ in links), max))
    places, found = [*(at for _, at in links), end], dict[int, list[str]]()
    for line in added:
        found.setdefault(places[bisect_right(greatest, line)], []).append(line)
    return {at: "".join(group) for at, group in found.items()}
