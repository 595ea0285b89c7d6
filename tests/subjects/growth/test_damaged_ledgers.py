"""No value, however wrong its type, crashes a growth rule or one of its fixers."""

import copy
import json

from growth_trees import NOW, OWN, WORLD, ago, aspiration, tree
from hypothesis import given, settings
from hypothesis import strategies as st

from evolvelint.testing import lint

RULES = [
    *("aspiration-portfolio", "aspiration-plateau", "forge-ready", "skill-quality", "skill-discovery"),
    *("config-bounds", "meta-strategy", "developmental-stage", "knowledge-retention", "curriculum"),
]
TARGET = {"strategy_file": "goal-selection-strategy.yaml", "field": "weights.a"}
DONE = {"status": "completed", "completed_at": ago(9), "category": "maps", "title": "card", "outcome_note": "KEEP"}
GAP = {"id": "gap-1", "status": "registered", "times_encountered": 2, "estimated_value": "high", "encounter_log": []}
GATES = [
    {"type": "count_check", "file": "aspirations.jsonl", "field": "goals[*].status", "value": "*", "threshold": 0},
    {"type": "metric_threshold", "metric": "developmental-stage.exploration.epsilon", "operator": ">=", "threshold": 0},
    {"type": "log_scan", "log_file": "journal.jsonl", "match_field": "a", "match_value": "", "min_count": 0},
]
UNLOCKS = {"allow_forge_skill": True, "allow_meta_edits": True}
FILES = {
    "core/config/tree.yaml": {"a": {"K_max": 4}, "modifiable": {"K_max": {"min": 3, "max": 6, "default": 4}}},
    "core/config/aspirations.yaml": {"max_active": 1, "plateau_detection": {"velocity_window": 2}},
    WORLD: [
        aspiration(2, DONE, DONE, archived_census={"by_status": {"skipped": 1}, "evicted_ids": {"skipped": ["g-2-9"]}}),
        aspiration(3, DONE, {"recurring": True}, priority="HIGH", last_selected=ago(9)),
        aspiration(4, {"blocked_by": ["g-002-01"], "depends_on": [{"goal_id": "g-002-01"}], "skill": "/x"}, scope=None),
    ],
    OWN: [aspiration(1, {"priority": "HIGH"})],
    "world/guardrails.jsonl": [{"source": "g-003-01"}],
    "world/forged-skills.yaml": {
        "skills": {"card": {"forged_date": ago(99), "gap_ref": "g", "companion_scripts": ["a"]}}
    },
    "world/knowledge/tree/_tree.yaml": {
        "nodes": {
            "a": {"depth": 2, "parent": "b", "capability_level": "MASTER", "last_updated": ago(99), "importance": 1}
        }
    },
    "meta/skill-gaps.yaml": {"gaps": [GAP, GAP | {"id": "g"}, GAP | {"id": "h", "status": "deferred-to-goal"}]},
    "meta/skill-quality.yaml": {"skills": {"card": {"total_evaluations": 5, "aggregate": {"overall": 0, "safety": 0}}}},
    "meta/skill-discovery-strategy.yaml": {
        "windows": {"grace_period_days": 1},
        "goals": {"priority": {"declining": "LOW"}},
    },
    "meta/config-overrides.yaml": {"overrides": {"tree.a.K_max": {"value": 9, "previous": 4}}},
    "meta/config-changes.yaml": {"changes": [{"param": "K_max", "new_value": 5}]},
    "meta/goal-selection-strategy.yaml": {"weights": {"a": 2, "b": 9}},
    "meta/dead-ends.jsonl": [TARGET | {"id": "de-1", "status": "active", "value_range": [1, 2]}],
    "meta/backpressure.yaml": {"rollback_history": [TARGET | {"total_goals_at_rollback": 0}]},
    "meta/improvement-velocity.yaml": {"entries": [{"learning_value": 1}]},
    "meta/experiments/active-experiments.yaml": {
        "experiments": [TARGET | {"total_goals": 10, "metrics": {"variant": [1]}}]
    },
    "agents/wren/journal.jsonl": [{"date": ago(70), "tags": ["card"]}],
    "agents/wren/developmental-stage.yaml": {"overall_stage": "applying", "exploration": {"epsilon": 0.5}},
    "agents/wren/session/working-memory.yaml": {"slots": {"known_blockers": [{"affected_goals": ["g-001-01"]}]}},
    "agents/wren/curriculum.yaml": {
        "current_stage": "a",
        "stages": [{"id": "a", "unlocks": UNLOCKS, "graduation_gates": GATES}, {"id": "b", "unlocks": UNLOCKS}],
    },
}
FILES = json.loads(json.dumps(FILES))  # no shared objects, which YAML would write as anchors
ODD = [
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    float("nan"),
    "",
    "é\0/..",
    "0001-01-01T00:00+14:00",
    [],
    [[], None],
    {},
    {"a": {}},
]


def places(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in members:
        yield (*path, key)
        yield from places(inner, (*path, key))


PLACES = [place for place in places(FILES) if len(place) > 1]


def check(changes):
    files = copy.deepcopy(FILES)
    for place, value in sorted(changes, key=lambda change: -len(change[0])):
        holder = files
        for key in place[:-1]:
            holder = holder[key]
        holder[place[-1]] = copy.deepcopy(value)
    found = lint(tree(files), select=RULES, now=NOW)
    json.dumps([finding.data for finding in found], allow_nan=False)
    return found


def test_the_undamaged_tree_reaches_every_rule():
    assert {finding.rule for finding in check([])} == set(RULES)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PLACES), st.sampled_from(ODD)), min_size=1, max_size=8))
def test_odd_values_crash_nothing_and_leave_the_evidence_valid_json(changes):
    assert all(finding.line >= 1 for finding in check(changes))
