"""The items that a player can hold, and their properties as tables."""

import numpy as np

EMPTY, SWORD, PICKAXE, SHOVEL, BOW, ROD, APPLE, BLOCKS = KINDS = range(8)
HOTBAR = 9

_TIERS = {"wooden": (0, 2), "stone": (1, 4), "iron": (2, 6), "golden": (0, 12), "diamond": (3, 8)}  # damage, speed
_TOOLS = {"sword": (SWORD, 5), "pickaxe": (PICKAXE, 3), "shovel": (SHOVEL, 2)}  # kind, and damage when of wood
_ITEMS = {
    "empty": (EMPTY, 1, 1),
    **{
        f"{tier}_{tool}": (kind, damage + bonus, speed)
        for tool, (kind, damage) in _TOOLS.items()
        for tier, (bonus, speed) in _TIERS.items()
    },
    "bow": (BOW, 1, 1),
    "fishing_rod": (ROD, 1, 1),
    "golden_apple": (APPLE, 1, 1),
    "blocks": (BLOCKS, 1, 1),
}
ITEM_NAMES = tuple(_ITEMS)
ITEM_KIND, ITEM_DAMAGE, TOOL_SPEED = (np.array(column, np.int8) for column in zip(*_ITEMS.values(), strict=True))

ARMOUR_POINTS = {  # helmet, chestplate, leggings, boots
    "none": (0, 0, 0, 0),
    "leather": (1, 3, 2, 1),
    "gold": (2, 5, 3, 1),
    "chain": (2, 5, 4, 1),
    "iron": (2, 6, 5, 2),
    "diamond": (3, 8, 6, 3),
}
PROTECTION_POINTS = (0, 1, 2, 3, 5)  # of one piece, by level

# Hardness, the right tool, and whether the block can be harvested only with it.
DIGGING = {
    "stained_hardened_clay": (1.25, PICKAXE, True),
    "hardened_clay": (1.25, PICKAXE, True),
    "stone": (1.5, PICKAXE, True),
    "cobblestone": (2.0, PICKAXE, True),
    "sandstone": (0.8, PICKAXE, True),
    "end_stone": (3.0, PICKAXE, True),
    "snow": (0.2, SHOVEL, True),
    "clay": (0.6, SHOVEL, False),
    "dirt": (0.5, SHOVEL, False),
    "wool": (0.8, -1, False),
    "planks": (2.0, -1, False),
    "glass": (0.3, -1, False),
}
