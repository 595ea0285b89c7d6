import re
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from support import COMMAND, REPOSITORY, run, snapshot

import evolvelint

NOW = datetime(2026, 7, 20, 12, tzinfo=UTC)


@pytest.mark.parametrize("rule", ["pattern-calibration", "gate-retirement", "convention-health"])
def test_the_page_shows_what_its_example_prints_and_the_fixes_can_be_undone(tmp_path, rule):
    root = shutil.copytree(REPOSITORY / "examples" / rule, tmp_path / rule)
    page = (REPOSITORY / "docs" / f"{rule}.md").read_text()
    command, shown = re.search(r"(?s)```console\n\$ evolvelint ([^\n]*)\n(.*?)```", page).groups()
    assert run(*command.split(), cwd=root).stdout.startswith(shown)
    before = snapshot(root)
    result = evolvelint.fix(root, level=1, select=[rule, "ledger-schema"], now=NOW)
    assert "applied" in {fix.status for fix in result.fixes}
    assert {finding.rule for finding in result.findings} == {rule}
    evolvelint.undo(root)
    assert snapshot(root) == before


def test_the_lines_that_adopt_one_ledger_work(tmp_path):
    script, config = re.findall(r"(?s)```(?:sh|yaml)\n(.*?)```", (REPOSITORY / "docs/ledgers.md").read_text())
    subprocess.run(["sh", "-ec", script.replace("evolvelint", COMMAND)], cwd=tmp_path, check=True, capture_output=True)
    assert [b'"validated"' in data for data in snapshot(tmp_path).values()] == [True]
    (tmp_path / ".evolvelint.yaml").write_text(config)
    assert [skip.rule for skip in evolvelint.check(tmp_path).skipped] == ["gate-retirement", "convention-health"]
