"""A plugin's host is judged, shown and protected as a built-in one is."""

import ast
import json
import re
import sys
import types

import pytest

import evolvelint
from evolvelint import Budget, Catalog, Catalogue, Edit, FileFate, Finding, Host, Kind, Load, MemoryLimit, SkillHost
from evolvelint.cli.main import main
from evolvelint.engine.registry import Registry
from evolvelint.hosts.codex.host import Codex
from evolvelint.reports import html
from evolvelint.testing import check_host, lint
from tests.support import REPOSITORY, write


def skill(name, more="", description="Does one thing. Use when asked."):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nSteps.\n"


FAULTY_SKILLS = {
    "good/SKILL.md": skill("good"),
    "twin/SKILL.md": skill("good", description="Does another."),
    "bare/SKILL.md": "# Bare\n",
    "colon/SKILL.md": skill("colon", "allowed-tools: Read\n", "Use when: asked"),
    "brackets/SKILL.md": skill("brackets", "tags: [a,\n  - b\nmodel: x\n"),
    "bom/SKILL.md": "\ufeff" + skill("bom"),
    "long/SKILL.md": skill("long" * 20, description="word " * 400),
    "typo/SKILL.md": skill("typo", "disable_model_invocation: true\nallowed_tools: Read\n"),
    "gated/SKILL.md": skill("gated", "metadata:\n  openclaw:\n    os: [macos]\n"),
    "astray/SKILL.md": skill("astray", "requires:\n  bins: [jq]\n"),
    "text/SKILL.md": skill("text", "metadata: none\n"),
    "draft/SKILL.md": skill("draft", "auto_generated: true\n"),
    "lower/skill.md": skill("lower"),
    ".away/SKILL.md": skill("away"),
    "a/b/c/d/e/f/g/SKILL.md": skill("deep"),
}


def under(*roots):
    return {f"{root}/{path}": text for root in roots for path, text in FAULTY_SKILLS.items()}


LONG = "# Notes\n" + "".join(f"- Fact number {number} about the kiln.\n" for number in range(1200))
CROWD = {f"many-{number}/SKILL.md": skill(f"many-{number}", description="word " * 200) for number in range(32)}
WORKSPACES = {
    "collection": under("skills"),
    "agent-home": {"SOUL.md": "# Soul\n", "AGENTS.md": LONG, "MEMORY.md": LONG, "TOOLS.md": "Use jq.\n"}
    | under("skills")
    | {f"skills/{path}": text for path, text in CROWD.items()},
    "project": {"CLAUDE.md": "# Rules\n", "AGENTS.md": LONG, "memory/MEMORY.md": LONG}
    | under(".claude/skills", ".agents/skills")
    | {f".claude/skills/{path}": text for path, text in CROWD.items()},
}
BUILT_IN = [Registry(autoload=False).host(name) for name in Registry(autoload=False).host_names]


@pytest.mark.parametrize("workspace", WORKSPACES)
@pytest.mark.parametrize("host", BUILT_IN, ids=lambda host: host.name)
def test_a_built_in_host_under_another_name_gives_the_same_findings(host, workspace):
    twin = type("Twin", (host,), {"name": "twin", "title": "Twin"})

    def found(model, *plugins):
        findings = lint(WORKSPACES[workspace], hosts=[model.name], plugins=plugins)
        told = [(it.rule, it.span, it.severity, it.message, it.details, it.proposal, it.data) for it in findings]
        hosts = [[name.replace("twin", host.name) for name in it.hosts] for it in findings]
        return (
            [str(it).replace("Twin", host.title) for it in told],
            hosts,
            [it.fix and it.fix.summary for it in findings],
        )

    original = found(host)
    assert len(original[1]) > 4
    assert found(twin, Catalogue(hosts={"twin": twin})) == original


@pytest.mark.parametrize("host", BUILT_IN, ids=lambda host: host.name)
def test_the_built_in_hosts_keep_the_contract(host):
    files = dict.fromkeys(("AGENTS.md", "CLAUDE.md", "MEMORY.md"), "# Notes\n- One.\n")
    check_host(host, files | {f"{host.skill_roots[0]}/good/SKILL.md": skill("good")})


