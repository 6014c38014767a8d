"""The supervised stages: the selector, the eyes and the distilled student each learn from frames of watched games."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from knockback.envs.missions.simulation import MissionSimulation
from knockback.jit import Array
from knockback.marlo.agent import Hierarchy, Row, classify
from knockback.marlo.controller import STUDENT_CODES, crew
from knockback.marlo.players import Player, planners, play_round
from knockback.marlo.scenery import Scenery
from knockback.marlo.settings import Stage
from knockback.marlo.sight import sight_through
from knockback.marlo.tasks import JOBS, TASKS
from knockback.training.schedule import Moment, value_at

RESTART_CHANCE = 0.06  # each round, so that stuck games do not crowd out openings


class Lesson:
    def __init__(self, agent: Hierarchy, stage: Stage) -> None:
        self.agent, self.stage, self.tasks = agent, stage, [stage.task] if stage.task else agent.tasks
        self.network: nn.Module = agent.eyes[self.tasks[0]] if stage.kind == "eyes" else getattr(agent, stage.kind)
        self.modules = {"network": self.network}
        self.optimisers = {"network": torch.optim.Adam(self.network.parameters(), fused=True)}
        self._seen: list[tuple[Tensor, Tensor]] = []

    def set_scenes(self, scenery: Scenery, first_scene: int, rng: np.random.Generator, threads: int) -> None:
        games, generator = self.stage.ppo.games, torch.Generator().manual_seed(int(rng.integers(2**62)))
        self._tables = []
        for task in self.tasks:
            missions = scenery.draw(task, 8 * games, first_scene)
            simulation = MissionSimulation(missions, games, int(rng.integers(2**62)), threads=threads)
            simulation.restart(scenes=np.arange(games))
            taught = self.stage.kind == "student"
            players = crew(self.agent, task, games, generator) if taught else planners(task, rng, self.stage.blunders)
            watched = [self._watched(task, seat, player) for seat, player in enumerate(players)]
            self._tables.append((simulation, watched, np.ones(games, bool)))

    def iterate(self, moment: Moment, rng: np.random.Generator, generator: torch.Generator) -> tuple[int, Row]:
        ppo, games, self._seen = self.stage.ppo, np.arange(self.stage.ppo.games), []
        for simulation, players, first in self._tables:
            for _ in range(ppo.horizon):
                play_round(simulation, players, games, first)
                first[:] = simulation.episodes["over"] | (rng.random(len(games)) < RESTART_CHANCE)
                simulation.restart(first, simulation.episodes["scene"][first] + len(games))
        frames, labels = map(torch.cat, zip(*self._seen, strict=True))
        optimiser, logs = self.optimisers["network"], []
        optimiser.param_groups[0]["lr"] = value_at(ppo.learning_rate, moment)
        for _ in range(ppo.epochs):
            for picked in torch.randperm(len(frames), generator=generator).split(ppo.minibatch):
                loss, errors = self._loss(frames[picked], labels[picked])
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(self.network.parameters(), ppo.gradient_limit, foreach=True)
                optimiser.step()
                logs.append((loss.item(), errors.item()))
        return len(frames), dict(zip(("loss", "errors"), np.mean(logs, 0).tolist(), strict=True))

    def test(self, scenery: Scenery, seed: int) -> Row:
        return {}

    def _watched(self, task: str, seat: int, player: Player) -> Player:
        job, kind = TASKS[task].jobs[seat], self.stage.kind

        def play(simulation: MissionSimulation, games: Array, first: Array) -> Array:
            codes, rows = player(simulation, games, first), 2 * games + seat
            if kind != "eyes":
                taught = (codes[:, None] == STUDENT_CODES).argmax(1) if kind == "student" else self.tasks.index(task)
                labels: Sequence[Array] = np.broadcast_arrays(rows % 2 * (kind == "student"), taught)
                self._seen.append((torch.from_numpy(simulation.frames(rows)), torch.from_numpy(np.stack(labels, 1))))
            elif job and len(rows := rows[~first] if JOBS[job].opening else rows):
                percepts = sight_through(self.agent.card.lenses[task])(simulation.states(rows))
                self._seen.append((torch.from_numpy(simulation.frames(rows)), percepts))
            return codes

        return play

    def _loss(self, frames: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the errors a frame. A classifier's label is which of its heads is asked, and the answer."""
        if self.stage.kind == "eyes":
            return self.agent.eyes[self.tasks[0]].loss(frames, labels)
        log_chances = classify(getattr(self.agent, self.stage.kind), frames)[labels[:, 0], :, torch.arange(len(frames))]
        return nn.functional.nll_loss(log_chances, labels[:, 1]), (log_chances.argmax(1) != labels[:, 1]).float().mean()
