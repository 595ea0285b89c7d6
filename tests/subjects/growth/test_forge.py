import pytest
from growth_trees import WORLD, Fixed, aspiration, findings, verdicts

RULE = "forge-ready"
GAPS, REGISTRY = "meta/skill-gaps.yaml", "world/forged-skills.yaml"
GAP = {"id": "gap-1", "procedure_name": "Card wool", "status": "registered", "times_encountered": 2}
GAP["estimated_value"] = "medium"
ENTRY = {"forged_date": "2026-06-03", "forged_by": "wren", "gap_ref": "gap-1"}
SKILL = {".claude/skills/card/SKILL.md": "---\nname: card\ndescription: Cards wool\n---\n"}


def gap(**fields):
    return {GAPS: {"gaps": [GAP | fields]}}


def course(**unlocks):
    return {"agents/wren/curriculum.yaml": {"current_stage": "a", "stages": [{"id": "a", "unlocks": unlocks}]}}


@pytest.mark.parametrize(
    ("files", "ready"),
    [
        (gap(), True),
        (gap(times_encountered=1), False),
        (gap(times_encountered=None), False),
        (gap(estimated_value="high"), True),
        (gap(estimated_value="low"), False),
        (gap(status="dismissed"), False),
        (gap(status="satisfied-by-extension"), False),
        (gap() | {"core/config/skill-gaps.yaml": "config: {forge_threshold: 3}\n"}, False),
        (gap() | course(), False),
        (gap() | course(allow_forge_skill=True), True),
        (gap() | {"agents/wren/developmental-stage.yaml": "overall_stage: exploring\n"}, False),
        (gap() | {"agents/wren/developmental-stage.yaml": "overall_stage: developing\n"}, True),
        (gap() | {"world/knowledge/tree/_tree.yaml": "nodes: {a: {depth: 2, capability_level: EXPLORE}}\n"}, False),
        (gap() | {WORLD: [aspiration(2, {"status": "skipped", "title": "Now: Forge skill: Card wool"})]}, False),
        (gap() | {WORLD: [aspiration(2, {"title": "Forge skill: Card woollens"})]}, True),
        (gap() | {"meta/evolution-log.jsonl": [{"filed_signals": {"world": ["idea:forge-ready-gap-1"]}}]}, False),
        (gap() | {WORLD: [aspiration(2, {"origin_signal": "idea:forge-ready-gap-1"})]}, False),
        (gap() | {WORLD: [aspiration(2, {"origin_signal": "idea:forge-ready-gap-10"})]}, True),
        (gap() | {REGISTRY: "skills: [\n"}, False),
    ],
)
def test_readiness(files, ready):
    assert verdicts(RULE, files) == ["ready"] * ready


@pytest.mark.parametrize(
    ("tracker", "times", "expected"),
    [
        ("g-002-01", 2, []),
        ("g-404-01", 2, []),
        ("g-002-02", 2, ["deferral_satisfied"]),
        ("g-002-09", 2, ["deferral_satisfied"]),
        ("g-002-03", 2, ["ready"]),
        ("g-002-03", 1, ["deferral_lapsed"]),
        (None, 1, ["deferral_lapsed"]),
    ],
)
def test_deferrals(tracker, times, expected):
    queue = aspiration(
        2, "pending", "completed", "expired", archived_census={"evicted_ids": {"completed": ["g-002-09"]}}
    )
    deferred = gap(status="deferred-to-goal", resolution_tracked_by=tracker, times_encountered=times)
    assert verdicts(RULE, deferred | {WORLD: [queue]}) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (SKILL | {REGISTRY: {"skills": {"card": ENTRY}}} | gap(status="forged"), []),
        ({REGISTRY: {"skills": {"card": ENTRY}}}, ["skill_missing"]),
        (SKILL | {REGISTRY: {"skills": {"card": ENTRY | {"forged_by": None}}}}, ["no_author"]),
        (SKILL | {REGISTRY: {"skills": {"card": ENTRY | {"forged_date": "spring"}}}}, ["unknown_forge_date"]),
        (gap(status="forged"), ["unregistered"]),
        (gap(times_encountered=1, encounter_log=[1] * 5), []),
        (gap(times_encountered=1, encounter_log=[1] * 6), ["long_encounter_log"]),
        ({GAPS: {"gaps": [{"id": n + 1} for n in range(20)] + [{"id": "x", "status": "dismissed"}]}}, []),
        ({GAPS: {"gaps": [{"id": n + 1} for n in range(21)]}}, ["too_many_gaps"]),
    ],
)
def test_integrity(files, expected):
    assert verdicts(RULE, files) == expected


@pytest.mark.parametrize(("ignored", "expected"), [(".claude/skills/card/\n", []), ("*.tmp\n", ["not_ignored"])])
def test_the_first_generation_keeps_forged_skills_out_of_git(ignored, expected):
    files = SKILL | {REGISTRY: {"skills": {"card": ENTRY}}, ".gitignore": ignored}
    assert verdicts(RULE, files) == []
    assert verdicts(RULE, files | {"agents/wren/local-paths.conf": None}) == expected


def test_each_ready_gap_gets_one_goal(tmp_path):
    files = {GAPS: {"gaps": [GAP, GAP | {"id": "gap-2", "procedure_name": "Dye"}]}, WORLD: [aspiration(2, "pending")]}
    fixed = Fixed(tmp_path, RULE, files, level=1)
    assert [(it["id"], it["title"], it["skill"], it["args"], it["origin_signal"]) for it in fixed.filed()] == [
        ("g-002-02", "Forge skill: Card wool", "/forge-skill", "skill gap-1", "idea:forge-ready-gap-1"),
        ("g-002-03", "Forge skill: Dye", "/forge-skill", "skill gap-2", "idea:forge-ready-gap-2"),
    ]
    assert fixed.result.findings == []


def test_the_registry_outranks_a_gaps_status(tmp_path):
    files = SKILL | gap() | {REGISTRY: {"skills": {"card": ENTRY}}}
    marked = GAP | {"status": "forged", "forged_into": "card", "forged_date": "2026-06-03"}
    assert Fixed(tmp_path, RULE, files, level=1).yaml(GAPS) == {"gaps": [marked]}
    twice = findings(RULE, files | {REGISTRY: {"skills": {"card": ENTRY, "comb": dict(ENTRY)}}})
    assert [it.fix.level for it in twice if it.data["verdict"] == "already_forged"] == [3]


@pytest.mark.parametrize("date", ["2026-06-03", "2026-06-03T08:00:00"])
def test_a_bare_date_is_quoted(tmp_path, date):
    text = "skills:\n  card: {forged_by: wren, forged_date: %s}  # mine\n"
    assert Fixed(tmp_path, RULE, SKILL | {REGISTRY: text % date}, level=0).text(REGISTRY) == text % f'"{date}"'
