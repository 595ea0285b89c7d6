import pytest
from growth_trees import WORLD, Fixed, ago, aspiration, findings

RULE = "skill-discovery"
STRATEGY = "meta/skill-discovery-strategy.yaml"
SILENT, COLD = "silently_undertriggering", "cold_after_use"
PRIOR_30 = [ago(20, minutes=n) for n in range(30)]


def skill(forged, *uses, **fields):
    return {
        "world/forged-skills.yaml": {"skills": {"card": {"forged_date": forged, **fields}}},
        "agents/wren/skill-invocations.jsonl": [{"skill": "card", "ts": use} for use in uses],
    }


def judge(files, **options):
    return [(it.data["verdict"], it.data["action_required"]) for it in findings(RULE, files, **options)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (skill(None), None),
        (skill("last spring"), None),
        (skill(ago(-3)), None),
        (skill(ago(7, seconds=-1)), None),
        (skill(ago(2), ago(100)), None),
        (skill(ago(7)), (SILENT, False)),
        (skill(ago(14, seconds=-1)), (SILENT, False)),
        (skill(ago(14)), (SILENT, True)),
        (skill("2026-07-06T14:00:01+02:00"), (SILENT, False)),
        (skill("2026-06-10 (approx)"), (SILENT, True)),
        (skill(ago(300), ago(30, seconds=-1)), None),
        (skill(ago(300), ago(30)), (COLD, False)),
        (skill(ago(300), ago(60, seconds=-1)), (COLD, False)),
        (skill(ago(300), ago(60)), (COLD, True)),
        (skill(ago(300), ago(31), ago(32), ago(33)), (COLD, False)),
        (skill(ago(300), ago(15), ago(20), ago(44)), ("declining", True)),
        (skill(ago(300), ago(15), ago(20), ago(44, seconds=1)), None),
        (skill(ago(300), ago(14), ago(20), ago(44)), None),
        (skill(ago(300), ago(14), ago(15), ago(20), ago(25)), None),
        (skill(ago(300), *PRIOR_30, *map(ago, range(6)), ago(14)), None),
        (skill(ago(300), *(ago(20, minutes=n) for n in range(13)), *map(ago, range(3))), ("declining", True)),
        (skill(ago(300), ago(15), ago(20), ago(20)), None),
        (skill(ago(44), ago(15), ago(20), ago(25)), ("declining", True)),
        (skill(ago(44, seconds=-1), ago(15), ago(20), ago(25)), None),
        (skill(ago(300), *PRIOR_30, *map(ago, range(6))), ("declining", True)),
        (skill(ago(300), *PRIOR_30, *map(ago, range(7))), None),
        (skill(ago(300), *PRIOR_30) | {STRATEGY: {"decline": {"enabled": False}}}, None),
        (skill(ago(300), *PRIOR_30) | {STRATEGY: {"decline": {"last_window_days": 0}}}, None),
        (skill(ago(9)) | {STRATEGY: {"windows": {"silent_window_days": 10}}}, None),
        (skill(ago(7, seconds=-1)) | {STRATEGY: {"windows": {"silent_window_days": 1}}}, None),
        (skill(ago(7, seconds=-1)) | {STRATEGY: {"windows": {"grace_period_days": 1}}}, None),
        (skill(ago(10)) | {STRATEGY: {"windows": {"silent_window_days": 10}}}, (SILENT, False)),
    ],
)
def test_verdicts(files, expected):
    assert judge(files) == ([expected] if expected else [])


def test_an_option_beats_the_strategy():
    files = skill(ago(20)) | {STRATEGY: {"windows": {"grace_period_days": 30}}}
    assert judge(files) == []
    assert judge(files, grace_period_days=0) == [(SILENT, True)]


def test_five_sources_across_agents_and_whole_names_only():
    files = skill(ago(300), companion_scripts=["world/scripts/card.sh"]) | {
        "agents/otter/skill-invocations.jsonl": [
            {"skill": "card", "timestamp": ago(70)},
            {"skill": "/card", "ts": ago()},
        ],
        "meta/skill-quality.yaml": {"skills": {"card": {"evaluations": [{"date": ago(70)}]}}},
        "world/skill-relations.yaml": {"co_invocation_log": [{"date": ago(71), "skills": ["card", "dye"]}]},
        "agents/otter/journal.jsonl": [
            {"date": ago(72), "key_events": ["dyed\ncard next"]},
            {"date": ago(), "tags": ["card-v2", "old_card"]},
        ],
        "agents/wren/session/execution-diary.jsonl": [
            {"timestamp": ago(73), "content": "ran card.sh."},
            {"timestamp": ago(), "content": "removed card.sh.bak"},
        ],
    }
    (found,) = findings(RULE, files)
    assert set(found.data["invocation_sources"].values()) == {1}
    figures = [found.data[key] for key in ("total_invocations", "days_since_last_invocation", "invocations_per_week")]
    assert (figures, found.data["confidence"]) == ([4, 70.0, 0.093], "high")


def kept(days, note="KEEP: seasonal"):
    review = {"status": "completed", "title": "Review card", "outcome_note": note, "completed_at": ago(days)}
    return {WORLD: [aspiration(2, review)], STRATEGY: {"verdict_suppression": {"enabled": True}}}


DOWNGRADE = {STRATEGY: {"type_triage": {"utility": {"downgrade_action_required": True}}}}


@pytest.mark.parametrize(
    ("files", "required"),
    [
        (skill(ago(300), "19/07/2026"), False),
        (skill(ago(300)) | kept(60), False),
        (skill(ago(300)) | kept(61), True),
        (skill(ago(300), ago(60)) | kept(60), False),
        (skill(ago(300)) | kept(10, "KEEPING count"), True),
        (skill(ago(300), *PRIOR_30) | kept(25), True),
        (skill(ago(300), type="utility") | DOWNGRADE, False),
        (skill(ago(300), type="analytical") | DOWNGRADE, True),
    ],
)
def test_waivers(files, required):
    assert [action for _, action in judge(files)] == [required]


def test_a_use_without_a_readable_time_is_still_a_use():
    (found,) = findings(RULE, skill(ago(20), "19/07/2026"))
    assert found.message == 'Forged skill "card" has no dated use in the 20 days since it was forged'


def test_the_goal_goes_where_the_strategy_says(tmp_path):
    files = skill(ago(20)) | {WORLD: [aspiration(2), aspiration(4)]}
    files[STRATEGY] = {"goals": {"target_aspiration": "asp-004", "priority": {SILENT: "LOW"}}}
    (goal,) = Fixed(tmp_path, RULE, files, level=1).filed()
    assert (goal["id"], goal["priority"], goal["category"]) == ("g-004-01", "LOW", "framework-meta")
    assert goal["origin_signal"] == f"skill-discovery-audit:card:{SILENT}"


@pytest.mark.parametrize(
    ("age", "title", "filed"), [(20, "Why is card silent?", 0), (20, "Why is card-two silent?", 1), (10, "Other", 0)]
)
def test_no_goal_when_one_is_open_or_none_is_due(tmp_path, age, title, filed):
    files = skill(ago(age)) | {WORLD: [aspiration(2, {"title": title})]}
    assert len(Fixed(tmp_path, RULE, files, level=1).filed()) == filed
