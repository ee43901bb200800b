"""Work in the background, which says how far it is and can be stopped within a game."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..progress import Stopped, scope

_REPORT_EVERY = 0.15  # seconds


class Job:
    """One thread does `work`. Another calls `report` meanwhile, and `end` afterwards."""

    def __init__(
        self, work: Callable[[], None], report: Callable[[], None], end: Callable[[], None]
    ) -> None:
        self.games: np.ndarray | None = None  # the batch under way; None while compiling
        self.error: Exception | None = None
        self.was_stopped = False
        self._stop = np.zeros(1, bool)
        self._worker = threading.Thread(target=self._do, args=[work], daemon=True)
        self._reporter = threading.Thread(target=self._follow, args=[report, end], daemon=True)

    def start(self) -> None:
        self._reporter.start()

    @property
    def is_running(self) -> bool:
        return self._reporter.is_alive()

    def stop(self) -> None:
        self.was_stopped = True
        self._stop[0] = True

    def allow(self, seconds: float) -> None:
        """Let work that was stopped go on for a little, to tidy up."""
        self._stop[0] = False
        threading.Timer(seconds, self.stop).start()

    def wait(self) -> None:
        while self.is_running:
            time.sleep(0.02)  # an interrupted `join` would mark the thread as ended

    def _do(self, work: Callable[[], None]) -> None:
        scope.stop, scope.keeps_stopped_run = self._stop, True
        scope.follow = self._note_games
        try:
            with suppress(Stopped):
                work()
        except Exception as error:  # a thread has no cell to show it in
            self.error = error

    def _note_games(self, games: np.ndarray) -> None:
        self.games = games

    def _follow(self, report: Callable[[], None], end: Callable[[], None]) -> None:
        self._worker.start()
        while self._worker.is_alive():
            report()
            self._worker.join(_REPORT_EVERY)
        end()
