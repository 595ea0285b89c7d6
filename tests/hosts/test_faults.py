"""A host's faults become findings and fixes without a rule or a fixer of its own."""

import json

from support import run, write

PLUGIN = """
from evolvelint import Catalogue, Edit, Fault, Host, Kind, Repair, Span

class Loom(Host):
    name, title = "loom", "Loom"

    def faults(self):
        for path in ("warp.txt", self.environ["HOME"] + "/warp.txt"):
            text = self.workspace.read(path).text
            for level, (kind, word) in enumerate([("settings", "slack"), ("hook", "knot"), ("shuttle", "fray")]):
                if (at := text.find(word)) >= 0:
                    repair = Repair(level, f"mend the {word}", (Edit(path, at, at + len(word), "ok"),))
                    yield Fault(kind, Span(path, 1, at + 1), "drop it", word, word, lost=("2 rows",), repair=repair)

class Twin(Loom):
    name, title = "twin", "Twin"

SHED = Kind("loom", "a shed", marks=["warp.txt"], hosts=["loom"])
CATALOGUE = Catalogue(hosts={"loom": Loom, "twin": Twin}, kinds=[SHED])
"""


def lint(home, *arguments):
    write(home, {"plugins/loom.py": PLUGIN})
    done = run("-p", "loom", "--format", "json", *arguments, cwd=home / "w", env={"PYTHONPATH": str(home / "plugins")})
    return json.loads(done.stdout)["findings"]


def test_the_kind_picks_the_rule_and_the_repair_its_level(home):
    warp = write(home / "w", {"warp.txt": "slack knot fray"}) / "warp.txt"
    found = [(it["rule"], it["message"], it["fix"]["level"]) for it in lint(home)]
    assert found == [
        ("agent-settings", "Loom drops it: slack", 0),
        ("agent-hook", "Loom drops it: knot", 1),
        ("agent-entry", "Loom drops it: fray", 2),
    ]
    lint(home, "--fix", "--level", "1")
    assert warp.read_text() == "ok ok fray"


def test_hosts_that_agree_share_a_finding(home):
    write(home / "w", {"warp.txt": "knot"})
    (finding,) = lint(home, "--host", "loom", "--host", "twin")
    assert (finding["message"], finding["data"]["lost"]) == ("Loom and Twin drop it: knot", ["2 rows"])


def test_a_fault_in_the_home_is_a_warning_and_is_not_repaired(home):
    write(home, {"w/warp.txt": "ok", "warp.txt": "slack"})
    (finding,) = lint(home, "--fix")
    assert (finding["path"], finding["severity"]) == ("../warp.txt", "warning")
    assert (home / "warp.txt").read_text() == "slack"
    assert lint(home, "warp.txt") == []
