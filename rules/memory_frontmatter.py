"""Typed memories whose frontmatter does not say what they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Finding, Host, rule
from evolvelint.subjects.memory.files import Memory, MemoryFile
from evolvelint.subjects.memory.upkeep.typed import missing_fields, syntax_fault, topics_among


@rule("memory-frontmatter", severity="warning")
def memory_frontmatter(memory: Memory, hosts: Sequence[Host]) -> Iterator[Finding]:
    """A typed memory lacks `name`, `description` or `type`, or its frontmatter is broken or contradicts its folder.

    The agent chooses what to recall by these keys. Typed memories are the files in `memory/user/`, `feedback/`,
    `project/` and `reference/`, which also need `created`, and the topic files beside a Claude Code index. A key may
    stand under `metadata`. `scope`, if given, is user, project or session. Daily notes need no frontmatter.
    Syntax that the host repairs as it reads, as Claude Code does an unquoted colon, is a minor proposal.

    The L0 fix repairs syntax that has only one reading. The L1 fix adds what is settled elsewhere: the type from
    the folder or the file name, the name and description from the index entry, and `created` from git. It writes
    no placeholder, so the finding stays for a key that only the author can give.
    """
    for file in topics_among(memory, memory.asked_about):
        if file.document.problem:
            continue  # memory-damage reports it
        if fault := syntax_fault(file):
            is_forgiven = not memory.folder and all(_reads_keys(host, file) for host in hosts)
            yield Finding(
                file.document.span_at(fault.offset),
                f"The agent cannot rely on this memory's keys: {fault.message}",
                severity="info" if is_forgiven else "warning",
                subject="syntax",
                data={"kind": "syntax"} | ({"minor": True} if is_forgiven else {}),
                proposal="make the block valid YAML between two `---` lines at the top",
            )
        else:
            yield from _fields(file)


def _reads_keys(host: Host, file: MemoryFile) -> bool:
    """A host reads the frontmatter of a memory as it does that of a skill."""
    reading = host.examine_skill(file.document)
    return bool(reading.fields) and not reading.losses


def _fields(file: MemoryFile) -> Iterator[Finding]:
    if missing := missing_fields(file):
        keys = ", ".join(f"`{key}`" for key in missing)
        yield Finding(
            file,
            f"This memory has no {' or '.join(keys.rsplit(', ', 1))} to be recalled by",
            data={"kind": "missing", "missing": missing},
            proposal=f"add {keys} to the frontmatter",
        )
    stated = file.field("type")
    if stated is not None and file.folder_type and str(stated).lower() != file.folder_type:
        yield Finding(
            file.field_span("type"),
            f'The `type` of this memory contradicts its folder, which is for "{file.folder_type}"',
            subject="type",
            data={"kind": "type", "folder": file.folder_type},
            proposal="correct the type, or move the file to the folder of its type",
        )
    scope = file.field("scope")
    if scope is not None and str(scope).lower() not in ("user", "project", "session"):
        yield Finding(
            file.field_span("scope"),
            "The `scope` of this memory is none of user, project and session",
            subject="scope",
            data={"kind": "scope"},
            proposal="choose one of the three",
        )
