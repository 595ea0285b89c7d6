"""A plugin that gives the wrong type is named once, and the other rules still run."""

from types import SimpleNamespace

import pytest
from support import WORKSPACE, snapshot, write

from evolvelint import Catalogue, Create, Edit, Finding, Kind, Move, Span, check, fix, fixer, hookimpl, rule


def kind(title="a shed", methods=(), **fields):
    return Catalogue(kinds=[type("Shed", (Kind,), dict(methods))("shed", title, marks=["SOUL.md"], **fields)])


def hook(name, function):
    return SimpleNamespace(**{name: hookimpl(function)})


@rule("bad-end")
def bad_end():
    yield Finding(Span("MEMORY.md", 1, 1, "last"), "Wrong")


CASES = [
    (kind(title=3), "`title`"),
    (kind(hosts=3), "`hosts`"),
    (kind(traits="memory"), "`traits`"),
    (kind(parts=[3]), "`parts`"),
    (kind(methods={"with_hosts_named": lambda *_: 3}), "`with_hosts_named`"),
    (kind(methods={"workspaces_in": lambda *_: [3]}), "`workspaces_in`"),
    (kind(methods={"installations": lambda *_: {"state": 3}}), "TypeError"),
    (hook("evolvelint_hosts", lambda: 3), "TypeError"),
    (hook("evolvelint_formats", lambda: 3), "TypeError"),
    (hook("evolvelint_filter_findings", lambda: [3]), "returns findings"),
    (SimpleNamespace(bad_end=bad_end), "end_line"),
    (hook("evolvelint_rules", lambda: [3]), "evolvelint_rules returns"),
    (Catalogue(commands={"weave": 3}), "to a Command"),
]


@pytest.mark.parametrize(("plugin", "said"), CASES)
def test_a_wrong_type_is_one_error(tmp_path, plugin, said):
    write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": "---\nname: a\ndescription: Wool\nauthor: Team: North\n---\n"})
    module = SimpleNamespace(__name__="shed", **getattr(plugin, "__dict__", {"catalogue": plugin}))
    result = check(tmp_path, plugins=[module], hosts="openclaw")
    (error,) = result.errors
    assert (error.plugin, said in error.message) == ("shed", True)
    assert "skill-frontmatter" in {finding.rule for finding in result.findings}


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        (Edit("MEMORY.md", "0", 1, "x"), "`start` of Edit cannot be str"),
        (Edit("MEMORY.md", 0, 1, b"x"), "`text` of Edit cannot be bytes"),
        (Create("new.md", 3), "`content` of Create cannot be int"),
        (Move("MEMORY.md", None), "`destination` of Move cannot be NoneType"),
    ],
)
def test_an_operation_with_a_wrong_type_is_one_error(tmp_path, operation, said):
    @rule("shed-door")
    def door():
        yield Finding(Span("MEMORY.md"), "Open")

    @fixer("shed-door", level=0)
    def shut():
        """Shut it."""
        yield operation

    result = fix(write(tmp_path, WORKSPACE), plugins=[SimpleNamespace(__name__="shed", door=door, shut=shut)])
    (error,) = result.errors
    assert (error.plugin, said in error.message) == ("shed", True)
    assert snapshot(tmp_path) == {path: text.encode() for path, text in WORKSPACE.items()}
