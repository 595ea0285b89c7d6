"""`evolvelint init`: the config file, the agent skill and the hooks."""

from __future__ import annotations

import argparse
import io
import shutil
from collections.abc import Sequence
from importlib.resources import files

from evolvelint import portable, runner
from evolvelint.cli import init_hooks
from evolvelint.cli.arguments import plain_format, sessions_from
from evolvelint.cli.console import emit
from evolvelint.cli.hook_shortcut import DEFAULT_CALLER
from evolvelint.engine.config import CONFIG_NAME, CONFIG_VERSION, Config, configs_above
from evolvelint.engine.session import Session
from evolvelint.fixing import system
from evolvelint.formats.english import either, listed
from evolvelint.hosts.hooks import Step, protocol_of
from evolvelint.model import Create, UsageError
from evolvelint.reports import config_schema
from evolvelint.reports.json_report import SCHEMA_VERSION, dumps, plain
from evolvelint.reports.wording import command, inert, shown_path
from evolvelint.write_guard.reflection import DEFAULT


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="the workspace (default: .)")
    add("--skill", action="store_true", help='install the skill that runs a pass on "execute evolution"')
    init_hooks.configure(parser)


def execute(arguments: argparse.Namespace) -> int:
    system.require_unix()
    as_json = plain_format(arguments) == "json"
    if arguments.remove and (arguments.skill or not init_hooks.wanted(arguments)):
        raise UsageError("--remove takes off the hooks that are named with it, as in: evolvelint init --hook --remove")
    # Everything is planned first, so that a refusal leaves nothing half set up.
    plans = _plans(sessions_from(arguments, [arguments.path]), arguments)
    lines, written, run_id, code = [], [], None, 0
    for session, steps in plans:
        pending = [step for step in steps if step.operation]
        if operations := [step.operation for step in steps if step.operation]:
            verb = "took off" if arguments.remove else "set up"
            summary = f"{verb} {listed(dict.fromkeys(step.what for step in pending))}"
            result = runner.write_files(session, "init", summary, operations)
            if result.fixes[0].status != "applied":
                lines.append(f"Nothing written: {result.fixes[0].reason}")
                code = 3
                continue
            run_id = result.run_id
            written += [shown_path(session.label, step.path) for step in pending]
            lines += [f"Wrote {shown_path(session.label, step.path)}. {step.note}".strip() for step in pending]
            lines.append(f"Take it back with: {command(result, 'undo')}")
        for step in (step for step in steps if not step.operation and not step.commands):
            place = shown_path(session.label, step.path) if step.path and step.path[0] != "/" else step.path
            lines.append(f"{place} {step.note}".strip())
    # The agents of one installation share its commands.
    for step in {str(step.commands): step for _, steps in plans for step in steps if step.commands}.values():
        failure = init_hooks.run_commands(step)
        lines.append(failure or step.note)
        code = 3 if failure else code
    if as_json:
        report = {"schema_version": SCHEMA_VERSION, "run_id": run_id, "written": written, "messages": lines}
        emit(dumps(plain(report)), arguments.output)
    else:
        emit("".join(f"{inert(line)}\n" for line in lines), arguments.output)
    return code


def _plans(sessions: Sequence[Session], arguments: argparse.Namespace) -> list[tuple[Session, list[Step]]]:
    if not arguments.skill and not init_hooks.wanted(arguments):
        return [(session, _config(session, arguments.host)) for session in sessions]
    hosts = {session: _hosts_in_use(session) for session in sessions}
    hooks: dict[Session, list[Step]] = {}
    if init_hooks.wanted(arguments):
        found = (session.registry.host(name) for session, names in hosts.items() for name in names)
        if not any(host and protocol_of(host) for host in found) and not sessions[0].workspace.hosts_named:
            hosts[sessions[0]] = [DEFAULT_CALLER]
        hooks = {session: init_hooks.steps(session, names, arguments) for session, names in hosts.items()}
        init_hooks.require_one(step for steps in hooks.values() for step in steps)
    # A folder such as the home holds several workspaces, and some, such as a memory folder, take no skill.
    served = [session for session in sessions if hosts[session]] or sessions
    roots = {session: _skill_roots(session, hosts[session]) if arguments.skill else [] for session in served}
    return [(it, [*(_skill(it, hosts[it], root) for root in roots[it]), *hooks.get(it, ())]) for it in served]


