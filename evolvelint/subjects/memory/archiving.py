"""Moving repeats and old entries to the monthly archives, and leaving the digest."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from evolvelint.formats.dreaming_marks import PROMOTED_HEADING, PROMOTION_MARKER
from evolvelint.subjects.memory.already_moved import MovedText
from evolvelint.subjects.memory.digest import Digest, digest_of, read_digest
from evolvelint.subjects.memory.files import numbered, writable_file
from evolvelint.subjects.memory.old_entries import Ageing, OldEntry
from evolvelint.subjects.memory.outline import Part
from evolvelint.subjects.memory.references import link_target
from evolvelint.subjects.memory.repeats import find_repeats
from evolvelint.subjects.memory.rewrite import Range, Rewrite, Splice
from evolvelint.subjects.memory.size import AIM, weight_minus, weight_of
from evolvelint.subjects.memory.upkeep.archive import repeats_file

_LINKS_SHARE, _DIGEST_SHARE = 0.08, 0.05
_EARLIER = "earlier"


def archive_repeats(rewrite: Rewrite) -> None:
    ranges = [(repeat.start, repeat.end) for repeat in find_repeats(rewrite.markdown)]
    ranges = [one for one in ranges if not rewrite.outline.is_kept(*one)]
    if ranges:
        path = repeats_file(rewrite.memory, rewrite.today)
        if new := [one for one in ranges if rewrite.lacks(path, *one)]:
            rewrite.add(path, f"# Repeats from {rewrite.file.name} (archived {rewrite.today})")
        for one in new:
            rewrite.copy(path, [one])
        rewrite.counts["repeated block"] += len(ranges)
        digest = _digest_splice(rewrite, Digest(repeats=len(ranges)), [path], rewrite.outline.top)
        rewrite.apply([*(Splice(*one) for one in ranges), digest])


def archive_old_entries(rewrite: Rewrite, keep_days: int) -> None:
    cutoff = rewrite.today - timedelta(days=min(max(keep_days, 0), (rewrite.today - date.min).days))
    _archive_entries(rewrite, Ageing(rewrite.outline, rewrite.cues, cutoff).old_entries(), "old entry")


def archive_promotions(rewrite: Rewrite) -> None:
    """Where it is dreaming that overfills the file, its oldest promotions go at any age, to spare written text."""
    if PROMOTION_MARKER not in rewrite.text and not re.search(PROMOTED_HEADING, rewrite.text):
        return
    left = list(rewrite.size.weigh(rewrite.text))
    taken = []
    for entry in Ageing(rewrite.outline, rewrite.cues, date.max).old_entries():
        text = rewrite.text[entry.start : entry.end]
        if re.match(PROMOTED_HEADING, text) or (entry.part.kind == "item" and PROMOTION_MARKER in text):
            left = weight_minus(left, text)
            taken.append(entry)
            if rewrite.share(left) <= AIM - _DIGEST_SHARE:
                break
    if rewrite.share(left) <= AIM:
        _archive_entries(rewrite, taken, "promotion")


def _archive_entries(rewrite: Rewrite, entries: list[OldEntry], counted_as: str) -> None:
    if not entries:
        return
    paths = []
    entries.sort(key=lambda entry: (entry.first.replace(day=1), entry.start))
    for month, in_month in groupby(entries, lambda entry: entry.first.replace(day=1)):
        paths.append(path := _archive(rewrite, f"{month:%Y-%m}"))
        held = MovedText(rewrite, path)
        for parent, siblings in groupby(in_month, lambda entry: entry.part.parent):
            if ranges := [one for entry in siblings for one in _lacking(held, entry)]:
                under = f": {trail}" if parent and (trail := parent.trail()) else ""
                rewrite.add(path, f"# From {rewrite.file.name}{under} (archived {rewrite.today})")
                rewrite.copy(path, ranges)
    rewrite.counts[counted_as] += len(entries)
    homes = {rewrite.outline.home(parent) for parent in {entry.part.parent for entry in entries} if parent}
    home = homes.pop() if len(homes) == 1 else rewrite.outline.top
    digest = _digest_splice(rewrite, digest_of(entries, rewrite.markdown), paths, home)
    rewrite.apply([*(Splice(entry.start, entry.end) for entry in entries), digest])


def _archive(rewrite: Rewrite, stem: str) -> str:
    """The archive of this name, or the next one if text cannot be added to that."""
    return writable_file(rewrite.memory.workspace, numbered(f"{rewrite.memory.archive}/{stem}"))


def _lacking(held: MovedText, entry: OldEntry) -> list[Range]:
    ranges = list(held.lacking(entry.part))
    return [(entry.start, entry.end)] if ranges == [(entry.part.start, entry.part.end)] else ranges


def _digest_splice(rewrite: Rewrite, digest: Digest, paths: Sequence[str], home: Part) -> Splice:
    """Extend the file's digest, or start one in `home`."""
    source = rewrite.file.path
    links = tuple((posixpath.basename(path).partition(".")[0], link_target(source, path)) for path in paths)
    digest = digest._replace(links=links)
    start = end = rewrite.outline.end_of_own_text(home)
    for part in rewrite.outline.leaves:
        if part.kind == "digest" and (earlier := read_digest(rewrite.text[part.start : part.tail].rstrip())):
            digest, start, end = earlier.extended(digest), part.start, part.tail
            if rewrite.text[start:end] in rewrite.file.document.text and rewrite.lacks(paths[-1], start, end):
                rewrite.add(paths[-1], f"# The digest in {rewrite.file.name} until {rewrite.today}")
                rewrite.copy(paths[-1], [(start, end)])
            break
    return Splice(start, end, f"{_with_fewer_links(rewrite, digest)}\n")


def _with_fewer_links(rewrite: Rewrite, digest: Digest) -> Digest:
    """Once the links to the months crowd the file, the older ones are listed in the archive instead."""
    months = [link for link in digest.links if link[0] != _EARLIER]
    each = rewrite.share(weight_of("[{}]({}), ".format(*months[0])))
    room = max(int(_LINKS_SHARE / each), 2)
    if len(months) <= room:
        return digest
    path, older = _archive(rewrite, "index"), months[: -room // 2]
    targets = ((label, posixpath.normpath(posixpath.join(rewrite.file.folder, target))) for label, target in older)
    lines = (f"- [{label}]({link_target(path, target)})" for label, target in targets)
    if new := [line for line in lines if not rewrite.holds(path, line)]:
        rewrite.add(path, "\n".join(new))
    kept = {*digest.links, (_EARLIER, link_target(rewrite.file.path, path))} - {*older}
    return digest._replace(links=tuple(sorted(kept)))
