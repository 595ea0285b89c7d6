"""Which file each credential goes to, and where it must be taken out."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from evolvelint.engine.declarations import fixture
from evolvelint.engine.git import Git
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.formats.secrets import SECRETS_FOLDER, Secret, is_password
from evolvelint.hosts.base import Host
from evolvelint.model import Append, Create, Edit, FileOperation, Skip, Span
from evolvelint.subjects.core.credentials import memory_copies, place_of, searched_files, secrets_in
from evolvelint.subjects.core.kept_credentials import kept_in, notes_for
from evolvelint.subjects.core.texts import utf8_bytes
from evolvelint.subjects.memory.files import Memory, can_write, own_folders

_IGNORE_FILE = f"{SECRETS_FOLDER}/.gitignore"
_JOURNAL_IGNORE_FILE = ".evolvelint/.gitignore"
_BACKUPS = r"(?i)^[._]?(backups?|archives?)$"
_NOTE = r"\.md(\.(bak|backup|old|orig)[^/]*)?$"
_OUTSIDE = ("../", "/", "~")
_MOST_CREDENTIALS = 500  # each is looked for in every note
_ARMOUR = 200  # how far a private key's first and last lines may lie from its body


class CredentialMoves:
    """One plan for the workspace, so that a credential gets the same file whichever finding is fixed."""

    def __init__(self, memory: Memory, hosts: Sequence[Host], git: Git) -> None:
        self._memory, self._workspace, self._git = memory, memory.workspace, git
        self._files = [path for path in searched_files(memory, hosts) if path.endswith((".md", ".md.bak"))]
        self._copies = set(memory_copies(memory))
        self._kept = kept_in(self._workspace)
        self.values: dict[Span, str] = {}
        self.paths = dict(self._kept)
        self._holders: dict[str, list[str]] = {}
        self._splices: dict[str, dict[str, list[tuple[int, int, str]]]] = {}
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
        taken = set(self._workspace.entries(SECRETS_FOLDER))
        for document in map(self._workspace.read, sorted(self._files, key=self._copies.__contains__)):
            for secret in document.parsed(secrets_in):
                value = self.values[place_of(document, secret)] = _whole(document.text, secret)
                self._holders.setdefault(value, []).append(document.path)
                if value not in self.paths:
                    stem = _name(secret)
                    name = next(it for n in numbers[stem] if (it := f"{stem}-{n}" if n > 1 else stem) not in taken)
                    taken.add(name)
                    self.paths[value] = f"{SECRETS_FOLDER}/{name}"

    def operations(self, path: str, value: str) -> Iterator[FileOperation]:
        """The first file that holds it takes the backups along, and the files where it stands with no label."""
        workspace, holders = self._workspace, self._holders[value]
        if len(self._holders) > _MOST_CREDENTIALS:
            raise Skip(f"over {_MOST_CREDENTIALS} credentials are too many to move; keep them in a password manager")
        if workspace.exists(_JOURNAL_IGNORE_FILE) and "*" not in workspace.read(_JOURNAL_IGNORE_FILE).text.split():
            raise Skip(f'the journal would keep it where git sees it; put "*" in {_JOURNAL_IGNORE_FILE}')
        if self._is_a_setting(workspace.read(path), value):
            raise Skip("it stands in frontmatter, where a host may use it")
        if value not in self._kept:
            if not workspace.entries(SECRETS_FOLDER):
                yield Create(_IGNORE_FILE, "*\n")
            elif "*" not in workspace.read(_IGNORE_FILE).text.split():
                yield Append(_IGNORE_FILE, self.paths[value].removeprefix(SECRETS_FOLDER) + "\n")
            yield Create(self.paths[value], f"{value}\n")
        others = [it for it in self._notes if it in self._copies or it not in holders] if path == holders[0] else []
        sign = max(re.findall("[ -~]+", value), key=len, default="").encode()  # found without decoding every note
        for document in map(workspace.read, dict.fromkeys([path, *others])):
            is_there = sign in utf8_bytes(document) and value in document.text
            if is_there and (document.path == path or self._may_follow(document, value)):
                yield from (Edit(document.path, *note) for note in self._splices_in(document).get(value, ()))

    def _splices_in(self, document: Document) -> dict[str, list[tuple[int, int, str]]]:
        """Of all values at once, so that one that is part of a longer one is not cut out of it."""
        if document.path not in self._splices:
            by_value = self._splices[document.path] = {}
            for note in notes_for(document, self.paths):
                by_value.setdefault(document.text[note[0] : note[1]], []).append(note)
        return self._splices[document.path]

    def git_has_seen(self, path: str, value: str) -> bool:
        if not self._git.available:
            return False
        sign = os.fsencode(_longest_line(value))
        # The cheapest question comes first, since every check that finds a credential asks.
        if sign in self._holders_in_git or sign in self._committed:
            return True
        inert = ("--no-textconv", "--no-ext-diff", "--format=", "-U0")
        return sign in (self._git.run("log", "--all", *inert, "--", f":(literal){path}") or b"")

    @cached_property
    def _notes(self) -> list[str]:
        """The searched files, the Markdown that the agent keeps beside them, and the owner's own backups."""
        workspace = self._workspace
        folders = [".learnings", ".trash", *own_folders(self._memory, "backups"), *own_folders(self._memory, "archive")]
        folders += [name for name in workspace.entries() if re.search(_BACKUPS, name)]
        below = (path for folder in folders for path in _every_file(workspace, folder))
        beside = (it for it in (*workspace.entries(), *below) if re.search(_NOTE, it))
        return list(dict.fromkeys([*self._files, *filter(workspace.in_scope, beside)]))

    @cached_property
    def _holders_in_git(self) -> bytes:
        """The staged version of each file that holds a credential."""
        paths = {path for holders in self._holders.values() for path in holders if not path.startswith(_OUTSIDE)}
        asked = os.fsencode("".join(f":./{path}\n" for path in sorted(paths)))
        return self._git.run("cat-file", "--batch", stdin=asked) or b""

    @cached_property
    def _committed(self) -> bytes:
        signs = os.fsencode("\n".join(map(_longest_line, self._holders)))
        return self._git.run("grep", "-hoaF", "-f", "-", "HEAD", "--", "*.md", "*.md.bak", stdin=signs) or b""

    def _may_follow(self, document: Document, value: str) -> bool:
        is_ours = not document.path.startswith(_OUTSIDE) and can_write(self._workspace, document.path)
        return is_ours and not document.problem and not self._is_a_setting(document, value)

    def _is_a_setting(self, document: Document, value: str) -> bool:
        path = document.path
        is_only_read = path.endswith("SKILL.md") or path in self._copies or self._memory.file(path)
        return not is_only_read and value in document.text[: document.frontmatter.body_start]


