"""Asking git about a workspace, without letting the repository's config run anything."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evolvelint.engine.disk import read_file

# An agent can write .git/config, and these settings would start a program or reach the network.
_INERT = ("core.fsmonitor=false", "log.showSignature=false", "protocol.allow=never", "core.quotePath=false")
# Git sets these for its hooks; they would point every call at that one repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_TIMEOUT_SECONDS = 120


class Git:
    """Read-only git, run in the workspace root. `since` is the revision that `--since` named."""

    def __init__(self, root: Path, since: str = "HEAD") -> None:
        self.root = root
        self.since = since
        self._answers: dict[tuple[tuple[str, ...], bytes], bytes | None] = {}

    @cached_property
    def available(self) -> bool:
        """Whether the workspace lies in a repository. False costs no process."""
        return any(os.path.lexists(folder / ".git") for folder in (self.root, *self.root.parents))

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """The command's output, asked once per run; None when it fails or there is no repository.

        Keep to commands that read objects: one that compares the work tree would run the repository's filters.
        """
        key = (arguments, stdin)
        if key not in self._answers:
            self._answers[key] = self._start(arguments, stdin) if self.available else None
        return self._answers[key]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that git ignores."""
        asked = [path for path in paths if not path.startswith("../")]
        if not asked or not self.available:
            return set()
        listed = b"".join(os.fsencode(f"./{path}") + b"\0" for path in asked)
        answer = self._start(("check-ignore", "-z", "--stdin"), listed, none_found=1)
        if answer is None:
            # One path inside a gitlink, or a repository of another user, and git answers for none.
            return set(filter(self._named_in_ignore_files, asked))
        return {os.fsdecode(path).removeprefix("./") for path in answer.split(b"\0") if path}

    def _named_in_ignore_files(self, path: str) -> bool:
        from pathspec import GitIgnoreSpec

        file = self.root / path
        for folder in file.parents:
            for name in (".gitignore", ".git/info/exclude"):
                with suppress(ValueError):
                    patterns = GitIgnoreSpec.from_lines(read_file(folder / name).text.splitlines())
                    if (verdict := patterns.check_file(file.relative_to(folder)).include) is not None:
                        return verdict
            if os.path.lexists(folder / ".git"):
                break
        return False

    def _start(self, arguments: tuple[str, ...], stdin: bytes, none_found: int = 0) -> bytes | None:
        import subprocess

        environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
        # Older versions ignore GIT_NO_LAZY_FETCH, and a repository's `protocol.<name>.allow` outranks `protocol.allow`.
        environment["GIT_ALLOW_PROTOCOL"] = "none"
        settings = [part for setting in _INERT for part in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                cwd=self.root,
                env=environment,
                input=stdin,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return None
        return done.stdout if done.returncode in (0, none_found) else None
