"""Printing, colour, questions and progress."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING

from evolvelint import portable
from evolvelint.cli import progress_bar
from evolvelint.model import UsageError
from evolvelint.reports import text as reports_text
from evolvelint.reports import wording

if TYPE_CHECKING:
    from evolvelint.fixing.fix import Fix


def wants_colour(output: str | None = None) -> bool:
    if output or os.environ.get("NO_COLOR"):
        return False
    # The old console of Windows prints escape codes as they are. The terminals that obey them set one of these.
    is_old_console = portable.IS_WINDOWS and not {"WT_SESSION", "TERM_PROGRAM", "TERM"} & {*os.environ}
    is_able = sys.stdout.isatty() and os.environ.get("TERM") != "dumb" and not is_old_console
    return bool(os.environ.get("FORCE_COLOR")) or is_able


def emit(text: str, output: str | None = None) -> None:
    """Print a report, or write it to the file that `--output` names."""
    if output:
        try:
            with open(output, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.write(text)
        except OSError as error:
            raise UsageError(f"cannot write {output}: {error.strerror}") from None
        return
    if portable.IS_WINDOWS and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # A pipe or a file would get the local code page and CRLF, which spoil JSON and a diff.
        sys.stdout.reconfigure(encoding=None if os.environ.get("PYTHONIOENCODING") else "utf-8", newline="")
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted. Python would complain when it flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def shown_diff(diff: str, colour: bool) -> str:
    styles = {"+": "good", "-": "error", "@": "info"}
    lines = []
    for line in diff.split("\n")[:-1]:
        safe = "\t".join(map(wording.inert, line.removesuffix("\r").split("\t")))
        style = "bold" if line.startswith(("+++ ", "--- ")) else styles.get(line[:1])
        lines.append(reports_text.painted(safe, style, colour) if style else safe)
    return "".join(f"{line}\n" for line in lines)


class Terminal:
    """The approval prompt and, inside a `with` that takes over a second, progress on standard error."""

    def __init__(self, doing: str = "Checking") -> None:
        self._state: progress_bar.State = (doing, 0, None)
        self._bar: progress_bar.ProgressBar | None = None
        self._standing_answer: bool | None = None

    def __enter__(self) -> Terminal:
        self._start()
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def progress(self, what: str, done: int, total: int) -> None:
        # One long step has no share that is done.
        self._state = (what, done, total if total > 1 else None)

    def fork(self) -> int:
        """The bar stops meanwhile, since a lock that its thread held would stay locked in the new process."""
        self.close()
        if helper := os.fork():
            self._start()
        return helper

    def _start(self) -> None:
        if sys.stderr is not None and sys.stderr.isatty():
            self._bar = progress_bar.ProgressBar(lambda: self._state)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def approve(self, fix: Fix) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        self.close()
        finding = fix.finding
        sys.stderr.write(f"\n{wording.inert(f'{finding.path}:{finding.line}: {finding.rule}  {finding.message}')}\n")
        sys.stderr.write(shown_diff(fix.diff(private=True), wants_colour()))
        sys.stderr.write(f"L{fix.level}: {wording.inert(fix.summary)}? [y]es, [N]o, [a]ll, [q]uit asking: ")
        sys.stderr.flush()
        line = sys.stdin.readline()
        answer = line.strip().lower()
        self._standing_answer = {"a": True, "all": True, "q": False, "quit": False}.get(answer) if line else False
        self._start()
        return answer in ("y", "yes", "a", "all")
