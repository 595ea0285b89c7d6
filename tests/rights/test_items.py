"""What goes with a phrase, and what stays."""

import random
import re
from unicodedata import normalize

import pytest

from evolvelint.formats.phrases import Phrase
from evolvelint.rights.eraser import Eraser


def erased(text, phrase="Vexmoor", path="memory/a.md"):
    return Eraser(Phrase(phrase)).erased(path, text.encode()).data.decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a\n- Vexmoor\n- b\n", "- a\n- b\n"),
        ("- a\n- Vexmoor", "- a\n"),
        ("- a\r- Vexmoor\r- b\r", "- a\r- b\r"),
        ("- Vexmoor\n  - phone\n\n  - street\n- b\n", "- b\n"),
        ("- People\n  - Ann\n  - Vexmoor\n  - Bo\n", "- People\n  - Ann\n  - Bo\n"),
        ("- a\n- Saw Dr\n  Vexmoor on\n  Monday.\n- b\n", "- a\n- b\n"),
        ("- a\n**Doctor:** Vexmoor\n**Town:** Hull\n", "- a\n**Town:** Hull\n"),
        ("name: Ann\ndoctor: Vexmoor\ntown: Hull\n", "name: Ann\ntown: Hull\n"),
        ("One.\n\nShe saw\nvexmoor and\nwent home.\nBees are fine.\n", "One.\n\nBees are fine.\n"),
        ("One.\n\nVexmoor.\n\nTwo.\n", "One.\n\nTwo.\n"),
        ("| a | b |\n|--|--|\n| 1 | Vexmoor |\n| 2 | x |\n", "| a | b |\n|--|--|\n| 2 | x |\n"),
        ("| a | Vexmoor |\n|--|--|\n| 2 | x |\n", "| a | (forgotten) |\n|--|--|\n| 2 | x |\n"),
        ("```\n- Vexmoor\n  kept\n```\n", "```\n  kept\n```\n"),
        ("## 2026-03-05 At Vexmoor's\n- bees\n", "## 2026-03-05 At (forgotten)'s\n- bees\n"),
        ("## A\n- a\n\n## Vexmoor\n- Vexmoor rang\n\n## B\n", "## A\n- a\n\n## B\n"),
        ("Vexmoor\n---\n- bees\n", "(forgotten)\n---\n- bees\n"),
        ("<!-- openclaw-memory-promotion:k -->\n- Vexmoor\n- b\n", "- b\n"),
        ("<!-- Vexmoor\nmore -->\n- b\n", "<!-- (forgotten)\nmore -->\n- b\n"),
        (
            "---\ndescription: Sees Vexmoor for gout\ntags: [a, vexmoor]\n---\nBody.\n",
            "---\ndescription: (forgotten)\ntags: [a, (forgotten)]\n---\nBody.\n",
        ),
        ("- Moved: [Care](topics/care.md): Vexmoor; Bees\n", "- Moved: [Care](topics/care.md): (forgotten); Bees\n"),
    ],
)
def test_only_the_item_goes(before, after):
    assert erased(before) == after


@pytest.mark.parametrize(
    ("phrase", "line"),
    [
        ("time zone: lisbon", "- **Time zone:** Lisbon"),
        ("Dr. Okafor", "- see [it](dr-okafor.md)"),
        ("José Núñez", normalize("NFD", "- JOSÉ NÚÑEZ")),
        ("Ann's gout", "- Ann’s gout"),
        ("pin 4821", "- ＰＩＮ\u00a0４８２１"),
        ("青霉素过敏", "- 对**青霉素**过敏。"),
        ("青霉素", "- [a](%E9%9D%92%E9%9C%89%E7%B4%A0.md)"),
        ("青霉素", "- \\u9752\\u9709\\u7d20"),
        ("PIN 是 4821", "- 他的PIN是4821吧"),
        ("Ann", "- 给Ann打电话"),
        ("R&D budget", "- R&amp;D budget"),
        ("the clinic on Harbour Street", "- about the clinic on Har…"),
        ("a.*b (c", "- a.*b (c"),
    ],
)
def test_a_phrase_is_found_however_it_was_saved(phrase, line):
    assert erased(f"- first\n{line}\n- last\n", phrase) == "- first\n- last\n"


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Ann", "- Planning the annual fair\n"),
        ("4821", "- commit a4821f, order 148210\n"),
        ("10:30", "- 2026-10-30\n"),
        ("likes tea", "- She likes\n- Tea is at four\n"),
        ("张三", "- 很紧张，三天没睡\n"),
        ("C++ class", "- C class\n"),
        ("a.c", "- abc\n"),
    ],
)
def test_what_only_looks_like_it_stays(phrase, text):
    assert erased(text, phrase) == text


def test_data_files_stay_valid():
    text = '{"a": "Dr \\u0056exmoor", "Vexmoor": 1, "b": ["x", "y"]}\n'
    assert erased(text, path="s.json") == '{"a": "(forgotten)", "(forgotten)": 1, "b": ["x", "y"]}\n'
    assert erased('{"pin": 4821}', "4821", "s.json") == '{"pin": null}'
    assert erased('{"a": 1}\n{"a": "Vexmoor"}\n', path="s.jsonl") == '{"a": 1}\n'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_other_byte_stays(encoding):
    data = "- café\r\n- Vexmoor  \r\n- last".encode(encoding)
    assert Eraser(Phrase("vexmoor")).erased("a.md", data).data == "- café\r\n- last".encode(encoding)


def test_a_line_that_powershell_appended_as_utf_16_goes_too():
    data = b"- first\n" + "- Vexmoor\n".encode("utf-16-le")
    assert Eraser(Phrase("vexmoor")).erased("a.md", data).data == b"- first\n\0"


def test_random_markdown_loses_the_phrase_and_gains_no_line():
    pieces = ["- ", "  ", "# ", "> ", "|", "```", "---", "<!--", "-->", "\n", "\n", "\n\n", "\r\n", "\r"]
    pieces += ["**", "é", "中", "red fox", "red", "fox", " ", " ", "word", "\\n", "%20", "…", ": "]
    draw, eraser = random.Random(16), Eraser(Phrase("red fox"))
    for _ in range(1500):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 25)))
        result = eraser.erased("a.md", text.encode())
        assert not re.search(r"\bred fox\b", re.sub(r"[*`\\]", "", result.data.decode())), text
        assert bool(result.changes) == eraser.search.holds(text), text
        assert eraser.erased("a.md", result.data).data == result.data
        assert result.data.count(b"\n") <= text.count("\n")
