"""What a player can type."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from knockback.errors import UserError, require_known
from knockback.live.protocol.chat import component
from knockback.live.protocol.fields import BreachError

if TYPE_CHECKING:
    from knockback.live.server.guest import Guest

ANY_MAP = "random"
LINE_COST, MOST_COST = 20, 200  # as in the game: a line a second, after a burst of ten
HELP = {
    "game": "change the game",
    "map": "change the map",
    "level": "change the opponent",
    "record": "show your wins and losses",
    "rematch": "play again",
}


class Commands:
    def __init__(self, guest: "Guest") -> None:
        self._guest, self._cost = guest, 0

    def tick(self) -> None:
        self._cost = max(self._cost - 1, 0)

    def hear(self, line: str) -> None:
        self._cost += LINE_COST
        if self._cost > MOST_COST:
            raise BreachError("You sent too many messages.")
        name, _, choice = line.strip().partition(" ")
        if not name.startswith("/"):
            return self._guest.say("Your duel is private, so nobody hears that. Try ", _link("/help"))
        if not self._guest.bout:  # it is still being seated
            return
        try:
            require_known("command", name.lower(), [f"/{known}" for known in (*HELP, "help")])
            run: Callable[[str], None] = getattr(self, f"_{name[1:].lower()}")
            run(choice.strip())
        except UserError as error:
            self._guest.say(component(str(error), "red"))

    def _help(self, _: str) -> None:
        for name, purpose in HELP.items():
            self._guest.say(_link(f"/{name}"), f": {purpose}")

    def _game(self, choice: str) -> None:
        halls = self._guest.server.halls
        if name := self._chosen("game", choice, halls):
            self._guest.play(halls[name])

    def _map(self, choice: str) -> None:
        guest = self._guest
        if name := self._chosen("map", choice, [*guest.hall.maps, ANY_MAP]):
            guest.map = name if name in guest.hall.maps else ""
            guest.play(guest.hall)

    def _level(self, choice: str) -> None:
        guest = self._guest
        if name := self._chosen("level", choice, guest.hall.ladder.names):
            guest.level = name
            guest.play(guest.hall)

    def _rematch(self, _: str) -> None:
        guest = self._guest
        if guest.bout and guest.bout.fighting:
            guest.say("Finish this game first.")
        elif guest.bout and guest.bout.begun:
            guest.play(guest.hall)

    def _record(self, _: str) -> None:
        tally = Counter((result.game, result.level or result.agent, result.winner) for result in self._guest.history)
        for game, level in sorted({key[:2] for key in tally}):
            won, lost, drawn = (tally[game, level, winner] for winner in ("player", "agent", "nobody"))
            self._guest.say(f"{game.title()} at {level}: {won} won, {lost} lost, {drawn} drawn.")
        if not tally:
            self._guest.say("You have not finished a game yet.")

    def _chosen(self, kind: str, choice: str, names: Iterable[str]) -> str | None:
        """The name that was typed, in any case. Without one, the choices are listed."""
        known = {name.lower(): name for name in names}
        if not choice:
            links = (part for name in known.values() for part in (" ", _link(name, f"/{kind} {name}")))
            self._guest.say(f"Choose a {kind}:", *links)
            return None
        require_known(kind, choice.lower(), known)
        return known[choice.lower()]


def _link(text: str, command: str = "") -> dict[str, object]:
    return component(text, "aqua", command or text)
