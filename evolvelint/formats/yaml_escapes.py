"""Characters beyond U+FFFF written as two `\\u` escapes, as JSON writers do. libyaml refuses them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from evolvelint.formats.yaml_tree import Node

_PAIR_OR_BACKSLASH = r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"


def escaped_pairs(text: str, node: Node | None) -> Iterator[tuple[int, int, str]]:
    """Where each stands in a double-quoted value under this node, and the character that it means."""
    if node is None or node.style == "alias" or text.find("\\u", node.start, node.end) < 0:
        return
    if node.style == '"':
        for match in re.compile(_PAIR_OR_BACKSLASH).finditer(text, node.start, node.end):
            if match[1]:
                yield match.start(), match.end(), json.loads(f'"{match[1]}"')
    for child in node.children:
        yield from escaped_pairs(text, child)
