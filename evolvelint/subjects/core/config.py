"""openclaw.json."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evolvelint.engine.declarations import fixture
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Host
from evolvelint.hosts.openclaw.config import NAME, Problem
from evolvelint.hosts.openclaw.dangers import Danger, dangers, unusable_limits
from evolvelint.hosts.openclaw.host import OpenClaw
from evolvelint.hosts.openclaw.roster import nearby_config

__all__ = ["OpenClawConfig"]


class OpenClawConfig(NamedTuple):
    """What keeps OpenClaw from loading its config, and the dangerous settings in it. Neither holds a value from it."""

    problems: Sequence[Problem]
    dangers: Sequence[Danger]


@fixture
def openclaw_config(workspace: Workspace, hosts: Sequence[Host], environ: Mapping[str, str]) -> OpenClawConfig:
    """The faults of the openclaw.json that governs this workspace; none if there is no such file."""
    host = next((host for host in hosts if isinstance(host, OpenClaw)), None) or OpenClaw(workspace, {}, environ)
    config = host.config
    # The config of a state folder has its faults even if it does not name this workspace.
    if not config.paths and (nearby := nearby_config(workspace, environ)):
        config = host.read_config(workspace, nearby)
    if workspace._shares_config and NAME not in config.paths:
        return OpenClawConfig([], [])
    problems = [*config.problems, *unusable_limits(config, workspace)]
    return OpenClawConfig(problems, list(dangers(config, workspace)))
