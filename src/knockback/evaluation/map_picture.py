"""A map as one picture: from above, and from its spawns, with the spawns and goals marked."""

import io
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from knockback.engine.body import EYE_HEIGHT
from knockback.engine.shapes import DRAWN_STARTS, SHAPE_OF
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.games.game import Game
from knockback.maps.arena import Arena, Point
from knockback.maps.box import Box, corner, written
from knockback.render.camera import FIELD_OF_VIEW
from knockback.render.textures import block_textures

VIEW_WIDTH, VIEW_HEIGHT = 640, 400
PLAN_HEIGHT, MARGIN = 640, 32  # pixels
BACKGROUND, SEAT_COLOURS = (22, 24, 32), ((70, 130, 255), (255, 70, 60))
TOP_FACE = 3


class Mark(NamedTuple):
    label: str
    seat: int
    point: Point


def picture_map(game: Game, arena: Arena) -> bytes:
    """A PNG file: the plan, and under it a row of two views for each pair of spawns."""
    plan = _plan(arena)
    picture = Image.new("RGB", (plan.width, plan.height + VIEW_HEIGHT * len(arena.spawns)))
    picture.paste(plan)
    for row, pair in enumerate(arena.spawns):
        for seat, view in enumerate(_views(game, replace(arena, spawns=(pair,)))):
            picture.paste(view, (seat * VIEW_WIDTH, plan.height + row * VIEW_HEIGHT))
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _plan(arena: Arena) -> Image.Image:
    """North is up and east is right, as on the game's own maps."""
    above = _from_above(arena.blocks)
    width, _, length = arena.blocks.shape
    scale = min(2 * (VIEW_WIDTH - MARGIN) / width, PLAN_HEIGHT / length)
    above = above.resize((round(width * scale) or 1, round(length * scale) or 1), Image.Resampling.BOX)
    plan, left = (
        Image.new("RGB", (2 * VIEW_WIDTH, above.height + 2 * MARGIN), BACKGROUND),
        VIEW_WIDTH - above.width // 2,
    )
    plan.paste(above, (left, MARGIN))
    box = Box(arena.origin, corner(arena.blocks.shape))
    _caption(plan, f"{arena.name}: {box}, void below y = {arena.void_y:g}. North is up.")
    for mark in _marks(arena):
        x, _, z = np.subtract(mark.point, arena.origin) * scale
        _draw_mark(plan, mark, left + x, MARGIN + z)
    return plan


def _from_above(blocks: np.ndarray) -> Image.Image:
    """The top texture of each column's highest block, lit from the north-west and darker with depth."""
    tiles, tile_of = block_textures()
    drawn = (np.diff(DRAWN_STARTS)[SHAPE_OF] > 0)[blocks]
    heights = np.where(drawn.any(axis=1), blocks.shape[1] - 1 - drawn[:, ::-1].argmax(axis=1), 0)
    tops = np.take_along_axis(blocks, heights[:, None], axis=1)[:, 0]
    rise = sum(np.diff(heights, axis=axis, prepend=heights.take([0], axis)) for axis in range(2))
    light = 0.7 + 0.3 * heights / max(heights.max(), 1) + 0.12 * np.clip(rise, -2, 1)

    opaque = tiles[..., 3:] > 0
    means = (tiles[..., :3] * opaque).sum(axis=(1, 2), keepdims=True) / opaque.sum(axis=(1, 2), keepdims=True).clip(1)
    step = 1 << (max(heights.shape) // 128).bit_length()  # a large map needs fewer texels to a block
    texels = np.where(opaque, tiles[..., :3], 0.7 * means).astype(np.float32)[:, ::step, ::step]
    pixels = texels[tile_of[tops, TOP_FACE]] * light[..., None, None, None].astype(np.float32)
    pixels[~drawn.any(axis=1)] = BACKGROUND
    rows = pixels.clip(0, 255).astype(np.uint8).transpose(1, 2, 0, 3, 4)
    return Image.fromarray(rows.reshape(rows.shape[0] * rows.shape[1], -1, 3))


def _views(game: Game, arena: Arena) -> Iterator[Image.Image]:
    """What each player sees as a game begins, on a map with one pair of spawns."""
    simulation = Simulation(game, 1, Options(maps=[arena]))
    simulation.reseed(0)
    simulation.restart()
    frames = simulation.frames(np.arange(2), size=(VIEW_WIDTH, VIEW_HEIGHT), colour=True, supersampling=2)
    bodies = simulation.tables.duels["seats"]["client"]["body"][0]
    feet = (np.array(bodies["low"].tolist()) + np.array(bodies["high"].tolist())) / 2
    feet[:, 1] = bodies["low"]["y"]
    for seat, spawn in enumerate(arena.spawns[0]):
        row = np.linalg.norm((feet - spawn)[:, ::2], axis=1).argmin()  # the game chooses who stands where
        view = Image.fromarray(frames[row])
        for mark in _marks(arena):
            if mark.point != spawn and (pixel := _seen_at(mark.point, feet[row], bodies["yaw"][row])):
                _draw_mark(view, mark, *pixel)
        _caption(view, f"From spawn {seat + 1}: {written(spawn)}")
        yield view


def _seen_at(point: Point, feet: np.ndarray, yaw: float) -> tuple[float, float] | None:
    """Where a point shows to a player who looks level, unless it is behind."""
    x, y, z = point - feet - (0, EYE_HEIGHT, 0)
    sin, cos = np.sin(np.radians(yaw)), np.cos(np.radians(yaw))
    ahead, right = z * cos - x * sin, -x * cos - z * sin
    focal = VIEW_HEIGHT / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))
    return (VIEW_WIDTH / 2 + focal * right / ahead, VIEW_HEIGHT / 2 - focal * y / ahead) if ahead > 0.5 else None


def _marks(arena: Arena) -> Iterator[Mark]:
    for kind, pair in [("goal", arena.goals), *zip(itertools.repeat("spawn"), arena.spawns)]:
        yield from (Mark(f"{kind} {seat + 1}", seat, point) for seat, point in enumerate(pair))


def _draw_mark(image: Image.Image, mark: Mark, x: float, y: float) -> None:
    """A spawn is a disc with its label to the left, and a goal a square with its label below."""
    draw, is_goal = ImageDraw.Draw(image), mark.label.startswith("goal")
    (draw.rectangle if is_goal else draw.ellipse)((x - 6, y - 6, x + 6, y + 6), SEAT_COLOURS[mark.seat], "white", 2)
    _write(image, (x, y + 9) if is_goal else (x - 10, y), mark.label, "mt" if is_goal else "rm")


def _caption(image: Image.Image, text: str) -> None:
    _write(image, (8, 8), text, "lt")


def _write(image: Image.Image, at: tuple[float, float], text: str, anchor: str) -> None:
    font = ImageFont.load_default(15)
    ImageDraw.Draw(image).text(at, text, "white", font, anchor, stroke_width=2, stroke_fill="black")
