"""What each agent host would load from a workspace."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
