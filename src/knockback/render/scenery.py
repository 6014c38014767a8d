"""Drawing what is not a player: blocks, emblems and clouds."""

from knockback.engine.chance import fraction, mix
from knockback.engine.geometry import Vec, add, dot, load, scale, sub
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.view import View
from knockback.engine.world import World, cell_of, corner_of, local_cell, table_slot
from knockback.jit import Array, compiled, compiled_apart, f32, u64
from knockback.render.art import icon
from knockback.render.camera import Axes, Camera, project, projected, single, through, world_axes
from knockback.render.mesh import Mesh
from knockback.render.painting import draw_bundle, draw_setup, finish_bundles
from knockback.render.raster import Paint, Quad, Target, coat_of, light_of, on_screen, set_up
from knockback.render.scene import Look, Scene
from knockback.render.sides import NORMAL, side_vector

WHITE = icon("white")
TOPS = 3  # the side that is drawn first, as it hides the most
EMBLEM_TICKS, EMBLEM_CHANCE = 80 * TICKS_PER_SECOND, 0.4
CLOUDS, CLOUD_HEIGHT, CLOUD_FIELD, CLOUD_CELL = 24, 70.0, 720.0, 12.0  # a count, then blocks


@compiled
def draw_blocks(target: Target, camera: Camera, scene: Scene, world: World) -> None:
    """Draw the sections from the eye outwards, so that hidden pixels are seldom painted."""
    site, axes, bundles = world.site, projected(camera, world_axes()), scene.shop.bundles
    home = local_cell(site, cell_of(camera.eye))
    eye = sub(camera.eye, corner_of(site.origin))
    for i in range(site.size.x):
        x = _outwards(i, home.x >> 4, site.size.x) * 16
        for j in range(site.size.z):
            z = _outwards(j, home.z >> 4, site.size.z) * 16
            for k in range(site.size.y):
                y = _outwards(k, home.y >> 4, site.size.y) * 16
                section = world.table[world.edits.table + table_slot(site, x, y, z)]
                if section > 0:
                    _draw_mesh(target, axes, scene.shop.meshes[section], bundles, single(sub(eye, Vec(x, y, z))))
    finish_bundles(target, axes, bundles)


@compiled
def _outwards(step: int, start: int, count: int) -> int:
    """From `start` up to the end, then from just below it down to 0."""
    return start + step if start + step < count else count - 1 - step


@compiled
def draw_emblems(target: Target, camera: Camera, scene: Scene, look: Look, view: View) -> None:
    axes, showing = projected(camera, world_axes()), mix(view.scenery, view.tick // EMBLEM_TICKS)
    for index in range(look.spot_count):
        spot, draw = look.spots[index], fraction(mix(showing, index))
        if draw < EMBLEM_CHANCE:
            emblem = scene.emblems[int(draw / EMBLEM_CHANCE * len(scene.emblems)), spot.facing]
            _draw_mesh(target, axes, emblem, scene.shop.bundles, single(sub(camera.eye, load(spot.corner))))
    finish_bundles(target, axes, scene.shop.bundles)


@compiled
def _draw_mesh(target: Target, axes: Axes, mesh: Mesh, bundles: Array, eye: Vec) -> None:
    """`eye` is measured from the corner of the mesh's section."""
    middle = sub(scale(add(load(mesh.low), load(mesh.high)), f32(0.5)), eye)
    half = scale(sub(load(mesh.high), load(mesh.low)), f32(0.5))
    if on_screen(target, axes, through(axes, middle), half):
        for turn in range(6):
            side = (turn + TOPS) % 6
            normal = side_vector(side, NORMAL)
            if dot(middle, normal) < abs(dot(half, normal)):
                for index in range(mesh.starts[side], mesh.starts[side + 1]):
                    draw_bundle(target, axes, bundles, index + 0, side, eye)


@compiled_apart
def draw_quad(target: Target, quad: Quad, holes: bool) -> None:
    """Without `holes`, every texel is taken to be opaque, which is quicker to draw."""
    setup, shown = set_up(target, quad.centre, quad.right, quad.down, coat_of(quad.paint, holes))
    if shown:
        draw_setup(target, setup)


@compiled
def draw_loose_quad(target: Target, quad: Quad) -> None:
    draw_quad(target, quad, True)


@compiled
def draw_clouds(target: Target, camera: Camera, look: Look, world: World, view: View) -> None:
    right, down = project(camera, Vec(CLOUD_CELL, 0.0, 0.0)), project(camera, Vec(0.0, 0.0, CLOUD_CELL))
    light = light_of(min(0.1 + (look.zenith.x + look.zenith.y + look.zenith.z) / 550, 0.95), False)
    above = load(world.site.spawns[0].points[0])
    for index in range(target.first_quad, CLOUDS, target.quad_step):
        word = mix(view.scenery, index)
        x, z = fraction(word << u64(16)) - 0.5, fraction(word << u64(32)) - 0.5
        centre = add(above, Vec(x * CLOUD_FIELD, CLOUD_HEIGHT, z * CLOUD_FIELD))
        paint = Paint(WHITE, 1, 0, 2 + int(word >> u64(62)), 0, 2 + int(word >> u64(60) & u64(3)), light, 0)
        draw_quad(target, Quad(project(camera, sub(centre, camera.eye)), right, down, paint), False)
