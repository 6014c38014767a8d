"""One iteration of self-play: set the stage, collect, update."""

import copy
import dataclasses
import math
from collections.abc import Callable
from itertools import cycle, islice

import numpy as np
import torch

from knockback.agents.design import Card
from knockback.agents.network import Network, seeded
from knockback.agents.own_network import build_network
from knockback.devices.choice import open_device
from knockback.devices.games import games_on
from knockback.devices.ranks import ALONE, Ranks
from knockback.engine.link import USUAL_PING, ring_length
from knockback.envs.seating import Policy
from knockback.envs.simulation import Simulation
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.training import partners, tally
from knockback.training.actors import Actor
from knockback.training.configure import options_of
from knockback.training.lineup import line_up
from knockback.training.ppo import Learner, Weights
from knockback.training.progress import Progress
from knockback.training.replays import Replays
from knockback.training.rollout import Collector
from knockback.training.schedule import value_at
from knockback.training.settings import Settings
from knockback.training.teachers import teacher_for


def new_network(settings: Settings, game: Game) -> Network:
    card = Card(game.name, game.version, settings.obs, game.state_fields, settings.agent, network=settings.network)
    return build_network(card, game, seed=settings.seed)


class Trainer:
    """Every random draw follows from the seed and the iteration, so a resumed run needs no generator's state."""

    def __init__(
        self,
        settings: Settings,
        game: Game,
        network: Network,
        keep: Callable[[int, Network], None],
        recall: Callable[[int], Network],
        teacher: Style | Policy | None = None,
        ranks: Ranks = ALONE,
    ) -> None:
        """`keep` stores a network as a member of the pool under a number, and `recall` brings one back.

        Each rank plays an equal share of the games. `network` is moved to the settings' device.
        """
        self.settings, self.game, self.network, self.keep, self.recall = settings, game, network, keep, recall
        self.teacher, self.ranks, self.progress = teacher, ranks, Progress()
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. That spares an update page faults
        # worth a sixth of its time.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        device = open_device(settings.device, ranks.local_index)
        if device.type == "cuda":
            torch.backends.cudnn.benchmark = True  # the shapes never change
        options = dataclasses.replace(options_of(settings), threads=settings.threads or ranks.cores)
        count = math.ceil(settings.ppo.games / ranks.count)
        self.simulation = Simulation(game, count, options, least_ring=ring_length(USUAL_PING, 0.0))
        self.games, self._generator = games_on(device, self.simulation), torch.Generator(device)
        graphs = settings.graphs and self.games.on_gpu
        self.learner = seeded(settings.seed, Learner, network.to(device), settings.ppo, ranks, graphs)
        self.lineup = lineup = line_up(self.simulation.num_games, settings.league)
        self._sparring = self.games.tensor(lineup.sparring)
        own = Actor(network, self.games, lineup.learner, self.learner.autocast)
        others = [Actor(copy.deepcopy(network), self.games, rows, own.autocast) for rows in lineup.pasts]
        self.collector = Collector(own, others, None if teacher is None else teacher_for(own, teacher), graphs)
        self.replays = Replays(settings, game, device, graphs) if settings.teacher.recordings else None
        self.start_games()
        self.games.compile()  # neither this nor the renderer's compiling counts against the run's minutes
        own.observe(slice(1))

    def start_games(self) -> None:
        """New games everywhere, against the opponents that the progress names."""
        settings, progress = self.settings, self.progress
        self._set_stage()
        if not progress.partners.members:
            self._renew_partners(np.random.default_rng([settings.seed, progress.iteration, 1]))
        self.games.seat(self.lineup.sparring, progress.partners.styles)
        self.seat_opponents(progress.opponents)
        self.games.reseed(settings.seed + (progress.iteration << 32) + (self.ranks.index << 52))
        self.games.restart()
        self.collector.first.fill_(True)

    def iterate(self) -> tuple[int, dict[str, float]]:
        """Returns how many steps all ranks trained on, and figures to log. The caller then advances the progress."""
        settings, progress, ppo = self.settings, self.progress, self.settings.ppo
        rng = np.random.default_rng([settings.seed, progress.iteration])
        generator = self._generator.manual_seed(int(rng.integers(2**63)) + self.ranks.index)
        self._set_stage()
        self._choose_opponents(rng)

        moment = progress.moment(settings)
        if self.replays:
            rollout, log = self.replays.collect(self.collector.learner, ppo, generator), {}
        else:
            rollout, played = self.collector.collect(ppo, value_at(settings.teacher.guidance, moment), generator)
            log = {"reward": self.ranks.mean(rollout.rewards.mean()).item()}
            log |= tally.count(played, self.collector, self._sparring, progress, settings.curriculum, self.ranks)
        if ppo.scale_rewards:
            rollout = rollout._replace(rewards=progress.reward_scale.scaled(rollout.rewards, self.ranks))
        schedules = (
            ppo.learning_rate,
            ppo.policy_weight,
            ppo.entropy_weight,
            settings.teacher.weight,
            ppo.steadiness,
            settings.teacher.beyond,
        )
        weights = Weights(*(value_at(schedule, moment) for schedule in schedules))
        log |= {"learning_rate": weights.learning_rate, **self.learner.update(rollout, weights, generator)}
        steps = rollout.rewards.numel() * self.ranks.count
        self.network.card = dataclasses.replace(self.network.card, steps=self.network.card.steps + steps)
        return steps, log

    def _set_stage(self) -> None:
        moment = self.progress.moment(self.settings)
        self.simulation.set_weights({name: value_at(weight, moment) for name, weight in self.settings.rewards.items()})
        self.progress.course.apply(self.settings.curriculum, moment, self.simulation)
        self.games.follow_conditions()

    def _choose_opponents(self, rng: np.random.Generator) -> None:
        league, progress, pasts = self.settings.league, self.progress, self.collector.opponents
        if pasts and (progress.iteration % league.snapshot_every == 0 or not progress.pool.scores):
            self.keep(progress.iteration, self.network)
            progress.pool.add(progress.iteration, league)
        if pasts and (progress.iteration % league.swap_every == 0 or not progress.opponents):
            self.seat_opponents(progress.pool.draw(len(pasts), league, rng))
        if progress.iteration and progress.iteration % league.breed_every == 0:
            self._renew_partners(rng)
            self.games.seat(self.lineup.sparring, progress.partners.styles)

    def invite(self, guest: Network) -> None:
        self.keep(self.progress.pool.invite(), guest)

    def seat_opponents(self, opponents: list[int]) -> None:
        """A run that goes on with another number of ranks may have more or fewer seats for them."""
        self.progress.opponents = list(islice(cycle(opponents), len(self.collector.opponents)))
        if self.progress.opponents:
            self.collector.seat([self.recall(member) for member in self.progress.opponents])

    def _renew_partners(self, rng: np.random.Generator) -> None:
        count = min(partners.COUNT, len(self.lineup.sparring))
        self.progress.partners.renew(self.game, count, self.settings.league.bred, rng)
