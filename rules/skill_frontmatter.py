"""What a host needs in order to load a skill: frontmatter, a description and a name."""

from collections.abc import Iterator
from typing import Literal

from evolvelint import Finding, Skill, rule
from evolvelint.subjects.skills.description import misreading, spell_out_escapes
from evolvelint.subjects.skills.harm import harm_from, say, would_harm
from evolvelint.subjects.skills.keys import misspelt_keys
from evolvelint.subjects.skills.syntax import encoding_harm, fault_harm, frontmatter_faults

_MOST_FAULTS_SHOWN = 5
_WRITE_ONE = "write a `description` that says what the skill does and when to use it"
_MAKE_VALID = 'start the file with "---", then valid YAML, then "---"'
_ADVICE = {
    **dict.fromkeys(("colon", "indicator", "comment", "quotes"), "put the whole value in one pair of quotes"),
    **dict.fromkeys(("tab", "unindented", "stray-line"), "indent with spaces each line that belongs to the key above"),
    "backslash": "write each backslash twice",
    "key-colon": 'write ": " after the key',
    "absent": f'open the file with "---", a `name`, a `description` and "---"; {_WRITE_ONE}',
    "conflict": "finish the merge: keep one side and remove the markers",
    "duplicate": "keep the value that is right and remove the other",
    "brackets": "match the brackets, or quote the value if it is plain text; quoted `metadata` loses its gating",
    "size": "move reference material to other files and link to them",
    "dangling": "point the link at the skill's file, or remove it",
    "unreadable": "make it a regular file that the agent's user can read",
    "line-ends": "save the file with LF or CRLF line ends",
}
_IF_MISREAD: dict[str, Literal["error", "warning", "info"]] = {"hash": "error", "marker": "error", "remark": "info"}
_IF_REFUSED = {
    "refused": None,  # by a host that gives only its reason
    "no-frontmatter": _MAKE_VALID,
    "invalid-yaml": _MAKE_VALID,
    "unknown-key": "move them under `metadata`",
    "flow-style": "write it without brackets, one item to a line",
    "compatibility": "write it as one short text",
}


@rule("skill-frontmatter", severity="error")
def frontmatter(skill: Skill) -> Iterator[Finding]:
    """A skill's frontmatter is absent, misplaced, unclosed or invalid, or its file cannot be read.

    OpenClaw and Codex drop such a skill with no more than a line in a log. Claude Code ignores every key, even
    `disable-model-invocation`, and lists a line of the body. OpenClaw also drops a file over `skill_file_bytes`.
    A fault that the targeted hosts repair by themselves, but another host would not, is a proposal.

    A fault with only one reading is repaired at L0. Absent frontmatter is built from the author's own words: at L1 from
    a labelled description, at L2 from the first paragraph. Conflicting keys and merge markers are left for you.
    """
    document = skill.document
    if not document.readable:
        yield _unreadable(skill)
        return
    if harm := encoding_harm(skill):
        where = document.span_at(max(document.text.find("\ufffd"), 0)) if document.problem else skill.span
        yield harm.finding(skill, where, proposal="save the file as UTF-8, without a byte order mark")
    if harm := harm_from(skill, "size"):
        yield harm.finding(skill, skill.span, proposal=_ADVICE["size"])
    faults = frontmatter_faults(document)
    for fault in faults[:_MOST_FAULTS_SHOWN]:
        where, data = document.span_at(fault.offset), {"cause": fault.kind}
        proposal = _ADVICE.get(fault.kind, _MAKE_VALID)
        if harm := fault_harm(skill, fault):
            # A host that keeps the skill goes on without its keys.
            lenient = dict.fromkeys(host.title for host, loss in harm.losses if harm.targeted and not loss.fatal)
            lost = [line for title in lenient if fault.end for line in _keys_lost(skill, title)]
            yield harm.finding(skill, where, fault.message, data=data, proposal=proposal, details=lost)
        else:
            message = f"Strict YAML readers refuse this skill: {fault.message}"
            yield Finding(where, message, severity="warning", subject=skill.name, data=data, proposal=proposal)
    if not faults:
        yield from _refusals(skill)


def _unreadable(skill: Skill) -> Finding:
    problem = skill.document.problem or ""
    cause = "size" if "larger than" in problem else "dangling" if "link to nothing" in problem else "unreadable"
    return Finding(
        skill,
        f"This skill cannot be read: the file {problem}",
        severity="warning" if cause == "dangling" else "error",
        hosts=[host.name for host in skill.hosts],
        data={"cause": cause},
        proposal=_ADVICE[cause],
    )


