"""What an iteration's games say, over all ranks: for the pool, the partners, the curriculum and the log."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor

from knockback.devices.ranks import Ranks
from knockback.engine.duel import Outcome
from knockback.engine.link import TICKS_PER_SECOND
from knockback.jit import Array
from knockback.training.progress import Progress
from knockback.training.rollout import Collector, Tally
from knockback.training.settings import Curriculum


def count(
    tally: Tally, collector: Collector, sparring: Tensor, progress: Progress, curriculum: Curriculum, ranks: Ranks
) -> dict[str, float]:
    """Tell the progress how the games went, and sum them up. `sparring` is the rows of the scripted partners."""
    games, simulation = collector.games, collector.games.simulation
    groups = [sparring // 2, *(actor.game_indices for actor in collector.opponents)]
    earned = tally.terms[sparring - 1] * games.tensor(simulation.weights)
    (everywhere, spars, *pasts), partners, terms, steps, ticks = _totals(
        ranks,
        torch.stack([tally.outcomes.sum(0), *(tally.outcomes[group].sum(0) for group in groups)]),
        _by_partner(earned, len(progress.partners.members)),
        tally.terms[collector.learner.rows].sum(0),
        games.tensor(tally.steps),
        tally.ticks,
    )
    log = {f"term/{name}": float(total / steps) for name, total in zip(simulation.term_names, terms, strict=True)}
    progress.partners.record(partners)
    met = defaultdict[str, Array](lambda: np.zeros_like(spars), sparring=spars)
    for member, outcomes in zip(progress.opponents, pasts, strict=True):
        progress.pool.record(member, float(outcomes.sum()) - _points(outcomes), int(outcomes.sum()))
        met["guests" if member < 0 else "past_selves"] += outcomes
    log |= {f"score/{name}": _points(each) / int(each.sum()) for name, each in met.items() if each.any()}
    drawn, ended = int(everywhere[Outcome.DRAW :].sum()), int(everywhere.sum())
    if curriculum.barriers < 1:
        log["barriers"] = float(simulation.conditions.barriers)
        progress.course.record(drawn, ended, curriculum)
    if ended:
        log |= {"game_seconds": float(ticks) / TICKS_PER_SECOND / ended, "draws": drawn / ended}
    return log


def _by_partner(earned: Tensor, partners: int) -> Tensor:
    """From the learner's rewards as [game, term] to its gains and losses as [partner, 2]. Partners play in turn."""
    parts = torch.stack([earned.clamp(min=0).sum(1), earned.clamp(max=0).sum(1)], 1)
    whose = torch.arange(len(parts), device=parts.device) % max(partners, 1)
    return parts.new_zeros(partners, 2).index_add_(0, whose, parts)


def _totals(ranks: Ranks, *tensors: Tensor) -> list[Array]:
    """In one exchange, and one copy to the CPU."""
    flat = ranks.total(torch.cat([tensor.flatten().double() for tensor in tensors])).cpu()
    parts = flat.split([tensor.numel() for tensor in tensors])
    return [part.view(tensor.shape).numpy() for part, tensor in zip(parts, tensors, strict=True)]


def _points(outcomes: Array) -> float:
    """The learner's."""
    return float(outcomes[Outcome.FIRST_WON] + outcomes[Outcome.DRAW :].sum() / 2)
