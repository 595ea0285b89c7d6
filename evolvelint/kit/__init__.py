"""The machinery behind `evolvelint.testing`."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
