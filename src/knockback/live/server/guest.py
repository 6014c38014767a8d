"""A player's visit: one game after another, and what the screen says about them."""

import json
import logging
import secrets
import time
from concurrent.futures import Future
from itertools import count
from typing import TYPE_CHECKING
from uuid import UUID

from knockback.engine.link import TICKS_PER_SECOND
from knockback.live.protocol import login, to_client, to_server
from knockback.live.protocol.chat import component, message
from knockback.live.protocol.connection import Handlers
from knockback.live.protocol.fields import INT, TEXT, BreachError
from knockback.live.records.results import Result
from knockback.live.server.admission import BOT_NAME
from knockback.live.server.bout import Bout
from knockback.live.server.commands import Commands
from knockback.live.server.door import Door
from knockback.live.server.grounds import Scenery
from knockback.live.server.hall import AGENT, PLAYER, Hall
from knockback.live.server.updates import BOT_ID, PLAYER_ENTITY
from knockback.live.settings import Winner

if TYPE_CHECKING:
    from knockback.live.server.server import Server

log = logging.getLogger(__name__)
KEEP_ALIVE_TICKS, PATIENCE_TICKS = 2 * TICKS_PER_SECOND, 30 * TICKS_PER_SECOND
NORMAL, NOON, BOARD = 2, 6000, "score"  # a difficulty, a time, and the name of the sidebar's objective
VERDICTS = {"player": ("You won", "green"), "agent": ("You lost", "red"), "nobody": ("You drew", "yellow")}


