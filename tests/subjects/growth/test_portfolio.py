import pytest
from growth_trees import OWN, WORLD, Fixed, ago, aspiration, findings, verdicts

RULE = "aspiration-portfolio"
HALF = ("completed", "pending")
RECURRING = {"recurring": True, "interval_hours": 24}
ARCHIVE = "world/aspirations-archive.jsonl"


def judge(*rows, **options):
    return verdicts(RULE, {WORLD: list(rows)}, **options)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (aspiration(2, "completed", "skipped", "expired", "decomposed", "superseded"), ["finished"]),
        (aspiration(2, "completed", "blocked"), []),
        (aspiration(2), []),
        (aspiration(2, goals=[{"status": "completed"}, "g-002-02"]), []),
        (aspiration(2, archived_census={"by_status": {"completed": 3}}), ["finished"]),
        (aspiration(2, "completed", status="paused"), []),
        (aspiration(2, "completed", RECURRING, priority="HIGH"), ["recurring_only"]),
        (aspiration(2, "completed", RECURRING), []),
        (aspiration(2, RECURRING, priority="HIGH"), []),
        (aspiration(2, "pending", scope=None), ["no_scope"]),
    ],
)
def test_one_aspiration(row, expected):
    assert judge(row) == expected


def crowd(high, total, **first):
    rows = [aspiration(n, *HALF, priority="HIGH" if n < high else "LOW") for n in range(total)]
    return [rows[0] | first, *rows[1:]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (crowd(8, 10, last_selected=ago(2, seconds=1)), ["inflated"]),
        (crowd(7, 10, last_selected=ago(9)), []),
        (crowd(22, 31, last_selected=ago(9)), ["inflated"]),
        (crowd(8, 10, last_selected=ago(2)), []),
        (crowd(8, 10, last_selected=None, last_worked=None), []),
        (crowd(8, 10, last_selected="2026-07-18T13:00:00+02:00"), ["inflated"]),
        (crowd(8, 10, goals=[{"status": "pending", "created_at": ago(3)}]), ["inflated"]),
        (crowd(8, 10, last_selected=ago(9), goals=[{"status": "in-progress"}]), []),
    ],
)
def test_priority_inflation(rows, expected):
    assert judge(*rows) == expected


def test_thresholds_come_from_the_config_and_then_from_options():
    files = {WORLD: crowd(8, 10, last_selected=ago(3))}
    for review in ({"priority_concentration_warn": 0}, {"stale_threshold_sessions": 3}):
        files["core/config/aspirations.yaml"] = {"portfolio_review": review}
        assert verdicts(RULE, files) == []
    assert verdicts(RULE, files, stale_hours=71) == ["inflated"]


def test_the_cap_counts_what_one_agent_sees_and_spares_imports():
    imported = aspiration(9, "pending", id="asp-xw-20260701T090000")
    files = {WORLD: [aspiration(2, *HALF), imported], OWN: [aspiration(1, "pending")]}
    files["agents/otter/aspirations.jsonl"] = [aspiration(1, *HALF)]
    assert verdicts(RULE, files, max_active=3, min_completion=0) == []
    (found,) = findings(RULE, files | {"agents/otter/aspirations.jsonl": None}, max_active=2, min_completion=0)
    assert (found.data["never_started"], found.data["started"]) == (["asp-001"], ["asp-002"])


@pytest.mark.parametrize(("size", "category", "merges"), [(4, "maps", True), (5, "maps", False), (4, "soil", False)])
def test_small_aspirations_of_one_category_may_merge(size, category, merges):
    sprint = aspiration(2, {"category": "maps"}, scope="sprint")
    assert ("merge" in judge(sprint, aspiration(3, *[{"category": category}] * size, scope=None))) is merges


@pytest.mark.parametrize(("count", "expected"), [(2, []), (3, ["idea_cluster"])])
def test_idea_clusters(count, expected):
    assert judge(aspiration(2, *[{"title": "Idea: more", "category": "maps"}] * count)) == expected


@pytest.mark.parametrize(
    ("count", "others", "expected"),
    [
        (3, ["completed"] * 9 + ["pending"] * 31, ["overextended"]),
        (3, ["pending"] * 3 + ["skipped"], []),
        (2, ["pending"] * 4, []),
    ],
)
def test_many_barely_begun(count, others, expected):
    assert judge(*(aspiration(n, "completed", *others) for n in range(count))) == expected


def blocked(held, resolution=None, pending=10):
    blocker = {"blocker_id": "mill", "affected_goals": [f"g-002-{n + 1:02}" for n in range(held)]}
    return {
        WORLD: [aspiration(2, *[{"priority": "HIGH"}] * pending)],
        "agents/wren/session/working-memory.yaml": {
            "slots": {"known_blockers": [blocker | {"resolution": resolution}]}
        },
    }


def test_a_blocker_counts_over_three_in_ten(tmp_path):
    assert verdicts(RULE, blocked(3)) == verdicts(RULE, blocked(9, "mended")) == []
    assert verdicts(RULE, blocked(4, pending=13)) == ["blocker"]
    (row,) = Fixed(tmp_path, RULE, blocked(4)).rows()
    assert [goal["priority"] for goal in row["goals"]] == ["MEDIUM"] * 4 + ["HIGH"] * 6


@pytest.mark.parametrize(
    ("history", "falls"),
    [
        ([(4, 3), (5, 3), (6, 3)], True),
        ([(5, 3), (6, 3)], False),
        ([(4, 3), (6, 3), (6, 3)], False),
        ([(4, 3), (5, 3), (0, 0)], False),
    ],
)
def test_annecs(history, falls):
    log = [{"event": "annecs_update", "details": f"created={made} solved={solved} ratio=0"} for made, solved in history]
    assert verdicts(RULE, {"meta/evolution-log.jsonl": log}) == ["annecs_declining"] * falls


