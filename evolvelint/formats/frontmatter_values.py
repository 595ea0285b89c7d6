"""One value in frontmatter that does not parse: what is wrong, and whether quoting it is the only reading."""

from __future__ import annotations

import re
from typing import NamedTuple

from evolvelint.formats.yaml_edit import in_quotes
from evolvelint.formats.yaml_tree import CONTROL_CHARACTER, YamlError, parse_block

JUDGEMENT = 2  # the safety level of a repair that is likely, not certain
PROSE_KEYS = ("description", "summary", "when_to_use", "read_when", "compatibility")
_PAIR = r"""( *+(?:- ++)*+)(?:([^\s:"'\[{#][^:\n]*+|"[^"\n]*+"):[ \t]++)?(?=\S)"""


class Step(NamedTuple):
    """A fault in an entry's text, and that text without it."""

    kind: str
    message: str
    offset: int
    repaired: str | None = None
    summary: str = ""
    level: int = 0


def key_of(entry: str) -> str | None:
    match = re.match(r"""["']?([^\s:："'][^:："'\n]{0,80}+)["']?[:：]""", entry)
    return match[1].rstrip() if match else None


def bad_value(entry: str, error: YamlError) -> Step | None:
    """Quote the value that the error lies in."""
    top = key_of(entry)
    if not (found := _value_around(entry, error, top in PROSE_KEYS)):
        return None
    key, start, end = found
    value = entry[start:end]
    if not parse_block(f"key: {value}\n").error:
        return None  # the fault is in the key, and quoting the value again and again would only double its escapes
    if key not in PROSE_KEYS and "\n" not in value and (comment := re.search(r"(?<![ \t])[ \t]++#(\s|$)", value)):
        value, end = value[: comment.start()], start + comment.start()
    if re.match(r"[|>][-+1-9]{0,2}[ \t]*(\r?\n|$)", value) or not (described := _describe(value)):
        return None
    kind, message, offset = described
    if key == "argument-hint" and re.fullmatch(r'"[^"\n]*+" ++[\["<].*', value):
        text: str | None = value  # a hint for each argument
    elif value[0] in "\"'":
        text = _inside_quotes(value, key in PROSE_KEYS) or (_quotation_in_text(value) if top != "metadata" else None)
    else:
        text = value if _is_only_text(value, key, top) else None
    if text is None:
        return _guess_at_closing(entry, value, end, Step(kind, message, start + offset), top)
    return Step(kind, message, start + offset, entry[:start] + in_quotes(text) + entry[end:], "quote the value")


def _value_around(entry: str, error: YamlError, is_prose: bool) -> tuple[str | None, int, int] | None:
    """The key and the span of the outermost value that holds the error and begins on its key's line."""
    if is_prose and (head := re.match(r"[^:\n]*:\s+(?!-\s|#)(?=\S)", entry)):
        return key_of(entry), head.end(), _end_of_value(entry, head.end(), 0)
    position, pair = 0, re.compile(_PAIR)
    while position <= error.offset and position < len(entry):
        line_end = entry.find("\n", position) + 1 or len(entry)
        match = pair.match(entry, position)
        if match and entry[match.end()] != "#" and (match[2] or not entry[position:line_end].rstrip().endswith(":")):
            depth = len(match[1]) if match[2] else len(match[1].rstrip()) - 1
            if match[2] or match[1].strip():
                end = _end_of_value(entry, match.end(), depth)
                line_end = entry.find("\n", end) + 1 or len(entry)
                if error.offset < line_end or line_end == len(entry) or position <= (error.context_offset or -1) < end:
                    own = entry[position:line_end]
                    if parse_block(own).error:
                        return match[2], match.end(), end
        position = line_end
    return None


def _end_of_value(entry: str, start: int, depth: int) -> int:
    """A value takes the lines that are deeper than its key, but for comments at their end."""
    following = re.compile(rf"\n {{0,{depth}}}[^\s\]}}]").search(entry, start)
    lines = entry[start : following.start() if following else len(entry)].split("\n")
    while len(lines) > 1 and lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    return start + len("\n".join(lines).rstrip(" \t\r"))


def _describe(value: str) -> tuple[str, str, int] | None:
    if control := re.search(CONTROL_CHARACTER, value):
        return "control-character", f"YAML does not allow the character U+{ord(control[0]):04X}", control.start()
    if re.fullmatch(r'"[^"]*+"', value) and "\\" in value and not value.endswith('\\"'):
        return "backslash", "a backslash between double quotes starts an escape that YAML does not know", 0
    if value[0] in "\"'":
        return "quotes", "the quotes of a value do not enclose all of it", 0
    if value[0] in "[{":
        if _unclosed(value) != "":
            return "brackets", "the brackets of a value do not match", 0
        return "brackets", f'a value that starts with "{value[0]}" is not a valid YAML list or mapping', 0
    if value[0] in "@`*%&!|>,]}" or re.match(r"[-?](\s|$)", value):
        return "indicator", f'an unquoted value cannot start with "{value[0]}"', 0
    if colon := re.search(r":(\s|$)", value):
        return "colon", '": " in an unquoted value is not valid YAML', colon.start()
    if comment := re.search(r"\s#", value):
        return "comment", '" #" starts a comment in the middle of an unquoted value', comment.end() - 1
    return None


