"""One textured parallelogram, the only primitive there is: its set-up, its pixel test and its texels.

Over the screen, 1 / depth and each of the quad's own coordinates over depth are linear, even where it passes behind the
eye, so nothing is ever clipped. These functions take lanes as well as plain numbers. The loops round them are in
`painting.py` for a CPU and in `envs/cuda.py` for a GPU.
"""

from typing import Any, NamedTuple

from knockback.engine.geometry import Vec, add, cross, dot, scale, sub
from knockback.jit import Array, compiled, f32, i32, u32
from knockback.render.camera import Axes
from knockback.render.lanes import bits_of, mask_of, where, whole

TILE = 16  # texels a side
TILE_WORDS = 341  # a tile with all its mip levels: 256 + 64 + 16 + 4 + 1
FULL_LIGHT, HURT_BIT = 127, 128
FAR = f32(1e30)
HALF = f32(0.499995)  # a little less, so that rounding never reaches the texel after the last
SEAM = f32(0.01)  # texels by which quads overlap, so that rounding opens no cracks

# A code says which texel of a grid a pixel shows, and how. Its fields begin at these bits.
COLUMN, ROW, LIGHT, SHARPNESS, HOLES, STRIDE = 0, 8, 16, 24, 27, 28


class Paint(NamedTuple):
    """A rectangle of texels in a grid of at most 16 x 16 tiles."""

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


class Coat(NamedTuple):
    """A paint, as the pixel test needs it."""

    grid: i32
    code: i32  # of its first texel
    half_width: f32  # texels
    half_height: f32
    least_area: f32  # in pixels; a texel that covers less is blurred no further


class Bounds(NamedTuple):
    """The pixels that a quad may cover, without `right` and `bottom` themselves."""

    left: i32
    right: i32
    top: i32
    bottom: i32


class Setup(NamedTuple):
    """The vectors are functions of (column, row, 1)."""

    near: Vec  # 1 / depth
    across: Vec  # that, times a coordinate which runs from -1 to 1 over the quad
    down: Vec
    texel_area: f32  # in pixels, if `near` were 1
    coat: Coat
    bounds: Bounds


class Sample(NamedTuple):
    """The values of a setup's functions at one pixel."""

    near: f32
    across: f32
    down: f32


class Target(NamedTuple):
    """What is drawn on and with, and this thread's part in it: every nth quad of a list."""

    canvas: Any  # each driver has its own kind
    width: int
    height: int
    grids: Array  # where each tile begins in `texels`
    texels: Array  # RGBA words
    first_quad: int
    quad_step: int


@compiled
def light_of(brightness: float, hurt: bool) -> int:
    return int(brightness * FULL_LIGHT + 0.5) | (HURT_BIT if hurt else 0)


@compiled
def coat_of(paint: Paint, holes: bool) -> Coat:
    code = paint.left << COLUMN | paint.top << ROW | paint.light << LIGHT | holes << HOLES | paint.stride - 1 << STRIDE
    half_width, half_height = f32(paint.right - paint.left) * HALF, f32(paint.bottom - paint.top) * HALF
    return Coat(i32(paint.grid), i32(code), half_width, half_height, f32(1) / f32(1 << 2 * paint.blurriest))


@compiled
def on_screen(target: Target, axes: Axes, centre: Vec, half: Vec) -> bool:
    """False if a box lies wholly outside one side of the view. It reaches `half` of each axis from its centre."""
    a, b, c = axes
    w, h = f32(target.width - 1), f32(target.height - 1)
    left = centre.x + dot(half, Vec(abs(a.x), abs(b.x), abs(c.x)))
    right = w * centre.z - centre.x + dot(half, Vec(abs(w * a.z - a.x), abs(w * b.z - b.x), abs(w * c.z - c.x)))
    top = centre.y + dot(half, Vec(abs(a.y), abs(b.y), abs(c.y)))
    bottom = h * centre.z - centre.y + dot(half, Vec(abs(h * a.z - a.y), abs(h * b.z - b.y), abs(h * c.z - c.y)))
    return min(min(left, right), min(top, bottom)) > f32(0)


@compiled
def set_up(target: Target, centre: Vec, right: Vec, down: Vec, coat: Coat) -> tuple[Setup, bool]:
    """Also says whether the quad may cover any pixel."""
    half_width, half_height, normal = coat.half_width + SEAM, coat.half_height + SEAM, cross(right, down)
    bounds, volume = _bounds(target, centre, right, down, half_width, half_height), dot(centre, normal)
    near = scale(normal, f32(1) / volume)
    across = scale(cross(down, centre), f32(1) / (volume * half_width))
    along = scale(cross(centre, right), f32(1) / (volume * half_height))
    shown = (bounds.left < bounds.right) & (bounds.top < bounds.bottom) & (abs(volume) > f32(1e-20))
    return Setup(near, across, along, abs(volume), coat, bounds), shown


