"""What a shell script does, by the names of its programs alone. These are safe to show, and its arguments are not."""

from __future__ import annotations

import re

from evolvelint.formats import shell

_LONGEST = 2000  # characters of a script that are looked at
# Quoted text, comments and substitutions. An unclosed quote or a here-document runs to the end.
_PRIVATE = re.compile(r"""(?s)\\.|'[^']*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*+`?|\$\([^)]*+\)?|<<.*|(?<!\S)#[^\n]*+""")
_COMMAND = re.compile(
    r"(?:\A|[;\n]|&&)[ \t(]*+(?:(?:\w+=\S*+|sudo|time|env|exec|npx|(?:uv|poetry) run|python3? -m)[ \t]++)*+"
    r"(?:[^\s;&|]*/)?([a-z][\w.+-]{0,23})(?![^\s;&|)])(?:[ \t]++(?:run[ \t]++)?([\w./-]++))?"
)
_SCRIPT = re.compile(r"[\w.-]{1,40}\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|ps1)")
_NOT_A_PROGRAM = r"\w+=|-|(if|then|else|exec|env|uv|run|npx)$"
_INTERPRETERS = frozenset({"bash", "sh", "zsh", "python", "python3", "node", "bun", "deno", "ruby", "perl", "pwsh"})
# The only second words that are kept. Any other could be the name of a customer or a password.
_VERBS = frozenset(
    "add apply build bump check checkout ci clean clippy commit compose deploy diff docs fetch fmt format generate "  # noqa: SIM905
    "init install lint log merge migrate pack package plan pr publish pull push rebase release restart rollout show "
    "start status stop sync tag test typecheck update upload vet".split()
)
# Looking around and the shell's own words are part of all work, and so of no routine.
_IDLE = frozenset(
    "awk case cat cd chmod cp cut date diff do done echo elif else esac exit export false fi file find for grep head "  # noqa: SIM905
    "if jq less ls mkdir mv printf ps pwd rg rm sed set sleep sort source stat tail test then touch tree true wc "
    "which while".split()
)
_VAGUE = frozenset({"git", "git diff", "git log", "git show", "git status", *_INTERPRETERS})


def steps_of(script: str) -> list[str]:
    """As in ["make lint", "deploy.sh", "git push"]. Of a pipeline, only the first program counts."""
    found = _COMMAND.findall(_PRIVATE.sub(_blank, script[:_LONGEST]))
    steps = (_step(program, word) for program, word in found if program not in _IDLE)
    return [step for step in steps if step not in _VAGUE]


def program_of(command: str) -> str:
    """A short name for a command: the script that it runs, or else its first program."""
    programs = []
    for simple in shell.parse_shell(command[:_LONGEST]):
        words = [it for it in map(shell.spelling, simple.words) if not re.match(_NOT_A_PROGRAM, it)]
        names = [word.rpartition("/")[2] for word in words]
        at = int(len(words) > 1 and names[0] in _INTERPRETERS)
        if words and _SCRIPT.fullmatch(names[at]):
            return re.sub(r"^(\$\w+|\.)/", "", words[at])
        programs += [name[:40] for name in names[:1] if name not in ("cd", "[")]
    return programs[0] if programs else ""


def _blank(match: re.Match[str]) -> str:
    return " " if match[0] == "\\\n" else "?"


def _step(program: str, word: str) -> str:
    if program in _INTERPRETERS and _SCRIPT.fullmatch(name := word.rpartition("/")[2]):
        return name
    return f"{program} {word}" if word in _VERBS else program
