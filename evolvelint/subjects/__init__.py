"""What rules and fixers share, offered as fixtures. A name in a module's `__all__` is public."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
