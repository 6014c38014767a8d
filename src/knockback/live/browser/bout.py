"""One game between the person, in seat 0, and an agent: from the countdown to the result."""

import math
from typing import Literal

from knockback.engine.aiming import BLOCK_REACH, aimed_at
from knockback.engine.angles import direction_of
from knockback.engine.body import eyes_of
from knockback.engine.geometry import load
from knockback.engine.hand import lay_edits, lift_edits
from knockback.engine.items import APPLE, BLOCKS, BOW, ITEM_KIND
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.options import Options
from knockback.envs.stepping import Tables, world_of
from knockback.evaluation.matches import Match
from knockback.evaluation.recordings.tape import Tape
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.jit import Array, kernel
from knockback.live.browser.eyes import Eyes
from knockback.live.browser.messages import Phase, Status
from knockback.live.browser.person import Person
from knockback.live.levels import Level
from knockback.live.records.results import Result

COUNTDOWN = 3 * TICKS_PER_SECOND


class Bout:
    def __init__(self, game: Game, options: Options, level: Level, name: str, seed: int, recorded: bool) -> None:
        """This compiles all that the game will need, so nothing holds it up later."""
        self.game, self.level, self.name, self.person = game, level, name, Person(game)
        opponent = [level.player] if isinstance(level.player, Style) else level.player
        match = Match(game, (self.person, opponent), 1, options, seed)
        self.simulation, self._ticks, self._duel = match.simulation, match.ticks(), match.simulation.tables.duels[0]
        self._eyes, self._kit = Eyes(self.simulation), options.kit_for(game)
        self.tape = Tape(self.simulation, 0, (name, level.agent)) if recorded else None
        self.winner: Literal["agent", "player", "nobody"] | None = None
        self._countdown, self._hits = COUNTDOWN, [0, 0]
        self.simulation.compile()
        self._exchange()
        self.picture((64, 36), 1.0)

    @property
    def phase(self) -> Phase:
        if self._countdown:
            return "ready" if self._countdown == COUNTDOWN else "countdown"
        return "over" if self.winner else "playing"

    @property
    def map(self) -> str:
        return self.simulation.arenas[self._duel["map"]].name

    def turn(self, yaw: float, pitch: float) -> None:
        self.person.turn(yaw, pitch, self._eyes.values["pitch"].item())

    def tick(self) -> None:
        self._eyes.remember()
        if self.phase != "playing":
            self._countdown = max(self._countdown - 1, 0)
            self.person.forget_taps()
            return
        self._exchange()
        tick, ended = next(self._ticks)
        self._hits = [hits + int(more) for hits, more in zip(self._hits, tick.terms["hit_given"][0], strict=True)]
        if self.tape:
            self.tape.add()
        if len(ended):
            self.winner = "player" if tick.outcomes[0] == 0 else "agent" if tick.outcomes[0] == 1 else "nobody"

    def picture(self, size: tuple[int, int], share: float) -> Array:
        return self._eyes.picture(size, share, self.person.yaw, self.person.pitch)

    def status(self, wins: list[int]) -> Status:
        seconds = math.ceil((self._countdown or self.game.ticks - int(self._duel["tick"])) / TICKS_PER_SECOND)
        goals = health = None
        if self._kit:
            lives = self._duel["seats"]["player"]["gear"]
            goals = lives["score"].tolist() if self.game.goals else None
            health = [max(math.ceil(left), 0) for left in lives["health"]] if self._kit.damage else None
        return Status(self.phase, seconds, self._hits, wins, goals, health, self._counts(), self.winner)

    def result(self) -> Result:
        """A game that is left unfinished is forfeited."""
        return Result(
            via="play",
            **self.game.versions,
            map=self.map,
            player=self.name,
            agent=self.level.agent,
            level=self.level.name,
            strength=self.level.strength,
            winner=self.winner or "agent",
            forfeit=not self.winner,
            seconds=int(self._duel["tick"]) / TICKS_PER_SECOND,
            ping=self.simulation.options.pings[0],
        )

    def _counts(self) -> list[int]:
        if not self._kit:
            return []
        items, counts, arrows = (self._eyes.values[name][0] for name in ("items", "counts", "arrows"))
        return [
            int(arrows) if kind == BOW else int(count) if kind in (APPLE, BLOCKS) and count else -1
            for kind, count in zip(ITEM_KIND[items[: self.person.slots]], counts, strict=False)
        ]

    def _exchange(self) -> None:
        """Pass on what an action has no room for, in both directions."""
        self._eyes.values["sneaking"][:] = self.person.holds("sneak")
        if self._kit:
            self.person.using = bool(self._eyes.values["use_ticks"].item())
            self.person.on_block = self._kit.block != "none" and _aims_at_block(
                self.simulation.tables, self.person.pitch
            )


@kernel
def _aims_at_block(tables: Tables, pitch: float) -> bool:
    """Whether the coming tick will find the person's crosshair on a block within reach."""
    view, world = tables.duels[0].seats[0].client, world_of(tables, 0)
    lay_edits(view, world)
    sight = direction_of(view.body.yaw, view.body.pitch + pitch)
    crosshair = aimed_at(world, eyes_of(view.body), sight, load(view.other.position))
    lift_edits(view, world)
    return not crosshair.on_body and crosshair.block.distance <= BLOCK_REACH
