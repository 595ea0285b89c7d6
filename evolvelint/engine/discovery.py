"""Which workspace a path belongs to, what kind it is, and which hosts read it."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from operator import methodcaller
from pathlib import Path
from typing import TypeVar

from evolvelint import portable
from evolvelint.engine import config_layers, suggest
from evolvelint.engine.config import CONFIG_NAME
from evolvelint.engine.kinds import Kind
from evolvelint.engine.registry import Registry
from evolvelint.engine.workspace import STATE_FOLDER, Workspace
from evolvelint.model import UsageError

T = TypeVar("T")


class Discovery:
    """Asks the registered kinds. `environ` leads to the hosts' installations, and is empty to leave those out."""

    def __init__(self, registry: Registry, environ: Mapping[str, str]) -> None:
        self._registry = registry
        self._environ = environ
        self.kinds: Sequence[Kind] = [kind for kind in registry.kinds.values() if self._ask(kind, _is_well_formed)]

    def locate(self, paths: Sequence[str | os.PathLike[str]], unsaved: Container[str] = ()) -> list[Workspace]:
        """The workspaces behind the paths that the user named, each with its scope.

        `unsaved` holds the absolute paths of files that need not exist yet.
        """
        scopes: dict[Path, list[str]] = {}
        found: dict[Path, Workspace] = {}
        for named in paths:
            path = Path(portable.abspath(named)) if portable.abspath(named) in unsaved else _existing(named)
            for workspace in self._workspaces_at(path):
                found.setdefault(workspace.root, workspace)
                inside = workspace.relative(path) if path.is_relative_to(workspace.root) else ""
                scopes.setdefault(workspace.root, []).append(inside)
        for root, workspace in found.items():
            workspace.scope = None if "" in scopes[root] else tuple(dict.fromkeys(scopes[root]))
        return list(found.values())

    def locate_file(self, path: Path) -> Workspace:
        """The workspace of one file, given by its absolute path. Neither it nor its folders need exist yet."""
        workspace = self._workspaces_at(path)[0]
        workspace.scope = (workspace.relative(path),)
        return workspace

    def classify(self, workspace: Workspace, named_hosts: Sequence[str] = ()) -> None:
        """Set the workspace's kinds, traits and hosts. A named host makes an unrecognised folder its own."""
        kinds: Set[str] = self.kinds_of(workspace) | self.kinds_below(workspace)
        if named_hosts:
            # A subclass of a host reads the same kinds of workspace, whatever its name.
            classes = [self._registry.host(name) for name in named_hosts if name in self._registry.host_names]
            lineage = (base for host in classes for base in getattr(host, "__mro__", ()))
            named = workspace._named_lineage = frozenset(base.name for base in lineage if hasattr(base, "name"))
            for kind in self.kinds:
                changed = self._ask(kind, partial(_kinds_with_hosts, workspace, frozenset(kinds), named))
                kinds = kinds if changed is None else changed
        present = [kind for kind in self.kinds if kind.name in kinds]
        hosts = named_hosts or [
            *(host for kind in present for host in self._ask(kind, partial(_hosts_in, workspace, present)) or ()),
            *self._self_detecting_hosts(workspace),
        ]
        known = self._registry.host_names
        workspace._registered_kinds = self.kinds
        workspace.kinds = frozenset(kinds)
        workspace.traits = frozenset(trait for kind in present for trait in kind.traits)
        workspace.hosts = tuple(host for host in dict.fromkeys(hosts) if host in known)
        workspace.hosts_named = bool(named_hosts)

    def open(self, folder: Path) -> Workspace:
        workspace = Workspace(folder)
        workspace._role = self._roles.get(portable.realpath(folder)) if self._roles else None
        return workspace

    def kinds_of(self, folder: Workspace) -> set[str]:
        """The kinds that a folder's top level shows, or that a host's live config gives it."""
        found: set[str] = set()
        if folder._role or not self._any(lambda kind: kind.is_inside_an_item(folder)):
            for kind in self.kinds:
                if folder._role == kind.name or self._ask(kind, methodcaller("detect", folder, found)):
                    found.add(kind.name)
        if len(found) > 1:
            shown = [kind for kind in self.kinds if kind.name in found]
            for kind in shown:
                traits = {trait for other in shown if other is not kind for trait in other.traits}
                if self._ask(kind, methodcaller("gives_way", folder, traits)):
                    found.remove(kind.name)
        return found

    def kinds_below(self, folder: Workspace) -> set[str]:
        return {kind.name for kind, shows in self._answers(lambda kind: kind.detect_below(folder, self)) if shows}

    def owner_of(self, folder: Workspace) -> Workspace | None:
        """The workspace that this folder is a fixed part of, even if it holds a stray file that marks a workspace."""
        parts = {name for kind in self.kinds for name in kind.parts}
        for part in (it for it in (folder.root, *folder.root.parents) if it.name in parts):
            answers = self._answers(methodcaller("owns", part, folder.root))
            holders = {kind.name for kind, owns in answers if owns}
            if holders and holders & self.kinds_of(above := self.open(part.parent)):
                return above
        return None

    def workspaces_named_by(self, state: Workspace) -> list[Path]:
        """Where the agents of a live state folder work."""
        real = portable.realpath(state.root)
        return [Path(root) for _, folder, roots in self._installations if folder == real for root in roots]

    @cached_property
    def _installations(self) -> list[tuple[str, str, Sequence[str]]]:
        """Each one's kind of workspace, real state folder and workspaces."""
        found = self._answers(partial(_installations_of, self._environ)) if self._environ else ()
        return [(kind.name, portable.realpath(state), roots) for kind, it in found for state, roots in it.items()]

    @cached_property
    def _roles(self) -> dict[str, str]:
        roles = {state: STATE_FOLDER for _, state, _ in self._installations}
        return roles | {portable.realpath(root): kind for kind, _, roots in self._installations for root in roots}

    def _workspaces_at(self, path: Path) -> list[Workspace]:
        is_folder = path.is_dir()
        own = self.open(path if is_folder else path.parent)
        answers = (
            self._answers(lambda kind: _list_of(Workspace, kind.workspaces_in(own, self), "workspaces_in"))
            if is_folder
            else ()
        )
        held = next((workspaces for _, workspaces in answers if workspaces), [])
        if is_folder and CONFIG_NAME in own.entries():
            held = self._as_configured(own, held)
        if owner := self.owner_of(own):
            return [owner, *held]
        if held:
            return held
        if self.kinds_of(own) or CONFIG_NAME in own.entries():
            return [own]
        return [self._enclosing(own, is_folder) or own]

    def _as_configured(self, own: Workspace, held: list[Workspace]) -> list[Workspace]:
        """The workspaces in a folder, with those that its config lists and without those that it excludes."""
        listed, is_excluded = config_layers.listed_workspaces(own)
        kept = {it.root: it for it in held if it.root == own.root or not is_excluded(it.root)}
        if not listed:
            return list(kept.values())
        below = {root: self.open(root) for root in listed} | {root: it for root, it in kept.items() if root != own.root}
        for workspace in (own, *below.values()):
            inside = (root for root in below if workspace.root in root.parents)
            workspace._not_walked |= set(map(workspace.relative, inside))
            workspace._walks.clear()
            workspace._found_from_above = workspace is not own
        return [*([own] if self.kinds_of(own) or self.kinds_below(own) else []), *below.values()]

    def _enclosing(self, own: Workspace, is_folder: bool) -> Workspace | None:
        """The nearest workspace above a folder that is none itself, without leaving the repository."""
        whole_trees = {kind.name for kind in self.kinds if kind.whole_tree}
        below, is_part = own, not is_folder
        for parent in own.root.parents:
            # The home folder holds the hosts' own folders, but is not the project of everything below it.
            if ".git" in below.entries() or parent == Path(portable.expanduser("~")):
                break
            is_part = is_part or self._any(methodcaller("is_item", below))
            above = self.open(parent)
            kinds, entries = self.kinds_of(above), above.entries()
            if CONFIG_NAME in entries:
                holders = [it for it in config_layers.listed_workspaces(above)[0] if own.root.is_relative_to(it)]
                return self.open(max(holders)) if holders else above
            if kinds & whole_trees:
                return above
            if is_part and (kinds or ".git" in entries or ".evolvelint" in entries):
                return above
            below = above
        return None

    def _self_detecting_hosts(self, workspace: Workspace) -> Iterator[str]:
        """The hosts that claim a workspace by their own `detect`, with no kind."""
        for name, host in self._registry.imported_hosts().items():
            try:
                if host.detect(workspace):
                    yield name
            except Exception as error:
                self._registry.plugins.blame(self._registry.offered("host", name).plugin.name, error)

    def _any(self, question: Callable[[Kind], bool]) -> bool:
        return any(answer for _, answer in self._answers(question))

    def _answers(self, question: Callable[[Kind], T]) -> Iterator[tuple[Kind, T]]:
        return ((kind, answer) for kind in self.kinds if (answer := self._ask(kind, question)) is not None)

    def _ask(self, kind: Kind, question: Callable[[Kind], T]) -> T | None:
        """A kind that crashes gives no answer, and its plugin is blamed."""
        try:
            return question(kind)
        except Exception as error:
            self._registry.plugins.blame(self._registry.offered("kind", kind.name).plugin.name, error)
            return None


