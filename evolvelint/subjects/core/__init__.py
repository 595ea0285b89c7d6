"""Core files, the host's config, temp files and credentials."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
