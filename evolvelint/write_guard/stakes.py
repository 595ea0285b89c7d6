"""What an effect would cost the agent, as a clause for the question that is put to its owner."""

from __future__ import annotations

import os
from collections.abc import Callable

from evolvelint import portable
from evolvelint.engine import config_file
from evolvelint.engine.config import CONFIG_NAME
from evolvelint.formats.document import Document
from evolvelint.hosts.hooks import HookProtocol
from evolvelint.model import UsageError
from evolvelint.subjects.memory.upkeep import loss as lost_text
from evolvelint.write_guard.effects import Effect, below, text_of
from evolvelint.write_guard.roles import Roles

# The keys that cannot keep the hook from seeing or asking. Every other key is guarded, a new one too.
_HARMLESS_KEYS = ("max_auto_level", "keep_runs", "source", "trusted", "folder")
_FILES_SEARCHED = 12


def deletion(effect: Effect, roles: Roles) -> str | None:
    """Moving a note to another place in memory deletes nothing; the host reads MEMORY.md under one name only."""
    role = roles.of(effect.path)
    if not role:
        return None
    if effect.destination is None:
        return f"deletes the {role} file"
    stays = role != "core" and not effect.path.endswith("/MEMORY.md") and roles.of(effect.destination)
    return None if stays else f"moves away the {role} file"


def loss(effect: Effect, roles: Roles, template: Callable[[str], str]) -> str | None:
    """Judged against the file on disk, so it needs no git. The lines of the host's template are no loss."""
    if not os.path.isfile(effect.path) or not (role := roles.behind(effect.path)):
        return None
    old, new = text_of(effect.path), effect.content()
    if old is not None and not old.strip():
        return None
    if old is None or new is None:
        return f"replaces, with content that cannot be compared beforehand, the {role} file"
    if not new.strip():
        return f"empties the {role} file"
    lost = lost_text.text_loss(old, new)
    if lost and (given := template(effect.path)):
        lost = lost.without_copies_in(given)
    for other in _files_it_may_have_moved_to(effect.path, new, roles) if lost and role != "ledger" else ():
        lost = lost and lost.without_copies_in(text_of(other) or "")
    if not lost or not lost.is_serious():
        return None
    return f"drops {len(lost.lines):,} of the {lost.total:,} lines in the {role} file"


def weakens_guard(effect: Effect, protocol: HookProtocol) -> str | None:
    """The agent can write the guard's own settings, so changing them is its owner's call."""
    path = effect.path
    if os.path.basename(path) == CONFIG_NAME and _guard_settings(text_of(path)) != _guard_settings(_text_after(effect)):
        return "changes what the guard checks or asks, in"
    if protocol.is_settings_file(path) and protocol.weakens_hooks(path, text_of(path) or "", _text_after(effect) or ""):
        return "changes or switches off the guard's hook, in"
    return None


def _text_after(effect: Effect) -> str | None:
    if effect.kind == "append":
        added = effect.content()
        return None if added is None else (text_of(effect.path) or "") + added
    return "" if effect.kind == "delete" else effect.content()


def _guard_settings(text: str | None) -> object:
    """The settings that the guard depends on. A config that does not load would silence it altogether."""
    try:
        config = config_file.load_config(Document(CONFIG_NAME, (text or "").encode(errors="replace")))
    except UsageError:
        return None
    return [value for key, value in config._asdict().items() if key not in _HARMLESS_KEYS]


def _files_it_may_have_moved_to(path: str, new: str, roles: Roles) -> list[str]:
    """Where an agent that is tidying has put the text: a note that `new` points to, or the archive. Newest first."""
    folder = os.path.dirname(path)
    notes = portable.join(folder, "memory")
    entries = [
        entry
        for entry in below(notes if os.path.isdir(notes) else folder)
        if entry.name.endswith(".md") and entry.is_file(follow_symlinks=False)
        if entry.name.removesuffix(".md") in new or "/archive/" in entry.path[len(folder) :]
    ]
    entries.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
    newest = (entry.path for entry in entries[:_FILES_SEARCHED])
    return [other for other in newest if not os.path.samefile(other, path) and roles.of(other) == "memory"]
