"""`evolvelint hook`."""

from __future__ import annotations

import argparse
import json
import os
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from evolvelint import portable
from evolvelint.cli.arguments import registry_from, request_from
from evolvelint.cli.hook_shortcut import DEFAULT_CALLER
from evolvelint.engine import discovery, session, workspace
from evolvelint.engine.registry import Registry
from evolvelint.hosts.hooks import Call, HookProtocol, Verdict, protocol_of
from evolvelint.model import UsageError
from evolvelint.reports import wording
from evolvelint.search import active
from evolvelint.subjects.autopilot import prompt
from evolvelint.write_guard import answers


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--from",
        dest="caller",
        metavar="HOST",
        default=DEFAULT_CALLER,
        help="the host that calls (default: %(default)s)",
    )
    add("--no-reflect", action="store_true", help="never ask; a write with a new error is still denied")
    add("--learned", metavar="DIR", help="add the rules in DIR/learned.json to each prompt")
    add("--recall", action="store_true", help="add the notes that bear on each prompt")


def execute(arguments: argparse.Namespace) -> int:
    """Always 0, because hosts take 2 for a refusal. The error boundary keeps failures silent."""
    if sys.stdin.isatty():
        print("evolvelint hook reads a tool call on standard input; set it up with: evolvelint init --hook")
        return 0
    try:
        fields = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return 0
    # A plugin that prints would spoil the answer.
    with redirect_stdout(sys.stderr):
        reply = _reply(fields, arguments) if isinstance(fields, dict) else None
    if reply:
        print(json.dumps(reply))
    return 0


def _reply(fields: dict[str, object], arguments: argparse.Namespace) -> object:
    registry, trouble = _registry(arguments)
    if not (hooks := protocol_of(registry.host(arguments.caller))):
        raise UsageError(f"the host '{arguments.caller}' has no hooks")
    protocol = hooks(os.environ)
    if not (call := protocol.read(fields)):
        return None
    if call.moment == "prompt":
        text = "\n\n".join(filter(None, _for_prompt(call, arguments, protocol, registry)))
        return protocol.reply(call, Verdict("context", text)) if text else None
    setup = answers.Setup(
        protocol, registry, partial(request_from, arguments, lenient=True), arguments.config, not arguments.no_reflect
    )
    verdict = answers.answer(call, setup)
    trouble = trouble or next((f"plugin {it.plugin}: {it.message}" for it in registry.plugins.crashes), "")
    if not verdict and trouble and call.moment == "before":
        verdict = Verdict("remark", wording.inert(f"evolvelint's guard runs without {trouble}"))
    return verdict and protocol.reply(call, verdict)


def _registry(arguments: argparse.Namespace) -> tuple[Registry, str]:
    """A plugin that is missing must not take the built-in checks with it."""
    try:
        return registry_from(arguments), ""
    except UsageError as error:
        return Registry(autoload=not arguments.no_plugins), str(error)


def _for_prompt(call: Call, arguments: argparse.Namespace, protocol: HookProtocol, registry: Registry) -> list[str]:
    """The texts to add to a prompt."""
    texts = []
    if arguments.learned:
        folder = workspace.Workspace(Path(call.project or call.cwd, portable.expanduser(arguments.learned)))
        texts.append(prompt.rules_for_prompt(folder, (arguments.now or datetime.now()).astimezone(UTC)))
    if arguments.recall and call.is_private:
        request = request_from(arguments, lenient=True)
        finder = discovery.Discovery(registry, request.environ if request.home else {})
        folder = finder.open(Path(call.project)) if call.project else finder.locate([call.cwd])[0]
        opened = session.Session(folder, request, registry)
        host = opened.workspace._host(arguments.caller)
        outside = host.memory_folders() if protocol.loads_memory_folders(host) else ()
        texts.append(active.notes_for(opened, call.prompt, arguments.caller, outside))
    return texts
