"""What each block looks like: tables of colours and patterns."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.render import patterns as p
from knockback.render import sprites as art
from knockback.render.patterns import CLEAR, Tile, over, rough, sprite

Look = Tile | tuple[Tile, ...]  # one tile all over, or one for each face
Table = dict[str, Look | list[Look]]  # keyed by block names, space-separated; a list runs along the metadata

# fmt: off
DYES = (0xE4E4E4, 0xE07F38, 0xB750C0, 0x6B8FD2, 0xDCC82E, 0x44B338, 0xD888A0, 0x424242,
        0x9DA4A4, 0x2E728D, 0x7F3EB8, 0x2F3A94, 0x51331F, 0x374A1B, 0xA0322F, 0x1B1717)
CLAYS = (0xD1B2A1, 0xA25426, 0x96586D, 0x716C8A, 0xBA8523, 0x677535, 0xA24E4F, 0x3A2A24,
         0x876B61, 0x575B5B, 0x764656, 0x4A3C5B, 0x4D3324, 0x4C532A, 0x8F3D2F, 0x251710)
# fmt: on


class Species(NamedTuple):
    timber: int
    bark: int
    leaves: int


WOODS = {
    "oak": Species(0xB08E58, 0x6E5634, 0x448A28),
    "spruce": Species(0x735533, 0x3E2914, 0x365E3A),
    "birch": Species(0xD2C187, 0xE0E0D8, 0x62883E),
    "jungle": Species(0xA97853, 0x5C481E, 0x369A1C),
    "acacia": Species(0xB5633A, 0x6E675C, 0x6C8828),
    "dark_oak": Species(0x462D15, 0x3A2C19, 0x32701C),
}
ORES = {
    "coal_ore": (0x3C3C3C, 0x222222),
    "iron_ore": (0xE0BBA2, 0xB48C70),
    "gold_ore": (0xFCEE58, 0xE0A82C),
    "lapis_ore": (0x2C5CD0, 0x183890),
    "diamond_ore": (0xA0F6FA, 0x48CCD8),
    "emerald_ore": (0x50F088, 0x10A040),
    "redstone_ore lit_redstone_ore": (0xF81810, 0x9C0808),
}
FLOWERS = (  # the metadata of red_flower, from poppy to oxeye daisy
    (art.BLOOM, 0xD8201C, 0x401810),
    (art.SPIKE, 0x2CA8F0, 0x8CD8FC),
    (art.BLOOM, 0xB868EC, 0xE0B8FC),
    (art.SPIKE, 0xE4EAF0, 0xF0DC78),
    (art.TULIP, 0xD0301C, 0x982010),
    (art.TULIP, 0xEC8428, 0xC05C18),
    (art.TULIP, 0xF0F0F0, 0xC8D4C8),
    (art.TULIP, 0xECB8E4, 0xD088C4),
    (art.BLOOM, 0xF4F4F4, 0xF0C828),
)
STEM = 0x3E7E22


def block_looks() -> dict[str, list[Look]]:
    """For each block's name, the looks that repeat along its metadata."""
    table = _ground() | _masonry() | _woodwork() | _dyed() | _plants() | _fittings()
    return {name: row if isinstance(row, list) else [row] for names, row in table.items() for name in names.split()}


def _capped(side: Tile, top: Tile, bottom: Tile | None = None) -> Look:
    return side, side, top if bottom is None else bottom, top, side, side


def _axes(side: Tile, end: Tile) -> list[Look]:
    """A log along y, along x, along z, and with bark all round."""
    lying = p.turned(side)
    return [_capped(side, end), (end, end, lying, lying, lying, lying), (lying, lying, side, side, end, end), side]


def _padded(looks: Iterable[Look], length: int) -> list[Look]:
    """Fills a short list with its first look, where the higher bits of the metadata mean something else."""
    listed = list(looks)
    return listed + listed[:1] * (length - len(listed))


