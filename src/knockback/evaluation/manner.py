"""How a player plays, apart from whether it wins: its aim, combos, weapons, searching, scoring and steadiness."""

import numpy as np

from knockback.engine.action import Action
from knockback.engine.kit import stack_of
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.simulation import Simulation, Tick
from knockback.jit import Array

FOUND = 4.0  # blocks between the players
SEARCH_SECONDS = 30
COMBO_PAUSE = 2 * TICKS_PER_SECOND  # a combo ends with a hit taken, or after so long without one given
_YAW, _SLOT = Action._fields.index("yaw"), Action._fields.index("slot")


class Manner:
    """Watches one seat of each table."""

    def __init__(self, simulation: Simulation, sides: Array) -> None:
        self._simulation, self._seats = simulation, (np.arange(len(sides)), sides)
        kit = simulation.options.kit_for(simulation.game)
        self._items = [stack_of(entry)[0] for entry in kit.hotbar] if kit else []
        self._held = np.zeros(len(self._items))
        self._sums = dict.fromkeys(("ticks", "clicks", "on_target", "turn", "jerk"), 0.0)
        self._combo, self._longest, self._last_hit, self._left_home, self._turn = np.zeros((5, len(sides)))
        self._found_at = np.full(len(sides), np.inf)
        self._longest_combos, self._searches, self._runs = list[float](), list[float](), list[float]()

    def note(self, tick: Tick, playing: Array, ended: Array) -> None:
        """`playing` is true for the tables that this tick advanced, and `ended` lists those whose game it ended."""
        tables, seats = self._simulation.tables, self._seats
        terms, now, players = tick.terms[seats], tables.duels["tick"], tables.duels["seats"]["player"]
        turn = tables.actions[_YAW][seats]
        on_target = tables.rings["report"]["attacked"][*seats, (now - 1) % tables.rings.shape[2]]
        sums = playing, terms["attack"], on_target, abs(turn), abs(turn - self._turn)
        for name, values in zip(self._sums, sums, strict=True):
            self._sums[name] += float(values[playing].sum())
        self._turn = turn
        slots = tables.actions[_SLOT][seats][playing].astype(int)
        self._held += np.bincount(slots, minlength=len(self._held))[: len(self._held)]

        self._combo[(terms["hit_taken"] > 0) | (now - self._last_hit > COMBO_PAUSE)] = 0
        self._combo += terms["hit_given"]
        self._last_hit = np.where(terms["hit_given"] > 0, now, self._last_hit)
        self._longest = np.maximum(self._longest, self._combo)

        corners = players["body"]["low"]
        near = sum((corners[axis][:, 0] - corners[axis][:, 1]) ** 2 for axis in "xyz") < FOUND**2
        self._found_at = np.where(near, np.minimum(self._found_at, now), self._found_at)
        if "goal" in self._simulation.game.term_names:
            self._runs += (now - self._left_home)[terms["goal"] > 0].tolist()
            self._left_home = np.where(players["news"]["teleported"][seats], now, self._left_home)

        self._longest_combos += self._longest[ended].tolist()
        self._searches += self._found_at[ended].tolist()
        for values in (self._combo, self._longest, self._last_hit, self._left_home, self._turn):
            values[ended] = 0
        self._found_at[ended] = np.inf

    def stats(self) -> dict[str, float | None]:
        """None stands for what did not happen, such as a median search where most never ended."""
        sums, searches = self._sums, np.array(self._searches) / TICKS_PER_SECOND
        stats = {
            "accuracy": min(sums["on_target"] / sums["clicks"], 1.0) if sums["clicks"] else None,
            "longest_combo": float(np.mean(self._longest_combos)),
            "seconds_to_find": _median(searches),
            f"found_in_{SEARCH_SECONDS}_seconds": float(np.mean(searches <= SEARCH_SECONDS)),
            "turn_a_tick": sums["turn"] / sums["ticks"],
            "jitter": sums["jerk"] / sums["ticks"],
        }
        if "goal" in self._simulation.game.term_names:
            stats["seconds_to_score"] = _median(np.array(self._runs) / TICKS_PER_SECOND)
        for item in dict.fromkeys(self._items):
            stats[f"holds_{item}"] = float(self._held[np.array(self._items) == item].sum() / sums["ticks"])
        return stats


def _median(seconds: Array) -> float | None:
    return float(median) if len(seconds) and np.isfinite(median := np.median(seconds)) else None
