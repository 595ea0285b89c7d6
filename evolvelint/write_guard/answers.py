"""Deciding what to answer to one tool call."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evolvelint import model, portable
from evolvelint.engine import config_file, config_layers, workspace
from evolvelint.engine.config import CONFIG_NAME, Config, configs_above
from evolvelint.hosts.hooks import Call, HookProtocol, Verdict, Write
from evolvelint.reports import wording
from evolvelint.write_guard import bash, owner_only, powershell, review
from evolvelint.write_guard.effects import Effect, known, text_of
from evolvelint.write_guard.names import may_be_linted
from evolvelint.write_guard.reflection import Concern, Reflection
from evolvelint.write_guard.roles import Roles

if TYPE_CHECKING:
    from evolvelint.engine.registry import Registry
    from evolvelint.engine.session import Request

# A host may cut an answer of over 10,000 characters.
_FINDINGS_SHOWN, _LINE_WIDTH, _TARGETS_SHOWN = 10, 800, 3
# A call that changes more files than this is judged by the first of them, so that the agent is not kept waiting.
_FILES_REVIEWED = 20


class Setup(NamedTuple):
    """`request` starts the engine, and is called only for a file that may be the agent's own."""

    protocol: HookProtocol
    registry: Registry
    request: Callable[[], Request]
    config: str | None
    reflect: bool


class _Planned(NamedTuple):
    """A file's text after the call."""

    path: str
    text: str
    keeps_encoding: bool


def answer(call: Call, setup: Setup) -> Verdict | None:
    """None leaves the call to the host's own permission rules."""
    return _before(call, setup) if call.moment == "before" else _after(call, setup)


def _project_of(call: Call) -> str:
    """The root whose config governs every call, also one that reaches outside it."""
    # The agent's shell may have wandered off, into a clone inside the project or out of it altogether.
    starts = [call.project, call.cwd] if Path(call.cwd).is_relative_to(call.project) else [call.cwd, call.project]
    starts += [os.path.dirname(write.path) for write in call.writes[:1]]
    roots = [_root_above(start) for start in starts if start]
    return next((root for root in roots if os.path.lexists(portable.join(root, CONFIG_NAME))), roots[0])


def _before(call: Call, setup: Setup) -> Verdict | None:
    commands: list[str] = []
    if call.script is None:
        effects, planned = _outcome_of(call.writes)
    else:
        script = powershell.as_posix(call.script) if call.shell == "powershell" else call.script
        commands, effects = bash.read_script(script, call.cwd, setup.protocol.environ)
        planned = list(_skills_written(effects))
    project = _project_of(call)
    if cause := owner_only.why_skills_are_frozen(call, effects, project):
        return Verdict(
            "deny",
            f"evolvelint refused this change to a skill: self-made changes are stopped, because {cause}. "
            "Tell your owner, who alone can resume them, and do not try another way.",
        )
    errors = [
        error
        for file in [it for it in planned if may_be_linted(it.path)][:_FILES_REVIEWED]
        for error in _review(file.path, setup).new_errors(file.text, file.keeps_encoding)
    ]
    if errors:
        return Verdict(
            "deny",
            f"evolvelint refused this write, because it brings a new error:\n{_listed(errors)}\n"
            "The file is unchanged. Correct the content and write it again.",
        )
    return _reflect(call, setup, project, commands, effects) if setup.reflect else None


def _outcome_of(writes: Sequence[Write]) -> tuple[list[Effect], list[_Planned]]:
    """A write that does not fit its file is left out, since the tool itself will refuse it."""
    effects: list[Effect] = []
    planned: dict[str, _Planned] = {}
    touched: set[str] = set()
    for write in writes:
        if write.apply is None:
            effects.append(Effect("delete", write.path))
            planned.pop(write.path, None)
            touched.add(write.path)
            continue
        earlier = planned[write.path].text if write.path in planned else None if write.is_whole else text_of(write.path)
        if (text := write.apply(earlier or "")) is None:
            continue
        path = write.moved_to or write.path
        # Only the last change to a file counts, so one that is deleted and added again is replaced.
        if path in touched:
            effects = [it for it in effects if it.path != path]
        touched.add(path)
        effects.append(Effect("replace", path, known(text)))
        planned[path] = _Planned(path, text, not write.is_whole)
        if path != write.path:
            effects += [Effect("replace", write.path, known(text)), Effect("delete", write.path, destination=path)]
    return effects, list(planned.values())


