"""The blocks of Minecraft 1.8 by the names that they have had since 1.13, and their properties as metadata."""

import re
from collections.abc import Mapping

from knockback.engine.blocks import BLOCK_IDS, block

DYES = "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black"
WOODS = "oak spruce birch jungle acacia dark_oak"


def _each(pattern: str, words: str) -> str:
    return " ".join(pattern.format(word) for word in words.split())


# For an old block, the names along its metadata. A dash skips a value, and a slash joins names that share one.
_VARIANTS = {
    "air": "air/cave_air/void_air",
    "stone": "stone granite polished_granite diorite polished_diorite andesite polished_andesite",
    "grass": "grass_block",
    "dirt": "dirt coarse_dirt podzol",
    "sand": "sand red_sand",
    "sponge": "sponge wet_sponge",
    "planks": _each("{}_planks", WOODS),
    "sapling": _each("{}_sapling", WOODS),
    "wooden_slab": _each("{}_slab", WOODS),
    "log": "oak_log spruce_log birch_log jungle_log - - - - - - - - oak_wood spruce_wood birch_wood jungle_wood",
    "log2": "acacia_log dark_oak_log - - - - - - - - - - acacia_wood dark_oak_wood",
    "leaves": "oak_leaves spruce_leaves birch_leaves jungle_leaves",
    "leaves2": "acacia_leaves dark_oak_leaves",
    "wool": _each("{}_wool", DYES),
    "carpet": _each("{}_carpet", DYES),
    "stained_glass": _each("{}_stained_glass", DYES),
    "stained_glass_pane": _each("{}_stained_glass_pane", DYES),
    "stained_hardened_clay": _each("{}_terracotta", DYES),
    "sandstone": "sandstone chiseled_sandstone cut_sandstone",
    "red_sandstone": "red_sandstone chiseled_red_sandstone cut_red_sandstone",
    "stonebrick": "stone_bricks mossy_stone_bricks cracked_stone_bricks chiseled_stone_bricks",
    "monster_egg": _each("infested_{}", "stone cobblestone stone_bricks mossy_stone_bricks cracked_stone_bricks")
    + " infested_chiseled_stone_bricks",
    "quartz_block": "quartz_block chiseled_quartz_block quartz_pillar",
    "prismarine": "prismarine prismarine_bricks dark_prismarine",
    "stone_slab": "smooth_stone_slab/stone_slab "
    + _each("{}_slab", "sandstone petrified_oak cobblestone brick stone_brick nether_brick quartz"),
    "double_stone_slab": "- - - - - - - - smooth_stone smooth_sandstone - - - - - smooth_quartz",
    "double_stone_slab2": "- - - - - - - - smooth_red_sandstone",
    "cobblestone_wall": "cobblestone_wall mossy_cobblestone_wall",
    "tallgrass": "- short_grass/grass fern",
    "red_flower": "poppy blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy",
    "double_plant": "sunflower lilac tall_grass large_fern rose_bush peony",
    "brown_mushroom_block": "- - - - - - - - - - mushroom_stem - - - brown_mushroom_block",
    "red_mushroom_block": "- - - - - - - - - - - - - - red_mushroom_block",
    "anvil": "anvil - - - chipped_anvil - - - damaged_anvil",
    "torch": "wall_torch - - - - torch",
    "redstone_torch": "redstone_wall_torch - - - - redstone_torch",
    "skull": "skeleton_wall_skull skeleton_skull",
    "pumpkin": "pumpkin/carved_pumpkin",
    "cauldron": "cauldron/water_cauldron",
    "standing_sign": "oak_sign/sign",
    "wall_sign": "oak_wall_sign/wall_sign",
    "pumpkin_stem": "pumpkin_stem - - - - - - attached_pumpkin_stem",
    "melon_stem": "melon_stem - - - - - - attached_melon_stem",
}
_RENAMED = """
note_block=noteblock red_bed=bed powered_rail=golden_rail cobweb=web dead_bush=deadbush moving_piston=piston_extension
dandelion=yellow_flower bricks=brick_block spawner=mob_spawner oak_door=wooden_door cobblestone_stairs=stone_stairs
oak_pressure_plate=wooden_pressure_plate snow=snow_layer snow_block=snow sugar_cane=reeds oak_fence=fence
nether_portal=portal jack_o_lantern=lit_pumpkin repeater=unpowered_repeater oak_trapdoor=trapdoor melon=melon_block
oak_fence_gate=fence_gate lily_pad=waterlily nether_bricks=nether_brick oak_button=wooden_button slime_block=slime
comparator=unpowered_comparator nether_quartz_ore=quartz_ore terracotta=hardened_clay red_sandstone_slab=stone_slab2
white_banner=standing_banner white_wall_banner=wall_banner
"""
_STATES = (
    {name: block(name) for name in BLOCK_IDS if name != "stone_stairs"}  # which now means stairs of smooth stone
    | {new: block(old) for new, old in re.findall(r"(\w+)=(\w+)", _RENAMED)}
    | {
        name: block(old, meta)
        for old, variants in _VARIANTS.items()
        for meta, names in enumerate(variants.split())
        for name in re.findall(r"\w+", names)
    }
)