def _ground() -> Table:
    stone, turf = rough(0x7E7E7E, 0.11, 1, 3), rough(0x6EA644, 0.13)
    dirt = p.flecked(p.flecked(rough(0x8A6244, 0.17), 0x5C402A, 0.1), 0x83807C, 0.02)
    netherrack = p.flecked(p.cobbles(0x7E3634, 0x5A2020, 5), 0xA06060)
    rocks = [
        look for colour in (0x9C7362, 0xBCBCBF, 0x848587) for look in (rough(colour, 0.17, 1, 2), p.bevelled(colour))
    ]
    podzol, mycelium = rough(0x5E4220, 0.22), rough(0x72656E, 0.14)
    return {
        "air barrier": CLEAR,
        "stone": [stone, *rocks],
        "monster_egg stone_button stone_pressure_plate": stone,
        "grass": _capped(p.fringed(dirt, turf), turf, dirt),
        "dirt": [dirt, p.flecked(dirt, 0x4C3828, 0.15), _capped(p.fringed(dirt, podzol), podzol, dirt)],
        "mycelium": _capped(p.fringed(dirt, mycelium), mycelium, dirt),
        "farmland": _capped(dirt, p.ribbed(0x5C3A1E, 0.35)),
        "sand": [rough(0xDCD3A0, 0.06), rough(0xAC5A22, 0.07)],
        "gravel": p.flecked(rough(0x857F7D, 0.2, 1, 2), 0x98867C, 0.12),
        "clay": rough(0x9FA5B1, 0.05, 1, 2),
        "bedrock": rough(0x555555, 0.6, 1, 3),
        "snow snow_layer": rough(0xF0F9FA, 0.025, 2, 2),
        "ice": p.glinting(rough(0x8CB4F8, 0.03, 2, 4), 0xD0E4FF),
        "packed_ice": p.glinting(p.cobbles(0xA0BEEE, 0x96B4E8, 2), 0xD0E4FF),
        "water flowing_water": p.waves(0x2C56CC, 0x4878E4),
        "lava flowing_lava": p.waves(0xD8500E, 0xFAB030),
        "netherrack": netherrack,
        "quartz_ore": over(netherrack, sprite(art.ORE, {"a": 0xF0E8E0, "b": 0xC8B4A4})),
        "soul_sand": p.cobbles(0x4C382A, 0x604A3A, 3),
        "glowstone": p.flecked(p.cobbles(0xF4CC74, 0xA0743C), 0xFFF4D0, 0.1),
        "obsidian dragon_egg": p.flecked(rough(0x16121F, 0.3, 2, 2), 0x382C52, 0.1, 2),
        "end_stone": p.flecked(rough(0xDEE0A6, 0.05, 2, 2), 0xBEBC84, 0.14, 2),
        "end_portal": p.flecked(rough(0x0A0E14), 0x58A0A0, 0.03),
        "portal": p.waves(0x5410B8, 0x9C50F0),
        "fire": sprite(art.FLAME, {"a": 0xE87418, "b": 0xFCD450}),
        "sponge": p.flecked(rough(0xC8C84C), 0x989428, 0.16, 2),
        "slime": p.framed(rough(0x62B050, 0.05), 0x80CC6C, 3),
        **{name: over(stone, sprite(art.ORE, {"a": light, "b": dark})) for name, (light, dark) in ORES.items()},
    }


def _sandstones(colour: int) -> list[Look]:
    """Natural, chiselled and smooth."""
    top = rough(colour, 0.035)
    layers = p.shade(rough(colour, 0.07, 1, 3), np.where(np.isin(p.ROW, (3, 8, 12, 15)), 0.88, 1))
    sides = over(layers, top, p.ROW < 3), p.carved(colour, 0.16), p.bevelled(colour, 0.12, 8)
    return [_capped(side, top) for side in sides]


