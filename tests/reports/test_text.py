import types

import pytest
from support import WORKSPACE, write

import evolvelint
from evolvelint import Finding, rule
from evolvelint.reports.text import render


@rule("loom-idle", severity="info")
def idle():
    """The loom is idle."""
    yield Finding("SOUL.md", "Nothing follows from this")
    yield Finding("AGENTS.md", "The loom stood for 9 days", proposal="oil it")


@pytest.mark.parametrize(
    ("select", "verbose", "shown"), [((), False, False), ((), True, True), ("loom-*", False, True)]
)
def test_a_proposal_with_no_next_step_is_shown_only_on_request(tmp_path, select, verbose, shown):
    plugin = types.ModuleType("loom")
    plugin.idle = idle
    text = render(evolvelint.check(write(tmp_path, WORKSPACE), plugins=[plugin], select=select), verbose=verbose)
    assert "oil it" in text
    assert ("Nothing follows" in text, "1 proposal with no next step" in text) == (shown, not shown)
