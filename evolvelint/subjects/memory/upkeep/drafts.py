"""The draft that related memories become: a skill where they hold steps, and otherwise a page of knowledge."""

from __future__ import annotations

import re
from collections.abc import Iterator

import frontmatter

from evolvelint.formats.secrets import mask
from evolvelint.model import Append, Create, FileOperation
from evolvelint.subjects.memory.files import MemoryFile
from evolvelint.subjects.memory.references import link_target, relinked
from evolvelint.subjects.memory.upkeep.related import Group
from evolvelint.subjects.memory.wording import shortened

_FEWEST_STEPS = 2
_STEP = (
    r"(?mi)^[ \t]*(?:\d+[.)、]\s|(?:[-*+][ \t]+)?(?:\**how to apply|step \d|run `|then\b|first\b|第.步))|^```(?:ba)?sh"
)
_DESCRIPTION_CHARS = 300


def has_steps(group: Group) -> bool:
    return sum(len(re.findall(_STEP, _body(member, member.path))) for member in group.members) >= _FEWEST_STEPS


def skill_draft(group: Group, path: str, today: str) -> Iterator[FileOperation]:
    """Each memory's text goes in word for word, and names its source, so the draft is as private as each of them."""
    about = "; ".join(dict.fromkeys(map(_summary, group.members)))
    description = shortened(f"Use when working on {group.topic}. Covers: {about}", _DESCRIPTION_CHARS)
    keys = {"name": path.split("/")[-2], "description": description, "status": "draft", "created": today}
    post = frontmatter.Post(f"# {group.topic}")
    post.metadata = {**keys, "disable-model-invocation": True}
    yield Create(path, frontmatter.dumps(post, sort_keys=False, width=1000) + "\n", group.members[0].path)
    for member in group.members:
        source = f"From [{member.name}]({link_target(path, member.path)})."
        yield Append(path, f"\n## {_summary(member)}\n\n{_body(member, path)}\n\n{source}\n", member.path)


def _summary(member: MemoryFile) -> str:
    stated = member.field("description") or member.field("name") or member.name.removesuffix(".md")
    return " ".join(mask(str(stated)).split()).rstrip(".")


def _body(member: MemoryFile, target: str) -> str:
    markdown = member.markdown
    text = relinked(markdown, member.path, target, markdown.start, len(markdown.text))
    return mask(text).replace("\r\n", "\n").strip("\n")
