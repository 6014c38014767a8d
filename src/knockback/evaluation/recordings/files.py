"""A recording and its file: a compressed NumPy archive of named arrays, one of which is a JSON description."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from knockback.engine.action import Action
from knockback.engine.blocks import STATES
from knockback.errors import UserError
from knockback.jit import Array
from knockback.maps.arena import Arena, EmblemSpot, Point, Sky
from knockback.maps.box import Box, Corner, corner
from knockback.maps.files import MAX_EMBLEM_SPOTS
from knockback.storage import write_whole

FORMAT, VERSION, SUFFIX = "knockback recording", 1, ".npz"
MAX_TICKS = 2**20
MAX_BYTES = 2**30  # once unpacked; the longest game of The Bridge has under a tenth of that


class Description(msgspec.Struct, frozen=True, kw_only=True):
    game: str
    game_version: int
    names: tuple[str, str]  # of the players, by seat
    winner: Literal[0, 1] | None  # a seat
    ticks: Annotated[int, Meta(ge=0, le=MAX_TICKS)]
    kit: dict[str, Any]  # every setting; empty where the game has no kit
    knockback: dict[str, float]
    item_names: tuple[str, ...]


class Track(NamedTuple):
    """One seat's game, as arrays by name. Action `t` follows state `t`, and the last state follows the last action."""

    states: Mapping[str, Array]  # the state observation's fields
    actions: Mapping[str, Array]
    sightings: Mapping[str, Array]  # as many as states


@dataclass(frozen=True)
class Recording:
    description: Description
    arena: Arena
    edits: Array  # a row for each change of a block, in order: the first state that shows it, x, y, z and the block
    tracks: Mapping[int, Track]  # by seat; one whose view was not known is left out


class _Stamp(msgspec.Struct):
    format: str = ""
    version: int = 0


class _Layout(msgspec.Struct):
    name: str
    origin: Corner
    spawns: tuple[tuple[Point, Point], ...]
    void_y: float
    emblem_spots: Annotated[tuple[EmblemSpot, ...], Meta(max_length=MAX_EMBLEM_SPOTS)]
    sky: Sky
    goals: tuple[Point, ...]


class _Header(msgspec.Struct):
    description: Description
    map: _Layout


def save_recording(path: Path, recording: Recording) -> None:
    layout = {field.name: getattr(recording.arena, field.name) for field in fields(Arena) if field.name != "blocks"}
    header = {"format": FORMAT, "version": VERSION, "description": recording.description, "map": layout}
    arrays: dict[str, Any] = {
        "header": np.frombuffer(msgspec.json.encode(header, enc_hook=lambda number: number.item()), np.uint8),
        "blocks": np.asarray(recording.arena.blocks, np.uint16),
        "edits": recording.edits,
    }
    for seat, track in recording.tracks.items():
        for part, named in track._asdict().items():
            arrays |= {f"seat{seat}/{part}/{name}": values for name, values in named.items()}
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    write_whole(path, packed.getvalue())


def load_recording(path: Path) -> Recording:
    if not path.is_file():
        raise UserError(f"There is no recording {path}.")
    try:
        recording = _recording_of(_arrays(path), path)
        recording.arena.check()
        _check(recording)
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, MemoryError) as error:
        raise UserError(f"{path} is damaged, or is not a Knockback recording ({error}).") from None
    return recording


def _arrays(path: Path) -> dict[str, Array]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise UserError(f"{path} unpacks to more than {MAX_BYTES:,} bytes, the most that a recording may hold.")
        arrays = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }
    if any(array.dtype.kind not in "biuf" or not array.ndim for array in arrays.values()):
        raise ValueError("it holds something other than arrays of numbers")
    return arrays


def _recording_of(arrays: Mapping[str, Array], path: Path) -> Recording:
    stamp = msgspec.json.decode(text := arrays["header"].tobytes(), type=_Stamp)
    if stamp.format != FORMAT:
        raise ValueError(f"it says it is {stamp.format or 'nothing'!r}")
    if stamp.version != VERSION:
        raise UserError(
            f"{path} has recording format {stamp.version}, and this Knockback reads {VERSION}. "
            "Upgrade Knockback to open it."
        )
    header = msgspec.json.decode(text, type=_Header)

    def under(prefix: str) -> dict[str, Array]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    tracks = {seat: Track(*(under(f"seat{seat}/{part}/") for part in Track._fields)) for seat in range(2)}
    arena = Arena(blocks=arrays["blocks"], **msgspec.structs.asdict(header.map))
    Box(arena.origin, corner(arena.blocks.shape)).require_fit(path)
    return Recording(header.description, arena, arrays["edits"], {seat: t for seat, t in tracks.items() if any(t)})


def _check(recording: Recording) -> None:
    ticks, edits = recording.description.ticks, recording.edits
    if edits.dtype != np.int32 or edits.shape[1:] != (5,) or not ((edits[:, 4] >= 0) & (edits[:, 4] < STATES)).all():
        raise ValueError("its list of changed blocks is wrong")
    if not recording.tracks:
        raise ValueError("it has no seat")
    for seat, track in recording.tracks.items():
        seen = {len(values) - 1 for values in (*track.states.values(), *track.sightings.values())}
        if seen | {len(track.actions[name]) for name in Action._fields} != {ticks} or "tick" not in track.sightings:
            raise ValueError(f"seat {seat} does not have {ticks} ticks throughout")
