"""For a block that Minecraft 1.8 lacks, the nearest that it has: first in shape, then in colour."""

import re

from knockback.maps.importing.names import DYES, WOODS, is_old

# For a word in a block's name: a cube of about that colour, and a material that has stairs and slabs.
# The first match counts.
_MATERIALS = {
    "andesite|tuff(?!_brick)|dead_": ("andesite", "cobblestone"),
    "pale_oak": ("white_terracotta", "quartz"),
    **{wood: (f"{wood}_planks", wood) for wood in reversed(WOODS.split())},
    "mangrove_roots|mud$|soul_soil|ancient_debris|creaking": ("brown_terracotta", "dark_oak"),
    "mangrove": ("red_terracotta", "acacia"),
    "cherry": ("white_terracotta", "birch"),
    "bamboo|scaffolding|bee": ("birch_planks", "birch"),
    "nether_wart|fire_coral|crimson_nylium": ("red_wool", "nether_brick"),
    "crimson": ("purple_terracotta", "nether_brick"),
    "warped": ("cyan_wool", "stone_brick"),
    "dark_prismarine": ("dark_prismarine", "stone_brick"),
    "prismarine|oxidized|weathered": ("prismarine_bricks", "stone_brick"),
    "exposed|dripstone|granite|raw_iron": ("granite", "jungle"),
    "copper_ore": ("iron_ore", "cobblestone"),
    "copper|resin|red_sand": ("smooth_red_sandstone", "red_sandstone"),
    "nether_brick": ("nether_bricks", "nether_brick"),
    "magma|nether_gold": ("netherrack", "nether_brick"),
    "end_stone": ("end_stone", "sandstone"),
    "sand": ("sandstone", "sandstone"),
    "quartz|calcite|bone|target": ("quartz_block", "quartz"),
    "diorite": ("diorite", "quartz"),
    "purpur|amethyst|chorus|shulker|bubble_coral": ("magenta_terracotta", "brick"),
    "blackstone|netherite|sculk": ("coal_block", "nether_brick"),
    "obsidian|respawn_anchor": ("obsidian", "nether_brick"),
    "deepslate|basalt|smithing": ("cyan_terracotta", "cobblestone"),
    "mossy_cobblestone": ("mossy_cobblestone", "cobblestone"),
    "stone_brick|tuff_brick|lodestone": ("stone_bricks", "stone_brick"),
    "mud|rooted_dirt|_path": ("coarse_dirt", "jungle"),
    "brick|decorated_pot": ("bricks", "brick"),
    "pale_moss": ("light_gray_wool", "cobblestone"),
    "moss_block|kelp": ("lime_terracotta", "cobblestone"),
    "honey|horn_coral|raw_gold": ("yellow_wool", "sandstone"),
    "tube_coral": ("blue_wool", "cobblestone"),
    "brain_coral": ("pink_wool", "cobblestone"),
    "shroomlight|froglight": ("glowstone", "sandstone"),
    "(^|_)ice": ("packed_ice", "quartz"),
    "snow": ("snow_block", "quartz"),
    "gravel": ("gravel", "cobblestone"),
    "barrel|composter": ("spruce_planks", "spruce"),
    "": ("stone", "stone_brick"),
}

# For a whole name: what it may become, best first. The first match counts. A choice may use the block's
# {material} or {dye}, or a group of the pattern.
_SHAPES = {
    r"light|structure_void": "air",
    r"(tall_)?seagrass|kelp(_plant)?|bubble_column": "water",
    r"potted_.*|.*candle|.*(?<!sea_)lantern|sea_pickle|turtle_egg|conduit|.*amethyst_(cluster|bud)": "flower_pot",
    r".*_stairs": "{material}_stairs",
    r".*_slab": "{material}_slab",
    r".*campfire|stonecutter|.*sculk_(sensor|shrieker)": "spruce_slab",
    r"mossy_.*_wall": "mossy_cobblestone_wall",
    r".*_wall|pointed_dripstone|bell|grindstone": "cobblestone_wall",
    r".*_fence_gate": "{material}_fence_gate dark_oak_fence_gate",
    r".*_fence|bamboo|chorus_plant": "{material}_fence dark_oak_fence",
    r".*_bars|(.*_)?chain|.*_rod": "iron_bars",
    r".*_trapdoor|.*_shelf": "oak_trapdoor",
    r".*_door": "{material}_door acacia_door",
    r".*_button": "oak_button",
    r".*_pressure_plate": "oak_pressure_plate",
    r".*_wall_hanging_sign": "oak_trapdoor",
    r".*_wall_sign": "oak_wall_sign",
    r".*_sign": "oak_sign",
    r".*_wall_banner": "white_wall_banner",
    r".*_banner": "white_banner",
    r".*_bed": "red_bed",
    r".*_wall_(head|skull)": "skeleton_wall_skull",
    r".*_(head|skull|statue)|heavy_core|dried_ghast": "skeleton_skull",
    r".*_wall_torch": "wall_torch",
    r".*_torch": "torch",
    r"pale_moss_carpet": "light_gray_carpet",
    r".*_carpet|big_dripleaf": "green_carpet",
    r".*_(cake|cauldron|chest|fire|command_block|bookshelf|spawner|furnace)": "{0}",
    r".*_(concrete|concrete_powder|glazed_terracotta|shulker_box)": "{dye}_wool",
    r"deepslate_(.*_ore)": "{0} iron_ore",
    r"cherry_leaves": "pink_wool",
    r".*_leaves|(flowering_)?azalea": "oak_leaves",
    r"(?:mangrove|cherry|crimson|warped)_(?:log|stem)": "dark_oak_log",
    r"(?:mangrove|cherry|crimson|warped)_(?:wood|hyphae)": "dark_oak_wood",
    r"pale_oak_(log|wood)": "acacia_{0}",
    r"tinted_glass": "black_stained_glass",
    r"frosted_ice": "ice",
    r"end_gateway": "end_portal",
    r"smoker|observer|crafter": "furnace",
    r".*(?<!smithing)_table|loom|lectern": "crafting_table",
    r"vault|.*_grate": "spawner",
    r"(cave|weeping|twisting)_vines(_plant)?": "vine",
    r"glow_lichen|sculk_vein|resin_clump|frogspawn|leaf_litter": "tripwire",  # vines would let players climb
    r".*_sapling|.*_propagule": "oak_sapling",
    r"crimson_(fungus|roots)": "red_mushroom",
    r"beetroots|.*_crop": "carrots",
    r"dead_.*_coral(_wall)?(_fan)?|.*_dry_grass|hanging_roots|wither_rose": "dead_bush",
    r"cornflower|warped_(fungus|roots)|nether_sprouts|pitcher_plant|tube_coral(_wall)?(_fan)?": "blue_orchid",
    r"torchflower|wildflowers|horn_coral(_wall)?(_fan)?": "dandelion",
    r"lily_of_the_valley|.*_eyeblossom": "white_tulip",
    r"pink_petals|spore_blossom|cactus_flower|.*_coral(_wall)?(_fan)?": "pink_tulip",
    r"(.*_)?bush|small_dripleaf|big_dripleaf_stem|pale_hanging_moss": "fern",
}


def nearest(name: str) -> str:
    """Takes and gives the names of 1.13 and later."""
    cube, material = next(row for words, row in _MATERIALS.items() if re.search(words, name))
    dye = next((dye for dye in DYES.split() if name.startswith(f"{dye}_")), "")
    for pattern, choices in _SHAPES.items():
        if found := re.fullmatch(pattern, name):
            return next(filter(is_old, choices.format(*found.groups(), material=material, dye=dye).split()), cube)
    return cube
