"""The one paragraph that stands for all that was archived. Every word of its topics and tags is the text's own."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evolvelint.formats.dates import find_dates
from evolvelint.formats.markdown import Markdown
from evolvelint.formats.secrets import mask
from evolvelint.subjects.memory.old_entries import OldEntry
from evolvelint.subjects.memory.outline import DIGEST_LEAD
from evolvelint.subjects.memory.wording import shortened

_TOPICS, _TAGS, _TOPIC_CHARS = 6, 6, 36
_SAMPLE = 500  # entries read for topics, and characters read of each
_DAY = r"\d{4}-\d\d-\d\d"
_SHAPE = (
    rf"{re.escape(DIGEST_LEAD)}(?:(\d{{1,9}}) entr(?:y|ies), ({_DAY})(?: to ({_DAY}))?\. )?"
    r"(?:(\d{1,9}) repeated blocks?\. )?(?:Topics: (.+?)\. )??(?:Tags: (#\S+(?: #\S+)*)\. )?Full text: (.+)\."
)
_FILLER = (
    "about after again also been before being could does done each from have into just made more most much only other "
    "over same some than that their them then there these they this today very were what when which while will with "
    "would yesterday tomorrow"
)


class Digest(NamedTuple):
    """`links` holds each archive's label and target, as written."""

    entries: int = 0
    first: str = ""
    last: str = ""
    repeats: int = 0
    topics: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        period = self.first if self.first == self.last else f"{self.first} to {self.last}"
        sentences = [
            self.entries and f"{self.entries} {'entry' if self.entries == 1 else 'entries'}, {period}",
            self.repeats and f"{self.repeats} repeated block{'s' * (self.repeats > 1)}",
            self.topics and "Topics: " + "; ".join(self.topics),
            self.tags and "Tags: " + " ".join(self.tags),
            "Full text: " + ", ".join(f"[{label}]({target})" for label, target in self.links),
        ]
        return DIGEST_LEAD + " ".join(f"{sentence}." for sentence in sentences if sentence)

    def extended(self, later: Digest) -> Digest:
        return Digest(
            self.entries + later.entries,
            min(filter(None, (self.first, later.first)), default=""),
            max(self.last, later.last),
            self.repeats + later.repeats,
            _blend(self.topics, later.topics, _TOPICS),
            _blend(self.tags, later.tags, _TAGS),
            tuple(sorted({*self.links, *later.links})),
        )


def read_digest(line: str) -> Digest | None:
    """None if someone has edited it, since writing it afresh would lose their words."""
    if not (found := re.fullmatch(_SHAPE, line[:20_000])):
        return None
    entries, first, last, repeats, topics, tags, links = found.groups("")
    digest = Digest(
        int(entries or 0),
        first,
        last or first,
        int(repeats or 0),
        tuple(topics.split("; ")) if topics else (),
        tuple(tags.split()),
        tuple(re.findall(r"\[([^\[\]]*)\]\(([^()]*)\)", links)),
    )
    return digest if str(digest) == line else None


def digest_of(entries: Sequence[OldEntry], markdown: Markdown) -> Digest:
    text = markdown.text
    sample = entries[:: len(entries) // _SAMPLE + 1]
    bodies = [mask(text[entry.start : entry.end])[:_SAMPLE] for entry in sample]
    named = [_topic(entry, body) for entry, body in zip(sample, bodies, strict=True)]
    headings = [plain(parent.title) for entry in sample if (parent := entry.part.parent) and parent.kind == "section"]
    topics = _commonest(named, _TOPICS) or (*_commonest(headings, 2), *_common_words(bodies))[:_TOPICS]
    tag = re.compile(r"(?<!\S)(#(?![\da-fA-F]{6}\b)[^\W\d][\w/-]{0,29}(?<![/-]))\S*")
    found = (it for entry in sample for it in tag.finditer(text, entry.start, entry.end))
    tags = _commonest((it[1] for it in found if not markdown.in_code(it.start()) and mask(it[0]) == it[0]), _TAGS)
    first, last = min(entry.first for entry in entries), max(entry.last for entry in entries)
    return Digest(len(entries), str(first), str(last), 0, topics, tags)


def plain(title: str, longest: int = _TOPIC_CHARS) -> str:
    """A title without its dates, times, asides and markup."""
    title = mask(title)[:300]
    for dated in reversed(list(find_dates(title))):
        title = f"{title[: dated.start]} {title[dated.end :]}"
    title = re.sub(r"[(（][^()（）]*[)）]|(?<!\d)\d\d?:\d\d(?::\d\d)?|[\[\]【】<>`*;|\\#]", " ", title)
    return shortened(re.sub(r"^[\W_]+|[\W_]+$", "", " ".join(title.split())), longest)


def _topic(entry: OldEntry, body: str) -> str:
    names = [entry.part.title, *re.findall(r"(?m)^#+ (.+)", body), *re.findall(r"\*\*([^*\n]+)\*\*(?![:：])", body)]
    return next((name for name in map(plain, names) if len(name) > 1 and not name[0].isdigit()), "")


def _common_words(bodies: Sequence[str]) -> list[str]:
    words = (word for body in bodies for word in dict.fromkeys(re.findall(r"(?<!\S)[A-Za-z][a-z]{3,}(?![\w-])", body)))
    filler = set(_FILLER.split())
    counts = Counter(word for word in words if word.lower() not in filler)
    return [word for word, count in counts.most_common(_TOPICS) if count > 1]


def _commonest(names: Iterable[str], most: int) -> tuple[str, ...]:
    return tuple(name for name, _ in Counter(filter(None, names)).most_common(most))


def _blend(earlier: Sequence[str], later: Sequence[str], most: int) -> tuple[str, ...]:
    """Take half from the old list and half from the new, so that the digest does not grow."""
    return tuple(dict.fromkeys([*earlier[: most // 2], *later, *earlier]))[:most]
