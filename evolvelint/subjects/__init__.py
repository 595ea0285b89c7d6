"""What rules and fixers share, offered as fixtures. A name in a module's `__all__` is public."""
