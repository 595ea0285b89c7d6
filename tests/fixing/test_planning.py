import re
from types import SimpleNamespace

import pytest
from scripted import archive, create, fix, replace, scripted, statuses
from support import WORKSPACE, snapshot, write

import evolvelint
from evolvelint import Append, Create, Edit, Finding, Skip, fixer, hookimpl, rule

SKILL = "---\nname: demo\ndescription: Grades raw wool\n---\n"


def test_fixes_that_build_on_each_other_converge_in_one_run(tmp_path):
    write(tmp_path, {"a.md": "one\n"})
    fixes = replace("a.md", "one", "two"), replace("a.md", "two", "three")
    assert fix(tmp_path, *fixes).findings == []
    assert snapshot(tmp_path) == {"a.md": b"three\n"}
    assert fix(tmp_path, *fixes).run_id is None


def test_overlapping_fixes_wait_and_identical_ones_merge(tmp_path):
    write(tmp_path, {"a.md": "a b\n"})
    fix(tmp_path, replace("a.md", "a b", "c b"), replace("a.md", "b", "d"), create("n", "x"), create("n", "x"))
    assert snapshot(tmp_path) == {"a.md": b"c d\n", "n": b"x"}


def test_a_fix_that_never_settles_fails_alone(tmp_path):
    write(tmp_path, {"a.md": "a\n", "b.md": "old\n"})
    result = fix(tmp_path, lambda workspace: [Append("a.md", "again\n")], replace("b.md", "old", "new"))
    assert [statuses(result)[number][0] for number in "01"] == ["failed", "applied"]
    assert (snapshot(tmp_path), result.exit_code()) == ({"a.md": b"a\n", "b.md": b"new\n"}, 3)


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.json", '{"a": 1}', "}", ""),
        ("a.jsonl", '{"a": 1}\ntorn\n', "1}", "1"),
        ("a.yaml", "a: 1\n", "1", "[2"),
        ("a.md", "---\na: 1\n---\n", "1", "[2"),
    ],
)
def test_a_fix_that_breaks_a_parse_is_dropped(tmp_path, path, text, old, new):
    write(tmp_path, {path: text, "fine.md": "old\n"})
    result = fix(tmp_path, replace(path, old, new), replace("fine.md", "old", "new"))
    assert statuses(result)["0"] == ("skipped", f"it would leave {path} unparsable")
    assert snapshot(tmp_path) == {path: text.encode(), "fine.md": b"new\n"}


@rule("no-poison", severity="error")
def no_poison(workspace):
    yield from (Finding(path, "Poison") for path in workspace.files() if "poison" in workspace.read(path).text)


def test_a_fix_that_adds_an_error_is_dropped_and_its_neighbour_is_not(tmp_path):
    write(tmp_path, {"a.md": "one two\n"})
    plugin = scripted(replace("a.md", "one", "poison"), replace("a.md", "two", "2"), no_poison=no_poison)
    result = fix(tmp_path, plugin=plugin, select=["scripted", "no-poison"])
    assert statuses(result)["0"] == ("skipped", "it would add a no-poison error in a.md")
    assert snapshot(tmp_path) == {"a.md": b"one 2\n"}


def test_an_error_that_only_moves_does_not_count(tmp_path):
    write(tmp_path, {"a.md": "poison\n"})

    def operations(workspace):
        return [Edit("a.md", 0, 7, ""), Create("b.md", "poison\n")] if workspace.read("a.md").text else []

    fix(tmp_path, plugin=scripted(operations, no_poison=no_poison), select=["scripted", "no-poison"])
    assert snapshot(tmp_path) == {"a.md": b"", "b.md": b"poison\n"}


def test_an_error_that_is_only_uncovered_does_not_count(tmp_path):
    write(tmp_path, {"a.md": "---\nk: [poison\n---\n"})

    @rule("reads-keys", severity="error")
    def reads_keys(workspace):
        yield Finding("a.md", f"Has {list(workspace.read('a.md').frontmatter)}")

    plugin = scripted(replace("a.md", "[", ""), reads_keys=reads_keys)
    assert [it.rule for it in fix(tmp_path, plugin=plugin, select=["scripted", "reads-keys"]).findings] == [
        "reads-keys"
    ]


def test_an_error_elsewhere_is_excused_only_for_the_fix_that_restored_a_file(tmp_path):
    write(tmp_path, {"a.md": "---\nk: [v\n---\n", "b.md": "old b\n", "c.md": "old c\n"})

    @rule("budget", severity="error")
    def budget(workspace):
        yield from [Finding("x", "Full")] * (workspace.read("a.md").frontmatter.state == "ok")
        yield from [Finding("y", "Full")] * ("new" in workspace.read("b.md").text)

    fixes = replace("a.md", "[", ""), replace("b.md", "old", "new"), replace("c.md", "old", "new")
    result = fix(tmp_path, plugin=scripted(*fixes, budget=budget), select=["scripted", "budget"])
    assert [statuses(result)[number][0] for number in "012"] == ["applied", "skipped", "applied"]


