"""What a recording keeps of a client's view, which is all that a frame is drawn from.

The names are part of the file format. When the engine's records change, only the paths here follow them.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import STATES
from knockback.engine.gear import MISSILES, UNCONFIRMED_EDITS
from knockback.engine.items import HOTBAR, ITEM_NAMES
from knockback.engine.view import HURT_TICKS, SWING_TICKS
from knockback.errors import UserError
from knockback.jit import Array

FAR = 2**25  # blocks


class Place(NamedTuple):
    """Where a value lies in a view, and the range that the renderer, which checks no bounds, is safe with."""

    path: str
    low: float = -FAR
    high: float = FAR


def _vector(name: str, path: str, most: float = FAR) -> dict[str, Place]:
    return {f"{name}_{axis}": Place(f"{path}{axis}", -most, most) for axis in "xyz"}


PLACES = {
    "tick": Place("tick", 0),
    "side": Place("side", 0, 1),
    "scenery": Place("scenery", 0, 2**32 - 1),
    "skin": Place("skin", 0, 2**32 - 1),
    **_vector("box_low", "body.low."),
    **_vector("box_high", "body.high."),
    **_vector("speed", "body.velocity."),
    "yaw": Place("body.yaw"),
    "pitch": Place("body.pitch", -90, 90),
    "on_ground": Place("body.on_ground", 0, 1),
    "sprinting": Place("body.sprinting", 0, 1),
    "sneaking": Place("sneaking", 0, 1),
    "zoom": Place("zoom", 0.5, 1.5),
    "hurt": Place("hurt", 0, HURT_TICKS),
    "swing": Place("swing", 0, SWING_TICKS),
    **_vector("other", "other.position."),
    **_vector("other_speed", "other.motion."),
    "other_yaw": Place("other.yaw"),
    "other_pitch": Place("other.pitch"),
    "other_stride": Place("other.stride", 0, 1),
    "other_paces": Place("other.paces"),
    "other_skin": Place("other.skin", 0, 2**32 - 1),
    "other_hurt": Place("other.hurt", 0, HURT_TICKS),
    "other_swing": Place("other.swing", 0, SWING_TICKS),
    "other_sprinting": Place("other.sprinting", 0, 1),
}
ARMED_PLACES = {
    "slot": Place("gear.slot", 0, HOTBAR - 1),
    "use_ticks": Place("gear.use_ticks", 0, 2**15 - 1),
    "health": Place("gear.status.health", -100, 100),
    "absorption": Place("gear.status.absorption", 0, 100),
    "food": Place("gear.status.food", 0, 20),
    "score": Place("gear.status.score", 0, 2**15 - 1),
    "items": Place("gear.status.inventory.items", 0, len(ITEM_NAMES) - 1),
    "counts": Place("gear.status.inventory.counts", 0, 255),
    "arrows": Place("gear.status.inventory.arrows", 0, 255),
    "hook_out": Place("gear.status.hook_out", 0, 1),
    "other_health": Place("gear.status.other_health"),
    "other_score": Place("gear.status.other_score", 0, 2**15 - 1),
    "other_item": Place("gear.status.other_item", 0, len(ITEM_NAMES) - 1),
    "other_use_ticks": Place("gear.status.other_use_ticks", 0, 2**15 - 1),
    "missiles": Place("gear.status.blip_count", 0, 2 * MISSILES),
    **_vector("missile", "gear.status.blips.", 32 * FAR),  # in 32nds of a block
    **_vector("missile_speed", "gear.status.blips.speed_", 2**15 - 1),  # in 8000ths of a block a tick
    "missile_is_hook": Place("gear.status.blips.hook", 0, 1),
    "missile_is_own": Place("gear.status.blips.own", 0, 1),
    "unconfirmed": Place("gear.edit_count", 0, UNCONFIRMED_EDITS),
    **_vector("unconfirmed", "gear.edits.cell."),
    "unconfirmed_block": Place("gear.edits.state", 0, STATES - 1),
}
ITEM_FIELDS = ("items", "other_item")  # their values count along the list of item names that the recording carries


def sightings_of(views: Array) -> dict[str, Array]:
    """The named values of a run of views."""
    return {name: np.ascontiguousarray(values) for name, values in windows(views).items()}


def views_of(sightings: Mapping[str, Array], item_names: Sequence[str], kind: np.dtype) -> Array:
    """Views that can be drawn, whatever the values. An item that this version does not know leaves its slot empty."""
    views = np.zeros(len(sightings["tick"]), kind)
    items = np.array([ITEM_NAMES.index(name) if name in ITEM_NAMES else 0 for name in item_names] or [0])
    for name, window in windows(views).items():
        _, low, high = (PLACES | ARMED_PLACES)[name]
        values = np.nan_to_num(sightings[name].astype(np.float64)) if name in sightings else np.zeros(window.shape)
        if values.ndim != window.ndim:
            raise UserError(f"The recording is damaged: its {name} has {values.ndim} axes, and not {window.ndim}.")
        if name in ITEM_FIELDS:
            values = items.take(values.clip(0, len(items)).astype(int), mode="clip")
        shared = tuple(map(slice, np.minimum(values.shape, window.shape)))  # the engine's lists may change in length
        window[shared] = values[shared].clip(low, high)
    return views


def windows(views: Array) -> dict[str, Array]:
    """Each value by its name, as a window through which it can also be written."""
    places = PLACES | ARMED_PLACES if "gear" in (views.dtype.names or ()) else PLACES
    return {name: reduce(lambda array, key: array[key], p.path.split("."), views) for name, p in places.items()}
