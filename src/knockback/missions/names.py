"""Malmo's names of blocks and items, as the engine's numbers."""

from knockback.engine.blocks import BLOCK_IDS, BLOCK_NAMES, STATES, Dye, block
from knockback.engine.loot import LOOT, LOOT_NUMBERS
from knockback.errors import UserError, nearest_hint

# Blocks that came after 1.8 take spare metadata of a block that looks like them, and so stay apart from it.
_LATER = {"bone_block": block("quartz_block", 8), "purpur_block": block("stained_hardened_clay", Dye.MAGENTA)}
BLOCKS = {name: block(name) for name in BLOCK_IDS} | _LATER
_NAMES = {number: name for name, number in (BLOCKS | LOOT_NUMBERS).items()}


def block_number(name: str) -> int:
    if name not in BLOCKS:
        raise UserError(f"the block type {name[:80]!r} is not supported.{nearest_hint(name, BLOCKS)}")
    return BLOCKS[name]


def item_number(name: str) -> int:
    if name not in BLOCKS and name not in LOOT:
        raise UserError(f"the item type {name[:80]!r} is not supported.{nearest_hint(name, [*LOOT, *BLOCKS])}")
    return LOOT_NUMBERS[name] if name in LOOT else BLOCKS[name]


def name_of(number: int) -> str:
    return _NAMES.get(number) or BLOCK_NAMES[number % STATES >> 4]
