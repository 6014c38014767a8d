"""One iteration of self-play: set the stage, collect, update."""

import dataclasses
from collections.abc import Callable

import numpy as np
import torch

from knockback.agents.design import Card
from knockback.agents.network import Network
from knockback.agents.own_network import build_network
from knockback.engine.duel import Outcome
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.seating import Policy, seat_player
from knockback.envs.simulation import Simulation
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.jit import Array
from knockback.training import partners
from knockback.training.actors import Actor
from knockback.training.configure import options_of
from knockback.training.lineup import line_up
from knockback.training.ppo import Learner, Weights
from knockback.training.progress import Progress
from knockback.training.replays import Replays
from knockback.training.rollout import Collector, Tally
from knockback.training.schedule import value_at
from knockback.training.settings import Settings
from knockback.training.teachers import teacher_for


def new_network(settings: Settings, game: Game) -> Network:
    with torch.random.fork_rng(devices=()):
        torch.manual_seed(settings.seed)
        card = Card(game.name, game.version, settings.obs, game.state_fields, settings.agent, network=settings.network)
        return build_network(card, game)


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
    ) -> None:
        """`keep` stores a network as a member of the pool under a number, and `recall` brings one back."""
        self.settings, self.game, self.network, self.keep, self.recall = settings, game, network, keep, recall
        self.progress = Progress()
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. That spares an update page faults
        # worth a sixth of its time.
        torch.empty(30 * 2**20, dtype=torch.uint8)
        with torch.random.fork_rng(devices=()):
            torch.manual_seed(settings.seed)
            self.learner = Learner(network, settings.ppo)
        self.simulation = Simulation(game, settings.ppo.games, options_of(settings))
        self.lineup = lineup = line_up(settings.ppo.games, settings.league)
        own, *others = (
            Actor(network, self.simulation, rows, self.learner.autocast) for rows in (lineup.learner, *lineup.pasts)
        )
        self.collector = Collector(own, others, None if teacher is None else teacher_for(own, teacher))
        self.replays = Replays(settings, game) if settings.teacher.recordings else None
        self.start_games()
        self.simulation.compile()  # neither this nor the renderer's compiling counts against the run's minutes
        own.observe(slice(1))

    def start_games(self) -> None:
        self._set_stage()
        if not self.progress.partners.members:
            self._renew_partners(np.random.default_rng([self.settings.seed, self.progress.iteration, 1]))
        seat_player(self.simulation, self.lineup.sparring, self.progress.partners.styles)
        self.simulation.reseed(self.settings.seed + (self.progress.iteration << 32))
        self.simulation.restart()

    def iterate(self) -> tuple[int, dict[str, float]]:
        """Returns how many steps it trained on, and figures to log. The caller then advances the progress."""
        settings, progress, ppo = self.settings, self.progress, self.settings.ppo
        rng = np.random.default_rng([settings.seed, progress.iteration])
        generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        self._set_stage()
        self._choose_opponents(rng)

        moment = progress.moment(settings)
        if self.replays:
            rollout, log = self.replays.collect(self.collector.learner, ppo, generator), {}
        else:
            rollout, tally = self.collector.collect(ppo, value_at(settings.teacher.guidance, moment), generator)
            log = {"reward": rollout.rewards.mean().item(), **self._count(tally, rollout.rewards.numel())}
        if ppo.scale_rewards:
            rollout = rollout._replace(rewards=progress.reward_scale.scaled(rollout.rewards))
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
        self.network.card = dataclasses.replace(
            self.network.card, steps=self.network.card.steps + rollout.rewards.numel()
        )
        return rollout.rewards.numel(), log

    def _set_stage(self) -> None:
        moment = self.progress.moment(self.settings)
        self.simulation.set_weights({name: value_at(weight, moment) for name, weight in self.settings.rewards.items()})
        self.progress.course.apply(self.settings.curriculum, moment, self.simulation)

    def _choose_opponents(self, rng: np.random.Generator) -> None:
        league, progress, pasts = self.settings.league, self.progress, self.collector.opponents
        if pasts and progress.iteration % league.snapshot_every == 0:
            self.keep(progress.iteration, self.network)
            progress.pool.add(progress.iteration, league)
        if pasts and progress.iteration % league.swap_every == 0:
            self.seat_opponents(progress.pool.draw(len(pasts), league, rng))
        if progress.iteration and progress.iteration % league.breed_every == 0:
            self._renew_partners(rng)
            seat_player(self.simulation, self.lineup.sparring, progress.partners.styles)

    def invite(self, guest: Network) -> None:
        self.keep(self.progress.pool.invite(), guest)

    def seat_opponents(self, opponents: list[int]) -> None:
        for actor, past in zip(self.collector.opponents, opponents, strict=True):
            actor.seat(self.recall(past))
        self.progress.opponents = opponents

    def _renew_partners(self, rng: np.random.Generator) -> None:
        count = min(partners.COUNT, len(self.lineup.sparring))
        self.progress.partners.renew(self.game, count, self.settings.league.bred, rng)

    def _count(self, tally: Tally, steps: int) -> dict[str, float]:
        """Tell the pool and the partners how they did, and sum up the games that ended."""
        progress, lineup = self.progress, self.lineup
        totals = tally.terms[lineup.learner].sum(0)
        log = {
            f"term/{name}": float(total) / steps for name, total in zip(self.simulation.term_names, totals, strict=True)
        }
        progress.partners.record(tally.terms[lineup.sparring - 1] * self.simulation.weights)
        met = {"past_selves": [], "guests": [], "sparring": [lineup.sparring]}
        for member, rows in zip(progress.opponents, lineup.pasts, strict=True):
            points, games = _points(tally, rows)
            progress.pool.record(member, games - points, games)
            met["guests" if member < 0 else "past_selves"].append(rows)
        for name, runs in met.items():
            points, games = _points(tally, np.concatenate([np.zeros(0, int), *runs]))
            if games:
                log[f"score/{name}"] = points / games
        drawn, ended = int(tally.outcomes[:, Outcome.DRAW :].sum()), int(tally.outcomes.sum())
        if self.settings.curriculum.barriers < 1:
            log["barriers"] = float(self.simulation.conditions.barriers)
            progress.course.record(drawn, ended, self.settings.curriculum)
        if ended:
            log["game_seconds"] = tally.ticks / TICKS_PER_SECOND / ended
            log["draws"] = drawn / ended
        return log


def _points(tally: Tally, rows: Array) -> tuple[float, int]:
    """The learner's points against some seats, and the games that they came from."""
    counts = tally.outcomes[rows // 2].sum(0)
    return float(counts[Outcome.FIRST_WON] + counts[Outcome.DRAW :].sum() / 2), int(counts.sum())
