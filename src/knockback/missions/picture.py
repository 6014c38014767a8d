"""What an agent sees of a mission. As in Malmo, it shows no hand, hearts or crosshair."""

from knockback.engine.angles import RADIANS_PER_DEGREE, direction_of, heading
from knockback.engine.body import eyes_of, position_of
from knockback.engine.geometry import Vec, add, cross, load, scale, sub
from knockback.engine.world import Cell, cell_of, solid_above
from knockback.jit import compiled
from knockback.missions.belongings import held_item
from knockback.missions.records import MAX_DROPS, Play
from knockback.render.art import ARMOUR_GRIDS, SKIN_TILES
from knockback.render.camera import Camera, focal_length, project
from knockback.render.creatures import draw_item, draw_mob
from knockback.render.mesh import BLOCK_GRIDS
from knockback.render.model import RIGHT_ARM, Stance, draw_figure, draw_part, limb
from knockback.render.raster import FULL_LIGHT, TILE, Paint, Quad, Target
from knockback.render.scene import Scene
from knockback.render.scenery import TOPS, draw_blocks, draw_loose_quad

SKINS = (1804, 378)  # of the two agents
PIECE_ON = (0, 1, 1, 1, 2, 2)  # for each part of a body
FAR_GROUND = 96.0  # blocks of flat world that are drawn beyond its end
ITEM_SIZE, SPIN = 0.6, 2.9  # blocks; degrees a tick


@compiled
def camera_of(play: Play, seat: int, width: int, height: int) -> Camera:
    """Its pixels need not be square: it shows what the mission's video does."""
    body, squeeze = play.episode.actors[seat].body, width / height / play.script.parts[seat].aspect
    ahead, flat = direction_of(body.yaw, body.pitch), heading(body.yaw)
    right = Vec(-flat.z, 0.0, flat.x)
    return Camera(
        eyes_of(body), scale(right, squeeze), cross(ahead, right), ahead, focal_length(height, 1.0), width, height
    )


@compiled
def is_outdoors(play: Play, seat: int) -> bool:
    head = cell_of(eyes_of(play.episode.actors[seat].body))
    return solid_above(play.world, Cell(head.x, head.y + 1, head.z)) == 0


@compiled
def draw_scene(target: Target, camera: Camera, scene: Scene, play: Play, seat: int) -> None:
    episode = play.episode
    if episode.actors[1 - seat].health > 0.0:
        _draw_agent(target, camera, scene, play, 1 - seat)
    for index in range(play.script.mob_count):
        if episode.mobs[index].health > 0.0:
            draw_mob(target, camera, episode.mobs[index])
    for index in range(MAX_DROPS):
        if episode.drops[index].item != 0:
            centre = sub(add(load(episode.drops[index].position), Vec(0.0, ITEM_SIZE / 2, 0.0)), camera.eye)
            draw_item(target, camera, episode.drops[index].item + 0, centre, episode.tick * SPIN, ITEM_SIZE)
    draw_blocks(target, camera, scene, play.world)
    if play.script.ground != 0:
        _draw_far_ground(target, camera, play)


@compiled
def _draw_agent(target: Target, camera: Camera, scene: Scene, play: Play, seat: int) -> None:
    actor, worn = play.episode.actors[seat], play.script.parts[seat].worn
    yaw, item = actor.body.yaw * 1.0, held_item(actor)
    tilts = actor.body.pitch * RADIANS_PER_DEGREE * 1.0, 0.0, -0.3 * (item != 0), 0.0, 0.0, 0.0
    stance = Stance(sub(position_of(actor.body), camera.eye), yaw, yaw, tilts, False, actor.hurt > 0)
    for part in range(6):
        kind = worn[PIECE_ON[part]] or worn[3] * (PIECE_ON[part] == 2)
        if kind != 0:
            draw_part(target, camera, stance, part, ARMOUR_GRIDS + (2 * kind + 1) * SKIN_TILES**2, False, 0.8)
    draw_figure(target, camera, scene.outfits, SKINS[seat], stance)
    if item != 0:
        arm = limb(stance, RIGHT_ARM)
        draw_item(
            target, camera, item + 0, add(arm.centre, add(scale(arm.axes.y, -4.0), scale(arm.axes.z, 5.0))), yaw, 0.5
        )


@compiled
def _draw_far_ground(target: Target, camera: Camera, play: Play) -> None:
    """Four slabs around the world, each one stretched tile."""
    script = play.script
    west, east, north, south = script.low.x * 1.0, script.high.x + 1.0, script.low.z * 1.0, script.high.z + 1.0
    paint = Paint(BLOCK_GRIDS + script.ground * 6 + TOPS, 1, 0, TILE, 0, TILE, FULL_LIGHT, 4)
    for x0, x1, z0, z1 in (
        (west - FAR_GROUND, east, north - FAR_GROUND, north),
        (east, east + FAR_GROUND, north - FAR_GROUND, south),
        (west, east + FAR_GROUND, south, south + FAR_GROUND),
        (west - FAR_GROUND, west, north, south + FAR_GROUND),
    ):
        centre = project(camera, sub(Vec((x0 + x1) / 2, script.ground_y * 1.0, (z0 + z1) / 2), camera.eye))
        right, down = project(camera, Vec((x1 - x0) / TILE, 0.0, 0.0)), project(camera, Vec(0.0, 0.0, (z1 - z0) / TILE))
        draw_loose_quad(target, Quad(centre, right, down, paint))
