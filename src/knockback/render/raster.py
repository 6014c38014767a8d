"""Drawing one textured parallelogram, the only primitive there is.

Over the screen, 1 / depth and each texture coordinate over depth are linear. So each edge is a straight line that
bounds a row's span, even where the quad passes behind the eye, and nothing is ever clipped.

A canvas holds one word a pixel: nearness in the high half, light and colour in the low. Keeping the larger word is the
depth test, and the picture does not depend on the order of drawing. Zero is sky.
"""

from typing import NamedTuple

from knockback.engine.geometry import Vec, add, ceil, cross, dot, scale, sub
from knockback.jit import Array, compiled, f32, f64, u64

TILE = 16  # texels a side
MIP_STARTS = (0, 256, 320, 336, 340)
TILE_WORDS = 341  # a tile with all its mip levels
OPAQUE_FROM = 0x80000000  # texels are RGBA words
FULL_LIGHT, HURT_BIT = 127, 128
NEARNESS = f32(2**22)  # of a point one block ahead
NEAREST = f32(2**30)
FAR = f32(1e30)
SEAM = f32(0.01)  # texels by which quads overlap, so that rounding opens no cracks


class Paint(NamedTuple):
    """A rectangle of texels in a grid of tiles."""

    grid: int  # where the grid begins in `Target.grids`
    stride: int  # tiles a row
    left: int
    right: int
    top: int
    bottom: int
    light: int
    blurriest: int  # the highest mip level that may be used


class Quad(NamedTuple):
    """In projected space."""

    centre: Vec
    right: Vec  # one texel
    down: Vec
    paint: Paint


class Target(NamedTuple):
    """What is drawn on and with, and this thread's part in it: every nth quad of a list, and every mth row of each."""

    canvas: Array
    width: int
    height: int
    grids: Array  # where each tile begins in `texels`
    texels: Array
    first_quad: int
    quad_step: int
    first_row: int
    row_step: int


class Edge(NamedTuple):
    line: Vec  # inside is where x * column + y * row + z is not negative
    inverse: float  # -1 / x
    side: float  # FAR for a left edge and -FAR for a right one, which spares a branch in every row


def keep_nearer(canvas: Array, index: int, word: int) -> None:
    """Where threads share a canvas, the driver puts an atomic maximum in place of this."""
    canvas[index] = word


compiled(keep_nearer)


@compiled
def light_of(brightness: float, hurt: bool) -> int:
    return int(brightness * FULL_LIGHT + 0.5) | (HURT_BIT if hurt else 0)


@compiled
def off_screen(target: Target, centre: Vec, a: Vec, b: Vec, c: Vec) -> bool:
    """Whether the box `centre ± a ± b ± c` lies wholly outside one side of the view."""
    w, h = f32(target.width - 1), f32(target.height - 1)
    left = centre.x + abs(a.x) + abs(b.x) + abs(c.x)
    right = w * centre.z - centre.x + abs(w * a.z - a.x) + abs(w * b.z - b.x) + abs(w * c.z - c.x)
    top = centre.y + abs(a.y) + abs(b.y) + abs(c.y)
    bottom = h * centre.z - centre.y + abs(h * a.z - a.y) + abs(h * b.z - b.y) + abs(h * c.z - c.y)
    return min(left, right, top, bottom) < f32(0)


@compiled
def draw_quad(target: Target, quad: Quad) -> None:
    paint, centre = quad.paint, quad.centre
    a = scale(quad.right, f32(paint.right - paint.left) * f32(0.5) + SEAM)
    b = scale(quad.down, f32(paint.bottom - paint.top) * f32(0.5) + SEAM)
    if off_screen(target, centre, a, b, Vec(f32(0), f32(0), f32(0))):
        return
    top, bottom = 0, target.height
    if centre.z - abs(a.z) - abs(b.z) > f32(1e-3):
        p, q = _on_screen(add(centre, add(a, b))), _on_screen(add(centre, sub(a, b)))
        r, s = _on_screen(sub(centre, add(a, b))), _on_screen(sub(centre, sub(a, b)))
        top, bottom = _pixels(min(p.y, q.y, r.y, s.y), max(p.y, q.y, r.y, s.y), target.height)
        left, right = _pixels(min(p.x, q.x, r.x, s.x), max(p.x, q.x, r.x, s.x), target.width)
        if (top >= bottom) | (left >= right):
            return
    _fill(target, quad, top, bottom)


