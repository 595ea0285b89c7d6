"""The tools of Claude Code that matter to the guard. Every hook call imports this, so it imports nothing."""

PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
# Each tool, with the parameter that holds its path, patch or script.
WRITING = {"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path"}
PATCHING: "dict[str, str]" = {}
RUNNING = {"Bash": "command", "Monitor": "command"}
OTHERS = ("PowerShell",)
