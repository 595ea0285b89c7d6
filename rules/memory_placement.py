"""What would serve the agent better somewhere else."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Config, Finding, rule
from evolvelint.subjects.memory.files import Memory
from evolvelint.subjects.memory.upkeep import misplaced as misplacement
from evolvelint.subjects.memory.upkeep import related

_ELSEWHERE = {
    "tasks": ("Open tasks go stale in long-term memory", "move them to todos.md"),
    "status": ("A project's status goes stale in long-term memory", "move it to knowledge/"),
    "conversation": ("A pasted conversation crowds long-term memory", "keep the conclusion, and archive the exchange"),
    "git-log": ("A pasted git log repeats what git knows", "keep the reason for the change, and archive the log"),
    "code": ("Pasted code falls out of step with its source", "name the file that holds the code instead"),
}


@rule("memory-sublimate", severity="info")
def related_memories(memory: Memory, config: Config, *, min_related: int = 3) -> Iterator[Finding]:
    """Three or more feedback or project memories are about the same thing.

    Together they may teach something that none says alone. Memories are related by a tag, and `min_related` sets how
    many it takes. Select the rule by name or set its option, and a word in their names or two in their descriptions
    relate them too; most such groups are chance. A memory of over 3,000 characters is a document, and joins no group.

    Where they hold steps, the fix drafts a skill from their own words in `knowledge/NAME/`, which no host loads until
    you move it among your skills. Otherwise it drafts a page there that links them. The memories stay as they are, and
    one that a draft links is not proposed again. The rule does not run on single files.
    """
    if not memory.is_asked_whole:
        return
    by_words = "memory-sublimate" in (*config.select, *config.rules)
    for group in related.related_groups(memory, max(min_related, 2), by_words):
        paths = [member.path for member in group.members]
        yield Finding(
            group.members[0],
            f"{len(paths):,} related memories could become one page of knowledge",
            data={"paths": paths, "topic": group.topic},
            details=["with: " + ", ".join(paths[1:6]) + (f", and {len(paths) - 6:,} more" if paths[6:] else "")],
        )


@rule("memory-misplaced", severity="info")
def misplaced(memory: Memory, *, code_lines: int = 5) -> Iterator[Finding]:
    """In the typed layout, long-term memory holds open tasks, project status, or a pasted conversation, code or log.

    That layout keeps tasks in `todos.md` and status in `knowledge/`, and leaves out what the code or git can tell.
    A code block counts from `code_lines` lines on. Only MEMORY.md and typed memories are checked. Where the text
    belongs is a judgement, so nothing is moved.
    """
    if not memory.typed_layout:
        return
    for file in memory.asked_about:
        if file.kind in ("main", "typed"):
            for kind, starts in misplacement.misplaced_text(file, code_lines):
                message, proposal = _ELSEWHERE[kind]
                data = {"kind": kind, "lines": [file.document.line_at(start) for start in starts]}
                yield Finding(file.document.span_at(starts[0]), message, subject=kind, data=data, proposal=proposal)
