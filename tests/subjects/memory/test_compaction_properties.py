import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from memory_support import backups, compact, lines_of, reachable, read, workspace
from support import snapshot

import evolvelint
from evolvelint.formats.markdown import Markdown

BLOCKS = [
    *("# Title {n}\n\n", "## Topic {n}\n", "### Detail {n}\n\n", "## Rules {n}\n", "## 苗床（2026-03-05）{n}\n"),
    *(
        "# 2026-02-0{d}\n",
        "## 2026-0{d}-11 - Event {n}\n",
        "### 2026年{d}月7日\n\n",
        "## 2026-12-2{d}\n",
        "Under {n}\n===\n",
    ),
    *("- 2026-0{d}-02: mended net {n}\n  - with twine {n}\n", "- [ ] task {n}\n", "- Never skip {n}.\n", "\n", "---\n"),
    "- Item {n} is long enough to matter, and links to [a plan](docs/plan.md) as well.\n",
    "- The very same line, which comes back again and again.\n",
    "Paragraph {n} runs on for a good while, as prose does,\nand over a second line {n} too.\n\n",
    "薄荷长得很好🌱，第{n}盆。薄荷长得很好，薄荷长得很好。\n\n",
    "```sh\n# fenced {n}\n\n## 2026-01-01 fenced {n}\n```\n",
    "| a {n} | b |\n|---|---|\n| {n} | 2026-01-01 |\n| y{n} | z |\n\n",
    "> Quote {n}\n> goes on {n}\n\n",
    "## Promoted From Short-Term Memory (2026-0{d}-04)\n\n",
    "<!-- openclaw-memory-promotion:k{n} -->\n- Promoted {n} [score=0.8 source=memory/2026-01-01.md:1-2]\n",
    "<!-- openclaw:dreaming:rem:start -->\n## Dream {n}\n- dreamt {n}\n<!-- openclaw:dreaming:rem:end -->\n",
    "\n[r{n}]: docs/ref.md\n\nSee [this][r{n}].\n\n",
    "\n*Last updated: 2026-01-0{d}*\n",
]


@st.composite
def memories(draw):
    random = draw(st.randoms(use_true_random=True))
    palette = random.sample(BLOCKS, random.randint(3, len(BLOCKS)))
    text = "".join(random.choice(palette).format(n=n, d=n % 9 + 1) for n in range(random.randint(40, 200)))
    text = random.choice(["", "", "---\nowner: me\n---\n"]) + text + random.choice(["", "", "end", "```\nopen"])
    return text.replace("\n", random.choice(["\n", "\r\n"]))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(memories(), st.sampled_from(["openclaw", "claude-code"]), st.booleans())
def test_nothing_is_lost_a_second_run_is_idle_and_undo_is_exact(text, host, move_topics):
    with tempfile.TemporaryDirectory() as folder:
        limits = {"bootstrap_max_chars": 2000} if host == "openclaw" else {"memory_lines": 60}
        root = workspace(Path(folder), text, host, **limits)
        before = snapshot(root)
        result = compact(root, move_topics=move_topics)
        once, after = snapshot(root), read(root)

        assert lines_of(text) <= reachable(root)
        assert len(backups(root)) == (once != before)
        if move_topics and "[r" not in text:
            assert not [finding for finding in result.findings if finding.severity == "error"]
        for path in once.keys() - before.keys() | {"MEMORY.md"}:
            check_structure(read(root, path), crlf="\r\n" in text)
        assert headings(after) <= headings(text)

        compact(root, move_topics=move_topics)
        assert snapshot(root) == once
        evolvelint.undo(root)
        assert snapshot(root) == before


def headings(text):
    """The lines that underline or are a heading; a seam must not make a new one."""
    return {text[one.start : one.body_start].splitlines()[-1] for one in Markdown(text).sections}


def check_structure(text, crlf):
    assert text.count("\r\n") == (text.count("\n") if crlf else 0)
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("<!-- openclaw-memory-promotion:k"):
            assert following.startswith(f"- Promoted {line.split(':k')[1].split()[0]} ")
    assert text.count("rem:start") == text.count("rem:end")
    assert text.count("```sh") == text.count("# fenced") == text.count("01 fenced")
