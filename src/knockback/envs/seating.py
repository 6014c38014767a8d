"""Putting a bot or a policy in some seats of a simulation."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from knockback.envs.actions import Controls
from knockback.envs.simulation import Simulation
from knockback.errors import UserError, require_known
from knockback.games.mind import Style
from knockback.importing import Blame
from knockback.jit import Array


class Policy(Protocol):
    """Anything that plays: a trained agent, or a user's own object.

    It may also have `seed(number)`, which is called before its games; `keep(mask)`, which tells it that only those of
    its rows go on; and `picture`, a dictionary of the frame options (`size`, `colour`, `supersampling`) that it needs.
    """

    @property
    def obs(self) -> str: ...

    def act(self, observations: Array, first: Array) -> Mapping[str, Any]:
        """A row for each game. `first` is true where a game has just begun."""


Player = str | list[Style] | Policy  # a bot by its name, bots of some styles in turn, or a policy
STANDARD_PICTURE = {"size": 84, "colour": False, "supersampling": 1}
_ALL = slice(None)


class Seating:
    """A policy and the rows that it plays."""

    def __init__(self, simulation: Simulation, rows: Array, policy: Policy) -> None:
        if not callable(getattr(policy, "act", None)):
            raise UserError(f"A policy needs `obs` and `act(observations, first)`, but {policy!r} has no `act`.")
        require_known("kind of observation in the policy's `obs`:", getattr(policy, "obs", None), ("state", "pixels"))
        self.simulation, self.rows, self.policy = simulation, rows, policy
        self.first = np.ones(len(rows), bool)
        self._controls, self._blame = Controls(simulation.game), Blame.of(policy.act)
        self._actions = np.zeros((len(simulation.actions), len(rows)), np.float32)

    def reset(self, seed: int | None, index: int = 0) -> None:
        """`index` tells apart the policies of one match."""
        self.first = np.ones(len(self.rows), bool)
        if seed is not None and callable(reseed := getattr(self.policy, "seed", None)):
            with self._blame:
                reseed(int(np.random.SeedSequence([seed, index]).generate_state(1)[0]))

    def keep(self, playing: Array) -> None:
        """Give up the other rows for good, if the policy can."""
        if callable(keep := getattr(self.policy, "keep", None)):
            with self._blame:
                keep(playing)
            self.rows, self.first = self.rows[playing], self.first[playing]
            self._actions = np.zeros((len(self._actions), len(self.rows)), np.float32)

    def act(self, playing: Array | slice = _ALL) -> None:
        """With a mask, the other rows are shown blanks, and what the policy makes of those is thrown away."""
        rows = self.rows[playing]
        observations = self.simulation.observe(self.policy.obs, rows, self.picture)
        if len(rows) < len(self.rows):
            observations, seen = np.zeros((len(self.rows), *observations.shape[1:]), observations.dtype), observations
            observations[playing] = seen
        self.simulation.actions[:, rows] = self.choose(observations)[:, playing]

    @property
    def picture(self) -> dict[str, Any]:
        return STANDARD_PICTURE | getattr(self.policy, "picture", {})

    def choose(self, observations: Array) -> Array:
        """The policy's actions as [component, row], not yet checked."""
        with self._blame:
            actions = self.policy.act(observations, self.first)
        self._controls.write(actions, self._actions)
        self.first = np.zeros(len(self.rows), bool)
        return self._actions


def seat_player(simulation: Simulation, rows: Array, player: Player) -> Seating | None:
    """A bot plays inside the simulation. A policy's seating must be told to act before each tick."""
    if not isinstance(player, str | list):
        return Seating(simulation, rows, player)
    bots: Sequence[str | Style] = [player] if isinstance(player, str) else player
    for index, bot in enumerate(bots):
        simulation.seat_bot(rows[index :: len(bots)], bot)
    return None
