"""A command of two words, such as `memory recall`, leaves every line that named paths its meaning."""

import pytest

from evolvelint import Command, UsageError
from evolvelint.builtin import CATALOGUE
from evolvelint.cli import arguments, main


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setitem(CATALOGUE.commands, "wool grade", Command("wool.grade", "grade a fleece"))
    monkeypatch.setitem(CATALOGUE.commands, "wool card", Command("wool.card", "card a fleece"))
    monkeypatch.chdir(tmp_path)
    for name in ("wool", "skills", "card"):
        (tmp_path / name).mkdir()


@pytest.mark.parametrize("line", ["wool", "wool --fix", "wool skills", "wool --select grade", "wool card skills --fix"])
def test_paths_are_checked(line):
    assert main._choose_command(line.split())[:2] == ("check", line.split())


@pytest.mark.parametrize(
    ("line", "name", "rest"),
    [
        ("wool grade", "wool grade", ""),
        ("wool grade skills", "wool grade", "skills"),
        ("wool card merino", "wool card", "merino"),
        ("--format json wool grade --limit 2", "wool grade", "--format json --limit 2"),
    ],
)
def test_the_second_word_names_the_command(line, name, rest):
    assert main._choose_command(line.split())[:2] == (name, rest.split())


def test_a_slip_gets_advice(tmp_path):
    with pytest.raises(UsageError, match="did you mean 'grade'"):
        main._choose_command(["wool", "grde"])
    (tmp_path / "wool").rmdir()
    with pytest.raises(UsageError, match=r"no such file or folder: 'wool'; .* grade, card"):
        main._choose_command(["wool"])


def test_text_after_two_dashes_stays_as_typed():
    parser = arguments.Parser()
    parser.add_argument("text", nargs="+", type=arguments.as_typed)
    words = main._with_paths_marked(["--", "--force", "./-x"])
    assert parser.parse_intermixed_args(words).text == ["--force", "./-x"]
