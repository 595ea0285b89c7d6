import json
from collections import Counter

import pytest
from support import WORKSPACE, commit_all, run, snapshot, write

import evolvelint
from evolvelint.hosts import template_lines

RULE = ["core-file-unread"]
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def notes(ovens, lines=3):
    return "# Tools\n" + "".join(
        f"\n## Oven {n}\n\n" + "".join(f"- Tray {m} of oven {n} answers on port 7{n}{m}.\n" for m in range(lines))
        for n in range(ovens)
    )


def found(root):
    return [(it.path, it.line) for it in evolvelint.check(root, select=RULE).findings]


def fixed(root):
    """The texts of AGENTS.md and TOOL-NOTES.md after a fix that leaves nothing to report."""
    result = evolvelint.fix(root, level=1, select=[*RULE, "core-file-truncated"])
    assert ([fix.status for fix in result.fixes], result.findings) == (["applied"], [])
    return [(root / name).read_text() if (root / name).exists() else "" for name in ("AGENTS.md", "TOOL-NOTES.md")]


@pytest.mark.parametrize("name", ["TOOLS.md", "HEARTBEAT.md"])
def test_only_the_owners_own_lines_count(tmp_path, monkeypatch, name):
    monkeypatch.setattr(template_lines, "_template_lines", lambda: {template_lines.checksum("List _your_ kilns here.")})
    bare = "\ufeff---\r\ntitle: Kilns\r\n---\r\n# Kilns\r\n```markdown\r\nList *your* kilns  here\r\n```\r\n"
    bare += "- [ ]\r\n<!-- a\r\nb -->\r\n"
    assert found(write(tmp_path, WORKSPACE | {name: bare})) == []
    assert found(write(tmp_path, {name: bare + "- 窑在北边\r\n"})) == [(name, 11)]
    assert found(write(tmp_path, {"AGENTS.md": "* 窑在北边\n"})) == []


def test_the_list_of_template_lines_is_read(tmp_path):
    assert found(write(tmp_path, WORKSPACE | {"TOOLS.md": "Things like:\n"})) == []


@pytest.mark.parametrize(
    ("heartbeat", "reported"), [({"every": "30m"}, 1), ({"every": "0m"}, 0), ({"prompt": "Follow HEARTBEAT.md"}, 0)]
)
def test_heartbeat_tasks_are_lost_only_to_heartbeats_that_lack_them(tmp_path, heartbeat, reported):
    config = json.dumps({"agents": {"defaults": {"workspace": str(tmp_path), "heartbeat": heartbeat}}})
    write(tmp_path, WORKSPACE | {"HEARTBEAT.md": "- Check the kiln.\n", "openclaw.json": config})
    assert len(found(tmp_path)) == reported


@pytest.mark.parametrize(
    ("ovens", "others", "inline", "rest"),
    [
        (3, {}, True, False),
        (300, {}, True, True),
        (3, {"AGENTS.md": "Ask first.\n" * 1480}, False, True),
        (3, dict.fromkeys(["SOUL.md", "IDENTITY.md", "MEMORY.md"], "Be plain.\n" * 1620), False, True),
    ],
)
def test_every_line_moves_once_within_the_limits_and_undo_brings_it_back(tmp_path, ovens, others, inline, rest):
    before = snapshot(write(tmp_path, WORKSPACE | others | {"TOOLS.md": notes(ovens)}))
    agents, overflow = fixed(tmp_path)
    lines = Counter((agents + overflow).splitlines())
    assert {lines[line] for line in notes(ovens).splitlines() if line} == {1}
    assert ("Tray" in agents, "Tray" in overflow, "Read `TOOL-NOTES.md` before" in agents) == (inline, rest, rest)
    assert run("undo", str(tmp_path)).returncode == 0
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("lines", [1800, 2500])
def test_a_full_agents_md_is_left_alone(tmp_path, lines):
    before = snapshot(write(tmp_path, WORKSPACE | {"AGENTS.md": "Ask first.\n" * lines, "TOOLS.md": notes(3)}))
    (fix,) = evolvelint.fix(tmp_path, level=1, select=RULE).fixes
    assert (fix.status, "AGENTS.md" in fix.reason, snapshot(tmp_path)) == ("skipped", True, before)


@pytest.mark.parametrize("ovens", [3, 300])
def test_notes_written_back_with_more_are_not_doubled(tmp_path, ovens):
    fixed(write(tmp_path, WORKSPACE | {"TOOLS.md": notes(ovens)}))
    again = "- Tray 0 of oven 0 answers on port 700.\n"
    text = "".join(fixed(write(tmp_path, {"TOOLS.md": f"{notes(ovens)}- It smokes.\n\n## Spare\n\n{again}"})))
    assert (text.count("Tray"), text.count("It smokes"), text.count("migrated from")) == (3 * ovens + 1, 1, 1)
    assert f"## Spare\n\n{again}" in text


@pytest.mark.parametrize(
    ("secret", "reported"),
    [(TOKEN, ["TOOL-NOTES.md"]), *((it, []) for it in ("PIN: 4711", "- 授权码: abcd", "| Пароль | abcd |"))],
)
def test_a_credential_stays_out_of_the_prompt_and_in_our_sight(tmp_path, secret, reported):
    agents, overflow = fixed(write(tmp_path, WORKSPACE | {"TOOLS.md": f"{notes(2)}\n## Forge\n\n{secret}\n"}))
    assert ("Tray" in agents, "topics: Forge" in agents, secret in agents, secret in overflow) == (1, 1, 0, 1)
    assert [it.path for it in evolvelint.check(tmp_path, select=["secret-exposed"]).findings] == reported


def test_a_private_file_stays_private(tmp_path):
    (write(tmp_path, WORKSPACE | {"TOOLS.md": notes(2)}) / "TOOLS.md").chmod(0o600)
    (tmp_path / "AGENTS.md").chmod(0o644)
    agents, overflow = fixed(tmp_path)
    assert ("oven" in agents.lower(), overflow) == (False, notes(2))
    assert (tmp_path / "TOOL-NOTES.md").stat().st_mode & 0o777 == 0o600


def test_an_ignored_file_stays_ignored(tmp_path):
    commit_all(write(tmp_path, WORKSPACE | {"TOOLS.md": notes(2), ".gitignore": "TOOLS.md\n"}))
    assert "oven" not in fixed(tmp_path)[0].lower()
    assert "/TOOL-NOTES.md" in (tmp_path / ".gitignore").read_text()


def test_a_file_that_git_encrypts_is_left_alone(tmp_path):
    commit_all(write(tmp_path, WORKSPACE | {"TOOLS.md": notes(2), ".gitattributes": "TOOLS.md filter=crypt\n"}))
    assert [fix.status for fix in evolvelint.fix(tmp_path, level=1, select=RULE).fixes] == ["skipped"]
