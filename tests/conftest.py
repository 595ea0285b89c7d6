import os

import pytest
from support import FOREIGN_PREFIXES


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """An empty home folder, and none of the variables that lead to someone's real installation."""
    for name in [name for name in os.environ if name.startswith(FOREIGN_PREFIXES)]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    return folder
