"""Steps a second through `knockback remote`, beside the local environment: python tests/remote_speed.py [GAME]"""

import re
import subprocess
import sys
import time
from contextlib import closing

import knockback
from knockback.live.remote import client

SECONDS = 3
BATCHES = ("state", 1), ("state", 64), ("state", 4096), ("pixels", 1), ("pixels", 64), ("pixels", 512)


def steps_a_second(env):
    with closing(env):
        env.reset(seed=0)
        actions = [env.action_space.sample() for _ in range(8)]
        env.step(actions[0])
        start, steps = time.monotonic(), 0
        while (seconds := time.monotonic() - start) < SECONDS:
            env.step(actions[steps % len(actions)])
            steps += 1
        return steps * env.num_envs / seconds


def main(game="sumo"):
    command = [sys.executable, "-m", "knockback", "remote", game, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"\S+:\d+", server.stdout.readline())[0]
            for obs, games in BATCHES:
                local = steps_a_second(knockback.make_vec(game, games, obs=obs, opponent="expert"))
                remote = steps_a_second(client.make_vec(address, games, obs=obs, opponent="expert"))
                print(f"{obs}, {games} games: {local:,.0f} steps/s local, {remote:,.0f} remote")
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
