"""Claude Code runs the hooks in frontmatter as tests/frontmatter_hook_cases.py records, and after their repair."""

import pytest
from frontmatter_hook_cases import CASES, PATHS, files_of
from stub_model import call

FEW = ("sound", "guard takes the rest")


@pytest.mark.parametrize(("kind", "name"), [(kind, it) for kind in PATHS for it in (CASES if kind == "skill" else FEW)])
def test_whether_the_hook_runs(claude_code, kind, name):
    def runs():
        claude_code.model.load([call("Bash", command="echo hot")])
        prompt, flags = ("Hello.", ["--agent", "oven"]) if kind == "subagent" else ("/oven", [])
        claude_code.run(*claude_code.turn_arguments(prompt), *flags)
        return (claude_code.home / "ran").exists()

    case = CASES[name]
    trusted = f'{{"projects": {{"{claude_code.workspace}": {{"hasTrustDialogAccepted": true}}}}}}'
    claude_code.write(files_of(kind, case) | {"~/.claude.json": trusted})
    assert runs() == (case.cause is None)
    if case.is_repaired:
        claude_code.evolvelint("--fix", "--level", "2", "--yes")
        assert runs()


def test_a_link_that_became_text_loads_as_an_import(claude_code):
    claude_code.write({"CLAUDE.md": "docs/rules.md", "docs/rules.md": "Weigh the flour twice.\n"})
    assert "flour twice" not in claude_code.turn().prompt
    claude_code.evolvelint("--fix", "--level", "1")
    assert "flour twice" in claude_code.turn().prompt
