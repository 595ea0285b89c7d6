"""A description that runs on at the margin, with sample dialogues whose lines look like keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from evolvelint.formats import frontmatter_repair
from evolvelint.formats.document import Document
from evolvelint.model import Edit

_SAMPLE_LINE = r"(?m)^(?:</?\w+>|(?i:context|user|assistant|examples?|samples?):)"


class RunOn(NamedTuple):
    """`offset` is the first line at the margin. `edits` make one block of the text, if that gives valid YAML."""

    offset: int
    edits: Sequence[Edit]


def run_on_description(document: Document, keys: Sequence[str]) -> RunOn | None:
    """The description is taken to end at the next of `keys`, or at any lower-case key after the last sample."""
    text, frontmatter = document.text, document.frontmatter
    head = re.compile(r"(?m)^description:[ \t]*+").search(text, frontmatter.start, frontmatter.end)
    if not head:
        return None
    known = re.compile(rf"(?m)^(?:{'|'.join(map(re.escape, keys))})[ \t]*:").search(text, head.end(), frontmatter.end)
    end = known.start() if known else frontmatter.end
    if not (samples := list(re.compile(_SAMPLE_LINE).finditer(text, head.end(), end))):
        return None
    if frontmatter.state == "ok" and not {"user", "assistant"} <= {str(key).lower() for key in frontmatter}:
        return None
    other = re.compile(r"(?m)^[a-z][\w-]*+:").search(text, samples[-1].end(), end)
    written = text[head.end() : other.start() if other else end].rstrip()
    first = re.search(r"\n(?=\S)", written)
    offset = head.end() + (first.end() if first else 0)
    if document.problem or written[0] in "\"'":
        return RunOn(offset, ())
    has_header = re.match(r"[|>][-+]?[ \t]*\r?\n", written)
    margin = re.match(r"[^\n]*\n+( +)", written) if has_header else None
    indent = margin[1] if margin else "  "
    block = re.sub(r"\n(?=[^\r\n])" if not has_header else r"\n(?=\S)", f"\n{indent}", written)
    if not has_header:
        gap = "" if head[0].endswith((" ", "\t")) else " "
        block = f"{gap}|-{block}" if written[0] in "\r\n" else f"{gap}|-{document.newline}{indent}{block}"
    splice = (head.end(), head.end() + len(written), block)
    is_sound = frontmatter_repair.spliced(document, [splice]).frontmatter.state == "ok"
    return RunOn(offset, [Edit(document.path, *splice)] if is_sound else ())
