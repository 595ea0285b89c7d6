"""`evolvelint context`."""

import json
import os
import pty
import subprocess

import pytest
from host_views import numbered
from support import COMMAND, WORKSPACE, write

from evolvelint.cli.main import main

GOOD = "---\nname: wool\ndescription: Grades wool\n---\n"
FAULTY = {
    "AGENTS.md": "# Agents\n",
    "SOUL.md": "",
    "TOOLS.md": "Old notes\n",
    "MEMORY.md": "# Kilns\n" + numbered(160) + "## Suppliers\n" + numbered(60),
    "skills/wool/SKILL.md": GOOD,
    "skills/kiln/SKILL.md": "# Kiln\n",
}
PLUGIN = """
from evolvelint import FileFate, Host, Limit, SkillFate, hookimpl

class Loom(Host):
    name, title, version = "loom", "Loom", "2.0"
    limits = {"rules_bytes": Limit(10, "bytes", "the end is cut", "its manual")}

    @classmethod
    def detect(cls, workspace):
        return "LOOM.md" in workspace.entries()

    def files(self):
        size, limit = len(self.workspace.read("LOOM.md").data), self.limit("rules_bytes")
        lost = ((2, 2),) if size > limit else ()
        return [FileFate("LOOM.md", "truncated" if lost else "whole", size, limit, "bytes", lost)]

    def read_skill(self, document):
        return SkillFate(document.path, "loaded", "any", "Anything")

class Broken(Host):
    name = "broken"

    def files(self):
        raise RuntimeError("out of thread")

@hookimpl
def evolvelint_hosts():
    return [Loom, Broken]
"""


@pytest.fixture
def context(capsys):
    def run(*arguments, status=0):
        assert main(["context", *map(str, arguments)]) == status
        output = capsys.readouterr().out
        return json.loads(output) if "json" in arguments else output

    return run


def statuses(report):
    return {host["host"]: {skill["path"]: skill["status"] for skill in host["skills"]} for host in report["hosts"]}


def test_json(tmp_path, context):
    report = context(write(tmp_path, FAULTY), "--format", "json")
    assert report["hosts"][0]["skills"][0].pop("reason") == "it has no frontmatter"
    del report["hosts"][0]["skills"][0]["name"]
    keys = ("path", "status", "size", "limit", "lost_lines")
    files = [
        ("AGENTS.md", "whole", 8, 20_000, []),
        ("SOUL.md", "empty", 0, 20_000, []),
        ("IDENTITY.md", "missing", 0, 20_000, []),
        ("MEMORY.md", "truncated", 22_020, 20_000, [[151, 173]]),
    ]
    skills = [
        {"path": "skills/kiln/SKILL.md", "status": "dropped", "description": None},
        {
            "path": "skills/wool/SKILL.md",
            "status": "loaded",
            "name": "wool",
            "description": "Grades wool",
            "reason": None,
        },
    ]
    host = {"host": "openclaw", "files": [dict(zip(keys, row, strict=True)) for row in files], "skills": skills}
    loads = report["hosts"][0].pop("loads")
    assert [it["path"] for it in loads if it["kind"] == "skill"] == [it["path"] for it in skills]
    assert report == {"schema_version": 1, "hosts": [host | {"configs": []}]}


@pytest.mark.parametrize("style", ["text", "markdown"])
def test_a_person_gets_each_fate_with_its_reason_and_no_body_line(tmp_path, context, style):
    output = context(write(tmp_path, FAULTY), "--format", style)
    for words in (
        "lines 151-173",
        "Kilns, Suppliers",
        "22,020 of 20,000 characters (110%)",
        "no frontmatter",
        "retired",
    ):
        assert words in output
    assert "Skills: 1 dropped and 1 loaded." in output
    assert not any(sign in output for sign in ("Line 1", "\x1b", "█"))


@pytest.mark.parametrize("style", ["text", "markdown", "json"])
def test_workspace_text_stays_text(tmp_path, capsys, style):
    token = "ghp_" + "Qm7vK2pXw" * 4
    memory = f"# \x1b[2J <b>|{'x' * 30} {token}\n" + numbered(220)
    write(
        tmp_path, WORKSPACE | {"MEMORY.md": memory, "skills/a\x1b[2J/SKILL.md": GOOD.replace("wool\n-", token + "\n-")}
    )
    assert main(["context", str(tmp_path), "--format", style]) == 0
    output = capsys.readouterr().out
    assert "masked" in output
    assert not any(sign in output for sign in ("Qm7v", "\x1b", *(["<b>"] if style == "markdown" else [])))


