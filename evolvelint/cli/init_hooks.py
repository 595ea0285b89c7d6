"""The hooks that `evolvelint init` sets up in a host, or takes off."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable

from evolvelint.cli.hook_shortcut import DEFAULT_CALLER
from evolvelint.engine.session import Session
from evolvelint.hosts.hooks import Hook, HookCommand, Step, protocol_of
from evolvelint.model import Skip, UsageError
from evolvelint.search import hits

GUARD = Hook("guard", "the write guard", ("before", "after"))
LEARNED = Hook("learned", "the learned rules", ("prompt",), "--learned")
RECALL = Hook("recall", "active recall", ("prompt",), "--recall")

_HOST_SECONDS = 600


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--hook", action="store_true", help="set up the write guard in the host that works here")
    add("--learned", metavar="DIR", help="have the host add the rules in DIR/learned.json to each prompt")
    add("--recall", action="store_true", help="have the host add the notes that bear on each prompt")
    add("--remove", action="store_true", help="take the named hooks off again")


def wanted(arguments: argparse.Namespace) -> dict[Hook, list[list[str]]]:
    """Each hook that the command line names, with the options of its own command."""
    hooks: dict[Hook, list[list[str]]] = {}
    if arguments.hook:
        hooks[GUARD] = [["-p", name] for name in arguments.plugin] + [["--no-plugins"]] * arguments.no_plugins
    if arguments.learned:
        if not arguments.remove and not os.path.isdir(arguments.learned):
            raise UsageError(f"no such folder: '{arguments.learned}'")
        hooks[LEARNED] = [[LEARNED.flag, os.path.abspath(arguments.learned)]]
    if arguments.recall:
        hooks[RECALL] = [[RECALL.flag]]
    return hooks


def steps(session: Session, names: Iterable[str], arguments: argparse.Namespace) -> list[Step]:
    """One for each of the named hosts. That of a host which cannot be served has only a note."""
    hooks = wanted(arguments)
    done: list[Step] = []
    skipped: list[Step] = []
    for name in names:
        host = session.workspace._host(name)
        if not host or not (protocol_class := protocol_of(host)):
            skipped.append(Step("", "", None, f"{host.title if host else name} has no hooks that evolvelint can use"))
            continue
        protocol = protocol_class(host.environ)
        words = [*_program(), "hook", *(["--from", name] if name != DEFAULT_CALLER else [])]
        commands = [HookCommand(hook, words, options) for hook, options in hooks.items()]
        try:
            done.append(protocol.take_off(host, list(hooks)) if arguments.remove else protocol.set_up(host, commands))
        except Skip as reason:
            skipped.append(Step("", "", None, f"{host.title} was left as it is: {reason}"))
    if done and RECALL in hooks and not arguments.remove:
        # The first prompt is then not the one that waits for the index.
        hits.prepare(session)
    return done + skipped


def require_one(steps: Iterable[Step]) -> None:
    """A host that cannot be served is an error only if no other can."""
    planned = list(steps)
    if not any(step.what for step in planned):
        raise UsageError("; ".join(dict.fromkeys(step.note for step in planned)))


def run_commands(step: Step) -> str | None:
    """Run the host's own commands, and say how one failed."""
    for words in step.commands:
        name = " ".join([os.path.basename(words[0]), *words[1:3]])
        try:
            done = subprocess.run(
                words, env=step.environ, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_HOST_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"`{name}` did not finish in {_HOST_SECONDS} seconds"
        except OSError as error:
            return f"`{name}` could not be started: {error.strerror}"
        if done.returncode:
            said = (done.stderr.strip() or done.stdout).decode(errors="replace")
            return f"`{name}` failed: {' '.join(said.split())[-500:]}"
    return None


def _program() -> list[str]:
    """The bare name suits a settings file that is shared, but only a full path works off the PATH."""
    if shutil.which("evolvelint"):
        return ["evolvelint"]
    script = os.path.join(os.path.dirname(sys.executable), "evolvelint")
    return [script] if os.path.exists(script) else [sys.executable, "-P", "-m", "evolvelint"]
