from dataclasses import dataclass
from itertools import takewhile

from knockback.cli import train
from knockback.errors import UserError


@dataclass(frozen=True)
class Arguments(train.Arguments):
    """Teach an agent to play as in some recordings: knockback clone GAME RECORDING...

    A RECORDING is a file or a folder of them. The flags are those of `train`, and come after the recordings.
    """


def run(words: list[str]) -> None:
    named = list(takewhile(lambda word: not word.startswith("-"), words))
    if len(named) < 2 and not {"-h", "--help"} & set(words):
        raise UserError("Name the game and the recordings before any flag, as in `knockback clone sumo games/`.")
    train.start(Arguments, "clone", named[:1] + words[len(named) :], {"teacher": {"recordings": named[1:] or ["."]}})
