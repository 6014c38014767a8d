"""Speed through `knockback remote`, with its server on this machine."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import IO, cast

from knockback.bench.sizes import steps_a_second
from knockback.live.remote import client

BATCHES = ("state", 1), ("state", 4096), ("pixels", 1), ("pixels", 512)


def speeds(game: str, seconds: float) -> Iterator[tuple[str, float]]:
    command = [sys.executable, "-m", "knockback", "remote", game, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            words = cast(IO[str], server.stdout).readline().split()
            address = next(word.rstrip(".") for word in words if word.startswith("127.0.0.1:"))
            for obs, games in BATCHES:
                with closing(client.make_vec(address, games, obs=obs, opponent="expert")) as env:
                    yield f"{obs}_{games}", games * steps_a_second(env, env.action_space, seconds)
        finally:
            server.terminate()
