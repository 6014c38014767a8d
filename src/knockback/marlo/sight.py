"""Which cells an agent can see. That hides the rest of the state from a teacher, and labels frames for the eyes.

An agent stands in the middle of a cell and faces along the grid, so each cell always lies at the same place in its
frame, and always hides the same others. Points are (right, up, ahead) from its feet.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from knockback.engine.body import EYE_HEIGHT
from knockback.engine.view import FIELD_OF_VIEW
from knockback.jit import Array
from knockback.missions.state import AGENT, GRID_SIZE, MONSTER, PLANES, RADIUS, SIDE, WALL, WALL_HIGH

SEEN, SEEN_HIGH = len(PLANES), len(PLANES) + 1  # a percept has these after the state's planes
EYE = np.array([0.0, EYE_HEIGHT, 0.0])
BODY = 0.3  # how far a body hides what is behind it, to each side
_WEDGE = np.array([(right, ahead) for ahead in range(1, RADIUS + 1) for right in range(-ahead, ahead + 1)])


class Lens(NamedTuple):
    pitch: float
    aspect: float

    def project(self, points: Array) -> Array:
        """To x and y in the frame, each from -1 to 1."""
        right, up, ahead = np.moveaxis(points - EYE, -1, 0)
        sin, cos = math.sin(math.radians(self.pitch)), math.cos(math.radians(self.pitch))
        half = np.maximum(ahead * cos - up * sin, 1e-3) * math.tan(math.radians(FIELD_OF_VIEW / 2))
        return np.stack([right / half / self.aspect, (-ahead * sin - up * cos) / half], -1)

    def shows(self, points: Array) -> Array:
        return abs(self.project(points)).max(-1) < 1


class Sight:
    """A percept is [row, cell in view, plane]."""

    def __init__(self, lens: Lens) -> None:
        middles = np.insert(_WEDGE.astype(float), 1, 0.0, axis=1)
        shown = lens.shows(middles + np.array([0, 0.3, 0]))
        self.cells, self.middles = _WEDGE[shown], middles[shown]  # right and ahead
        inwards = -np.sign(self.cells[:, :1]) * np.array([0.49, 0, 0])
        # An empty place is seen by its floor; a block by its front, its inner side or its top.
        faces = [(0, 0, 0), (0, 0.2, -0.49), inwards + np.array([0, 0.2, 0]), (0, 0.9, 0)]
        probes = np.array(
            [[self.middles + face + np.array([0, level + 0.08, 0]) for face in faces] for level in (0, 1)]
        )
        sizes = ((0.49, 0, 1), (0.49, 1, 2), (BODY, 0, 1.9))
        shadows = np.array([[_hides(middle, probes, *size) for middle in middles] for size in sizes])
        self._shadows = torch.from_numpy(shadows.reshape(len(sizes) * len(middles), -1)).float()
        self._framed = torch.from_numpy(lens.shows(probes))
        self._wedge = torch.from_numpy((RADIUS - _WEDGE[:, 1]) * SIDE + RADIUS + _WEDGE[:, 0])
        self._shown = torch.from_numpy(np.flatnonzero(shown))

    def __call__(self, states: Array) -> Tensor:
        planes = torch.from_numpy(states)[:, :GRID_SIZE].unflatten(1, (len(PLANES), -1))
        planes = planes.gather(2, self._wedge.expand(*planes.shape[:2], -1))
        hiding = torch.cat([planes[:, WALL], planes[:, WALL_HIGH], planes[:, AGENT] + planes[:, MONSTER]], 1)
        clear = (hiding @ self._shadows == 0).unflatten(1, self._framed.shape) & self._framed
        planes = planes.gather(2, self._shown.expand(*planes.shape[:2], -1))
        faces = clear[:, :, 1] | clear[:, :, 2] | clear[:, :, 3]
        seen = clear[:, :, 0] | (faces & (planes[:, [WALL, WALL_HIGH]] > 0))
        return torch.cat([planes, seen.float()], 1).transpose(1, 2).contiguous()


@cache
def sight_through(lens: Lens) -> Sight:
    return Sight(lens)


def _hides(middle: Array, probes: Array, half: float, bottom: float, top: float) -> Array:
    """Whether a box stands between the eye and each probe. It hides none in its own column but the layer beneath."""
    low, high = middle + np.array([-half, bottom, -half]), middle + np.array([half, top, half])
    rays = probes - EYE
    a, b = ((corner - EYE) / np.where(rays == 0, 1e-9, rays) for corner in (low, high))
    enters, leaves = np.minimum(a, b).max(-1), np.maximum(a, b).min(-1)
    own = (abs(probes - middle)[..., [0, 2]] < 0.5).all(-1) & (probes[..., 1] > bottom)
    return (enters < leaves) & (enters < 1) & (leaves > 0) & ~own
