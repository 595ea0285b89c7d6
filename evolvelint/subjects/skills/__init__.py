"""Skills: which files they are, what each host loses of them, and how to repair that."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