def _inside_quotes(value: str, is_prose: bool) -> str | None:
    """The text meant by a value that starts with a quote but is not one quoted string."""
    quote, inner = value[0], value[1:-1]
    if "\n" in value or quote not in value[1:]:
        return None
    if value[-1] == quote:
        # Outer quotes that the author meant as delimiters: within them, quotations are whole, or mere apostrophes.
        rest = re.sub(r"(?<=\w)'(?=\w)", "", inner) if quote == "'" else inner
        if quote not in re.sub(rf"(?<![A-Za-z0-9.,!?\\]){quote}(?=\w)[^{quote}]*+(?<![\s\\]){quote}", "", rest):
            return inner if f"\\{quote}" not in inner and "\\n" not in inner else None
    return value if is_prose and re.match(rf"{quote}[^{quote}\\]*+{quote}[^\w]*+\w", value) else None


def _quotation_in_text(value: str) -> str | None:
    """Words follow the quotation, as in `"kiln" or "glaze"`, and they are no second key."""
    return value if re.fullmatch(r'"[^"\\\n]*+" ++\w[^:#\\\n]*+', value) and not value.count('"') % 2 else None


def _is_only_text(value: str, key: str | None, top: str | None) -> bool:
    """Whether an unquoted value can be nothing but text, so that quoting it hides no structure."""
    if re.search(r"\n[ \t]*+(#|[a-z][\w-]*:(\s|$))", value) or (key == "name" and "description:" in value):
        return False
    # Hosts keep settings of their own under `metadata`, where a value that opens with a key is meant as a mapping.
    opens_with_key = key not in PROSE_KEYS and re.match(r"""["']?[a-z][\w-]*["']?:(\s|$)""", value)
    if top == "metadata" and (key in ("metadata", "requires") or opens_with_key or re.search(r"[{\[]", value)):
        return False
    if key in PROSE_KEYS or key == "argument-hint":
        return True
    if "\n" in value and re.search(r"\n[ \t]*+(- |[\w-]+:\s)", value):
        return False
    labelled = re.match(r"\[[^\[\]{}\"]*\][^,\]}]", value) and _unclosed(value) == ""
    return bool(labelled) or not re.match(r"[\[{&]|- |\*[\w-]+$", value)


def _guess_at_closing(entry: str, value: str, end: int, step: Step, top: str | None) -> Step:
    """The likely repair of a value's end, for someone to approve."""
    if re.fullmatch(r'"[^"\n]*",', value):
        step = step._replace(message="a comma follows a quoted value", offset=end - 1)
        return step._replace(repaired=entry[: end - 1] + entry[end:], summary="remove the comma", level=JUDGEMENT)
    parts = re.fullmatch(r'"([^"\\\n]*+)"((?:[ \t\r]*+\n[ \t]++[^\s#-].*+)++)', value)
    if parts and top in PROSE_KEYS and not re.search(r"\n[ \t]++[\w-]+:\s", parts[2]):
        joined = in_quotes(" ".join(f"{parts[1]} {parts[2]}".split()))
        repaired = entry[: end - len(value)] + joined + entry[end:]
        return step._replace(repaired=repaired, summary="quote the lines below with the value", level=JUDGEMENT)
    if re.match(r"[\[{]\s*+[\w\"'{]", value) and (closers := _unclosed(value)):
        repaired = entry[:end] + closers + entry[end:]
        tree = parse_block(repaired)
        if tree.root and (top != "metadata" or _gating_is_in_place(tree.value["metadata"])):
            return step._replace(repaired=repaired, summary=f'close the value with "{closers}"', level=JUDGEMENT)
    return step


def _unclosed(value: str) -> str | None:
    """The brackets that would close the value; None if one is closed out of turn."""
    expected: list[str] = []
    for token in re.findall(r'"(?:[^"\\\n]|\\.)*+"|[\[\]{}]', value):
        if token in "[{":
            expected.append("]" if token == "[" else "}")
        elif token in "]}" and (not expected or expected.pop() != token):
            return None
    return "".join(reversed(expected))


def _gating_is_in_place(value: object, depth: int = 0) -> bool:
    """A brace that was lost in the middle leaves these keys deeper than a host looks for them."""
    if not isinstance(value, dict):
        return True
    misplaced = depth > 1 and not {"requires", "os", "always", "install", "primaryEnv"}.isdisjoint(value)
    return not misplaced and all(_gating_is_in_place(inner, depth + 1) for inner in value.values())
