"""Invented inputs that grow in one direction: many small items, one long line, or deep nesting."""

import json
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

TODAY = date(2026, 12, 1)
OPENCLAW = {"SOUL.md": "# Soul\nBe plain.\n", "AGENTS.md": "# Agents\nAsk first.\n", "MEMORY.md": "# Memory\n"}
CLAUDE = {"CLAUDE.md": "# Project\nAsk first.\n"}
CODEX = {"AGENTS.md": "# Project\nAsk first.\n", ".codex/config.toml": ""}
GEMINI = {"GEMINI.md": "# Project\nAsk first.\n"}
CHECK, FIX = ("check",), ("--fix", "--level", "2", "--yes")
_FILE_BYTES = 1_000  # what each of many small files counts for

Files = Callable[[int], Mapping[str, str]]  # from a size in bytes


class Case(NamedTuple):
    files: Files
    commands: tuple[tuple[str, ...], ...] = (CHECK, FIX)
    committed: Files | None = None  # the version in git


def word(number: int) -> str:
    return "".join(f"{'bdfgklmnprst'[number // 12**place % 12]}{'aeiou'[place]}" for place in range(5))


def varied(item: str, number: int) -> str:
    day = str(TODAY - timedelta(number % 3_000))
    return item.replace("NUM", str(number)).replace("WORD", word(number)).replace("DAY", day)


