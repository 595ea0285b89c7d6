"""Feedback and project memories that are about the same thing, going by their tags, names and descriptions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from typing import NamedTuple

from evolvelint.formats.secrets import mask
from evolvelint.subjects.memory.files import Memory, MemoryFile, is_regular
from evolvelint.subjects.memory.subject_words import telling_words
from evolvelint.subjects.memory.upkeep import index
from evolvelint.subjects.memory.upkeep.typed import topics_among, type_of

__all__ = ["KNOWLEDGE", "Group", "knowledge_draft", "related_groups"]

KNOWLEDGE = "knowledge"
_LARGEST_GROUP = 12  # a word in more memories than this is the owner's vocabulary, not a subject
_WORDS_PER_FILE = 12
_LONGEST_MEMORY = 3000  # characters; a longer one is a document or a log in its own right


class Group(NamedTuple):
    """`topic` is the tag or the words that the members share."""

    topic: str
    members: Sequence[MemoryFile]


def related_groups(memory: Memory, least: int, by_words: bool = True) -> Iterator[Group]:
    """Each memory joins at most one group: by a tag, else a word of its name, else two words of its description."""
    files = [it for it in topics_among(memory, memory.files) if type_of(it) in ("feedback", "project")]
    if len(files) < least or not (by_words or any(map(_tags, files))):
        return
    taken = _distilled(memory) | {file.path for file in files if len(file.document.text) > _LONGEST_MEMORY}
    names = [telling_words(f"{file.name.removesuffix('.md')} {file.field('name') or ''}") for file in files]
    about = [
        name | telling_words(str(file.field("description") or "")) for file, name in zip(files, names, strict=True)
    ]
    frequency = Counter(chain.from_iterable(about))
    largest = max(_LARGEST_GROUP, least)

    def telling(words: set[str]) -> list[str]:
        return sorted(word for word in words if least <= frequency[word] <= largest)[:_WORDS_PER_FILE]

    pairs = [list(map(" ".join, combinations(telling(words), 2))) for words in about]
    for keys in (list(map(_tags, files)), *((list(map(telling, names)), pairs) if by_words else ())):
        sharing: dict[str, list[MemoryFile]] = {}
        for file, own in zip(files, keys, strict=True):
            for key in own:
                sharing.setdefault(key, []).append(file)
        for key, members in sorted(sharing.items(), key=lambda item: (-len(item[1]), item[0])):
            if len(free := [file for file in members if file.name not in taken and file.path not in taken]) >= least:
                taken.update(file.path for file in free)
                yield Group(key, free)


def knowledge_draft(group: Group, path: str, today: str) -> str:
    """A page that links the memories, for the agent to fill with what they have in common."""
    import frontmatter

    page = MemoryFile(group.members[0].memory, path, "note")
    body = [
        f"# {group.topic}",
        "",
        "These memories share a subject. Write here what they teach together, then remove `status: draft`.",
        "",
        *(index.entry_line(page, member, 300) for member in group.members),
    ]
    description = f"What {len(group.members)} related memories say about {group.topic}"
    post = frontmatter.Post("\n".join(body), name=group.topic, description=description, status="draft", created=today)
    return str(frontmatter.dumps(post, sort_keys=False)) + "\n"


def _distilled(memory: Memory) -> set[str]:
    """The names of the files that a knowledge page links already."""
    workspace = memory.workspace
    paths = {*workspace.walk(KNOWLEDGE), *workspace.walk(memory.path(KNOWLEDGE))}
    pages = [MemoryFile(memory, path, "note") for path in paths if path.endswith(".md") and is_regular(workspace, path)]
    names = (reference.target.rpartition("/")[2] for page in pages for reference in page.references)
    return {name.removesuffix(".md") + ".md" for name in names}


def _tags(file: MemoryFile) -> list[str]:
    tags = file.field("tags") or []
    listed = map(str, tags) if isinstance(tags, list) else re.split("[,，]", str(tags))
    return sorted({mask(tag).strip(" #").casefold() for tag in listed} - {"", "feedback", "project"})
