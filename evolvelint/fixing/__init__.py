"""Planning fixes in memory, and the journal: the only code that changes users' files."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__)
