"""Index pages by which an agent finds its way through memory."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.subjects.memory import palace
from evolvelint.subjects.memory.wording import counted


@rule("memory-palace", severity="info", enabled=False)
def palace_pages(memory_palace: palace.Palace) -> Iterator[Finding]:
    """The index pages in `memory/palace/` link what memory holds.

    `timeline.md` lists the dated notes and sections, and `projects.md` and `technology.md` those on their subject.
    For a topic of your own, put a page in the folder, with `keywords` in its frontmatter if its name is not enough,
    or set `topics: {Garden: [compost, seedling]}`.

    The fix adds links, labelled with a date and a heading, between two comments on each page. There it also drops a
    bare link that leads nowhere. Whatever else you write stays, reworded labels included. A note is left out if the
    host distrusts it, or if it is more private than the page. The rule does not run on single files.
    """
    if not memory_palace.memory.is_asked_whole:
        return
    for page in memory_palace.pages.values():
        faults = [f"lacks {counted(len(page.missing), 'link')}"] * bool(page.missing)
        faults += [f"has {counted(len(page.dead), 'dead link')}"] * bool(page.dead)
        paths = sorted({link.path for link in page.missing})
        yield Finding(page.path, f"This index page {' and '.join(faults)}", data={"paths": paths})
