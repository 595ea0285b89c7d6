"""Which files are memory, and how an overfull MEMORY.md is compacted. `upkeep` holds the other checks."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