@fixture
def credential_moves(memory: Memory, hosts: Sequence[Host], git: Git) -> CredentialMoves:
    """Where each credential in the agent's Markdown would be kept."""
    return CredentialMoves(memory, hosts, git)


def _every_file(workspace: Workspace, folder: str) -> Iterator[str]:
    """Also in a copy of a whole workspace, which `walk` leaves out."""
    yield from workspace.walk(folder)
    for name, kind in workspace.entries(folder).items():
        if kind == "folder" and name not in (".git", "node_modules"):
            yield from workspace.walk(f"{folder}/{name}")


def _whole(text: str, secret: Secret) -> str:
    """A private key is of use only with its first and last lines."""
    start, end = secret.start, secret.end
    if secret.kind == "a private key":
        if last := re.compile(r"[\sA-Za-z0-9+/=>\\]*+-----END [A-Z0-9 ]+-----").match(text, end, end + _ARMOUR):
            end = last.end()
        start = first if (first := text.rfind("-----BEGIN", max(start - 2 * _ARMOUR, 0), start)) >= 0 else start
    return text[start:end].strip()


def _name(secret: Secret) -> str:
    """After its kind, as in github-token. Words of the file are not used: one of them could be a credential too."""
    if is_password(secret) or "password" in secret.kind:
        return "password"
    kind = (secret.label if secret.label.isascii() else "key") if secret.label else secret.kind.partition(" ")[2]
    return "-".join(re.findall("[a-z]+", kind.lower().replace("-style", "")))


def _longest_line(value: str) -> str:
    return max(value.splitlines(), key=len)
