"""Parsers that keep positions and hold no policy."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
