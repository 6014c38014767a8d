"""All duels of one game, as the tables of one simulation. The player has seat 0 of each, and the agent seat 1."""

import heapq
from dataclasses import replace

import numpy as np

from knockback.engine.duel import Outcome
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.live.crew import Crew
from knockback.live.levels import Ladder, Level
from knockback.live.server.grounds import encoded_columns, fitted
from knockback.live.terrain import Terrain

PLAYER, AGENT = range(2)
RING = 8  # so the most reports that a tick takes from one client are 7
PAUSED = Outcome.CUT_OFF  # a table stands still while its outcome is anything but PLAYING


class Hall:
    def __init__(self, game: Game, options: Options, ladder: Ladder, tables: int) -> None:
        """Compiles and runs once all that a tick may need, so that nothing holds one up later."""
        arenas = [fitted(arena) for arena in options.arenas(game)]
        self.game, self.ladder, self.kit = game, ladder, options.kit_for(game)
        self.maps = {arena.name: index for index, arena in enumerate(arenas)}
        self.columns = [encoded_columns(arena) for arena in arenas]
        self.simulation = Simulation(game, tables, replace(options, maps=arenas), least_ring=RING)
        self.simulation.reseed(None)
        self.simulation.restart()
        self._outcomes = self.simulation.tables.duels["outcome"]
        self._outcomes[:] = PAUSED
        self.simulation.tick()
        self.terrain = Terrain(self.simulation)
        self.terrain.warm_up()
        rows, levels = 2 * np.arange(tables) + AGENT, map(ladder.level, ladder.names)
        policies = {id(level.player): level for level in levels if not isinstance(level.player, str | Style)}
        self._crews = {key: Crew(self.simulation, rows, level.agent) for key, level in policies.items()}
        self._free = list(range(tables))  # a heap: players keep to the first tables, so that few policies need to run

    def take_table(self) -> int:
        return heapq.heappop(self._free)

    def leave_table(self, table: int) -> None:
        heapq.heappush(self._free, table)

    def lay(self, table: int, arena: int) -> None:
        """Set up a game, which waits for `begin`."""
        self.simulation.restart_on(table, arena)
        self.simulation.actions[:, 2 * table : 2 * table + 2] = 0.0
        self.pause(table)

    def begin(self, table: int, level: Level) -> None:
        if isinstance(level.player, str | Style):
            self.simulation.seat_bot(2 * table + AGENT, level.player)
        else:
            self.simulation.seat_bot(2 * table + AGENT, None)
            self._crews[id(level.player)].take(table)
        self._outcomes[table] = Outcome.PLAYING

    def pause(self, table: int) -> None:
        self._outcomes[table] = PAUSED
        for crew in self._crews.values():
            crew.release(table)

    def tick(self) -> None:
        if (self._outcomes == Outcome.PLAYING.value).any():
            self.simulation.tick()

    def think(self) -> None:
        """Have the policies choose their actions for the next tick."""
        for crew in self._crews.values():
            crew.act()
