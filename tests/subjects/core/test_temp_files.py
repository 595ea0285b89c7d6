"""What a case file cannot hold: clones and links."""

import os

from support import WORKSPACE, snapshot, write

import evolvelint


def test_clones_and_links_stay_whole(tmp_path):
    kept = ["temp/clone/.git/HEAD", "temp/clone/src/a.py", "tmp/tree/.git", "tmp/tree/b.py", "elsewhere/c.txt"]
    kept += ["tmp/bare/HEAD", "tmp/bare/objects/o", "tmp/bare/refs/r"]
    write(tmp_path, WORKSPACE | dict.fromkeys([*kept, "temp/loose.txt"], "x"))
    (tmp_path / "temp/link").symlink_to("../elsewhere")
    for path in [*kept, "temp/loose.txt", "temp/link"]:
        os.utime(tmp_path / path, (0, 0), follow_symlinks=False)
    before = snapshot(tmp_path)
    result = evolvelint.fix(tmp_path, select=["temp-stale"])
    assert [(fix.finding.path, fix.status) for fix in result.fixes] == [("temp/loose.txt", "applied")]
    before[".trash/temp/loose.txt"] = before.pop("temp/loose.txt")
    assert snapshot(tmp_path) == before


def test_our_own_log_does_not_keep_a_file_in_use(tmp_path):
    write(tmp_path, WORKSPACE | {"temp/a.txt": "x", "memory/evolution/2026-12.md": "Moved temp/a.txt\n"})
    os.utime(tmp_path / "temp/a.txt", (0, 0))
    assert [it.path for it in evolvelint.check(tmp_path / "temp", select=["temp-stale"]).findings] == ["temp/a.txt"]


def test_a_file_is_in_use_however_its_name_is_written(tmp_path):
    kept = ["temp/a b.txt", "temp/報告.csv", "tmp/run_1/log", "tmp/c_d.json", "temp/e.données", "tmp/wide"]
    notes = "[a](temp%2Fa%20b.txt)\n%E5%A0%B1%E5%91%8A.csv\ntmp\\run_1\nc\\_d.json\ne.donn%C3%A9es"
    texts = {"memory/one.md": notes, "memory/two.md": "See tmp/wide".encode("utf-16")}
    write(tmp_path, WORKSPACE | texts | dict.fromkeys([*kept, "temp/d.json"], "x"))
    for path in [*kept, "temp/d.json"]:
        os.utime(tmp_path / path, (0, 0))
    result = evolvelint.fix(tmp_path, select=["temp-stale"])
    assert [fix.finding.path for fix in result.fixes] == ["temp/d.json"]
    assert not result.findings
