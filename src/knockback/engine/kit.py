"""A kit: what players start with, and the rules about health and blocks that servers change with it."""

from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from knockback.engine.blocks import BLOCK_IDS, Dye, block
from knockback.engine.items import ARMOUR_POINTS, DIGGING, HOTBAR, ITEM_NAMES, PROTECTION_POINTS
from knockback.errors import UserError, require_known
from knockback.jit import Record, f32, i8, i16, u8, u16

Level = Annotated[int, Meta(ge=0, le=5)]
STACK = 64


@dataclass(frozen=True, kw_only=True)
class Kit:
    """What each player starts with."""

    hotbar: tuple[str, ...] = ("empty",)
    """An item a slot, with a count where it stacks: iron_sword, bow, fishing_rod, golden_apple*8, blocks*64, empty."""
    arrows: Annotated[int, Meta(ge=0, le=STACK)] = 0
    """Carried outside the hotbar."""
    arrow_return: Annotated[int, Meta(ge=0, le=10_000)] = 0
    """Ticks after which a shot arrow comes back; 0 for never."""
    armour: str = "none"
    """none, leather, gold, chain, iron or diamond."""
    helmet: bool = True
    """Whether the armour includes one."""
    protection: Annotated[int, Meta(ge=0, le=4)] = 0
    """The level of this enchantment on each piece."""
    sharpness: Level = 0
    """On swords."""
    knockback: Level = 0
    """On swords."""
    power: Level = 0
    """On the bow."""
    punch: Level = 0
    """On the bow."""
    efficiency: Level = 0
    """On pickaxes and shovels."""
    block: str = "none"
    """The one kind of block that can be broken, and that `blocks` places."""
    goal_guard: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    """Nothing can be placed within this many blocks of a goal."""
    damage: bool = True
    """If false, hits only knock back."""
    fall_damage: bool = True
    """Whether falls hurt."""
    hunger: bool = False
    """If false, the food bar stays full."""
    apples_heal_fully: bool = False
    """As on many Bridge servers."""


class Inventory(Record):
    items: Annotated[list[i8], HOTBAR]
    counts: Annotated[list[u8], HOTBAR]
    arrows: u8


class Loadout(Record):
    """A kit as compiled code reads it."""

    inventory: Inventory
    slots: i8
    arrow_return: i16
    armour: i8  # an index into ARMOUR_POINTS
    helmet: bool
    armour_points: i8
    protection_points: i8
    sharpness: i8
    knockback: i8
    power: i8
    punch: i8
    efficiency: i8
    breakable: i16  # a block id, or -1
    placed: Annotated[list[u16], 2]  # the state that each side places
    hardness: f32
    tool: i8
    needs_tool: bool
    goal_guard: f32
    damage: bool
    fall_damage: bool
    hunger: bool
    apples_heal_fully: bool


def pack_kit(kit: Kit, slots: int, loadout: Any) -> None:
    """Write a kit into loadout records, for a game whose players choose among `slots` slots."""
    if len(kit.hotbar) > min(slots, HOTBAR):
        raise UserError(f"The kit's hotbar has {len(kit.hotbar)} items, but this game has {min(slots, HOTBAR)} slots.")
    require_known("armour", kit.armour, ARMOUR_POINTS)
    require_known("block for a kit", kit.block, ("none", *DIGGING))
    for slot, entry in enumerate(kit.hotbar):
        name, count = stack_of(entry)
        if name == "blocks" and kit.block == "none":
            raise UserError("The kit has blocks in its hotbar, so its `block` must say of what kind.")
        loadout["inventory"]["items"][..., slot], loadout["inventory"]["counts"][..., slot] = (
            ITEM_NAMES.index(name),
            count,
        )
    loadout["inventory"]["arrows"], loadout["slots"] = kit.arrows, slots
    pieces = ARMOUR_POINTS[kit.armour][0 if kit.helmet else 1 :]
    loadout["armour"], loadout["armour_points"] = list(ARMOUR_POINTS).index(kit.armour), sum(pieces)
    loadout["protection_points"] = PROTECTION_POINTS[kit.protection] * sum(map(bool, pieces))
    loadout["breakable"] = BLOCK_IDS.get(kit.block, -1)
    if kit.block in DIGGING:
        dyed = kit.block in ("stained_hardened_clay", "wool")
        loadout["placed"] = [block(kit.block, dye * dyed) for dye in (Dye.BLUE, Dye.RED)]
        loadout["hardness"], loadout["tool"], loadout["needs_tool"] = DIGGING[kit.block]
    for name in vars(kit).keys() & set(loadout.dtype.names) - {"armour"}:
        loadout[name] = getattr(kit, name)


def stack_of(entry: str) -> tuple[str, int]:
    name, _, count = (part.strip() for part in entry.partition("*"))
    require_known("item", name, ITEM_NAMES)
    if count and not (count.isdecimal() and 1 <= int(count) <= STACK):
        raise UserError(f"The count in {entry!r} must be a whole number from 1 to {STACK}.")
    return name, int(count or 1)
