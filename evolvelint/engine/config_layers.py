"""Laying the config files that reach a workspace, and their `overrides`, over one another."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from evolvelint import portable
from evolvelint.engine import config_file, patterns
from evolvelint.engine.config import CONFIG_NAME, Config, configs_above
from evolvelint.engine.disk import read_file
from evolvelint.engine.workspace import Workspace
from evolvelint.model import UsageError

PathTest = Callable[[str], bool]
# A pattern that matches these names, which no file has, matches every file of the workspace.
_ANY_FILES = ("\0", "\0/\0")


class _Layer(NamedTuple):
    config: Config
    covers: PathTest | None  # None for the whole workspace


class Layers:
    """The settings of one workspace. Paths are relative to its root."""

    def __init__(self, workspace: Workspace, files: Sequence[Config]) -> None:
        self._layers: list[_Layer] = []
        self._exclusions: list[PathTest] = []
        self.files = list(files)  # the outermost first
        for config in files:
            self._layers.append(_Layer(config, None))
            if config.exclude:
                self._exclusions.append(_test(config.exclude, config, workspace.root, "exclude"))
            for paths, settings in config.overrides:
                covers = _test(paths, config, workspace.root, "overrides")
                self._layers.append(_Layer(settings, None if _covers_all(covers, paths) else covers))
        self.partial = tuple(index for index, layer in enumerate(self._layers) if layer.covers)

    @property
    def excluded(self) -> PathTest | None:
        tests = self._exclusions
        return (lambda path: any(test(path) for test in tests)) if len(tests) > 1 else next(iter(tests), None)

    def covering(self, path: str) -> tuple[int, ...]:
        """Those of `partial` that hold for a file."""
        return tuple(index for index, layer in enumerate(self._layers) if layer.covers and layer.covers(path))

    def merged(self, partial: tuple[int, ...] = ()) -> Config:
        """The settings of the whole workspace, with some of the partial layers among them."""
        chosen = (it.config for index, it in enumerate(self._layers) if not it.covers or index in partial)
        return reduce(_laid_over, chosen)

    def remarks(self, workspace: Workspace) -> Iterator[str]:
        """The settings that do nothing here, though they look as if they did."""
        for config, covers in self._layers:
            if covers and (config.hosts or config.limits) and any(map(covers, workspace.files())):
                yield (
                    f"{config.source}: `hosts` and `limits` in `overrides` hold only for a whole workspace; "
                    "list the folder under `workspaces`"
                )
        for config in self.files:
            for pattern in config.workspaces:
                if os.path.basename(config.source) != CONFIG_NAME:
                    yield f"{config.source}: `workspaces` is read only from a folder's own {CONFIG_NAME}"
                elif not _folders(Path(config.folder), pattern):
                    yield f"{config.source}: `workspaces` names '{pattern}', which is no folder there"


def files_reaching(workspace: Workspace) -> list[Config]:
    """The workspace's own config and those above it, the outermost first."""
    found = []
    if CONFIG_NAME in workspace.entries():
        found.append(config_file.load_config(workspace.read(CONFIG_NAME), workspace.root))
    for path in configs_above(workspace.root):
        config = _load(path)
        # A folder that is left out above, such as a sample, is on its own when someone names it.
        if not workspace._found_from_above and _leaves_out(config, workspace.root):
            break
        found.append(config)
    return found[::-1]


def listed_workspaces(folder: Workspace) -> tuple[list[Path], Callable[[Path], bool]]:
    """The folders that the config here calls workspaces, and a test for those that it excludes."""
    try:
        config = config_file.load_config(folder.read(CONFIG_NAME), folder.root)
        listed = [it for pattern in config.workspaces for it in _folders(folder.root, pattern)]
        return [it for it in listed if not _leaves_out(config, it)], _excluder(config)
    except UsageError:
        # The session reports it. Finding the workspaces must still work, for `undo`.
        return [], lambda _: False


def _excluder(config: Config) -> Callable[[Path], bool]:
    _leaves_out(config, Path(config.folder))  # raises now if a pattern is malformed
    return lambda root: root.is_relative_to(config.folder) and _leaves_out(config, root)


def _load(path: Path) -> Config:
    shown = portable.relpath(path) if path.parent.is_relative_to(os.getcwd()) else path
    return config_file.load_config(read_file(shown), path.parent)


def _folders(top: Path, pattern: str) -> list[Path]:
    """A link may lead out of the repository, where a fix must not follow."""
    found = (Path(portable.normpath(top / name)) for name in sorted(glob.glob(pattern.strip("/"), root_dir=top)))
    real = portable.realpath(top)
    return [it for it in found if it != top and it.is_dir() and Path(portable.realpath(it)).is_relative_to(real)]


def _leaves_out(config: Config, root: Path) -> bool:
    return bool(config.exclude) and _covers_all(_test(config.exclude, config, root, "exclude"), config.exclude)


def _covers_all(covers: PathTest, lines: Sequence[str]) -> bool:
    return all(map(covers, _ANY_FILES)) and not any(line.startswith("!") for line in lines)


def _test(lines: Sequence[str], config: Config, root: Path, key: str) -> PathTest:
    """Patterns start at their file's folder. Those of a `--config` file start at the workspace too."""
    try:
        match = patterns.compiled(lines).match_file
    except ValueError as error:
        raise UsageError(f"{config.source}: {key}: {error}") from None
    if not config.folder or not root.parent.is_relative_to(config.folder) or root == Path(config.folder):
        return match
    prefix = root.relative_to(config.folder).as_posix()
    return lambda path: match(f"{prefix}/{path}") or (config.trusted and match(path))


def _laid_over(outer: Config, inner: Config) -> Config:
    """The inner one has the last word, except that it cannot ask for less care with fixes."""
    # An override that does not name the level has the default, which must not lower a trusted file's.
    level = inner.max_auto_level if inner.folder else outer.max_auto_level
    return outer._replace(
        hosts=inner.hosts or outer.hosts,
        select=inner.select or outer.select,
        ignore=(*outer.ignore, *inner.ignore),
        exclude=(*outer.exclude, *inner.exclude),
        max_auto_level=min(outer.max_auto_level, level),
        levels={**outer.levels, **{it: max(at, outer.levels.get(it, 0)) for it, at in inner.levels.items()}},
        rules=_by_name(outer.rules, inner.rules),
        limits=_by_name(outer.limits, inner.limits),
        reflection={**outer.reflection, **inner.reflection},
        keep_runs=outer.keep_runs if inner.keep_runs == Config().keep_runs else inner.keep_runs,
        source=inner.source,
        baseline=inner.baseline or outer.baseline,
        plugins=(*outer.plugins, *inner.plugins),
    )


def _by_name(outer: Mapping[str, Mapping[str, Any]], inner: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    return {name: {**outer.get(name, {}), **inner.get(name, {})} for name in (*outer, *inner)}
