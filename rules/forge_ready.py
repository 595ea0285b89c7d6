"""Gaps that are ready to become skills, and a registry that agrees with them."""

from collections.abc import Iterator

from evolvelint import Finding, Skip, rule
from evolvelint.subjects.growth.forge import GAPS, REGISTRY, Forge, is_bare_date
from evolvelint.subjects.ledgers.stores import Record
from evolvelint.subjects.ledgers.tree import Ledgers
from evolvelint.subjects.ledgers.values import counted


@rule("forge-ready", severity="warning")
def forge_ready(
    forge: Forge,
    ledgers: Ledgers,
    *,
    forge_threshold: int | None = None,
    max_gaps: int | None = None,
    encounter_log_limit: int | None = None,
    skills_folder: str = ".claude/skills",
) -> Iterator[Finding]:
    """A procedure that the agent keeps repeating has a goal to forge it, and every forged skill is accounted for.

    A gap is `ready` when it was met twice, is of medium or high value, has neither a skill nor a goal, and the agent's
    curriculum and stage allow forging. L1 files that goal. The other values of `data.verdict`:

    - `deferral_lapsed`, `deferral_satisfied`: the goal that a gap was deferred to is gone, or done.
    - `already_forged`: the registry cites a gap that is still `registered`. L1 marks it.
    - `unregistered`, `skill_missing`, `no_author`, `not_ignored`: the registry and the files disagree.
    - `unquoted_date`, `unknown_forge_date`: the framework never audits that skill's use. L0 quotes the date.
    - `too_many_gaps`, `long_encounter_log`: a limit of the tree's config is passed.
    """
    for store, name in ((forge.gap_store, GAPS), (forge.registry, REGISTRY)):
        yield from ledgers.unaudited(store, name) if store else ()
    for name, entry in forge.skills.items():
        yield from _integrity(name, entry, forge, ledgers, skills_folder)
    if not forge.gap_store:
        raise Skip(f"there is no {ledgers.path(GAPS)}")
    yield from _limits(
        forge,
        ledgers.threshold(max_gaps, "skill-gaps", "config.max_gaps", 20),
        ledgers.threshold(encounter_log_limit, "skill-gaps", "config.encounter_log_limit", 5),
    )
    if forge.registry and forge.registry.faults:
        raise Skip(f"{forge.registry.path} cannot be parsed, and it may hold any gap's skill")
    if forge.registry or ledgers.locate(REGISTRY):
        yield from _disagreements(forge)
    yield from _gaps(forge, ledgers.threshold(forge_threshold, "skill-gaps", "config.forge_threshold", 2))


def _gaps(forge: Forge, threshold: int) -> Iterator[Finding]:
    held_back = False
    for gap in forge.open_gaps:
        deferral = forge.deferral(gap)
        if forge.forged_for(gap) or deferral == "live":
            continue
        times, value = gap.number("times_encountered"), gap.text("estimated_value").strip().lower()
        evidence = {"times_encountered": times, "estimated_value": value, "deferral": deferral}
        is_due = times is not None and times >= threshold and value in ("medium", "high") and not forge.has_goal(gap)
        if is_due and deferral != "satisfied" and not forge.obstacle:
            yield Finding(
                gap,
                f'Gap "{gap.subject}" is ready to forge: met {counted(times or 0, "time")}, and of "{value}" value',
                severity="info",
                data={"verdict": "ready", "procedure_name": gap.text("procedure_name"), **evidence},
                proposal="forge the skill, or dismiss the gap",
            )
        elif deferral:
            is_done = deferral == "satisfied"
            yield Finding(
                gap,
                f'Gap "{gap.subject}" still waits for a goal that {"is done" if is_done else "will never be done"}',
                severity="info",
                data={"verdict": f"deferral_{deferral}", "tracked_by": gap.texts("resolution_tracked_by"), **evidence},
                proposal=f"set its status to `{'satisfied-by-extension' if is_done else 'registered'}`",
            )
        else:
            held_back |= is_due
    if held_back:
        raise Skip(f"no gap may be forged yet: {forge.obstacle}")


def _disagreements(forge: Forge) -> Iterator[Finding]:
    for gap in forge.gaps:
        skills = forge.forged_for(gap)
        if gap.get("status") == "forged" and not skills and gap.text("forged_into") not in forge.skills:
            yield Finding(
                gap,
                f'Gap "{gap.subject}" is marked forged, but the registry has no skill for it',
                data={"verdict": "unregistered", "forged_into": gap.text("forged_into") or None},
                proposal="register the skill, or set the gap back to `registered`",
            )
        elif gap.get("status") == "registered" and skills:
            yield Finding(
                gap,
                f'Skill "{skills[0]}" fills gap "{gap.subject}", which is still marked as open',
                severity="info",
                subject=skills[0],
                data={"verdict": "already_forged", "gap": gap.subject, "skills": skills},
                proposal="mark the gap forged, naming the skill that fills it",
            )


def _limits(forge: Forge, max_gaps: int, log_limit: int) -> Iterator[Finding]:
    if forge.gap_store and len(forge.open_gaps) > max_gaps:
        yield Finding(
            forge.gap_store.root.at("gaps").span,
            f"{len(forge.open_gaps):,} gaps are open, over the limit of {max_gaps:,}",
            data={"verdict": "too_many_gaps", "gaps": len(forge.open_gaps), "max_gaps": max_gaps},
            proposal="dismiss the least valuable",
        )
    for gap in forge.gaps:
        if isinstance(log := gap.get("encounter_log"), list) and len(log) > log_limit:
            yield Finding(
                gap,
                f'Gap "{gap.subject}" logs {len(log):,} encounters, over the limit of {log_limit:,}',
                severity="info",
                data={"verdict": "long_encounter_log", "encounters": len(log), "encounter_log_limit": log_limit},
                proposal="keep only the latest",
            )


def _integrity(name: str, entry: Record, forge: Forge, ledgers: Ledgers, skills_folder: str) -> Iterator[Finding]:
    folder = ledgers.workspace.relative(f"{skills_folder}/{name}")
    if not ledgers.workspace.is_file(f"{folder}/SKILL.md"):
        yield Finding(
            entry,
            f'Forged skill "{name}" cannot be invoked: `{folder}/SKILL.md` is missing',
            subject=name,
            data={"verdict": "skill_missing", "expected": f"{folder}/SKILL.md"},
            proposal="restore the skill, or take it out of the registry",
        )
    elif forge.would_be_committed(f"{folder}/SKILL.md"):
        yield Finding(
            entry,
            f'Forged skill "{name}" is not in .gitignore, so it would be committed with the framework',
            severity="info",
            subject=name,
            data={"verdict": "not_ignored"},
            proposal=f"add `{folder}/` to .gitignore",
        )
    if not entry.get("forged_by"):
        message = f'Forged skill "{name}" has no `forged_by`, so no agent answers for it'
        yield Finding(entry, message, severity="info", subject=name, data={"verdict": "no_author"})
    date = entry.at("forged_date")
    unaudited = f'The framework never audits the use of "{name}": its `forged_date` is'
    if "forged_date" in entry and not ledgers.moment(date.value):
        data = {"verdict": "unknown_forge_date"}
        yield Finding(date, f"{unaudited} not a date", subject=name, data=data, proposal='write it as "YYYY-MM-DD"')
    elif is_bare_date(date):
        yield Finding(date, f"{unaudited} not quoted", subject=name, data={"verdict": "unquoted_date"})
