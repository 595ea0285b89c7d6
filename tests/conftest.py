import os

import pytest
from support import FOREIGN_PREFIXES


@pytest.fixture(autouse=True)
def no_pause_for_edit_tools(monkeypatch):
    monkeypatch.setattr("evolvelint.fixing.write_backs._PAUSE_SECONDS", 0)


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """An empty home folder, and none of the variables that lead to someone's real installation."""
    for name in [name for name in os.environ if name.startswith(FOREIGN_PREFIXES)]:
        monkeypatch.delenv(name)
    # An installed OpenClaw would add its bundled skills. A system folder stays, as git and the shell are in it.
    folders = os.environ["PATH"].split(os.pathsep)
    kept = [it for it in folders if not os.path.exists(f"{it}/openclaw") or os.path.exists(f"{it}/git")]
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    return folder
