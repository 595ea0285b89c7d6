"""Credentials in the files that the agent reads, without the placeholders and examples that look like them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from evolvelint import portable
from evolvelint.engine import git
from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.formats import markdown
from evolvelint.formats.document import Document, offsets_of
from evolvelint.formats.secrets import LONG_WORD, PASSWORD_SIGNS, Secret, find_secrets, is_password, word_classes
from evolvelint.hosts.base import Host
from evolvelint.model import Span
from evolvelint.subjects.agent_files import files_of_kinds
from evolvelint.subjects.applies import has_memory
from evolvelint.subjects.core.texts import agent_texts, utf8_bytes
from evolvelint.subjects.memory.files import Memory, own_folders

__all__ = ["Credential"]

_CONFIG_KINDS = ("settings", "server", "hook", "plugin", "marketplace")
_LEAD_BYTES = 64
_ELLIPSES = (b"...", "…".encode())
_SMALL_LETTERS = b"abcdefghijklmnopqrstuvwxyz-_"
_STAND_INS = (
    *("example", "your", "xxxx", "placeholder", "redacted", "dummy", "sample", "changeme", "replace", "insert"),
    *("_here", "-here", "password", "passwd", "mysecret", "secret123", "token123", "test123", "abc123"),
    *("fake_", "fake-", "****", "...", "…", "$", "{", "[", "%s", "sk_test_", "publishable"),
)
# In a skill, which documents commands for others, a password that calls itself one is a sample.
_SAMPLE_PASSWORD = r"(?i)p[a@]ss|s[e3]cure|secret|test|demo"
_PUBLIC_TOKENS = ("eyJzdWIiOiIxMjM0NTY3ODkw", "eyJpc3MiOiJzdXBhYmFzZS1kZW1v")  # jwt.io's and Supabase's demo payloads
_EXAMPLE_HOSTS = r"(?:localhost|127\.0\.0\.1|[\w.-]*example\b|[\w-]+(?![\w.-]))"
# Many services call a document's public id a token, as in doc_token.
_SECRET_TOKEN = r"(?i)(?:access|auth|api|bot|bearer|refresh|gateway|session|secret|personal|github)[ _-]?token\W*$"
_RUN_OF_THE_ALPHABET = 7
_PASSWORD_SIGNS = tuple({form.encode().lower() for sign in PASSWORD_SIGNS for form in (sign, sign.title())})
_ENGLISH_SIGNS = (b"pass", b"pw")  # one search finds both, as they start alike
_OTHER_SIGNS = sorted({*_PASSWORD_SIGNS} - {*_ENGLISH_SIGNS})
_TABLE_BYTES = 4000  # how far above a cell its table's head is looked for
_KNOWN_BY = 24  # an excerpt may cut a long credential short, so it is known by this many characters


class Credential(NamedTuple):
    """Where one is written, and what it is; never the credential itself. It is `certain` if its own shape says so."""

    span: Span
    kind: str
    certain: bool


@fixture
def credentials(
    workspace: Workspace, memory: Memory, hosts: Sequence[Host], environ: Mapping[str, str]
) -> list[Credential]:
    """Each distinct credential in each core, memory, backup, skill or config file that the user asked about."""
    paths = sorted({*searched_files(memory, hosts), *_shared_configs(workspace, portable.home_in(environ))})
    return [credential for path in paths for credential in workspace.read(path).parsed(credentials_in)]


def searched_files(memory: Memory, hosts: Sequence[Host]) -> list[str]:
    workspace = memory.workspace
    texts = agent_texts(workspace.files, memory, hosts)
    return sorted(filter(workspace.in_scope, {*texts, *_details(workspace, texts), *memory_copies(memory)}))


def _shared_configs(workspace: Workspace, home: str | None) -> Iterator[str]:
    """The configs that hold a credential, and that git would commit. A private config is a fair place for one."""
    if workspace.scope and all(path.endswith(".md") for path in workspace.scope):
        return
    for path in filter(workspace.in_scope, files_of_kinds(workspace, *_CONFIG_KINDS)):
        if not workspace.read(path).parsed(credentials_in):
            continue
        # The repository may start below the workspace, as one that holds only ~/.claude does.
        file = workspace.root / path
        if (repository := git.Git(file.parent)).available:
            is_private = bool(repository.ignored([file.name]))
        else:
            is_private = portable.text(workspace.root) == home or path.endswith(".local.json")
        if not is_private:
            yield path


def _details(workspace: Workspace, texts: Sequence[str]) -> Iterator[str]:
    """What was moved out of an instruction file to make it fit, as from AGENTS.md to AGENTS.d/."""
    for path in texts:
        parent, _, name = (folder := f"{path.removesuffix('.md')}.d").rpartition("/")
        if name != "SKILL.d" and name in workspace.entries(parent):
            yield from (it for it in workspace.files(folder) if it.endswith(".md"))
    yield from (path for path in workspace.scope or () if re.search(r"\.d/[^/]+\.md$", path))


def memory_copies(memory: Memory) -> list[str]:
    """The Markdown that came out of memory and is no longer counted as such: backups, repeats and the like."""
    workspace = memory.workspace
    if not has_memory(workspace):
        return []
    folders = [folder for name in ("backups", "archive", "topics") for folder in own_folders(memory, name)]
    folders += [f".trash/{folder}" for folder in own_folders(memory, "backups")]
    there = (folder for folder in folders if folder.partition("/")[0] in workspace.entries())
    return [path for folder in there for path in workspace.files(folder) if path.endswith((".md", ".md.bak"))]


def credentials_in(document: Document) -> Sequence[Credential]:
    first: dict[str, Secret] = {}
    for secret in document.parsed(secrets_in):
        first.setdefault(document.text[secret.start : secret.end], secret)
    return tuple(Credential(place_of(document, it), it.kind, not it.label) for it in first.values())


def place_of(document: Document, secret: Secret) -> Span:
    return document.span_at(secret.end - len(document.text[secret.start : secret.end].lstrip()))


def secrets_in(document: Document) -> Sequence[Secret]:
    """Each place where a credential is known by its shape or its label."""
    if not (excerpts := b"\n\n".join(dict.fromkeys(_excerpts(utf8_bytes(document))))):
        return ()
    text = excerpts.decode("utf-8", "replace")
    known = {text[it.start : it.end][:_KNOWN_BY] for it in find_secrets(text) if not _is_example(text, it)}
    if not known:
        return ()
    text = document.text
    found = (it for it in find_secrets(text) if text[it.start : it.end][:_KNOWN_BY] in known)
    return [it for it in found if not _is_example(text, it) and not _is_in_a_tutorial(document, it)]


def _is_in_a_tutorial(document: Document, secret: Secret) -> bool:
    """In a skill, a command or code, a password such as attempt1 or 246810 only shows where one goes."""
    value = document.text[secret.start : secret.end]
    in_skill = bool(re.search(r"SKILL\.md$|(?:^|/)(?:agents|commands)/(?!.*(?:memory/|MEMORY)).*\.md$", document.path))
    if secret.label and in_skill and re.search(_SAMPLE_PASSWORD, value[:20]):
        return True
    if secret.label and in_skill and _is_given_to_all(document.text, value):
        return True
    if not is_password(secret) or not re.fullmatch(r"[A-Za-z][a-z]+(Pass)?[_-]?\d{1,3}!?|\d+", value):
        return False
    return bool(in_skill) or (not value.isdigit() and document.parsed(markdown.parse_markdown).in_code(secret.start))


def _is_given_to_all(text: str, value: str) -> bool:
    """Whether a skill hands the key to every user, and would stop working without it."""
    return bool(re.search(r"(?i)\b(?:free|public) (?:api )?key\W{1,6}" + re.escape(value), text))


def _excerpts(data: bytes) -> Iterator[bytes]:
    """The few stretches of a file where a credential could be, found at the speed of `bytes.find`."""
    classes, end, cells = word_classes(data) + b" ", 0, []
    while (start := classes.find(LONG_WORD, end)) >= 0:
        end = classes.find(b" ", start)
        if _is_wordy(data[start:end]):
            continue
        # Some tokens go on after a dot or a slash.
        while data[end : end + 1] in (b".", b"/", b"+", b":") and classes[end + 1 : end + 2] == b"a":
            end = classes.find(b" ", end + 1)
        yield data[_lead(classes, start) : end + 3 * data.startswith(_ELLIPSES, end)]
        cells.append(start)
    for start in _password_signs(data.lower()):  # a password can be short
        if re.search(rb"\d", data[start : start + 80]):
            yield data[_lead(classes, start) : start + 80]
        cells.append(start)
    yield from _tables(data, sorted(cells))
    for start in offsets_of(data, b"PRIVATE KEY"):
        yield data[max(start - 40, 0) : start + 400]
    for start in offsets_of(data, b"@"):
        if (scheme := data.rfind(b"://", max(start - 300, 0), start)) >= 0 and b"/" not in data[scheme + 3 : start]:
            yield data[scheme : start + 80]


def _password_signs(lowered: bytes) -> Iterator[int]:
    yield from (it.start() for it in re.finditer(b"|".join(_ENGLISH_SIGNS), lowered))
    for sign in _OTHER_SIGNS:
        # Looking for one byte is many times quicker, and rules out the signs in other scripts.
        if max(sign) in lowered and sign[1] in lowered and sign[-1] in lowered:
            yield from offsets_of(lowered, sign)


def _tables(data: bytes, offsets: Sequence[int]) -> Iterator[bytes]:
    """The tables that these offsets lie in, since the head of a column can be its label."""
    end = 0
    for offset in offsets:
        floor = max(offset - _TABLE_BYTES, end)
        if offset >= end and data.startswith(b"|", start := data.rfind(b"\n", floor, offset) + 1):
            while start > floor and data.startswith(b"|", above := data.rfind(b"\n", floor, start - 1) + 1):
                start = above
            last = re.compile(rb"\n(?!\|)").search(data, offset)
            end = last.start() if last else len(data)
            yield data[start:end]


def _is_wordy(word: bytes) -> bool:
    """Whether it is a slug or a name in code, as most long words are."""
    if word.translate(None, b"-_").isalpha():
        capitals = len(word.translate(None, _SMALL_LETTERS))
        return capitals * 4 < len(word) or (word.isupper() and not word.isalpha())
    return (word.islower() or word.isupper()) and max(map(len, word.replace(b"_", b"-").split(b"-"))) < 12


def _lead(classes: bytes, start: int) -> int:
    """Where the words that lead up to `start` begin. Half a word could pass for a token."""
    return 0 if start <= _LEAD_BYTES else max(classes.find(b" ", start - _LEAD_BYTES, start), 0) or start


def _is_example(text: str, secret: Secret) -> bool:
    value = text[secret.start : secret.end]
    if any(word in value for word in _PUBLIC_TOKENS) or len(set(value[len(value) // 2 :])) < 3:
        return True
    if secret.kind in ("a private key", "a JSON Web Token"):
        return False  # long enough to spell a word by chance
    is_cut_short = secret.label and text.startswith(("...", "…"), secret.end)
    if is_cut_short or any(word in value.lower() for word in _STAND_INS) or _counts_up(value):
        return True
    if secret.kind == "a password in a URL":
        is_name = re.fullmatch(r"[a-z_]+|[A-Z_]+", value)
        return bool(is_name or re.match(_EXAMPLE_HOSTS, text[secret.end + 1 : secret.end + 80]))
    return secret.label == "token" and not re.search(_SECRET_TOKEN, text[max(secret.start - 40, 0) : secret.start])


def _counts_up(value: str) -> bool:
    """As in abcdefgh or 12345678."""
    steps = bytes(ord(second) - ord(first) == 1 for first, second in pairwise(value.lower()))
    return b"\1" * min(_RUN_OF_THE_ALPHABET, len(steps)) in steps
