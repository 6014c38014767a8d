"""An owner's CSV of players' lifetime records against other people, as spreadsheets really save it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from knockback.errors import UserError

MAX_BYTES = 64 * 2**20
ANY_GAME = ""
COLUMNS = {  # by the heading's letters alone, in lower case
    **dict.fromkeys(("player", "name", "playername", "username"), "player"),
    **dict.fromkeys(("games", "played", "gamesplayed"), "games"),
    **{name: name for name in ("game", "wins", "losses", "draws", "winrate")},
}
NEEDED = "player, with either wins and losses, wins and games, or win_rate"


class Lifetimes:
    def __init__(self, rates: Mapping[tuple[str, str], float]) -> None:
        self._rates = rates

    def win_rate(self, game: str, player: str) -> float | None:
        return self._rates.get((game.lower(), player.lower()), self._rates.get((ANY_GAME, player.lower())))


def read_lifetimes(path: Path) -> Lifetimes:
    rows = list(_rows(path))
    # Bare rates are fractions, unless one of them can only be a percentage.
    bare = (row.get("winrate", "").replace(",", ".") for _, row in rows)
    whole = 100 if any(re.fullmatch(r"[0-9]*\.?[0-9]+", text) and float(text) > 1 for text in bare) else 1
    rates: dict[tuple[str, str], float] = {}
    for line, row in rows:
        try:
            rate, key = _win_rate(row, whole), (row.get("game", ANY_GAME).lower(), row["player"].lower())
            if rate is not None and rates.setdefault(key, rate) != rate:
                raise ValueError(f"{key[1]!r} is listed twice, with different records")
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}.") from None
    return Lifetimes(rates)


def _text(path: Path) -> str:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} has more than {MAX_BYTES:,} bytes, the most that is read.")
    text = path.read_bytes().decode("utf-8-sig", "replace")  # Minecraft's names are the same in Excel's code pages
    if "\0" in text:
        raise UserError(f"{path} is a workbook, or UTF-16 text. Save it as CSV.")
    return text


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number, and its cells by column."""
    text = re.sub(r'\A"?sep=.?"?', "", _text(path))  # a hint that some programs leave for Excel
    separator = max(",;\t", key=re.split(r"[\r\n]", text.lstrip(" \t\r\n,;"), maxsplit=1)[0].count)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        lines = ([cell.strip() for cell in cells] for cells in reader if "".join(cells).strip())
        headings = next(lines, [])
        columns = [COLUMNS.get(re.sub(r"[^a-z]", "", heading.lower()), "") for heading in headings]
        if not any({"player", *some} <= set(columns) for some in (["wins", "losses"], ["wins", "games"], ["winrate"])):
            raise UserError(f"{path} needs the columns {NEEDED}. Its first line has {str(headings)[:200]}.")
        if twice := [column for column in columns if column and columns.count(column) > 1]:
            raise UserError(f"{path} has more than one column for {twice[0]}.")
        for cells in lines:
            if any(cells[len(columns) :]):
                raise csv.Error(f"it has more cells than headings; put quotes round any that holds {separator!r}")
            yield reader.line_num, dict(zip_longest(columns, cells, fillvalue=""))
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: {error}.") from None


def _win_rate(row: Mapping[str, str], whole: int) -> float | None:
    """None for a player without a record. A blank count is 0."""
    counted = "wins" in row and row.keys() & {"losses", "games"}
    if not row["player"] or not (counted or row["winrate"]):
        return None
    if not counted:
        match = re.fullmatch(r"([0-9]*[.,]?[0-9]+)\s*(%?)", row["winrate"])
        if not match or (rate := float(match[1].replace(",", ".")) / (100 if match[2] else whole)) > 1:
            raise ValueError(f"the win rate is {row['winrate']!r}, but must be like 0.62 or 62%")
        return rate
    wins, losses, draws, games = (_count(name, row.get(name) or "0") for name in ("wins", "losses", "draws", "games"))
    games = games if "games" in row else wins + losses + draws
    if wins > games:
        raise ValueError(f"there are {wins} wins in {games} games")
    return wins / games if games else None


def _count(name: str, text: str) -> int:
    if re.fullmatch(r"[1-9][0-9]{0,2}([,.'\u2019\s][0-9]{3}){1,4}", text):  # 1,234 or 1.234 or 1 234
        return int(re.sub(r"\D", "", text))
    if match := re.fullmatch(r"([0-9]{1,15})([.,]0+)?", text):
        return int(match[1])
    raise ValueError(f"{name} is {text!r}, but must be a whole number")