def _counting(values: str, step: int = 1) -> dict[str, int]:
    return {value: index * step for index, value in enumerate(values.split()) if value != "-"}


def _numbers(first: int, last: int, step: int = 1) -> dict[str, int]:
    return {str(number): (number - first) * step for number in range(first, last + 1)}


_NEXT_ID = 16  # some properties choose the block before or after
_TURNS = _counting("south west north east")
_WALLS = _counting("- - north south west east")
_MOUNTS = _counting("- east west south north")
_TRACKS = _counting(
    "north_south east_west ascending_east ascending_west ascending_north ascending_south "
    "south_east south_west north_west north_east"
)

# What each value of a property adds to the state, for the names that a pattern matches.
_PROPERTIES: dict[str, dict[str, dict[str, int]]] = {
    r".*_stairs": {"facing": _counting("east west south north"), "half": {"top": 4}},
    r".*_slab": {"type": {"top": 8, "double": -_NEXT_ID}},
    r".*_log|hay_block": {"axis": _counting("y x z", 4)},
    r"quartz_pillar": {"axis": _counting("y x z")},
    r".*_leaves": {"persistent": {"true": 4}},
    r".*trapdoor": {"facing": _counting("north south west east"), "open": {"true": 4}, "half": {"top": 8}},
    r".*fence_gate": {"facing": _TURNS, "open": {"true": 4}},
    r".*_door": {"facing": _counting("east south west north"), "open": {"true": 4}},
    r".*_door\[upper]": {"half": {"upper": 8}, "hinge": {"right": 1}},
    r"ladder|.*chest|.*wall_(sign|banner|skull)": {"facing": _WALLS},
    r"furnace": {"facing": _WALLS, "lit": {"true": _NEXT_ID}},
    r"dispenser|dropper|hopper|(sticky_)?piston(_head)?": {"facing": _WALLS | {"up": 1}},
    r"wall_torch|.*_button|lever": {"facing": _MOUNTS},
    r"redstone(_wall)?_torch": {"facing": _MOUNTS, "lit": {"false": -_NEXT_ID}},
    r"redstone_(ore|lamp)": {"lit": {"true": _NEXT_ID}},
    r".*anvil|(carved_)?pumpkin|jack_o_lantern|tripwire_hook|repeater|comparator": {"facing": _TURNS},
    r"end_portal_frame": {"facing": _TURNS, "eye": {"true": 4}},
    r"red_bed": {"facing": _TURNS, "part": {"head": 8}},
    r"cocoa": {"facing": _TURNS, "age": _numbers(0, 2, 4)},
    r"vine": {"south": {"true": 1}, "west": {"true": 2}, "north": {"true": 4}, "east": {"true": 8}},
    r"(oak_)?sign|white_banner": {"rotation": _numbers(0, 15)},
    r".*rail": {"shape": _TRACKS},
    r"snow": {"layers": _numbers(1, 8)},
    r"water|lava|.*cauldron": {"level": _numbers(0, 15)},
    r"wheat|carrots|potatoes|nether_wart|(pumpkin|melon)_stem": {"age": _numbers(0, 7)},
    r"cake": {"bites": _numbers(0, 6)},
    r"nether_portal": {"axis": _counting("- x z")},
    r"sunflower|lilac|tall_grass|large_fern|rose_bush|peony": {"half": {"upper": 8}},
}


def is_old(name: str) -> bool:
    """Whether Minecraft 1.8 has this block."""
    return name in _STATES


def state_of(name: str, properties: Mapping[str, str]) -> int:
    # The halves of a door keep different properties in their metadata.
    key = f"{name}[upper]" if name.endswith("_door") and properties.get("half") == "upper" else name
    rules = next((rules for pattern, rules in _PROPERTIES.items() if re.fullmatch(pattern, key)), {})
    return _STATES[name] + sum(values.get(properties.get(rule, ""), 0) for rule, values in rules.items())
