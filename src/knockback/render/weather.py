"""The sky at a time of day, and what night and rain do to a finished frame."""

import math

from knockback.engine.chance import fraction, mix
from knockback.engine.geometry import Vec, add, clamp, scale, store
from knockback.engine.link import DAY
from knockback.jit import Array, compiled, u64
from knockback.maps.arena import Sky
from knockback.render.model import sine
from knockback.render.scene import Look

ZENITH, HORIZON = (Vec(*map(float, colour)) for colour in Sky())
GLOW, OVERCAST, RAIN = Vec(250.0, 170.0, 110.0), Vec(150.0, 158.0, 172.0), (120, 150, 220)
NIGHT = 0.25  # of the day's light
GLOOM = (1.0, 0.85, 0.65)  # in clear weather, rain and thunder
STREAKS = 40  # in rain; thunder has twice as many


@compiled
def _sun_height(time: int) -> float:
    return sine(time % DAY * math.tau / DAY)


@compiled
def daylight(time: int, weather: int) -> float:
    return clamp(0.85 + 2 * _sun_height(time), NIGHT, 1.0) * GLOOM[weather]


@compiled
def _blend(a: Vec, b: Vec, share: float) -> Vec:
    return add(scale(a, 1 - share), scale(b, share))


@compiled
def paint_sky(look: Look, time: int, weather: int) -> None:
    clouded, twilight = 0.85 * (weather > 0), max(0.7 - 2.5 * abs(_sun_height(time)), 0.0)
    store(look.zenith, _blend(ZENITH, OVERCAST, clouded))
    store(look.horizon, _blend(_blend(HORIZON, GLOW, twilight), OVERCAST, clouded))


@compiled
def weather_frame(frame: Array, time: int, weather: int, key: int) -> None:
    """For a view under the open sky. `key` places the rain."""
    (rows, columns, channels), light, values = frame.shape, int(256 * daylight(time, weather)), frame.flat
    for streak in range(STREAKS * weather):
        word = mix(key, streak)
        column, top = int(fraction(word) * columns), int((fraction(word << u64(20)) * 1.1 - 0.1) * rows)
        for row in range(max(top, 0), min(top + rows // 12 + 1, rows)):
            for x in range(column, min(column + columns // 300 + 1, columns)):
                for channel in range(channels):
                    frame[row, x, channel] = (2 * frame[row, x, channel] + RAIN[channel + (channels == 1)]) // 3
    if light < 256:
        for index in range(rows * columns * channels):
            values[index] = values[index] * light >> 8
