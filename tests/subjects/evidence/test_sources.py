import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from evidence_samples import NOW
from support import REPOSITORY, WORKSPACE, report, write

import evolvelint
from evolvelint import CannotRun, source
from evolvelint.evidence import Backlog, Entry, Firing, Gate, Pattern, Promotion, Routine, SkillUse


def ago(days):
    return NOW - timedelta(days=days)


def check(root, *sources, **options):
    plugin = SimpleNamespace(**{it.__name__: it for it in sources})
    return evolvelint.check(write(root, WORKSPACE), plugins=[plugin], now=NOW, **options)


@pytest.mark.parametrize(
    ("rule", "value", "verdict"),
    [
        ("gate-retirement", Gate("SOUL.md", "g", [Firing(ago(20), "noop", 10)], retirement_eligible=True), "retire"),
        ("gate-retirement", Gate("SOUL.md", "g", [Firing(ago(20), "override", 10)]), "tighten"),
        ("pattern-calibration", Pattern("SOUL.md", "p", outcomes=(4, 1), last_matched="2026-12-01"), "tighten"),
        (
            "pattern-calibration",
            Pattern("SOUL.md", "p", [Entry("SOUL.md", "e", ago(n)) for n in (1, 2, 3)]),
            "graduate",
        ),
        ("convention-health", Promotion("SOUL.md", "p", ["RULES.md"], ["Wake the kiln"]), "gone"),
        ("convention-health", Backlog([Entry("SOUL.md", "e", ago(40))] * 10), "backlog"),
        ("skill-discovery", SkillUse("SOUL.md", "s", ago(20), NOW), "silently_undertriggering"),
        ("skill-discovery", Routine("SOUL.md", ["a", "b", "c"], 5, 3, NOW), "routine"),
    ],
)
def test_a_plugins_evidence_gets_the_usual_verdicts_and_no_other_sources_fix(tmp_path, rule, value, verdict):
    @source(rule)
    def read():
        yield value

    result = check(tmp_path, read, select=[rule])
    assert not result.errors
    assert [(it.rule, it.data["verdict"], it.fix.level) for it in result.findings] == [(rule, verdict, 3)]


def test_one_sources_fault_stops_no_other(tmp_path):
    @source("gate-retirement")
    def wrong():
        yield "text"

    @source("gate-retirement")
    def locked():
        raise CannotRun("the log is locked")

    @source("gate-retirement")
    def sound(*, gate_name: str = ""):
        yield Gate("SOUL.md", gate_name, [Firing(ago(1), "fail_open")])

    result = check(
        tmp_path, wrong, locked, sound, select=["gate-retirement"], options={"gate-retirement.gate_name": "g"}
    )
    assert [it.subject for it in result.findings] == ["g"]
    assert [it.message for it in result.errors] == ["wrong: gate-retirement does not judge a str"]
    assert "the log is locked" in result.unchecked[0].reason


@pytest.mark.parametrize(("rule", "said"), [("skill-name", "takes no evidence"), ("gate-retirment", "gate-retirement")])
def test_a_source_for_the_wrong_rule_is_told(tmp_path, rule, said):
    @source(rule)
    def read():
        yield from ()

    (error,) = check(tmp_path, read).errors
    assert said in error.message


def test_the_documented_source(tmp_path):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (REPOSITORY / "docs/evidence.md").read_text())
    write(tmp_path, {"till.py": example, "shop/till.log": f"{ago(1).isoformat()} fail_open\n"})
    (found,) = report("-p", "till", "--now", NOW.isoformat(), tmp_path / "shop", env={"PYTHONPATH": str(tmp_path)})[
        "findings"
    ]
    assert (found["path"], found["subject"], found["data"]["verdict"]) == ("till.log", "till", "investigate")
