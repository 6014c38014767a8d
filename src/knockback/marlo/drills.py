"""The stages in which policies learn by PPO."""

import numpy as np
import torch

from knockback.envs.missions.simulation import MissionSimulation
from knockback.marlo.agent import Hierarchy, Row
from knockback.marlo.controller import crew
from knockback.marlo.players import Player, passing, planning
from knockback.marlo.policy import Performer
from knockback.marlo.practice import Practice, Pupil, joined
from knockback.marlo.scenery import Scenery
from knockback.marlo.scoring import play_episodes
from knockback.marlo.settings import Stage
from knockback.marlo.tasks import TASKS
from knockback.missions.scenes.catalogue import scenes_of
from knockback.training.ppo import Learner, Weights
from knockback.training.schedule import Moment, value_at

TEST_EPISODES = 32


class Drill:
    def __init__(self, agent: Hierarchy, stage: Stage) -> None:
        self.agent, self.stage, self.task = agent, stage, stage.task or ""
        self.modules = {name: Learner(agent.policies[name].brain, stage.ppo) for name in stage.policies}
        self.optimisers = {name: learner.optimiser for name, learner in self.modules.items()}

    def set_scenes(self, scenery: Scenery, first_scene: int, rng: np.random.Generator, threads: int) -> None:
        agent, games, seed = self.agent, self.stage.ppo.games, int(rng.integers(2**62))
        players, eyes = self._players(games, seed), None if self.stage.truth else agent.eyes.get(self.task)
        for name in self.stage.policies:
            post = agent.card.posts[name]
            for seat in post.seats:
                players[seat] = Pupil(Performer(agent.policies[name], eyes, seat, games), post.job)
        simulation = MissionSimulation(scenery.draw(self.task, 4 * games, first_scene), games, seed, threads=threads)
        self._practice = Practice(
            self.task, simulation, players, scenery.is_ours
        )  # of others the planner may see too little

    def iterate(self, moment: Moment, rng: np.random.Generator, generator: torch.Generator) -> tuple[int, Row]:
        stage, ppo, practice = self.stage, self.stage.ppo, self._practice
        schedules = ppo.learning_rate, ppo.policy_weight, ppo.entropy_weight, stage.imitation
        weights = Weights(*(value_at(schedule, moment) for schedule in schedules))
        rollouts, tally = practice.collect(ppo.horizon, stage.rewards, weights.imitation > 0, generator)
        by_seat = {pupil.performer.seat: rollout for pupil, rollout in zip(practice.pupils, rollouts, strict=True)}
        logs = [
            learner.update(joined([by_seat[seat] for seat in self.agent.card.posts[name].seats]), weights, generator)
            for name, learner in self.modules.items()
        ]
        row = {name: float(np.mean([log[name] for log in logs])) for name in logs[0]}
        if tally.returns:
            row |= {"return": float(np.mean(tally.returns)), "success_rate": float(np.mean(tally.successes))}
        return sum(rollout.rewards.numel() for rollout in rollouts), row

    def test(self, scenery: Scenery, seed: int) -> Row:
        """On the task's two test scenes. This only draws a curve, and picks nothing."""
        summary = play_episodes(self.task, scenes_of(self.task, "test"), self._players, TEST_EPISODES, seed).summary()
        return {f"test_{name}": summary[name] for name in ("return", "success_rate")}

    def _players(self, games: int, seed: int) -> list[Player]:
        players = crew(self.agent, self.task, games, torch.Generator().manual_seed(seed), self.stage.truth)
        for seat, job in enumerate(TASKS[self.task].jobs):
            if self.stage.partner != "trained" and self.agent.policy_at(self.task, seat) not in self.stage.policies:
                planner = planning(job, seat, np.random.default_rng(seed))
                players[seat] = planner if self.stage.partner == "planner" else passing
        return players
