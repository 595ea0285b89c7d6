"""Blocks that a file holds twice, word for word and under the same headings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from evolvelint.formats.markdown import Block, Markdown

# Shorter text comes back by chance: "- Done", "**Result:**".
_SHORTEST = {"heading": 30, "item": 30, "paragraph": 80}


class Repeat(NamedTuple):
    """`text[start:end]`, whole lines, says again what starts at `original`. `title` is a section's heading."""

    start: int
    end: int
    original: int
    title: str | None


def find_repeats(markdown: Markdown) -> Iterator[Repeat]:
    """Each later copy of a section, list item or paragraph, in order; none lies inside another.

    The same text under another heading, or in a list with another introduction, says something else.
    """
    text, blocks = markdown.text, markdown.blocks
    ends = {section.start: section.end for section in markdown.sections}
    seen: dict[object, int] = {}
    above: list[Block] = []
    introduction, skip_to = "", 0
    for index, block in enumerate(blocks):
        if block.start < skip_to:
            continue
        end = block.end
        if block.kind == "heading":
            above = [heading for heading in above if heading.level < block.level]
            end, introduction = _content_end(blocks, index, ends[block.start]), ""
        content = text[block.start : end].replace("\r\n", "\n").rstrip()
        whole = end > block.end if block.kind == "heading" else _stands_alone(blocks, index)
        # Dreaming's markers pair up across blocks, so one cannot be taken out alone.
        if (
            whole
            and "openclaw:dreaming:" not in content
            and len(content) >= _SHORTEST.get(block.kind, len(content) + 1)
        ):
            key = (tuple(heading.title for heading in above), introduction if block.kind == "item" else "", content)
            if (original := seen.setdefault(key, block.start)) != block.start:
                yield Repeat(block.start, end, original, block.title if block.kind == "heading" else None)
                skip_to = end
                continue
        if block.kind == "heading":
            above.append(block)
        elif block.kind == "paragraph" or (block.kind == "item" and content.endswith((":", "："))):
            introduction = content


def _content_end(blocks: list[Block], heading: int, section_end: int) -> int:
    """Where a section ends, without the rule that divides it from the next."""
    end, index = blocks[heading].end, heading + 1
    while index < len(blocks) and blocks[index].start < section_end:
        end = end if blocks[index].kind == "rule" else blocks[index].end
        index += 1
    return end


def _stands_alone(blocks: list[Block], index: int) -> bool:
    """Whether no marker sits on the block, and it does not introduce what follows."""
    block = blocks[index]
    if index and blocks[index - 1].kind == "html" and blocks[index - 1].end == block.start:
        return False
    following = blocks[index + 1].kind if index + 1 < len(blocks) else None
    return following not in ("code", "table") and (block.kind, following) != ("paragraph", "item")
