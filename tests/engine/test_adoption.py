"""Suppression comments and baselines."""

from types import SimpleNamespace

import pytest
from support import REPOSITORY, WORKSPACE, report, run, snapshot, write

from evolvelint import Finding, Span, rule
from evolvelint.testing import lint

ACME = {"PYTHONPATH": str(REPOSITORY / "tests")}
SKILL = "---\nname: {}\ndescription: Grades raw wool\n---\n"


@rule("no-todo")
def no_todo(workspace):
    for path in workspace.files():
        lines = workspace.read(path).text.split("\n")
        yield from (Finding(Span(path, number), "A TODO") for number, line in enumerate(lines, 1) if "TODO" in line)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "<!-- evolvelint: disable-file=no-todo -->\nTODO\nTODO\n", []),
        ("a.md", "<!--evolvelint: disable-file=no-todo-->\r\nTODO\r\n", []),
        ("a.md", "<!-- evolvelint: disable-next-line=no-* -->\nTODO\nTODO\n", [("no-todo", 3)]),
        ("a.md", "---\n# evolvelint: disable-next-line=no-todo\na: TODO\n---\n", []),
        ("a.yaml", "a: 1  # evolvelint: disable-file=no-todo\nb: TODO\n", []),
        ("a.md", "# evolvelint: disable-file=no-todo\nTODO\n", [("no-todo", 2)]),
        ("a.md", "```\n<!-- evolvelint: disable-file=no-todo -->\n```\nTODO\n", [("no-todo", 4)]),
        ("a.md", "Write `<!-- evolvelint: disable-file=no-todo -->`. TODO\n", [("no-todo", 1)]),
        ("a.md", "<!-- evolvelint: disable-next-line=no-todo -->\nfine\n", [("unused-suppression", 1)]),
        ("a.md", "<!-- evolvelint: disable-file=no-todo, no-tod -->\nTODO\n", [("unused-suppression", 1)]),
        ("a.md", "<!-- evolvelint: disable-file=skill-link -->\n", []),
        ("a.md", "<!-- evolvelint: disable-line=no-todo --> TODO\n", [("no-todo", 1), ("unused-suppression", 1)]),
        ("a.md", "<!-- evolvelint: disable-file=no-todo --> <!-- evolvelint: disable-file=unused-suppression -->", []),
    ],
)
def test_comments(path, text, expected):
    found = lint({path: text}, plugins=[SimpleNamespace(no_todo=no_todo)], select=["no-todo", "unused-suppression"])
    assert [(finding.rule, finding.line) for finding in found] == expected


def test_a_baseline_hides_old_findings_even_when_they_move(tmp_path):
    broken = "---\n{}name: a\ndescription: Grades raw wool\nauthor: Team: North\n---\n"
    write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": broken.format("")})
    assert run(cwd=tmp_path).returncode == 1
    assert run("--write-baseline", "accepted.json", cwd=tmp_path).returncode == 0
    write(tmp_path, {"skills/a/SKILL.md": broken.format("license: MIT\n" * 1 + "# moved\n" * 12)})
    assert run("--baseline", "accepted.json", cwd=tmp_path).returncode == 0
    write(tmp_path, {"skills/b/SKILL.md": broken.format("")})
    found = report("--baseline", "accepted.json", cwd=tmp_path)["findings"]
    assert [finding["path"] for finding in found] == ["skills/b/SKILL.md"]


def test_a_version_1_baseline_still_opens(tmp_path):
    write(tmp_path, WORKSPACE | {f"skills/{name}/SKILL.md": SKILL.format(name) for name in "ab"})
    found = report("-p", "acme", "--baseline", REPOSITORY / "tests/stored/baseline-1.json", tmp_path, env=ACME)
    assert [finding["subject"] for finding in found["findings"]] == ["b"]


@pytest.mark.parametrize(
    ("text", "message"), [("[]", "is not a baseline"), ("{\n,", ":2: not valid JSON"), ('{"version": 2}', "upgrade")]
)
def test_a_bad_baseline_is_a_usage_error(tmp_path, text, message):
    write(tmp_path, {"accepted.json": text})
    done = run("--baseline", "accepted.json", cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_baseline_tells_workspaces_apart(tmp_path):
    owned = SKILL.format("a").replace("name:", "owner: x\nname:")
    arguments = ["-p", "acme", "one", "two"]
    write(tmp_path, {"one/SOUL.md": "", "two/SOUL.md": "", "one/skills/a/SKILL.md": SKILL.format("a")})
    run(*arguments, "--write-baseline", "accepted.json", cwd=tmp_path, env=ACME)
    write(tmp_path, {"one/skills/a/SKILL.md": owned, "two/skills/a/SKILL.md": SKILL.format("a")})
    found = report(*arguments, "--baseline", "accepted.json", cwd=tmp_path, env=ACME)["findings"]
    assert [(finding["workspace"], finding["rule"]) for finding in found] == [("two", "acme-owner")]


@pytest.mark.parametrize(("lines", "rules"), [(1200, []), (1300, ["memory-size"])])
def test_an_accepted_file_is_reported_again_once_it_has_grown_by_a_quarter(tmp_path, lines, rules):
    def memory(count):
        return {"MEMORY.md": "".join(f"- Fleece {number:04} weighs well\n" for number in range(count))}

    run("--write-baseline", "accepted.json", cwd=write(tmp_path, WORKSPACE | memory(1000)))
    found = report("--baseline", "accepted.json", cwd=write(tmp_path, memory(lines)))["findings"]
    assert [finding["rule"] for finding in found] == rules


@pytest.mark.parametrize(("flag", "path"), [("--write-baseline", "notes.md"), ("--output", "MEMORY.md")])
def test_a_slip_in_a_flag_overwrites_no_file_of_the_agents(tmp_path, flag, path):
    before = snapshot(write(tmp_path, WORKSPACE | {"notes.md": "- Mine\n"}))
    done = run(flag, path, cwd=tmp_path)
    assert (done.returncode, f"would overwrite {path}" in done.stderr, snapshot(tmp_path)) == (2, True, before)
    assert [run(flag, "made.json", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
