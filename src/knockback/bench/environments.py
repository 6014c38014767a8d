"""Speed through the public interfaces, on replayed `expert` games: 50 ms ping, all maps, resets included."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from knockback.bench.timing import rate
from knockback.engine.blocks import AIR
from knockback.engine.building import may_break, may_build
from knockback.engine.chance import fraction, mix
from knockback.engine.geometry import Vec, add, load, scale, sub
from knockback.engine.world import block_at, cell_of, set_block
from knockback.envs.batch import Batch
from knockback.envs.gym import BatchedEnv, SingleEnv
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation, finished
from knockback.envs.stepping import Tables, world_of
from knockback.games.game import Game
from knockback.jit import Array, kernel

SEED, TICKS = 0, 600


class Workload:
    """What two experts do in each tick. The same seed and these actions give the same games again."""

    def __init__(self, game: Game, games: int, maps: Sequence[str] = (), edits: int = 0) -> None:
        """With `edits`, so many blocks of each game have been changed before it starts."""
        self.game, self.games, self.maps, self.edits = game, games, maps, edits
        simulation = Simulation(game, games, Options(maps=maps), observed_seats=0)
        simulation.seat_bot(slice(None), "expert")
        simulation.reseed(SEED)
        simulation.restart()
        self._wear(simulation)
        controls, planes = simulation.controls, simulation.tables.actions
        self.actions: list[dict[str, Array]] = []
        for _ in range(TICKS):
            simulation.restart(finished(simulation.tick().outcomes))
            kinds = {name: "i1" if name in controls.choices else "f4" for name in controls.planes}
            self.actions.append({name: planes[i].astype(kinds[name]) for name, i in controls.planes.items()})

    def batch_speed(self, obs: str, seconds: float) -> float:
        """Agent-steps or frames a second."""
        batch = Batch(self.game, self.games, obs=obs, maps=self.maps)
        return self._speed(batch, batch, self.actions, seconds) * 2

    def vector_speed(self, obs: str, seconds: float) -> float:
        """The opponent is a live `expert`. A step is two agent-steps on state, and one frame on pixels."""
        env = BatchedEnv(Batch(self.game, self.games, obs=obs, maps=self.maps, opponent="expert"))
        own = [{name: values[:, 0].copy() for name, values in action.items()} for action in self.actions]
        return self._speed(env, env.batch, own, seconds) * (2 if obs == "state" else 1)

    def single_speed(self, obs: str, seconds: float) -> float:
        """Steps a second of one Gymnasium environment."""
        env = SingleEnv(Batch(self.game, obs=obs, maps=self.maps, opponent="expert", autoreset=False))
        own = [{name: values[0, 0].item() for name, values in action.items()} for action in self.actions]

        def replay() -> int:
            env.reset(seed=SEED)
            for action in own:
                if any(env.step(action)[2:4]):
                    env.reset()
            return len(own)

        return rate(replay, seconds)

    def _speed(self, env: Any, batch: Batch, actions: list[dict[str, Array]], seconds: float) -> float:
        """Ticks of one game a second. The edits stand for earlier play, so making them is not timed."""

        def start() -> None:
            env.reset(seed=SEED)
            self._wear(batch.simulation)
            if self.edits and batch.options.obs == "pixels":
                batch.simulation.frames(np.arange(2 * self.games))  # which meshes them

        def replay() -> int:
            if not self.edits:
                start()
            for action in actions:
                env.step(action)
            return len(actions) * self.games

        return rate(replay, seconds, start) if self.edits else rate(replay, seconds)

    def _wear(self, simulation: Simulation) -> None:
        if self.edits:
            _scatter_edits(simulation.tables, self.edits)


@kernel
def _scatter_edits(tables: Tables, count: int) -> None:
    """Dig and build at random around the line between the spawns, which leaves more faces than real play does."""
    for index in range(len(tables.duels)):
        world, made = world_of(tables, index), 0
        start, end = load(world.site.spawns[0].points[0]), load(world.site.spawns[0].points[1])
        for attempt in range(0, 100 * count, 3):
            along, up, aside = (
                fraction(mix(index, attempt)),
                fraction(mix(index, attempt + 1)),
                fraction(mix(index, attempt + 2)),
            )
            cell = cell_of(add(add(start, scale(sub(end, start), along)), Vec(0.0, 12.0 * up - 7.0, 5.0 * aside - 2.5)))
            untouched = block_at(world, cell) != world.site.gear.placed[0]
            if made < count and untouched and (may_break(world, cell) or may_build(world, cell)):
                made += set_block(world, cell, AIR if may_break(world, cell) else world.site.gear.placed[0] + 0)
