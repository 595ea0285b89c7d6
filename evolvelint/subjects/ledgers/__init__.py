"""The learning ledgers of a Claude-Mind tree: where they lie, how they are read, and how they may be written."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
