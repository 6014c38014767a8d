"""All that a run needs to go on exactly as if it had never stopped, in one file.

Only one process on a CPU repeats itself exactly, so only its games in progress are kept. Others start again.
"""

import dataclasses
from pathlib import Path

import torch
from torch import Tensor, nn

from knockback.agents.files import read_tensors, write_tensors
from knockback.envs.snapshots import layout_of, restore, snapshot_of
from knockback.errors import UserError
from knockback.training.actors import Actor
from knockback.training.progress import Progress
from knockback.training.rollout import Diverged
from knockback.training.teachers import Teacher
from knockback.training.trainer import Trainer


def tensors_of_learner(learner: nn.Module, optimiser: torch.optim.Optimizer, prefix: str = "") -> dict[str, Tensor]:
    if not all(parameter.isfinite().all() for parameter in learner.parameters()):
        raise Diverged("the weights are not finite")
    tensors = {f"{prefix}weights/{name}": weight for name, weight in learner.state_dict().items()}
    for name, parameter in learner.named_parameters():
        tensors |= {f"{prefix}adam/{name}/{key}": value for key, value in optimiser.state.get(parameter, {}).items()}
    return tensors


def restore_learner(
    learner: nn.Module, optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor], prefix: str = ""
) -> None:
    learner.load_state_dict(_under(f"{prefix}weights/", tensors))
    for name, parameter in learner.named_parameters():
        state = _under(f"{prefix}adam/{name}/", tensors)
        optimiser.state[parameter] = {key: value.to(parameter.device) for key, value in state.items()}


def save_checkpoint(path: Path, trainer: Trainer) -> None:
    learner = trainer.learner
    tensors = tensors_of_learner(learner, learner.optimiser)
    if layout := _layout(trainer):
        tensors |= {f"games/{name}": torch.from_numpy(array) for name, array in snapshot_of(trainer.simulation).items()}
        tensors |= _carried(trainer)
    tensors["trained_steps"] = torch.tensor(trainer.network.card.steps)
    write_tensors(path, "checkpoint", dataclasses.replace(trainer.progress, layout=layout), tensors)


def load_checkpoint(path: Path, trainer: Trainer) -> None:
    """If the engine's records have changed since the file was written, only the games in progress start again."""
    trainer.progress, tensors = read_tensors(path, "checkpoint", Progress)
    learner = trainer.learner
    try:
        restore_learner(learner, learner.optimiser, tensors)
        trainer.network.card = dataclasses.replace(trainer.network.card, steps=int(tensors["trained_steps"]))
        if not (layout := _layout(trainer)) or layout != trainer.progress.layout:
            return trainer.start_games()
        trainer.seat_opponents(trainer.progress.opponents)
        restore(trainer.simulation, {name: tensor.numpy() for name, tensor in _under("games/", tensors).items()})
        for name, tensor in _carried(trainer).items():
            tensor.copy_(tensors[name])
    except UserError:
        raise
    except (KeyError, RuntimeError, ValueError):
        raise UserError(f"{path} does not fit the settings in run.json. Has either been edited?") from None


def _layout(trainer: Trainer) -> str:
    """Empty where the games in progress are not kept."""
    return "" if trainer.games.on_gpu or trainer.ranks.count > 1 else layout_of(trainer.simulation)


def _carried(trainer: Trainer) -> dict[str, Tensor]:
    """What the players carry from one decision to the next."""
    collector = trainer.collector
    players: list[Actor | Teacher] = [
        collector.learner,
        *collector.opponents,
        *([collector.teacher] if collector.teacher else []),
    ]
    carried = {f"players/{i}/{name}": t for i, player in enumerate(players) for name, t in player.tensors().items()}
    return carried | {"first": collector.first}


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
