import os
import random
import re

import pytest
from support import WORKSPACE, commit_all, write

import evolvelint
from evolvelint.formats.garbling import garbled_lines

CHINESE = "# 启动\n每次会话先读记忆文件，然后检查今天的任务。\n"
CHINESE += "- 回复之前先确认用户的时区\n- 不要替用户付款。\n遇到不确定的事，先问清楚。\n"
FRENCH = "# Café\n- Zoë’s crème brûlée — “très bon”\n- Opens at nine\n- 窑炉 🔥\n"
UUID = "0b1e6c52-7d1f-4c2a-9a55-3f0c1d2e4b6a"


def as_windows_gbk(text):
    """A broken character takes the next byte with it, even a line end."""
    pairs = re.findall(rb"[\x81-\xff][\s\S]?|[\x00-\x80]", text.encode())
    return "".join(
        "€" if it == b"\x80" else re.sub("\ufffd(?s:.*)", "?", it.decode("gb18030", "replace")) for it in pairs
    )


SPOILERS = {
    "gbk": lambda text: text.encode().decode("gbk", "replace"),
    "gbk with question marks": lambda text: text.encode().decode("gbk", "replace").replace("\ufffd", "?"),
    "windows": as_windows_gbk,
    "ascii": lambda text: text.encode().decode("ascii", "replace"),
    "question marks": lambda text: text.encode("ascii", "replace").decode(),
}


def repaired(root, path="AGENTS.md", rule="memory-damage"):
    result = evolvelint.fix(root, level=2, approve=lambda fix: True, select=[rule, "memory-loss"])
    assert not result.errors
    return (root / path).read_text(), result.findings


@pytest.mark.parametrize("rounds", [1, 2])
def test_latin_1_is_repaired_without_git(tmp_path, rounds):
    text = FRENCH
    for _ in range(rounds):
        text = "".join(bytes([it]).decode("cp1252", "ignore") or chr(it) for it in text.encode())
    assert repaired(write(tmp_path, WORKSPACE | {"AGENTS.md": text + "- Naïve\n"})) == (FRENCH + "- Naïve\n", [])


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_what_cannot_be_decoded_comes_from_git(tmp_path, spoiler, is_committed):
    commit_all(write(tmp_path, WORKSPACE | {"AGENTS.md": CHINESE}))
    write(tmp_path, {"AGENTS.md": SPOILERS[spoiler](CHINESE).rstrip("\n") + "\n- 后来写的\n"})
    if is_committed:
        commit_all(tmp_path)
    text, left = repaired(tmp_path)
    assert (text.replace("\n\n", "\n"), left) == (CHINESE + "- 后来写的\n", [])


def test_nothing_is_guessed(tmp_path):
    spoilt = SPOILERS["gbk"]("回复之前先确认用户的时区\n每次会话先读记忆文件。\n")
    text, [finding] = repaired(write(tmp_path, WORKSPACE | {"AGENTS.md": spoilt}))
    assert all(
        line in (was, right)
        for line, was, right in zip(text.split(), spoilt.split(), ["回复之前先确认用户的时区", ""], strict=True)
    )
    assert finding.data["cause"] == "GBK"


@pytest.mark.parametrize(
    "text",
    [
        CHINESE,
        FRENCH,
        "繁體中文的記憶檔案，請先確認時區。\n日本語のメモです。\n",
        "„Das ist groß“\nLe café\xa0» est prêt.\n“IRMÃ”\n",
        "The export showed `â€™` in place of a quote.\nGarbled names such as Ã© mean a wrong encoding.\n",
        "Really???? Why???? What????\nOne \ufffd in a title.\n",
    ],
)
def test_real_text_is_left_alone(text):
    assert garbled_lines(text) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_repair_is_never_a_guess(seed):
    chance = random.Random(seed)
    lines = ["".join(chance.choices(CHINESE.replace("\n", "") + "ab?", k=chance.randrange(1, 30))) for _ in range(60)]
    for spoil in (SPOILERS["gbk"], SPOILERS["gbk with question marks"], lambda it: it.encode().decode("latin-1")):
        found = garbled_lines("\n".join(map(spoil, lines)))
        assert found
        assert [it for it in found if it.original not in (None, lines[it.row])] == []


def test_a_plain_path_follows_its_note_or_brings_it_back(tmp_path):
    main = "# Memory\n- Firing: see memory/kiln.md.\n- 详见memory/glaze.md\n- Clay is in memory/clay.md\n"
    notes = {"memory/kiln.md": "Cone 6 takes nine hours.\n", "memory/topics/glaze.md": "Celadon crazes.\n"}
    commit_all(write(tmp_path, WORKSPACE | notes | {"MEMORY.md": main}))
    (tmp_path / "memory/kiln.md").unlink()
    commit_all(tmp_path)
    text, left = repaired(tmp_path, "MEMORY.md", "memory-drift")
    assert text == main.replace("memory/glaze", "memory/topics/glaze")
    assert (tmp_path / "memory/kiln.md").read_text() == notes["memory/kiln.md"]
    assert [it.subject for it in left] == ["memory/clay.md"]


def test_paths_that_are_no_pointers_are_left_alone(tmp_path):
    main = "- Notes go in memory/YYYY-MM-DD.md\n- https://a.example/memory/a.md\n"
    main += "- Deleted memory/b.md\n- app/memory/c.md\n"
    assert not evolvelint.check(write(tmp_path, WORKSPACE | {"MEMORY.md": main}), select=["memory-drift"]).findings


@pytest.mark.parametrize(
    "name",
    [f"MEMORY.md.promotion.412.{UUID}.tmp", f"memory/.fs-safe-{UUID}.tmp", "MEMORY.md.tmp.412.9f3a1c07be52"],
)
def test_what_an_interrupted_write_left_goes_to_the_trash(tmp_path, name):
    write(tmp_path, WORKSPACE | {"MEMORY.md": "- Opens at nine\n", name: "- Opens", "notes.tmp": "mine"})
    assert not evolvelint.check(tmp_path, select=["temp-stale"]).findings
    for path in (name, "notes.tmp"):
        os.utime(tmp_path / path, (0, 0))
    assert [it.finding.path for it in evolvelint.fix(tmp_path, select=["temp-stale"]).fixes] == [name]
    assert (tmp_path / ".trash" / name).read_text() == "- Opens"


def test_a_leftover_that_may_be_the_only_copy_stays(tmp_path):
    name = "memory/kiln.md.tmp.412.9f3a1c07be52"
    os.utime(write(tmp_path, WORKSPACE | {name: "Cone 6\n"}) / name, (0, 0))
    result = evolvelint.fix(tmp_path, select=["temp-stale"])
    assert (result.fixes, [it.severity for it in result.findings]) == ([], ["warning"])


@pytest.mark.parametrize("original", ["窑在北边的棚子里", "Fired — twice", "🔥 Kiln"])
@pytest.mark.parametrize("lines", [1, 400])
def test_garbling_is_found_in_a_long_note_as_in_a_short_one(original, lines):
    spoilt = original.encode().decode("gbk", "replace")
    text = "浏览器和釉料都放好了。\n" * lines + f"{spoilt}\n"
    assert [it.row for it in garbled_lines(text)] == [lines]