def test_a_fix_that_stops_a_skill_from_loading_is_dropped_whatever_is_selected(tmp_path):
    write(tmp_path, WORKSPACE | {"skills/demo/SKILL.md": SKILL})
    (dropped,) = fix(tmp_path, replace("skills/demo/SKILL.md", "description", "summary")).fixes
    assert dropped.reason == "skills/demo/SKILL.md would stop loading in OpenClaw"


@pytest.mark.parametrize(
    ("fixer_level", "config", "level", "approve", "applied"),
    [
        (1, "", 0, None, False),
        (1, "", 1, None, True),
        (2, "", 2, None, False),
        (2, "", 2, lambda fix: False, False),
        (2, "", 2, lambda fix: "+new" in fix.diff(private=True), True),
        (3, "", 2, lambda fix: True, False),
        (1, "max_auto_level: 0", 1, None, False),
        (2, "max_auto_level: 2", 2, None, False),
        (0, "levels: {scr*: L1}", 0, None, False),
        (0, "levels: {scr*: L1}", 1, None, True),
        (2, "levels: {scripted: 0}", 1, None, False),
    ],
)
def test_safety_levels(tmp_path, fixer_level, config, level, approve, applied):
    write(tmp_path, {"a.md": "old\n", ".evolvelint.yaml": config})
    fix(tmp_path, plugin=scripted(replace("a.md", "old", "new"), level=fixer_level), level=level, approve=approve)
    assert (tmp_path / "a.md").read_text() == ("new\n" if applied else "old\n")


def test_only_a_named_config_lifts_max_auto_level(tmp_path):
    write(tmp_path, {"workspace/a.md": "old\n", "mine.yaml": "max_auto_level: 2"})
    plugin = scripted(replace("a.md", "old", "new"), level=2)
    assert fix(tmp_path / "workspace", plugin=plugin, level=2, config=tmp_path / "mine.yaml").run_id


def test_a_dry_run_writes_nothing_at_all(tmp_path):
    write(tmp_path, {"a.md": "old\n"})
    result = fix(tmp_path, replace("a.md", "old", "new"), dry_run=True)
    assert result.diff == "--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-old\n+new\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a.md"]
    assert "old" not in result.fixes[0].diff()


def test_serial_fixers_allocate_any_number_of_ids_in_one_run(tmp_path):
    write(tmp_path, {"ids": ""})

    @rule("scripted")
    def find(workspace):
        yield from (Finding("ids", "Unfiled", subject=f"<{n}>") for n in range(15) if f"<{n}>" not in text(workspace))

    @fixer("scripted", level=0, serial=True)
    def file_it(finding, workspace):
        yield Append("ids", f"{len(text(workspace).splitlines())} {finding.subject}\n")

    def text(workspace):
        return workspace.read("ids").text

    result = fix(tmp_path, plugin=SimpleNamespace(find=find, file_it=file_it))
    assert all(f"\n+{n} {it.finding.subject}\n" in it.diff(private=True) for n, it in enumerate(result.fixes))
    assert [line.split()[0] for line in (tmp_path / "ids").read_text().splitlines()] == [str(n) for n in range(15)]


def test_a_crashing_or_declining_fixer_stops_no_other(tmp_path):
    write(tmp_path, {"a.md": "old\n"})

    @fixer("scripted", level=0)
    def awkward(finding):
        raise Skip("two readings") if finding.subject == "0" else RuntimeError("boom")

    plugin = scripted(create("x", ""), create("y", ""), replace("a.md", "old", "new"), level=1, awkward=awkward)
    result = fix(tmp_path, plugin=plugin)
    assert statuses(result)["0"] == ("skipped", "two readings")
    assert statuses(result)["1"][0] == "failed"
    assert fix(tmp_path, plugin=plugin, level=1).findings == []


def test_the_commit_hook_vetoes_and_adds(tmp_path):
    write(tmp_path, {"a.md": "one\n", "b.md": "one\n", "c.md": "one\n"})
    seen = []

    @hookimpl(wrapper=True)
    def evolvelint_commit(commit):
        for one in commit.fixes:
            if one.finding.subject == "0":
                commit.veto(one, "locked")
            commit.add(one, Append("changes.log", "a run\n"))
        yield
        seen.extend(one.status for one in commit.fixes)

    fixes = [replace(path, "one", "two") for path in ("a.md", "b.md", "c.md")] + [replace("a.md", "two", "three")]
    result = fix(tmp_path, plugin=scripted(*fixes, evolvelint_commit=evolvelint_commit))
    assert seen == ["skipped", "applied", "applied", "skipped"]
    assert statuses(result)["3"] == ("skipped", "locked")
    assert snapshot(tmp_path) == {"a.md": b"one\n", "b.md": b"two\n", "c.md": b"two\n", "changes.log": b"a run\n"}
    evolvelint.undo(tmp_path)
    assert set(snapshot(tmp_path).values()) == {b"one\n"}


