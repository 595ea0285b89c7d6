"""Deciding what to answer to one tool call."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from evolvelint.engine.config import CONFIG_NAME, Config
from evolvelint.write_guard import protocol
from evolvelint.write_guard.effects import Effect, known, text_of
from evolvelint.write_guard.protocol import Answer, Call
from evolvelint.write_guard.reflection import Concern, Reflection
from evolvelint.write_guard.roles import Roles, may_be_linted

if TYPE_CHECKING:
    from evolvelint.engine.registry import Registry
    from evolvelint.model import Finding
    from evolvelint.write_guard.review import Review

# Claude Code replaces a string of over 10,000 characters with a preview.
_FINDINGS_SHOWN, _LINE_WIDTH, _TARGETS_SHOWN = 10, 800, 3


class Setup(NamedTuple):
    """`review` and `registry` start the engine, and are called only for a file that may be the agent's own."""

    review: Callable[[str], Review]
    registry: Callable[[], Registry]
    config: str | None
    reflect: bool
    environ: Mapping[str, str]


def answer(call: Call, setup: Setup) -> Answer | None:
    """None leaves the call to Claude Code's own permission rules."""
    return _before(call, setup) if call.event == protocol.BEFORE else _after(call, setup)


def _before(call: Call, setup: Setup) -> Answer | None:
    commands: list[str] = []
    effects: list[Effect] = []
    if path := call.written_path:
        text = call.text_after(None if call.tool == "Write" else text_of(path))
        if text is None:
            return None
        if may_be_linted(path) and (errors := setup.review(path).new_errors(text, call.tool != "Write")):
            return protocol.deny(
                f"evolvelint refused this write, because it brings a new error:\n{_listed(errors)}\n"
                "The file is unchanged. Correct the content and write it again."
            )
        effects = [Effect("replace", path, known(text))]
    elif setup.reflect and call.tool == "Bash" and isinstance(script := call.input.get("command"), str):
        from evolvelint.write_guard.bash import read_script

        commands, effects = read_script(script, call.cwd, setup.environ)
        commands.append(script.strip())
    return _reflect(call, setup, commands, effects) if setup.reflect else None


def _after(call: Call, setup: Setup) -> Answer | None:
    path = call.written_path
    if not path or not may_be_linted(path) or (text := text_of(path)) is None:
        return None
    findings = setup.review(path).new_findings(call.text_before(text))
    if not findings:
        return None
    return protocol.context(f"The file was written, and evolvelint now finds:\n{_listed(findings)}")


def _reflect(call: Call, setup: Setup, commands: Sequence[str], effects: Sequence[Effect]) -> Answer | None:
    project, config = _project(call, setup)
    concerns = list(
        Reflection(config.reflection, project, Roles(project, setup.registry)).concerns(call.tool, commands, effects)
    )
    if not concerns:
        return None
    if config.reflection.get("dry_run"):
        return protocol.remark(f"evolvelint would ask first, but reflection.dry_run is set: this {_worded(concerns)}.")
    return protocol.ask(f"evolvelint asks first: this {_worded(concerns)}.")


def _project(call: Call, setup: Setup) -> tuple[str, Config]:
    """The project's root and config. They govern every call, also one that reaches outside the project."""
    project = setup.environ.get("CLAUDE_PROJECT_DIR", "")
    # The agent's shell may have wandered off, into a clone inside the project or out of it altogether.
    starts = [project, call.cwd] if Path(call.cwd).is_relative_to(project) else [call.cwd, project]
    starts.append(os.path.dirname(call.written_path or ""))
    roots = [_root_above(start) for start in starts if start]
    root = next((root for root in roots if os.path.lexists(os.path.join(root, CONFIG_NAME))), None)
    if not root and not setup.config:
        return roots[0], Config()
    from evolvelint.engine.config_file import load_config

    root = root or roots[0]
    return root, load_config(setup.config or os.path.join(root, CONFIG_NAME))


def _root_above(start: str) -> str:
    for folder in map(str, (Path(start), *Path(start).parents)):
        if any(os.path.lexists(os.path.join(folder, name)) for name in (CONFIG_NAME, ".git")):
            return folder
    return start


def _worded(concerns: Sequence[Concern]) -> str:
    from evolvelint.reports.wording import inert

    clauses = list(dict.fromkeys(f'{clause} "{target}"' for clause, target in concerns))
    more = f"; and {len(clauses) - _TARGETS_SHOWN:,} more" if len(clauses) > _TARGETS_SHOWN else ""
    return inert("; ".join(clause[:_LINE_WIDTH] for clause in clauses[:_TARGETS_SHOWN]) + more)


def _listed(findings: Sequence[Finding]) -> str:
    from evolvelint.model import SEVERITIES
    from evolvelint.reports.wording import inert

    lines = []
    for it in sorted(findings, key=lambda it: SEVERITIES.index(it.severity or "info"))[:_FINDINGS_SHOWN]:
        advice = "".join(f" ({note})" for note in (*it.details[:2], it.proposal) if note)
        lines.append(inert(f"- {it.path}:{it.line}: {it.severity} {it.rule}: {it.message}{advice}")[:_LINE_WIDTH])
    if len(findings) > _FINDINGS_SHOWN:
        lines.append(f"- and {len(findings) - _FINDINGS_SHOWN:,} more")
    return "\n".join([*lines, "`evolvelint explain RULE` says how to mend each."])
