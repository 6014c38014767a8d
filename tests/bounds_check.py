"""Run as a program, with NUMBA_BOUNDSCHECK=1: wild play on wild maps must break no law of the engine."""

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from knockback.engine.blocks import BLOCK_NAMES, block
from knockback.engine.shapes import ODD, SOLID, TRAITS
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation, finished
from knockback.games.registry import find_game
from knockback.maps.arena import Arena

GAME, GAMES, ORIGIN = find_game("bridge"), 12, np.array([-14, 50, -9])
KIT = {
    "hotbar": ["iron_sword", "bow", "diamond_pickaxe", "blocks*64", "fishing_rod", "golden_apple*8"],
    "goal_guard": 0.0,
}
CLAY = block("stained_hardened_clay")
assert numba.config.BOUNDSCHECK


def wild_arena(rng):
    """A clay floor under a litter of every kind of block, with room at the spawns."""
    blocks = rng.integers(len(BLOCK_NAMES) * 16, size=(29, 12, 19), dtype=np.uint16) * (rng.random((29, 12, 19)) < 0.08)
    blocks[blocks < 16] = 0
    blocks[:, :3], blocks[10:19, 3:7, 8:11] = CLAY, 0
    spawns = ((-2.5, 53, 0.5), (3.5, 53, 0.5))
    return Arena("wild", blocks, tuple(ORIGIN), (spawns,), 45.0, goals=((-12.5, 40, 0.5), (13.5, 40, 0.5)))


def blocks_of(simulation, game):
    atlas = simulation.tables.atlas
    (x, y, z), first = atlas.sites[0]["size"].tolist(), simulation.tables.duels[game]["edits"]["table"]
    cubes = atlas.sections["states"][atlas.table[first : first + x * y * z]].reshape(x, z, y, 16, 16, 16)
    return cubes.transpose(0, 3, 2, 5, 1, 4).reshape(16 * x, 16 * y, 16 * z)


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.sampled_from([0, 50, 400]), st.booleans())
def test_wild_play(seed, ping, hunger):
    rng = np.random.default_rng(seed)
    options = Options(
        maps=[wild_arena(rng)],
        ping=ping,
        jitter=ping / 2,
        kit=KIT | {"hunger": hunger, "fall_damage": True},
        hide_unseen=hunger,
    )
    simulation = Simulation(GAME, GAMES, options)
    simulation.seat_bot(slice(0, 8, 2), "expert")
    simulation.reseed(seed)
    simulation.restart()
    duels, untouched = simulation.tables.duels, blocks_of(simulation, 0).copy()
    corner, players = np.array(simulation.tables.atlas.sites[0]["origin"].tolist()), duels["seats"]["player"]
    fixed_cubes = np.pad((TRAITS[untouched] & (SOLID | ODD) == SOLID) & (untouched >> 4 != CLAY >> 4), 1)
    net_placed = np.zeros(GAMES)
    for tick in range(500):
        for name, plane in simulation.controls.planes.items():
            low, count = simulation.controls.choices.get(name, (-40, 81))
            changed = rng.random(2 * GAMES) < (0.1 if name in ("slot", "click") else 0.3)
            simulation.actions[plane, changed] = rng.integers(low, low + count, changed.sum())
        before = players["gear"]["inventory"]["counts"].astype(int)
        terms = simulation.tick().terms
        assert np.isfinite(simulation.states).all()

        used, restocked = before - players["gear"]["inventory"]["counts"], players["news"]["teleported"]
        assert np.array_equal(used[..., 3][~restocked], terms["block_placed"][~restocked])
        assert np.array_equal(used[..., 5][~restocked], terms["apple_eaten"][~restocked])
        assert players["gear"]["inventory"]["arrows"].max() <= 1
        assert 0 <= players["gear"]["health"].min() <= players["gear"]["health"].max() <= 20
        net_placed += (terms["block_placed"] - terms["block_broken"]).sum(1)

        body = duels["seats"]["client"]["body"]
        for x, y, z in np.ndindex(2, 2, 2):
            point = [
                body[("low", "high")[end]][axis] + (1e-7, -1e-7)[end]
                for axis, end in zip("xyz", (x, y, z), strict=True)
            ]
            cells = (
                np.floor(p - c + 1).astype(int).clip(0, n - 1)
                for p, c, n in zip(point, corner, fixed_cubes.shape, strict=True)
            )
            assert not fixed_cubes[tuple(cells)].any()
        if tick % 100 == 0:
            simulation.frames(np.arange(2 * GAMES), size=(33, 170), colour=True)
        assert not len(finished(duels["outcome"]))

    gained = [
        (blocks_of(simulation, game) >> 4 == CLAY >> 4).sum() - (untouched >> 4 == CLAY >> 4).sum()
        for game in range(GAMES)
    ]
    assert gained == net_placed.tolist()
    assert net_placed.any()
    simulation.restart()
    assert all(np.array_equal(blocks_of(simulation, game), untouched) for game in range(GAMES))


test_wild_play()
