"""Nothing that we write makes a host skip the agent's first run."""

from __future__ import annotations

from collections.abc import Sequence

from evolvelint.engine.session import Session


class FirstRun:
    def __init__(self, session: Session) -> None:
        self._hosts = session.workspace._targeted_hosts()

    def objection(self, paths: Sequence[str]) -> str | None:
        """Why one of these files must not be written yet."""
        for host in self._hosts:
            if path := next(filter(host.ends_first_run, paths), None):
                return f"writing {path} would make {host.title} skip the agent's first run; talk to the agent first"
        return None
