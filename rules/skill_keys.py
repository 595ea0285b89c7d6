"""Keys of a skill's frontmatter that load without complaint, and do nothing."""

from collections.abc import Iterator

from evolvelint import Finding, Skill, rule
from evolvelint.subjects.skills.gating import gating_faults_by_host
from evolvelint.subjects.skills.harm import harm_from, say, would_harm
from evolvelint.subjects.skills.keys import key_span, misspelt_keys, readers_of


@rule("skill-metadata")
def metadata(skill: Skill) -> Iterator[Finding]:
    """A skill's `metadata` does not do what it says.

    OpenClaw parses `metadata` a second time, as JSON5, and says nothing when that fails: the skill is then offered on
    machines that lack what it requires. It reads only the member `openclaw` (or `clawdbot`), and compares `os` with
    "darwin", "linux" and "win32", so that "macos" hides the skill everywhere. Codex drops a skill whose `metadata` is
    not a mapping.

    A fault of syntax alone is repaired at L0, and a wrong key or platform name at L1.
    """
    if skill.frontmatter.state != "ok" or {"name", "description"}.issuperset(skill.frontmatter):
        return
    written, faults = skill.frontmatter.get("metadata"), gating_faults_by_host(skill)
    # Beside a fault of gating, what an untargeted host would do with the same text is not a second finding.
    ask = would_harm if written and not faults else harm_from
    if "metadata" in skill.frontmatter and not isinstance(written, dict) and (harm := ask(skill, "metadata")):
        yield harm.finding(skill, key_span(skill, "metadata"), proposal="write `metadata` as keys with values")
    for host, fault in faults:
        targeted = host in skill.hosts
        yield Finding(
            key_span(skill, *fault.path),
            f"{say([host], fault.effect, would=not targeted)}: {fault.reason}",
            severity="info" if not targeted else "error" if fault.serious else "warning",
            subject=skill.name,
            hosts=[host.name],
            data={"cause": fault.kind, "keys": list(fault.path), "changes": dict(fault.changes)},
            proposal=fault.proposal,
        )


@rule("skill-key-typo")
def key_typo(skill: Skill) -> Iterator[Finding]:
    """A frontmatter key is a near miss of one that a targeted host acts on.

    Hosts ignore keys that they do not know, so `disable_model_invocation: true` leaves the skill in the model's hands.
    Keys of your own, such as `author` or `version`, are no fault. The key is renamed at L1.
    """
    for key, meant in misspelt_keys(skill).items():
        where, data = key_span(skill, key), {"key": key, "meant": meant}
        reason, proposal = f"the key is spelt `{meant}`", f"rename it to `{meant}`"
        if meant == "description" and (harm := harm_from(skill, "no-description")):
            yield harm.finding(skill, where, f"{reason}, not `{key}`", data=data, proposal=proposal)
        elif hosts := [it for it in readers_of(skill, meant) if meant not in it.examine_skill(skill.document).fields]:
            message, names = f"{say(hosts, f'ignore `{key}`')}: {reason}", [host.name for host in hosts]
            yield Finding(where, message, subject=skill.name, hosts=names, data=data, proposal=proposal)
