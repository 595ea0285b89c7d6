"""Plugins, fixtures, config, the workspace snapshot and the lint loop."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
