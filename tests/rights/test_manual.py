"""The commands of docs/owning-memory.md, run in order as they are written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from rights_support import traces
from support import COMMAND, REPOSITORY, snapshot


def test_the_page_takes_an_owner_through_all_of_it(tmp_path, home):
    root = shutil.copytree(REPOSITORY / "examples/workspace", tmp_path / "workspace", copy_function=shutil.copy)
    environment = {**os.environ, "PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}"}
    blocks = iter(re.findall(r"(?ms)^```sh\n(.*?)^```$", (REPOSITORY / "docs/owning-memory.md").read_text()))

    def next_block():
        # Status 1 means that the example has other faults left.
        script = re.sub(r"(?m)^evolvelint (?:--select|evolve).*", r"\g<0> || [ $? = 1 ]", next(blocks))
        done = subprocess.run(["sh", "-ec", script], cwd=root, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    assert re.search(r"(?s)memory/archive/2026-07\.md:\d.*sink trap.*USER\.md:\d", next_block())
    assert "USER.md:3: The owner throws in the mornings" in next_block()
    checked = next_block()
    assert all(it in checked for it in ("other place: USER.md:4", "A consolidated fact", "memory/dreaming/verify/"))
    next_block()
    assert "](../" in (root / "memory/palace/glazes.md").read_text()
    assert traces("sink trap", root)
    assert re.search(r"(?s)Forgotten: .*Undid .*Forgotten for good", next_block())
    assert traces("sink trap", root, home) == []
    before = snapshot(root)
    assert "Brought back 1 memory file, 1 backup" in next_block()
    assert snapshot(root) == before
    assert re.search(r"(?s)Purged: .*Undid .*Purged for good", next_block())
    assert (traces("Spring open day", root, home), next(blocks, None)) == ([], None)