def filled(item: str, size: int) -> str:
    return "".join(varied(item, number) for number in range(size // len(varied(item, 1_000))))


def one(base: Mapping[str, str], path: str, item: str, head: str = "", tail: str = "") -> Files:
    return lambda size: {**base, path: head + filled(item, size) + tail}


def many(base: Mapping[str, str], path: str, text: str) -> Files:
    return lambda size: {**base, **{varied(path, it): varied(text, it) for it in range(size // _FILE_BYTES)}}


def memory(item: str, head: str = "# Memory\n\n", tail: str = "") -> Files:
    return one(OPENCLAW, "MEMORY.md", item, head, tail)


def settings(head: str, item: str, tail: str) -> Case:
    return Case(one(CLAUDE, ".claude/settings.json", item, head, tail))


FACT = "- The WORD kiln takes NUM minutes to cool.\n"
NOTE = "memory/2026-11-30.md"
LEARNING = "## [LRN-20260101-NUM] kiln\n\n**Logged**: DAY\n**Status**: {}\n\n### Summary\n{}\n\n### Fix\nWait.\n\n"
HOOK = json.dumps({"matcher": "bash", "hooks": [{"type": "command", "command": "./WORD.sh"}]})
SUBAGENT = "---\nname: WORD\ndescription: Use when: the WORD kiln is hot\n---\nWait.\n"
READERS = (("memory", "recall", "kiln minutes"), ("memory", "profile"), ("memory", "forget", "glaze", "--yes"))
BELIEFS = (("--select", "memory-conflict,memory-unsupported"),)

CASES = {
    "bullets": Case(memory(FACT)),
    "paragraphs": Case(memory("The WORD kiln takes NUM minutes to cool.\n\n")),
    "one paragraph": Case(memory("The WORD kiln takes NUM minutes to cool.\n")),
    "one line": Case(memory("the WORD kiln ")),
    "sections": Case(memory(f"## The WORD kiln\n\n{FACT}\n")),
    "equal sections": Case(memory("## Kiln\n\n- It takes an hour to cool down again.\n\n")),
    "dated sections": Case(memory(f"## DAY\n\n{FACT}\n")),
    "dated bullets": Case(memory("- DAY: fired the WORD kiln.\n")),
    "nested bullets": Case(memory("".join("  " * depth + FACT for depth in range(20)))),
    "table": Case(memory("| WORD | NUM |\n", "# Memory\n\n| Kiln | Minutes |\n|---|---|\n")),
    "dead links": Case(memory("- See [WORD](memory/WORD.md) and `docs/WORD.md`.\n")),
    "linked sections": Case(memory("## WORD\n\n- See [it](notes/WORD.md), as of yesterday.\n\n")),
    "linked line": Case(memory("[it](notes/WORD.md) ")),
    "pinned sections": Case(memory(f"<!-- evolvelint: pin -->\n## WORD\n\n## The WORD kiln\n\n{FACT}\n")),
    "comments": Case(one(OPENCLAW, "USER.md", "<!-- WORD -->\n"), READERS),
    "spaces": Case(memory(" ", "# Memory\n- A glaze.\n", "|\n"), (CHECK, FIX, *READERS)),
    "credentials": Case(memory("- WORD password: Zq7WORDx9NUM\n")),
    "garbled text": Case(memory("- The WORD cafÃ© doesnâ€™t open.\n")),
    "run-on lines": Case(memory("\\n## WORD\\n- The kiln is hot.")),
    "instructions": Case(one(OPENCLAW, "AGENTS.md", f"## The WORD kiln\n\n{FACT}\n")),
    "standing rules": Case(one(OPENCLAW, "AGENTS.md", "- Never open the WORD kiln:\n  - wait\n")),
    "tool notes": Case(one(OPENCLAW, "TOOLS.md", f"## The WORD kiln\n\n{FACT}\n")),
    "a note": Case(one(OPENCLAW, NOTE, FACT)),
    "many notes": Case(many(OPENCLAW, "memory/WORD.md", f"# WORD\n\n{FACT}")),
    "many days": Case(many(OPENCLAW, "memory/DAY-WORD.md", f"# DAY\n\n{FACT}")),
    "a wiped memory": Case(lambda size: OPENCLAW, committed=memory(f"## The WORD kiln\n\n{FACT}\n")),
    "a halved memory": Case(memory(FACT), committed=memory(f"{FACT}- Ferry NUM leaves for WORD at dawn, in winter.\n")),
    "a rewritten note": Case(
        one(OPENCLAW, NOTE, "- A ferry leaves for WORD at NUM.\n"),
        (CHECK, FIX, ("memory", "changes", "--since", "HEAD")),
        one(OPENCLAW, NOTE, FACT),
    ),
    "lost characters": Case(memory("- The WORD caf\ufffd opens.\n"), committed=memory("- The WORD café opens.\n")),
    "searched bullets": Case(memory(FACT, tail="- A glaze.\n"), READERS),
    "searched line": Case(memory("the WORD kiln ", tail="\n- A glaze.\n"), READERS),
    "searched notes": Case(many(OPENCLAW, "memory/WORD.md", f"# WORD\n\n{FACT}- A glaze.\n"), READERS),
    "forgotten lines": Case(memory("".join(f"- WORD {it}.\n" for it in ("glaze", *range(30)))), READERS[2:]),
    "beliefs": Case(one(OPENCLAW, "USER.md", "- WORD: NUM\n- Timezone: UTC+NUM\n"), (*BELIEFS, READERS[1])),
    "recurring beliefs": Case(many(OPENCLAW, "memory/DAY-WORD.md", "- Ada prefers WORD tea to coffee.\n"), BELIEFS),
    "open learnings": Case(one(OPENCLAW, ".learnings/LEARNINGS.md", LEARNING.format("pending", "The kiln is hot"))),
    "closed learnings": Case(one(OPENCLAW, ".learnings/LEARNINGS.md", LEARNING.format("resolved", "WORD is hot"))),
    "promoted learnings": Case(
        one(OPENCLAW, ".learnings/LEARNINGS.md", LEARNING.format("promoted\n**Promoted**: AGENTS.md", "WORD is hot"))
    ),
    "permissions": settings('{"permissions": {"deny": [\n', '"Write(WORD)",\n', '"Read(a)"]}}'),
    "unknown settings": settings("{", '"WORD": NUM, ', '"a": 1}'),
    "repeated settings": settings("{\n", '"model": "WORD",\n', '"a": 1}'),
    "trailing commas": settings('{"env": {\n', '"WORD": [1,],\n', '"a": 1}}'),
    "deep settings": settings("", '{"a": [', ""),
    "hooks": settings('{"hooks": {"PreToolUse": [\n', f"{HOOK},\n", f"{HOOK}]}}}}"),
    "a long hook": settings(
        '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "', "./WORD.sh; ", '"}]}]}}'
    ),
    "servers": Case(
        one(CLAUDE, ".mcp.json", '"WORD": {"url": "https://WORD.invalid"},\n', '{"mcpServers": {', '"a": {}}}')
    ),
    "TOML tables": Case(one(CODEX, ".codex/config.toml", '[mcp_servers.WORD]\ncomand = "WORD"\n')),
    "TOML keys": Case(one(CODEX, ".codex/config.toml", "WORD.a = [NUM]\n")),
    "JSON comments": Case(one(GEMINI, ".gemini/settings.json", '// WORD\n"WORD": NUM,\n', "{", '"a": 1}')),
    "Claude Code imports": Case(one(CLAUDE, "CLAUDE.md", "See @docs/WORD.md and `code`.\n")),
    "Gemini CLI imports": Case(one(GEMINI, "GEMINI.md", "See @docs/WORD.md and `code`.\n")),
    "Codex instructions": Case(one(CODEX, "AGENTS.md", f"## The WORD kiln\n\n{FACT}\n")),
    "subagents": Case(many(CLAUDE, ".claude/agents/WORD.md", SUBAGENT)),
    "namesakes": Case(many(CLAUDE, ".claude/agents/WORD.md", SUBAGENT.replace("name: WORD", "name: kiln"))),
    "a long subagent": Case(
        one(CLAUDE, ".claude/agents/a.md", "user: WORD\n", "---\nname: a\ndescription: A: b\n", "---\n")
    ),
    "a subagent's tools": Case(
        one(CLAUDE, ".claude/agents/a.md", "WORD, ", "---\nname: a\ndescription: A\ntools: ", "Read\n---\n")
    ),
    "blank lines": Case(one(CLAUDE, ".claude/agents/a.md", "\n", SUBAGENT)),
    "commands": Case(many(GEMINI, ".gemini/commands/WORD.toml", 'prompt = "Fire $ARGUMENTS"\n')),
    "rule files": Case(many(CLAUDE, ".claude/rules/WORD.md", "---\nglobs: src/WORD/*\n---\nWait.\n")),
    "skills": Case(many(OPENCLAW, "skills/WORD/SKILL.md", SUBAGENT)),
}
