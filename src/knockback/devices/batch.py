"""`Batch` on a GPU: the same contract, with PyTorch's tensors in place of NumPy's arrays."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from knockback.devices.choice import enough_memory, open_device
from knockback.engine.duel import Outcome
from knockback.envs.actions import numbers
from knockback.envs.batch import Batch, Step
from knockback.errors import UserError
from knockback.games.game import Game

FEWER_GAMES = "Lower num_games"


class CudaBatch(Batch):
    """`info["reward_terms"]` is a dictionary of tensors. A policy as the opponent plays through a copy."""

    def __init__(self, game: str | Game, num_games: int = 1, *, device: Any, **options: Any) -> None:
        if not (named := re.fullmatch(r"cuda(?::(\d+))?", str(device))):
            raise UserError(f"Unknown device {str(device)!r}. Choose from: cpu, cuda, cuda:N.")
        self.device = open_device("cuda", None if named[1] is None else int(named[1]))
        from knockback.devices.cuda_games import CudaGames  # only now is numba-cuda known to be there

        super().__init__(game, num_games, **options)
        with enough_memory(FEWER_GAMES):
            self.games = games = CudaGames(self.simulation, self.device)
        controls = self.simulation.controls
        self._device_rows, self._limits = games.tensor(self._rows), games.tensor(controls.limits)
        self._levels = {name: games.tensor(controls.levels[name]) for name in controls.planes}
        self._sizes = games.tensor([len(levels) for levels in self._levels.values()])
        self._own_actions = games.actions.unflatten(1, (-1, 2))[:, :, self._seats]

    @enough_memory(FEWER_GAMES)
    def reset(self, seed: int | None = None) -> Any:
        if seed is not None:
            self.games.reseed(seed)
        self.games.states = torch.empty_like(self.games.states)
        self.games.restart()
        self._started = True
        if self._rival:
            self._rival.reset(seed)
        return self._observe(slice(None))

    @enough_memory(FEWER_GAMES)
    def step(self, actions: Any) -> Step:
        self._require_started()
        games, controls = self.games, self.simulation.controls
        components = self._from_discrete(actions) if controls.kind == "discrete" else actions
        controls.write_components(components, self._own_actions, self._numbers)
        if rival := self._rival:
            observations = games.observe(rival.policy.obs, games.tensor(rival.rows), rival.picture)
            games.actions[:, 1::2] = games.tensor(rival.choose(observations.cpu().numpy()))
        self._check_actions()
        games.states = torch.empty_like(games.states)
        rewards, terms, outcomes = games.tick()
        over = outcomes != Outcome.PLAYING.value
        ended = over.nonzero()[:, 0]
        results, terms = outcomes[ended].long(), terms.unflatten(0, (-1, 2))[:, self._seats]
        info: dict[str, Any] = {
            "ended": ended,
            "final_obs": self._observe(ended),
            "winner": torch.where(results < Outcome.DRAW.value, results, -1),
            "reward_terms": dict(zip(self.simulation.term_names, terms.unbind(-1), strict=True)),
        }
        if self.autoreset and len(ended):
            self._restart(over)
        ends = outcomes <= Outcome.DRAW.value, outcomes == Outcome.CUT_OFF.value
        games.check()
        return Step(self._observe(slice(None)), *(rewards.view(-1, 2)[:, self._seats], *ends), info)  # type: ignore[arg-type]

    def step_one(self, actions: Any) -> Step:
        raise UserError("On a GPU, use step().")

    def restart(self, games: Any) -> Any:
        chosen = self.games.tensor(self._chosen(games.cpu() if isinstance(games, Tensor) else games))
        self.games.states = self.games.states.clone()
        self._restart(torch.zeros(self.num_games, dtype=torch.bool, device=self.device).index_fill(0, chosen, True))
        return self._observe(chosen)

    def set_rewards(self, weights: Mapping[str, float]) -> None:
        super().set_rewards(weights)
        self.games.follow_conditions()

    def _restart(self, chosen: Tensor) -> None:
        self.games.restart(chosen)
        if self._rival:
            self._just_started(chosen.cpu().numpy())

    def _observe(self, games: Any) -> Any:
        if not self._pixels:
            return self.games.states[games, self._seats]
        rows = self._device_rows[games]
        return (frames := self._frames(rows.flatten())).view(*rows.shape, *frames.shape[1:])

    def _frames(self, rows: Any, **picture: Any) -> Any:
        return self.games.observe("pixels", self.games.tensor(rows), picture)

    def _numbers(self, name: str, values: Any) -> Tensor:
        given = values.detach() if isinstance(values, Tensor) else numbers(name, values).astype(np.float32)
        return self.games.tensor(given)

    def _from_discrete(self, actions: Any) -> dict[str, Tensor]:
        indices = self._numbers("Discrete actions", actions)
        fits = indices.shape == (*self._own_actions.shape[1:], len(self._sizes))
        if not (fits and _among(indices, 0, self._sizes).all()):
            self.simulation.controls.write(indices.float().cpu().numpy(), self._actions)  # which says what is wrong
        columns = indices.long().unbind(-1)
        return {name: levels[column] for (name, levels), column in zip(self._levels.items(), columns, strict=True)}

    def _check_actions(self) -> None:
        """A kernel checks no bounds, so this is worth waiting for."""
        planes, (firsts, counts) = self.games.actions, self._limits.split(1, 1)
        if not torch.where(counts > 0, _among(planes, firsts, counts), planes.isfinite()).all():
            wrong = planes.cpu().numpy().copy()
            planes.zero_()
            self.simulation.controls.check(wrong)  # which says what is wrong


def _among(values: Tensor, firsts: Tensor | int, counts: Tensor) -> Tensor:
    return (values >= firsts) & (values < firsts + counts) & (values == values.long())
