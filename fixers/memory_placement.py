"""Drafting a page of knowledge from related memories."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from evolvelint import Create, Finding, Operation, Summary, fixer
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep.related import KNOWLEDGE, Group, knowledge_draft


@fixer("memory-sublimate", level=2)
def draft_knowledge(finding: Finding, memory: Memory, now: datetime) -> Iterator[Operation]:
    """Draft a page in knowledge/ that links them."""
    group = Group(finding.data["topic"], [file for path in finding.data["paths"] if (file := memory.file(path))])
    slug = "-".join(re.findall(r"\w+", group.topic))[:60] or "related"
    path = memory.unused_path(f"{KNOWLEDGE}/{slug}", "-")
    yield Create(path, knowledge_draft(group, path, now.date().isoformat()), source=finding.path)
    yield Summary(f"draft {path}, which links them; the memories stay")
