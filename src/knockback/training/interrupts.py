"""Ctrl-C in a run."""

import signal
import threading
from collections.abc import Callable
from typing import Any, Self


class GentleInterrupt:
    """Within this, Ctrl-C only sets `asked`. With nothing unsaved, or a second time, it stops the run at once."""

    def __init__(self, unsaved: Callable[[], bool]) -> None:
        self.asked, self._unsaved = False, unsaved
        self._hears_signals = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        if self._hears_signals:
            self._before = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: Any) -> None:
        if self._hears_signals:
            signal.signal(signal.SIGINT, self._before)

    def _interrupt(self, *_: Any) -> None:
        if self.asked or not self._unsaved():
            raise KeyboardInterrupt
        self.asked = True
