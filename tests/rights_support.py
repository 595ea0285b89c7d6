"""Running the owner's commands, and searching every byte for what they should have removed."""

import html
import json
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from memory_support import compact, topics, workspace
from support import write

from evolvelint.cli.main import main

SECRET = "Quillon Vexmoor"
NOTE = "memory/2026-12-20.md"


def memory(*words):
    return main(["memory", *map(str, words)])


def traces(text, *folders):
    """The files that hold the text in their name or bytes, in any case, encoding or escaping. Git is left out."""
    spellings = {text, text.replace(" ", "-"), json.dumps(text)[1:-1], quote(text), html.escape(text)}
    forms = {it.lower().encode(encoding) for it in spellings for encoding in ("utf-8", "utf-16-le", "utf-16-be")}
    found = []
    for folder in folders:
        for file in Path(folder).rglob("*"):
            name = file.relative_to(folder).as_posix()
            data = name.encode() + (_all_bytes(file) if file.is_file() else b"")
            if not name.startswith(".git/") and any(form in data.lower() for form in forms):
                found.append(name)
    return sorted(found)


def _all_bytes(file):
    data = file.read_bytes()
    with suppress(zlib.error):
        data += zlib.decompress(data, wbits=47)
    if data.startswith(b"SQLite format 3"):
        # A long row is split over pages, so the bytes alone could hide it.
        with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
            tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            data += repr([database.execute(f'SELECT * FROM "{name}"').fetchall() for name in tables]).encode()
    return data


def lived_in(root, secret=SECRET, sections=30):
    """A workspace whose secret has been through a compaction, so that each of our stores has it."""
    text = (
        f"# Memory\n\n- Keeps bees.\n- Owes {secret} a visit.\n\n## {secret} and the clinic\n{topics(1, 2000, 90)}"
        f"## 2026-01-03 {secret}\n- Fired a load.\n- Rang {secret} twice.\n\n## 2026-01-04 Market\n- Sold jugs.\n\n"
    )
    workspace(root, text + topics(sections), files={NOTE: f"- Swept up.\n- {secret.upper()} wrote.\n"})
    assert compact(root).run_id
    copies = {
        "memory/backups/MEMORY_2026-02-01_0900.md": f"# Memory\n- Older: {secret}.\n- Keeps hens.\n",
        "memory/evolution/2026-11.md": f"- moved {secret} away\n- idle\n",
        "memory/evolution/errors.log": f"2026-11-01 could not move {secret}\n",
        ".trash/memory/old.md": f"- {secret} again\r\n- Keeps ducks.\r\n".encode("utf-16"),
        "memory/state.json": json.dumps({"last": f"call {secret}", "count": 2}),
        "memory/events.jsonl": json.dumps({"who": secret}) + '\n{"who": "nobody"}\n',
    }
    return write(root, copies)
