"""The tools of Gemini CLI that matter to the guard. Every hook call imports this, so it imports nothing."""

PROJECT_VARIABLE = "GEMINI_PROJECT_DIR"
# Each tool, with the parameter that holds its path, patch or script.
WRITING = {"write_file": "file_path", "replace": "file_path"}
PATCHING: "dict[str, str]" = {}
RUNNING = {"run_shell_command": "command"}
OTHERS = ()
