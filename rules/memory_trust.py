"""Memory that a host leaves out because it does not trust the file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import FileFate, Finding, Host, Skip, rule

_JUDGED = ("MEMORY.md", "USER.md")
_WAY_BACK = (
    "read it, remove what you do not vouch for, and move it aside; in a new chat, have the agent `write` an empty "
    "{path} and delete that with `apply_patch`; then move yours back"
)


@rule("memory-untrusted", severity="error", kinds=["agent-home"])
def memory_untrusted(hosts: Sequence[Host]) -> Iterator[Finding]:
    """OpenClaw trusts MEMORY.md and USER.md, and so puts them before the agent.

    OpenClaw records each memory file that the agent's file tools write. The file becomes untrusted if the agent
    writes it in a turn that read the web or that someone else began, or after anything else has changed it: an
    editor, `git pull`, a shell command. It is then left out of every prompt, with no message; that is an error.
    A file that was changed from outside, and that the agent has not yet written again, is a warning.

    No fix makes a file trusted, since this is OpenClaw's defence against planted text. The way back, which also
    serves for a note under `memory/`:

    1. Read the file, remove what you do not vouch for, and move it to another name.
    2. In a new chat of your own, have the agent `write` an empty file of the old name, and delete that with
       `apply_patch`. Only such a delete clears the record.
    3. Move your file back.

    While it is a warning, it is enough to put the earlier bytes back and have the agent make the change.
    """
    for host in hosts:
        fates = [fate for fate in host.files() if fate.path in _JUDGED and fate.status not in ("missing", "unreadable")]
        if fates and (records := host.trust_records()) and records.enforced:
            for fate in fates:
                if fate.cause == "untrusted":
                    yield _left_out(host, fate)
                elif records.trust(fate.path) == "changed":
                    yield _soon_left_out(host, fate)
            if unknown := next((fate.path for fate in fates if records.trust(fate.path) == "unknown"), None):
                raise Skip(f"{unknown} is not judged: {records.obstacle(unknown)}")


def _left_out(host: Host, fate: FileFate) -> Finding:
    return Finding(
        fate.path,
        f"{host.title} loads none of this file: {fate.reason}",
        hosts=[host.name],
        data={"trust": "untrusted"},
        details=["the agent wrote it after an outside edit, after reading the web, or for someone other than you"],
        proposal=_WAY_BACK.format(path=fate.path),
    )


def _soon_left_out(host: Host, fate: FileFate) -> Finding:
    return Finding(
        fate.path,
        f"{host.title} will leave this file out once the agent next writes to it: something else has changed it",
        severity="warning",
        hosts=[host.name],
        data={"trust": "changed"},
        proposal=_WAY_BACK.format(path=fate.path),
    )
