"""The results of live games, as rows of one SQLite table."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from knockback.errors import UserError

DEFAULT_RESULTS = Path("runs/results.sqlite")
APPLICATION, VERSION = int.from_bytes(b"KnBk"), 1  # both are kept in the file's header
PATIENCE = 30.0  # seconds to wait for another process's write
_TABLE = """
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    ended TEXT NOT NULL,
    via TEXT NOT NULL,
    game TEXT NOT NULL,
    game_version INTEGER NOT NULL,
    bots_version INTEGER NOT NULL,
    map TEXT NOT NULL,
    player TEXT NOT NULL COLLATE NOCASE,
    agent TEXT NOT NULL,
    level TEXT NOT NULL,
    strength REAL,
    winner TEXT NOT NULL CHECK (winner IN ('agent', 'player', 'nobody')),
    forfeit INTEGER NOT NULL,
    seconds REAL NOT NULL,
    ping REAL,
    recording TEXT
)"""


@dataclass(frozen=True, kw_only=True)
class Result:
    ended: str = field(default_factory=lambda: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    via: Literal["play", "serve", "join"]
    game: str
    game_version: int = 1
    bots_version: int = 1
    map: str
    player: str  # as in Minecraft, case does not tell names apart
    agent: str  # a bot's name, or the agent as it was given
    level: str = ""
    strength: float | None = None  # its place on the ladder
    winner: Literal["agent", "player", "nobody"]
    forfeit: bool = False  # the loser left
    seconds: float
    ping: float | None = None  # the player's, in milliseconds
    recording: str | None = None  # the path of its file


_COLUMNS = [column.name for column in fields(Result)]


def open_results(path: Path) -> sqlite3.Connection:
    """A connection for adding results, which one thread at a time may use. The file is made if there is none."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give --results the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite does not wait its turn to change a file's journal mode, so commands that start together take turns here.
    with FileLock(path.with_name(f".{path.name}.lock")), _explained(path):
        connection = sqlite3.connect(path, PATIENCE, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (
                    _TABLE,
                    "CREATE INDEX by_player ON results (player, game)",
                    f"PRAGMA application_id = {APPLICATION}",
                    f"PRAGMA user_version = {VERSION}",
                ):
                    connection.execute(statement)
            _require_ours(connection, path)
            connection.execute("COMMIT")
            connection.execute("PRAGMA journal_mode = WAL")  # a report can then be read while games are written
        except BaseException:
            connection.close()
            raise
    return connection


def insert_result(connection: sqlite3.Connection, result: Result) -> None:
    values = ", ".join(f":{name}" for name in _COLUMNS)
    connection.execute(f"INSERT INTO results ({', '.join(_COLUMNS)}) VALUES ({values})", asdict(result))


def select_results(connection: sqlite3.Connection, player: str | None = None) -> list[Result]:
    """Oldest first."""
    condition = "" if player is None else "WHERE player = :player"
    rows = connection.execute(f"SELECT {', '.join(_COLUMNS)} FROM results {condition} ORDER BY id", {"player": player})
    return msgspec.convert([dict(zip(_COLUMNS, row, strict=True)) for row in rows], list[Result], strict=False)


def read_results(path: Path) -> list[Result]:
    if not path.is_file():
        raise UserError(f"There are no results in {path}. `knockback play`, `serve` and `join` write them.")
    with _explained(path), closing(sqlite3.connect(path, PATIENCE)) as connection:
        _require_ours(connection, path)
        return select_results(connection)


def _require_ours(connection: sqlite3.Connection, path: Path) -> None:
    application, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != APPLICATION:
        raise UserError(f"{path} is not a database of Knockback's results. Name another file.")
    if version != VERSION:
        raise UserError(
            f"{path} has results format {version}, and this Knockback reads {VERSION}. Upgrade Knockback to open it."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.ValidationError) as error:
        raise UserError(f"Cannot use {path} for results: {error}.") from None
