"""Keeping results and recordings without holding up a tick: all that touches the disk runs on other threads."""

import logging
import secrets
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from knockback.evaluation.recordings.files import SUFFIX, save_recording
from knockback.evaluation.recordings.tape import Tape
from knockback.live.records.results import DEFAULT_RESULTS, Result, insert_result, open_results, select_results

log = logging.getLogger(__name__)


class Archive:
    """Use it in a `with` block, whose end waits for all that is still to be written."""

    def __init__(self, results: Path = DEFAULT_RESULTS, recordings: Path | None = None) -> None:
        self.recordings = recordings
        if recordings:
            recordings.mkdir(parents=True, exist_ok=True)
        self._connection = open_results(results)
        # A thread each, so that no result waits behind a long recording.
        self._clerk, self._packer = ThreadPoolExecutor(1, "results"), ThreadPoolExecutor(1, "recordings")

    def add(self, result: Result, tape: Tape | None = None, agent_seat: int = 1) -> Future[None]:
        """Once the future is done, the result survives a kill. Tell the player only then. A failure is logged."""
        if tape and self.recordings:
            # No player's name goes into a file's.
            path = self.recordings / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}{SUFFIX}"
            result = replace(result, recording=str(path.absolute()))
            winner = {"agent": agent_seat, "player": 1 - agent_seat}.get(result.winner)
            self._packer.submit(lambda: save_recording(path, tape.finish(winner))).add_done_callback(_log_failure)
        stored = self._clerk.submit(insert_result, self._connection, result)
        stored.add_done_callback(_log_failure)
        return self._clerk.submit(stored.result)  # a caller that gives up waiting must not cancel the write itself

    def history(self, player: str) -> Future[list[Result]]:
        """A player's results in all games, oldest first, with every one that was added before this call."""
        return self._clerk.submit(select_results, self._connection, player)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._clerk.shutdown()
        self._connection.close()
        self._packer.shutdown()


def _log_failure(future: Future[Any]) -> None:
    if error := future.exception():
        log.error("A game could not be stored: %s", error)
