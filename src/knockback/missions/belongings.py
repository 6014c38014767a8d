"""Inventories, and items on the ground."""

from knockback.engine.blocks import STATES
from knockback.engine.body import box_of
from knockback.engine.collision import clip
from knockback.engine.geometry import Box, Vec, Y, add, grown, load, overlaps, store, sub
from knockback.engine.loot import LOOT_DAMAGE, LOOT_STACK, STACK
from knockback.engine.world import World
from knockback.jit import compiled, compiled_apart
from knockback.missions.events import COLLECT, happen
from knockback.missions.records import MAX_DROPS, SLOTS, Actor, Lying, Play

HALF_ITEM = 0.125
PICKUP_MARGIN = Vec(1.0, 0.5, 1.0)  # so from all eight neighbouring cells
LONGEST_DROP = 32.0


@compiled
def held_item(actor: Actor) -> int:
    return actor.slots[0].item * (actor.slots[0].quantity > 0)


@compiled
def held_damage(actor: Actor) -> float:
    return LOOT_DAMAGE[held_item(actor) - STATES] * 1.0 if held_item(actor) >= STATES else 1.0


@compiled_apart
def receive(play: Play, seat: int, item: int) -> bool:
    """Put an item into an inventory, if it has room."""
    slots, most, chosen = play.episode.actors[seat].slots, LOOT_STACK[item - STATES] if item >= STATES else STACK, -1
    for index in range(SLOTS):
        if slots[index].item == item and 0 < slots[index].quantity < most:
            chosen = index
            break
        chosen = index if chosen < 0 and slots[index].quantity == 0 else chosen
    if chosen >= 0:
        slots[chosen].item, slots[chosen].quantity = item, slots[chosen].quantity + 1
        happen(play, COLLECT, seat, item, 1)
    return chosen >= 0


@compiled
def _box_of(lying: Lying) -> Box:
    feet = load(lying.position)
    return Box(sub(feet, Vec(HALF_ITEM, 0.0, HALF_ITEM)), add(feet, Vec(HALF_ITEM, 2 * HALF_ITEM, HALF_ITEM)))


@compiled
def let_fall(lying: Lying, world: World) -> None:
    lying.position.y += clip(world, _box_of(lying), Y, -LONGEST_DROP)


@compiled
def drop(play: Play, item: int, position: Vec) -> None:
    for index in range(MAX_DROPS):
        lying = play.episode.drops[index]
        if lying.item == 0:
            lying.item = item
            store(lying.position, position)
            let_fall(lying, play.world)
            return


@compiled
def pick_up(play: Play, seat: int) -> None:
    reach = grown(box_of(play.episode.actors[seat].body), PICKUP_MARGIN)
    for index in range(MAX_DROPS):
        lying = play.episode.drops[index]
        if lying.item != 0 and overlaps(reach, _box_of(lying)) and receive(play, seat + 0, lying.item + 0):
            lying.item = 0
            play.episode.actors[seat].collected += 1
