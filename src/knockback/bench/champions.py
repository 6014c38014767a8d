"""The champions' examination: python -m knockback.bench.champions GAME [--agent AGENT]

It prints the figures on their cards. None of the opponents, maps and obstacles here is used in training.
"""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import torch
import tyro

from knockback.engine.blocks import AIR, Dye
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.shapes import SOLID, TRAITS
from knockback.envs.options import Options, find_map
from knockback.envs.seating import Player
from knockback.evaluation.matches import Match, Score, score_of
from knockback.evaluation.players import find_player
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.games.state import AIM, NEAR
from knockback.jit import Array
from knockback.maps.arena import Arena
from knockback.maps.materials import clay

UNSEEN = tuple(f"seed-{seed}" for seed in range(1000, 1010))
PINGS = (0, 75, 150)
TACTICS = ("rushing", "sprint-resetting", "strafing", "jumping")
PIXEL_RIVALS = {"sumo": "expert", "classic": "skilled", "bridge": "novice"}


class Perfect:
    """A Sumo player with no limits. It faces the opponent at once, and clicks in each tick in which that would hit."""

    obs = "state"

    def __init__(self, game: Game, tactic: str) -> None:
        self._fields, self._tactic, self._rng = game.state_fields, tactic, np.random.default_rng(0)
        self._side = np.zeros(0, int)

    def act(self, observations: Array, first: Array) -> dict[str, Array]:
        state, ones = dict(zip(self._fields, observations.T, strict=True)), np.ones(len(first), int)
        near = state["other_distance"] * NEAR < 5
        self._side = np.resize(self._side, len(first)) if len(self._side) else ones
        self._side = np.where(self._rng.random(len(first)) < 0.07, -self._side, self._side)
        inwards = np.sign(state["centre_left"]).astype(int)
        spent = (state["sprinting"] > 0) & (state["sprint_fresh"] == 0)
        return {
            "forward": ones - (spent & (self._tactic != "rushing")),
            "left": np.where(state["edge"] < 0.5, inwards, self._side) * (near & (self._tactic == "strafing")),
            "click": (state["aim_reach"] <= 0).astype(int),
            "sprint": ones,
            "jump": (near & (self._tactic == "jumping")).astype(int),
            "yaw": np.degrees(np.arctan2(-state["other_left"], state["other_ahead"])),
            "pitch": state["aim_pitch"] * AIM,
        }


@dataclass(frozen=True)
class Arguments:
    game: tyro.conf.Positional[str]
    agent: str = "champion"
    games: int = 1000
    """Of the first match and those against the perfect bots; the others have a share of that."""
    map: tyro.conf.UseAppendAction[tuple[str, ...]] = ()
    """A further map to play on, by itself; may repeat."""
    skins: Path | None = None
    """For an agent on pixels, a folder of skins that it has not seen."""
    emblems: Path | None = None
    only: tuple[str, ...] = ()
    """Play only the matches whose names hold one of these words."""
    threads: int | None = None


def matches(game: Game, arguments: Arguments, pixels: bool) -> Iterator[tuple[str, Player, Options, float]]:
    """Each match's name, opponent and conditions, and its share of the games."""
    rival, usual = PIXEL_RIVALS[game.name] if pixels else "expert", Options(threads=arguments.threads)
    vary = lambda **changes: dataclasses.replace(usual, **changes)  # noqa: E731
    yield rival, rival, usual, 1.0
    yield f"{rival}, unseen maps", rival, vary(maps=UNSEEN), 0.4
    for name in arguments.map:
        yield f"{rival}, map {Path(name).stem}", rival, vary(maps=name), 0.2
    if pixels and (arguments.skins or arguments.emblems):
        yield f"{rival}, unseen looks", rival, vary(skins=arguments.skins, emblems=arguments.emblems), 0.4
    if not pixels:
        for pings in product(PINGS, PINGS):
            yield "{}, pings {} and {}".format(rival, *pings), rival, vary(ping=pings), 0.2
    if game.name == "sumo" and not pixels:
        for tactic in TACTICS:
            yield f"perfect {tactic} bot", Perfect(game, tactic), usual, 1.0
    if game.name == "classic":
        yield "idle", "idle", vary(max_ticks=30 * TICKS_PER_SECOND), 1.0
        if not pixels:
            yield f"{rival}, without bow and rod", rival, vary(without=("bow", "fishing_rod")), 1.0
    if game.name == "bridge" and not pixels:
        minutes = 3 * 60 * TICKS_PER_SECOND
        yield "idle", "idle", vary(max_ticks=minutes), 0.2
        for name, (cut, wall) in {"cut of 3": (3, 0), "cut of 6": (6, 0), "cut of 10": (10, 0), "wall": (0, 4)}.items():
            maps = [obstructed(find_map(game, map_name), cut, wall) for map_name in game.maps]
            yield f"idle, {name}", "idle", vary(maps=maps, max_ticks=minutes), 0.1


