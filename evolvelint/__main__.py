"""`python -m evolvelint`."""

import os
import sys

# `-m` puts the working folder on the path, and Python found in a workspace must never be imported.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

from evolvelint.cli.main import run

run()
