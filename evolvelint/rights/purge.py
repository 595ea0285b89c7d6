"""All of memory, and every copy that we made of it."""

from __future__ import annotations

import posixpath
from pathlib import Path

from evolvelint.engine.session import Session
from evolvelint.fixing.journal import Journal
from evolvelint.rights import runs
from evolvelint.rights.eraser import text_of
from evolvelint.rights.forgetting import SEALED, Outcome, Place, Survey, is_core
from evolvelint.rights.writing import Desk, FileChange
from evolvelint.subjects.memory.forgotten import Forgetting

# Every line that any commit added. Neither option lets the repository's config start a program.
_EVERY_VERSION = ("log", "--all", "--reflog", "-p", "-U0", "--format=", "--no-textconv", "--no-ext-diff", "--no-color")


class PurgeSurvey(Survey):
    command = "memory purge"
    summary = "purge memory"

    def __init__(self, session: Session, permanent: bool) -> None:
        super().__init__(session, permanent)
        holdings = self.holdings
        self.stuck += [f"{it}/ cannot be listed" for it in holdings.unlisted if holdings.is_all_memory(f"{it}/a.md")]
        for path in filter(holdings.is_all_memory, holdings.roles):
            # What git ignores stays ignored, for an undo and for the agent's next note.
            if path.endswith("/.gitignore") and not permanent:
                continue
            title = f"# {posixpath.basename(path)}\n".encode() if is_core(path) and self._is_live(path) else None
            if (data := holdings.read(path)) is None:
                self.stuck.append(f"{path} cannot be read")
            elif (new := _general_patterns(data) if path.endswith("/.gitignore") else title) != data:
                self.places.append(Place(FileChange(path, data, new), [], not self._is_live(path)))
        self.runs = [
            journal.id for journal, files in self.read_runs() if self._is_about_memory(files) or "report.md" in files
        ]

    @property
    def is_empty(self) -> bool:
        return super().is_empty and not (self.permanent and self.session.workspace.exists(SEALED))

    def again(self, desk: Desk) -> Survey:
        return PurgeSurvey(self.session, self.permanent)

    def entry(self, salted: Forgetting) -> Forgetting:
        folders = {self.holdings.memory.folder or ".", "MEMORY.md", "USER.md"}
        history = (self.session.git.run(*_EVERY_VERSION, "--", *folders) or b"").split(b"\n")
        lines = [text_of(line[1:]) for line in history if line.startswith(b"+")]
        lines += (line for place in self.places for line in text_of(place.change.old or b"").split("\n"))
        return salted.with_lines(lines)

    def clear_run(self, journal: Journal, files: runs.Files) -> None:
        if self._is_about_memory(files):
            journal.discard()
        else:
            Path(journal.folder, "report.md").unlink(missing_ok=True)  # it names the headings of what was left

    def carry_out(self) -> Outcome:
        outcome = super().carry_out()
        for name in (SEALED, f"{SEALED}.partial") * self.permanent:
            Path(self.session.workspace.root, name).unlink(missing_ok=True)
        return outcome

    def other_files(self) -> list[str]:
        """What lies among the memory files and is not ours to delete."""
        folder = self.holdings.memory.folder
        return [path for path in self.holdings.paths("other") if not folder or path.startswith(f"{folder}/")]

    def _is_live(self, path: str) -> bool:
        return self.holdings.roles[path] == "memory"

    def _is_about_memory(self, files: runs.Files) -> bool:
        paths = runs.paths_in(files)
        return paths is None or "report.md.partial" in files or any(map(self.holdings.is_all_memory, paths))


def _general_patterns(ignore_file: bytes) -> bytes | None:
    """Without the lines by which a fix kept one file out of git, since they repeat its name."""
    lines = ignore_file.splitlines(keepends=True)
    return b"".join(it for it in lines if not (it.startswith(b"/") and b".md" in it and b"*" not in it)) or None