def _masonry() -> Table:
    cobble, brick = p.cobbles(0x8A8A8A, 0x5E5E5E), p.bricks(0x96503E, 0xAC9C92)
    stone_brick, nether_brick = p.bricks(0x7C7C7C, 0x565656, 8, 16, 0.06), p.bricks(0x3A1B21, 0x1C0E11, contrast=0.14)
    sandstone, red_sandstone = _sandstones(0xDBD2A0), _sandstones(0xAA581F)
    quartz, smooth = p.bevelled(0xEDEAE3, 0.05), p.bevelled(0xA6A6A6)
    slab = _capped(p.bevelled(0xA6A6A6, height=8), smooth)
    slabs = [slab, sandstone[0], p.planks(WOODS["oak"].timber), cobble, brick, stone_brick, nether_brick, quartz]
    return {
        "cobblestone stone_stairs": cobble,
        "mossy_cobblestone": p.mossy(cobble),
        "cobblestone_wall": [cobble, p.mossy(cobble)],
        "brick_block brick_stairs": brick,
        "stonebrick": [stone_brick, p.mossy(stone_brick), p.flecked(stone_brick, 0x585858, 0.1, 2), p.carved(0x7C7C7C)],
        "stone_brick_stairs": stone_brick,
        "nether_brick nether_brick_fence nether_brick_stairs": nether_brick,
        "sandstone": sandstone,
        "sandstone_stairs": sandstone[0],
        "red_sandstone": red_sandstone,
        "red_sandstone_stairs stone_slab2 double_stone_slab2": red_sandstone[0],
        "quartz_block": [quartz, p.carved(0xEDEAE3, 0.12), *_axes(p.ribbed(0xE8E5DE, 0.1), p.carved(0xEDEAE3, 0.08))],
        "quartz_stairs": quartz,
        "stone_slab": slabs,
        "double_stone_slab": [*slabs, smooth, rough(0xDBD2A0, 0.035), *slabs[2:]],
        "prismarine": [p.cobbles(0x68AC9C, 0x508C88), p.bricks(0x66A896, 0x467E70, 8), p.bricks(0x3A5E50, 0x263E36, 8)],
        "sea_lantern": p.framed(p.carved(0xDCECE6, 0.08), 0x8CB8AC),
        "iron_block heavy_weighted_pressure_plate": p.bevelled(0xDEDEDE, 0.14, 4),
        "gold_block light_weighted_pressure_plate": p.glinting(p.bevelled(0xF6DC48), 0xFFFAB0),
        "diamond_block": p.glinting(p.bevelled(0x68DED8), 0xD0FCF8),
        "emerald_block": p.carved(0x50D874, 0.2),
        "lapis_block": p.flecked(p.bevelled(0x24449C), 0x3860C0, 0.12, 2),
        "redstone_block": p.carved(0xBC1C0C),
        "coal_block": rough(0x161616, 0.35, 2, 2),
    }


def _woodwork() -> Table:
    boards = [p.planks(wood.timber) for wood in WOODS.values()]
    barks = {name: p.bark(wood.bark) for name, wood in WOODS.items()}
    barks["birch"] = p.flecked(rough(WOODS["birch"].bark, 0.05), 0x423C34, 0.14, 4)
    logs = [_axes(barks[name], p.rings(wood.timber, wood.bark)) for name, wood in WOODS.items()]
    leaves = [p.foliage(wood.leaves) for wood in WOODS.values()]
    oak, panels = boards[0], sprite(art.WINDOW, {"a": 0x3C2C18, "b": 0xB8D4E0})
    chest = p.planks(0xA8782C)
    table: Table = {
        "planks wooden_slab double_wooden_slab": _padded(boards, 8),
        "log": [log[axis] for axis in range(4) for log in logs[:4]],
        "log2": [log[axis] for axis in range(4) for log in logs[4:] * 2],
        "leaves": [*leaves[:4]],
        "leaves2": [*leaves[4:]],
        "sapling": _padded(
            (sprite(art.SAPLING, {"a": wood.leaves, "b": 0x285018, "g": wood.bark}) for wood in WOODS.values()), 8
        ),
        "fence fence_gate standing_sign wall_sign wooden_button wooden_pressure_plate": oak,
        "wooden_door trapdoor": over(oak, panels),
        "bookshelf": _capped(over(oak, sprite(art.BOOKS, {"a": 0xA83028, "b": 0x30589C, "g": 0x2C3018})), oak),
        "crafting_table": _capped(p.framed(oak, 0x48321C, 2), over(oak, p.bars(0x58381C, 5, 5)), oak),
        "chest trapped_chest": _capped(
            over(chest, sprite(art.LATCH, {"a": 0x382814, "b": 0xC8C8C8})), p.framed(chest, 0x382814)
        ),
        "noteblock jukebox": p.framed(p.cloth(0x70482E), 0x3C281C),
        "ladder": sprite(art.LADDER, {"a": 0xA08048, "b": 0x70562E}),
    }
    for name, board in zip(WOODS, boards, strict=True):
        table |= {f"{name}_stairs {name}_fence {name}_fence_gate": board, f"{name}_door": over(board, panels)}
    return table


