import os

import pytest
from support import FOREIGN_PREFIXES


@pytest.fixture(autouse=True)
def _isolated_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(FOREIGN_PREFIXES)]:
        monkeypatch.delenv(name)
