"""The instruction files that Claude Code loads in a project. It never cuts one."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from functools import cached_property

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts import copies
from evolvelint.hosts.base import FileFate, Host, Load
from evolvelint.hosts.claude_code import skills
from evolvelint.hosts.claude_code.excludes import is_excluded
from evolvelint.hosts.claude_code.imports import imports
from evolvelint.hosts.claude_code.memory import counted_lines
from evolvelint.hosts.claude_code.scoping import WAITS_FOR_PATHS, waits_for_paths
from evolvelint.hosts.claude_code.settings import config_folder
from evolvelint.hosts.layouts import SAMPLE_FOLDERS
from evolvelint.hosts.skill_files import real_path
from evolvelint.hosts.surroundings import folders_above, is_outside, project_above, view_of

_PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL_FILE = "CLAUDE.local.md"
_NESTED = ("/CLAUDE.md", f"/{_LOCAL_FILE}")
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")


class Instructions:
    """The workspace's files in load order, those that are `unread`, and those of them whose text is `lost`."""

    def __init__(self, host: Host) -> None:
        self._host, self._workspace = host, host.workspace
        self._fates: dict[str, FileFate] = {}
        self._too_deep: dict[str, FileFate] = {}
        self._loaded: set[str] = set()  # real paths, so that a link and its target are one file
        self._passed_over: dict[str, str] = {}
        self._skipped_imports: dict[str, str] = {}
        self._load_all()
        self.unread = {path: why for path, why in self._passed_over.items() if not self._is_loaded(path)}
        self.lost = {path: why for path, why in self._losses().items() if path in self.unread and self._is_new(path)}
        fates = [*self._fates.values(), *(fate for fate in self._too_deep.values() if not self._is_loaded(fate.path))]
        self.files = [fate for fate in fates if not is_outside(fate.path)]

    @cached_property
    def later(self) -> list[Load]:
        """The files that load only once the agent works where they apply: scoped rules, and those of inner folders."""
        workspace = self._workspace
        found = [Load("rule", path, "loaded", WAITS_FOR_PATHS) for path in self._waiting]
        nested = [path for path in workspace.files() if path.endswith(_NESTED) or "/.claude/rules/" in path]
        nested = [path for path in nested if path.endswith(".md") and not path.startswith((".claude/", "skills/"))]
        if nested and "claude-code" in workspace.kinds:
            for path in self._present(
                copies.own_files(
                    workspace,
                    nested,
                    in_project=True,
                )
            ):
                if SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-2]):
                    folder = posixpath.dirname(path).partition("/.claude")[0]
                    found.append(Load("nested file", path, "loaded", f"it waits until the agent works in {folder}"))
        return [it for it in found if it.path not in self._fates]

    def _load_all(self) -> None:
        workspace = self._workspace
        above = self._present(_files_above(self._host))
        main, local = self._present(_PROJECT_FILES), self._present([_LOCAL_FILE])
        self._hiding = [path for path in (*main, *local, *above) if _has_text(workspace, path)]
        fallbacks = self._present(_FALLBACKS)
        rules = self._present([path for path in workspace.walk(".claude/rules") if path.endswith(".md")])
        waiting = [path for path in rules if waits_for_paths(_fields(workspace.read(path)))]
        self._waiting = waiting
        if self._hiding:
            self._passed_over |= dict.fromkeys(fallbacks, f"{self._hiding[0]} is read instead, and does not import it")
        for path in (*above, *main, *([] if self._hiding else fallbacks), *rules, *local):
            if path in waiting:
                # What such a rule imports does not wait with it.
                self._load([(target, 1) for target in self._followed(path)])
            else:
                self._load([(path, 0)])

    def _present(self, paths: Sequence[str]) -> list[str]:
        """Those that exist and that the settings do not exclude."""
        found = [path for path in paths if self._workspace.exists(path)]
        excluded = [path for path in found if is_excluded(self._host, path)]
        self._passed_over |= {path: "`claudeMdExcludes` names it" for path in excluded if not is_outside(path)}
        return [path for path in found if path not in excluded]

    def _load(self, starts: list[tuple[str, int]]) -> None:
        limit, deepest = self._host.limit("instruction_file_bytes"), self._host.limit("import_depth")
        pending = starts[::-1]
        while pending:
            path, hops = pending.pop()
            if path in self._fates:
                continue
            fate = _fate(view_of(self._workspace, path), path, limit)
            if hops > deepest:
                reason = f"imports are followed for {deepest} hops, and it is one further"
                self._too_deep[path] = fate._replace(status="omitted", reason=reason, cause="depth")
                continue
            self._fates[path] = fate
            self._loaded.add(real_path(self._workspace, path))
            if fate.status == "whole":
                pending += [(target, hops + 1) for target in reversed(self._followed(path))]

    def _followed(self, path: str) -> list[str]:
        named = list(imports(self._workspace, path))
        skipped = {target: f"{path} imports it, but {why}" for target, why in named if why}
        self._skipped_imports |= skipped
        self._passed_over |= skipped
        return self._present([target for target, why in named if not why])

    def _is_loaded(self, path: str) -> bool:
        return real_path(self._workspace, path) in self._loaded

    def _losses(self) -> dict[str, str]:
        """Beside the project's own CLAUDE.md, an AGENTS.md is for other hosts. So is an OpenClaw workspace's."""
        kinds = self._workspace.kinds
        if "claude-code" not in kinds:
            return {}
        if not self._hiding or self._hiding[0] in _PROJECT_FILES or "openclaw" in kinds:
            return self._skipped_imports
        is_pointed_to = any("AGENTS.md" in self._text(path) for path in self._fates if not is_outside(path))
        hidden = [] if is_pointed_to else [path for path in _FALLBACKS if not is_excluded(self._host, path)]
        return self._skipped_imports | {path: self._passed_over[path] for path in hidden if path in self._passed_over}

    def _is_new(self, path: str) -> bool:
        """Whether the file says something that no loaded file does."""
        words = " ".join(self._text(path).split())
        return bool(words) and not any(words in " ".join(self._text(other).split()) for other in self._fates)

    def _text(self, path: str) -> str:
        return view_of(self._workspace, path).read(path).text


def _files_above(host: Host) -> list[str]:
    """Those of the folders above, outermost first. With no home, the search ends at the repository's root."""
    workspace, user = host.workspace, config_folder(host)
    folders = folders_above(workspace) if user else project_above(workspace) or []
    paths = [posixpath.join(folder, name) for folder in reversed(folders) for name in (*_PROJECT_FILES, _LOCAL_FILE)]
    # The user's own CLAUDE.md is no project's, even where the project lies in the home.
    return [path for path in paths if portable.normpath(workspace.root / path) != f"{user}/CLAUDE.md"]


def _has_text(workspace: Workspace, path: str) -> bool:
    return bool(counted_lines(view_of(workspace, path).read(path).text))


def _fields(document: Document) -> Mapping[str, object]:
    return skills.parse_frontmatter(document)[0] if document.text.startswith("---") else {}


def _fate(workspace: Workspace, path: str, limit: int) -> FileFate:
    status = workspace.stat(path)
    size = status.st_size if status else 0
    if size > limit:
        return FileFate(
            path, "unreadable", size, limit, "bytes", reason=f"it is over {limit:,} bytes", cause="too-large"
        )
    document = workspace.read(path)
    if not document.readable:
        return FileFate(path, "unreadable", size, limit, "bytes", reason=f"it {document.problem}")
    return FileFate(path, "whole" if document.text.strip() else "empty", size, limit, "bytes")
