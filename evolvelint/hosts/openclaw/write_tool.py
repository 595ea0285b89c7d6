"""The installed OpenClaw's `write` tool, in one Node process. data/openclaw-write.mjs is the other end."""

from __future__ import annotations

import json
import os
import re
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from evolvelint.hosts.openclaw.installation import package_folder
from evolvelint.model import Skip

_SCRIPT = Path(__file__).parents[2] / "data" / "openclaw-write.mjs"
_MARK = b"evolvelint:"  # OpenClaw may print lines of its own
_ANSWER_SECONDS = 120


class WriteTool:
    def __init__(self, root: str, state: str, database: str, environ: Mapping[str, str]) -> None:
        self._root, self._state, self._database, self._environ = root, state, database, environ
        self._package = package_folder(root, environ)
        self._process: subprocess.Popen[bytes] | None = None
        self._failure: str | None = None
        self._has_worked = False

    @property
    def obstacle(self) -> str | None:
        """Why the tool cannot be run, and what the owner can do."""
        if not self._package:
            return "OpenClaw is not found outside the workspace; put the installed `openclaw` on PATH"
        if os.geteuid() not in (0, os.stat(self._database).st_uid):
            return "OpenClaw's state belongs to another user; run this as that user"
        if not self._node:
            return "no Node that OpenClaw runs on is found; put its `node` on PATH"
        return self._failure

    def start(self) -> None:
        if obstacle := self.obstacle:
            raise Skip(obstacle)
        if self._process is None:
            try:
                self._process = subprocess.Popen(
                    [str(self._node), _SCRIPT, str(self._package), self._root],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # it must outlive Ctrl-C, to record the rollback
                    **self._isolation(),
                )
            except OSError as error:
                raise self._failed(error.strerror) from None
            self._expect("ready")
            self._has_worked = True

    @contextmanager
    def writing(self, request: Mapping[str, Any]) -> Iterator[None]:
        """The block runs where the tool would write the file. If the file is then not written, its record goes back."""
        self.start()
        try:
            self._send(request)
            self._expect("write")
        except BaseException:
            self.close()  # its answer may still come, and would be taken for the next one
            raise
        try:
            yield
        finally:
            if self._process:
                self._finish_write()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            try:
                process.communicate(timeout=_ANSWER_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def _finish_write(self) -> None:
        try:
            with suppress(Skip):  # the record was made before the write
                self._send(True)
                self._expect("done")
        except BaseException:
            self.close()
            raise

    def _send(self, value: object) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # the missing answer tells
            self._process.stdin.write(json.dumps(value).encode() + b"\n")
            self._process.stdin.flush()

    def _expect(self, expected: str) -> None:
        assert self._process and self._process.stdout
        timer = threading.Timer(_ANSWER_SECONDS, self._process.kill)
        timer.start()
        try:
            line = next((line for line in self._process.stdout if line.startswith(_MARK)), None)
        finally:
            timer.cancel()
        answer = json.loads(line.removeprefix(_MARK)) if line else {"error": "Node ended without an answer"}
        if answer != expected:
            raise self._failed(answer["error"].partition("\n")[0] if isinstance(answer, dict) else "a wrong answer")

    def _failed(self, cause: str | None) -> Skip:
        self.close()
        reason = f"OpenClaw's write tool failed ({cause}); upgrade evolvelint, or ask the agent for the change"
        # A tool that has worked is started again, since a fix that is half made must be taken back.
        self._failure = None if self._has_worked else reason
        return Skip(reason)

    def _isolation(self) -> dict[str, Any]:
        """Nothing that the workspace can set reaches Node: no working folder, no variable and no config."""
        no_config = os.path.join(os.devnull, "openclaw.json")
        environ = {"HOME": self._state, "OPENCLAW_STATE_DIR": self._state, "OPENCLAW_CONFIG_PATH": no_config}
        owner = os.stat(self._database)
        # Files that root made in the state folder would lock OpenClaw out.
        user = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []} if owner.st_uid != os.geteuid() else {}
        return {"cwd": "/", "env": environ, **user}

    @cached_property
    def _node(self) -> str | None:
        """The first Node of a version that the package asks for: on PATH, or where OpenClaw's installers put one."""
        package = Path(str(self._package))
        beside = [str(prefix / folder) for prefix in package.parents[2:3] for folder in ("bin", "tools/node/bin")]
        try:
            wanted = str(json.loads((package / "package.json").read_bytes())["engines"]["node"])
        except (OSError, ValueError, LookupError, TypeError):
            wanted = ""
        for folder in filter(os.path.isabs, [*self._environ.get("PATH", "").split(os.pathsep), *beside]):
            places = [Path(os.path.realpath(place)) for place in (folder, os.path.join(folder, "node"))]
            if not any(place.is_relative_to(self._root) for place in places) and self._fits(places[1], wanted):
                return str(places[1])
        return None

    def _fits(self, node: Path, wanted: str) -> bool:
        try:
            said = subprocess.run([node, "--version"], capture_output=True, timeout=10, check=True, **self._isolation())
        except (OSError, subprocess.SubprocessError):
            return False
        return _is_in_range(said.stdout.decode(errors="replace"), wanted)


def _is_in_range(version: str, wanted: str) -> bool:
    """For a range such as ">=24.16.0 <25 || >=26.1.0"."""
    return any(
        all(
            (_numbers(version) >= _numbers(bound)) == (sign == ">=")
            for sign, bound in re.findall(r"(>=|<)\s*([\d.]+)", alternative)
        )
        for alternative in wanted.split("||")
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
