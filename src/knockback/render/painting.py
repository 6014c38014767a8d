"""How a CPU gets quads onto its canvas.

Most cover a few pixels or none, and a wrongly guessed branch or a wait for memory costs more than drawing one. So the
work goes in stages, each a short loop over a list: bundles are set up into a queue, quads become jobs of one patch
each, jobs are tested, and the hits are painted.
"""

from knockback.engine.geometry import Vec, load, store
from knockback.jit import Array, compiled, compiled_apart, f32, u64
from knockback.render.camera import Axes
from knockback.render.canvas import SLOTS, SMALL, Patch, Queue, aim, look_up, pixels_of
from knockback.render.lanes import LANE_NUMBERS, LANES, eight_from, lowest_bit, mask_of, prefetch, real, where
from knockback.render.mesh import set_up_face, texel_of_side
from knockback.render.raster import HOLES, Bounds, Coat, Sample, Setup, Target, code_of, is_opaque, sample, span_of


@compiled
def draw_bundle(target: Target, axes: Axes, bundles: Array, index: int, side: int, eye: Vec) -> None:
    """Draw a bundle, by the time that `finish_bundles` returns."""
    desk = target.canvas.desks[0]
    errand = desk.errands[u64(desk.errand_count)]
    errand.bundle, errand.side = index, side
    store(errand.eye, eye)
    prefetch(bundles[u64(index)])
    desk.errand_count += 1
    if desk.errand_count == SLOTS:
        finish_bundles(target, axes, bundles)


@compiled_apart
def finish_bundles(target: Target, axes: Axes, bundles: Array) -> None:
    desk = target.canvas.desks[0]
    for side in range(6):
        right, down = texel_of_side(axes, side)
        store(desk.rights[side], right)
        store(desk.downs[side], down)
    for index in range(desk.errand_count):
        errand = desk.errands[index]
        texel = load(desk.rights[u64(errand.side)]), load(desk.downs[u64(errand.side)])
        setup, shown = set_up_face(target, axes, load(errand.eye), texel, bundles[u64(errand.bundle)], eight_from(0))
        _enqueue(target, setup, eight_from(desk.queued), LANES, mask_of(shown))
    desk.errand_count = 0


@compiled
def draw_setup(target: Target, setup: Setup) -> None:
    _enqueue(target, setup, u64(target.canvas.desks[0].queued), 1, 1)


@compiled
def _enqueue(target: Target, setup: Setup, at: int, count: int, shown: int) -> None:
    desk = target.canvas.desks[0]
    queue = desk.queue
    queue.near.x[at], queue.near.y[at], queue.near.z[at] = setup.near
    queue.across.x[at], queue.across.y[at], queue.across.z[at] = setup.across
    queue.down.x[at], queue.down.y[at], queue.down.z[at] = setup.down
    queue.texel_area[at] = setup.texel_area
    queue.grid[at], queue.code[at], queue.half_width[at], queue.half_height[at], queue.least_area[at] = setup.coat
    queue.left[at], queue.right[at], queue.top[at], queue.bottom[at] = setup.bounds
    desk.shown |= shown << desk.queued
    desk.holed |= mask_of(setup.coat.code & 1 << HOLES != 0) << desk.queued
    desk.queued += count
    if desk.queued > SLOTS - LANES:
        paint_queued(target)


@compiled
def _queued(queue: Queue, at: int) -> Setup:
    return Setup(
        Vec(queue.near.x[at], queue.near.y[at], queue.near.z[at]),
        Vec(queue.across.x[at], queue.across.y[at], queue.across.z[at]),
        Vec(queue.down.x[at], queue.down.y[at], queue.down.z[at]),
        queue.texel_area[at],
        Coat(queue.grid[at], queue.code[at], queue.half_width[at], queue.half_height[at], queue.least_area[at]),
        Bounds(queue.left[at], queue.right[at], queue.top[at], queue.bottom[at]),
    )


@compiled_apart
def paint_queued(target: Target) -> None:
    desk = target.canvas.desks[0]
    for holes in range(2):
        waiting = desk.shown & (desk.holed if holes else ~desk.holed)
        while waiting:
            count = 0
            while waiting and count <= len(target.canvas.patches):  # so there is room for any quad's jobs
                count, waiting = _list_jobs(target, lowest_bit(waiting), count, holes), waiting & waiting - 1
            for first in range(0, count, SLOTS):
                _paint_hits(target, first, _test_jobs(target, first, min(count - first, SLOTS)), holes)
    desk.queued = desk.shown = desk.holed = 0


