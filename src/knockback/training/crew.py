"""Training on several ranks.

The first rank leads: it alone reads and writes the run's folder, holds trials and decides what comes next. The others
are sent a copy of its trainer, and then the progress before each iteration, which all ranks play and learn from.
"""

import dataclasses
import signal
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
from torch import Tensor

from knockback.agents.agent import Agent
from knockback.agents.design import Card
from knockback.agents.network import Network
from knockback.devices.choice import enough_memory
from knockback.devices.ranks import Ranks, joined
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.training.checkpoint import restore_learner, tensors_of_learner
from knockback.training.configure import untrusted_flags
from knockback.training.given import named_teacher
from knockback.training.members import rebuilt, remembered
from knockback.training.progress import Progress
from knockback.training.settings import Settings
from knockback.training.trainer import Trainer

BEGIN, END = b"begin", b"end"  # of a run, or of one inside it; any other order is a progress to iterate from
SMALLER = "Lower --ppo.games and --ppo.minibatch"
Iterate = Callable[[], tuple[int, dict[str, float]]]
Value = TypeVar("Value")


def lead(work: Callable[[Ranks], object], trusted: Collection[str]) -> None:
    """Do some training, or under `torchrun` help the first rank to. `trusted` is the code that the user has named."""
    with joined() as ranks, enough_memory(SMALLER):
        if ranks.index:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first rank saves, and then stops this one
            _follow(ranks, trusted, None)
        else:
            work(ranks)
            ranks.from_first(END)


@contextmanager
def shared(trainer: Trainer) -> Iterator[Iterate]:
    """On the first rank: gives the function that has all ranks iterate."""
    ranks, recall = trainer.ranks, trainer.recall
    if ranks.count == 1:
        yield trainer.iterate
        return

    def iterate() -> tuple[int, dict[str, float]]:
        _send(ranks, trainer.progress)
        return trainer.iterate()

    ranks.from_first(BEGIN)
    _send(ranks, dataclasses.replace(trainer.settings, device=trainer.games.device.type))  # type: ignore[arg-type]
    _send_network(ranks, trainer.network)
    _send(ranks, isinstance(trainer.teacher, Agent))
    if isinstance(trainer.teacher, Agent):
        _send_network(ranks, trainer.teacher.network)
    _send_tensors(ranks, tensors_of_learner(trainer.learner, trainer.learner.optimiser))
    _send(ranks, trainer.progress)
    trainer.recall = remembered(lambda member: _send_network(ranks, recall(member)), trainer.settings.league)
    trainer.start_games()
    yield iterate
    ranks.from_first(END)


def _follow(ranks: Ranks, trusted: Collection[str], trainer: Trainer | None) -> None:
    while (order := ranks.from_first()) != END:
        if order == BEGIN:
            _follow(ranks, trusted, _receive_trainer(ranks, trusted))
        elif trainer:
            trainer.progress = msgspec.json.decode(order, type=Progress)
            trainer.iterate()


def _receive_trainer(ranks: Ranks, trusted: Collection[str]) -> Trainer:
    """The counterpart of `shared`."""
    settings = _receive(ranks, Settings)
    if flags := untrusted_flags(settings, trusted):
        raise UserError(f"The first rank names code that this one does not. Give every rank {flags}.")
    game = find_game(settings.game)
    torch.set_num_threads(settings.threads or ranks.cores)
    network = _receive_network(ranks, game)
    teacher = Agent(_receive_network(ranks, game), game) if _receive(ranks, bool) else named_teacher(settings, game)
    tensors, progress = safetensors.torch.load(ranks.from_first()), _receive(ranks, Progress)
    recall = remembered(lambda _: _receive_network(ranks, game), settings.league)
    trainer = Trainer(settings, game, network, lambda *_: None, recall, teacher, ranks)
    restore_learner(trainer.learner, trainer.learner.optimiser, tensors)
    trainer.progress = progress
    trainer.start_games()
    return trainer


def _send(ranks: Ranks, value: object) -> None:
    ranks.from_first(msgspec.json.encode(value))


def _receive(ranks: Ranks, kind: type[Value]) -> Value:
    return msgspec.json.decode(ranks.from_first(), type=kind)


def _send_tensors(ranks: Ranks, tensors: Mapping[str, Tensor]) -> None:
    ranks.from_first(safetensors.torch.save({name: t.to("cpu", copy=True).contiguous() for name, t in tensors.items()}))


def _send_network(ranks: Ranks, network: Network) -> Network:
    _send(ranks, network.card)
    _send_tensors(ranks, network.state_dict())
    return network


def _receive_network(ranks: Ranks, game: Game) -> Network:
    return rebuilt(_receive(ranks, Card), safetensors.torch.load(ranks.from_first()), game)
