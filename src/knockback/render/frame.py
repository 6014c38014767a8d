"""All that one player sees of a duel."""

from knockback.engine.view import View
from knockback.engine.world import World
from knockback.jit import compiled
from knockback.render.camera import Camera
from knockback.render.equipment import draw_equipment, holds_item, other_holds_item, other_is_using
from knockback.render.model import draw_figure, draw_hand, stance_of
from knockback.render.raster import Target
from knockback.render.scene import Look, Scene
from knockback.render.scenery import draw_blocks, draw_clouds, draw_emblems


@compiled
def draw_view(target: Target, camera: Camera, scene: Scene, look: Look, view: View, world: World) -> None:
    stance = stance_of(camera, view.other, scene.outfits, other_holds_item(view), other_is_using(view))
    if not holds_item(view):
        draw_hand(target, camera, scene.outfits, view)
    draw_equipment(view, target, camera, world, stance)
    draw_figure(target, camera, scene.outfits, view.other.skin, stance)
    draw_blocks(target, camera, scene, world)
    draw_emblems(target, camera, scene, look, view)
    draw_clouds(target, camera, look, world, view)
