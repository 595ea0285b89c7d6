"""The hooks in the frontmatter of a skill, a command or a subagent, which follow the rules of those in settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from evolvelint.formats.data_file import DataError, DataFile, KeyPath, Place
from evolvelint.hosts.base import Host
from evolvelint.hosts.claude_code.hook_dialect import DIALECT
from evolvelint.hosts.claude_code.skills import parse_frontmatter
from evolvelint.hosts.claude_code.sources import Source
from evolvelint.hosts.configs.files import ConfigFile
from evolvelint.hosts.configs.hooks import count_hooks, judge_hooks
from evolvelint.hosts.configs.scripts import Folders
from evolvelint.hosts.configs.shapes import items, members, value_at


class _Fields(DataFile):
    """The values are the host's. Places are known only where the frontmatter is valid YAML too."""

    def _read(self) -> DataError | None:
        table = value_at(dict(parse_frontmatter(self._document)[0]), "hooks")
        # Other tools keep shell snippets under `hooks`, which were never meant for this host.
        ours = {key: it for key, it in members(table) if key in DIALECT.events or _holds_groups(it)}
        self.value = {"hooks": ours}
        return None

    def _place(self, path: KeyPath) -> Place | None:
        frontmatter = self._document.frontmatter
        root = frontmatter.tree.root if frontmatter.state == "ok" and path else None
        if not root or not (value := root.find(*path)) or not (holder := root.find(*path[:-1])):
            return None
        key = pair[0] if (pair := holder.pair(str(path[-1]))) else value
        # A block's place takes in its last line end, so only a value on one line can be replaced.
        is_replaceable = "\n" not in self._document.text[value.start : value.end] or value.kind != "scalar"
        return Place((key.start, key.end), (value.start, value.end)) if is_replaceable else None


def _holds_groups(value: object) -> bool:
    return any(value_at(it, "hooks") for it in items(value))


class FrontmatterHooks(ConfigFile):
    kind = "hook"
    reader = _Fields

    def holdings(self, value: Mapping[str, Any]) -> Iterable[tuple[int, str]]:
        yield count_hooks(value["hooks"]), "hook"


def judged(host: Host, kind: str, source: Source) -> ConfigFile:
    """A guarding hook of the wrong shape takes a whole subagent with it, and all the hooks of anything else."""
    file = FrontmatterHooks(host, source.path)
    file.refusal = f"drop this {kind}" if kind == "subagent" else f"ignore all the hooks of this {kind}"
    # Only a project's own files are known to run in this folder.
    is_projects = source.path.startswith(".claude/")
    variables = {"CLAUDE_PROJECT_DIR": ""} if is_projects else {}
    if kind == "skill" and not source.plugin:
        variables["CLAUDE_PLUGIN_ROOT"] = source.path.rpartition("/")[0]
    unset = ["CLAUDE_SKILL_DIR", *(["CLAUDE_PLUGIN_ROOT"] if kind == "subagent" else [])]
    judge_hooks(file, ("hooks",), DIALECT, Folders("" if is_projects else None, variables, unset))
    return file
