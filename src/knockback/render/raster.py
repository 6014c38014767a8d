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
LONG_SPAN = 5  # pixels
EVEN_DEPTH = f32(2)  # ignoring perspective along such a span moves no texel by more than half a pixel
FIXED = 2**16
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


class Sweep(NamedTuple):
    """The rows that a quad may cover."""

    first: int
    end: int
    length: int  # of a row
    row_stride: int  # in the canvas
    pixel_stride: int


class Span(NamedTuple):
    start: int  # in the canvas
    stride: int
    pixels: int
    at: Vec  # there: the two texture coordinates over depth, and 1 / depth
    step: Vec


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
    top, bottom, left, right = 0, target.height, 0, target.width
    nearest = centre.z - abs(a.z) - abs(b.z)
    if nearest > f32(1e-3):
        p, q = _on_screen(add(centre, add(a, b))), _on_screen(add(centre, sub(a, b)))
        r, s = _on_screen(sub(centre, add(a, b))), _on_screen(sub(centre, sub(a, b)))
        top, bottom = _pixels(min(p.y, q.y, r.y, s.y), max(p.y, q.y, r.y, s.y), target.height)
        left, right = _pixels(min(p.x, q.x, r.x, s.x), max(p.x, q.x, r.x, s.x), target.width)
        empty, nearness = (top >= bottom) | (left >= right), _nearness(f32(1.001) / nearest)
        if empty or _is_covered(target, top, bottom, left, right, nearness):
            return
    # A span costs more than a pixel, so a tall quad is drawn in columns: as a wide one, with x and y swapped.
    tall = bottom - top > right - left
    quad = Quad(_swapped(centre, tall), _swapped(quad.right, tall), _swapped(quad.down, tall), paint)
    rows, columns = (
        Sweep(top, bottom, target.width, target.width, 1),
        Sweep(left, right, target.height, 1, target.width),
    )
    _fill(target, quad, columns if tall else rows)


@compiled
def _is_covered(target: Target, top: int, bottom: int, left: int, right: int, nearness: int) -> bool:
    """Whether nearer things already fill a rectangle. One that they do not is usually known by its first pixel."""
    start, end = top * target.width + left, bottom * target.width
    while start < end:
        index = start
        while index < start + right - left:
            if target.canvas[u64(index)] <= nearness:
                return False
            index += 1
        start += target.width
    return True


@compiled
def _swapped(point: Vec, swap: bool) -> Vec:
    return Vec(point.y if swap else point.x, point.x if swap else point.y, point.z)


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
def _fill(target: Target, quad: Quad, sweep: Sweep) -> None:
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
    row = sweep.first + target.first_row
    while row < sweep.end:
        y = f32(row)
        left, right = _bound(a, y, f32(0), f32(sweep.length))
        left, right = _bound(b, y, left, right)
        left, right = _bound(c, y, left, right)
        left, right = _bound(d, y, left, right)
        first, end = _ceil(min(left, f32(sweep.length))), _ceil(max(right, f32(0)))
        if first < end:
            at = Vec(
                dot(across, Vec(f32(first), y, f32(1))),
                dot(down, Vec(f32(first), y, f32(1))),
                dot(near, Vec(f32(first), y, f32(1))),
            )
            span = Span(
                row * sweep.row_stride + first * sweep.pixel_stride,
                sweep.pixel_stride,
                end - first,
                at,
                Vec(across.x, down.x, near.x),
            )
            middle = at.z + near.x * f32(end - first) * f32(0.5)
            _fill_span(target, paint, span, min(_mip_level(middle * middle * middle * abs(volume)), paint.blurriest))
        row += target.row_step


@compiled
def _mip_level(area: float) -> int:
    """`area` is how many pixels one texel covers."""
    return int(area < f32(1 / 2)) + int(area < f32(1 / 8)) + int(area < f32(1 / 32)) + int(area < f32(1 / 128))


@compiled
def _fill_span(target: Target, paint: Paint, span: Span, level: int) -> None:
    """Where depth hardly changes along a long span, as on floors and upright walls, whole numbers step across it."""
    index, at = span.start, span.at
    if span.pixels >= LONG_SPAN and abs(span.step.z) * f32(span.pixels * span.pixels) < EVEN_DEPTH * at.z:
        last, share = add(at, scale(span.step, f32(span.pixels - 1))), f32(FIXED) / f32(span.pixels - 1)
        (u0, v0), (u1, v1) = _texel_at(paint, at), _texel_at(paint, last)
        u, v, u_step, v_step = (
            int(u0 * f32(FIXED)),
            int(v0 * f32(FIXED)),
            int((u1 - u0) * share),
            int((v1 - v0) * share),
        )
        nearness = _nearness(at.z)
        closer = int((min(last.z * NEARNESS, NEAREST) - min(at.z * NEARNESS, NEAREST)) * share) * (2**32 // FIXED)
        for _ in range(span.pixels):
            if nearness > target.canvas[u64(index)]:
                _plot(target, paint, index, nearness >> 32 << 32, u >> 16, v >> 16, level)
            index, nearness, u, v = index + span.stride, nearness + closer, u + u_step, v + v_step
    else:
        for _ in range(span.pixels):
            if _nearness(at.z) > target.canvas[u64(index)]:
                column, row = _texel_at(paint, at)
                _plot(target, paint, index, _nearness(at.z), int(column), int(row), level)
            index, at = index + span.stride, add(at, span.step)


@compiled
def _nearness(inverse_depth: float) -> int:
    return int(min(inverse_depth * NEARNESS, NEAREST)) << 32


@compiled
def _texel_at(paint: Paint, at: Vec) -> tuple[float, float]:
    depth, inset = f32(1) / at.z, f32(0.02)
    u = min(max(at.x * depth, f32(paint.left) + inset), f32(paint.right) - inset)
    return u, min(max(at.y * depth, f32(paint.top) + inset), f32(paint.bottom) - inset)


@compiled
def _plot(target: Target, paint: Paint, index: int, nearness: int, u: int, v: int, level: int) -> None:
    tile = int(target.grids[u64(paint.grid + (v >> 4) * paint.stride + (u >> 4))]) + MIP_STARTS[level]
    texel = int(target.texels[u64(tile + ((v & 15) >> level << (4 - level)) + ((u & 15) >> level))])
    if texel >= OPAQUE_FROM:
        keep_nearer(target.canvas, u64(index), nearness | texel & (paint.light << 24 | 0xFFFFFF))
