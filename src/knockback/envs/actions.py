"""The action spaces that callers use, and the door through which their actions reach compiled code."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces

from knockback.engine.action import MAX_TURN, Action
from knockback.errors import UserError, require_known
from knockback.games.game import Game
from knockback.jit import Array, kernel

ActionKind = Literal["dict", "discrete"]
DISCRETE_TURNS = {
    "yaw": (-30.0, -15.0, -7.0, -3.0, -1.0, 0.0, 1.0, 3.0, 7.0, 15.0, 30.0),
    "pitch": (-10.0, -3.0, -1.0, 0.0, 1.0, 3.0, 10.0),
}


class Choice(NamedTuple):
    """A component that takes one of a few whole numbers."""

    first: int
    options: int


def choices_of(game: Game) -> dict[str, Choice]:
    return {
        "forward": Choice(-1, 3),
        "left": Choice(-1, 3),
        "click": Choice(0, 3 if game.kit else 2),
        "sprint": Choice(0, 2),
        "jump": Choice(0, 2),
        **({"slot": Choice(0, len(game.kit.hotbar))} if game.kit else {}),
    }


class Controls:
    """A game's action components, in the order of `Action`."""

    def __init__(self, game: Game, kind: ActionKind = "dict") -> None:
        require_known("kind of actions", kind, ("dict", "discrete"))
        self.kind, self.choices = kind, choices_of(game)
        self.planes = {
            name: plane for plane, name in enumerate(Action._fields) if name in self.choices or name in DISCRETE_TURNS
        }
        self.levels = {name: np.array(turns, np.float32) for name, turns in DISCRETE_TURNS.items()}
        self.levels |= {name: np.arange(low, low + n, dtype=np.float32) for name, (low, n) in self.choices.items()}
        self.limits = np.array([self.choices.get(name, (0, 0)) for name in Action._fields], np.float32)

    def space(self) -> spaces.Space[Any]:
        """A new space for one seat."""
        if self.kind == "discrete":
            return spaces.MultiDiscrete([len(self.levels[name]) for name in self.planes])
        parts: dict[str, spaces.Space[Any]] = {name: spaces.Box(-MAX_TURN, MAX_TURN, ()) for name in DISCRETE_TURNS}
        parts |= {name: spaces.Discrete(options, start=first) for name, (first, options) in self.choices.items()}
        return spaces.Dict([(name, parts[name]) for name in self.planes])

    def write(self, actions: Any, out: Array) -> None:
        """Copy actions into `out`, whose first axis is the component. `check` must follow."""
        if self.kind == "discrete":
            actions = self._from_discrete(numbers("Discrete actions", actions), out.shape[1:])
        self.write_components(actions, out, numbers)

    def write_components(self, actions: Any, out: Any, convert: Callable[[str, Any], Any]) -> None:
        """`convert` makes a named component's values the same kind of array as `out`."""
        shape = tuple(out.shape[1:])
        if not isinstance(actions, Mapping):
            raise UserError(
                f"An action must be a dictionary with the keys {', '.join(self.planes)}, not a "
                f"{type(actions).__name__}. For arrays of indices, pass actions='discrete'."
            )
        if actions.keys() != self.planes.keys():
            for name in actions:
                require_known("action component", name, self.planes)
            missing = ", ".join(name for name in self.planes if name not in actions)
            raise UserError(f"The action lacks {missing}; it needs all of {', '.join(self.planes)}.")
        for name, plane in self.planes.items():
            values = convert(name, actions[name])
            if values.shape != shape:
                if values.shape != (*shape, 1):
                    raise UserError(
                        f"The action's {name} has shape {tuple(values.shape)}, but must have shape {shape}."
                    )
                values = values[..., 0]
            out[plane] = values

    def check(self, planes: Array) -> None:
        """Refuse values that are not finite or not among a component's choices. `planes` is [component, seat]."""
        plane = _first_wrong_plane(planes, self.limits)
        if plane >= 0:
            name = Action._fields[plane]
            values = planes[plane].copy()
            planes[plane] = 0.0  # so that a seat which the next call does not write is not refused again
            if name in self.choices:
                allowed = ", ".join(f"{level:g}" for level in self.levels[name])
                raise UserError(
                    f"The action's {name} is {values[~np.isin(values, self.levels[name])][0]:g}, "
                    f"but must be one of {allowed}."
                )
            raise UserError(
                f"The action's {name} is {values[~np.isfinite(values)][0]}, but must be a finite number of degrees."
            )

    def _from_discrete(self, indices: Array, shape: tuple[int, ...]) -> dict[str, Array]:
        if indices.shape != (*shape, len(self.planes)):
            raise UserError(
                f"Discrete actions have shape {indices.shape}, but must have shape {(*shape, len(self.planes))}."
            )
        sizes = [len(self.levels[name]) for name in self.planes]
        wrong = ~((indices >= 0) & (indices < sizes))
        if indices.dtype.kind == "f":
            wrong |= indices != np.floor(indices)
        if wrong.any():
            place = tuple(np.argwhere(wrong)[0])
            raise UserError(
                f"The discrete action's {list(self.planes)[place[-1]]} is {indices[place]}, "
                f"but must be a whole number from 0 to {sizes[place[-1]] - 1}."
            )
        indices = indices.astype(np.intp, copy=False)
        return {name: self.levels[name].take(indices[..., column]) for column, name in enumerate(self.planes)}


def numbers(name: str, values: Any) -> Array:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise UserError(f"{name} must be numbers, not {type(values).__name__} of type {array.dtype}.")
    return array


@kernel
def _first_wrong_plane(planes: Array, limits: Array) -> int:
    for plane in range(len(planes)):
        first, last, free = limits[plane, 0], limits[plane, 0] + limits[plane, 1] - np.float32(1), limits[plane, 1] == 0
        wrong = 0
        for seat in range(planes.shape[1]):
            value = planes[plane, seat]
            chosen = (value >= first) & (value <= last) & (value == np.floor(value))
            wrong += not (chosen | (free & (abs(value) < np.float32(np.inf))))
        if wrong:
            return plane
    return -1
