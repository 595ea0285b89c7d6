"""Progress appears during one long step too, and only on a terminal."""

import io
import threading

import pytest
from support import WORKSPACE, write

from evolvelint.cli import progress_bar
from evolvelint.cli.console import Terminal
from evolvelint.cli.main import main


class Screen(io.StringIO):
    def __init__(self, awaited):
        super().__init__()
        self.awaited, self.seen = awaited, threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited in text:
            self.seen.set()
        return super().write(text)


def test_a_step_that_reports_nothing_is_shown_and_then_wiped(monkeypatch):
    monkeypatch.setattr(progress_bar, "_AFTER_SECONDS", 0)
    monkeypatch.setattr("sys.stderr", screen := Screen("Reading [logs]"))
    monkeypatch.setenv("TERM", "xterm")
    with Terminal("Reading [logs]"):
        assert screen.seen.wait(60)
    assert screen.getvalue().endswith("\x1b[2K")


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress_bar, "_AFTER_SECONDS", 600)
    monkeypatch.setattr("sys.stderr", screen := Screen(""))
    with Terminal() as terminal:
        terminal.progress("a rule", 1, 2)
    assert screen.getvalue() == ""


@pytest.mark.parametrize("is_terminal", [True, False])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("check", ["Checking"]),
        ("evolve", ["Checking"]),
        ("undo", ["Undoing"]),
        ("memory recall kiln", ["Searching memory"]),
        ("memory profile", ["Reading memory"]),
        ("memory forget glaze --yes", ["Searching memory", "Forgetting"]),
        ("memory purge --yes", ["Reading memory", "Purging"]),
    ],
)
def test_each_command_starts_and_stops_its_bar(tmp_path, monkeypatch, command, expected, is_terminal):
    stopped = []
    monkeypatch.setattr(progress_bar.ProgressBar, "__init__", lambda bar, state: setattr(bar, "first", state()[0]))
    monkeypatch.setattr(progress_bar.ProgressBar, "stop", lambda bar: stopped.append(bar.first))
    monkeypatch.setattr("sys.stderr", Screen("") if is_terminal else io.StringIO())
    write(tmp_path, WORKSPACE | {"MEMORY.md": "# Memory\n- The kiln is hot.\n- The glaze is blue.\n"})
    assert main([*command.split(), str(tmp_path)]) == 0
    assert stopped == (expected if is_terminal else [])
