"""Hooks in the frontmatter of Claude Code's skills, commands and subagents."""

import pytest
from frontmatter_hook_cases import CASES, PATHS, Case, event, files_of
from host_views import host_of
from support import write

import evolvelint


def found(root):
    result = evolvelint.check(root)
    assert not result.errors
    return [it for it in result.findings if it.rule.startswith("agent-")]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", PATHS)
@pytest.mark.parametrize("name", CASES)
def test_recorded_verdict_and_repair(tmp_path, kind, name, line_end):
    case = CASES[name]
    write(tmp_path, {path: text.replace("\n", line_end) for path, text in files_of(kind, case).items()})
    told = [(it.rule, it.data["cause"], it.line > 4, bool(it.fix and it.fix.level == 2)) for it in found(tmp_path)]
    assert told == ([("agent-hook", case.cause, True, case.is_repaired)] if case.cause else [])
    if case.is_repaired:
        evolvelint.fix(tmp_path, level=2, approve=lambda fix: True)
        assert found(tmp_path) == []


@pytest.mark.parametrize("kind", PATHS)
def test_only_a_subagent_is_dropped_with_its_guard(tmp_path, kind):
    write(tmp_path, files_of(kind, CASES["guard takes the rest"]))
    (load,) = (it for it in host_of(tmp_path, "claude-code").loads() if it.path == PATHS[kind])
    assert (load.arrives, found(tmp_path)[0].details) == (kind != "subagent", ["lost: 2 hooks"])


@pytest.mark.parametrize(("kind", "causes"), [("skill", []), ("subagent", ["variable"])])
def test_the_plugin_root_of_a_projects_skill_is_its_folder(tmp_path, kind, causes):
    write(tmp_path, files_of(kind, Case(event(command="sh ${CLAUDE_PLUGIN_ROOT}/mark.sh"))))
    assert [it.data["cause"] for it in found(tmp_path)] == causes
