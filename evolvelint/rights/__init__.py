"""The owner's own commands on memory. Only this package takes text away, and only `cli/memory/` imports it."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
