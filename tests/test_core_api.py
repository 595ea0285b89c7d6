"""Opening a workspace, checking unsaved text, and a span's end column."""

import copy
import json
import pickle

import pytest
from support import WORKSPACE, run, snapshot, write

import evolvelint
from evolvelint import Document, Span, UsageError

GOOD = "---\nname: a\ndescription: Grades raw wool\n---\n"
BROKEN = GOOD.replace("wool\n", "wool\nauthor: Team: North\n")
PLUGIN = """
from evolvelint import Finding, rule
@rule("raw-word")
def raw(skill):
    start = skill.document.text.index("raw")
    yield Finding(skill.document.span_at(start, start + 3), "Raw")
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [GOOD, BROKEN])
def test_unsaved_text_gets_the_findings_that_saving_it_would(tmp_path, text, encoding):
    file = write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": "old".encode(encoding)}) / "skills/a/SKILL.md"
    before = snapshot(tmp_path)
    alone, whole = (evolvelint.check(*paths, unsaved={file: text}).to_dict() for paths in ([], [tmp_path]))
    assert snapshot(tmp_path) == before
    file.write_bytes(text.encode(encoding))
    assert (alone, whole) == (evolvelint.check(file).to_dict(), evolvelint.check(tmp_path).to_dict())


@pytest.mark.parametrize("unsaved", [{".": "text"}, {"a.md": None}, ["a.md"], {"a.md": "x" * (17 << 20)}], ids=range(4))
def test_bad_unsaved_files_are_refused(unsaved):
    with pytest.raises(UsageError, match="unsaved"):
        evolvelint.check(unsaved=unsaved)


def test_a_file_opens_its_workspace(tmp_path):
    write(tmp_path, WORKSPACE | {"skills/a/SKILL.md": GOOD})
    workspace = evolvelint.open_workspace(tmp_path / "skills/a/SKILL.md")
    assert (workspace.root, workspace.hosts, workspace.files()) == (tmp_path, ("openclaw",), ("skills/a/SKILL.md",))


def test_sections_leave_out_frontmatter_and_code():
    document = Document("a.md", b"---\n# no\n---\n# One\r\n```\n# no\n```\n## Two\n# Three")
    found = [(it.title, document.span_at(it.start, it.end)[1:]) for it in document.sections]
    assert found == [("One", (4, 1, 8)), ("Two", (8, 1, 8)), ("Three", (9, 1, 9))]


def test_a_span_is_still_a_tuple_of_four():
    span = Span("a.md", 2, 3, end_column=9)
    assert tuple(span) == span == ("a.md", 2, 3, None)
    copies = [span._replace(line=4), copy.deepcopy(span), pickle.loads(pickle.dumps(span)), Span._make(span)]
    assert [it.end_column for it in copies] == [9, 9, 9, None]


@pytest.mark.parametrize(("end", "expected"), [(1, (1, 2)), (2, (1, 3)), (4, (1, 3)), (5, (2, 2)), (99, (2, 3))])
def test_the_end_of_a_stretch(end, expected):
    span = Document("a.md", b"ab\r\ncd").span_at(1, end)
    assert (span.end_line, span.end_column) == expected


def test_each_format_shows_the_end_column(tmp_path):
    write(tmp_path, {"marks.py": PLUGIN})
    root = write(tmp_path / "w", WORKSPACE | {"skills/a/SKILL.md": GOOD})

    def shown(format):
        arguments = ["-p", "marks", "--select", "raw-word", "--format", format]
        return run(*arguments, cwd=root, env={"PYTHONPATH": str(tmp_path)}).stdout

    (finding,) = json.loads(shown("json"))["findings"]
    assert (finding["column"], finding["end_line"], finding["end_column"]) == (21, 3, 24)
    (result,) = json.loads(shown("sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["endColumn"] == 24
    assert "col=21,endColumn=24," in shown("github")
    assert f"| {' ' * 20}^^^\n" in shown("text")
