import os
from types import SimpleNamespace

import pytest
from support import WORKSPACE, write

import evolvelint
from evolvelint.fixing import system

SKILL = "---\nname: a\ndescription: Grades wool: raw\n---\n# A\n"
ATTRIBUTES = {"user.colour": b"red", "user.origin": b"\0\xff"}


@pytest.fixture
def skill(tmp_path):
    file = write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": SKILL}) / "skills/a/SKILL.md"
    try:
        for name, value in ATTRIBUTES.items():
            os.setxattr(file, name, value)
    except (OSError, AttributeError):
        pytest.skip("this file system has no extended attributes")
    return file


def as_on_macos(monkeypatch):
    """Python has no calls for attributes there, and the C library has fcopyfile(3)."""
    names, get, put = os.listxattr, os.getxattr, os.setxattr

    def fcopyfile(source, target, state, flags):
        assert flags in (1, 4), "any other flag copies data or times"
        for name in names(source) if flags == 4 else ():
            put(target, name, get(source, name))

    library = SimpleNamespace(fcopyfile=fcopyfile, fstatfs=system._LIBC.fstatfs)
    monkeypatch.setattr(system, "_LIBC", library)
    for name in ("listxattr", "getxattr", "setxattr"):
        monkeypatch.delattr(os, name)


@pytest.mark.parametrize("is_macos", [False, True])
def test_a_fix_and_its_undo_keep_them(skill, tmp_path, monkeypatch, is_macos):
    get = os.getxattr
    if is_macos:
        as_on_macos(monkeypatch)
    evolvelint.fix(tmp_path)
    assert skill.read_text() != SKILL
    assert {name: get(skill, name) for name in ATTRIBUTES} == ATTRIBUTES
    evolvelint.undo(tmp_path)
    assert skill.read_text() == SKILL
    assert {name: get(skill, name) for name in ATTRIBUTES} == ATTRIBUTES
