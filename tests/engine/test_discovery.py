import os

import pytest
from support import WORKSPACE, run, write

import evolvelint
from evolvelint.engine import disk

SKILL = "---\nname: demo\ndescription: Grades raw wool\n---\n"


def seen(path, **arguments):
    (workspace,) = evolvelint.check(path, select=["unused-suppression"], **arguments).workspaces.values()
    return workspace


def tree(root, paths):
    return write(root, dict.fromkeys(paths.split(), SKILL))


@pytest.mark.parametrize(
    ("paths", "kinds"),
    [
        ("SOUL.md", "openclaw"),
        ("AGENTS.md IDENTITY.md skills/a/SKILL.md", "openclaw"),
        ("AGENTS.md USER.md", "openclaw"),
        ("AGENTS.md memory/2026-01-02.md", "openclaw"),
        ("MEMORY.md skills/a/SKILL.md", "openclaw"),
        ("SOUL.md CLAUDE.md", "openclaw claude-code"),
        ("skills/a/SKILL.md README.md", "collection"),
        ("skills/a/SKILL.md skills/a/SOUL.md skills/a/MEMORY.md", "collection"),
        ("SKILL.md HEARTBEAT.md", "collection"),
        ("SKILL.md AGENTS.md MEMORY.md", "collection"),
        ("SKILL.md SOUL.md MEMORY.md", "openclaw"),
        ("SKILL.md SOUL.md memory/a.md skills/a/SKILL.md", "openclaw"),
        ("skills/a/SKILL.md AGENTS.md TOOLS.md", "collection codex"),
        ("skills/a/SKILL.md SOUL.md .claude-plugin/plugin.json", "collection claude-plugin"),
        ("MEMORY.md topic.md", "claude-memory"),
        ("CLAUDE.md .claude/skills/a/SKILL.md", "claude-code"),
        ("AGENTS.md .agents/skills/a/SKILL.md", "codex"),
        ("core/config/gates.yaml", "mind"),
        ("agents/wren/local-paths.conf", "mind"),
        ("meta/skill-gaps.yaml", "mind"),
        ("events.jsonl", ""),
        ("learned.json", "autopilot"),
        ("README.md node_modules/a/SKILL.md env/pyvenv.cfg env/a/SKILL.md", ""),
    ],
)
def test_kinds(tmp_path, paths, kinds):
    assert seen(tree(tmp_path, paths)).kinds == set(kinds.split())


def test_a_named_host_claims_a_bare_folder_but_never_a_collection(tmp_path):
    assert seen(tree(tmp_path / "bare", "notes.md"), hosts=["openclaw"]).kinds == {"openclaw"}
    assert seen(tree(tmp_path / "skills-only", "skills/a/SKILL.md"), hosts=["openclaw"]).kinds == {"collection"}


def test_an_unrecognised_folder_says_so(tmp_path):
    done = run(tmp_path)
    assert (done.returncode, "--host" in done.stdout) == (0, True)
    assert "--host" in evolvelint.check(tmp_path).to_dict()["summary"]["notices"][0]


@pytest.mark.parametrize("inside", ["skills/a/SKILL.md", "skills/a", "skills", "memory", "memory/x.md", "MEMORY.md"])
def test_a_part_is_judged_inside_its_workspace(tmp_path, inside):
    workspace = seen(tree(tmp_path, "SOUL.md MEMORY.md skills/a/SKILL.md memory/x.md memory/HEARTBEAT.md") / inside)
    assert (workspace.root, workspace.scope, workspace.kinds) == (tmp_path, (inside,), {"openclaw"})


def test_a_state_folder_leads_to_its_workspaces(tmp_path):
    tree(tmp_path, "openclaw.json workspace/SOUL.md workspace-second/SOUL.md")
    roots = [workspace.root.name for workspace in evolvelint.check(tmp_path).workspaces.values()]
    assert roots == ["workspace", "workspace-second"]


def test_one_file_is_judged_without_walking_the_workspace(tmp_path):
    write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": SKILL, "skills/b/SKILL.md": SKILL, "projects/x/y.md": ""})
    (workspace,) = evolvelint.check(tmp_path / "skills/a/SKILL.md").workspaces.values()
    assert "projects/x" not in workspace._disk._listings
    assert "skills/b/SKILL.md" not in workspace._disk.documents


def test_the_walk_leaves_out_what_is_not_the_agents_own(tmp_path):
    tree(tmp_path, "SOUL.md .trash/a backups/1/SOUL.md backups/1/MEMORY.md agents/x/SOUL.md agents/x/MEMORY.md")
    assert seen(tmp_path).walk() == ("SOUL.md", "agents/x/MEMORY.md", "agents/x/SOUL.md")


def test_odd_trees_crash_nothing(tmp_path):
    write(tmp_path, WORKSPACE | {"skills/" + "d/" * 150 + "SKILL.md": SKILL, "memory/-a [b]\n\x1b.md": "x"})
    write(tmp_path, {os.fsdecode(b"memory/\xff.md"): "x"})
    for folder in ("skills/fifo", "skills/dangling", "skills/folder/SKILL.md"):
        (tmp_path / folder).mkdir(parents=True)
    os.mkfifo(tmp_path / "skills/fifo/SKILL.md")
    os.mkfifo(tmp_path / "memory/2026-01-01.md")
    (tmp_path / "skills/dangling/SKILL.md").symlink_to("nowhere")
    (tmp_path / "skills/loop").symlink_to("loop")
    (tmp_path / "skills/up").symlink_to("..")
    assert evolvelint.fix(tmp_path, level=1).errors == []


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "big.md", "wb") as file:
        file.truncate(1 << 34)
    assert seen(tmp_path).read("big.md").problem == "is larger than the limit of 16 MiB"


