"""One connection of a bot: logging in, the commands that it types, and the start and end of each duel."""

import asyncio
import logging
import re
from collections import deque
from typing import TYPE_CHECKING, NamedTuple

from knockback.engine.link import TICKS_PER_SECOND
from knockback.evaluation.recordings.tape import Tape
from knockback.live.client.pilot import Pilot
from knockback.live.client.script import Cue
from knockback.live.protocol import login, to_client, to_server
from knockback.live.protocol.chat import parsed, plain_text
from knockback.live.protocol.connection import Connection, Handlers
from knockback.live.protocol.fields import TEXT, Reader
from knockback.live.records.results import Result
from knockback.live.settings import Winner

if TYPE_CHECKING:
    from knockback.live.client.squad import Bot

log = logging.getLogger(__name__)
LARGEST_PACKET = 2**21  # bytes, as in the game
SILENT_TICKS = 30 * TICKS_PER_SECOND
TYPING_TICKS = 25  # between commands; a server kicks at more than one a second
GONE_TICKS = 10 * TICKS_PER_SECOND  # a duel is given up this long after the opponent has left
MOST_TYPING, LONGEST_REASON = 8, 500  # commands that may wait, and characters
_WRONG_VERSION = re.compile("outdated|incompatible|unsupported (client|protocol|version)|wrong protocol", re.IGNORECASE)


class Parting(NamedTuple):
    reason: str
    final: bool = False  # coming back would be no use, or would not be welcome