class Loom(Host):
    """Says everything through `loads`. Each line of loom.cfg is a hook, and one that ends in "!" is refused."""

    name, title = "loom", "Loom"

    @classmethod
    def detect(cls, workspace):
        return "loom.cfg" in workspace.entries()

    def loads(self):
        lines = self.workspace.read("loom.cfg").text.split()
        budget = Budget("hook slots", len(lines), 8, "hooks")
        for line in lines:
            refusal = ("dropped", "it shouts") if line.endswith("!") else ("loaded", None)
            yield Load("hook", "loom.cfg", *refusal, budget, line.rstrip("!"))
        if (count := self.workspace.read("LOOM.md").text.count("\n")) > 2:
            room = Budget("LOOM.md", count, 2, "lines")
            yield Load("file", "LOOM.md", "truncated", "its end is cut", room, lost_lines=((3, count),))
        if self.workspace.exists("threads/wool/SKILL.md"):
            yield Load("skill", "threads/wool/SKILL.md", "dropped", "it is wool")


LOOM = {"loom.cfg": "warp\nweft!\nheddle\n", "LOOM.md": "a\nb\nc\nd\n"}


def plugin_of(host, **more):
    plugin = types.ModuleType("loom_plugin")
    vars(plugin).update(CATALOGUE=Catalogue(hosts={host.name: host}, kinds=more.pop("kinds", ())), **more)
    return plugin


@pytest.fixture
def run(monkeypatch, capsys):
    def run(plugin, *arguments):
        monkeypatch.setitem(sys.modules, "loom_plugin", plugin)
        status = main([*map(str, arguments), "-p", "loom_plugin"])
        return status, "".join(capsys.readouterr())

    return run


def test_a_host_that_only_tells_its_loads_is_judged():
    findings = lint(LOOM | {"threads/wool/SKILL.md": skill("wool")}, hosts=["loom"], plugins=[plugin_of(Loom)])
    assert {(it.rule, it.path) for it in findings} == {
        ("core-file-truncated", "LOOM.md"),
        ("skill-frontmatter", "threads/wool/SKILL.md"),
    }


def test_a_new_kind_is_shown_in_every_form(tmp_path, run):
    write(tmp_path, LOOM)
    text, markdown, data = (
        run(plugin_of(Loom), "context", tmp_path, "--format", it)[1] for it in ("text", "markdown", "json")
    )
    assert "Hooks\n  loaded      loom.cfg (warp)\n  dropped     loom.cfg (weft): it shouts\n" in text
    assert "3 of 8 hooks" in text
    assert "Hooks: 2 loaded and 1 dropped." in text
    assert "| `loom.cfg (weft)` | dropped | it shouts |" in markdown
    (host,) = json.loads(data)["hosts"]
    assert host["files"] == [{"path": "LOOM.md", "status": "truncated", "size": 4, "limit": 2, "lost_lines": [[3, 4]]}]
    budget = {"name": "hook slots", "size": 3, "limit": 8, "unit": "hooks"}
    weft = {"kind": "hook", "path": "loom.cfg", "name": "weft", "fate": "dropped", "reason": "it shouts"}
    assert weft | {"budget": budget} in host["loads"]
    page = html.render(evolvelint.check(tmp_path, plugins=[plugin_of(Loom)]))
    assert all(words in page for words in ("hook loom.cfg (weft)", "it shouts", "3 of 8 hooks"))


@pytest.mark.parametrize(
    ("text", "is_applied"),
    [("warp\nweft\nheddle\n", True), ("warp!\nweft!\nheddle\n", False), ("warp!\nweft\nheddle\n", False)],
)
def test_no_fix_may_stop_a_thing_of_a_new_kind_from_loading(tmp_path, text, is_applied):
    @evolvelint.rule("loom-tidy")
    def tidy(workspace):
        if workspace.read("loom.cfg").text != text:
            yield Finding("loom.cfg", "It is untidy")

    @evolvelint.fixer("loom-tidy", level=0)
    def rewrite():
        yield Edit("loom.cfg", 0, len(LOOM["loom.cfg"]), text)

    plugin = plugin_of(Loom, tidy=tidy, rewrite=rewrite)
    (fix,) = evolvelint.fix(write(tmp_path, LOOM), select=["loom-tidy"], plugins=[plugin]).fixes
    assert (tmp_path / "loom.cfg").read_text() == (text if is_applied else LOOM["loom.cfg"])
    assert is_applied or 'the hook "warp" of loom.cfg would stop loading in Loom' in fix.reason


