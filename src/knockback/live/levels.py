"""The opponents that a player can choose from: a ladder, any given agents, and a level that adapts."""

from collections.abc import Sequence
from typing import NamedTuple

from knockback.agents.headers import champions_of
from knockback.envs.seating import Policy
from knockback.errors import require_known
from knockback.evaluation.players import find_player
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.live.records.results import Result

RUNGS = ("rookie", "novice", "skilled", "expert")  # weakest first; the game's champion, if it has one, comes last
ADAPTIVE = "adaptive"
ROOKIE = {"aim_error": 12.0, "turn": 8.0, "clicks": 3.0, "tracking": 0.3, "lead": 0.0}  # where it is below `novice`
BLENDED = ("reaction", "aim_error", "turn", "clicks", "tracking", "lead", "click_range")
FIRST_STRENGTH, FIRST_STEP, LEAST_STEP = 1.0, 1.0, 0.2  # in rungs


class Level(NamedTuple):
    name: str
    agent: str  # who plays, as a result names it
    player: str | Style | Policy  # the first two are for `Simulation.seat_bot`
    strength: float | None  # counted in rungs from 0; None for an agent that is not on the ladder


class Ladder:
    """The levels of one game. A policy is loaded once, so all duels at its level share one object."""

    def __init__(self, game: Game, *agents: str) -> None:
        """Each of `agents` is a level's name or any AGENT. The first is the default, or else the adaptive level."""
        self.game = game
        styles = {**game.styles, "rookie": game.styles["novice"]._replace(**ROOKIE)}  # type: ignore[arg-type]
        self._rungs = [
            Level(name, name, styles[name] if name in styles else find_player(name, game), float(rung))
            for rung, name in enumerate((*RUNGS, *(name for name in champions_of(game.name) if name == "champion")))
        ]
        self._levels = {level.name: level for level in self._rungs}
        given = [self._admit(agent) for agent in agents]
        self.default = given[0] if given else ADAPTIVE
        self.names = (*self._levels, ADAPTIVE)

    def level(self, name: str, history: Sequence[Result] = ()) -> Level:
        """The adaptive level is worked out from the player's history, so it lasts from one visit to the next."""
        require_known("level", name, self.names)
        return self._at(self._fitting_strength(history)) if name == ADAPTIVE else self._levels[name]

    def _admit(self, agent: str) -> str:
        """Give an agent a level, and return its name: a bot's own, or one that shows players no path."""
        if agent == ADAPTIVE or agent in self._levels:
            return agent
        player = find_player(agent, self.game)
        count = sum(name.startswith("agent") for name in self._levels)
        name = player if isinstance(player, str) else f"agent{count + 1}" if count else "agent"
        self._levels[name] = Level(name, agent, player, None)
        return name

    def _fitting_strength(self, history: Sequence[Result]) -> float:
        """A staircase: up after the player's win and down after a loss, in steps that halve at each turn."""
        strength, step, last, streak = FIRST_STRENGTH, FIRST_STEP, 0, 0
        for result in history:
            if (result.game, result.level) == (self.game.name, ADAPTIVE) and result.winner != "nobody":
                way = 1 if result.winner == "player" else -1
                streak = streak + 1 if way == last else 1
                step = max(step / 2, LEAST_STEP) if way == -last else min(step * 2, FIRST_STEP) if streak > 3 else step
                strength, last = min(max(strength + way * step, 0.0), len(self._rungs) - 1.0), way
        return strength

    def _at(self, strength: float) -> Level:
        """Between two bots, the nearer one's tactics with limits part of the way from one to the other."""
        rung = min(int(strength), len(self._rungs) - 2)
        below, above, share = self._rungs[rung].player, self._rungs[rung + 1].player, strength - rung
        nearer = self._rungs[rung + (share > 0.5)]
        player = nearer.player
        if isinstance(below, Style) and isinstance(above, Style) and isinstance(player, Style):
            limits = {name: (1 - share) * getattr(below, name) + share * getattr(above, name) for name in BLENDED}
            player = player._replace(**limits | {"reaction": round(limits["reaction"])})
        return Level(ADAPTIVE, ADAPTIVE, player, strength)