def test_a_file_that_changes_between_two_reads_is_never_edited(tmp_path, monkeypatch):
    from scripted import fix

    monkeypatch.setattr(disk, "RESIDENT_BYTES", 0)
    write(tmp_path, {f"{number}.md": "old\n" for number in range(12)})

    def operations(workspace):
        if not workspace.read("0.md").text.startswith("old"):
            return []
        assert all(workspace.read(f"{number}.md").text for number in range(1, 12))
        (tmp_path / "0.md").write_text("older\n")
        return [evolvelint.Edit("0.md", 0, 3, "new")]

    assert fix(tmp_path, operations).fixes[0].status == "skipped"
    assert (tmp_path / "0.md").read_text() == "older\n"


@pytest.mark.parametrize(
    ("paths", "named", "root"),
    [
        (".evolvelint.yaml skills/a/SKILL.md", "skills", ""),
        (".git/HEAD skills/a/SKILL.md", "skills", ""),
        ("SOUL.md notes/a.md", "notes", ""),
        ("SOUL.md skills/a/SKILL.md skills/a/templates/SOUL.md", "skills/a/templates", ""),
        ("SOUL.md skills/a/SKILL.md skills/a/.git/HEAD", "skills/a/SKILL.md", ""),
        ("SOUL.md agents/b/SOUL.md", "agents/b", "agents/b"),
        ("CLAUDE.md .claude/skills/a/SKILL.md", ".claude/skills/a/SKILL.md", ""),
        ("home/.claude/skills/a/SKILL.md", "home/.claude/skills/a", "home"),
        (
            "home/.claude/projects/p/memory/MEMORY.md",
            "home/.claude/projects/p/memory",
            "home/.claude/projects/p/memory",
        ),
        ("home/.claude/x home/tmp/p/CLAUDE.md", "home/tmp/p", "home/tmp/p"),
        ("home/.claude/x home/skills/a/SKILL.md", "home/skills", "home/skills"),
    ],
)
def test_roots(tmp_path, monkeypatch, paths, named, root):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert seen(write(tmp_path, dict.fromkeys(paths.split(), "")) / named).root == tmp_path / root


def test_a_skills_assets_are_never_a_workspace(tmp_path):
    tree(tmp_path, "skills/a/SKILL.md skills/a/SOUL.md skills/a/MEMORY.md skills/a/templates/SOUL.md")
    for folder in ("skills/a", "skills/a/templates"):
        assert "openclaw" not in seen(tmp_path / folder, hosts=["openclaw"]).kinds


def test_a_project_is_checked_beside_the_workspace_that_it_holds(tmp_path):
    tree(tmp_path, "CLAUDE.md workspace/SOUL.md workspace/skills/a/SKILL.md")
    assert [it.kinds for it in evolvelint.check(tmp_path).workspaces.values()] == [{"claude-code"}, {"openclaw"}]


def test_autopilots_events_mark_its_folder_before_anything_is_learned(tmp_path):
    write(tmp_path, {"events.jsonl": '{"type": "skill_invoked", "key": "wool", "ts": "2026-12-01T09:00:00Z"}\n'})
    assert seen(tmp_path).kinds == {"autopilot"}


@pytest.mark.parametrize(
    ("paths", "named", "roots"),
    [
        (".openclaw/workspace/SOUL.md .openclaw/workspace/skills/a/SKILL.md", "", [".openclaw/workspace"]),
        ("ada/SOUL.md ada/AGENTS.md ada/MEMORY.md ada/skills/a/SKILL.md", "", ["ada"]),
        ("ada/SOUL.md ada/AGENTS.md ada/MEMORY.md share/a/SKILL.md", "", [".", "ada"]),
        ("ada/SOUL.md ada/AGENTS.md ada/MEMORY.md .evolvelint.yaml", "", ["."]),
        ("persona/SOUL.md persona/AGENTS.md skills/a/SKILL.md", "", ["."]),
        ("template/SOUL.md template/AGENTS.md template/MEMORY.md skills/a/SKILL.md", "", ["."]),
        ("a/SOUL.md a/AGENTS.md a/MEMORY.md a/SKILL.md", "", ["."]),
        ("openclaw.json workspace/SOUL.md skills/a/SKILL.md", "", [".", "workspace"]),
        ("openclaw.json workspace/SOUL.md sandboxes/s/skills/a/SKILL.md", "", ["workspace"]),
        (".claude/projects/p/memory/MEMORY.md", ".claude", [".", ".claude/projects/p/memory"]),
        (".claude/projects/p/memory/MEMORY.md", ".claude/projects", [".claude/projects/p/memory"]),
        (".claude/projects/p/memory/MEMORY.md", ".claude/projects/p", [".claude/projects/p/memory"]),
    ],
)
def test_a_folder_leads_to_the_workspaces_in_it(tmp_path, paths, named, roots):
    found = evolvelint.check(write(tmp_path, dict.fromkeys(paths.split(), "")) / named).workspaces.values()
    assert [os.path.relpath(it.root, tmp_path) for it in found] == roots


@pytest.mark.parametrize("beside", ["", "skills/a/SKILL.md"])
def test_a_config_that_workspaces_share_is_reported_once(tmp_path, beside):
    write(tree(tmp_path, f"workspace/SOUL.md workspace-b/SOUL.md {beside}"), {"openclaw.json": "{"})
    assert len(evolvelint.check(tmp_path, select=["host-config"]).findings) == 1