class Shuttle(SkillHost):
    name, title = "shuttle", "Shuttle"
    skill_roots = (".shuttle/skills", ".agents/skills")
    skill_keys = ("name", "description", "thread-count")


SHUTTLE = Kind("shuttle", "a shed", marks=[".shuttle"], hosts=["shuttle"], traits=["project"], parts=[".shuttle"])


def test_two_attributes_bring_the_skill_rules_and_init(tmp_path, run):
    plugin = plugin_of(Shuttle, kinds=[SHUTTLE])
    files = {".shuttle/skills/a/SKILL.md": skill("a", "thread_count: 2\n"), ".shuttle/skills/b/SKILL.md": "# B\n"}
    files |= {".shuttle/skills/c/skill.md": skill("c")}
    for more in ({}, {"offered/SKILL.md": skill("offered")}):
        found = [(it.rule, it.hosts) for it in lint(files | more, plugins=[plugin])]
        assert found == [(rule, ["shuttle"]) for rule in ("skill-key-typo", "skill-frontmatter", "skill-undiscovered")]
    check_host(Shuttle, files, plugins=[plugin])
    assert "or shuttle" in run(plugin, "context", tmp_path)[1]
    assert "or shuttle" in run(plugin, "check", tmp_path)[1]
    run(plugin, "init", "--skill", write(tmp_path, files))
    assert (tmp_path / ".shuttle/skills/evolvelint/SKILL.md").exists()


def test_a_subclass_that_refines_read_skill_is_believed():
    class Picky(Codex):
        name = title = "picky"

        def read_skill(self, document):
            return super().read_skill(document)._replace(status="dropped", reason="it is too plain")

    (finding,) = lint({".agents/skills/a/SKILL.md": skill("a")}, hosts=["picky"], plugins=[plugin_of(Picky)])
    assert finding.message == "picky drops this skill: it is too plain"


def test_a_rule_reads_frontmatter_as_a_given_host_does():
    @evolvelint.rule("loom-readings")
    def readings(skill):
        fields = {name: skill.as_read_by(name).fields.get("description") for name in ("openclaw", "claude-code")}
        yield Finding(skill, "read", data=fields)

    files = {"a/SKILL.md": skill("a", description="Warp --- weft")}
    (finding,) = lint(files, hosts=["codex"], select=["loom-*"], plugins=[plugin_of(Loom, readings=readings)])
    assert finding.data == {"openclaw": "Warp --- weft", "claude-code": "Warp"}


@pytest.mark.parametrize(("path", "states_limit"), [("MEMORY.md", False), ("MEMORY.md", True), ("NOTES.md", True)])
def test_a_cut_memory_file_gets_memory_size(path, states_limit):
    class Forgetful(Host):
        name = "forgetful"

        def files(self):
            return [FileFate(path, "truncated", 5, 3, "lines", ((4, 5),))]

    if states_limit:
        Forgetful.memory_limit = lambda self: MemoryLimit(path, 999, 3, 999, lambda it: (len(it), it.count("\n")))
    findings = lint({path: "# Notes\n- a\n- b\n- c\n- d\n"}, hosts=["forgetful"], plugins=[plugin_of(Forgetful)])
    assert [(it.rule, it.path, it.message) for it in findings] == [
        ("memory-size", path, "Lines 4-5 never reach the agent: 5 lines, and forgetful loads 3")
    ]


@pytest.mark.parametrize(
    ("method", "answer", "told"),
    [
        ("files", lambda self: 1 / 0, "ZeroDivisionError: division by zero"),
        ("files", lambda self: None, "files() of the host 'bad' returned NoneType where a list belongs"),
        ("skills", lambda self: ["a"], "skills() of the host 'bad' returned str where SkillFate belongs"),
        ("loads", lambda self: [Load("hook", "a", "gone")], "a Load whose fate is 'gone', which is none of loaded"),
    ],
)
def test_a_failing_host_gets_one_line_and_the_run_goes_on(tmp_path, run, method, answer, told):
    plugin = plugin_of(type("Bad", (Host,), {"name": "bad", method: answer}))
    write(tmp_path, {"AGENTS.md": "# Rules\n", ".agents/skills/a/SKILL.md": "# A\n"})
    for command in ("check", "context"):
        status, output = run(plugin, command, tmp_path, "--host", "bad,codex")
        (line,) = (line for line in output.splitlines() if told in line)
        assert "loom_plugin" in line
        assert status == 3
        assert ".agents/skills/a/SKILL.md" in output


