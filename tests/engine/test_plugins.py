from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import acme
import pytest
from support import WORKSPACE, report, run, write

import evolvelint
from evolvelint import Finding, Skip, UsageError, fixer, fixture, hookimpl, rule
from evolvelint.engine.options import Typed
from evolvelint.testing import lint

SKILL = "---\nname: demo\ndescription: Grades raw wool\n---\n"
FILES = WORKSPACE | {"skills/a/SKILL.md": SKILL, "skills/b/SKILL.md": SKILL.replace("demo", "other")}


def plugin(*functions):
    return SimpleNamespace(**{function.__name__: function for function in functions})


def test_the_sample_plugin_finds_and_offers():
    first, _ = lint(FILES, plugins=[acme], select=["acme-*"])
    assert (first.rule, first.path, first.subject, first.severity) == (
        "acme-owner",
        "skills/a/SKILL.md",
        "demo",
        "warning",
    )
    assert first.fix == (1, "name the default team")


@pytest.mark.parametrize(
    ("answer", "advice"), [(Finding("SOUL.md", "a"), "write `yield`"), ([Finding(Path("SOUL.md"), "a")], "as text")]
)
def test_a_common_slip_in_a_rule_is_explained(tmp_path, answer, advice):
    @rule("slip")
    def slip():
        return answer

    (crash,) = evolvelint.check(write(tmp_path, FILES), plugins=[plugin(slip)], select=["slip"]).errors
    assert advice in crash.message


def test_fixtures_are_lazy_cached_and_carry_options():
    calls = []

    @fixture
    def words(workspace, *, path: str = "SOUL.md"):
        calls.append(path)
        return workspace.read(path).text.split()

    @fixture
    def never():
        calls.append("never")

    @fixture(each=True)
    def word(words):
        yield from words

    @rule("each-word")
    def each_word(word):
        yield Finding("SOUL.md", word)

    @rule("all-words")
    def all_words(words):
        yield Finding("SOUL.md", " ".join(words))

    plugins, select = [plugin(words, never, word, each_word, all_words)], ["each-word", "all-words"]
    assert [it.message for it in lint(FILES, plugins=plugins, select=select)] == ["# Soul", "#", "Soul"]
    assert calls == ["SOUL.md"]
    found = lint(FILES, plugins=plugins, select=select, options={"all-words.path": "AGENTS.md"})
    assert [it.message for it in found] == ["# Agents", "#", "Soul"]


def test_anyone_can_fix_anyones_rule_through_another_fixture():
    @rule("by-path")
    def by_path():
        yield Finding("skills/b/SKILL.md", "Found")

    @fixer("by-path", level=2)
    def by_skill(skill):
        yield evolvelint.Summary(f"mend {skill.name}")
        yield skill.frontmatter.set("k", "v")

    (found,) = lint(FILES, plugins=[plugin(by_path), plugin(by_skill)], select=["by-path"])
    assert found.fix == (2, "mend other")


@rule("typed")
def typed(
    *,
    n: int = 0,
    x: float = 0,
    b: bool = False,
    s: str | None = None,
    many: tuple[str, ...] = (),
    one: Literal["a", "b"] = "a",
):
    yield Finding("SOUL.md", "Options", data=locals())


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("n", Typed("7"), 7),
        ("x", Typed("0.5"), 0.5),
        ("x", 2, 2),
        ("b", Typed("false"), False),
        ("b", "yes", True),
        ("s", Typed("007"), "007"),
        ("s", Typed("null"), None),
        ("many", Typed("a, b"), ("a", "b")),
        ("many", ["a"], ("a",)),
        ("one", Typed("b"), "b"),
    ],
)
def test_options_take_their_annotated_type(name, value, expected):
    (found,) = lint(FILES, plugins=[plugin(typed)], select=["typed"], options={f"typed.{name}": value})
    assert found.data[name] == expected


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("n", Typed("soon"), "typed.n must be a whole number"),
        ("n", True, "typed.n must be a whole number"),
        ("x", Typed(".nan"), "typed.x must be a number"),
        ("many", "a", "a list, each item text"),
        ("one", "c", "one of a, b"),
        ("mani", 1, "unknown option 'mani'; did you mean 'many'"),
    ],
)
def test_wrong_options_fail_at_once(name, value, message):
    with pytest.raises(UsageError, match=message):
        lint(FILES, plugins=[plugin(typed)], options={f"typed.{name}": value})


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (rule("a")(lambda skil: ()), "unknown fixture 'skil'; did you mean 'skill'"),
        (rule("unused-suppression")(lambda: ()), "duplicate rule id 'unused-suppression'"),
        (rule("acme-owner")(lambda: ()), "duplicate rule id 'acme-owner', already defined by acme"),
        (fixer("acme-ownr", level=0)(lambda: ()), "unknown rule 'acme-ownr'; did you mean 'acme-owner'"),
        (rule("b", kinds=["opnclaw"])(lambda: ()), "did you mean 'openclaw'"),
        (fixture(name="loop")(lambda loop: ()), "fixtures need each other"),
    ],
)
def test_bad_declarations_fail_at_once(declared, message):
    with pytest.raises(UsageError, match=message):
        lint(FILES, plugins=[acme, plugin(declared)])


