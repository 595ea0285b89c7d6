"""Invented files, with what Gemini CLI 0.72.0 made of them. tests/turns holds the real program to the same."""

from host_views import host_of


def skill(block, end="---\n"):
    return f"---\n{block}\n{end}Weigh the wool.\n"


# By folder: the file, and the description under which the skill is listed, or None if it is not.
SKILLS = {
    "plain": (skill("name: plain\ndescription: Cards wool"), "Cards wool"),
    "colon": (skill("name: colon\ndescription: Use when: it frays"), "Use when: it frays"),
    "hash": (skill("name: hash\ndescription: Mends loom #4"), "Mends loom"),
    "hash-kept": (skill("name: hash-kept\ndescription: Mends loom #5\nother: a: b"), "Mends loom #5"),
    "tag": (skill("name: tag\ndescription: !urgent repairs"), "!urgent repairs"),
    "twice": (skill("name: twice\ndescription: Old\ndescription: New"), "New"),
    "capitals": (skill("Name: capitals\nDESCRIPTION: 'Dyes yarn'"), "Dyes yarn"),
    "list": (skill("name: list\ndescription: [spin, ply]"), "[spin, ply]"),
    "gap": (skill("name: gap\nbad: [\ndescription: >\n  First\n  part\n\n  Second"), "First part"),
    "empty": (skill("name: empty\ndescription:"), ""),
    "long": (skill(f"name: long\ndescription: {'w' * 5000}"), "w" * 5000),
    "bom": (skill("name: bom\ndescription: Has a mark").encode("utf-8-sig"), "Has a mark"),
    "wide": (skill("name: wide\ndescription: Is wide").encode("utf-16"), "Is wide"),
    "crlf": (skill("name: crlf\ndescription: Ends twice", "---  \n").replace("\n", "\r\n").encode(), "Ends twice"),
    "no-name": (skill("description: Has no name"), None),
    "no-description": (skill("name: no-description"), None),
    "unclosed": (skill("name: unclosed\ndescription: Never ends", ""), None),
    "late": ("\n" + skill("name: late\ndescription: Starts late"), None),
    "bare": ("# Bare\n\nDescription: Washes fleeces before they are carded.\n", None),
    "deep/down": (skill("name: down\ndescription: Lies deep"), None),
    ".hidden": (skill("name: hidden\ndescription: Is put away"), None),
    "off": (skill("name: Switched-Off\ndescription: Is disabled"), None),
    "loser": (skill("name: shared\ndescription: Loses"), None),
}
LISTED = sorted(["Wins", *(description for _, description in SKILLS.values() if description is not None)])

_IMPORTS = "@docs/hop1.md\nSee @docs/stop.md. Ask @alice. `@docs/code.md` (@docs/bracket.md) @gone.md @../beyond.md\n"
_TEXTS = {
    "GEMINI.md": _IMPORTS,
    "TEAM.md": "",
    "AGENTS.md": "",
    ".gemini/GEMINI.md": "",
    "../beyond.md": "",
    "../.gemini/GEMINI.md": "",
    **{f"docs/{name}.md": "" for name in ("stop", "code", "bracket")},
    **{f"docs/hop{hop}.md": f"@hop{hop + 1}.md\n" for hop in range(1, 7)},
}
# Each file says its own path, so that a prompt shows which of them arrived.
INSTRUCTIONS = {path: f"Words of <{path}>\n{text}" for path, text in _TEXTS.items()}
SENT = {"GEMINI.md", "TEAM.md", *(f"docs/hop{hop}.md" for hop in range(1, 6))}

PROJECT = {
    **INSTRUCTIONS,
    **{f".gemini/skills/{folder}/SKILL.md": content for folder, (content, _) in SKILLS.items()},
    ".agents/skills/winner/SKILL.md": skill("name: shared\ndescription: Wins"),
    ".gemini/settings.json": '{"context": {"fileName": "TEAM.md"}, // ours\n"skills": {"disabled": ["switched-off"]}}',
}


def modelled(root, environ):
    """The files and the skills' descriptions that we say arrive."""
    host = host_of(root, "gemini-cli", environ)
    files = {fate.path for fate in host.files() if fate.status == "whole"}
    return files, sorted(fate.description for fate in host.skills() if fate.status == "loaded")
