"""Moving credentials out. They are built here, so that the repository holds nothing that looks like one."""

import json
import subprocess

import pytest
from support import commit_all, git, run, snapshot, write

import evolvelint
from evolvelint.formats.document import Document
from evolvelint.formats.secrets import mask
from evolvelint.subjects.core.credentials import credentials_in

TOKEN, PASSWORD = "ghp_" + "Qm7vK2pXw" * 4, "Vq7m" + "Zt4x"
KEY = "-----BEGIN PRIVATE" + " KEY-----\n" + ("Zk3Lm9Qw2Rt7Yb5N" * 4 + "\n") * 12 + "Jd4=\n-----END PRIVATE KEY-----"
HOME = {"SOUL.md": "# Soul\nBe plain.\n", "AGENTS.md": "# Agents\nAsk first.\n", "MEMORY.md": "# Memory\n- Hi.\n"}
FIX = ("--fix", "--level", "2", "--yes")


def holders(root, value):
    files = (it for it in root.rglob("*") if it.is_file() and ".git" not in it.parts)
    paths = (str(it.relative_to(root)) for it in files if value.encode() in it.read_bytes())
    return sorted(path for path in paths if "/bytes/" not in path)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("user=baker pass={}", PASSWORD),
        ("- **Password**: `{}`", "k9#mZ2"),
        ("路由器密码：{}，别忘了", "qx8842"),
        ("邮箱的密码是{}。", "lw2291ab"),
        ("门禁口令: {}", "830417"),
        ("Пароль: {}", "zima41x"),
        ("DB_PASS={}&mode=ro", "t7Kq2w"),
        ("ssh root@kiln, pwd: {}.", "glaze77x"),
        ("The wifi password is {}, since May", "Hj4kLm9"),
        ("| Host | Password |\n|---|---|\n| kiln | `{}` |", "r4Tz81"),
        ("| Shop | API Key |\r\n|---|---|\r\n| east | {} |\r", "9c41e7b2-55ad-4f03-8e6b-1d27f0a3c984"),
    ],
)
def test_a_short_or_tabled_credential_is_masked_and_moved(tmp_path, line, value):
    assert mask(line.format(value)) == line.format("[masked]")
    root = write(tmp_path, {**HOME, "MEMORY.md": f"# Memory\n\n{line.format(value)}\n"})
    evolvelint.fix(root, level=2, approve=lambda fix: True)
    (kept,) = holders(root, value)
    assert (root / kept).read_text() == f"{value}\n"
    assert line.format(f"(kept in {kept})").encode() in (root / "MEMORY.md").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "First pass: 2026-03-01",
        "PASS: test_kiln2",
        "second pass: 120sec",
        "pwd: /home/kiln2/work",
        "bypass=Mode2Fast",
        "password: required",
        "password = read_line(2)",
        "Password: 8-20 characters",
        "密码：123456",
        "The password is sha256 hashed",
        "```http\nusername=admin&password=attempt1\n```",
        "| Model | Token |\n|---|---|\n| small | 128000 |",
    ],
)
def test_what_only_looks_like_a_password_is_left_alone(text):
    assert credentials_in(Document("MEMORY.md", text.encode())) == ()


def test_a_credential_leaves_every_copy_and_comes_back_only_by_undo(tmp_path):
    line = f"- The till's token is {TOKEN}\n"
    filler = "".join(f"\n## Kiln {n}\n\n{f'Shelf {n} is washed weekly. ' * 30}\n" for n in range(40))
    files = {
        "MEMORY.md": f"# Memory\n{line}- Printer: user=baker pass={PASSWORD}\n{filler}",
        "memory/backups/MEMORY_2026-01-05_0900.md.bak": line,
        "memory/archive/2026-01.md": line,
        "memory/keys.md": f"Tried {PASSWORD} twice.\n\n{KEY}\n",
        "AGENTS.d/till.md": f"```bash\ncurl -H 'Key: {TOKEN}' till\n```\n",
        "TOOL-NOTES.md": line,
        **{f"memory/backups/20260105_0900/{name}.md": line for name in ("MEMORY", "SOUL", "AGENTS")},
        "backups/MEMORY.md.bak-2": line,
    }
    root = write(tmp_path, {**HOME, **files})
    commit_all(root)
    before = snapshot(root)
    shown = [run("--diff", "--level", "2", root).stdout, run(*FIX, root).stdout]
    assert "git has seen it, so rotate it" in shown[1]
    for value, name in ((TOKEN, "github-token"), (PASSWORD, "password"), (KEY[30:90], "private-key")):
        assert holders(root, value) == [f".secrets/{name}"]
        assert (root / ".secrets" / name).stat().st_mode & 0o777 == 0o600
        assert not any(value in text for text in shown)
    assert (root / ".secrets/private-key").read_text() == f"{KEY}\n"
    command = (root / "AGENTS.d/till.md").read_text().split("\n")[1].replace("curl -H", "echo")
    assert subprocess.check_output(["sh", "-c", command], cwd=root, text=True) == f"Key: {TOKEN} till\n"
    assert not [it for it in evolvelint.check(root).findings if it.severity != "info"]
    after = snapshot(root)
    run(*FIX, root)
    assert snapshot(root) == after
    git(root, "add", "-A")
    assert subprocess.run(["git", "grep", "--cached", "-q", TOKEN], cwd=root, check=False).returncode == 1
    run("undo", root)
    assert snapshot(root) == before


def test_rotation_is_asked_for_only_what_git_has_seen(tmp_path):
    root = write(tmp_path, {**HOME, "MEMORY.md": f"- {TOKEN}\n"})
    commit_all(root)
    commit_all(write(root, HOME))
    write(root, {"MEMORY.md": f"# Memory\n- Hi.\n- {TOKEN}\n- password: {PASSWORD}\n"})
    found = json.loads(run("--format", "json", root).stdout)["findings"]
    assert ["rotate" in it["fix"]["summary"] for it in found] == [True, False]


def test_the_owners_own_folder_keeps_its_files_and_a_second_token_gets_its_own(tmp_path):
    root = write(tmp_path, {**HOME, "MEMORY.md": f"- {TOKEN}\n", ".secrets/github-token": "theirs\n"})
    run(*FIX, root)
    assert (root / ".secrets/github-token").read_text() == "theirs\n"
    assert (root / ".secrets/.gitignore").read_text() == "/github-token-2\n"
    assert (root / "MEMORY.md").read_text() == "- (kept in .secrets/github-token-2)\n"
