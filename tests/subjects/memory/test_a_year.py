"""A memory that is written to every week, and compacted whenever it is full."""

import random
import re
from datetime import timedelta

import pytest
from memory_support import NOW, backups, compact, findings, lines_of, reachable, read, topics, workspace
from support import snapshot, write

NOUNS = [
    "kiln",
    "glaze",
    "clay",
    "wheel",
    "market",
    "rent",
    "van",
    "shelf",
    "sieve",
    "apron",
    "ledger",
    "stall",
    "crate",
    "lamp",
    "drain",
    "roof",
]
ASPECTS = ["supplier", "repair", "budget", "schedule", "safety", "storage"]


def week(number, day, rng, rule_every):
    """Two subjects, one with a rule in it, and a dated entry."""
    text = ""
    for has_rule in (number % rule_every == 0, False):
        noun = rng.choice(NOUNS) if number % 2 else "".join(rng.choices("bdklmnprstaeiou", k=7))
        text += f"\n## {noun.title()} {rng.choice(ASPECTS)} {number}\n"
        text += "".join(
            f"- The {noun} batch {number}.{k} went to bay {rng.randrange(999)} by cart.\n" for k in range(18)
        )
        text += f"- Never stack the {noun} of week {number}.\n" * has_rule
    return text + f"\n## {day:%Y-%m-%d} Open day\n- {number} visitors came.\n"


@pytest.mark.parametrize(("host", "rule_every"), [("openclaw", 1), ("claude-code", 3)])
def test_a_year_of_weekly_passes(tmp_path, host, rule_every):
    root, rng, written = workspace(tmp_path, "# Memory\n", host), random.Random(1), ""
    for number in range(52):
        now = NOW + timedelta(weeks=number)
        written += (new := week(number, now - timedelta(days=2), rng, rule_every))
        write(root, {"MEMORY.md": read(root) + new})
        compact(root, now)
        kept = lines_of(read(root))
        assert lines_of(new) <= kept, number
        assert set(re.findall("- Never .*", written)) <= kept, number
    assert not [it for it in findings(root) if it.severity == "error"]
    assert 5 < len([path for path in snapshot(root) if "topic" in path]) <= 30
    assert len(backups(root)) == 12
    assert lines_of(written) <= reachable(root)


def section(title, lines=60, extra=""):
    return (
        f"## {title}\n{extra}" + "".join(f"- Entry {k} of {title} is written out here.\n" for k in range(lines)) + "\n"
    )


def test_related_sections_share_a_file_across_runs(tmp_path):
    filler = section("Rules of the house", 380)
    root = workspace(tmp_path, "# Memory\n" + section("Glaze recipes") + section("Rent") + filler)
    compact(root)
    write(root, {"MEMORY.md": read(root) + section("Glaze faults")})
    compact(root, NOW + timedelta(weeks=2))
    assert "- Entry 0 of Glaze faults" in read(root, "memory/topics/glaze-recipes.md")
    assert "Glaze" not in read(root, "memory/topics/rent.md")


@pytest.mark.parametrize(
    ("heading", "options"),
    [
        ("## 2026-01-05 Kiln <!-- evolvelint: pin -->\n", {}),
        ("## 2026-01-05 Kiln\n<!-- evolvelint: pin -->\n", {}),
        ("<!-- evolvelint: pin -->\n## 2026-01-05 Kiln\n", {}),
        ("## 2026-01-05 Kiln\n", {"pin": ["2026-01-05 kiln"]}),
    ],
)
def test_a_pinned_section_stays_whole(tmp_path, heading, options):
    pinned = heading + "- The same line stands here twice, on purpose.\n" * 2 + "### Shelves\n- Nine.\n"
    root = workspace(tmp_path, "# Memory\n" + topics(20) + pinned + "\n" + topics(9, first=20))
    compact(root, **options)
    assert heading in read(root)
    assert pinned.removeprefix("<!-- evolvelint: pin -->\n") in read(root) and findings(root) == []


def test_the_owner_is_told_which_pinned_section_is_too_long(tmp_path):
    root = workspace(tmp_path, "# Memory\n" + section("Kiln", 600, "<!-- evolvelint: pin -->\n") + topics(2))
    (fix,) = compact(root).fixes
    assert fix.status == "skipped" and 'decide on the pinned section "Kiln"' in fix.reason


@pytest.mark.parametrize(
    ("body", "gist"),
    [
        ("### Clay\n- A.\n### Oxides\n", "Clay; Oxides"),
        ("- **Clay:** north pit\n- **Oxides**: by post\n", "Clay; Oxides"),
        ("- Cobalt comes by post.\n- Cobalt and post are dear. The word is marzipan.\n", "cobalt; post"),
    ],
)
def test_a_pointer_says_what_its_file_covers(tmp_path, body, gist):
    text = f"# Memory\n## Suppliers\n{body}" + "".join(f"- {k:040}\n" for k in range(40)) + section("Rules", 520)
    compact(root := workspace(tmp_path, text))
    assert f"- Moved: [Suppliers](memory/topics/suppliers.md): on {gist}\n" in read(root)