@compiled
def _on_screen(point: Vec) -> Vec:
    return scale(point, f32(1) / point.z)


@compiled
def _pixels(low: float, high: float, count: int) -> tuple[int, int]:
    """The pixels whose centres lie between two coordinates."""
    limit = f32(count)
    return _ceil(min(max(low, f32(0)), limit)), _ceil(min(max(high, f32(0)), limit))


@compiled
def _ceil(value: float) -> int:
    return ceil(f64(value))  # that of a float32 is a library call


@compiled
def _edge(line: Vec) -> Edge:
    inverse = f32(-1) / (line.x if abs(line.x) > f32(1e-15) else f32(1e-15))
    return Edge(line, inverse, FAR if inverse < f32(0) else -FAR)


@compiled
def _bound(edge: Edge, row: float, left: float, right: float) -> tuple[float, float]:
    crossing = (edge.line.y * row + edge.line.z) * edge.inverse
    return max(left, min(crossing, edge.side)), min(right, max(crossing, edge.side))


@compiled
def _fill(target: Target, quad: Quad, top: int, bottom: int) -> None:
    paint = quad.paint
    normal = cross(quad.right, quad.down)
    volume = dot(quad.centre, normal)
    if abs(volume) < f32(1e-20):
        return
    # Three functions of (column, row, 1): 1 / depth, and each texture coordinate from the centre, over depth.
    inverse = f32(1) / volume
    near = scale(normal, inverse)
    across, down = scale(cross(quad.down, quad.centre), inverse), scale(cross(quad.centre, quad.right), inverse)
    half_across = scale(near, f32(paint.right - paint.left) * f32(0.5) + SEAM)
    half_down = scale(near, f32(paint.bottom - paint.top) * f32(0.5) + SEAM)
    a, b = _edge(add(half_across, across)), _edge(sub(half_across, across))
    c, d = _edge(add(half_down, down)), _edge(sub(half_down, down))
    across = add(across, scale(near, f32(paint.left + paint.right) * f32(0.5)))
    down = add(down, scale(near, f32(paint.top + paint.bottom) * f32(0.5)))
    row = top + target.first_row
    while row < bottom:
        y = f32(row)
        left, right = _bound(a, y, f32(0), f32(target.width))
        left, right = _bound(b, y, left, right)
        left, right = _bound(c, y, left, right)
        left, right = _bound(d, y, left, right)
        if left < right:
            start = Vec(across.y * y + across.z, down.y * y + down.z, near.y * y + near.z)
            middle = start.z + near.x * (left + right) * f32(0.5)
            level = min(_mip_level(middle * middle * middle * abs(volume)), paint.blurriest)
            step = Vec(across.x, down.x, near.x)
            _fill_span(target, paint, row, _ceil(left), _ceil(right), start, step, level)
        row += target.row_step


@compiled
def _mip_level(area: float) -> int:
    """`area` is how many pixels one texel covers."""
    return int(area < f32(1 / 2)) + int(area < f32(1 / 8)) + int(area < f32(1 / 32)) + int(area < f32(1 / 128))


@compiled
def _fill_span(target: Target, paint: Paint, row: int, first: int, end: int, start: Vec, step: Vec, level: int) -> None:
    mip, light = MIP_STARTS[level], paint.light << 24 | 0xFFFFFF
    left, right, top, bottom = f32(paint.left), f32(paint.right - 1), f32(paint.top), f32(paint.bottom - 1)
    column = first
    while column < end:
        index, x = u64(row * target.width + column), f32(column)
        near = start.z + step.z * x
        nearness = int(min(near * NEARNESS, NEAREST)) << 32
        if nearness > target.canvas[index]:
            depth = f32(1) / near
            u = int(min(max((start.x + step.x * x) * depth, left), right))
            v = int(min(max((start.y + step.y * x) * depth, top), bottom))
            tile = target.grids[u64(paint.grid + (v >> 4) * paint.stride + (u >> 4))]
            texel = int(target.texels[u64(int(tile) + mip + ((v & 15) >> level << (4 - level)) + ((u & 15) >> level))])
            if texel >= OPAQUE_FROM:
                keep_nearer(target.canvas, index, nearness | texel & light)
        column += 1
