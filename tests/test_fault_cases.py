"""Small installations on which an earlier release gave a wrong verdict. `right` says what should happen.

The workspace is `~/work`, and a path that starts with `~/` lies in the home folder. `committed` is git's HEAD, `git`
commits the files as they are, `links` are symbolic links, and `{{3 x text {n}}}` repeats text. `expect` asks for a
finding on a path of at least a severity; `fixed`, that a fix ends it; `quiet`, for nothing of that severity or above.
"""

import json
import re

import pytest
from support import REPOSITORY, commit_all, write

import evolvelint
from evolvelint.model import SEVERITIES

CASES = json.loads((REPOSITORY / "tests/stored/faults.json").read_text())


def expanded(files):
    def repeated(match):
        return "".join(match[2].replace("{n}", str(n)) for n in range(1, int(match[1]) + 1))

    pattern = re.compile(r"\{\{(\d+) x (.*?)\}\}(?!\})", re.S)
    return {re.sub("^~/", "../", path): pattern.sub(repeated, text) for path, text in files.items()}


def build(root, case):
    root.mkdir()
    if "committed" in case:
        commit_all(write(root, expanded(case["committed"])))
        for path in case["committed"]:
            (root / path).unlink()
    write(root, expanded(case["files"]))
    for path, target in case.get("links", {}).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        ((root / path).parent / target).resolve().mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(target)
    if case.get("git"):
        commit_all(root)
    return root


def reported(root, severity, path=None):
    result = evolvelint.check(root)
    assert not result.errors
    grave = SEVERITIES[: SEVERITIES.index(severity) + 1]
    return [it for it in result.findings if it.severity in grave and path in (None, it.path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(home, case):
    root = build(home / "work", case)
    if "quiet" in case:
        assert not reported(root, case["quiet"]), case["right"]
    else:
        assert reported(root, **case["expect"]), case["right"]
    if case.get("fixed"):
        evolvelint.fix(root, level=2, approve=lambda fix: True)
        assert not reported(root, **case["expect"]), case["right"]
