"""Drafting a skill or a page of knowledge from related memories."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime

from evolvelint import Create, Finding, Operation, Summary, fixer
from evolvelint.subjects.memory.files import Memory, numbered
from evolvelint.subjects.memory.upkeep import drafts
from evolvelint.subjects.memory.upkeep.related import KNOWLEDGE, Group, knowledge_draft


@fixer("memory-sublimate", level=2)
def draft_knowledge(finding: Finding, memory: Memory, now: datetime) -> Iterator[Operation]:
    """Draft a skill from their steps, or else a page that links them, in knowledge/."""
    group = Group(finding.data["topic"], [file for path in finding.data["paths"] if (file := memory.file(path))])
    slug = "-".join(re.findall(r"\w+", group.topic))[:60] or "related"
    if drafts.has_steps(group):
        folders = (it.removesuffix(".md") for it in numbered(f"{KNOWLEDGE}/{slug.replace('_', '-')}", "-"))
        path = next(f"{folder}/SKILL.md" for folder in folders if not memory.workspace.exists(folder))
        yield from drafts.skill_draft(group, path, now.date().isoformat())
        yield Summary(f"draft the skill {path} from their own steps; the memories stay")
        return
    path = memory.unused_path(f"{KNOWLEDGE}/{slug}", "-")
    yield Create(path, knowledge_draft(group, path, now.date().isoformat()), source=finding.path)
    yield Summary(f"draft {path}, which links them; the memories stay")
