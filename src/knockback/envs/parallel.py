"""The PettingZoo environment: the caller plays both seats."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from gymnasium import Space
from pettingzoo import ParallelEnv

from knockback.envs.batch import Batch
from knockback.envs.gym import METADATA, checked_render_mode, seat_info
from knockback.errors import UserError
from knockback.jit import Array

ByAgent = dict[str, Any]


class DuelEnv(ParallelEnv):
    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch, self.render_mode = batch, checked_render_mode(render_mode)
        self.metadata = {
            **METADATA,
            "name": f"knockback_{batch.game.name}_v{batch.game.version}",
            "is_parallelizable": True,
        }
        self.possible_agents = ["player_0", "player_1"]
        self.agents: list[str] = []
        self.action_spaces = {agent: deepcopy(batch.action_space) for agent in self.possible_agents}
        self.observation_spaces = {agent: deepcopy(batch.observation_space) for agent in self.possible_agents}

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: ByAgent | None = None) -> tuple[ByAgent, ByAgent]:
        """`options` is ignored, as PettingZoo's own checks require."""
        obs = self.batch.reset(seed)
        self.agents = list(self.possible_agents)
        return dict(zip(self.agents, obs[0], strict=True)), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        agents = self.agents
        if not agents:
            raise UserError("No game is being played: call reset() before step().")
        if not isinstance(actions, Mapping) or actions.keys() != set(agents):
            raise UserError(f"step() takes a dictionary with one action for each of {' and '.join(agents)}.")
        obs, rewards, terminated, truncated, info = self.batch.step_one([actions[agent] for agent in agents])
        winner = info["winner"][0] if terminated[0] else None
        if len(info["ended"]):
            self.agents = []
        return (
            dict(zip(agents, obs[0], strict=True)),
            dict(zip(agents, rewards[0].tolist(), strict=True)),
            dict.fromkeys(agents, bool(terminated[0])),
            dict.fromkeys(agents, bool(truncated[0])),
            {agent: seat_info(info["reward_terms"][0, seat], winner, seat) for seat, agent in enumerate(agents)},
        )

    def render(self) -> Array | None:
        return self.batch.render() if self.render_mode else None