def test_a_crash_names_its_plugin_and_file_and_stops_nothing_else(tmp_path):
    source = "from evolvelint import rule\n@rule('boom')\ndef boom(skill):\n    assert skill.name != 'demo', 'bang'\n"
    write(tmp_path, {"lib/boom.py": source, "lib/broken.py": "import no_such_library"})
    write(tmp_path / "workspace", FILES)
    arguments = ["-p", "boom", "-p", "broken", "-p", "acme", tmp_path / "workspace"]
    environment = {"PYTHONPATH": f"{tmp_path / 'lib'}:{acme.__file__.rpartition('/')[0]}"}
    found = report(*arguments, env=environment)
    places = [(error["rule"], error["plugin"], error["path"]) for error in found["errors"]]
    assert places == [("", "broken", ""), ("boom", "boom", "skills/a/SKILL.md")]
    assert [finding["rule"] for finding in found["findings"]] == ["acme-owner"] * 2
    quiet, verbose = run(*arguments, env=environment), run(*arguments, "--verbose", env=environment)
    assert (quiet.returncode, "Traceback" in quiet.stdout + quiet.stderr, "Traceback" in verbose.stdout) == (
        3,
        False,
        True,
    )


def test_a_skipped_check_keeps_what_was_found_and_says_why(tmp_path):
    @rule("half")
    def half():
        yield Finding("SOUL.md", "Found")
        raise Skip("no data for the rest")

    result = evolvelint.check(write(tmp_path, FILES), plugins=[plugin(half)], select=["half"])
    assert (len(result.findings), result.skipped) == (1, [("half", "", "no data for the rest")])


def test_hooks_register_rules_and_filter_findings():
    @hookimpl
    def evolvelint_rules():
        return [acme.missing_owner]

    @hookimpl
    def evolvelint_filter_findings(findings):
        return (finding for finding in findings if finding.subject != "demo")

    found = lint(FILES, plugins=[plugin(evolvelint_rules, evolvelint_filter_findings)], select=["acme-owner"])
    assert [finding.subject for finding in found] == ["other"]


def test_entry_points_load_unless_switched_off(tmp_path):
    metadata = {"METADATA": "Name: acme-rules\nVersion: 1\n", "entry_points.txt": "[evolvelint]\nacme = acme\n"}
    write(tmp_path / "acme_rules-1.dist-info", metadata)
    environment = {"PYTHONPATH": f"{tmp_path}:{acme.__file__.rpartition('/')[0]}"}
    origins = {it["id"]: it["plugin"] for it in report("rules", env=environment)["rules"]}
    assert (origins["acme-owner"], origins["unused-suppression"]) == ("acme-rules", "evolvelint")
    assert "acme-owner" not in run("rules", "--no-plugins", env=environment).stdout


def test_python_in_a_workspace_is_never_run(tmp_path):
    import subprocess
    import sys

    trap = "open('ran', 'w')"
    write(tmp_path, FILES | dict.fromkeys(("conftest.py", "yaml.py", "pluggy.py", "argparse.py", "mine.py"), trap))
    assert run(cwd=tmp_path).returncode == 0
    assert run("-p", "mine", cwd=tmp_path).returncode == 2
    assert subprocess.run([sys.executable, "-m", "evolvelint"], cwd=tmp_path, capture_output=True).returncode == 0
    write(tmp_path, {".evolvelint.yaml": "plugins: [mine]"})
    assert run(cwd=tmp_path).returncode == 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "hook",
    [
        "def evolvelint_filter_findings(): return ['text']",
        "def evolvelint_hosts(): return [int]",
        "def evolvelint_rules(): return 3",
        "def evolvelint_commit(): raise SystemExit(0)",
        "def evolvelint_commit(commit): commit.add_shared(commit.fixes, lambda fixes: 1 / 0)",
        "def evolvelint_formats(): return {'mine': lambda result: None}",
    ],
)
def test_a_faulty_hook_is_blamed_and_the_report_still_comes(tmp_path, hook):
    write(tmp_path, {"faulty.py": f"import evolvelint\n@evolvelint.hookimpl\n{hook}\n", "w/SOUL.md": "# Soul\n"})
    flags = ["--fix", "--level", "1", "--format", "mine" if "formats" in hook else "text"]
    done = run("-p", "faulty", *flags, tmp_path / "w", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "crashed plugin faulty" in done.stdout, "OpenClaw workspace" in done.stdout) == (
        3,
        True,
        True,
    )