def _keys_lost(skill: Skill, title: str) -> list[str]:
    lines = skill.document.text[skill.frontmatter.start : skill.frontmatter.end].splitlines()
    keys = [key for line in lines if ":" in line and (key := line.partition(":")[0]).replace("-", "_").isidentifier()]
    return [f"{title} loses: {', '.join(dict.fromkeys(keys[:20]))}"] if keys else []


def _refusals(skill: Skill) -> Iterator[Finding]:
    """What a host refuses in frontmatter that is valid."""
    document, frontmatter = skill.document, skill.frontmatter
    dashes = document.text.find("---", frontmatter.start, frontmatter.end)
    if dashes >= 0 and "---" not in skill.description and (harm := would_harm(skill, "dashes")):
        yield harm.finding(skill, document.span_at(dashes), proposal='write it without "---"')
    if harm := harm_from(skill, "escape"):
        where = next((document.span_at(edit.start) for edit in spell_out_escapes(skill)), skill.span)
        yield harm.finding(skill, where, proposal="write the character itself")
    for cause, proposal in _IF_REFUSED.items():
        if harm := harm_from(skill, cause):
            yield harm.finding(skill, frontmatter.span(harm.key or ""), proposal=proposal)


@rule("skill-description", severity="error")
def description(skill: Skill) -> Iterator[Finding]:
    """A skill's description is missing, or the agent gets only part of it.

    Most hosts have the agent choose a skill by its description. Without one, OpenClaw and Codex drop the skill.
    Every host takes " #" in unquoted text for a comment, and Claude Code ends the frontmatter at "---" even inside a
    value. A description over a targeted host's `skill_description_chars` is a warning, and is never cut for you.

    Text such as "issue #12" is quoted at L0. A missing description is taken from the body: at L1 where it is labelled,
    at L2 from the first paragraph.
    """
    document, frontmatter = skill.document, skill.frontmatter
    if frontmatter.state != "ok" or frontmatter_faults(document):
        return
    if misread := misreading(skill):
        where, data = document.span_at(misread.offset), {"cause": misread.kind}
        proposal = "write the description as one quoted text, and any comment on a line of its own"
        if misread.kind == "not-text" and (harm := would_harm(skill, "no-description")):
            yield harm.finding(skill, where, misread.reason, data=data, proposal=proposal)
            return
        effect = "change the description" if misread.kind in ("marker", "not-text") else "cut the description"
        written = document.text[slice(*misread.written)] if misread.kind == "marker" and misread.written else ""
        misled = [it for it in skill.hosts if not written or it.examine_skill(document).description != written]
        if not misled:
            return
        yield Finding(
            where,
            f"{say(misled, effect)}: {misread.reason}",
            severity=_IF_MISREAD.get(misread.kind, "warning"),
            subject=skill.name,
            hosts=[host.name for host in misled],
            data=data,
            proposal=proposal,
        )
    elif not skill.description:
        if "description" not in misspelt_keys(skill).values() and (harm := would_harm(skill, "no-description")):
            yield harm.finding(skill, frontmatter.span("description"), "it has no description", proposal=_WRITE_ONE)
    elif "---" in skill.description and (harm := would_harm(skill, "dashes")):
        yield harm.finding(skill, frontmatter.span("description"), proposal='write it without "---"')
    elif harm := harm_from(skill, "description-cap"):
        where, proposal = frontmatter.span("description"), "shorten it, and say first when to use the skill"
        yield harm.finding(skill, where, severity="error" if harm.drops else "warning", proposal=proposal)


@rule("skill-name", severity="error")
def name(skill: Skill) -> Iterator[Finding]:
    """A skill has no name, or one that a targeted host refuses.

    Without a name, the hosts use the folder's, so the skill changes its name when it is installed elsewhere: a warning.
    Codex drops a skill whose name is over `skill_name_chars`. The form that the Agent Skills spec asks for, lower-case
    and equal to the folder's name, is checked only when `agentskills` is targeted.

    A missing name is added at L1. A name that a host refuses is left for you.
    """
    frontmatter = skill.frontmatter
    if frontmatter.state != "ok":
        return
    is_missing = frontmatter.get("name") in (None, "")
    if is_missing and (frontmatter_faults(skill.document) or "name" in misspelt_keys(skill).values()):
        return
    if not (harm := harm_from(skill, "name")) and not is_missing:
        return
    where, data = frontmatter.span("name"), {"cause": "no-name" if is_missing else "name"}
    if harm:
        yield harm.finding(skill, where, data=data, proposal="give the skill a name that its hosts accept")
    else:
        message = f'{say(skill.hosts, "fall back on the folder")}\'s name, "{skill.name}": the skill has no `name`'
        hosts = [host.name for host in skill.hosts]
        proposal = "give the skill a `name`"
        yield Finding(where, message, severity="warning", subject=skill.name, hosts=hosts, data=data, proposal=proposal)
