"""Whether an agent has earned its next curriculum stage, or never can."""

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.subjects.growth.curriculum import CURRICULUM, Curriculum
from evolvelint.subjects.ledgers.tree import Ledgers


@rule("curriculum", severity="info")
def curriculum(ledgers: Ledgers, *, path: str | None = None) -> Iterator[Finding]:
    """An agent is at a curriculum stage that exists, can be left, and has not been outgrown.

    `data.verdict` is one of:

    - `dangling_stage` (error): `current_stage` names no stage, and the framework then permits everything.
    - `broken_gate` (warning): a gate can never pass, so the agent is stuck.
    - `ready`: every gate passes. Promotion grants permissions, so it is only proposed.
    - `unknown`: every gate passes but a `command_check`, which evolvelint never runs.
    """
    for agent, at in ({ledgers.agent or "agent": path} if path else ledgers.of_agents("curriculum.yaml")).items():
        store = ledgers.tree("", at)
        yield from ledgers.unaudited(store, CURRICULUM)
        course = Curriculum(ledgers, store)
        if course.current and not course.stage:
            yield Finding(
                store.root.at("current_stage"),
                f'No stage is named "{course.current}", so agent "{agent}" has every permission',
                severity="error",
                subject=str(course.current),
                data={"verdict": "dangling_stage", "agent": agent, "stages": [it.subject for it in course.stages]},
                proposal="set `current_stage` to the stage that the agent has reached",
            )
        yield from _graduation(agent, course)


def _graduation(agent: str, course: Curriculum) -> Iterator[Finding]:
    if not course.stage or not course.next:
        return
    gates = course.gates()
    evidence = {
        "agent": agent,
        "current_stage": course.stage.subject,
        "next_stage": course.next.subject,
        "gates": [{"gate": gate.name, "state": gate.state, "current_value": gate.value} for gate in gates],
    }
    for gate in gates:
        if gate.state == "broken":
            yield Finding(
                gate.record,
                f'Agent "{agent}" can never pass gate "{gate.name}": {gate.reason}',
                severity="warning",
                subject=course.stage.subject,
                data={"verdict": "broken_gate", "gate": gate.name, **evidence},
                proposal="correct the gate",
            )
    states = {gate.state for gate in gates}
    if states - {"passed", "unknown"}:
        return
    unlocks = course.next.get("unlocks")
    offered = unlocks if isinstance(unlocks, dict) else {}
    gained = [name for name, granted in offered.items() if granted and not course.stage.get("unlocks", name)]
    promote = f'promote it to "{course.next.subject}"'
    if "unknown" in states:
        verdict, promote = "unknown", f"run the command check, and {promote} if that succeeds"
        message = f'Whether agent "{agent}" may leave "{course.stage.subject}" rests on a command, which is not run'
    else:
        verdict, message = "ready", f'Agent "{agent}" has passed every gate of "{course.stage.subject}"'
    yield Finding(
        course.stage,
        message,
        data={"verdict": verdict, "grants": gained, **evidence},
        details=[f"would grant: {', '.join(gained)}"] if gained else [],
        proposal=promote,
    )
