"""Taking a phrase out of recorded runs, so that they can still be undone and bring none of it back."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from evolvelint.fixing import system
from evolvelint.fixing.journal import JOURNAL_VERSION, Digest, Journal, write_new
from evolvelint.rights.eraser import Eraser, text_of
from evolvelint.rights.items import MARK, Items

_LOG = "journal.jsonl"

Files = dict[str, bytes]  # of one run, by their paths in its folder


def read_run(journal: Journal) -> Files:
    """Raises `OSError`, as for another user's run. A link is never followed."""

    def fail(error: OSError) -> None:
        raise error

    if os.path.realpath(journal.folder) != os.path.join(os.path.realpath(journal.root), _inside(journal)):
        raise OSError(0, "it lies behind a symbolic link")
    paths = (Path(folder, name) for folder, _, names in os.walk(journal.folder, onerror=fail) for name in names)
    return {
        str(it.relative_to(journal.folder)): it.read_bytes() for it in paths if it.is_file() and not it.is_symlink()
    }


def store_run(journal: Journal, before: Files, after: Files) -> None:
    """The log is replaced between writing the new files and deleting the old, so a crash leaves a whole run."""
    for name in sorted(after, key=lambda name: name == _LOG):
        if after[name] != before.get(name):
            write_new(os.path.join(journal.folder, name), after[name])
    system.sync_folder(journal.folder)
    for name in before.keys() - after.keys():
        Path(journal.folder, name).unlink(missing_ok=True)


class RunEraser:
    """`versions` maps the digest of each version of a file to that of the same without the phrase."""

    def __init__(self, eraser: Eraser) -> None:
        self.eraser = eraser
        self.versions: dict[Digest, Digest] = {}

    def holds(self, files: Files) -> bool:
        return any(map(self.eraser.holds, (*files.values(), *map(os.fsencode, files))))

    def erased(self, files: Files) -> Files:
        """The run without the phrase. What cannot be cleared of it is left out."""
        try:
            return self._rewritten(files)
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            # A damaged run cannot be undone anyway.
            return {name: data for name, data in files.items() if not self.holds({name: data})}

    def _rewritten(self, files: Files) -> Files:
        records = _records(files[_LOG])
        groups = [record for record in records if record["kind"] == "group"]
        after: Files = {}
        steps = [step for group in groups for step in group["steps"]]
        # A move has no stored bytes, and learns its new digest from an edit of the same file.
        for step in sorted(steps, key=lambda step: bool(step["source"])):
            self._rewrite_step(step, files, after)
        attempts = [record for record in records if record["kind"] == "begin"]
        for name, data in files.items():
            if name.startswith("spare/") and (count := name.removeprefix("spare/")).isdigit():
                attempt = attempts[int(count)] if int(count) < len(attempts) else None
                path = groups[attempt["group"]]["steps"][attempt["step"]]["path"] if attempt else ""
                after |= {name: new} if (new := self._version(path, data)) is not None else {}
            elif name in ("report.md", "unfinished"):
                text = text_of(data)
                for old_path, new_path in self.eraser.renamed.items():
                    text = text.replace(old_path, new_path)
                after[name] = self.eraser.search.blanked(text, MARK).encode(errors="replace")
        for record in records:
            self._rewrite_record(record)
        # All that such a fix did was about the phrase, so there is nothing left to undo.
        for number, group in enumerate(groups):
            if all(not it["source"] and it["old"] == it["new"] for it in group["steps"]):
                emptied = [{"kind": "back already", "group": number, "step": at} for at in range(len(group["steps"]))]
                records += [record for record in emptied if record not in records]
        return after | {_LOG: "".join(f"\n{json.dumps(record)}" for record in records).encode()}

    def _rewrite_step(self, step: dict[str, Any], files: Files, after: Files) -> None:
        path, like = step["path"], step["like"]
        for key in ("path", "source", "like"):
            step[key] = step[key] and self.eraser.name_for(step[key])
        if step["source"] == step["path"]:
            step["source"] = None
        for key in (key for key in ("old", "new") if step[key]):
            name = _stored(path, digest := Digest(*step[key]))
            if name in files and (data := self._version(path, files[name])) is not None:
                after[new_name := _stored(step["path"], Digest.of(data))] = data
                if not step["new"] and data != files[name] and Items(text_of(data)).is_bare:
                    step["new"] = step["old"]  # undoing this deletion would bring back an empty shell
                if like and like.endswith(f"/{name}"):
                    step["like"] = like.removesuffix(name) + new_name
            step[key] = list(self.versions.get(digest, digest))

    def _rewrite_record(self, record: dict[str, Any]) -> None:
        for key in ("taken", "staged"):
            if record.get(key):
                record[key] = self.versions.get(Digest(*record[key]), record[key])
        for key in ("path", "branch"):
            if record.get(key):
                record[key] = self.eraser.name_for(record[key])
        for fix in record.get("fixes", ()):
            fix["paths"] = list(map(self.eraser.name_for, fix["paths"]))
            fix["summary"] = self.eraser.search.blanked(fix["summary"], MARK)

    def _version(self, path: str, data: bytes) -> bytes | None:
        if not (erased := self.eraser.erased(path, data)):
            return None
        self.versions[Digest.of(data)] = Digest.of(erased.data)
        return erased.data


def paths_in(files: Mapping[str, bytes]) -> set[str] | None:
    """The files that a run changed; None if its log does not say."""
    with suppress(LookupError, TypeError, ValueError, AttributeError, RecursionError):
        steps = [step for record in _records(files[_LOG]) for step in record.get("steps", ())]
        return {str(path) for step in steps for path in (step["path"], step["source"]) if path}
    return None


def _records(log: bytes) -> list[dict[str, Any]]:
    records = []
    for line in log.split(b"\n"):
        with suppress(ValueError):  # torn by a crash
            records.append(json.loads(line))
    if records[0]["version"] != JOURNAL_VERSION:
        raise ValueError("a newer journal")
    return records


def _stored(path: str, digest: Digest) -> str:
    return f"bytes/{posixpath.basename(Journal('', '').stored(path, digest))}"


def _inside(journal: Journal) -> str:
    return os.path.relpath(journal.folder, journal.root)
