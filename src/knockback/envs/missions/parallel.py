"""A mission as a PettingZoo environment."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from pettingzoo import ParallelEnv

from knockback.envs.gym import METADATA, checked_render_mode
from knockback.envs.missions.batch import MARLO_COMMANDS, MissionBatch
from knockback.envs.missions.reports import malmo_observation
from knockback.errors import UserError, require_known, require_whole
from knockback.jit import Array
from knockback.missions.commands import code_of
from knockback.missions.mission import VERBS, Trigger

ByAgent = dict[str, Any]
NOTHING = code_of(MARLO_COMMANDS[0])


class MissionEnv(ParallelEnv):
    """A step is one turn. An agent whose `info["on_turn"]` is false is not obeyed, and may be left out.

    An action is an index into `commands[agent]`, which holds those that the agent may use, or any command as text.
    """

    def __init__(self, batch: MissionBatch, render_mode: str | None = None) -> None:
        self.batch, self.render_mode = batch, checked_render_mode(render_mode)
        mission = batch.simulation.missions[0]
        self.metadata = {**METADATA, "name": f"knockback_{batch.task or 'mission'}_v1", "is_parallelizable": True}
        self.metadata["render_fps"] = max(METADATA["render_fps"] // batch.options.ticks_a_turn, 1)
        self.possible_agents, self.agents = [role.name for role in mission.roles], list[str]()
        self.commands = {
            role.name: [c for c in batch.commands if code_of(c) == NOTHING or VERBS[code_of(c) // 3] in role.verbs]
            or [MARLO_COMMANDS[0]]
            for role in mission.roles
        }
        self.action_spaces = {agent: spaces.Discrete(len(commands)) for agent, commands in self.commands.items()}
        self.observation_spaces = {agent: deepcopy(batch.observation_space) for agent in self.possible_agents}

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: ByAgent | None = None) -> tuple[ByAgent, ByAgent]:
        """`options` is ignored, as PettingZoo's own checks require."""
        obs, self.agents = self.batch.reset(seed), list(self.possible_agents)
        infos = [{"on_turn": on_turn} for on_turn in self.batch.on_turn[0].tolist()]
        return self._by_agent(obs[0]), self._by_agent(infos)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise UserError("No episode is being played: call reset() before step().")
        due = [agent for agent, on_turn in self._by_agent(self.batch.on_turn[0]).items() if on_turn]
        if not isinstance(actions, Mapping) or not set(due) <= actions.keys() <= set(self.possible_agents):
            raise UserError(f"step() takes a dictionary by agent, with an action for {' and '.join(due)}.")
        codes = [self._code(agent, actions[agent]) if agent in due else NOTHING for agent in self.possible_agents]
        obs, rewards, _, truncated, info = self.batch.send(np.array([codes]))
        episode = self.batch.simulation.episodes[0]
        endings = [trigger.name.lower() for trigger in Trigger if int(episode["endings"]) >> trigger & 1]
        playing = episode["actors"]["playing"].tolist()
        infos = [
            {"on_turn": on_turn, "accepted": accepted} | ({} if playing[seat] else {"endings": endings})
            for seat, (on_turn, accepted) in enumerate(
                zip(info["on_turn"][0].tolist(), info["accepted"][0].tolist(), strict=True)
            )
        ]
        done, cut_off = [not plays for plays in playing], [plays and bool(truncated[0]) for plays in playing]
        result = tuple(map(self._by_agent, (obs[0], rewards[0].tolist(), done, cut_off, infos)))
        self.agents = [agent for agent in self.agents if not (result[2][agent] or result[3][agent])]
        return result[0], result[1], result[2], result[3], result[4]

    def malmo_observation(self, agent: str) -> dict[str, Any]:
        """What the mission's `ObservationFrom...` elements give that agent now."""
        require_known("agent", agent, self.possible_agents)
        self.batch.require_started()
        return malmo_observation(self.batch.simulation, 0, self.possible_agents.index(agent))

    def render(self) -> Array | None:
        return self.batch.render() if self.render_mode else None

    def _code(self, agent: str, action: Any) -> int:
        commands = self.commands[agent]
        if not isinstance(action, str):
            action = commands[require_whole(f"The action of {agent}", action, 0, len(commands) - 1)]
        return code_of(action)

    def _by_agent(self, by_seat: Any) -> ByAgent:
        return {agent: by_seat[seat] for seat, agent in enumerate(self.possible_agents) if agent in self.agents}
