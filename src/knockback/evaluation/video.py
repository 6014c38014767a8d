"""Games as video: both players' views side by side, in real time."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from knockback.engine.duel import Outcome
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.options import Options, frame_shape
from knockback.envs.seating import Player
from knockback.errors import UserError
from knockback.evaluation.matches import Match
from knockback.games.game import Game

RESULT_TICKS = TICKS_PER_SECOND  # for which a game's last frame is held
UNDECIDED = {Outcome.DRAW: "draw", Outcome.CUT_OFF: "cut off"}
_PALETTE = "split[a][b];[a]palettegen=max_colors=128:stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
ENCODERS: dict[str, dict[str, Any]] = {
    ".mp4": {
        "macro_block_size": 2,
        "quality": None,
        "output_params": ["-crf", "22", "-preset", "veryfast", "-movflags", "+faststart"],
    },
    ".gif": {
        "macro_block_size": 1,
        "quality": None,
        "codec": "gif",
        "pix_fmt_out": "pal8",
        "output_params": ["-vf", _PALETTE],
    },
}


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
    if out.suffix.lower() not in ENCODERS:
        raise UserError(f"Cannot write {out}: a video's name must end in {' or '.join(ENCODERS)}.")
    height, width, _ = frame_shape(size, True, 1)
    match, results = Match(game, players, games, options, seed, tables=1), list[str]()
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        partial = Path(scratch).resolve() / f"video{out.suffix.lower()}"
        encoder = imageio_ffmpeg.write_frames(
            partial, (2 * width, height), fps=TICKS_PER_SECOND, ffmpeg_log_level="error", **ENCODERS[partial.suffix]
        )
        with closing(encoder):
            encoder.send(None)
            for picture in _pictures(match, names, size, results):
                encoder.send(picture.tobytes())
        partial.replace(out)
    return results


def _pictures(match: Match, names: tuple[str, str], size: tuple[int, int], results: list[str]) -> Iterator[Image.Image]:
    width, height = size
    small, large = (ImageFont.load_default(max(height // share, 8)) for share in (20, 9))
    outline: dict[str, Any] = {"stroke_width": max(height // 200, 1), "stroke_fill": "black"}
    for tick, ended in match.ticks():
        picture = Image.fromarray(np.hstack(list(match.simulation.frames(np.arange(2), size=size, colour=True))))
        pen = ImageDraw.Draw(picture)
        pen.line((width, 0, width, height), "black", 2)
        for seat, name in enumerate(names):
            pen.text((seat * width + height // 30, height // 40), name[-40:], font=small, **outline)
        if len(ended):
            outcome = tick.outcomes[0]
            results.append(UNDECIDED[outcome] if outcome in UNDECIDED else f"{names[outcome]} won")
            for seat in range(2):
                word, colour = ("VICTORY", "gold") if outcome == seat else ("DEFEAT", "#ff6655")
                word, colour = (UNDECIDED[outcome].upper(), "white") if outcome in UNDECIDED else (word, colour)
                pen.text(((seat + 0.5) * width, height / 3), word, colour, large, "mm", **outline)
        yield from [picture] * (RESULT_TICKS if len(ended) else 1)
