"""The commands that follow `evolvelint memory`, one module each. `builtin.py` lists them."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