def _config(session: Session, hosts: Sequence[str]) -> list[Step]:
    workspace, what = session.workspace, "the config file"
    if workspace.exists(CONFIG_NAME):
        return [Step(what, CONFIG_NAME, None, "already exists, and was left as it is.")]
    if workspace._found_from_above and (above := next(configs_above(workspace.root), None)):
        return [Step(what, "", None, f"{portable.relpath(above)} already holds for {session.label}.")]
    steps = [Step(what, CONFIG_NAME, Create(CONFIG_NAME, _config_text(hosts, session.registry.host_names)))]
    # A copy beside the config works in every clone, offline, and knows the team's plugins.
    if not workspace.exists(name := config_schema.SCHEMA_NAME):
        note = "Editors complete and check the config with it."
        steps.append(Step("its schema", name, Create(name, config_schema.schema_text(session.registry)), note))
    return steps


def _hosts_in_use(session: Session) -> list[str]:
    workspace, registry = session.workspace, session.registry
    names = set(workspace.hosts)
    if not workspace.hosts_named:
        # A collection's skills are judged for several hosts, but none of those runs in it.
        own = [kind for name, kind in registry.kinds.items() if name in workspace.kinds and name != "collection"]
        names -= {name for kind in registry.kinds.values() for name in kind.hosts}
        names |= {name for kind in own if "memory-folder" not in kind.traits for name in kind.hosts}
    return [name for name in registry.host_names if name in names]


def _skill_roots(session: Session, names: Sequence[str]) -> list[str]:
    registry = session.registry
    known = {name: host for name in registry.host_names if (host := registry.host(name)) and host.skill_roots}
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


def _skill(session: Session, names: Sequence[str], root: str) -> Step:
    workspace, path = session.workspace, f"{root}/evolvelint/SKILL.md"
    text = files("evolvelint").joinpath("data/skill/SKILL.md").read_text(encoding="utf-8")
    if not workspace.exists(path):
        readers = (host for name in names if (host := session.registry.host(name)) and root in host.skill_roots)
        notes = ['Say "execute evolution" to your agent.', *(host.advice.get("skill-start") for host in readers)]
        if not shutil.which("evolvelint"):
            notes.append("First put evolvelint on the agent's PATH; it is not on yours.")
        return Step("the agent skill", path, Create(path, text), " ".join(filter(None, notes)))
    if workspace.read(path).text.replace("\r\n", "\n") == text:
        return Step("the agent skill", path, None, "is already installed.")
    return Step("the agent skill", path, None, "differs from this version's and was left; move it away to reinstall.")


def _config_text(hosts: Sequence[str], known: Sequence[str]) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.comments import CommentedMap

    defaults = Config()
    document = CommentedMap(
        version=CONFIG_VERSION,
        hosts=list(hosts),
        select=[],
        ignore=[],
        exclude=[],
        max_auto_level=defaults.max_auto_level,
        levels={},
        rules={},
        reflection={"actions": [DEFAULT], "dry_run": False},
        keep_runs=defaults.keep_runs,
        baseline=None,
        plugins=[],
        workspaces=[],
        overrides=[],
    )
    comments = config_schema.MEANINGS | {"hosts": f"Hosts to judge for: {', '.join(known)}. Empty: detect them."}
    for key in document:
        document.yaml_set_comment_before_after_key(key, before=f"\n{comments[key]}")
    stream = io.StringIO()
    YAML().dump(document, stream)
    schema = config_schema.SCHEMA_NAME
    return (
        f"# yaml-language-server: $schema=./{schema}\n"
        f"# After an upgrade or a new plugin: evolvelint rules --schema --output {schema}\n{stream.getvalue()}"
    )
