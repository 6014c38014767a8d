"""Any version's block, by name or by number, as a state of Minecraft 1.8."""

from functools import lru_cache
from typing import NamedTuple

from knockback.engine.blocks import BLOCK_NAMES, block
from knockback.engine.shapes import SOLID, TRAITS
from knockback.maps.importing.names import DYES, is_old, state_of
from knockback.maps.importing.substitutes import nearest

UNKNOWN = "stone"
MAX_NAME = 128  # characters; the patterns that names are tried against are slow on very long ones

# The ids that 1.9 to 1.12 added, from 198.
_ADDED = """
end_rod chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs purpur_block purpur_slab end_stone_bricks
beetroots dirt_path end_gateway repeating_command_block chain_command_block frosted_ice magma_block nether_wart_block
red_nether_bricks bone_block structure_void observer {shulker_boxes} {glazed} DYE_concrete DYE_concrete_powder
""".format(
    shulker_boxes=" ".join(f"{dye}_shulker_box" for dye in DYES.split()),
    glazed=" ".join(f"{dye}_glazed_terracotta" for dye in DYES.split()),
)
_ADDED_NAMES = dict(enumerate(_ADDED.split(), len(BLOCK_NAMES))) | {255: "structure_block"}

# Names from before 1.13, which the first Sponge schematics use, whose colour or variant was a property.
_FAMILIES = {
    "stained_hardened_clay": "terracotta", "wooden_slab": "slab", "stone_slab": "slab", "stone_slab2": "slab",
    "log2": "log", "leaves2": "leaves", "double_wooden_slab": "planks",
}  # fmt: skip


class Match(NamedTuple):
    state: int
    substitution: tuple[str, str] | None = None  # the block that 1.8 lacks, and the one that stands in for it


def match_number(number: int) -> Match:
    """A block as worlds held it until 1.12: its id times 16, plus its metadata."""
    block_id, meta = divmod(number, 16)
    if block_id < len(BLOCK_NAMES):
        return Match(number)
    if block_id not in _ADDED_NAMES:
        return Match(block(UNKNOWN), (f"id {block_id}", UNKNOWN))
    name = _ADDED_NAMES[block_id].replace("DYE", DYES.split()[meta])
    state, substitution = match_name(name)
    return Match(state + (meta & {"purpur_stairs": 7, "purpur_slab": 8}.get(name, 0)), substitution)


@lru_cache(maxsize=8192)
def match_name(full_name: str, pairs: frozenset[tuple[str, str]] = frozenset()) -> Match:
    """A block by its name, such as `minecraft:oak_slab`, and its properties."""
    full_name = full_name.removeprefix("minecraft:")[:MAX_NAME]
    name, properties = _flattened(full_name, dict(pairs))
    if is_old(name):
        return Match(state_of(name, properties))
    mod, _, name = name.rpartition(":")
    stand_in = name if is_old(name) else nearest(name)
    if not TRAITS[state_of(stand_in, {})] & SOLID:
        if mod:  # its name says too little to risk a hole in the floor
            stand_in = UNKNOWN
        elif properties.get("waterlogged") == "true":
            stand_in, properties = "water", {}
    return Match(state_of(stand_in, properties), (full_name, stand_in))


def _flattened(name: str, properties: dict[str, str]) -> tuple[str, dict[str, str]]:
    """Bring a block from before 1.13 up to date. Any later one is left as it is."""
    if name == "grass" and "snowy" in properties:
        return "grass_block", {}
    if name == "snow" and not properties:
        return "snow_block", {}
    if variant := properties.get("color", properties.get("variant", "")).replace("silver", "light_gray"):
        names = f"{variant}_{_FAMILIES.get(name, name)}", variant.replace("smooth", "polished"), name
        return next(filter(is_old, names), names[0]), properties | {"type": properties.get("half", "")}
    return name, properties
