"""The files of coding agents that evolvelint recognises and has no rule for."""

from __future__ import annotations

from collections.abc import Iterator

from evolvelint.engine.workspace import Workspace

# Each kind, with where it is kept.
_KINDS = {
    "output styles": (".claude/output-styles",),
    "workflows": (".claude/workflows",),
    "language servers": (".lsp.json",),
    "Codex's command rules": (".codex/rules",),
    "Codex's prompts": (".codex/prompts",),
    "Gemini CLI's policies": (".gemini/policies",),
    "Gemini CLI's extensions": (".gemini/extensions", "gemini-extension.json"),
    "Cursor's files": (".cursor", ".cursorrules"),
    "Copilot's files": (".github/copilot-instructions.md", ".github/instructions", ".github/agents", ".github/prompts"),
    "Windsurf's files": (".windsurf", ".windsurfrules"),
    "Cline's files": (".clinerules",),
    "Kiro's files": (".kiro",),
    "OpenCode's files": (".opencode", "opencode.json"),
}


def unjudged_kinds(workspace: Workspace) -> Iterator[str]:
    """A kind that a plugin registers is judged by that plugin."""
    claimed = {name for kind in workspace._registered_kinds if kind.name in workspace.kinds for name in kind.marks}
    top = workspace.entries()
    for kind, places in _KINDS.items():
        if claimed.isdisjoint(places) and any(it.partition("/")[0] in top and workspace.exists(it) for it in places):
            yield kind
    # Other programs read a file of this name in other ways, so it is judged only beside a sign of Claude Code.
    if ".mcp.json" in top and claimed.isdisjoint((".claude", ".claude-plugin")):
        yield "the servers in .mcp.json"
