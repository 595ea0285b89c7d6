"""Planning fixes in memory, and the journal: the only code that changes users' files."""
