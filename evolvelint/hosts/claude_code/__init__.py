"""Claude Code."""

from evolvelint.lazy import on_first_use

__getattr__ = on_first_use(__name__, {"ClaudeCode": "host"})
