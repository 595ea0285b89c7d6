"""Rules whose `paths` do not do what they say: they load everywhere, or never."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evolvelint.formats.document import Document
from evolvelint.formats.yaml_edit import quoted
from evolvelint.hosts import entries
from evolvelint.hosts.answers import Fault, Repair
from evolvelint.hosts.claude_code.scoping import patterns_of, waits_for_paths
from evolvelint.hosts.claude_code.skills import parse_frontmatter
from evolvelint.hosts.skill_reading import is_true
from evolvelint.model import Edit

_KIND = "rule"
_EVERYWHERE = "load this rule in every session"
# What Cursor, Copilot and Kiro call the key.
_ALIASES = dict.fromkeys(("globs", "glob", "path", "applyTo", "applies_to", "fileMatchPattern"), "paths")


def faults(document: Document) -> Iterator[Fault]:
    if not document.readable or "---" not in document.text[:2000]:
        return
    fields, _, losses = parse_frontmatter(document)
    if losses and not fields:
        if entries.key_at(document, "paths") and (slip := entries.syntax_slip(document, ("paths", "description"))):
            yield Fault(_KIND, slip.span, _EVERYWHERE, slip.reason, slip.cause, "warning", repair=slip.repair)
        return
    for key, meant in entries.misspelt(fields, ["paths"], _ALIASES):
        intended = {"paths": fields[key]}
        is_for_all = is_true(fields.get("alwaysApply")) or {"**/*", "*"} & set(patterns_of(intended))
        if waits_for_paths(intended) and not is_for_all:
            reason, repair = f"the key is `paths`, not `{key}`", entries.renaming(document, key, meant, 2)
            span = entries.key_span(document, key)
            yield Fault(_KIND, span, _EVERYWHERE, reason, "near-miss", "warning", repair=repair)
    if waits_for_paths(fields):
        yield from _dead_patterns(document, fields["paths"], patterns_of(fields))


def _dead_patterns(document: Document, value: object, patterns: list[str]) -> Iterator[Fault]:
    start, end = entries.value_at(document, "paths")
    written = document.text[start:end]
    if isinstance(value, str) and re.fullmatch(r"\[[^*\n]*+\*.*\]", value):
        dead, reason = patterns, "unquoted patterns in brackets are read as one pattern, brackets and all"
        items = re.findall(r"(?:\{[^{}]*+\}|[^,])++", value[1:-1])
        mended = " [{}]".format(", ".join(quoted(it.strip().strip("\"'")) for it in items))
    elif dead := [it for it in patterns if it.startswith("./")]:
        reason, mended = (
            'a pattern that starts with "./" matches no file',
            re.sub(r"""(?<=[\s"',\[])\./""", "", written),
        )
    elif dead := [it for it in patterns if "/" not in it and re.search(r"\w\\[\w*]", it)]:
        reason, mended = 'a pattern must have "/" between folders, not a backslash', re.sub(r"\\+", "/", written)
    else:
        return
    repair = Repair(1, "correct the patterns", (Edit(document.path, start, end, mended),))
    effect = (
        "leave this rule unread" if len(dead) == len(patterns) else "leave this rule unread for some of its `paths`"
    )
    span = entries.key_span(document, "paths")
    yield Fault(_KIND, span, effect, reason, "pattern", repair=None if document.problem else repair)