def obstructed(arena: Arena, cut: int, wall: int) -> Arena:
    """A built-in Bridge map with so many blocks cut right out of its middle, or a wall so high, two thick."""
    blocks, (x, z) = arena.blocks.copy(), (-arena.origin[0], -arena.origin[2])
    deck = np.flatnonzero(TRAITS[blocks[x, :, z]] & SOLID).max() + 1
    blocks[x - cut // 2 : x - cut // 2 + cut, :, z] = AIR
    blocks[x : x + 2, deck : deck + wall, z - 1 : z + 2] = clay(Dye.RED)
    return dataclasses.replace(arena, blocks=blocks)


class IslandTimes(Match):
    """A match of The Bridge that times each goal of the first player from when it last left the bridge."""

    seconds: list[float]

    def ticks(self) -> Iterator[tuple]:
        tables, self.seconds = self.simulation.tables, []
        reaches = np.array([_bridge_reach(arena) for arena in self.simulation.arenas])
        since, index = np.zeros(len(self.sides)), np.arange(len(self.sides))
        for tick, ended in super().ticks():
            self.seconds += (since[tick.terms["goal"][index, self.sides] > 0] / TICKS_PER_SECOND).tolist()
            to_go = tables.duels["board"]["runs"]["distance"][index, self.sides]
            since = (since + 1) * (to_go < reaches[tables.duels["map"]])
            yield tick, ended


def _bridge_reach(arena: Arena) -> float:
    """How far from a hole the last stretch with nothing on either side lies."""
    first, second = (np.array(goal)[::2] - arena.origin[::2] for goal in arena.goals)
    ground, length = (TRAITS[arena.blocks] & SOLID).max(1), np.linalg.norm(second - first)
    along = (second - first) / length
    for distance in range(int(length / 2)):
        if not any(ground[tuple((first + along * distance + side * along[::-1]).astype(int))] for side in (-1, 1)):
            return distance
    return float(length / 2)


def describe(name: str, score: Score, more: Sequence[str] = ()) -> str:
    interval = "{:.1%} to {:.1%}".format(*score.win_rate_95)
    record = f"{score.wins} won, {score.draws} drawn, {score.losses} lost"
    return ", ".join([f"{name}: {score.win_rate:.1%} ({interval})", record, *more])


def examine(arguments: Arguments) -> None:
    game = find_game(arguments.game)
    torch.set_num_threads(arguments.threads or torch.get_num_threads())
    agent = find_player(arguments.agent, game)
    for number, (name, rival, options, share) in enumerate(
        matches(game, arguments, getattr(agent, "obs", "") == "pixels")
    ):
        if arguments.only and not any(word in name + "." for word in arguments.only):
            continue
        games = max(round(arguments.games * share), 1)
        match = (IslandTimes if game.goals else Match)(game, (agent, rival), games, options, number)
        score = score_of(match, closely=number == 0 or rival == "idle")
        shown = score.stats if number == 0 else ("found_in_30_seconds",) if name == "idle" else ()
        more = [f"{key} {value:.3g}" for key in shown if (value := score.stats[key]) is not None]
        if isinstance(match, IslandTimes) and match.seconds:
            more.append(f"{np.median(match.seconds):.1f} s from the island to the hole")
        print(describe(name, score, more), flush=True)


if __name__ == "__main__":
    examine(tyro.cli(Arguments, args=sys.argv[1:]))
