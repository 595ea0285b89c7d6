"""Keeping memory whole and tidy: loss, damage, indexes and ageing."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
