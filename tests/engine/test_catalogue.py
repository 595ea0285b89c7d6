"""A plugin has all that a built-in has, and a fault in one plugin stops nothing else."""

import json
import re
from types import SimpleNamespace

import pytest
from support import REPOSITORY, WORKSPACE, report, run, write

import evolvelint
from evolvelint import Append, Finding, fixture, hookimpl, rule
from evolvelint.engine.registry import Registry
from evolvelint.testing import lint

BROKEN_SKILL = {"skills/a/SKILL.md": "---\nname: a\ndescription: Grades raw wool\nauthor: Team: North\n---\n"}
LOOM = {
    "loom/__init__.py": """
from evolvelint import Catalogue, Command, Family, Kind
CATALOGUE = Catalogue(
    kinds=[Kind("loom", "a weaving shed", marks=["LOOM.md"], hosts=["loom"], parts=["patterns"])],
    hosts={"loom": "loom.host:Loom"},
    rules=[Family("loom.rules", ["loom-slack"], lambda workspace: "loom" in workspace.kinds)],
    fixers={"loom.fixers": ["loom-slack"]},
    fixtures={"loom.threads": ["threads"]},
    formats={"count": "loom.formats:count"},
    commands={"weave": Command("loom.weave", "weave a row")},
)
""",
    "loom/host.py": "import evolvelint\nclass Loom(evolvelint.Host):\n    name = 'loom'\n",
    "loom/threads.py": """
from evolvelint import fixture
@fixture
def threads(workspace):
    return workspace.read("LOOM.md").text.split()
""",
    "loom/rules.py": """
from evolvelint import Finding, rule
@rule("loom-slack", kinds=["loom"])
def slack(threads):
    if "taut" not in threads:
        yield Finding("LOOM.md", "The warp is slack")
""",
    "loom/fixers.py": """
from evolvelint import Append, fixer
@fixer("loom-slack", level=0)
def tighten():
    yield Append("LOOM.md", "taut\\n")
""",
    "loom/formats.py": "def count(result):\n    return f'{len(result.findings)} found\\n'\n",
    "loom/weave.py": """
def configure(parser):
    parser.add_argument("rows", type=int)
def execute(arguments):
    print("=" * (12 // arguments.rows))
    return 7
""",
}


@pytest.fixture
def with_loom(tmp_path):
    """Runs the command with the plugin loaded, after replacing some of its files."""

    def start(*arguments, files=(), changes=()):
        write(tmp_path / "lib", LOOM | dict(changes))
        folder = write(tmp_path / "shed", dict(files) or {"LOOM.md": "warp\n"})
        environment = {"PYTHONPATH": str(tmp_path / "lib")}
        return run("-p", "loom", *arguments, cwd=folder, env=environment)

    return start


def test_a_catalogue_adds_a_kind_a_host_a_rule_a_fixer_and_a_format(with_loom, tmp_path):
    found = json.loads(with_loom("--format", "json").stdout)
    assert [(it["kinds"], it["hosts"]) for it in found["summary"]["workspaces"]] == [(["loom"], ["loom"])]
    assert with_loom("--format", "count").stdout == "1 found\n"
    assert "No problems left in a weaving shed" in with_loom("--fix").stdout
    assert (tmp_path / "shed/LOOM.md").read_text() == "warp\ntaut\n"


def test_a_part_of_a_plugins_kind_belongs_to_it(with_loom):
    done = with_loom("patterns", files={"LOOM.md": "warp\n", "patterns/SOUL.md": "# A pattern\n"})
    assert "a weaving shed" in done.stdout


def test_a_plugins_modules_are_imported_only_where_they_apply(with_loom):
    traps = {path: "raise SystemExit('imported')" for path in LOOM if not path.endswith("__init__.py")}
    done = with_loom(files=WORKSPACE, changes=traps)
    assert (done.returncode, done.stdout.startswith("No problems")) == (0, True)


def test_a_plugins_command(with_loom):
    done = with_loom("weave", "4")
    assert (done.returncode, done.stdout) == (7, "===\n")
    assert "weave a row" in with_loom("--help").stdout
    crashed = with_loom("weave", "0")
    assert (crashed.returncode, crashed.stderr.count("\n")) == (3, 1)
    assert "plugin loom: ZeroDivisionError" in crashed.stderr


def test_a_folder_wins_over_a_plugins_command(with_loom):
    assert "a weaving shed" in with_loom("weave", files={"weave/LOOM.md": "taut\n"}).stdout


