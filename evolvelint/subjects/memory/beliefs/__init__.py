"""What memory says: about the owner, against itself, and on whose authority."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
