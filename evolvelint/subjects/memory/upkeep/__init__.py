"""The checks across memory files: loss, damage, indexes and ageing. The package above compacts one MEMORY.md."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
