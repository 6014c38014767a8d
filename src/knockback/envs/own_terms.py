"""Reward terms that a user writes as functions of arrays, and that join a game's own after each tick."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from knockback.errors import UserError
from knockback.importing import Blame
from knockback.jit import Array


class Situation(NamedTuple):
    """What a term is worked out from. Each part gives an array of shape [game, seat] for the name of a field."""

    state: Array  # after the tick
    action: Mapping[str, Array]
    terms: Array  # the game's own


Term = Callable[[Situation], Any]


def term_values(terms: Mapping[str, Term], situation: Situation) -> Array:
    """As [game, seat, term]."""
    values = np.empty((*situation.state.shape, len(terms)), np.float32)
    for index, (name, term) in enumerate(terms.items()):
        with Blame.of(term):
            given = np.asarray(term(situation))
        if given.shape != situation.state.shape or given.dtype.kind not in "biuf" or not np.isfinite(given).all():
            raise UserError(
                f"The reward term {name} must give finite numbers of shape {situation.state.shape}, one for each game "
                f"and seat. It gave {given.dtype} of shape {given.shape}."
            )
        values[..., index] = given
    return values