def _skills_written(effects: Sequence[Effect]) -> Iterator[_Planned]:
    """Each SKILL.md whose whole text a script tells. A copy to a new place brings no fault that was not there."""
    last = {effect.path: effect for effect in effects if os.path.basename(effect.path) == "SKILL.md"}
    for path, effect in last.items():
        is_judged = effect.kind == "replace" and (not effect.is_copy or os.path.isfile(path))
        if is_judged and (text := effect.content()) is not None:
            yield _Planned(path, text, keeps_encoding=False)


def _after(call: Call, setup: Setup) -> Verdict | None:
    findings: list[model.Finding] = []
    for write in [it for it in call.writes if it.apply and may_be_linted(it.moved_to or it.path)][:_FILES_REVIEWED]:
        path = write.moved_to or write.path
        if (text := text_of(path)) is not None:
            findings += _review(path, setup).new_findings(write.revert(text))
    if not findings:
        return None
    return Verdict("context", f"The file was written, and evolvelint now finds:\n{_listed(findings)}")


def _review(path: str, setup: Setup) -> review.Review:
    return review.Review(path, setup.request(), setup.registry)


def _reflect(call: Call, setup: Setup, project: str, commands: list[str], effects: list[Effect]) -> Verdict | None:
    roles = Roles(project, setup.registry)
    configs = _configs(setup, project)
    baselines = [it.baseline for it in configs if it.baseline]
    for config in configs:
        setup.registry.require(config.plugins, config.source, lenient=True)
    # Each file's patterns hold, so that a workspace's config cannot take back what the repository's asks.
    asking = [it for it in configs if it.reflection] or [Config()]
    for config in sorted(asking, key=lambda it: bool(it.reflection.get("dry_run"))):
        start = project if config.trusted else config.folder or project
        reflection = Reflection(config.reflection, start, roles, setup.protocol, baselines)
        if concerns := list(reflection.concerns(call, commands, effects)):
            return _verdict_on(concerns, call, is_dry_run=bool(config.reflection.get("dry_run")))
    return None


def _configs(setup: Setup, project: str) -> list[Config]:
    if setup.config:
        return [config_file.load_config(setup.config)]
    if os.path.lexists(portable.join(project, CONFIG_NAME)) or any(configs_above(Path(project))):
        return config_layers.files_reaching(workspace.Workspace(Path(project)))
    return []


def _verdict_on(concerns: Sequence[Concern], call: Call, *, is_dry_run: bool) -> Verdict:
    if is_dry_run:
        return Verdict(
            "remark", f"evolvelint would ask first, but reflection.dry_run is set: this {_worded(concerns)}."
        )
    if call.can_ask:
        return Verdict("ask", f"evolvelint asks first: this {_worded(concerns)}.")
    return Verdict(
        "deny",
        f"evolvelint refused this, because it {_worded(concerns)}. Nothing was done. "
        "To add to a file, append to it or edit a part. To shorten memory, first move the text to a note that it "
        "names. Anything else is your owner's to do: say what you wanted and why, and do not try another way.",
    )


def _root_above(start: str) -> str:
    for folder in map(str, (Path(start), *Path(start).parents)):
        if any(os.path.lexists(portable.join(folder, name)) for name in (CONFIG_NAME, ".git")):
            return folder
    return start


def _worded(concerns: Sequence[Concern]) -> str:
    clauses = list(dict.fromkeys(f'{clause} "{target}"' for clause, target in concerns))
    more = f"; and {len(clauses) - _TARGETS_SHOWN:,} more" if len(clauses) > _TARGETS_SHOWN else ""
    return wording.inert("; ".join(clause[:_LINE_WIDTH] for clause in clauses[:_TARGETS_SHOWN]) + more)


def _listed(findings: Sequence[model.Finding]) -> str:
    lines = []
    for it in sorted(findings, key=lambda it: model.SEVERITIES.index(it.severity or "info"))[:_FINDINGS_SHOWN]:
        advice = "".join(f" ({note})" for note in (*it.details[:2], it.proposal) if note)
        line = f"- {it.path}:{it.line}: {it.severity} {it.rule}: {it.message}{advice}"
        lines.append(wording.inert(line)[:_LINE_WIDTH])
    if len(findings) > _FINDINGS_SHOWN:
        lines.append(f"- and {len(findings) - _FINDINGS_SHOWN:,} more")
    return "\n".join([*lines, "`evolvelint explain RULE` says how to mend each."])
