"""All that a run needs to go on exactly as if it had never stopped, in one file."""

import dataclasses
from pathlib import Path

import torch
from torch import Tensor, nn

from knockback.agents.files import read_tensors, write_tensors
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
        optimiser.state[parameter] = _under(f"{prefix}adam/{name}/", tensors)


def save_checkpoint(path: Path, trainer: Trainer) -> None:
    learner = trainer.learner
    tensors = tensors_of_learner(learner, learner.optimiser)
    tensors |= {f"games/{name}": torch.from_numpy(array) for name, array in trainer.simulation.snapshot().items()}
    tensors |= {name: tensor.clone() for name, tensor in _carried(trainer).items()}
    tensors["trained_steps"] = torch.tensor(trainer.network.card.steps)
    write_tensors(path, "checkpoint", dataclasses.replace(trainer.progress, layout=trainer.simulation.layout), tensors)


def load_checkpoint(path: Path, trainer: Trainer) -> None:
    """If the engine's records have changed since the file was written, only the games in progress start again."""
    trainer.progress, tensors = read_tensors(path, "checkpoint", Progress)
    learner = trainer.learner
    try:
        restore_learner(learner, learner.optimiser, tensors)
        trainer.network.card = dataclasses.replace(trainer.network.card, steps=int(tensors["trained_steps"]))
        if trainer.progress.opponents:
            trainer.seat_opponents(trainer.progress.opponents)
        if trainer.progress.layout != trainer.simulation.layout:
            return trainer.start_games()
        trainer.simulation.restore({name: tensor.numpy() for name, tensor in _under("games/", tensors).items()})
        for name, tensor in _carried(trainer).items():
            tensor.copy_(tensors[name])
    except UserError:
        raise
    except (KeyError, RuntimeError, ValueError):
        raise UserError(f"{path} does not fit the settings in run.json. Has either been edited?") from None


def _carried(trainer: Trainer) -> dict[str, Tensor]:
    """What the players carry from one decision to the next."""
    collector = trainer.collector
    players: list[Actor | Teacher] = [
        collector.learner,
        *collector.opponents,
        *([collector.teacher] if collector.teacher else []),
    ]
    carried = {f"players/{i}/{name}": t for i, player in enumerate(players) for name, t in player.tensors().items()}
    return carried | {"first": torch.from_numpy(collector.first)}


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
