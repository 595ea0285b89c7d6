"""The tools of Codex that matter to the guard. Every hook call imports this, so it imports nothing."""

PROJECT_VARIABLE = ""
# Each tool, with the parameter that holds its path, patch or script.
WRITING: "dict[str, str]" = {}
PATCHING = {"apply_patch": "command"}
RUNNING = {"Bash": "command"}  # the name that hooks see for every tool that starts a command
OTHERS = ()