def test_a_terminal_gets_bars_even_without_colour(tmp_path):
    reader, terminal = pty.openpty()
    environment = {**os.environ, "NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"}
    subprocess.run([COMMAND, "context", write(tmp_path, FAULTY)], stdout=terminal, env=environment, check=True)
    os.close(terminal)
    output = b""
    while b"Skills: " not in output:
        output += os.read(reader, 4096)
    os.close(reader)
    assert f"[{'█' * 24}]  22,020 of 20,000".encode() in output
    assert b"\x1b" not in output


def test_a_collection_is_judged_by_content_unless_the_named_host_has_its_root_there(tmp_path, context):
    first, second = "skills/a/SKILL.md", "skills/b/SKILL.md"
    write(tmp_path, {first: GOOD, second: "\ufeff" + GOOD})
    assert statuses(context(tmp_path, "--format", "json")) == {
        "openclaw": {first: "loaded", second: "loaded"},
        "claude-code": {first: "loaded", second: "loaded"},
        "codex": {first: "loaded", second: "dropped"},
    }
    named = context(tmp_path, "--format", "json", "--host", "openclaw,codex")
    assert statuses(named) == {
        "openclaw": {first: "shadowed", second: "loaded"},
        "codex": {first: "loaded", second: "dropped"},
    }
    assert named["hosts"][0]["files"] == []


def test_one_file_is_shown_alone(tmp_path, context):
    (host,) = context(write(tmp_path, FAULTY) / "skills/wool/SKILL.md", "--format", "json")["hosts"]
    assert (host["files"], [skill["name"] for skill in host["skills"]]) == ([], ["wool"])


def test_each_workspace_of_a_state_folder_is_named(tmp_path, context):
    for name in ("workspace", "workspace-shop"):
        write(tmp_path / name, WORKSPACE)
    hosts = context(tmp_path, "--format", "json")["hosts"]
    assert [os.path.basename(host["workspace"]) for host in hosts] == ["workspace", "workspace-shop"]


def test_an_unknown_folder_says_what_to_do(tmp_path, context):
    assert "--host" in context(tmp_path)
    assert context(tmp_path, "--format", "json") == {"schema_version": 1, "hosts": []}


def test_a_plugins_host_is_shown_and_judged_like_any_other(tmp_path, monkeypatch, capsys, context):
    monkeypatch.syspath_prepend(write(tmp_path / "plugins", {"loom_host.py": PLUGIN}))
    root = write(tmp_path / "project", {"LOOM.md": "# Warp\nand weft\n", "wool/SKILL.md": GOOD})
    shown = context(root, "-p", "loom_host", "--format", "json")["hosts"][-1]
    assert [(it["kind"], it["fate"]) for it in shown.pop("loads")] == [("file", "truncated"), ("skill", "loaded")]
    assert shown == {
        "host": "loom",
        "files": [{"path": "LOOM.md", "status": "truncated", "size": 16, "limit": 10, "lost_lines": [[2, 2]]}],
        "skills": [
            {"path": "wool/SKILL.md", "status": "loaded", "name": "any", "description": "Anything", "reason": None}
        ],
    }
    assert "under: Warp" in context(root, "-p", "loom_host", "--host", "broken,loom", status=3)
    assert main([str(root), "-p", "loom_host", "--host", "loom", "--select", "core-*"]) == 1
    assert "Line 2 never reaches the agent: 16 bytes, and Loom loads 10" in capsys.readouterr().out
    write(root, {".evolvelint.yaml": "limits: {loom: {rules_bytes: 20}}\n"})
    assert "16 of 20 bytes (80%)" in context(root, "-p", "loom_host", "--host", "loom")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\n" + GOOD, 'blank space stands before the opening "---"'),
        (GOOD[4:], 'the frontmatter lacks its opening "---"'),
        ("---\ndescription: Use when: asked\nv: 1\nv: 2\n---\n", "`v` is given twice, with different values"),
    ],
)
def test_a_dropped_skill_names_the_fault_that_drops_it(tmp_path, capsys, text, reason):
    write(tmp_path, WORKSPACE | {"skills/wool/SKILL.md": text})
    assert main(["context", str(tmp_path), "--format", "json"]) == 0
    assert [it["reason"] for it in json.loads(capsys.readouterr().out)["hosts"][0]["skills"]] == [reason]
