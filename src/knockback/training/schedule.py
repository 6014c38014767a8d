"""Settings that change over a run.

A schedule is a number, or points `value@when` joined by straight lines. `when` counts iterations, as in
"10@0, 0@3000", or is a share of the run, as in "0.3@0%, 0@60%". The first and last values hold outside the points.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from knockback.errors import UserError

Schedule = float | str


class Moment(NamedTuple):
    iteration: float  # divided by the run's schedule scale
    share: float  # of the run's budget, from 0 to 1


class Points(NamedTuple):
    whens: tuple[float, ...]
    values: tuple[float, ...]
    by_share: bool


def value_at(schedule: Schedule, moment: Moment) -> float:
    whens, values, by_share = points_of(schedule)
    return float(np.interp(100 * moment.share if by_share else moment.iteration, whens, values))


@cache
def points_of(schedule: Schedule) -> Points:
    text = str(schedule) if "@" in str(schedule) else f"{schedule}@0"
    try:
        pairs = [point.strip().split("@") for point in text.split(",")]
        values = tuple(float(value) for value, _ in pairs)
        whens = tuple(float(when.removesuffix("%")) for _, when in pairs)
        units = {when.endswith("%") for _, when in pairs}
        if len(units) > 1 or list(whens) != sorted(set(whens)) or not all(map(math.isfinite, values + whens)):
            raise ValueError
    except ValueError:
        raise UserError(
            f"{schedule!r} is not a schedule. Give a finite number, or points in rising order and in one unit, such as "
            "'10@0, 0@3000' (iterations) or '0.3@0%, 0@60%' (of the run)."
        ) from None
    return Points(whens, values, units.pop())
