"""Games as video: both players' views side by side, in real time."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any, cast

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from knockback.engine.duel import Outcome
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.options import Options
from knockback.envs.seating import Player
from knockback.envs.simulation import Simulation
from knockback.errors import UserError
from knockback.evaluation.matches import Match
from knockback.games.game import Game
from knockback.jit import Array

RESULT_TICKS = TICKS_PER_SECOND  # for which a game's last frame is held
UNDECIDED = {Outcome.DRAW: "draw", Outcome.CUT_OFF: "cut off"}
_PALETTE = "split[a][b];[a]palettegen=max_colors=128:stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
ENCODERS = {
    ".mp4": "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -crf 22 -preset veryfast -movflags +faststart",
    ".gif": f"-vf {_PALETTE}",
}
_font = cache(ImageFont.load_default)


def film(
    game: Game,
    players: tuple[Player, Player],
    names: tuple[str, str],
    out: Path,
    games: int,
    options: Options,
    seed: int,
    size: tuple[int, int] = (640, 480),
) -> list[str]:
    """Write the video, and return each game's result in words."""
    results: list[str] = []

    def pictures() -> Iterator[Image.Image]:
        match = Match(game, players, games, options, seed, tables=1)
        for tick, ended in match.ticks():
            outcome = Outcome(tick.outcomes[0])
            if len(ended):
                results.append(UNDECIDED[outcome] if outcome in UNDECIDED else f"{names[outcome]} won")
            yield from captioned(match.simulation, (0, 1), names, size, outcome)

    write_video(out, pictures())
    return results


def write_video(out: Path, pictures: Iterator[Image.Image]) -> None:
    """One picture a tick, all of one size."""
    if out.suffix.lower() not in ENCODERS:
        raise UserError(f"Cannot write {out}: a video's name must end in {' or '.join(ENCODERS)}.")
    first = next(pictures)
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {TICKS_PER_SECOND} -i -"
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        partial = Path(scratch) / f"video{out.suffix.lower()}"
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *source.split(), *ENCODERS[partial.suffix].split(), partial.name]
        # imageio's own writer would not notice that ffmpeg has failed, and leave half a video.
        with subprocess.Popen(command, stdin=PIPE, stderr=PIPE, cwd=scratch) as ffmpeg:
            with suppress(BrokenPipeError):
                for picture in chain([first], pictures):
                    cast(IO[bytes], ffmpeg.stdin).write(picture.tobytes())
            complaint = ffmpeg.communicate()[1].decode(errors="replace").partition("\n")[0]
        if ffmpeg.returncode:
            raise OSError(f"Cannot write {out}: {complaint.rpartition(': ')[2] or 'ffmpeg was stopped'}.")
        partial.replace(out)


def captioned(
    simulation: Simulation, seats: Sequence[int], names: Sequence[str], size: tuple[int, int], outcome: Outcome
) -> list[Image.Image]:
    """Some seats of the first table side by side: one picture, or a second's worth if the game is over."""
    banners = [("VICTORY", "gold") if outcome == seat else ("DEFEAT", "#ff6655") for seat in seats]
    if outcome in (Outcome.PLAYING, *UNDECIDED):
        banners = [(UNDECIDED.get(outcome, "").upper(), "white")] * len(seats)
    frames = simulation.frames(np.array(seats), size=size, colour=True)
    return [side_by_side(frames, [names[s] for s in seats], banners)] * (
        1 if outcome == Outcome.PLAYING else RESULT_TICKS
    )


def side_by_side(frames: Array, names: Sequence[str], banners: Sequence[tuple[str, str]] = ()) -> Image.Image:
    """Each frame gets a name in its corner, and may get a word of some colour across it."""
    (height, width), picture = frames.shape[1:3], Image.fromarray(np.hstack(list(frames)))
    pen, (small, large) = ImageDraw.Draw(picture), (_font(max(height // share, 8)) for share in (20, 9))
    outline: dict[str, Any] = {"stroke_width": max(height // 200, 1), "stroke_fill": "black"}
    for place, name in enumerate(names):
        if place:
            pen.line((place * width, 0, place * width, height), "black", 2)
        pen.text((place * width + height // 30, height // 40), name[-40:], font=small, **outline)
    for place, (word, colour) in enumerate(banners):
        pen.text(((place + 0.5) * width, height / 3), word, colour, large, "mm", **outline)
    return picture