@pytest.mark.parametrize(
    ("members", "told"),
    [
        ({"skill_roots": "skills"}, "`skill_roots` is str where a list belongs"),
        ({"loads": lambda self: [Load("file", "LOOM.md", "loaded")]}, "no such file (in an empty folder)"),
        ({"loads": lambda self: [Load("file", "./LOOM.md", "loaded")]}, "its path is not relative"),
        ({"loads": lambda self: [Load("hook", "loom.cfg", "dropped")]}, "dropped with no reason"),
        ({"loads": lambda self: [Load("file", "LOOM.md", "truncated", lost_lines=((0, 1),))]}, "counted from 1"),
        ({"files": lambda self: [FileFate("OTHER.md", "missing")]}, "start from super().loads()"),
        ({"configs": lambda self: [(self.workspace.root / "loom.cfg").read_text()]}, "NotADirectoryError"),
        ({"configs": lambda self: [self.workspace.read("loom.cfg").data.decode()]}, "when loom.cfg is not UTF-8"),
        ({"catalog": lambda self: Catalog(9, 5, omitted=("wool",))}, "not the path of a loaded skill"),
        ({"loads": lambda self: []}, "it loads nothing"),
    ],
)
def test_the_conformance_check_catches_a_slip(members, told):
    check_host(Loom, LOOM)
    with pytest.raises(AssertionError) as failure:
        check_host(type("Slipping", (Loom,), members), LOOM)
    assert told in str(failure.value)


def test_no_fix_is_applied_while_a_host_has_failed(tmp_path):
    plugin = plugin_of(type("Bad", (Host,), {"name": "bad", "files": lambda self: 1 / 0}))
    path = write(tmp_path, {".agents/skills/a/SKILL.md": "\ufeff" + skill("a")}) / ".agents/skills/a/SKILL.md"
    evolvelint.fix(tmp_path, hosts=["bad", "codex"], plugins=[plugin])
    assert path.read_text().startswith("\ufeff")
    evolvelint.fix(tmp_path, hosts=["codex"])
    assert path.read_text() == skill("a")


def test_a_plugins_memory_file_is_compacted_without_losing_a_line(tmp_path):
    class Forgetful(Host):
        name = "forgetful"

        def files(self):
            count = self.workspace.read("MEMORY.md").text.count("\n")
            lost = ((41, count),) if count > 40 else ()
            return [FileFate("MEMORY.md", "truncated" if lost else "whole", count, 40, "lines", lost)]

    facts = [[f"- Fact {number} of topic {topic}." for number in range(12)] for topic in range(6)]
    text = "# Notes\n" + "".join(f"\n## Topic {at}\n" + "\n".join(some) + "\n" for at, some in enumerate(facts))
    settings = {"hosts": ["forgetful"], "plugins": [plugin_of(Forgetful)]}
    evolvelint.fix(write(tmp_path, {"MEMORY.md": text}), level=1, **settings)
    assert not evolvelint.check(tmp_path, **settings).findings
    kept = "".join(
        path.read_text() for path in tmp_path.rglob("*.md") if not re.search("backups|.evolvelint", str(path))
    )
    assert all(fact in kept for some in facts for fact in some)


def test_the_code_on_skills_holds_no_name_of_a_host():
    places = ("evolvelint/subjects/skills/*", "evolvelint/hosts/skill_*", "rules/skill_*")
    places += ("evolvelint/formats/frontmatter*",)
    places += ("fixers/skill_*", "rules/governance", "evolvelint/reports/context*", "evolvelint/fixing/review")
    names = "|".join(re.escape(name) for host in BUILT_IN for name in (host.name, host.title))
    for path in [path for place in places for path in REPOSITORY.glob(f"{place}.py")]:
        nodes = list(ast.walk(ast.parse(path.read_text())))
        manuals = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in manuals]
        assert [text for text in texts if re.search(names, text)] == [], path
