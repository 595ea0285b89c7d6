"""What a folder can be recognised as."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Protocol

from evolvelint.engine.workspace import Workspace


class Finder(Protocol):
    """What a kind may ask about the folders around the one that it is shown."""

    kinds: Sequence[Kind]

    def open(self, folder: Path) -> Workspace: ...
    def kinds_of(self, folder: Workspace) -> set[str]: ...
    def kinds_below(self, folder: Workspace) -> set[str]: ...
    def owner_of(self, folder: Workspace) -> Workspace | None: ...
    def workspaces_named_by(self, state: Workspace) -> list[Path]: ...


class Kind:
    """A kind of workspace, which a folder is when its top level holds one of `marks`. Subclass it for more.

    `hosts` judge it unless the user names others. `traits` tell the built-in rules what to look for in it.
    `parts` are the subfolders that belong to it whatever they hold; with `whole_tree`, every subfolder that is
    no workspace itself does too.

    `files` gives the role of each file that such a workspace keeps for its agent: "instructions", "memory", "setup"
    for one that is deleted after use, or "settings" for one that no log may quote. A path that ends in `/` stands for
    the Markdown below it, and Markdown `marks` are instructions. `usual_place` is a pattern for the end of such a
    workspace's absolute path, by which a link into it is still understood in a copy elsewhere.
    """

    def __init__(
        self,
        name: str,
        title: str,
        *,
        marks: Sequence[str] = (),
        hosts: Sequence[str] = (),
        traits: Sequence[str] = (),
        parts: Sequence[str] = (),
        whole_tree: bool = False,
        files: Mapping[str, str] | None = None,
        usual_place: str = "",
    ) -> None:
        self.name = name
        self.title = title
        self.marks = marks
        self.hosts = hosts
        self.traits = traits
        self.parts = parts
        self.whole_tree = whole_tree
        self.files = {**{mark: "instructions" for mark in marks if mark.endswith(".md")}, **(files or {})}
        self.usual_place = usual_place

    def detect(self, folder: Workspace, found: Set[str]) -> bool:
        """Whether the folder's top level shows this kind. `found` holds the kinds before it that it shows."""
        return any(mark in folder.entries() for mark in self.marks)

    def gives_way(self, folder: Workspace, traits: Set[str]) -> bool:
        """Whether the marks that `detect` saw are better explained by the folder's other kinds, with these traits."""
        return False

    def hosts_in(self, workspace: Workspace, present: Sequence[Kind]) -> Sequence[str]:
        """The hosts that this kind brings to a workspace whose kinds are `present`."""
        return self.hosts

    def holds_memory(self, folder: str) -> bool:
        """Whether an absolute path alone shows that the agent keeps memory there, before any file marks it."""
        return False

    def with_hosts_named(self, workspace: Workspace, kinds: Set[str], named: Set[str]) -> Set[str]:
        """The workspace's kinds once the user has named hosts: this one comes and goes with its own hosts."""
        if not self.hosts:
            return kinds
        return kinds | {self.name} if not named.isdisjoint(self.hosts) else kinds - {self.name}

    def detect_below(self, workspace: Workspace, finder: Finder) -> bool:
        """As `detect`, for a kind that takes a walk to recognise. Only a folder that will be judged is asked about."""
        return False

    def is_item(self, folder: Workspace) -> bool:
        """Whether the folder is one of this kind's items, or holds them. Such a folder belongs to the project above."""
        return False

    def is_inside_an_item(self, folder: Workspace) -> bool:
        """Whether the folder's files are an item's own, and so mark no workspace."""
        return False

    def owns(self, part: Path, folder: Path) -> bool:
        """Whether `folder`, at or below `part`, belongs to a workspace of this kind that holds `part`."""
        return part.name in self.parts

    def installations(self, environ: Mapping[str, str]) -> Mapping[str, Sequence[str]]:
        """Each state folder of the host, with the workspaces of this kind that its live config names."""
        return {}

    def workspaces_in(self, folder: Workspace, finder: Finder) -> Sequence[Workspace]:
        """The workspaces to judge when the user names a folder that holds some of this kind."""
        return ()