def test_gap_analysis_starts_under_the_low_water_mark():
    files = {"core/config/aspirations.yaml": "pipeline_low_water_mark: 3\n"}
    assert verdicts(RULE, files | {WORLD: [aspiration(2, *["pending"] * 3)]}) == []
    (found,) = findings(RULE, files | {WORLD: [aspiration(2, "pending", "pending", "blocked")]})
    assert (found.data["verdict"], found.severity, found.fix.level) == ("gap_analysis", "info", 3)
    assert found.data["workable_goals"] == ["g-002-01", "g-002-02"]


@pytest.mark.parametrize(
    ("words", "shared", "archived_since", "repeats"),
    [(10, 7, 9, True), (10, 7, 10, False), (13, 9, 0, False), (3, 3, 0, True), (2, 2, 0, False)],
)
def test_an_unstarted_aspiration_may_repeat_an_archived_one(words, shared, archived_since, repeats):
    title, earlier = (" the ".join(f"bay{n}" for n in range(count)) for count in (words, shared))
    archive = [aspiration(2, title=earlier), *(aspiration(10 + n) for n in range(archived_since))]
    assert verdicts(RULE, {WORLD: [aspiration(3, "pending", title=title)], ARCHIVE: archive}) == ["novelty"] * repeats


@pytest.mark.parametrize(("count", "expected"), [(100, []), (101, ["over_cap"])])
def test_a_hundred_may_be_active_where_no_config_says(count, expected):
    files = {WORLD: [aspiration(n, *HALF) for n in range(count)], "core/config/aspirations.yaml": ""}
    assert verdicts(RULE, files) == expected


def test_archiving_keeps_unknown_keys_and_frees_waiting_goals(tmp_path):
    done = aspiration(2, "completed", motto="keep me")
    needs = [{"goal_id": "g-002-01"}, {"goal_id": "g-003-02"}]
    waiting = aspiration(3, {"blocked_by": ["g-002-01", "g-003-02"], "depends_on": needs}, {"blocked_by": "g-002-01"})
    fixed = Fixed(tmp_path, RULE, {WORLD: [done, waiting, aspiration(4, "skipped")]})
    closed = {"status": "completed", "archived": True, "completed_at": "2026-07-20"}
    assert fixed.rows(ARCHIVE) == [done | closed, aspiration(4, "skipped") | closed]
    assert fixed.rows() == [aspiration(3, {"blocked_by": ["g-003-02"], "depends_on": needs[1:]}, {"blocked_by": []})]


def test_nothing_is_archived_at_level_one_or_over_an_archived_id(tmp_path):
    files = {WORLD: [aspiration(2, "completed")]}
    assert Fixed(tmp_path / "a", RULE, files, level=1).unchanged
    clash = Fixed(tmp_path / "b", RULE, files | {ARCHIVE: [aspiration(2)]})
    assert clash.unchanged
    assert clash.reasons == ['the archive already holds "asp-002"']


def test_a_repeated_id_is_never_archived(tmp_path):
    assert Fixed(tmp_path, RULE, {WORLD: [aspiration(2, "completed"), aspiration(2, "pending")]}).unchanged


def test_demotion_is_keyed_on_the_queue(tmp_path):
    own = aspiration(2, *HALF, priority="HIGH")
    fixed = Fixed(tmp_path, RULE, {WORLD: [aspiration(2, "completed", RECURRING, priority="HIGH")], OWN: [own]})
    assert (fixed.rows()[0]["priority"], fixed.rows(OWN)) == ("MEDIUM", [own])


@pytest.mark.parametrize("present", [[], [RECURRING]])
def test_relocation_takes_fresh_ids_and_then_archives(tmp_path, present):
    home = aspiration(1, *present, archived_census={"evicted_ids": {"skipped": ["g-001-07"]}}, scope="initiative")
    home["goals"] += [{"id": "g-001-02", "status": "pending"}] if present else []
    home["archived_census"] = home["archived_census"] if present else {}
    fixed = Fixed(tmp_path, RULE, {WORLD: [aspiration(2, "completed", RECURRING, RECURRING)], OWN: [home]})
    moved = {goal["id"]: goal["relocated_from"] for goal in fixed.rows(OWN)[0]["goals"] if "relocated_from" in goal}
    assert moved == dict(
        zip(["g-001-08", "g-001-09"] if present else ["g-001-01", "g-001-02"], ["g-002-02", "g-002-03"], strict=True)
    )
    assert fixed.rows() == []
    assert fixed.rows(ARCHIVE)[0]["progress"] == {"completed_goals": 1, "total_goals": 3, "recurring_goals": 0}


def test_a_referenced_goal_stays_and_so_does_its_aspiration(tmp_path):
    files = {
        WORLD: [aspiration(2, "completed", RECURRING, RECURRING)],
        OWN: [aspiration(1, {"blocked_by": "g-002-02"})],
    }
    (row,) = Fixed(tmp_path, RULE, files).rows()
    assert [goal["status"] for goal in row["goals"]] == ["completed", "pending", "skipped"]


def test_the_scope_written_is_the_trees_default(tmp_path):
    files = {WORLD: [aspiration(2, "pending", scope=None)], "core/config/aspirations.yaml": "default_scope: sprint\n"}
    assert Fixed(tmp_path, RULE, files).rows() == [aspiration(2, "pending", scope="sprint")]
