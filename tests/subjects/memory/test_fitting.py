"""An instruction file that its host cuts."""

import pytest
from memory_support import NOW, lines_of, reachable, read, topics
from support import WORKSPACE, snapshot, write

import evolvelint

RULES = ["- Never water at noon.\n", "Trays must carry:\n\n- a label\n- a date\n", "- 不要在夜里开窗。\n"]


def fit(root):
    result = evolvelint.fix(root, level=2, approve=lambda fix: True, select=["core-file-*"], now=NOW)
    assert not result.errors, result.errors[0].traceback
    return result


def with_rules(count):
    text = "# Garden\n\n" + topics(count)
    for number, rule in enumerate(RULES):
        text = text.replace(f"## Bed {number * 9 + 8}\n", f"## Bed {number * 9 + 8}\n{rule}\n")
    return text


@pytest.mark.parametrize(
    ("path", "files", "count"),
    [
        ("AGENTS.md", WORKSPACE, 40),
        ("SOUL.md", WORKSPACE, 40),
        ("USER.md", WORKSPACE, 30),
        ("api/AGENTS.md", {"AGENTS.md": topics(9)}, 50),
        ("CLAUDE.md", {".evolvelint.yaml": "limits: {claude-code: {instruction_file_bytes: 9000}}"}, 40),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_fits_with_its_rules_in_it_and_every_line_in_reach(tmp_path, path, files, count, newline):
    text = with_rules(count).replace("\n", newline)
    before = snapshot(root := write(tmp_path, files | {path: text}))
    assert fit(root).findings == []
    assert lines_of("".join(RULES)) <= lines_of(read(root, path))
    assert lines_of(text, path) <= reachable(root, path)
    assert {it.split("/")[-2] for it in snapshot(root).keys() - before.keys()} == {path.split("/")[-1][:-2] + "d"}
    evolvelint.undo(root)
    assert snapshot(root) == before


def test_rules_that_do_not_fit_are_the_owners_to_decide_on(tmp_path):
    rules = "".join(f"- Never sow row {number} before the frost has gone.\n" for number in range(500))
    (fix,) = fit(write(tmp_path, WORKSPACE | {"AGENTS.md": f"# Garden\n## Sowing\n{rules}\n{topics(3)}"})).fixes
    assert fix.status == "skipped" and 'decide on the section "Sowing"' in fix.reason