class Guest:
    def __init__(self, server: "Server", door: Door, identity: UUID) -> None:
        self.server, self.door, self.name, self._identity = server, door, door.name, identity
        self.hall = next(iter(server.halls.values()))
        self.level, self.map = self.hall.ladder.default, ""  # no map means any
        self.history: list[Result] = []
        self.bout: Bout | None = None
        self._scenery, self._commands = Scenery(door), Commands(self)
        self._ids = count(PLAYER_ENTITY + 1)
        self._loading = server.archive.history(self.name)
        self._storing: list[tuple[Future[None], Result]] = []
        self._wins, self._shown_score = [0, 0], [-1, -1]  # by seat
        self._countdown = 0
        self._ping, self._token, self._asked_at, self._since_asked = 0.0, 0, 0.0, KEEP_ALIVE_TICKS
        self._listen()
        self._greet()

    def say(self, *parts: str | dict[str, object]) -> None:
        self.door.send(to_client.Chat(message(*parts)))

    @property
    def awaits_seat(self) -> bool:
        """The adaptive level needs the player's history, so the first game waits for that."""
        return not self.bout and self._loading.done()

    def take_seat(self) -> None:
        self.history = [] if self._loading.exception() else self._loading.result()
        self.play(self.hall)

    def play(self, hall: Hall) -> None:
        """Begin a countdown. A fight that is still going on is forfeited."""
        sprinting = self.bout is not None and self.bout.sprinting
        self.leave()
        if hall is not self.hall:
            self.hall, self.map, self._wins = hall, "", [0, 0]
            self.level = self.level if self.level in hall.ladder.names else hall.ladder.default
        level = hall.ladder.level(self.level, self.history)
        arena = hall.maps[self.map] if self.map else secrets.randbelow(len(hall.columns))
        self.bout = Bout(self.door, self._scenery, hall, arena, level, sprinting, self._ids)
        self._countdown = self.server.settings.countdown * TICKS_PER_SECOND
        self._listen()
        heading = f"{hall.game.name.title()}: {self.level}"[:32]
        self.door.send(to_client.Objective(BOARD, to_client.RENAME, (heading, "integer")))
        self.say(f"{hall.game.name.title()} on {self.bout.arena.name}, at the level {self.level}.")

    def leave(self) -> None:
        if self.bout:
            if self.bout.fighting:
                self._store(self.bout, "agent", forfeit=True)
            self.bout.clear_away()
            self.bout = None

    def before_tick(self, passed: float, since: float) -> None:
        if self.bout:
            self.bout.feed(passed, since)

    def after_tick(self) -> None:
        self._keep_alive()
        self._commands.tick()
        if bout := self.bout:
            was_fighting, bout.ping = bout.fighting, self._ping
            bout.tell()
            if not bout.begun:
                self._count_down(bout)
            elif was_fighting and not bout.fighting:
                winners: dict[int, Winner] = {PLAYER: "player", AGENT: "agent"}
                self._store(bout, winners.get(bout.outcome, "nobody"), forfeit=False)
                bout.stop()
            self._show_score(bout.goals if bout.hall.game.goals else self._wins)
        while self._storing and self._storing[0][0].done():  # so the player knows whether it is on the disk
            stored, result = self._storing.pop(0)
            self._announce(result)
            if stored.exception():
                self.say(component("That result could not be saved. Tell the server's owner.", "red"))

    def _listen(self) -> None:
        own: Handlers = {
            to_server.KeepAlive: self._hear_echo,
            to_server.Chat: lambda chat: self._commands.hear(chat.text),
        }
        self.door.listen({**own, **(self.bout.handlers() if self.bout else {})}, to_server.LAST_ID)

    def _greet(self) -> None:
        players = [(self._identity, self.name), (BOT_ID, BOT_NAME)]
        self.door.send(
            to_client.JoinGame(PLAYER_ENTITY, to_client.ADVENTURE, 0, NORMAL, 2, "flat", False),
            to_client.Custom(login.BRAND_CHANNEL, login.BRAND),
            to_client.Time(0, -NOON),
            to_client.PlayerList((to_client.ADD_PLAYER, [(*player, [], 0, 0, None) for player in players])),
            to_client.NewTeam("bots", to_client.SET, "Bots", "§c[BOT] ", "", 1, "always", -1, [BOT_NAME]),
            to_client.Objective(BOARD, to_client.SET, ("Score", "integer")),
            to_client.ShowObjective(to_client.SIDEBAR, BOARD),
            to_client.Title(to_client.TITLE_TIMES, b"".join(map(INT.write, (0, TICKS_PER_SECOND, 5)))),
        )
        self.say("Your opponent is a bot. To change the game, map or level, see ", component("/help", "aqua", "/help"))

    def _count_down(self, bout: Bout) -> None:
        seconds, part = divmod(self._countdown, TICKS_PER_SECOND)
        self._countdown -= 1
        if not part:
            self._headline(str(seconds or "Fight!"), "yellow")
        if self._countdown < 0:
            self.say(component(f"Fight {BOT_NAME}!", "yellow"))
            bout.begin(self.name, self.server.archive.recordings is not None)

    def _headline(self, text: str, colour: str) -> None:
        self.door.send(to_client.Title(to_client.TITLE, TEXT.write(json.dumps(component(text, colour)))))

    def _show_score(self, score: list[int]) -> None:
        if score != self._shown_score:
            self._shown_score = score.copy()
            holders = zip((self.name, BOT_NAME), score, strict=True)
            self.door.send(*(to_client.Score(holder, to_client.SET, BOARD, points) for holder, points in holders))

    def _store(self, bout: Bout, winner: Winner, forfeit: bool) -> None:
        result = Result(
            via="serve",
            **bout.hall.game.versions,
            map=bout.arena.name,
            player=self.name,
            agent=bout.level.agent,
            level=bout.level.name,
            strength=bout.level.strength,
            winner=winner,
            forfeit=forfeit,
            seconds=bout.seconds,
            ping=self._ping,
        )
        self.history.append(result)
        self._storing.append((self.server.archive.add(result, bout.tape, AGENT), result))
        bout.tape = None
        if winner != "nobody":
            self._wins[AGENT if winner == "agent" else PLAYER] += 1
        log.info("%s in %s at %s: won by %s%s.", self.name, result.game, result.level, winner, ", forfeited" * forfeit)

    def _announce(self, result: Result) -> None:
        if result.forfeit:
            return self.say("The game that you left counts as lost.")
        verdict, colour = VERDICTS[result.winner]
        self._headline(verdict, colour)
        self.say(
            component(f"{verdict} after {result.seconds:.0f} s. ", colour), component("/rematch", "aqua", "/rematch")
        )

    def _keep_alive(self) -> None:
        self._since_asked += 1
        if self._token and self._since_asked > PATIENCE_TICKS:
            raise BreachError("You did not answer in time.")
        if not self._token and self._since_asked > KEEP_ALIVE_TICKS:
            # It cannot be guessed, so a client that does not read cannot answer.
            self._token, self._asked_at, self._since_asked = 1 + secrets.randbits(30), time.monotonic(), 0
            self.door.send(to_client.KeepAlive(self._token))

    def _hear_echo(self, echo: to_server.KeepAlive) -> None:
        if self._token and echo.token == self._token:
            self._token, self._ping = 0, self.server.milliseconds_since(self._asked_at)
            self.door.send(to_client.PlayerList((to_client.SET_PING, [(self._identity, round(self._ping))])))
