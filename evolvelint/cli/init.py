"""`evolvelint init`: the config file, the agent skill and the write guard."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from evolvelint import runner
from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import emit
from evolvelint.engine.config import CONFIG_NAME, CONFIG_VERSION, Config
from evolvelint.engine.session import Session
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.english import either, listed
from evolvelint.model import Create, Edit, UsageError
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import command, inert, shown_path
from evolvelint.write_guard.reflection import DEFAULT
from evolvelint.write_guard.settings import SETTINGS_PATH, Unusable, guard_in, with_guard


class Step(NamedTuple):
    """One thing to set up. Without an `operation` it is in place already, and `note` says so."""

    what: str
    path: str
    operation: Create | Edit | None
    note: str = ""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="the workspace (default: .)")
    add("--skill", action="store_true", help='install the skill that runs a pass on "execute evolution"')
    add("--hook", action="store_true", help=f"add the write guard to Claude Code's {SETTINGS_PATH}")


def execute(arguments: argparse.Namespace) -> int:
    as_json = plain_format(arguments) == "json"
    # Everything is planned first, so that a refusal leaves nothing half set up.
    plans = [(session, list(_steps(session, arguments))) for session in sessions_from(arguments, [arguments.path])]
    lines, written, run_id, code = [], [], None, 0
    for session, steps in plans:
        pending = [step for step in steps if step.operation]
        if operations := [step.operation for step in steps if step.operation]:
            summary = f"set up {listed(dict.fromkeys(step.what for step in pending))}"
            result = runner.write_files(session, "init", summary, operations)
            if result.fixes[0].status != "applied":
                lines.append(f"Nothing written: {result.fixes[0].reason}")
                code = 3
                continue
            run_id = result.run_id
            written += [shown_path(session.label, step.path) for step in pending]
            lines += [f"Wrote {shown_path(session.label, step.path)}. {step.note}".strip() for step in pending]
            lines.append(f"Take it back with: {command(result, 'undo')}")
        lines += [f"{shown_path(session.label, step.path)} {step.note}" for step in steps if not step.operation]
    if as_json:
        report = {"schema_version": SCHEMA_VERSION, "run_id": run_id, "written": written, "messages": lines}
        emit(dumps(plain(report)), arguments.output)
    else:
        emit("".join(f"{inert(line)}\n" for line in lines), arguments.output)
    return code


def _steps(session: Session, arguments: argparse.Namespace) -> Iterator[Step]:
    workspace = session.workspace
    if arguments.skill:
        yield from (_skill(workspace, root) for root in _skill_roots(session, arguments.hook))
    if arguments.hook:
        yield _hook(workspace)
    if not arguments.skill and not arguments.hook:
        if workspace.exists(CONFIG_NAME):
            yield Step("the config file", CONFIG_NAME, None, "already exists, and was left as it is.")
        else:
            yield Step(
                "the config file",
                CONFIG_NAME,
                Create(CONFIG_NAME, _config_text(arguments.host, session.registry.host_names)),
            )


def _skill_roots(session: Session, with_hook: bool) -> list[str]:
    workspace, registry = session.workspace, session.registry
    known = {name: host for name in registry.host_names if (host := registry.host(name)) and host.skill_roots}
    names = set(workspace.hosts)
    if not workspace.hosts_named:
        # A collection's skills are judged for several hosts, but none of those runs in it.
        own = [kind for name, kind in registry.kinds.items() if name in workspace.kinds and name != "collection"]
        names -= {name for kind in registry.kinds.values() for name in kind.hosts}
        names |= {name for kind in own if "memory-folder" not in kind.traits for name in kind.hosts}
    if with_hook and not workspace.hosts_named:
        guarded = [kind for kind in registry.kinds.values() if "project" in kind.traits]
        names |= {name for kind in guarded if SETTINGS_PATH.partition("/")[0] in kind.parts for name in kind.hosts}
    wanted = [host.skill_roots for name, host in known.items() if name in names]
    if not wanted:
        agents = either(name for name, host in known.items() if not host.is_specification)
        raise UsageError(f"no agent's workspace was recognised here; name --host {agents}")
    roots = {first for first, *_ in wanted}
    # A host that reads another's root too would find the skill twice.
    for root in sorted(sorted(roots), key=lambda root: sum(root in own_roots for own_roots in wanted)):
        if all((roots - {root}).intersection(own_roots) for own_roots in wanted if root in own_roots):
            roots.remove(root)
    return sorted(roots)


def _skill(workspace: Workspace, root: str) -> Step:
    path = f"{root}/evolvelint/SKILL.md"
    text = files("evolvelint").joinpath("data/skill/SKILL.md").read_text(encoding="utf-8")
    if not workspace.exists(path):
        warning = "" if shutil.which("evolvelint") else " First put evolvelint on the agent's PATH; it is not on yours."
        return Step("the agent skill", path, Create(path, text), f'Say "execute evolution" to your agent.{warning}')
    if workspace.read(path).text.replace("\r\n", "\n") == text:
        return Step("the agent skill", path, None, "is already installed.")
    return Step("the agent skill", path, None, "differs from this version's and was left; move it away to reinstall.")


def _hook(workspace: Workspace) -> Step:
    document = workspace.read(SETTINGS_PATH)
    if document.exists and document.problem:
        raise UsageError(f"{SETTINGS_PATH} {document.problem}, so nothing was written")
    old, hook = document.text, f"{_program()} hook"
    try:
        new = with_guard(old, hook)
    except Unusable as error:
        raise UsageError(f"{SETTINGS_PATH}: {error}; nothing was written, so mend it and run this again") from None
    warning = " It will not run while disableAllHooks is set there." if guard_in(new).disabled else ""
    if new == old:
        return Step("the write guard", SETTINGS_PATH, None, f"already has the write guard.{warning}")
    operation = Edit(SETTINGS_PATH, 0, len(old), new) if document.exists else Create(SETTINGS_PATH, new)
    return Step("the write guard", SETTINGS_PATH, operation, f"New Claude Code sessions run `{hook}`.{warning}")


def _program() -> str:
    """The bare name suits a settings file that is shared, but only a full path works off the PATH."""
    if shutil.which("evolvelint"):
        return "evolvelint"
    script = os.path.join(os.path.dirname(sys.executable), "evolvelint")
    return shlex.quote(script) if os.path.exists(script) else f"{shlex.quote(sys.executable)} -P -m evolvelint"


def _config_text(hosts: Sequence[str], known: Sequence[str]) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.comments import CommentedMap

    defaults = Config()
    settings = {
        "version": (CONFIG_VERSION, "The format of this file."),
        "hosts": (list(hosts), f"Hosts to judge for: {', '.join(known)}. Empty: detect them."),
        "select": ([], "Rule ids or globs to run. Empty: all that fit. `evolvelint rules` lists them."),
        "ignore": ([], "Rule ids or globs not to run."),
        "exclude": ([], "Paths to leave alone, written as in .gitignore."),
        "max_auto_level": (defaults.max_auto_level, "The highest safety level applied without asking: 0 or 1."),
        "levels": ({}, "The least level that a rule's fixes need, such as {temp-stale: 2}."),
        "rules": ({}, "Severities and options, such as {temp-stale: {severity: info, max_age_days: 14}}."),
        "reflection": (
            {"actions": [DEFAULT], "dry_run": False},
            "What `evolvelint hook` asks about first. Add patterns such as 'shell:git push*' or 'file_delete:data/*'.",
        ),
        "keep_runs": (defaults.keep_runs, "How many runs the journal keeps for undo."),
    }
    document = CommentedMap({key: value for key, (value, _) in settings.items()})
    for key, (_, comment) in settings.items():
        document.yaml_set_comment_before_after_key(key, before=comment if key == "version" else f"\n{comment}")
    stream = io.StringIO()
    YAML().dump(document, stream)
    return stream.getvalue()
