"""Results, and the formats that they are printed in."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
