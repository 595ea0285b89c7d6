"""The examples of docs/recall.md are run as they are written."""

import re
import shlex

from support import REPOSITORY, run

PAGE = (REPOSITORY / "docs/recall.md").read_text()


def test_the_command_shows_real_output():
    command, output = re.search(r"(?s)```console\n\$ evolvelint (.*?)\n(.*?)```", PAGE).groups()
    assert run(*shlex.split(command), cwd=REPOSITORY / "examples/workspace").stdout == output


def test_the_code_runs(monkeypatch, capsys):
    monkeypatch.chdir(REPOSITORY / "examples")
    exec(re.search(r"(?s)```python\n(.*?)```", PAGE)[1])
    assert "Cobalt and tin" in capsys.readouterr().out
