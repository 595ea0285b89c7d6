"""The `.learnings/` folder that the self-improving-agent skill keeps."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
