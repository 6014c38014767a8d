import json
import math
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import tyro
from tyro.conf import Positional, UseAppendAction

from knockback.cli.display import print_table
from knockback.cli.parsing import require_free, run_action
from knockback.envs.options import find_map
from knockback.errors import UserError, require_known
from knockback.evaluation.report import Table
from knockback.games.registry import BUILT_IN, find_game
from knockback.maps.arena import Point
from knockback.maps.box import Box, corner, written
from knockback.maps.files import game_of_map, save_map
from knockback.maps.importing.layout import Layout, doubts, lay_out, require_complete
from knockback.maps.importing.sources import read_source
from knockback.storage import unused_path, write_whole


@dataclass(frozen=True, kw_only=True)
class Import:
    """Make a map file from a world or a schematic. Coordinates are those that F3 shows; write --spawn=-5,64,0."""

    source: Annotated[Positional[Path], tyro.conf.arg(metavar="SOURCE")]
    """A world's folder or zip, a .schematic or a .schem."""
    game: str = "sumo"
    """The game that the map is for."""
    box: Annotated[str | None, tyro.conf.arg(metavar="X,Y,Z,X,Y,Z")] = None
    """Two opposite corners, both included. All of a schematic by default."""
    spawn: Annotated[UseAppendAction[tuple[str, ...]], tyro.conf.arg(metavar="X,Y,Z")] = ()
    """Where a player's feet start; give it in pairs. In a game without goals, a pair is found by default."""
    goal: Annotated[UseAppendAction[tuple[str, ...]], tyro.conf.arg(metavar="X,Y,Z")] = ()
    """The block in the middle of a goal's floor, in the order of the spawns that defend them."""
    void_y: float | None = None
    """A player below this height has fallen. By default, 4 under the lowest ground that can be walked to."""
    origin: Annotated[str | None, tyro.conf.arg(metavar="X,Y,Z")] = None
    """Where a schematic's lowest corner lies. By default where it was copied from, or else 0,0,0."""
    out: Path | None = None
    """The map file; by default the source's name with .map, or the next free name."""
    overwrite: bool = False
    """Replace the file if it exists."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True, kw_only=True)
class List:
    """Name the built-in maps."""

    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True, kw_only=True)
class Show:
    """Draw a map from above and from each spawn."""

    map: Annotated[Positional[str], tyro.conf.arg(metavar="MAP")]
    """A built-in map's name, or a map file."""
    game: str | None = None
    """The game to show it in; by default the one that it was made for."""
    out: Path | None = None
    """A .png file; by default MAP.png, or the next free name."""
    overwrite: bool = False
    """Replace the file if it exists."""


def run(words: list[str]) -> None:
    run_action("map", {"import": (Import, _import), "list": (List, _list), "show": (Show, _show)}, words)


def _import(arguments: Import) -> None:
    game, source = find_game(arguments.game), arguments.source
    box = Box.between(*np.floor(_points("--box", arguments.box, 2)).tolist()) if arguments.box else None
    origin = corner(np.floor(_points("--origin", arguments.origin)[0])) if arguments.origin else None
    spawns = [_points("--spawn", text)[0] for text in arguments.spawn]
    layout = Layout(spawns, [_points("--goal", text)[0] for text in arguments.goal], arguments.void_y)
    require_complete(layout, game.name, game.goals)
    out = arguments.out or unused_path(Path(f"{source.resolve().stem}.map"))
    if out.resolve() == source.resolve():
        raise UserError(f"{out} is the source, which is only read. Choose another --out.")
    require_free(out, arguments.overwrite)

    extract = read_source(source, box, origin)
    arena = lay_out(out.stem, extract, layout, game.spawn_gap)
    save_map(out, arena, arguments.game)

    warnings, count = [*extract.warnings, *doubts(arena)], int(np.count_nonzero(extract.blocks))
    for warning in warnings:
        print(f"knockback: warning: {warning}", file=sys.stderr)
    if arguments.json:
        substituted = {name: {"by": by, "blocks": n} for (name, by), n in extract.substituted.most_common()}
        places = {name: getattr(arena, name) for name in ("origin", "spawns", "goals", "void_y")}
        facts = {"out": str(out), "game": game.name, "size": extract.box.size, "blocks": count}
        print(json.dumps(facts | {"substituted": substituted, "warnings": warnings} | places))
    else:
        _print_substitutes(extract.substituted)
        print(f"Wrote {out}: {count:,} blocks in {' x '.join(map(str, extract.box.size))}, from {extract.box}.")
        pairs = "; ".join(" and ".join(map(written, pair)) for pair in arena.spawns)
        print(f"Spawns: {pairs}. Void below y = {arena.void_y:g}. See it with: knockback map show {out}")


def _print_substitutes(substituted: Counter[tuple[str, str]]) -> None:
    if rows := [(name, by, f"{count:,}") for (name, by), count in substituted.most_common()]:
        print_table(Table("", ("Not in Minecraft 1.8", "Became", "Blocks"), rows))


def _points(flag: str, text: str, count: int = 1) -> list[Point]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != 3 * count or not all(map(math.isfinite, numbers)):
        raise UserError(f"Write {flag}={','.join(['X,Y,Z'] * count)} with {3 * count} numbers, not {text!r}.")
    return list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True))


def _list(arguments: List) -> None:
    maps = {name: list(find_game(name).maps) for name in BUILT_IN}
    if arguments.json:
        print(json.dumps(maps))
    else:
        print_table(Table("", ("Game", "Maps"), [(game, ", ".join(names)) for game, names in maps.items()]))


def _show(arguments: Show) -> None:
    from knockback.evaluation.map_picture import picture_map  # the other commands never pay for the renderer

    game = find_game(arguments.game or _game_for(arguments.map))
    arena = find_map(game, arguments.map)
    out = arguments.out or unused_path(Path(f"{Path(arguments.map).stem}.png"))
    if out.suffix.lower() != ".png":
        raise UserError(f"The picture is a PNG file, so --out must end in .png, which {out} does not.")
    require_free(out, arguments.overwrite)
    write_whole(out, picture_map(game, arena))
    print(f"Wrote {out}: {arena.name} in {game.name}.")


def _game_for(name: str) -> str:
    games = {known: game for game in reversed(BUILT_IN) for known in find_game(game).maps}  # the first game wins
    if name not in games and ((path := Path(name)).suffix or path.exists()):
        return game_of_map(path)
    if name not in games and name.startswith("seed-"):
        raise UserError(f"Several games have a map {name}. Say which with --game.")
    require_known("map", name, games)
    return games[name]
