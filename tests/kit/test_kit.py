"""Each check that the kit makes unasked must be able to fail."""

from types import SimpleNamespace

import pytest

from evolvelint import Append, Create, Edit, Finding, Span, UsageError, fixer, hookimpl, rule
from evolvelint.testing import check_case

CASE = """---
rule: demo
---
## Input
```a.md
one
bad
```
## Findings
```
a.md:{line} warning demo Bad
```
## Fixed
```a.md
one
good
```
"""


def find(text):
    return [Span("a.md", 2)] if "bad" in text else []


def mend(text):
    return [Edit("a.md", text.index("bad"), text.index("bad") + 3, "good")]


@rule("nothing-good", severity="error")
def nothing_good(workspace):
    if "good" in workspace.read("a.md").text:
        yield Finding("a.md", "Good")


def run_case(tmp_path, find=find, mend=mend, line=2, **more):
    @rule("demo")
    def demo(workspace):
        yield from (Finding(span, "Bad word") for span in find(workspace.read("a.md").text))

    @fixer("demo", level=0)
    def repair(workspace):
        yield from mend(workspace.read("a.md").text)

    (tmp_path / "demo.case.md").write_text(CASE.format(line=line))
    check_case(tmp_path / "demo.case.md", plugins=[SimpleNamespace(demo=demo, repair=repair, **more)])


def only_for_crlf(operation):
    return lambda text: mend(text) + ([operation] if "\r" in text else [])


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"line": 1}, "missing: +a.md:1"),
        ({"find": lambda text: [Span("a.md", 9)]}, "outside its file"),
        ({"find": lambda text: find(text.split("\n")[1])}, "crashed with a.md cut to 0 bytes"),
        ({"find": lambda text: find(text) if "bad\n" in text else []}, "a CRLF copy gives other findings"),
        ({"mend": lambda text: [*mend(text), Create("extra", "")]}, "the fixed tree differs"),
        ({"mend": lambda text: [Append("a.md", "more\n")]}, "still there after 10 passes"),
        ({"mend": only_for_crlf(Append("a.md", "x\n"))}, "is fixed differently"),
        ({"nothing_good": nothing_good}, "it would add a nothing-good error"),
    ],
)
def test_a_faulty_rule_fails_its_case(tmp_path, changes, complaint):
    run_case(tmp_path)
    with pytest.raises(AssertionError, match=complaint):
        run_case(tmp_path, **changes)


def test_a_fix_that_a_second_run_changes_fails(tmp_path):
    commits = []

    @hookimpl
    def evolvelint_commit():
        commits.append(True)

    def forgetful(text):
        return find(text) or ([Span("a.md", 2)] if commits and text == "one\ngood\n" else [])

    def mend_again(text):
        return mend(text) if "bad" in text else [Append("a.md", "x\n")]

    with pytest.raises(AssertionError, match="not idempotent"):
        run_case(tmp_path, find=forgetful, mend=mend_again, evolvelint_commit=evolvelint_commit)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("## Input\n", "names its `rule`"), ("---\nrule: a\n---\n## Inpt\n", "did you mean 'Input'")],
)
def test_a_malformed_case_says_what_is_wrong(tmp_path, text, complaint):
    (tmp_path / "a.case.md").write_text(text)
    with pytest.raises(UsageError, match=complaint):
        check_case(tmp_path / "a.case.md")
