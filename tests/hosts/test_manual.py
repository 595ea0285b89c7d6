"""docs/hosts.md says what the product does."""

import importlib
import re

from host_views import numbered
from support import REPOSITORY, write

import evolvelint
from evolvelint.cli.main import main
from evolvelint.engine.registry import Registry

PAGE = (REPOSITORY / "docs/hosts.md").read_text()


def block(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", PAGE)[1]


def test_the_table_holds_every_limit_and_its_value():
    registry = Registry(autoload=False)
    limits = {(host, *row) for host in registry.host_names for row in registry.host(host).limits.items()}
    rows = re.findall(r"(?m)^\| ([a-z-]+) \| `(\w+)` \| ([\d,]+ \w+) \|", PAGE)
    assert set(rows) == {(host, name, f"{limit.value:,} {limit.unit}") for host, name, limit in limits}


def test_the_output_is_that_of_the_example_workspace(monkeypatch, capsys):
    monkeypatch.chdir(REPOSITORY / "examples/workspace")
    assert main(["context"]) == 0
    # The skill list and the notice of a missing file hold full paths, so their sizes depend on where the checkout lies.
    sizes = re.compile(r"(?m)^  (skill list|all files) .*")
    shown, printed = (sizes.sub(r"\1", it) for it in (block("console"), capsys.readouterr().out))
    assert shown == "$ evolvelint context\n" + printed


def test_the_plugin_and_the_config_work_as_written(tmp_path, monkeypatch):
    plugin, its_test = re.findall(r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/writing-a-host.md").read_text())
    monkeypatch.syspath_prepend(write(tmp_path, {"loom_from_the_manual.py": plugin + its_test}))
    importlib.import_module("loom_from_the_manual").test_loom_keeps_the_contract()
    root = write(tmp_path / "project", {"LOOM.md": numbered(120), ".evolvelint.yaml": block("yaml")})
    result = evolvelint.check(root, plugins=["loom_from_the_manual"])
    assert [it.message for it in result.findings] == [
        "Lines 101-120 never reach the agent: 120 lines, and Loom loads 100"
    ]
    assert not result.errors


def test_all_that_a_host_can_tell_is_documented():
    page = (REPOSITORY / "docs/writing-a-host.md").read_text()
    names = [name for name in (*vars(evolvelint.Host), *evolvelint.Load._fields) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`{name}\b|\b{name}(,| =)", page)] == []
