"""Putting tool calls to `evolvelint hook`."""

import contextlib
import io
import json
from unittest import mock

from support import run

from evolvelint.cli.main import main

NOTES = "# Memory\n\n" + "".join(f"- Supplier {n} ships crate{n} from dock{n} on weekday{n}.\n" for n in range(30))
SKILL = "---\nname: deploy\ndescription: Ships the site.\nauthor: North\n---\n\n# Deploy\n\nRun the script.\n"
BROKEN = SKILL.replace("North", "Team: North")


def patch(*sections):
    return "\n".join(["*** Begin Patch", *sections, "*** End Patch\n"])


def updating(path, old, new):
    """A section of a patch that replaces whole lines."""
    lines = [f"-{line}" for line in old.split("\n")] + [f"+{line}" for line in new.split("\n")]
    return "\n".join([f"*** Update File: {path}", "@@", *lines])


def call(root, tool, event="PreToolUse", response=None, **given):
    fields = {"session_id": "s", "cwd": str(root), "hook_event_name": event, "tool_name": tool, "tool_input": given}
    return json.dumps(fields | ({"tool_response": response} if response else {}))


def installed(stdin, *flags):
    """The answer of the installed command, or None."""
    done = run("hook", *flags, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def in_process(stdin, *flags):
    """The same, without a process. With --verbose a failure cannot pass for silence."""
    out, err = io.StringIO(), io.StringIO()
    stream = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with mock.patch("sys.stdin", stream), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main(["hook", "--verbose", *flags])
    assert (code, err.getvalue()) == (0, "")
    return json.loads(out.getvalue()) if out.getvalue() else None


def decision(answer):
    return answer and answer["hookSpecificOutput"].get("permissionDecision")


def reason(answer):
    return answer["hookSpecificOutput"]["permissionDecisionReason"]
