"""The instruction files that a host puts before the agent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from evolvelint import Budget, Config, FileFate, Finding, Git, Host, Span, Workspace, rule
from evolvelint.formats.english import counted
from evolvelint.subjects.core.files import (
    CoreFile,
    describe_headings,
    describe_lines,
    has_another_rule,
    lost_headings,
    runs_memory_size,
)
from evolvelint.subjects.core.unread import unread_instructions

_IF_MISSING = {
    "AGENTS.md": "the agent and its sub-agents start without operating instructions",
    "SOUL.md": "the agent starts without its character and its limits",
    "MEMORY.md": "the agent starts each conversation without long-term memory",
}
_PERSONAL = ("MEMORY.md", "USER.md", "IDENTITY.md", "TOOLS.md", "memory/")
_IF_REFUSED = {
    "symlink": "replace the link with the file itself",
    "hard-link": "replace it with a copy of itself, which has one link",
    "too-large": "move most of it to files that it names",
}
_SHORTEN = "move detail to a file that the agent reads when it needs it"
_IF_CUT = {
    "shared": "shorten the files that are loaded before it; `evolvelint context` shows what each takes",
    "depth": "import it from a file nearer to the one that the host starts with",
}


@rule("core-file-missing", severity="error", kinds=["agent-home"])
def core_file_missing(workspace: Workspace, hosts: Sequence[Host], git: Git) -> Iterator[Finding]:
    """An agent's home, such as an OpenClaw workspace, has its AGENTS.md, SOUL.md and MEMORY.md.

    No missing file stops OpenClaw, so an agent can run for weeks without its instructions. A missing MEMORY.md is
    a warning, since a new agent has none yet. The fix writes a short template and never overwrites; if git still
    has the file, bring that back instead. Until the agent's first run is over, MEMORY.md and SOUL.md are not asked
    for, since writing either would cancel that run. Nor is MEMORY.md in a clone that lacks all the personal files
    that git ignores, or where git has the agent's notes and never had that file.

    A core file in the wrong case, such as `soul.md`, is reported in place of the missing one, and renamed at
    L2.
    """
    twins = {name.lower(): name for name in workspace.entries()}
    missing = {fate.path: host for host in hosts for fate in host.files() if fate.status == "missing"}
    for name, host in missing.items():
        if twin := twins.get(name.lower()):
            yield Finding(
                twin,
                f'{host.title} looks for "{name}" and does not find "{twin}", whose name differs in case',
                subject=name,
                hosts=[host.name],
                data={"expected": name},
                proposal=f"rename it to {name}",
            )
        elif name in _IF_MISSING and not any(it.ends_first_run(name) for it in hosts):
            committed = git.available and git.run("cat-file", "-e", f"HEAD:./{name}") is not None
            if name == "MEMORY.md" and not committed and _has_lost_no_memory(workspace, git):
                continue
            last = "HEAD" if committed else _last_commit_with(git, name)
            yield Finding(
                name,
                f"{name} is missing: {_IF_MISSING[name]}",
                severity="warning" if name == "MEMORY.md" and not committed else "error",
                subject=name,
                hosts=[host.name],
                details=[f"git still has it: git checkout {last} -- {name}"] if last else [],
                data={"last_commit": last} if last and not committed else {},
            )


@rule("core-file-unreadable", severity="error")
def core_file_unreadable(core_file: CoreFile, config: Config) -> Iterator[Finding]:
    """A host can read each of its instruction files, as UTF-8.

    OpenClaw puts a one-line notice in place of a core file that is a symbolic link, has a second hard link or is
    over `bootstrap_file_bytes`. Claude Code skips a CLAUDE.md over `instruction_file_bytes`. Every host reads
    UTF-16 as noise, and bytes that are not UTF-8 as replacement characters. UTF-16 is saved as UTF-8 at L1.

    These files need no frontmatter. A block that is there and does not parse is a warning. A MEMORY.md
    that is too large is left to memory-size, which can repair it.
    """
    document, readings = core_file.document, core_file.readings
    refusals = [it for it in readings if it.fate.status == "unreadable"]
    everyone = [it.host.name for it in readings]
    if refusals:
        if document.readable and all(it.is_oversized_memory for it in refusals) and runs_memory_size(config):
            return
        fate = refusals[0].fate
        verb = "reads" if len(refusals) == 1 else "read"
        is_past_us = fate.cause == "too-large" and not document.readable
        reason = f"{fate.reason}; nor is it checked, as it {document.problem}" if is_past_us else fate.reason
        yield Finding(
            core_file,
            f"{' and '.join(it.host.title for it in refusals)} {verb} none of this file: {reason}",
            hosts=[it.host.name for it in refusals],
            data={"cause": "size" if fate.cause == "too-large" else fate.cause or "unreadable"},
            proposal=_IF_REFUSED.get(fate.cause or "", "put a regular file that the host may read in its place"),
        )
    elif document.encoding.startswith("utf-16"):
        message = "The agent gets this file as noise: it is UTF-16, and is read as UTF-8"
        yield Finding(core_file, message, hosts=everyone, data={"cause": "encoding"}, proposal="save it as UTF-8")
    elif document.problem and document.readable:
        yield Finding(
            document.span_at(max(document.text.find("\ufffd"), 0)),
            "The agent gets part of this file as replacement characters: it is not valid UTF-8",
            hosts=everyone,
            data={"cause": "encoding"},
            proposal="convert it to UTF-8 from the encoding that it was written in",
        )
    elif fault := core_file.frontmatter_fault:
        yield Finding(
            fault[0],
            f"The frontmatter {fault[1]}",
            severity="warning",
            hosts=everyone,
            data={"cause": "frontmatter"},
            proposal="correct the block or remove it; this file needs none",
        )


@rule("core-file-truncated", severity="error")
def core_file_truncated(workspace: Workspace, hosts: Sequence[Host], *, warn_at: float = 0.85) -> Iterator[Finding]:
    """Every line of an instruction file reaches the agent.

    OpenClaw cuts the middle out of a core file over `bootstrap_max_chars`, and of a USER.md over `user_max_chars`.
    The files also share `bootstrap_total_max_chars` in load order, so MEMORY.md, the last, starves first. Codex
    stops reading at `project_doc_max_bytes`, which each AGENTS.md shares with those in the folders above it,
    and reads no AGENTS.md beside an empty AGENTS.override.md. Claude Code cuts no CLAUDE.md, but follows imports
    only to `import_depth`.

    The finding gives the lines and headings lost, and a warning comes from `warn_at` of a limit. The L2 fix moves
    detail to a folder beside the file, such as AGENTS.d/, and leaves its standing rules and a pointer to each part.
    History moves first, and sections on goals and on how to behave move after those with plain facts. You can also
    raise the limit in the host's config. A MEMORY.md over its own limit is reported by memory-size.
    """
    for host in hosts:
        # Where a shared budget is overspent, the file that is cut is the one finding about it.
        overspent = {path for budget in host.budgets() if budget.size > budget.limit for path in budget.paths}
        told = {}
        for fate in host.files():
            is_cut = fate.status in ("truncated", "omitted")
            is_tight = fate.status == "whole" and fate.size >= warn_at * fate.limit > 0 and fate.path not in overspent
            if (is_cut or is_tight) and not has_another_rule(host, fate):
                told[fate.path] = fate.size
                yield _cut(workspace, host, fate) if is_cut else _nearly_cut(host, fate)
        for budget in host.budgets():
            if len(budget.paths) > 1 and warn_at * budget.limit <= budget.size <= budget.limit:
                largest = max(told.get(path, 0) for path in budget.paths)
                if budget.paths[-1] not in told and largest < warn_at * budget.limit:
                    yield _nearly_spent(host, budget)


@rule("core-file-unread", severity="warning")
def core_file_unread(hosts: Sequence[Host]) -> Iterator[Finding]:
    """No instructions are left in a file that the host has stopped reading.

    OpenClaw no longer loads TOOLS.md or HEARTBEAT.md, and an AGENTS.md can be hidden by another instruction file.
    Headings, comments, the lines of the host's templates and lines that a loaded file also has do not count.

    The fix moves the notes in TOOLS.md to the end of AGENTS.md, filling no limit beyond 80%. A section that does not
    fit or seems to hold a credential goes to TOOL-NOTES.md, and AGENTS.md tells the agent when to read that. If
    TOOLS.md is more private than AGENTS.md, by permissions or .gitignore, all of it goes there and stays as private.
    TOOLS.md keeps one line that says where the notes are, which `openclaw doctor --fix` does not merge again.
    What is left of the template, such as its invented cameras and hosts, goes to `.trash/`.
    """
    told = set()
    for path, host, reason, lines in unread_instructions(hosts):
        if path not in told:
            told.add(path)
            yield Finding(
                Span(path, lines[0], 1, lines[-1]),
                f"{host.title} does not read this file: {reason}",
                hosts=[host.name],
                data={"lines": len(lines)},
                details=[f"lost: {counted(len(lines), 'line')} that the agent gets nowhere else"],
                proposal=host.advice.get(f"unread-{path}") or "move what still applies to where the host reads it",
            )


def _last_commit_with(git: Git, name: str) -> str | None:
    """For a file that an earlier commit removed."""
    removal = git.run("rev-list", "-1", "--no-merges", "--abbrev-commit", "HEAD", "--", name)
    return f"{removal.decode().strip()}~" if removal else None


def _has_lost_no_memory(workspace: Workspace, git: Git) -> bool:
    """Whether git shows that this is a clone without the personal files, or that the agent only ever kept notes."""
    ignored = git.ignored(_PERSONAL)
    if len(ignored) > 1 and not any(workspace.exists(path.rstrip("/")) for path in ignored):
        return True
    if "MEMORY.md" in ignored or not git.run("ls-tree", "HEAD", "memory/") or git._is_shallow:
        return False
    return git.run("rev-list", "-1", "HEAD", "--", "MEMORY.md") == b""


def _cut(workspace: Workspace, host: Host, fate: FileFate) -> Finding:
    lost, headings = fate.lost_lines, lost_headings(workspace.read(fate.path), fate.lost_lines)
    if fate.status == "omitted":
        message = f"{host.title} loads none of this file: {fate.reason or 'there is no room for it'}"
    else:
        what = describe_lines(lost) if lost else "Some characters"
        verb = "reaches" if what.startswith("Line ") else "reach"
        why = ", all that earlier files leave of a shared budget" if fate.cause == "shared" else ""
        sizes = f"{fate.size:,} {fate.unit}, and {host.title} loads {fate.limit:,}{why}"
        message = f"{what} never {verb} the agent: {sizes}"
    return Finding(
        Span(fate.path, lost[0][0], 1, lost[-1][1]) if lost else fate.path,
        message,
        hosts=[host.name],
        data={**_sizes(fate), "cause": fate.cause, "lost_lines": lost, "lost_headings": headings},
        details=[f"lost: {describe_headings(headings)}"] if headings else [],
        proposal=host.advice.get(f"file-{fate.cause}") or _IF_CUT.get(fate.cause or "", _SHORTEN),
    )


def _nearly_cut(host: Host, fate: FileFate) -> Finding:
    return Finding(
        fate.path,
        f"{host.title} will soon cut this file: {fate.size:,} {fate.unit}, and there is room for {fate.limit:,}",
        severity="warning",
        hosts=[host.name],
        data=_sizes(fate),
        proposal=_SHORTEN,
    )


def _nearly_spent(host: Host, budget: Budget) -> Finding:
    _, size, limit, unit, paths = budget
    sizes = f"with the files before it, it takes {size:,} of the {limit:,} {unit} that they share"
    return Finding(
        paths[-1],
        f"{host.title} will soon cut this file: {sizes}",
        severity="warning",
        hosts=[host.name],
        data={"size": size, "limit": limit, "unit": unit, "cause": "shared", "paths": paths},
        proposal=_IF_CUT["shared"],
    )


def _sizes(fate: FileFate) -> dict[str, object]:
    return {"size": fate.size, "limit": fate.limit, "unit": fate.unit}
