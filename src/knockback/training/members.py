"""Networks that come and go in a run: the pool's members, and what one rank sends to the others."""

import copy
import dataclasses
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from torch import Tensor

from knockback.agents.design import Card
from knockback.agents.files import load_network, read_tensors
from knockback.agents.network import Network
from knockback.agents.own_network import build_network
from knockback.games.game import Game
from knockback.training.settings import League
from knockback.training.trials import MOST_GUESTS

Recall = Callable[[int], Network]  # from a member's number to its network, on the CPU


def remembered(recall: Recall, league: League) -> Recall:
    return lru_cache(2 * league.groups + MOST_GUESTS)(recall)


def read_member(path: Path, learner: Network, game: Game) -> Network:
    """A past self is quicker to open than another agent."""
    card, weights = read_tensors(path, "agent", Card)
    shapes = [{name: weight.shape for name, weight in each.items()} for each in (weights, learner.state_dict())]
    if dataclasses.replace(card, steps=learner.card.steps) == learner.card and shapes[0] == shapes[1]:
        return rebuilt(card, weights, game)
    return load_network(path, game)[0]


def rebuilt(card: Card, weights: Mapping[str, Tensor], game: Game) -> Network:
    """Drawing a new network's first weights takes longer than an iteration on a GPU, so this copies a blank one."""
    network = copy.deepcopy(_blank(dataclasses.replace(card, steps=0), game))
    network.load_state_dict(weights)
    network.card = card
    return network


@lru_cache(maxsize=8)
def _blank(card: Card, game: Game) -> Network:
    return build_network(card, game)
