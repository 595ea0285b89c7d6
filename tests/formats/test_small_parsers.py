"""Seeded properties of the small parsers that have no test file of their own."""

import re
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import PurePosixPath

from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.formats.document import Document, replaced
from evolvelint.formats.misread_description import misreading_in, quote_description
from evolvelint.formats.near_miss import meant_key
from evolvelint.formats.shell import parse_shell
from evolvelint.hosts.claude_code import excludes
from evolvelint.hosts.claude_code.imports import IMPORT, readings
from evolvelint.hosts.configs.matchers import Matching, dead_part
from evolvelint.rights.bundle import Bundle, Member, unpacked
from evolvelint.search.periods import periods_of
from evolvelint.search.terms import terms_of
from evolvelint.write_guard.powershell import as_posix

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def made_of(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@seeded
@given(made_of(*"[]{},#!&*:\"' \\", " #", "kiln", "12", "true", "é"))
def test_a_misread_description_reads_as_written_once_it_is_quoted(written):
    document = Document("a.md", f"---\nname: a\ndescription: {written}\n---\n".encode())
    if document.frontmatter.tree.error or not (found := misreading_in(document)) or not found.written:
        return
    edit = quote_description(document, found.written)
    mended = Document("a.md", replaced(document.text, [(edit.start, edit.end, edit.text)]).encode())
    assert mended.frontmatter.tree.value == {"name": "a", "description": written.strip()}
    assert misreading_in(mended) is None


@seeded
@given(st.integers(0, 10), st.sampled_from("qxz"))
def test_one_slip_in_a_long_key_is_seen_through_and_two_are_not(at, letter):
    key = "permissions"
    head, rest = key[:at], key[at:]
    for slip in (head + letter + rest, head + rest[1:], head + letter + rest[1:], head + rest[1::-1] + rest[2:]):
        assert meant_key(slip, ("model", key)) == key
    assert meant_key(head + letter * 2 + rest, (key,)) is None


@seeded
@given(made_of(*"|()[]*.\\{}?+: ", "Bash", "bash", "Edit", "edit", "(?i)", "mcp__"))
def test_the_matcher_that_is_offered_needs_no_more_repair(matcher):
    matching = Matching(["Bash", "Edit"])
    if (dead := dead_part(matcher, matching)) and dead.meant:
        assert dead_part(dead.meant, matching) is None


@seeded
@given(*[st.lists(st.sampled_from(names), min_size=1, max_size=4) for names in (["a", "*", "?b"], ["a", "ab", "c"])])
def test_an_exclusion_matches_as_a_path_pattern_does(parts, names):
    assert excludes._matches(parts, names) == PurePosixPath("/", *names).match("/" + "/".join(parts))
    assert excludes._matches(["**", *parts], names) == PurePosixPath(*names).match("/".join(parts))


@seeded
@given(made_of(*"@ \n*_[]#.,\\", "docs/", "a.md", "b.png", "é"))
def test_an_import_names_only_what_follows_its_sign(text):
    for match in re.finditer(IMPORT, text):
        following = text[match.start() + 1 :]
        for path, _ in readings(match):
            assert following.startswith(path) or following.replace("\\ ", " ").startswith(path)


@seeded
@given(made_of(*"\"'*()^:- ", "AND", "NEAR", "in May 31", "2026-02-30", "13月", "2月31日", "last week", "kiln", "记"))
def test_any_question_gives_valid_terms_and_ordered_periods(question):
    assert all(period.first <= period.last for period in periods_of(question, date(2026, 12, 1)))
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("create virtual table notes using fts5(text)")
        for term in terms_of(question):
            assert index.execute("select * from notes where notes match ?", [term.match]).fetchall() == []


@seeded
@given(made_of(*"'\"`\\;|&(){},> \n", "Remove-Item ", "-Recurse ", "-WhatIf", "$env:A", "a.md"))
def test_a_removal_is_seen_whatever_powershell_follows_it(rest):
    script = as_posix(f"Remove-Item MEMORY.md\n{rest}")
    assert script.splitlines()[0].split() == ["rm", "MEMORY.md"]
    parse_shell(script)


@seeded
@given(st.dictionaries(made_of("a", "记", " ", "-", "b" * 60, most=4).filter(bool), st.binary(max_size=20), max_size=3))
def test_a_sealed_bundle_gives_back_what_went_in(files):
    members = [Member("memory", f"memory/{name}.md", data) for name, data in files.items()]
    members.append(Member("backup", "MEMORY.md.bak", b"old", 0o640))
    bundle = Bundle(members, frozenset({"salt"}))
    assert unpacked(bundle.packed()) == bundle
