"""The instruction and memory files of Claude Code and Codex."""

import pytest
from host_views import fates_of, host_of, numbered
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

import evolvelint
from evolvelint.hosts.claude_code.memory import counted_lines


@pytest.mark.parametrize(
    ("text", "lost", "cause"),
    [
        (numbered(200, 20) + "\n\n", (), None),
        (numbered(221, 20), ((201, 221),), "lines"),
        (numbered(221, 20).replace("\n", "\r\n"), ((201, 221),), "lines"),
        ("a" + numbered(100, 250), (), None),
        ("aa" + numbered(100, 250), ((100, 100),), "size"),
        (numbered(100, 300), ((84, 100),), "size"),
        (("记" * 199 + "\n") * 100, (), None),
        ("---\na: b\n---\n<!-- one\ntwo -->\n" + numbered(201, 20), ((206, 206),), "lines"),
        ("```\n<!-- shown -->\n```\n" + numbered(198, 20), ((201, 201),), "lines"),
        ("a\n<!-- b -->\n\n\n" + numbered(199, 20), (), None),
        ("- a\n  <!-- b -->\n" + numbered(199, 20), ((201, 201),), "lines"),
        ("a\n<!-- b --> c\n\n" + numbered(198, 20), ((201, 201),), "lines"),
    ],
    ids=lambda value: len(value) if isinstance(value, str) else None,
)
def test_claude_code_cuts_the_end_of_its_index_at_a_line(tmp_path, text, lost, cause):
    host = host_of(write(tmp_path, {"MEMORY.md": text}), "claude-code")
    (fate,) = host.files()
    assert (fate.status, fate.lost_lines, fate.cause) == ("truncated" if lost else "whole", lost, cause)
    assert host.memory_limit().fits(text) is not bool(lost)


def test_claude_code_follows_imports_for_four_hops(tmp_path):
    files = {f"docs/{n}.md": f"See @{n + 1}.md. Or @../CLAUDE.md\n" for n in range(1, 7)}
    files |= {
        "CLAUDE.md": "x" * 60_000 + "\n@docs/1.md `@AGENTS.md` @someone\n```\n@AGENTS.md\n```\n",
        "AGENTS.md": "a",
    }
    host = host_of(write(tmp_path, files), "claude-code")
    assert [(fate.path, fate.status) for fate in host.files()] == [
        ("CLAUDE.md", "whole"),
        *((f"docs/{n}.md", "whole") for n in range(1, 5)),
        ("docs/5.md", "omitted"),
    ]
    assert list(host.unread_files()) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("text", "imported"),
    [
        *((f"See {written} now", ["a.md"]) for written in ("@a.md,", "@a.md:", "**@a.md**", "[@a.md](u)", "@./a.md#b")),
        ("@b\\ c.md", ["b c.md"]),
        *((text, []) for text in ("(@a.md)", "me@a.md", "Code:\n\n    @a.md", "<!-- @a.md -->", "@a.png")),
    ],
)
def test_what_claude_code_takes_for_an_import(tmp_path, text, imported):
    root = write(tmp_path, {"CLAUDE.md": text, "a.md": "a", "b c.md": "b", "a.png": "c"})
    assert list(fates_of(root, "claude-code")) == ["CLAUDE.md", *imported]


def test_claude_code_reads_agents_md_only_without_a_claude_md_and_skips_a_huge_one(tmp_path):
    assert list(fates_of(write(tmp_path, {"AGENTS.md": "a"}), "claude-code")) == ["AGENTS.md"]
    fates = fates_of(write(tmp_path, {"CLAUDE.md": "c" * (4 << 20) + "c"}), "claude-code")
    assert {path: fate.status for path, fate in fates.items()} == {"CLAUDE.md": "unreadable"}


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from(["---", "\n", "\r\n", "<!--", "-->", "```", " ", "a", "\ufeff"])).map("".join))
def test_counted_lines_are_lines_of_the_text_in_order(text):
    lines = counted_lines(text)
    assert [number for number, _ in lines] == sorted({number for number, _ in lines})
    assert all(line in text.split("\n")[number - 1] for number, line in lines)


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        (numbered(256, 128), ()),
        (numbered(256, 128) + "x\ny\n", ((257, 258),)),
        (("记" * 99 + "\n") * 120, ((110, 120),)),
    ],
    ids=["exactly full", "over", "CJK"],
)
def test_codex_counts_bytes_and_keeps_the_head(tmp_path, text, lost):
    fate = fates_of(write(tmp_path, {"AGENTS.md": text}), "codex")["AGENTS.md"]
    assert (fate.status, fate.size, fate.lost_lines) == ("truncated" if lost else "whole", len(text.encode()), lost)


