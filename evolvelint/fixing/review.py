"""Whether planned fixes do harm: break a parse, add an error, or stop a host from loading something."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evolvelint.engine.lint import Pass
from evolvelint.fixing.draft import Draft
from evolvelint.fixing.fix import Fix
from evolvelint.formats.document import Document
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.yaml_tree import parse_yaml
from evolvelint.hosts.base import Host, Load
from evolvelint.hosts.loads import of_skills
from evolvelint.subjects.core import kept_credentials
from evolvelint.subjects.skills.put_away import SWITCHED_OFF, put_away_in


class Harm(NamedTuple):
    path: str
    reason: str
    rule: str = ""  # the rule whose error it is, if any


class Review(NamedTuple):
    harms: list[Harm]
    opened: set[str]  # files that rules or hosts could not see into before: an error there is uncovered, not added


def review(before: Pass, after: Pass, draft: Draft, fixes: Sequence[Fix]) -> Review:
    found = []
    opened = {path for _, path in draft.moves()}
    for path, new in draft.rewritten().items():
        if (old := draft.before(path)) is not None:
            was, now = _faults(old), _faults(new)
            if now > was:
                found.append(Harm(path, f"it would leave {path} unparsable"))
            elif now < was or (path.endswith(".md") and old.frontmatter.state != new.frontmatter.state):
                opened.add(path)
    found += _credentials_brought_back(draft)
    skill_files = [path for path in draft.layers if path.rpartition("/")[2].lower() == "skill.md"]
    renamed = dict(draft.moves())
    # Someone approves each L2 fix, so only such a fix may mean to stop a skill.
    approved = {path for fix in fixes if fix.level >= 2 for path in fix.paths}
    switched_off = approved & {new for old, new in renamed.items() if new == old + SWITCHED_OFF}
    for old_host, new_host in zip(before.fixtures.get("hosts"), after.fixtures.get("hosts"), strict=False):
        try:
            loaded, loading = _loads(old_host, skill_files), _loads(new_host, skill_files)
        except Exception as error:
            registry = before.session.registry
            registry.plugins.blame(registry.offered("host", old_host.name).plugin.name, error)
            old_host._fault = error
        if old_host._fault or new_host._fault:
            return Review([Harm(path, "a host model crashed on the result") for path in draft.layers], opened)
        loaded = [load._replace(path=renamed.get(load.path, load.path)) for load in loaded]
        # A file that gains `paths` goes on loading, as a rule.
        scoped = {load.path for load in _lost(loading, loaded) if load.kind == "rule"}
        stopped = (load for load in _lost(loaded, loading) if load.path not in switched_off and load.path not in scoped)
        found += [_stopped(load, new_host.title) for load in stopped]
        found += _revived(after, _lost(loading, loaded))
        opened |= {load.path for load in _lost(loading, loaded) if load.kind != "file"}
    return Review(found + list(_added_errors(before, after, fixes, opened)), opened)


def _credentials_brought_back(draft: Draft) -> Iterator[Harm]:
    """One that was moved out must not return from git, a backup or the journal. It may move with its line."""
    if not (kept := kept_credentials.kept_in(draft.base)):
        return
    texts = {path: new.text for path, new in draft.rewritten().items() if path not in kept.values()}
    earlier = (old.text for path in texts if (old := draft.before(path)))
    there = {match[0] for text in earlier for match in kept_credentials.places_of(kept, text)}
    for path, text in texts.items():
        for value in {match[0] for match in kept_credentials.places_of(kept, text)} - there:
            yield Harm(path, f"it would write the credential that is kept in {kept[value]} into {path}")


def _revived(after: Pass, started: Iterable[Load]) -> Iterator[Harm]:
    for load in started:
        if load.kind == "skill" and put_away_in(after.workspace, load.path):
            yield Harm(load.path, f"{load.path} was put away, and would load again")


def _faults(document: Document) -> int:
    suffix = document.path.rpartition(".")[2].lower()
    if document.problem:
        return len(document.data)
    if suffix == "md":
        return int(document.frontmatter.state in ("invalid", "unclosed"))
    if suffix in ("yaml", "yml"):
        tree = parse_yaml(document.text)
        return len(document.data) if tree.error else len(tree.duplicates)
    if suffix == "jsonl":
        return sum(parse_json(line).problem is not None for line in document.text.split("\n") if line.strip())
    return int(suffix == "json" and parse_json(document.text).problem is not None)


def _loads(host: Host, changed_skills: Sequence[str]) -> list[Load]:
    """What reaches the agent. Skills are read only if one has changed, and outside the roots only those."""
    workspace = host.workspace
    host._without_skills = not changed_skills or workspace.kinds == {"collection"}
    try:
        loads = list(host.loads())
    finally:
        host._without_skills = False
    placed = {load.path for load in loads if load.kind == "skill"}
    loose = [path for path in changed_skills if path not in placed and workspace.exists(path)]
    loads += of_skills([host.read_skill(workspace.read(path)) for path in loose], None)
    # How much of a file has room is for the rules on its size to say, and its trust has a check of its own.
    return [it for it in loads if it.arrives or (it.kind == "file" and it.cause in ("shared", "untrusted"))]


def _lost(old: Sequence[Load], new: Sequence[Load]) -> Iterator[Load]:
    """Those of `old` that `new` lacks or cuts. A file's only thing of a kind stays itself under another name."""
    counts = [Counter((it.kind, it.path) for it in loads) for loads in (old, new)]

    def key(load: Load) -> tuple[str, str, str | None]:
        is_alone = all(count[load.kind, load.path] <= 1 for count in counts)
        return load.kind, load.path, None if is_alone else load.name

    def is_whole(load: Load) -> bool:
        return load.fate == "loaded" or load.kind == "file"

    whole, cut = Counter(key(it) for it in new if is_whole(it)), Counter(key(it) for it in new if not is_whole(it))
    for load in sorted(old, key=lambda it: (not is_whole(it), it.path)):
        left = cut if not is_whole(load) and cut[key(load)] else whole
        left[key(load)] -= 1
        if left[key(load)] < 0:
            yield load


