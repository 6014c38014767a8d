"""Items by number, for inventories and the ground. A block's is its state, and other items follow the blocks."""

import numpy as np

from knockback.engine.blocks import STATES
from knockback.engine.items import ARMOUR_POINTS, ITEM_DAMAGE, ITEM_NAMES

TREASURES = (
    "diamond", "emerald", "quartz", "coal", "ender_pearl", "slime_ball",
    "iron_ingot", "gold_ingot", "brick", "apple",
)  # fmt: skip
PIECES = ("helmet", "chestplate", "leggings", "boots")
_PREFIXES = {"leather": "leather", "gold": "golden", "chain": "chainmail", "iron": "iron", "diamond": "diamond"}
ARMOURS = {f"{prefix}_{piece}": (kind, piece) for kind, prefix in _PREFIXES.items() for piece in PIECES}
_KIT = [name for name in ITEM_NAMES if name not in ("empty", "blocks")]

LOOT = (*_KIT, *TREASURES, *ARMOURS)
LOOT_NUMBERS = {name: STATES + index for index, name in enumerate(LOOT)}
LOOT_DAMAGE = np.array([ITEM_DAMAGE[ITEM_NAMES.index(name)] if name in _KIT else 1 for name in LOOT], np.int8)
LOOT_STACK = np.array([64 if name in (*TREASURES, "golden_apple") else 1 for name in LOOT], np.int8)
STACK = 64


def armour_points(name: str) -> int:
    kind, piece = ARMOURS.get(name, ("none", "boots"))
    return ARMOUR_POINTS[kind][PIECES.index(piece)]
