"""The command line: one module per command, one error boundary."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