@pytest.mark.parametrize(
    ("config", "limit"),
    [("{} = 65_536", 65_536), ("[profile]\n{} = 65536", 32_768), ("{} = true", 32_768), ("{} = = 1", 32_768)],
)
def test_codex_takes_its_budget_from_the_projects_config(tmp_path, config, limit):
    root = write(tmp_path, {"AGENTS.md": numbered(400), ".codex/config.toml": config.format("project_doc_max_bytes")})
    assert fates_of(root, "codex")["AGENTS.md"].limit == limit


@pytest.mark.parametrize(("count", "listed"), [(200, 200), (400, 391)])
def test_codex_lists_skills_by_a_short_path(tmp_path, count, listed):
    files = {f".agents/skills/some-skill-{n}/SKILL.md": "---\ndescription: d\n---\n" for n in range(count)}
    omitted = host_of(write(tmp_path, files), "codex").catalog().omitted
    # The project's own path is named once, so the temp folder's length can cost a skill.
    assert count - len(omitted) == pytest.approx(listed, abs=1)


def test_codex_judges_each_folder_as_a_working_folder(tmp_path):
    files = {
        "AGENTS.md": numbered(200),
        "api/AGENTS.md": numbered(100),
        "api/v1/deep/AGENTS.md": numbered(30),
        "api/v1/deep/last/AGENTS.md": numbered(2),
        "api-docs/AGENTS.md": numbered(400),
        "api-docs/AGENTS.override.md": numbered(100),
        "vendor/.git": "gitdir: elsewhere\n",
        "vendor/AGENTS.md": numbered(200),
    }
    host = host_of(write(tmp_path, files), "codex")
    assert {fate.path: (fate.status, fate.limit, fate.lost_lines) for fate in host.files()} == {
        "AGENTS.md": ("whole", 32_768, ()),
        "api/AGENTS.md": ("whole", 12_768, ()),
        "api/v1/deep/AGENTS.md": ("truncated", 2768, ((28, 30),)),
        "api/v1/deep/last/AGENTS.md": ("omitted", 0, ((1, 2),)),
        "api-docs/AGENTS.override.md": ("whole", 12_768, ()),
        "vendor/AGENTS.md": ("whole", 32_768, ()),
    }
    assert list(host.unread_files()) == ["api-docs/AGENTS.md"]


@pytest.mark.parametrize("named", ["api", "api/AGENTS.md"])
def test_codex_counts_the_files_above_what_the_user_named(tmp_path, named):
    write(tmp_path, {".git/HEAD": "", "AGENTS.md": numbered(300), "api/AGENTS.md": numbered(30)})
    assert host_of(tmp_path / named, "codex").files()[-1][1:4] == ("truncated", 3000, 2768)


@pytest.mark.parametrize(
    ("override", "usual", "told"), [("", "Rule.\n", True), ("Mine.\n", "Rule.\n", False), ("", "", False)]
)
def test_an_empty_override_that_hides_instructions_is_reported(tmp_path, override, usual, told):
    findings = evolvelint.check(write(tmp_path, {"AGENTS.override.md": override, "AGENTS.md": usual})).findings
    expected = [("AGENTS.md", "error", "overridden")] * told
    assert [(it.path, it.severity, it.data["cause"]) for it in findings] == expected


@pytest.mark.parametrize("files", [{}, {"SOUL.md": "a", "IDENTITY.md": "b"}], ids=["alone", "openclaw"])
@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md", "MEMORY.md"])
def test_a_bad_byte_in_a_loaded_file_is_one_finding(tmp_path, name, files):
    findings = evolvelint.check(write(tmp_path, {**files, name: b"caf\xe9\n"}), ignore=["core-file-missing"]).findings
    assert [it.rule for it in findings] == ["core-file-unreadable"]
