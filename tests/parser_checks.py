"""What must hold for each parser on any bytes: no exception, and offsets inside the text.

tests/formats/test_any_bytes.py runs these on seeded input. With atheris installed, `python tests/parser_checks.py NAME
-max_total_time=60` fuzzes one of them.
"""

import json
import sys

if __name__ == "__main__":
    import atheris

    atheris.instrument_imports(include=["evolvelint"]).__enter__()

from evolvelint.formats import dates, frontmatter_repair, json5, json_edit, json_rewrite, jsonl, secrets, shell
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import parse_markdown
from evolvelint.formats.yaml_tree import parse_yaml
from evolvelint.testing import lint


def text_of(data):
    return Document("a", data).text


def within(text, *offsets):
    assert list(offsets) == sorted(offsets)
    assert all(0 <= offset <= len(text) for offset in offsets)


def yaml(data):
    text = text_of(data)
    for old in (False, True):
        tree = parse_yaml(text, yaml_1_1=old)
        within(text, tree.error.offset if tree.error else 0)
        pending = [tree.root] if tree.root else []
        for node in pending:
            within(text, node.start, node.end)
            pending += node.children


def frontmatter(data):
    for candidate in (data, b"---\n" + data + b"\n---\n"):
        document = Document("SKILL.md", candidate)
        block = document.frontmatter
        within(document.text, block.start, block.end, block.body_start)
        for edit in frontmatter_repair.repair(document, 1):
            within(document.text, edit.start, edit.end)


def markdown(data):
    document = Document("a.md", data)
    parsed = parse_markdown(document)
    for part in (*parsed.blocks, *parsed.items, *parsed.sections, *parsed.links, *parsed.code_spans, *parsed.wikilinks):
        within(document.text, part.start, part.end)


def written_dates(data):
    text = text_of(data)
    for found in dates.find_dates(text):
        within(text, found.start, found.end)
    dates.leading_date(text), dates.date_in_name(text), dates.as_date(text)


def json_family(data):
    text = text_of(data)
    list(jsonl.parse_rows(data.split(b"\n")))
    json_rewrite.without_trailing_commas(text)
    json5.parse_json5(text)
    for offset in json5.key_offsets(text).values():
        within(text, offset)
    value = jsonl.parse_json(text).value
    if isinstance(value, dict) and "NaN" not in text:
        edit = json_edit.set_value(Document("a.json", data), len(text) - len(text.lstrip()), ("added",), [1])
        assert json.loads(text[: edit.start] + edit.text + text[edit.end :]) == value | {"added": [1]}


def credentials(data):
    text = text_of(data)
    for found in secrets.find_secrets(text):
        within(text, found.start, found.end)
    secrets.mask(text)


def bash(data):
    shell.parse_shell(text_of(data))


def skill(data):
    """The hosts' own readers, and every rule and fixer on top of them."""
    files = {"SOUL.md": "", "skills/a/SKILL.md": data, "skills/b/SKILL.md": b"---\n" + data + b"\n---\n"}
    lint(files, select=["skill-*"], hosts=["openclaw", "claude-code", "codex", "agentskills"])


def memory(data):
    files = {"SOUL.md": "", "MEMORY.md": data, "memory/2026-01-01.md": data, "memory/user/a.md": data}
    lint(files, select=["memory-*"], options={"memory-size.threshold_mb": 0.0002})


CHECKS = (yaml, frontmatter, markdown, written_dates, json_family, credentials, bash, skill, memory)

if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], {check.__name__: check for check in CHECKS}[sys.argv[1]])
    atheris.Fuzz()