def _dyed() -> Table:
    return {
        "wool carpet": [p.cloth(colour) for colour in DYES],
        "stained_hardened_clay": [rough(colour, 0.025, 2, 2) for colour in CLAYS],
        "hardened_clay flower_pot": rough(0x975D43, 0.03, 2, 2),
        # Tiles cannot be translucent, so a sparse weave carries the tint.
        "stained_glass stained_glass_pane": [
            over(p.glass(colour), rough(colour), (p.COLUMN + 2 * p.ROW) % 4 == 0) for colour in DYES
        ],
        "glass glass_pane": p.glass(0xD4ECF2),
    }


def _plants() -> Table:
    def plant(shape: NDArray[np.str_], main: int, second: int, stem: int = STEM) -> Tile:
        return sprite(shape, {"a": main, "b": second, "g": stem})

    tuft, fern = plant(art.TUFT, 0x72AC48, 0x548C34), plant(art.SAPLING, 0x5C9438, 0x447428)
    dead, yellow = sprite(art.TWIGS, {"a": 0x86602A}), plant(art.BLOOM, 0xF4E830, 0xE0A418)
    flowers = [plant(*flower) for flower in FLOWERS]
    lilac = plant(art.SPIKE, 0xC494CC, 0xE4C0E8)
    hay = _axes(p.banded(p.ribbed(0xC0A020, 0.14, 2), 0x8C4420, 3, 12), rough(0xB49820, 0.2))
    pumpkin, pumpkin_top = p.ribbed(0xDA8420), p.rings(0xD07C1C, 0xB86814)
    return {
        "tallgrass": [dead, tuft, fern],
        "deadbush": dead,
        "yellow_flower": yellow,
        "red_flower": [*flowers],
        "double_plant": [yellow, lilac, tuft, fern, flowers[0], lilac, *[tuft] * 10],  # from 8: the upper halves
        "brown_mushroom": plant(art.MUSHROOM, 0x98745A, 0xB08C6C, 0xD4CCB4),
        "red_mushroom": plant(art.MUSHROOM, 0xD82828, 0xF4F4F4, 0xD4CCB4),
        "brown_mushroom_block": rough(0x8E6C52, 0.05, 2, 2),
        "red_mushroom_block": over(rough(0xB82624, 0.04), sprite(art.ORE, {"a": 0xF0F0F0, "b": 0xE0D8D8})),
        "wheat": plant(art.TUFT, 0xC8AC48, 0x949030),
        "carrots potatoes pumpkin_stem melon_stem": tuft,
        "nether_wart": plant(art.TUFT, 0xA82428, 0x6C1418),
        "reeds": p.bars(0x94C464, 5, 1000),
        "vine": over(CLEAR, p.foliage(0x3C7C20), p.noise(1, 3, 2) + p.noise(2) / 2 > 0),
        "waterlily": over(CLEAR, rough(0x208030, 0.14), np.hypot(p.ROW - 7.5, p.COLUMN - 7.5) < 7),
        "cactus": _capped(p.flecked(p.ribbed(0x187C28, 0.3), 0xC4D09C, 0.03), p.rings(0x208830, 0x106020)),
        "cocoa": p.ribbed(0x9C5C24),
        "melon_block": _capped(p.ribbed(0x94A428, 0.35, 3), p.rings(0x94A428, 0x647C1C)),
        "pumpkin": _capped(over(pumpkin, sprite(art.GRIN, {"a": 0x40200C})), pumpkin_top),
        "lit_pumpkin": _capped(over(pumpkin, sprite(art.GRIN, {"a": 0xFCF060})), pumpkin_top),
        "hay_block": [look for look in hay for _ in range(4)],
    }


