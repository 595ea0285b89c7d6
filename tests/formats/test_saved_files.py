"""Files as editors and pasting leave them give the same result, or a message that names the cause."""

import pytest

from evolvelint import UsageError
from evolvelint.engine.config_file import load_config
from evolvelint.formats.document import Document
from evolvelint.formats.markdown import parse_markdown
from evolvelint.subjects.memory.outline import Outline

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}
PINNED = "# Memory\n\n## Loose\n\n- a\n\n<!-- evolvelint: pin -->\n## Kiln\n\n- b\n\n## Last\n\n- c\n"
CONFIG = "baseline: a.json\nworkspaces: [agents/*]\noverrides:\n  - paths: [vendor/]\n    ignore: [skill-name]\n"


@pytest.mark.parametrize("saved", [*SAVED.values(), lambda text: text.replace(": ", ":\u00a0").encode()])
def test_a_pin_holds_the_section_below_it(saved):
    document = Document("MEMORY.md", saved(PINNED))
    outline = Outline(parse_markdown(document), 0)
    assert [part.title for part in outline.kept if part.kind == "section"] == ["Kiln"]
    places = (document.text.index(item) for item in ("- a", "- b", "- c"))
    assert [outline.is_kept(at, at + 3) for at in places] == [False, True, False]


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_the_config_reads_alike(saved):
    assert load_config(Document("a.yaml", saved(CONFIG))) == load_config(Document("a.yaml", CONFIG.encode()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CONFIG.replace("baseline: ", "baseline:\u00a0"), "a.yaml:1: .*no-break space"),
        (CONFIG.replace("  - ", "\t- "), "a.yaml:4: .*a tab"),
        (f"```yaml\n{CONFIG}```\n", "a.yaml:1: .*code fence"),
    ],
)
def test_a_pasted_config_is_refused_with_its_cause(text, expected):
    with pytest.raises(UsageError, match=expected):
        load_config(Document("a.yaml", text.encode()))


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("json", '{"a":\u00a01}', "no-break space"),
        ("json", "```json\n{}\n```\n", "code fence"),
        ("toml", "a =\u00a01\n", "no-break space"),
        ("toml", "```toml\na = 1\n```\n", "code fence"),
        ("toml", "a = 1\rb = 2\r", "carriage return"),
        ("toml", "a = 1\r\nb = \r\n", "a value is expected"),
    ],
)
def test_a_syntax_error_names_what_is_hard_to_see(language, text, cause):
    assert cause in getattr(Document("a", text.encode()), language).error.message
