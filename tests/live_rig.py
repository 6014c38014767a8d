"""A server and its clients on real sockets, in one process, and in step: no test here depends on the time."""

import asyncio
import inspect
from functools import wraps

from knockback.live.client.settings import JoinSettings
from knockback.live.client.squad import Squad
from knockback.live.protocol import entities, login, to_client, to_server
from knockback.live.protocol.chat import parsed, plain_text
from knockback.live.protocol.connection import Connection
from knockback.live.protocol.fields import Packet
from knockback.live.records.archive import Archive
from knockback.live.records.results import read_results
from knockback.live.server.server import Server
from knockback.live.server.settings import ServeSettings


async def settle(rounds=4):
    """Let what has been written arrive."""
    for _ in range(rounds):
        await asyncio.sleep(0)


def packets_in(*modules):
    return [kind for m in modules for kind in vars(m).values() if isinstance(kind, type) and kind.__base__ is Packet]


class Peer(Connection):
    """Either end of a connection, which keeps all that it gets."""

    def __init__(self):
        super().__init__(2**21)
        self.got = []

    def keep(self, kinds, **handlers):
        def take(packet):
            self.got.append(packet)
            handlers.get(type(packet).__name__, lambda _: None)(packet)

        self.listen(dict.fromkeys(kinds, take))

    def tell(self, *packets):
        self.send(*packets)
        self.flush()

    def all(self, kind):
        return [packet for packet in self.got if isinstance(packet, kind)]


class Client(Peer):
    """Logs in and answers keep-alives and teleports, and otherwise does only what a test makes it."""

    def __init__(self):
        super().__init__()
        self.feet = None
        self.keep(
            [login.Refusal, login.Compression, login.LoginSuccess], Compression=self._pack, LoginSuccess=self._play
        )

    def _pack(self, packet):
        self.threshold = packet.threshold

    def _play(self, _):
        echo = lambda packet: self.tell(to_server.KeepAlive(packet.token))  # noqa: E731
        self.keep(packets_in(to_client, entities), KeepAlive=echo, Teleport=self._obey)

    def _obey(self, packet):
        self.feet = packet.x, packet.y, packet.z
        self.tell(to_server.MoveLook(*self.feet, packet.yaw, packet.pitch, False))

    def move(self, x=0.0, y=0.0, z=0.0, on_ground=True):
        self.feet = self.feet[0] + x, self.feet[1] + y, self.feet[2] + z
        self.tell(to_server.Move(*self.feet, on_ground))

    @property
    def chat(self):
        return [plain_text(parsed(packet.json)) for packet in self.all(to_client.Chat)]

    @property
    def parting(self):
        return "".join(plain_text(parsed(packet.reason)) for packet in self.all(login.Refusal | to_client.Kick))


class Live:
    def __init__(self, archive, path):
        self.archive, self.path = archive, path
        self.server = self.port = self.squad = self.staying = self.listener = None
        self.pause = 0.0005  # in `until`, for the threads that write results and for any other process

    async def serve(self, game="sumo", **settings):
        defaults = {"agent": "idle", "other_games": False, "countdown": 0, "max_players": 4, "port": 0}
        self.server = Server(ServeSettings(game=game, **defaults | settings), self.archive)
        await self.server.open()
        self.port = self.server.port
        for hall in self.server.halls.values():
            hall.simulation.reseed(0)
        return self.server

    def join(self, game="sumo", port=None, names=(), tick_seconds=0.05, **settings):
        settings = JoinSettings(game=game, address=f"127.0.0.1:{port or self.port}", **settings)
        self.squad = Squad(settings, self.archive, names, tick_seconds)
        self.squad.simulation.reseed(1)
        self.staying = asyncio.create_task(self.squad.stay())
        return self.squad

    async def connect(self, kind=Client):
        return (await asyncio.get_running_loop().create_connection(kind, "127.0.0.1", self.port))[1]

    async def client(self, name="Alex", host="localhost", protocol=login.PROTOCOL):
        """One whose game has begun, or that has been turned away."""
        client = await self.connect()
        client.tell(login.Handshake(protocol, host, 25565, login.LOG_IN), login.LoginStart(name))
        await self.until(lambda: client.closed or (client.feet and client.all(entities.SpawnPlayer)))
        await self.tick(2)
        return client

    async def tick(self, count=1):
        for _ in range(count):
            for side in filter(None, (self.squad, self.server)):
                await settle()
                side.tick()
        await settle()

    async def until(self, condition, ticks=400, pause=None):
        for tick in range(ticks):
            if condition():
                return
            await self.tick()
            await asyncio.sleep(self.pause * (1 + tick / 10) if pause is None else pause)
        raise AssertionError(f"It did not happen within {ticks} ticks.")

    async def close(self):
        if self.staying:
            self.staying.cancel()
            await asyncio.gather(self.staying, return_exceptions=True)
        for server in filter(None, (self.server, self.listener)):
            server.close()
        await settle()

    def results(self, via):
        self.archive.history("").result()
        return [result for result in read_results(self.path) if result.via == via]


def in_rig(test):
    """Run an async test whose first argument is a `Live`. It fails if anything raises inside the event loop."""

    async def run(folder, arguments):
        escaped = []
        asyncio.get_running_loop().set_exception_handler(lambda _, context: escaped.append(context))
        with Archive(folder / "results.sqlite") as archive:
            rig = Live(archive, folder / "results.sqlite")
            try:
                await test(rig, **arguments)
            finally:
                await rig.close()
                assert not escaped

    @wraps(test)
    def plain(tmp_path, **arguments):
        asyncio.run(run(tmp_path, arguments))

    first, *rest = inspect.signature(test).parameters.values()
    plain.__signature__ = inspect.Signature([first.replace(name="tmp_path"), *rest])
    return plain
