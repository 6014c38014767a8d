import argparse
from dataclasses import dataclass

from knockback.cli import train
from knockback.errors import UserError


@dataclass(frozen=True)
class Arguments(train.Arguments):
    """Teach an agent on pixels to play as any other does: knockback distill GAME --teacher AGENT.

    The student plays its own games, and the teacher says what it would have done. The flags are those of `train`.
    """


def run(words: list[str]) -> None:
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--teacher", "--teacher.agent", nargs="?")
    given, rest = early.parse_known_args(words)
    if not given.teacher and not {"-h", "--help"} & set(words):
        raise UserError("Name the teacher, as in `knockback distill sumo --teacher champion`.")
    train.start(Arguments, "distill", rest, {"obs": "pixels", "teacher": {"agent": given.teacher or "expert"}})
