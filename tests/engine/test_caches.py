"""Every cache that may hold a workspace's text can be found again."""

import os

from support import write

from evolvelint.engine.caches import cache_paths, open_cache


def test_a_cache_is_private_and_belongs_to_one_workspace(tmp_path, home):
    one, other = (write(tmp_path / name, {"MEMORY.md": ""}) for name in ("one", "other"))
    folder = open_cache(one, os.environ)
    assert folder.is_relative_to(home / ".cache/evolvelint") and folder.stat().st_mode & 0o777 == 0o700
    assert open_cache(other, os.environ) != folder
    assert cache_paths(one, os.environ) == [folder]


def test_the_cache_from_before_a_move_is_found(tmp_path):
    folder = open_cache(write(tmp_path / "old", {"MEMORY.md": ""}), os.environ)
    assert cache_paths((tmp_path / "old").rename(tmp_path / "new"), os.environ) == [folder]


def test_the_cache_of_a_project_that_shares_the_memory_is_found(tmp_path):
    project, worktree, shared = (write(tmp_path / name, {"a.md": ""}) for name in ("project", "worktree", "shared"))
    folder = open_cache(worktree, os.environ, [shared])
    assert cache_paths(project, os.environ) == []
    assert cache_paths(project, os.environ, [shared]) == cache_paths(shared, os.environ) == [folder]


def test_there_is_none_without_a_home_that_can_be_written(tmp_path):
    assert open_cache(tmp_path, {}) is None and cache_paths(tmp_path, {}) == []
    assert open_cache(tmp_path, {"XDG_CACHE_HOME": str(write(tmp_path, {"file": ""}) / "file")}) is None