class Session(Connection):
    def __init__(self, bot: "Bot") -> None:
        squad = self._squad = bot.squad
        super().__init__(LARGEST_PACKET, squad.lag_seconds)
        self._bot, self._script, self.label = bot, bot.script, bot.name
        self.parted: asyncio.Future[Parting] = asyncio.get_running_loop().create_future()
        self.pilot: Pilot | None = None
        self.ticks = 0  # in the world
        self._parting = Parting("The connection was closed.")
        self._typing, self._pause, self._silent = deque[str](), TYPING_TICKS, 0
        self._queue, self._challenger = self._script.queue, ""
        self._due: str | None = None  # the opponent of a duel that is to begin; empty if not yet known
        self._opponent, self._gone = "", 0
        self._tape: Tape | None = None
        self.listen(
            {
                login.Refusal: self._note_kick,
                login.EncryptionRequest: self._refuse_online_mode,
                login.Compression: self._compress,
                login.LoginSuccess: lambda _: self._listen(),
            }
        )

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.send(login.Handshake(login.PROTOCOL, *self._squad.address, login.LOG_IN), login.LoginStart(self._bot.name))
        self.flush()

    def receive(self, data: bytes) -> None:
        self._silent = 0
        super().receive(data)
        self.flush()  # answers do not wait for the tick, since servers time them

    def redacted(self, line: str) -> str:
        return self._script.redacted(line)

    def on_breach(self, reason: str) -> None:
        self._part(f"The server does not speak Minecraft {login.VERSION} as expected. {reason}")

    def on_end(self) -> None:
        self._drop_duel()
        self._bot.seat.run(False)
        if not self.parted.done():
            self.parted.set_result(self._parting)

    def before_tick(self) -> None:
        self._silent += 1
        if self._silent > SILENT_TICKS:
            self._part("The server has gone silent.")
        elif pilot := self.pilot:
            placement = pilot.seat.placement
            pilot.prepare()
            if self._tape and pilot.seat.placement[:2] != placement[:2]:  # a recording has one map
                self._tape.close()
                self._tape = None
            if self._due is not None and pilot.running:
                self._seek_opponent(pilot, self._due or pilot.nearest_player())
            pilot.write_update()

    def after_tick(self) -> None:
        if pilot := self.pilot:
            self.ticks, self._pause = self.ticks + 1, self._pause - pilot.spawned
            if self._typing and self._pause <= 0:
                self.send(to_server.Chat(self._typing.popleft()))
                self._pause = TYPING_TICKS
            pilot.report()
            if self._opponent and pilot.running:
                self._follow_duel(pilot)
            self.flush()

    def _listen(self) -> None:
        own: Handlers = {
            to_client.KeepAlive: lambda packet: self.send(to_server.KeepAlive(packet.token)),
            to_client.JoinGame: self._enter,
            to_client.Chat: lambda packet: self._hear(packet.json),
            to_client.Title: self._read_title,
            to_client.Confirm: self._confirm,
            to_client.Custom: self._note_brand,
            to_client.Kick: self._note_kick,
            to_client.Compression: self._compress,
        }
        self.listen({**own, **(self.pilot.handlers() if self.pilot else {})}, to_client.LAST_ID)

    def _enter(self, packet: to_client.JoinGame) -> None:
        if not self.pilot:
            log.info("%s has joined.", self.label)
            self._typing.extend(self._script.login + self._queue)
        self._drop_duel()
        self.pilot = Pilot(self._squad, self._bot.seat, self, self._bot.name, packet)
        self._listen()
        self.send(to_server.Preferences(), to_server.Custom(login.BRAND_CHANNEL, login.BRAND))

    def _compress(self, packet: login.Compression) -> None:
        self.threshold = packet.threshold

    def _confirm(self, packet: to_client.Confirm) -> None:
        if packet.window == 0 and not packet.accepted:
            self.send(to_server.Confirm(0, packet.number, True))

    def _note_brand(self, packet: to_client.Custom) -> None:
        if (packet.channel, packet.data) == (login.BRAND_CHANNEL, login.BRAND):
            self._queue = self._queue or ["/rematch"]

    def _refuse_online_mode(self, _: login.EncryptionRequest) -> None:
        advice = "Set online-mode=false in its server.properties, and keep it behind a proxy or a firewall."
        self._part(f"The server is in online mode, and the bot has no Mojang account. {advice}", final=True)

    def _note_kick(self, packet: login.Refusal | to_client.Kick) -> None:
        reason = " ".join(plain_text(parsed(packet.reason)).split())
        if self._script.is_ban(reason) or self._script.is_ban(packet.reason):  # a translated one says so in its key
            self._part(f"The bot is banned, and will not come back: {reason}", final=True)
        elif not self.pilot and _WRONG_VERSION.search(packet.reason):
            advice = "Join a 1.8 server, or install ViaBackwards and ViaRewind with a plugin for 1.8 combat."
            self._part(f"The server does not take Minecraft {login.VERSION} ({reason}). {advice}", final=True)
        else:
            self._part(f"The server said: {reason}")

    def _part(self, reason: str, final: bool = False) -> None:
        self._parting = Parting(self.redacted(reason)[:LONGEST_REASON], final)
        self.close()

    def _read_title(self, packet: to_client.Title) -> None:
        if packet.action in (to_client.TITLE, to_client.SUBTITLE):
            self._hear(TEXT.read(Reader(packet.rest)))

    def _hear(self, source: str) -> None:
        for cue in self._script.cues(parsed(source), self.pilot.crowd.names()) if self.pilot else ():
            if self._opponent or self._due is not None:
                self._heed_end(cue)
            elif cue.meaning == "start" and cue.player.lower() != self._bot.name.lower():
                self._due, self._gone = cue.player or self._challenger, 0
            elif cue.meaning == "invite" and len(self._typing) < MOST_TYPING:
                self._challenger = cue.player
                self._typing.extend(self._script.accepting(cue.player))

    def _heed_end(self, cue: Cue) -> None:
        named: dict[str, Winner] = {"": "nobody", self._opponent.lower(): "player", self._bot.name.lower(): "agent"}
        winners: dict[str, Winner | None] = {"win": "agent", "loss": "player", "end": named.get(cue.player.lower())}
        if winner := winners.get(cue.meaning):  # the winner of somebody else's duel ends nothing
            self._end_duel(winner)

    def _seek_opponent(self, pilot: Pilot, opponent: str) -> None:
        self._gone += 1
        if opponent:
            self._begin_duel(pilot, opponent)
        elif self._gone > GONE_TICKS:  # or it would fall on whoever comes by next
            log.warning("%s sees no opponent. Have the pattern of --start name one.", self.label)
            self._end_duel(None)

    def _begin_duel(self, pilot: Pilot, opponent: str) -> None:
        self._due, self._opponent, self._gone = None, opponent, 0
        pilot.begin_duel(opponent)
        log.info("%s fights %s on the map %s.", self.label, opponent, pilot.seat.arena.name)
        if pilot.seat.on_blank and self._squad.simulation.game.goals:
            log.warning("%s knows no map that looks like this, so it cannot find the goals. Give --map.", self.label)

    def _follow_duel(self, pilot: Pilot) -> None:
        """The agent takes over after the duel's first tick, which has shown it the opponent."""
        simulation, ticks = self._squad.simulation, int(pilot.seat.view["tick"])
        if ticks == 1 and self._squad.archive.recordings:
            self._tape = Tape(simulation, pilot.seat.table, (self._bot.name, self._opponent), seats=(0,))
        elif self._tape and ticks <= simulation.game.ticks:  # the server may allow a duel any time
            self._tape.add()
        self._squad.drive(pilot.seat.table, not (pilot.seat.on_blank and simulation.game.goals))
        if not ticks % TICKS_PER_SECOND:
            self._gone = 0 if pilot.opponent in pilot.crowd.names() else self._gone + TICKS_PER_SECOND
            if self._gone > GONE_TICKS:
                log.info("%s gives up waiting for the end of its duel with %s.", self.label, self._opponent)
                self._end_duel(None)

    def _end_duel(self, winner: Winner | None) -> None:
        if winner and self._opponent:
            seat, tape, self._tape = self._bot.seat, self._tape, None
            result = Result(
                via="join",
                **self._squad.simulation.game.versions,
                map=seat.arena.name,
                player=self._opponent,
                agent=self._squad.settings.agent,
                winner=winner,
                seconds=int(seat.view["tick"]) / TICKS_PER_SECOND,
            )
            self._bot.finish(result, tape)
        self._drop_duel()
        self._typing.extend(self._queue)

    def _drop_duel(self) -> None:
        if self._tape:
            self._tape.close()
        if self.pilot:
            self.pilot.opponent = ""
        self._due, self._opponent, self._challenger, self._tape = None, "", "", None
        self._squad.drive(self._bot.seat.table, False)
