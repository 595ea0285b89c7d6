"""Text that the typed layout keeps out of long-term memory."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.subjects.memory.files import MemoryFile

__all__ = ["misplaced_text"]

_BULLET = r"[ \t>]{0,20}(?:(?:[-*+]|\d{1,3}[.)]) {1,4})?"
_LABEL_END = r"[*_]{0,2} ?[:：]"
# For each kind, how its lines start and how many of them make it more than a mention.
_SIGNS = {
    "tasks": (rf"(?m)^{_BULLET}(?:\[ \] |[*_]{{0,2}}(?:TODO|待办){_LABEL_END})", 1),
    "status": (
        r"(?im)^#{1,6} \W{0,4}(?:(?:project|current) (?:status|progress)|status|progress|项目进度|项目状态|当前进度)"
        rf"\W*$|^{_BULLET}[*_]{{0,2}}(?:project status|status|progress|进度|状态){_LABEL_END}"
        r".{0,40}?(?:\d ?%|in progress|blocked|on track|进行中)",
        1,
    ),
    "conversation": (rf"(?im)^{_BULLET}[*_]{{0,2}}(?:user|human|assistant|ai|agent|claude|用户|助手){_LABEL_END}", 3),
    "git-log": (r"(?m)^[ \t]{0,8}(?:commit [0-9a-f]{7,64}\b|Author: .{0,200}>|Date:   )", 2),
    "git-oneline": (rf"(?m)^{_BULLET}(?=[0-9]{{0,11}}[a-f])(?=[a-f]{{0,11}}[0-9])[0-9a-f]{{7,12}} \S", 3),
}
_DRAWING = "[├└┌]─"  # a map of folders or a diagram has no source to fall out of step with
_QUOTABLE = ("tasks", "status")  # inside code these are a template, not the thing itself


def misplaced_text(file: MemoryFile, code_lines: int) -> Iterator[tuple[str, list[int]]]:
    """Each kind found, "tasks", "status", "conversation", "git-log" or "code", with the offsets of its lines."""
    text, body = file.document.text, file.frontmatter.body_start
    pasted: list[int] = []
    for kind, (pattern, least) in _SIGNS.items():
        if not (matches := list(re.compile(pattern).finditer(text, body))):
            continue
        starts = [it.start() for it in matches if kind not in _QUOTABLE or not file.markdown.in_code(it.end() - 1)]
        one_speaker = kind == "conversation" and len({it[0].casefold() for it in matches}) < 2
        # Two turns are a conversation too, unless they are a list that says who is who.
        exchange = kind == "conversation" and all(it[0][0].isalpha() or it[0].startswith("**") for it in matches)
        if (len(starts) >= least or exchange) and not one_speaker:
            pasted += starts
            yield kind.replace("oneline", "log"), starts
    if "```" in text or "~~~" in text:
        long = [(start, end) for start, end in file.markdown.code if text.count("\n", start, end) > code_lines]
        long = [(start, end) for start, end in long if not re.search(_DRAWING, text[start:end])]
        if starts := [start for start, end in long if not any(start <= offset < end for offset in pasted)]:
            yield "code", starts
