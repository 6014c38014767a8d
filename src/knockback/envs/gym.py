"""Gymnasium environments: the caller plays seat 0 against an opponent."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.batch import Batch
from knockback.errors import UserError, require_known
from knockback.jit import Array

RESULTS = np.array(["win", "loss", "draw"], object)  # for seat 0, by winner; a draw's is -1
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND}


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None:
        require_known("render mode", mode, METADATA["render_modes"])
    return mode


def refuse_options(options: dict[str, Any] | None) -> None:
    if options:
        raise UserError(
            f"reset() takes no options, but was given {', '.join(options)}. Pass them when making the environment."
        )


def seat_info(terms: Any, winner: int | None, seat: int) -> dict[str, Any]:
    """`terms` is one seat's record of reward terms. `winner` is None unless the rules have just ended the game."""
    info = {"reward_terms": dict(zip(terms.dtype.names, terms.item(), strict=True))}
    return info if winner is None else info | {"result": RESULTS[winner if winner < 0 else winner ^ seat]}


class SingleEnv(gymnasium.Env[Array, Any]):
    metadata = METADATA

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch, self.render_mode = batch, checked_render_mode(render_mode)
        self.action_space, self.observation_space = batch.action_space, batch.observation_space
        self._over = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        refuse_options(options)
        super().reset(seed=seed)
        self._over = False
        return self.batch.reset(seed)[0], {}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise UserError("The game is over: call reset() before the next step().")
        obs, rewards, terminated, truncated, info = self.batch.step_one([action])
        self._over = len(info["ended"]) > 0
        report = seat_info(info["reward_terms"][0], info["winner"][0] if terminated[0] else None, 0)
        return obs[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), report

    def render(self) -> Any:
        return self.batch.render() if self.render_mode else None


class BatchedEnv(VectorEnv[Array, Any, Array]):
    """Natively batched. By default a game that ends restarts in the same step, so no filler step is ever returned."""

    def __init__(
        self,
        batch: Batch,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    ) -> None:
        modes = {mode.value: mode for mode in (AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP)}
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        require_known("autoreset mode", name, modes)
        self.batch, self.render_mode, self.num_envs = batch, checked_render_mode(render_mode), batch.num_games
        self.metadata = {**METADATA, "autoreset_mode": modes[name]}
        batch.autoreset = modes[name] == AutoresetMode.SAME_STEP
        self.single_action_space, self.single_observation_space = batch.action_space, batch.observation_space
        self.action_space = batch_space(batch.action_space, self.num_envs)
        self.observation_space = batch_space(batch.observation_space, self.num_envs)
        self._waiting = np.zeros(0, np.intp)  # games that ended in the last step, and are still to restart

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        refuse_options(options)
        obs = self.batch.reset(seed)
        super().reset(seed=seed)
        self._waiting = self._waiting[:0]
        return obs, {}

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        obs, rewards, terminated, truncated, details = self.batch.step(actions)
        info: dict[str, Any] = {}
        if len(self._waiting):
            obs[self._waiting] = self.batch.restart(self._waiting)
            terminated[self._waiting] = truncated[self._waiting] = False
        if (terminated | truncated).any():
            results, decided = np.empty(self.num_envs, object), terminated[details["ended"]]
            results[details["ended"][decided]] = RESULTS[details["winner"][decided]]
            info = {"result": results, "_result": terminated.copy()}
        if not self.batch.autoreset:
            self._waiting = np.flatnonzero(terminated | truncated)
        elif info:
            final = np.empty(self.num_envs, object)
            for game, last in zip(details["ended"].tolist(), details["final_obs"], strict=True):
                final[game] = last
            ended = terminated | truncated
            info = {"final_obs": final, "_final_obs": ended, "final_info": info, "_final_info": ended.copy()}
        terms, everywhere = details["reward_terms"], np.ones(self.num_envs, bool)
        named = {name: terms[name] for name in terms.dtype.names or ()}
        named |= {f"_{name}": everywhere for name in named}  # Gymnasium's masks
        return obs, rewards, terminated, truncated, info | {"reward_terms": named, "_reward_terms": everywhere}

    def render(self) -> Any:
        return tuple(self.batch.render(game) for game in range(self.num_envs)) if self.render_mode else None
