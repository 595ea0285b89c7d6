"""Keys of a skill's frontmatter that load without complaint, and do nothing."""

from collections.abc import Iterator

from evolvelint import Finding, Skill, rule
from evolvelint.subjects.skills.gating import gating_faults
from evolvelint.subjects.skills.harm import harm_from, say, would_harm
from evolvelint.subjects.skills.keys import key_span, misspelt_keys, readers_of

_GATING_KEYS = frozenset({"metadata", "openclaw", "clawdbot", "requires"})


@rule("skill-metadata")
def metadata(skill: Skill) -> Iterator[Finding]:
    """A skill's `metadata` does not do what it says.

    OpenClaw parses `metadata` a second time, as JSON5, and says nothing when that fails: the skill is then offered on
    machines that lack what it requires. It reads only the member `openclaw` (or `clawdbot`), and compares `os` with
    "darwin", "linux" and "win32", so that "macos" hides the skill everywhere. Codex drops a skill whose `metadata` is
    not a mapping.

    A fault of syntax alone is repaired at L0, and a wrong key or platform name at L1.
    """
    if skill.frontmatter.state != "ok" or _GATING_KEYS.isdisjoint(skill.frontmatter):
        return
    written, faults = skill.frontmatter.get("metadata"), list(gating_faults(skill))
    # Beside a fault of gating, what an untargeted host would do with the same text is not a second finding.
    ask = would_harm if written and not faults else harm_from
    if not isinstance(written, dict) and (harm := ask(skill, "metadata")):
        yield harm.finding(skill, key_span(skill, "metadata"), proposal="write `metadata` as keys with values")
    targeted = bool(readers_of(skill, "metadata"))
    for fault in faults:
        verb, _, rest = fault.effect.partition(" ")
        yield Finding(
            key_span(skill, *fault.path),
            f"OpenClaw {f'{verb}s' if targeted else f'would {verb}'} {rest}: {fault.reason}",
            severity="error" if fault.serious and targeted else "warning",
            subject=skill.name,
            hosts=["openclaw"],
            data={"cause": fault.kind, "keys": list(fault.path), "changes": dict(fault.changes)},
            proposal='write it as {"openclaw": {"os": ["darwin"], "requires": {"bins": ["jq"], "env": ["TOKEN"]}}}',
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
        elif hosts := readers_of(skill, meant):
            message, names = f"{say(hosts, f'ignore `{key}`')}: {reason}", [host.name for host in hosts]
            yield Finding(where, message, subject=skill.name, hosts=names, data=data, proposal=proposal)