def _stopped(load: Load, title: str) -> Harm:
    is_part = load.name and load.kind not in ("file", "skill")
    what = f'the {load.kind} "{load.name}" of {load.path}' if is_part else load.path
    return Harm(load.path, f"{what} would stop loading in {title}")


def _added_errors(before: Pass, after: Pass, fixes: Sequence[Fix], opened: set[str]) -> Iterator[Harm]:
    old, new = (Counter((it.rule, it.path) for it in one.findings if it.severity == "error") for one in (before, after))
    added = new - old
    if not added:
        return
    unjudged = {(skip.rule, skip.path) for skip in before.skipped}
    neighbours: dict[str, set[str]] = {}
    for fix in fixes:
        related = {*fix.paths, *filter(None, (getattr(operation, "source", None) for operation in fix.operations))}
        for path in fix.paths:
            neighbours.setdefault(path, set()).update(related - {path})
    all_open_something = all(opened.intersection(fix.paths) for fix in fixes)
    for rule, path in added:
        moved = any(old[rule, other] for other in neighbours.get(path, ()))
        uncovered = path in opened or (rule, path) in unjudged or (path not in neighbours and all_open_something)
        # A host could make nothing of the file in its old encoding, so what is wrong with its text was there before.
        uncovered |= bool(path) and _is_saved_anew(before, after, path)
        if not moved and not uncovered:
            yield Harm(path, f"it would add a {rule} error in {path}", rule)


def _is_saved_anew(before: Pass, after: Pass, path: str) -> bool:
    old, new = (it.workspace.read(path) for it in (before, after))
    return old.encoding.startswith("utf-16") and new.encoding == "utf-8"
