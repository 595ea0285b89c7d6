"""The progress bar. A thread draws it, so that it also appears during one long step."""

from __future__ import annotations

import threading
from collections.abc import Callable

_AFTER_SECONDS = 1.0
_FRAME_SECONDS = 0.1

State = tuple[str, int, int | None]  # what is being done, how many are done, and of how many if that is known


class ProgressBar:
    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns once the bar is wiped."""
        self._stopped.set()
        self._thread.join()

    def _draw(self) -> None:
        if self._stopped.wait(_AFTER_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        bar = Progress(
            *columns,
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        what, done, total = self._state()
        task = bar.add_task(what, completed=done, total=total)
        with bar:
            while not self._stopped.wait(_FRAME_SECONDS):
                what, done, total = self._state()
                bar.update(task, description=what, completed=done, total=total, refresh=True)
