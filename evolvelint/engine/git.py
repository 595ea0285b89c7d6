"""Asking git about a workspace, without letting the repository's config run anything."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from evolvelint import portable
from evolvelint.engine import patterns
from evolvelint.engine.disk import read_file

# An agent can write .git/config, and these settings would start a program or reach the network.
_INERT = ("core.fsmonitor=false", "log.showSignature=false", "protocol.allow=never", "core.quotePath=false")
# Git sets these for its hooks; they would point every call at that one repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_TIMEOUT_SECONDS = 120
SINCE_NEEDS_GIT = "--since changes nothing outside a git repository"
_DAMAGE = rb"corrupt|bad object|not a tree object|unable to (read|unpack)|[Cc]ould not (read|fetch)|is empty"


def _program() -> str:
    """Windows looks for a bare name in the working folder first, where a workspace could put a git.exe of its own."""
    if not portable.IS_WINDOWS:
        return "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if os.path.isfile(program := portable.join(folder, "git.exe")):
            return program
    raise FileNotFoundError


class Git:
    """Read-only git, run in the workspace root. `since` is the revision that `--since` led to."""

    def __init__(self, root: Path, since: str = "HEAD") -> None:
        self.root = root
        self.since = since
        self._period: str | None = None  # `--since` as the user gave it
        self._from_the_start = False  # the period starts before the oldest commit here, which `since` then is
        self._answers: dict[tuple[tuple[str, ...], bytes], bytes | None] = {}
        self._causes: dict[tuple[tuple[str, ...], bytes], str | None] = {}
        self._failures: list[str] = []  # why, for each time that someone asked and git could not answer
        self._unusable: str | None = None

    @cached_property
    def available(self) -> bool:
        """Whether the workspace lies in a repository. False costs no process."""
        return any(os.path.lexists(folder / ".git") for folder in (self.root, *self.root.parents))

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """The command's output, asked once per run; None when it fails or there is no repository.

        Keep to commands that read objects: one that compares the work tree would run the repository's filters.
        If git is missing, refuses the repository or finds it damaged, the asking rule is reported as unable to run.
        """
        key = (arguments, stdin)
        if key not in self._answers:
            self._answers[key], complaint = self._start(arguments, stdin) if self.available else (None, None)
            self._causes[key] = None if complaint is None else self._cause(complaint)
        if cause := self._causes[key]:
            self._failures.append(cause)
        return self._answers[key]

    def _run_once(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """As `run`, for output that is too large to keep."""
        output = self.run(*arguments, stdin=stdin)
        del self._answers[arguments, stdin]
        return output

    @cached_property
    def _is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository") == b"true\n"

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that git ignores."""
        asked = [path for path in paths if not path.startswith("../")]
        if not asked or not self.available:
            return set()
        listed = b"".join(os.fsencode(f"./{path}") + b"\0" for path in asked)
        answer, _ = self._start(("check-ignore", "-z", "--stdin"), listed, none_found=1)
        if answer is None:
            # Git fails for all paths if one is in a submodule, or if another user owns the repository.
            return set(filter(self._named_in_ignore_files, asked))
        return {os.fsdecode(path).removeprefix("./") for path in answer.split(b"\0") if path}

    def _named_in_ignore_files(self, path: str) -> bool:
        file = self.root / path
        for folder in file.parents:
            for name in (".gitignore", ".git/info/exclude"):
                with suppress(ValueError):
                    ignored = patterns.compiled(read_file(folder / name).text.splitlines())
                    if (verdict := ignored.check_file(file.relative_to(folder)).include) is not None:
                        return verdict
            if os.path.lexists(folder / ".git"):
                break
        return False

    def _cause(self, complaint: bytes) -> str | None:
        """Why a command failed. An expected failure, as when there is no commit yet, has no cause."""
        if re.search(rb"dubious ownership|unsafe repository", complaint):
            return "git refuses a repository that another user owns (see safe.directory)"
        if self._unusable:
            return self._unusable
        if re.search(_DAMAGE, complaint) or (self._opens_nothing and not self._is_empty_marker):
            return "git cannot read the repository"
        return None

    @cached_property
    def _opens_nothing(self) -> bool:
        return self._start(("rev-parse", "--git-dir"), b"")[0] is None

    @cached_property
    def _is_empty_marker(self) -> bool:
        """An empty `.git` folder only marks a project's root."""
        places = [it / ".git" for it in (self.root, *self.root.parents) if os.path.lexists(it / ".git")]
        with suppress(OSError):
            return not any(map(os.listdir, places))
        return False

    def _start(
        self, arguments: tuple[str, ...], stdin: bytes, none_found: int = 0
    ) -> tuple[bytes | None, bytes | None]:
        """The output, or else git's complaint."""
        import subprocess

        if self._unusable:
            return None, b""
        environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # Older versions ignore GIT_NO_LAZY_FETCH, and a repository's `protocol.<name>.allow` outranks `protocol.allow`.
        environment["GIT_ALLOW_PROTOCOL"] = "none"
        settings = [part for setting in _INERT for part in ("-c", setting)]
        try:
            done = subprocess.run(
                [_program(), *settings, *arguments],
                cwd=self.root,
                env=environment,
                input=stdin,
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            self._unusable = f"git gave no answer in {_TIMEOUT_SECONDS} seconds"
        except FileNotFoundError:
            self._unusable = "git is not installed"
        except OSError as error:
            self._unusable = f"git cannot be started: {error.strerror}"
        except ValueError:  # an argument holds a NUL
            return None, None
        else:
            if done.returncode in (0, none_found):
                return done.stdout, None
            if done.returncode < 0:
                self._unusable = "git was killed"
            return None, done.stderr
        return None, b""
