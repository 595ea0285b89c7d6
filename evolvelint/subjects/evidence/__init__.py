"""The built-in sources of evidence, and what the learning rules work out from it."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
