"""The entry point. It imports only the command that is asked for, and turns a user's mistake into one line."""

import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from knockback.errors import UserError, require_known
from knockback.threads import spin_briefly

COMMANDS = {
    "demo": "Train a Sumo agent from nothing, score it, and write a video and a report",
    "train": "Train an agent by self-play",
    "resume": "Go on with a run",
    "distill": "Teach an agent on pixels to play as any other agent does",
    "clone": "Teach an agent to play as in some recordings",
    "eval": "Play many games between two agents and print the score",
    "watch": "Film games between two agents",
    "rank": "Rate several agents in a round robin",
    "compare": "Draw the learning curves of several runs, grouped by their settings",
    "map": "Import an arena from a world or schematic, list maps, or draw one",
    "marlo": "Train, score or film the agent for the three cooperative MARLÖ tasks",
    "play": "Play a duel against an agent in the browser",
    "serve": "Host duels against an agent for Minecraft 1.8 clients",
    "join": "Have an agent join your own Minecraft 1.8 server",
    "results": "Report on live games, or film a recorded one",
    "remote": "Serve environments over gRPC",
    "verify": "Replay recorded movement and print the worst error",
    "bench": "Measure speed on this machine, beside the peers that are installed",
    "gpu": "Check the GPU against the CPU, measure its speed, and train on it",
}
USER_ERROR, FAILED, INTERRUPTED = 2, 1, 130


def main(arguments: Sequence[str] | None = None) -> int:
    command, *rest = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    spin_briefly()
    try:
        if command in ("-h", "--help"):
            lines = (f"  {name:8} {summary}" for name, summary in COMMANDS.items())
            print("usage: knockback COMMAND [--help] ...\n", *lines, sep="\n")
            return 0
        if command == "--version":
            print(import_module("importlib.metadata").version("knockback"))
            return 0
        require_known("command", command, COMMANDS)
        return import_module(f"knockback.cli.{command}").run(rest) or 0
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        return _fail(re.sub(r"^\[Errno \d+\] ", "", str(error)), USER_ERROR)
    except (UserError, MemoryError) as error:
        return _fail(str(error) or "Out of memory.", USER_ERROR)
    except FloatingPointError as error:
        return _fail(str(error), FAILED)
    except KeyboardInterrupt:
        return INTERRUPTED


def _fail(message: str, code: int) -> int:
    print("knockback:", " ".join(message.split()), file=sys.stderr)
    return code
