"""Whether planned fixes do harm: break a parse, add an error, or stop a skill from loading."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evolvelint.engine import crashes
from evolvelint.engine.lint import Pass
from evolvelint.fixing.draft import Draft
from evolvelint.fixing.fix import Fix
from evolvelint.formats.document import Document
from evolvelint.formats.jsonl import parse_json
from evolvelint.formats.yaml_tree import parse_yaml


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
    if skill_files := [path for path in draft.layers if path.rpartition("/")[2].lower() == "skill.md"]:
        renamed = dict(draft.moves())
        try:
            loaded = {(host, renamed.get(path, path)) for host, path in _loaded_skills(before, skill_files)}
            loading = set(_loaded_skills(after, skill_files))
        except Exception as error:
            before.crashes.append(crashes.crash_of(error, "", "of a host", skill_files[0]))
            return Review([Harm(path, "a host model crashed on the result") for path in skill_files], opened)
        found += [Harm(path, f"{path} would stop loading in {host}") for host, path in sorted(loaded - loading)]
        opened |= {path for _, path in loading - loaded}
    return Review(found + list(_added_errors(before, after, fixes, opened)), opened)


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


def _loaded_skills(lint: Pass, changed: Sequence[str]) -> Iterator[tuple[str, str]]:
    workspace = lint.workspace
    for host in lint.fixtures.get("hosts"):
        title = host.title or host.name
        placed = {} if workspace.kinds == {"collection"} else {fate.path: fate for fate in host.skills()}
        for path in changed:
            if path not in placed and workspace.exists(path):
                placed[path] = host.read_skill(workspace.read(path))
        yield from ((title, path) for path, fate in placed.items() if fate.status == "loaded")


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
        if not moved and not uncovered:
            yield Harm(path, f"it would add a {rule} error in {path}", rule)
