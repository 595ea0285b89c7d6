"""The instruction files that Gemini CLI loads, with their imports. It never cuts one."""

from __future__ import annotations

import os
import posixpath
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from evolvelint import portable
from evolvelint.engine.workspace import contains
from evolvelint.hosts import surroundings
from evolvelint.hosts.base import FileFate, Host, Load
from evolvelint.hosts.gemini_cli.imports import imports_in
from evolvelint.hosts.gemini_cli.settings import USUAL_NAME, Settings, in_user_folder

_ON_DEMAND = "it is added when a tool first uses its folder"
_PUNCTUATION = ".,;:!?)*"


class Instructions:
    """`files` are the workspace's own. `others` are the files from outside it, and the imports that add nothing."""

    def __init__(self, host: Host, settings: Settings) -> None:
        self._host, self._workspace, self._settings = host, host.workspace, settings
        self._fates: dict[str, FileFate] = {}
        self._too_deep: dict[str, FileFate] = {}
        self._mistyped: dict[str, str] = {}
        self._failed: dict[tuple[str, str], Load] = {}
        personal = [path for name in settings.file_names if (path := in_user_folder(host, name))]
        for path in filter(self._is_there, personal):
            self._load(path)
        for path, note in self._project_files():
            if settings.distrust:
                self._fates.setdefault(path, FileFate(path, "omitted", reason=settings.distrust, cause="untrusted"))
            else:
                self._load(path, note)
        fates = [*self._fates.values(), *(it for path, it in self._too_deep.items() if path not in self._fates)]
        self.files = [it for it in fates if not surroundings.is_outside(it.path)]
        self.others = [self._inherited(it) for it in fates if surroundings.is_outside(it.path)]
        self.others += self._failed.values()
        self.lost = {path: why for path, why in (self._misplaced() | self._mistyped).items() if path not in self._fates}
        self.unread = dict(self.lost)
        if "AGENTS.md" in self._workspace.entries() and not self._is_loaded("AGENTS.md"):
            self.unread.setdefault("AGENTS.md", "it is read only when `context.fileName` names it, or when imported")

    def _project_files(self) -> Iterator[tuple[str, str | None]]:
        """From the project's root down to the workspace, and then those of the folders inside it."""
        names = self._settings.file_names
        above = surroundings.project_above(self._workspace, self._settings.root_markers) or []
        for folder in (*reversed(above), ""):
            paths = (self._workspace.relative(posixpath.join(folder, name.lstrip("/"))) for name in sorted(names))
            yield from ((path, None) for path in paths if self._is_there(path))
        endings = tuple(f"/{name}" for name in names)
        for path in self._workspace.files():
            if path.endswith(endings) and not path.startswith(".gemini/") and self._is_there(path):
                yield path, _ON_DEMAND

    def _load(self, first: str, note: str | None = None) -> None:
        """A file and all that it imports, nearest first, since the shortest way to a file decides whether it loads."""
        deepest = self._host.limit("import_depth")
        is_limited = bool(note) or not self._settings.flat_imports
        root, pending, seen = self._project_root(posixpath.dirname(first)), deque([(first, 0)]), {first}
        while pending:
            path, hops = pending.popleft()
            if is_limited and hops > deepest:
                reason = f"imports are followed for {deepest} hops, and it is one further"
                self._too_deep[path] = FileFate(path, "omitted", reason=reason, cause="depth")
                continue
            fate = self._fate(path)
            self._fates.setdefault(path, fate._replace(reason=fate.reason or note))
            for target in self._imported_by(path, root):
                if target not in seen:
                    seen.add(target)
                    pending.append((target, hops + 1))

    def _imported_by(self, path: str, root: str) -> Iterator[str]:
        document = surroundings.view_of(self._workspace, path).read(path)
        for written in () if document.encoding.startswith("utf-16") else document.parsed(imports_in):
            target = self._workspace.relative(posixpath.join(posixpath.dirname(path), written))
            if self._is_file(target) and contains(root, self._real(target)):
                yield target
            elif not surroundings.is_outside(path):
                self._note_failure(path, written, target)

    def _note_failure(self, path: str, written: str, target: str) -> None:
        """Most failures are words such as @alice or @types/node, which were never meant as imports."""
        meant = target.rstrip(_PUNCTUATION)
        if self._is_file(target):
            reason = "it lies outside the project, and so is refused"
            self._failed[path, written] = Load("import", path, "dropped", reason, name=written, cause="outside")
        elif meant != target and not surroundings.is_outside(meant) and self._is_file(meant):
            if meant.endswith(".md"):
                self._mistyped[meant] = f'its import in {path} takes the "{target[len(meant) :]}" for part of the name'
        elif meant.endswith(".md"):
            self._failed[path, written] = Load("import", path, "missing", "there is no such file", name=written)

    def _misplaced(self) -> dict[str, str]:
        found = {f".gemini/{USUAL_NAME}": f"a project's {USUAL_NAME} belongs beside .gemini, not inside it"}
        # With no home known, a .gemini that holds the program's own records is still recognisably a user's.
        if not {"trustedFolders.json", "installation_id"}.isdisjoint(self._workspace.entries(".gemini")):
            found = {}
        if not self._workspace.exists(USUAL_NAME):
            twins = (name for name in self._workspace.entries() if name.lower() == USUAL_NAME.lower())
            found |= dict.fromkeys(twins, f"it looks for {USUAL_NAME}, and this name differs in case")
        return {path: reason for path, reason in found.items() if self._is_file(path)}

    def _fate(self, path: str) -> FileFate:
        view = surroundings.view_of(self._workspace, path)
        document, status = view.read(path), view.stat(path)
        size = status.st_size if status else 0
        # A file that is too large for us to read is not too large for Gemini CLI.
        if not document.readable and "larger than" not in (document.problem or ""):
            return FileFate(path, "unreadable", size, 0, "bytes", reason=f"it {document.problem}")
        return FileFate(path, "empty" if document.readable and not document.text.strip() else "whole", size, 0, "bytes")

    def _inherited(self, it: FileFate) -> Load:
        path = surroundings.shortened(self._host, portable.normpath(self._workspace.root / it.path))
        if it.status == "whole":
            return Load("outside file", path, "loaded")
        return Load("outside file", path, "empty" if it.status == "empty" else "dropped", it.reason, cause=it.cause)

    def _project_root(self, folder: str) -> str:
        """The real folder that a file's imports must stay in: its project's root, or else its own folder."""
        start = Path(portable.normpath(self._workspace.root / folder))
        markers = self._settings.root_markers
        marked = (it for it in (start, *start.parents) if any(os.path.exists(it / marker) for marker in markers))
        return portable.realpath(next(marked, start)).rstrip("/")

    def _is_loaded(self, path: str) -> bool:
        """Under its own name, or through a link."""
        return self._real(path) in map(self._real, self._fates)

    def _real(self, path: str) -> str:
        return portable.realpath(self._workspace.root / path)

    def _is_file(self, path: str) -> bool:
        return surroundings.view_of(self._workspace, path).is_file(path)

    def _is_there(self, path: str) -> bool:
        view = surroundings.view_of(self._workspace, path)
        return view.exists(path) and not view.is_folder(path)
