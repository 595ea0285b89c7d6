"""Core files, the host's config, temp files and credentials."""

from evolvelint.engine.declarations import Family
from evolvelint.engine.workspace import Workspace, contains

TEMP_FOLDERS = ("temp", "tmp")


def _asks_about_core_files(workspace: Workspace) -> bool:
    """False where the user named only skills and notes, which no host puts before the agent."""
    if workspace.scope is None or not workspace.hosts:
        return bool(workspace.hosts)
    names = (path.rpartition("/")[2] for path in workspace.scope)
    return not all(name == "SKILL.md" or (name[:4].isdigit() and name.endswith(".md")) for name in names)


def _asks_about_config(workspace: Workspace) -> bool:
    if workspace.scope is not None and all(path.endswith(".md") for path in workspace.scope):
        return False
    if workspace._shares_config and "openclaw.json" not in workspace.entries():
        return False
    return "openclaw" in workspace.kinds or (
        "openclaw.json" in workspace.entries() and ("openclaw" in workspace.hosts or not workspace.hosts_named)
    )


def _asks_about_temp(workspace: Workspace) -> bool:
    folders = [name for name in TEMP_FOLDERS if workspace.entries().get(name) == "folder"]
    return "openclaw" in workspace.kinds and any(
        contains(folder, path) for folder in folders for path in workspace.scope or folders
    )


FAMILIES = (
    Family(
        "core_files",
        ["core-file-missing", "core-file-unreadable", "core-file-truncated", "core-file-unread"],
        _asks_about_core_files,
    ),
    Family("host_config", ["host-config"], _asks_about_config),
    Family("temp_files", ["temp-stale"], _asks_about_temp),
    Family("secrets", ["secret-exposed"], lambda workspace: bool(workspace.hosts)),
)
FIXTURES = {
    "files": ("core_file",),
    "config": ("openclaw_config",),
    "temp": ("temp_folder",),
    "credentials": ("credentials",),
}
