"""The tools of OpenClaw that matter to the guard. Every hook call imports this, so it imports nothing."""

PROJECT_VARIABLE = ""
# Each tool, with the parameter that holds its path, patch or script.
WRITING = {"write": "path", "edit": "path"}
PATCHING = {"apply_patch": "input"}
RUNNING = {"exec": "command"}
OTHERS = ("skill_workshop",)
