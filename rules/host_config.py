"""The host's own config."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint import Finding, rule
from evolvelint.subjects.core.config import OpenClawConfig


@rule("host-config", severity="error")
def host_config(openclaw_config: OpenClawConfig) -> Iterator[Finding]:
    """OpenClaw can load its openclaw.json, and no setting there is one that it lists as dangerous.

    The file is the live config if that names this workspace, or else the one in the workspace or its parent. It is
    JSON5. If it does not parse, or an `$include` is missing, circular, outside the config's folder, deeper than
    `include_depth` or over `include_file_bytes`, the gateway does not start. Nor does it with a size limit that
    is not a number.

    A dangerous setting is a warning. No setting is required, and the schema is OpenClaw's to check, with
    `openclaw doctor`. A finding names keys and never shows a value.
    """
    for problem in openclaw_config.problems:
        yield Finding(
            problem.span,
            f"OpenClaw cannot start with this config: {problem.message}",
            hosts=["openclaw"],
            data={"cause": problem.cause},
            proposal="correct the file, then run `openclaw doctor`",
        )
    for danger in openclaw_config.dangers:
        yield Finding(
            danger.span,
            f"OpenClaw lists `{danger.setting}` as dangerous: as set here, it {danger.effect}",
            severity="warning",
            subject=danger.setting,
            hosts=["openclaw"],
            data={"cause": "dangerous"},
            proposal="remove the setting unless you rely on it",
        )
