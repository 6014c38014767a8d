"""The engine's items as the game's own stacks, and back."""

import io
from functools import cache

import nbtlib

from knockback.engine.blocks import BLOCK_IDS
from knockback.engine.items import BOW, ITEM_KIND, ITEM_NAMES, PICKAXE, SHOVEL, SWORD
from knockback.engine.kit import Kit
from knockback.live.protocol.fields import NOTHING, Stack

ARROW = 262
_TOOL_IDS = {  # sword, shovel and pickaxe
    "wooden": (268, 269, 270),
    "stone": (272, 273, 274),
    "iron": (267, 256, 257),
    "golden": (283, 284, 285),
    "diamond": (276, 277, 278),
}
_IDS = {"bow": 261, "golden_apple": 322, "fishing_rod": 346} | {
    f"{tier}_{tool}": identifier
    for tier, identifiers in _TOOL_IDS.items()
    for tool, identifier in zip(("sword", "shovel", "pickaxe"), identifiers, strict=True)
}
_ITEMS = {identifier: ITEM_NAMES.index(name) for name, identifier in _IDS.items()}
_BLOCKS = ITEM_NAMES.index("blocks")
_HELMET_IDS = {"leather": 298, "chain": 302, "iron": 306, "diamond": 310, "gold": 314}  # the other pieces follow
_ENCHANTMENT_IDS = {"protection": 0, "sharpness": 16, "knockback": 19, "efficiency": 32, "power": 48, "punch": 49}
_ENCHANTMENTS = {
    SWORD: ("sharpness", "knockback"),
    PICKAXE: ("efficiency",),
    SHOVEL: ("efficiency",),
    BOW: ("power", "punch"),
}


def stack_of(item: int, count: int, kit: Kit, placed: int) -> Stack:
    """`placed` is the state of the player's blocks. A client needs the enchantments to dig and hit as we do."""
    if not item or not count:
        return NOTHING
    if item == _BLOCKS:
        return Stack(placed >> 4, count, placed & 15)
    return Stack(_IDS[ITEM_NAMES[item]], count, 0, _tags(kit, _ENCHANTMENTS.get(int(ITEM_KIND[item]), ())))


def armour_of(kit: Kit) -> list[Stack]:
    """From the helmet down."""
    if kit.armour == "none":
        return [NOTHING] * 4
    helmet, *rest = (Stack(_HELMET_IDS[kit.armour] + piece, 1, 0, _tags(kit, ("protection",))) for piece in range(4))
    return [helmet if kit.helmet else NOTHING, *rest]


def item_of(identifier: int, kit: Kit) -> int:
    """The engine's item for one of the game's, or 0 if it has none."""
    return _BLOCKS if identifier > 0 and identifier == BLOCK_IDS.get(kit.block) else _ITEMS.get(identifier, 0)


@cache
def _tags(kit: Kit, enchantments: tuple[str, ...]) -> bytes:
    levels = [
        nbtlib.Compound(id=nbtlib.Short(_ENCHANTMENT_IDS[name]), lvl=nbtlib.Short(level))
        for name in enchantments
        if (level := getattr(kit, name))
    ]
    tags = nbtlib.File({"Unbreakable": nbtlib.Byte(1)} | ({"ench": nbtlib.List(levels)} if levels else {}))
    tags.write(buffer := io.BytesIO())
    return buffer.getvalue()