@compiled
def _bounds(target: Target, centre: Vec, right: Vec, down: Vec, half_width: float, half_height: float) -> Bounds:
    """Close for a quad that is small beside its distance. One that reaches behind the eye may be anywhere."""
    middle = scale(centre, f32(1) / centre.z)
    nearest = centre.z - half_width * abs(right.z) - half_height * abs(down.z)
    a, b, inverse = sub(right, scale(middle, right.z)), sub(down, scale(middle, down.z)), f32(1) / nearest
    across = (half_width * abs(a.x) + half_height * abs(b.x)) * inverse
    along = (half_width * abs(a.y) + half_height * abs(b.y)) * inverse
    first, last, top, bottom = middle.x - across, middle.x + across, middle.y - along, middle.y + along
    behind = nearest < f32(1e-3)
    if mask_of(behind):
        flat, half = Axes(right, down, Vec(f32(0), f32(0), f32(0))), Vec(half_width, half_height, f32(0))
        end = where(on_screen(target, flat, centre, half), FAR, f32(0))
        first, last = where(behind, f32(0), first), where(behind, end, last)
        top, bottom = where(behind, f32(0), top), where(behind, end, bottom)
    width, height = target.width, target.height
    return Bounds(
        _next_pixel(first, width), _next_pixel(last, width), _next_pixel(top, height), _next_pixel(bottom, height)
    )


@compiled
def _next_pixel(position: float, count: int) -> int:
    """The first of `count` pixels whose centre is not before a position, or else `count`."""
    return count - whole(min(max(f32(count) - position, f32(0)), f32(count)))


@compiled
def span_of(setup: Setup, width: int, row: float, reach: float) -> tuple[int, int]:
    """The first column that a quad covers within `reach` of a row, and the one after its last."""
    a, b = _cut(add(setup.near, setup.across), row, reach), _cut(sub(setup.near, setup.across), row, reach)
    c, d = _cut(add(setup.near, setup.down), row, reach), _cut(sub(setup.near, setup.down), row, reach)
    left, right = max(max(a[0], b[0]), max(c[0], d[0])), min(min(a[1], b[1]), min(c[1], d[1]))
    return _next_pixel(left, width), _next_pixel(right, width)


@compiled
def _cut(edge: Vec, row: float, reach: float) -> tuple[float, float]:
    """From where to where a row is on the inner side of an edge."""
    inverse = f32(-1) / (edge.x if abs(edge.x) > f32(1e-15) else f32(1e-15))
    crossing = (edge.y * row + (edge.z + abs(edge.y) * reach)) * inverse
    side = FAR if inverse < f32(0) else -FAR
    return min(crossing, side), max(crossing, side)


@compiled
def value_at(function: Vec, column: float, row: float) -> float:
    return function.x * column + (function.y * row + function.z)


@compiled
def sample(setup: Setup, column: float, row: float, nearest: float) -> tuple[bool, Sample]:
    """The pixel test: whether a quad covers a pixel, and is nearer there than the `nearest` so far."""
    at = Sample(
        value_at(setup.near, column, row), value_at(setup.across, column, row), value_at(setup.down, column, row)
    )
    return at.near > max(max(abs(at.across), abs(at.down)), nearest), at


@compiled
def code_of(setup: Setup, at: Sample) -> int:
    depth, coat = f32(1) / at.near, setup.coat
    u = whole(at.across * coat.half_width * depth + coat.half_width)
    v = whole(at.down * coat.half_height * depth + coat.half_height)
    area = min(max(at.near * at.near * (at.near * setup.texel_area), coat.least_area), f32(1))
    sharpness = bits_of(area) & 7 << SHARPNESS  # of a float's exponent: 7, less 1 for each mip level
    return coat.code + (u << COLUMN) + (v << ROW) + sharpness


@compiled
def locate(grid: int, code: int) -> tuple[int, int]:
    """Which entry of the grids names a texel's tile, and where in that tile it lies."""
    u, v, level = code >> COLUMN & 255, code >> ROW & 255, 7 - (code >> SHARPNESS & 7)
    entry, start = grid + (v >> 4) * ((code >> STRIDE & 15) + 1) + (u >> 4), TILE_WORDS - (TILE_WORDS >> 2 * level)
    return entry, start + ((v & 15) >> level << 4 - level) + ((u & 15) >> level)


@compiled
def texel_at(target: Target, entry: int, offset: int) -> int:
    return target.texels[u32(target.grids[u32(entry)] + offset)]


@compiled
def is_opaque(texel: int) -> bool:
    return texel >> 31 != 0