def _list_of(wanted: type[T], answer: object, source: str) -> list[T]:
    """Check a kind's answer while its plugin can still be blamed for it."""
    if isinstance(answer, Iterable) and not isinstance(answer, str):
        items = list(answer)
        if all(isinstance(item, wanted) for item in items):
            return items
    raise UsageError(f"a kind's `{source}` must give a collection of {wanted.__name__}")


def _is_well_formed(kind: Kind) -> bool:
    if not isinstance(kind.title, str):
        raise UsageError("a kind's `title` must be text")
    for field in ("hosts", "traits", "parts"):
        _list_of(str, getattr(kind, field), field)
    return True


def _kinds_with_hosts(workspace: Workspace, kinds: Set[str], named: Set[str], kind: Kind) -> Set[str]:
    return set(_list_of(str, kind.with_hosts_named(workspace, kinds, named), "with_hosts_named"))


def _hosts_in(workspace: Workspace, present: Sequence[Kind], kind: Kind) -> list[str]:
    return _list_of(str, kind.hosts_in(workspace, present), "hosts_in")


def _installations_of(environ: Mapping[str, str], kind: Kind) -> dict[str, list[str]]:
    found = dict(kind.installations(environ))
    return {os.fspath(state): [os.fspath(root) for root in roots] for state, roots in found.items()}


def _existing(named: str | os.PathLike[str]) -> Path:
    path = Path(portable.abspath(named))
    if not os.path.lexists(path):
        parent = os.path.dirname(os.fspath(named).rstrip("/"))
        siblings = [portable.join(parent, name) for name in Workspace(path.parent).entries()]
        raise UsageError(f"no such file or folder: '{named}'{suggest.did_you_mean(os.fspath(named), siblings)}")
    return path
