"""A draft as a unified diff."""

from __future__ import annotations

import difflib
from collections.abc import Iterator

from evolvelint.fixing.draft import Draft
from evolvelint.formats.document import Document
from evolvelint.formats.secrets import SECRETS_FOLDER
from evolvelint.subjects.core import kept_credentials

_CONTEXT = 3
# Past this many differing lines difflib's search takes minutes, so the block is shown as replaced.
_LARGEST_COMPARED = 20_000


def _quotable(document: Document) -> str:
    """The part of a file that reports may show: a skill's frontmatter, and nothing else."""
    if document.path.rpartition("/")[2].lower() != "skill.md":
        return ""
    return document.text[: document.frontmatter.body_start]


def diff_of(draft: Draft, *, private: bool) -> str:
    lines = [f"rename {_on_one_line(origin)} => {_on_one_line(path)}\n" for origin, path in draft.moves()]
    kept = kept_credentials.kept_in(draft.view())
    for path, new in draft.rewritten().items():
        old = draft.before(path)
        source = f"a/{_on_one_line(old.path)}" if old else "/dev/null"
        lines += [f"--- {source}\n", f"+++ b/{_on_one_line(path)}\n"]
        if path.startswith(f"{SECRETS_FOLDER}/") and not path.endswith("/.gitignore"):
            lines.append("# a credential, which is never shown\n")
            continue
        if old and old.encoding != new.encoding:
            lines.append(f"# saved as {new.encoding} instead of {old.encoding}\n")
        before, after = old.text if old else "", new.text
        if not private:
            before, after = _quotable(old) if old else "", _quotable(new)
            if (old.text if old else "")[len(before) :].lstrip() != new.text[len(after) :].lstrip():
                lines.append("# changes to private text are not shown; --diff shows them\n")
        # Masked before it is cut into hunks, where a line of a private key would not be known for one.
        lines += _hunks(_split(kept_credentials.masked(before, kept)), _split(kept_credentials.masked(after, kept)))
    return "".join(lines)


def _on_one_line(path: str) -> str:
    return path.replace("\n", "\\n").replace("\r", "\\r")


def _split(text: str) -> list[str]:
    lines = [line + "\n" for line in text.split("\n")]
    last = lines.pop()
    return lines if last == "\n" else [*lines, last + "\\ No newline at end of file\n"]


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    if max(len(old), len(new)) <= _LARGEST_COMPARED:
        yield from list(difflib.unified_diff(old, new, n=_CONTEXT))[2:]
        return
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    tail = next((index for index in range(shortest - head) if old[~index] != new[~index]), shortest - head)
    start, after = max(head - _CONTEXT, 0), old[len(old) - tail :][:_CONTEXT]
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    shared = head - start + len(after)
    yield f"@@ -{start + 1},{len(removed) + shared} +{start + 1},{len(added) + shared} @@\n"
    for sign, block in ((" ", old[start:head]), ("-", removed), ("+", added), (" ", after)):
        yield from (sign + line for line in block)
