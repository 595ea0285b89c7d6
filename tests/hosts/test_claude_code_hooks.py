import pytest

from evolvelint.hosts.claude_code.hooks import Hook, hooks_in


def test_hooks_of_the_wrong_shape_are_passed_over():
    good = {"type": "command", "command": "./weigh.sh"}
    groups = [good, "text", {"matcher": {"tool": "Bash"}, "hooks": [good]}, {"matcher": "Bash", "hooks": [3, good]}]
    (hook,) = hooks_in("settings.json", {"hooks": {"PreToolUse": groups, "Stop": good}})
    assert hook == Hook(
        "PreToolUse", "Bash", "./weigh.sh", "settings.json", ("hooks", "PreToolUse", 3, "hooks", 1), good
    )


@pytest.mark.parametrize(
    ("matcher", "tools"),
    [
        ("", "Edit NotebookEdit Write"),
        ("*", "Edit NotebookEdit Write"),
        ("Edit|Write", "Edit Write"),
        ("Edit$", "Edit NotebookEdit"),
        ("edit", ""),
        ("(Edit", ""),
    ],
)
def test_the_tools_that_a_matcher_fits(matcher, tools):
    hook = Hook("PreToolUse", matcher, "true", "settings.json", (), {})
    assert list(filter(hook.matches, ["Edit", "NotebookEdit", "Write"])) == tools.split()