def catalogue_with(old, new):
    assert old in LOOM["loom/__init__.py"]
    return {"loom/__init__.py": LOOM["loom/__init__.py"].replace(old, new)}


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"loom/__init__.py": "import no_such_library"}, "ModuleNotFoundError"),
        ({"loom/rules.py": "import no_such_library"}, "ModuleNotFoundError"),
        ({"loom/host.py": "import no_such_library"}, "ModuleNotFoundError"),
        ({"loom/fixers.py": "import no_such_library"}, "ModuleNotFoundError"),
        ({"loom/rules.py": ""}, "loom.rules does not declare the rule 'loom-slack'"),
        ({"loom/threads.py": ""}, "loom.threads does not declare the fixture 'threads'"),
        ({"loom/rules.py": LOOM["loom/rules.py"].replace("yield Finding(", "return (")}, "yields Finding objects"),
        (catalogue_with('["loom-slack"], l', '["loom-slack", "skill-link"], l'), "duplicate rule id 'skill-link'"),
        (catalogue_with('{"loom": ', '{"codex": "loom", "loom": '), "duplicate host 'codex'"),
        (catalogue_with('"count"', '"json"'), "duplicate format 'json'"),
        (catalogue_with('"weave":', '"undo":'), "duplicate command 'undo'"),
        (catalogue_with('marks=["LOOM.md"]', "marks=3"), "TypeError"),
        (catalogue_with('"loom" in workspace.kinds', "1 / 0"), "ZeroDivisionError"),
        (catalogue_with("rules=[", "rules=[3, "), "AttributeError"),
    ],
)
def test_a_bad_plugin_gets_one_line_and_the_run_goes_on(with_loom, changes, said):
    done = with_loom(files=WORKSPACE | BROKEN_SKILL | {"LOOM.md": "warp\n"}, changes=changes)
    (line,) = [line for line in done.stdout.splitlines() if line.startswith("crashed")]
    assert (done.returncode, done.stderr, "loom" in line, said in line) == (3, "", True, True)
    assert "error skill-frontmatter" in done.stdout


def test_a_duplicate_id_leaves_the_first_rule_in_place(tmp_path):
    impostor = SimpleNamespace(impostor=rule("skill-frontmatter")(lambda: [Finding("SOUL.md", "Wrong")]))
    result = evolvelint.check(write(tmp_path, WORKSPACE | BROKEN_SKILL), plugins=[impostor])
    assert [it.path for it in result.findings] == ["skills/a/SKILL.md"]
    assert "duplicate rule id 'skill-frontmatter', already defined by evolvelint" in result.errors[0].message


@pytest.mark.parametrize("name", ["knowledge", "skill", "git"])
def test_a_plugins_fixture_collides_with_nobodys(name):
    def plugin(word):
        own = fixture(name=name)(lambda: word)
        says = rule(f"says-{word}")(eval(f"lambda {name}: [Finding('SOUL.md', {name})]"))
        return type(word, (), {"__init__": lambda self: vars(self).update(own=own, says=says)})()

    found = lint(WORKSPACE | BROKEN_SKILL, plugins=[plugin("one"), plugin("two")])
    assert [(it.rule, it.message[:3]) for it in found if it.path == "SOUL.md"] == [
        ("says-one", "one"),
        ("says-two", "two"),
    ]
    assert "skill-frontmatter" in [it.rule for it in found]


def test_a_commit_hook_gets_its_own_plugins_fixture(tmp_path):
    @hookimpl(wrapper=True)
    def evolvelint_commit(commit):
        commit.add(commit.fixes[0], Append("log.txt", commit.fixture("knowledge")))
        return (yield)

    plugin = SimpleNamespace(own=fixture(name="knowledge")(lambda: "mine"), evolvelint_commit=evolvelint_commit)
    evolvelint.fix(write(tmp_path, WORKSPACE | BROKEN_SKILL), plugins=[plugin])
    assert (tmp_path / "log.txt").read_text() == "mine"


def test_a_comment_suppresses_a_finding_on_a_file_that_no_rule_read(tmp_path):
    plugin = SimpleNamespace(blind=rule("blind")(lambda: [Finding("docs/a.md", "Found"), Finding("docs/b.md", "Too")]))
    write(tmp_path, WORKSPACE | {"docs/a.md": "<!-- evolvelint: disable-file=blind -->\n", "docs/b.md": "B\n"})
    assert [it.path for it in evolvelint.check(tmp_path, plugins=[plugin], select=["blind"]).findings] == ["docs/b.md"]


def test_a_file_that_a_plugin_left_open_is_flushed(tmp_path):
    write(tmp_path, {"logger.py": f"log = open({str(tmp_path / 'log.txt')!r}, 'w')\nlog.write('seen')\n"})
    report("-p", "logger", write(tmp_path / "w", WORKSPACE), env={"PYTHONPATH": str(tmp_path)})
    assert (tmp_path / "log.txt").read_text() == "seen"


def test_the_engine_names_no_host_kind_or_subject():
    registry = Registry(autoload=False)
    names = [*registry.host_names, *(registry.host(it).title for it in registry.host_names)]
    names += [*(f'"{kind}"' for kind in registry.kinds), "claude", r"\bskill", r"(MEMORY|SOUL|AGENTS)\.md"]
    named = [
        f"{file.name}: {line.strip()}"
        for file in REPOSITORY.glob("evolvelint/engine/*.py")
        for line in file.read_text().splitlines()
        if re.search("|".join(names), line, re.IGNORECASE)
    ]
    assert named == []
