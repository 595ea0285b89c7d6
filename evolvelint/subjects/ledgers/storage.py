"""Whether a tree's files may be written directly: not as the mirror of a remote store, nor beside a daemon."""

from __future__ import annotations

from collections.abc import Mapping

from evolvelint.subjects.ledgers.layout import assignments
from evolvelint.subjects.ledgers.tree import Ledgers

_ENV_FILES = (".env.local", ".mind-data/.env.local")
_VARIABLES = ("STORAGE_BACKEND", "ENVIRONMENT_ID")
_LOCAL = "local"


def objection(ledgers: Ledgers, environ: Mapping[str, str]) -> str | None:
    """Why no ledger may be written, if there is a reason. It quotes nothing from an env file."""
    # The framework's processes need not share our environment, so any one source is enough.
    for source in (environ, *(assignments(ledgers.workspace.read(path)) for path in _ENV_FILES)):
        backend, environment = (source.get(key, "").partition("#")[0].strip(" \"'") for key in _VARIABLES)
        if backend.lower() not in ("", _LOCAL):
            return "STORAGE_BACKEND selects a remote storage backend, which could revert a local edit"
        if environment and not _is_local(ledgers, environment, unregistered=bool(backend)):
            return "ENVIRONMENT_ID may select a remote storage backend, which could revert a local edit"
    port = environ.get("RT_PORT_FILE") or f"{environ.get('RT_DIR') or 'mind_api/state'}/daemon.port"
    if not ledgers.allow_daemon and ledgers.workspace.exists(port := ledgers.workspace.relative(port)):
        return (
            f"the daemon's port file {port} exists, and a direct write bypasses its checks; "
            "stop the daemon, or set -o ledger-schema.allow_daemon=true"
        )
    return None


def _is_local(ledgers: Ledgers, environment: str, *, unregistered: bool) -> bool:
    backend = ledgers.tree(f"core/config/environments/{environment}.yaml").root.text("backend")
    return backend.lower() == _LOCAL if backend else unregistered