@compiled
def _list_jobs(target: Target, slot: int, count: int, holes: int) -> int:
    """Add one quad's jobs to the `count` that there are, and return their new number."""
    desk, jobs, stride, every = target.canvas.desks[0], target.canvas.jobs, target.width + 3 >> 2, eight_from(0)
    left, right, top, bottom = _queued(desk.queue, u64(slot)).bounds
    left, right, top, bottom = left >> 2, right + 3 >> 2, top >> 1, bottom + 1 >> 1
    if (right - left) * (bottom - top) <= SMALL:
        for part in range(0, SMALL, LANES):
            shape = desk.shapes[eight_from((right - left - 1) * SMALL + part)]
            jobs[eight_from(count + part)] = shape + ((top * stride + left) * SLOTS + slot)
        return count + (right - left) * (bottom - top)
    setup = _queued(desk.queue, u64(slot))
    for first_row in range(top, bottom, LANES):
        rows = LANE_NUMBERS[every] + first_row
        firsts, ends = span_of(setup, target.width, real(2 * rows) + f32(0.5), f32(0.5))
        desk.firsts[every], desk.ends[every] = rows * stride + (firsts >> 2), rows * stride + (ends + 3 >> 2)
        filled = mask_of((firsts < ends) & (rows < bottom))
        while filled:
            lane, filled = u64(lowest_bit(filled)), filled & filled - 1
            first, end = desk.firsts[lane], desk.ends[lane]
            if holes:
                for start in range(first, end, LANES):
                    jobs[eight_from(count + start - first)] = (LANE_NUMBERS[every] + start) * SLOTS + slot
                count += end - first
            else:
                _paint_span(target, setup, first, end)
    return count


@compiled
def _paint_span(target: Target, setup: Setup, first: int, end: int) -> None:
    """Branches are easy to guess along a span, so an opaque one needs no stages."""
    for index in range(first, end):
        patch = target.canvas.patches[u64(index)]
        covered, at = sample(setup, *pixels_of(patch), patch.near[eight_from(0)])
        if mask_of(covered):
            _keep(patch, covered, at.near, setup.coat.grid, code_of(setup, at))


@compiled
def _test_jobs(target: Target, first: int, count: int) -> int:
    """Returns a bit for each job that hits. Counting them instead would make each store wait for the last test."""
    desk, every, hits = target.canvas.desks[0], eight_from(0), 0
    for index in range(count):
        job, hit = u64(target.canvas.jobs[u64(first + index)]), desk.hits[index]
        patch, setup = target.canvas.patches[job // u64(SLOTS)], _queued(desk.queue, job % u64(SLOTS))
        covered, at = sample(setup, *pixels_of(patch), patch.near[every])
        hit.near[every], hit.across[every], hit.down[every] = where(covered, at.near, f32(0)), at.across, at.down
        hits |= (mask_of(covered) != 0) << index
    return hits


@compiled
def _paint_hits(target: Target, first: int, hits: int, holes: int) -> None:
    desk, every, count = target.canvas.desks[0], eight_from(0), 0
    while hits:
        index, hits = lowest_bit(hits), hits & hits - 1
        job, hit = u64(target.canvas.jobs[u64(first + index)]), desk.hits[u64(index)]
        patch, setup = target.canvas.patches[job // u64(SLOTS)], _queued(desk.queue, job % u64(SLOTS))
        at = Sample(hit.near[every], hit.across[every], hit.down[every])
        code = code_of(setup, at)
        if holes:
            probe = desk.probes[u64(count)]
            probe.near[every], probe.grid[every], probe.code[every] = at.near, setup.coat.grid, code
            aim(desk, count, job // u64(SLOTS), at.near > f32(0), setup.coat.grid, code)
            count += 1
        else:
            _keep(patch, at.near > patch.near[every], at.near, setup.coat.grid, code)
    look_up(target, count)
    for index in range(count):
        patch, probe = target.canvas.patches[u64(desk.probed[index])], desk.probes[index]
        covered = (probe.near[every] > patch.near[every]) & is_opaque(desk.texels[eight_from(index * LANES)])
        _keep(patch, covered, probe.near[every], probe.grid[every], probe.code[every])


@compiled
def _keep(patch: Patch, covered: bool, near: float, grid: int, code: int) -> None:
    every = eight_from(0)
    patch.near[every] = where(covered, near, patch.near[every])
    patch.grid[every] = where(covered, grid, patch.grid[every])
    patch.code[every] = where(covered, code, patch.code[every])
