"""One game on a floor of the test's choosing, played through the same kernels as everything else."""

import numpy as np

from knockback.engine.action import Action
from knockback.engine.blocks import block
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.games.registry import find_game
from knockback.maps.arena import Arena

ORIGIN, SIZE, FLOOR = (-12, 20, -12), (25, 80, 100), 64


def flat(*cuboids, spawns=((0.5, FLOOR, 0.5), (0.5, FLOOR, 80.5)), floor="stone"):
    """A floor with feet at y = 64. Each cuboid is two corners, a block's name and perhaps its metadata."""
    blocks = np.zeros(SIZE, np.uint16)
    blocks[:, FLOOR - 1 - ORIGIN[1]] = block(floor)
    for low, high, *kind in cuboids:
        blocks[tuple(slice(a - o, b - o + 1) for a, b, o in zip(low, high, ORIGIN, strict=True))] = block(*kind)
    return Arena("flat", blocks, ORIGIN, (spawns,), 21.0, goals=((10.5, 30, -10.5), (10.5, 30, 85.5)))


def facing(gap, *cuboids, **more):
    return flat(*cuboids, spawns=((0.5, FLOOR, 0.5), (0.5, FLOOR, 0.5 + gap)), **more)


class Rig:
    """Seat 0 has the first spawn, and looks along +z unless the spawns say otherwise."""

    def __init__(self, game="sumo", arena=None, ping=0, seed=0, **options):
        self.simulation = Simulation(find_game(game), 1, Options(maps=[arena or flat()], ping=ping, **options))
        self.duel = self.simulation.tables.duels[0]
        self.simulation.reseed(seed)
        self.simulation.restart()
        while self.duel["seats"][0]["player"]["side"]:
            self.simulation.restart()

    def step(self, first=None, second=None, ticks=1):
        for _ in range(ticks):
            for seat, keys in enumerate((first or {}, second or {})):
                self.simulation.actions[:, seat] = [keys.get(name, 0) for name in Action._fields]
            tick = self.simulation.tick()
        return tick.terms[0]

    def view(self, seat=0):
        return self.duel["seats"][seat]["client"]

    def player(self, seat=0):
        return self.duel["seats"][seat]["player"]

    def life(self, seat=0):
        return self.player(seat)["gear"]

    def position(self, seat=0):
        low, high = (np.array(self.view(seat)["body"][corner].tolist()) for corner in ("low", "high"))
        return np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])

    def velocity(self, seat=0):
        return np.array(self.view(seat)["body"]["velocity"].tolist())

    def path(self, ticks, first=None, second=None, seat=0):
        """Where a seat is after each of some ticks, from where it was."""
        start = self.position(seat)
        return np.array([(self.step(first, second), self.position(seat) - start)[1] for _ in range(ticks)])

    def state(self, seat=0):
        return self.simulation.state_records[0, seat]

    def block(self, x, y, z):
        atlas = self.simulation.tables.atlas
        site = atlas.sites[0]
        x, y, z = np.subtract((x, y, z), site["origin"].tolist())
        slot = ((x >> 4) * site["size"]["z"] + (z >> 4)) * site["size"]["y"] + (y >> 4)
        section = atlas.sections[atlas.table[self.duel["edits"]["table"] + slot]]
        return int(section["states"][(x & 15) * 256 + (z & 15) * 16 + (y & 15)])

    def frame(self, seat=0, **picture):
        return self.simulation.frames(np.array([seat]), **picture)[0].astype(int)


def sampled(batch, rng):
    """Random actions for every seat that the caller plays."""
    shape = (batch.num_games, 2)
    actions = {
        name: rng.integers(low, low + count, shape) for name, (low, count) in batch.simulation.controls.choices.items()
    }
    return actions | {"yaw": rng.normal(0, 10, shape), "pitch": rng.normal(0, 5, shape)}
