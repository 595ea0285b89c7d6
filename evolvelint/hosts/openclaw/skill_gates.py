"""Why a sound skill is not offered to an OpenClaw agent: the config switches it off, or it lacks what it requires."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evolvelint import portable
from evolvelint.engine.workspace import Workspace
from evolvelint.formats.document import Document
from evolvelint.hosts.answers import SkillLoss
from evolvelint.hosts.openclaw.config import setting, texts
from evolvelint.hosts.openclaw.skill_parser import parse_fields, read_manifest
from evolvelint.hosts.skill_files import once

if TYPE_CHECKING:
    from evolvelint.hosts.openclaw.host import OpenClaw

_ON_BY_DEFAULT = ("browser.enabled", "browser.evaluateEnabled")
# OpenClaw adds these to whatever PATH it is started with.
_SYSTEM_FOLDERS = ("/usr/bin", "/bin", "/usr/local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin")
_HOME_FOLDERS = (".local/bin", ".linuxbrew/bin", ".npm-global/bin", ".local/share/pnpm", ".bun/bin", ".yarn/bin")


def switched_off(host: OpenClaw, name: str, document: Document, *, bundled: bool = False) -> str | None:
    """How the config keeps a skill from this agent, if it does."""
    allowed = host.agent.get("skills", setting(host.settings, "agents", "defaults", "skills"))
    if isinstance(allowed, list) and name not in texts(allowed):
        return "the agent's list of skills in openclaw.json leaves it out"
    if not setting(host.settings, "skills"):
        return None
    key = str(_manifest(document).get("skillKey") or name)
    if setting(host.settings, "skills", "entries", key, "enabled") is False:
        return "openclaw.json disables it"
    allowed = texts(setting(host.settings, "skills", "allowBundled"))
    return "`skills.allowBundled` leaves it out" if bundled and allowed and not {name, key} & set(allowed) else None


def unmet_need(host: OpenClaw, name: str, document: Document) -> str | None:
    """What a skill requires and this machine lacks. Judged alone, a folder is taken to have it all."""
    if not host.environ or not (manifest := _manifest(document)):
        return None
    if (systems := texts(manifest.get("os"))) and sys.platform not in systems:
        return "another operating system"
    if manifest.get("always") is True:
        return None
    needs = {kind: texts(setting(manifest, "requires", kind)) for kind in ("bins", "anyBins", "env", "config")}
    entry = setting(host.settings, "skills", "entries", str(manifest.get("skillKey") or name))
    if not all(_has_program(host, program) for program in needs["bins"]):
        return "a program that is not on the PATH"
    if needs["anyBins"] and not any(_has_program(host, program) for program in needs["anyBins"]):
        return "a program that is not on the PATH"
    for variable in needs["env"]:
        has_key = variable == manifest.get("primaryEnv") and setting(entry, "apiKey")
        if not (has_key or setting(entry, "env", variable) or variable in _variables(host)):
            return "a variable that is not set"
    for path in needs["config"]:
        value = setting(host.settings, *path.split("."))
        if not (path in _ON_BY_DEFAULT if value is None else value or isinstance(value, dict | list)):
            return "a setting that is off"
    return None


def _manifest(document: Document) -> Mapping[str, Any]:
    if "metadata" not in document.text or isinstance(fields := parse_fields(document), SkillLoss):
        return {}
    return read_manifest(fields.text("metadata")) or {}


def _has_program(host: OpenClaw, program: str) -> bool:
    endings = ["", *host.environ.get("PATHEXT", ".EXE;.CMD;.BAT;.COM").split(";")] if portable.IS_WINDOWS else [""]
    home = portable.home_in(host.environ)
    added = [*_SYSTEM_FOLDERS, *(f"{home}/{it}" for it in _HOME_FOLDERS if home)]
    folders = filter(None, [*host.environ.get("PATH", "").split(os.pathsep), *added])
    paths = (f"{folder}/{program}{ending}" for folder in folders for ending in endings)
    return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)


@once
def _variables(host: OpenClaw) -> set[str]:
    """The names that have a value in the environment, the config or the state folder's .env."""
    tables = (host.environ, setting(host.settings, "env"), setting(host.settings, "env", "vars"))
    names = {name for table in tables if isinstance(table, Mapping) for name, value in table.items() if value}
    dotenv = Workspace(Path(host.state)).read(".env").text if host.state else ""
    return names | set(re.findall(r"""(?m)^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*["']?[^\s"']""", dotenv))