def _fittings() -> Table:
    def torch(tip: int, ember: int) -> Look:
        return _capped(sprite(art.TORCH, {"a": tip, "b": ember, "g": 0x80643A}), rough(tip), rough(0x80643A))

    def oven(inside: int) -> Look:
        return _capped(over(casing, sprite(art.HEARTH, {"a": 0x242424, "b": inside})), casing)

    casing, oak = p.framed(rough(0x7A7A7A, 0.12, 2, 2), 0x505050), p.planks(WOODS["oak"].timber)
    track = over(sprite(art.LADDER, {"a": 0x70562E}), rough(0xA4A4A4), np.isin(p.COLUMN, (2, 3, 12, 13)))
    dynamite = p.ribbed(0xD8401C, 0.3)
    return {
        "torch": torch(0xFFF4A8, 0xFCA828),
        "redstone_torch": torch(0xFF6848, 0xE01008),
        "unlit_redstone_torch lever tripwire_hook": torch(0x602018, 0x481810),
        "furnace dispenser dropper": oven(0x181818),
        "lit_furnace": oven(0xFCA828),
        "piston sticky_piston piston_head piston_extension": _capped(over(casing, oak, p.ROW < 4), oak, casing),
        "rail detector_rail activator_rail": track,
        "golden_rail": over(track, rough(0xE8C030), np.isin(p.COLUMN, (3, 12))),
        "redstone_wire": over(CLEAR, rough(0xA80C08, 0.2), (p.ROW + 1) // 2 == 4),
        "tripwire": over(CLEAR, rough(0xC8C8C8), p.ROW == 8),
        "unpowered_repeater unpowered_comparator": p.banded(p.bevelled(0xA0A0A0), 0x601410, 7, 8),
        "powered_repeater powered_comparator": p.banded(p.bevelled(0xA0A0A0), 0xE81810, 7, 8),
        "daylight_detector daylight_detector_inverted": _capped(p.planks(0x4C3C24), p.bricks(0xC8BCA8, 0x4C3C24, 4, 4)),
        "redstone_lamp": p.framed(p.cobbles(0x7C4C28, 0x382014, 3), 0x382014),
        "lit_redstone_lamp": p.framed(p.cobbles(0xF8D088, 0xA86C34, 3), 0x603820),
        "tnt": _capped(over(dynamite, sprite(art.LABEL, {"a": 0x202030, "b": 0xE8E8E8})), p.carved(0xC03818)),
        "web": sprite(art.WEB, {"a": 0xE8E8E8}),
        "iron_bars": p.bars(0x94948E, 5, 8),
        "mob_spawner": p.bars(0x243440, 4, 4),
        "iron_door iron_trapdoor": over(p.bevelled(0xC8C8C8), sprite(art.WINDOW, {"a": 0x8C8C8C, "b": 0x505860})),
        "anvil cauldron hopper": p.bevelled(0x424242, 0.3),
        "brewing_stand": torch(0xF0C840, 0xD09020),
        "enchanting_table": _capped(p.banded(rough(0x1C1628, 0.3), 0xA02828, 4, 5, 6), p.carved(0xA02828)),
        "ender_chest": over(rough(0x283C3E, 0.2), sprite(art.LATCH, {"a": 0x101818, "b": 0xE0D060})),
        "end_portal_frame": _capped(p.fringed(rough(0xDEE0A6), rough(0x3C7060)), p.carved(0x3C7060)),
        "beacon": p.framed(p.carved(0x78E4DC, 0.12), 0xD4ECF2, 2),
        "command_block": p.framed(p.flecked(rough(0xB0B0B0), 0xC03830, 0.15), 0xB48060, 4),
        "bed": _capped(p.banded(oak, 0x982020, 7, 8, 9, 10), p.cloth(0x982020), oak),
        "cake": _capped(p.banded(rough(0xB05C28), 0xF0ECE4, 8, 9, 10), p.flecked(rough(0xF0ECE4, 0.02), 0xD82020)),
        "skull": rough(0xBCBCBC, 0.1, 2, 2),
        "standing_banner wall_banner": p.cloth(DYES[0]),
    }