def test_nothing_is_written_when_a_commit_hook_crashes_first(tmp_path):
    @hookimpl(wrapper=True)
    def evolvelint_commit():
        raise RuntimeError("no lock")
        yield

    result = fix(tmp_path, plugin=scripted(create("a", ""), evolvelint_commit=evolvelint_commit))
    assert (result.fixes[0].status, snapshot(tmp_path)) == ("failed", {})
    assert "no lock" in result.errors[0].message


def test_shared_operations_are_made_again_without_a_fix_that_drops_out(tmp_path):
    write(tmp_path, {"a.md": "old\n", "b.md": "old\n"})

    @hookimpl(wrapper=True)
    def evolvelint_commit(commit):
        commit.add_shared(commit.fixes, lambda fixes: [Append("log", " ".join(it.finding.path for it in fixes))])
        with pytest.raises(Skip, match="outside"):
            commit.writable("../log.lock")
        (tmp_path / "a.md").write_text("rewritten\n")
        return (yield)

    fixes = replace("a.md", "old", "new"), replace("b.md", "old", "new")
    fix(tmp_path, plugin=scripted(*fixes, evolvelint_commit=evolvelint_commit))
    assert snapshot(tmp_path) == {"a.md": b"rewritten\n", "b.md": b"new\n", "log": b"b.md"}


def test_one_answer_never_approves_another_fix(tmp_path):
    write(tmp_path, {"a.md": "met yesterday\npaid yesterday\n"})

    @rule("scripted")
    def find(workspace):
        document = workspace.read("a.md")
        for match in re.finditer("yesterday", document.text):
            yield Finding(document.span_at(match.start()), "Relative", data={"at": match.span()})

    @fixer("scripted", level=2)
    def repair(finding):
        yield Edit("a.md", *finding.data["at"], "on Monday")

    answers = [False, True]
    fix(tmp_path, plugin=SimpleNamespace(find=find, repair=repair), level=2, approve=lambda fix: answers.pop())
    assert (snapshot(tmp_path), answers) == ({"a.md": b"met on Monday\npaid yesterday\n"}, [])


def test_an_excluded_file_is_not_edited_for_another_files_sake(tmp_path):
    write(tmp_path, {"a.md": "old\n", "theirs.md": "old\n", ".evolvelint.yaml": "exclude: [theirs.md]"})
    both = replace("a.md", "old", "new"), replace("theirs.md", "old", "new")
    (skipped,) = fix(tmp_path, lambda workspace: both[0](workspace) + both[1](workspace)).fixes
    assert skipped.reason == "theirs.md is excluded in the config"


def test_a_diff_masks_the_lines_of_a_private_key(tmp_path):
    lines = ["MIIEowIBAAKCAQEA" + "q7Zk2Lw9Xb4Tn8Vc" * 3, "Hj3Rd6Ys1Pm5Gf0A" * 4]
    fence = "-----{} RSA PRIVATE KEY-----"
    write(tmp_path, {"a.md": "\n".join(["old", fence.format("BEGIN"), *lines, fence.format("END"), ""])})
    diff = fix(tmp_path, replace("a.md", "old", "new"), dry_run=True).diff
    assert ("+new" in diff, any(line in diff for line in lines)) == (True, False)


def test_a_dry_run_asks_only_the_commit_hooks_that_know_of_it(tmp_path):
    files = {"a.md": b"old\n", "b.md": b"old\n"}
    write(tmp_path, files)

    @hookimpl(specname="evolvelint_commit", wrapper=True)
    def vetoing(commit, dry_run):
        commit.veto(commit.fixes[0], f"frozen, {dry_run=}")
        return (yield)

    @hookimpl
    def evolvelint_commit():
        write(tmp_path, {"taken.lock": ""})

    plugin = scripted(replace("a.md", "old", "new"), replace("b.md", "old", "new"), vetoing=vetoing)
    plugins = [plugin, SimpleNamespace(evolvelint_commit=evolvelint_commit)]
    result = evolvelint.fix(tmp_path, dry_run=True, select=["scripted"], plugins=plugins)
    assert statuses(result) == {"0": ("skipped", "frozen, dry_run=True"), "1": ("skipped", "this is a dry run")}
    assert ("a.md" in result.diff, "b.md" in result.diff) == (False, True)
    assert snapshot(tmp_path) == files


def test_a_dry_run_leaves_out_a_fix_that_would_expose_private_text(tmp_path):
    write(tmp_path, {"diary.md": "secret\n", "public.md": ""})
    (tmp_path / "diary.md").chmod(0o600)
    (tmp_path / "public.md").chmod(0o644)
    result = fix(tmp_path, archive("diary.md", "secret\n", "public.md"), dry_run=True)
    assert (result.diff, result.fixes[0].reason.startswith("more users can read public.md")) == ("", True)
