"""The answers of `evolvelint hook` to an agent's tool calls."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
