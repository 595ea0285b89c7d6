"""The rule host-config, which judges openclaw.json."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evolvelint.engine.declarations import fixture, rule
from evolvelint.engine.workspace import Workspace
from evolvelint.hosts.base import Host
from evolvelint.hosts.openclaw.config import NAME, Problem
from evolvelint.hosts.openclaw.dangers import Danger, dangers, unusable_limits
from evolvelint.hosts.openclaw.host import OpenClaw
from evolvelint.hosts.openclaw.roster import nearby_config
from evolvelint.model import Finding


class OpenClawConfig(NamedTuple):
    """What keeps OpenClaw from loading its config, and the dangerous settings in it. Neither holds a value from it."""

    problems: Sequence[Problem]
    dangers: Sequence[Danger]


@fixture
def openclaw_config(workspace: Workspace, hosts: Sequence[Host], environ: Mapping[str, str]) -> OpenClawConfig:
    """The faults of the openclaw.json that governs this workspace; none if there is no such file."""
    host = _targeted(hosts) or OpenClaw(workspace, {}, environ)
    config = host.config
    # The config of a state folder has its faults even if it does not name this workspace.
    if not config.paths and (nearby := nearby_config(workspace, environ)):
        config = host.read_config(workspace, nearby)
    if workspace._shares_config and NAME not in config.paths:
        return OpenClawConfig([], [])
    problems = [*config.problems, *unusable_limits(config, workspace)]
    return OpenClawConfig(problems, list(dangers(config, workspace)))


@rule("host-config", severity="error")
def host_config(openclaw_config: OpenClawConfig, hosts: Sequence[Host]) -> Iterator[Finding]:
    """OpenClaw can load its openclaw.json, and no setting there is one that it lists as dangerous.

    The file is the live config if that names this workspace, or else the one in the workspace or its parent. It is
    JSON5. If it does not parse, or an `$include` is missing, circular, outside the config's folder, deeper than
    `include_depth` or over `include_file_bytes`, the gateway does not start. Nor does it with a size limit that
    is not a number.

    A dangerous setting is a warning. No setting is required, and the schema is OpenClaw's to check, with
    `openclaw doctor`. A finding names keys and never shows a value.
    """
    host = _targeted(hosts) or OpenClaw
    for problem in openclaw_config.problems:
        yield Finding(
            problem.span,
            f"{host.title} cannot start with this config: {problem.message}",
            hosts=[host.name],
            data={"cause": problem.cause},
            proposal="correct the file, then run `openclaw doctor`",
        )
    for danger in openclaw_config.dangers:
        yield Finding(
            danger.span,
            f"{host.title} lists `{danger.setting}` as dangerous: as set here, it {danger.effect}",
            severity="warning",
            subject=danger.setting,
            hosts=[host.name],
            data={"cause": "dangerous"},
            proposal="remove the setting unless you rely on it",
        )


def _targeted(hosts: Sequence[Host]) -> OpenClaw | None:
    return next((host for host in hosts if isinstance(host, OpenClaw)), None)
