"""Reading a Malmo mission file. Whatever is not understood is refused by name."""

import math
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from knockback.engine.blocks import BLOCK_NAMES
from knockback.engine.link import DAY, TICK_MS
from knockback.errors import UserError
from knockback.missions.elements import Element, read_root
from knockback.missions.handlers import Handlers
from knockback.missions.layout import MAX_SIDE, SCRIPT, WORLD_HEIGHT, lay_out
from knockback.missions.mission import (
    VERBS,
    Corner,
    Creature,
    Cuboid,
    Drop,
    Grid,
    Mission,
    Range,
    Repeat,
    Role,
    Rule,
    Stack,
    Structure,
    Trigger,
)
from knockback.missions.records import SEATS

LAST_SLOT = 39
MAX_GRID, MAX_VIDEO = 2**18, 8192


def load_mission(source: str | PathLike[str]) -> Mission:
    path = Path(source)
    if not path.is_file():
        raise UserError(f"There is no mission file {path}.")
    try:
        root = read_root(path)
        if root.name != "Mission":
            raise UserError(f"its outermost element is <{root.name[:80]}>, not Malmo's <Mission>.")
        mission = _mission(root, path.stem)
        root.refuse_unread()
        lay_out(mission, np.zeros(1, SCRIPT)[0])
    except UserError as error:
        raise UserError(f"Cannot load the mission {path}: {error}") from None
    return mission


def _mission(root: Element, name: str) -> Mission:
    _pass_over_labels(root)
    server, sections = root.one("ServerSection"), root.all("AgentSection")
    if not 1 <= len(sections) <= SEATS:
        raise UserError(f"it has {len(sections)} <AgentSection> elements, and 1 or {SEATS} are supported.")
    roles, handlers = tuple(map(_role, sections)), server.one("ServerHandlers")
    if len({role.name for role in roles}) < len(roles):
        raise UserError(f"both agents are named {roles[0].name!r}.")
    names = [role.name for role in roles]
    agents = [Handlers(section.one("AgentHandlers"), seat, names) for seat, section in enumerate(sections)]
    together = handlers.find("ServerQuitWhenAnyAgentFinishes")
    mission = Mission(
        name,
        roles,
        tuple(_rules(agents, handlers, together)),
        tuple(thing for decorator in handlers.all("DrawingDecorator") for thing in _drawing(decorator)),
        _layers(handlers.one("FlatWorldGenerator")),
        structure=_structure(handlers.find("BuildBattleDecorator")),
        ends_together=bool(together),
        **_conditions(server.optional("ServerInitialConditions")),
    )
    if mission.has(Trigger.BUILD) and not mission.structure:
        raise UserError("<RewardForStructureCopying> needs a <BuildBattleDecorator>.")
    return mission


def _pass_over_labels(root: Element) -> None:
    """These only name the mission, or set how fast a real client runs it."""
    root.text("SchemaVersion", "")
    for label in root.optional("About").all("Summary", "Description"):
        label.text("", "")
    root.optional("ModSettings").optional("MsPerTick").number("", 50, 0)
    root.optional("ModSettings").optional("PrioritiseOffscreenRendering").flag()


def _conditions(conditions: Element) -> dict[str, Any]:
    if conditions.optional("AllowSpawning").flag():
        raise UserError("<AllowSpawning> is true, but mobs that appear by themselves are not supported.")
    time = conditions.optional("Time")
    weather = conditions.optional("Weather").choice("", ("normal", "clear", "rain", "thunder"), "normal")
    return {
        "time": time.optional("StartTime").whole("", 0, 0) % DAY,
        "time_passes": time.optional("AllowPassageOfTime").flag("", True),
        "weather": "clear" if weather == "normal" else weather,
    }


def _layers(generator: Element) -> tuple[str, ...]:
    """Every episode starts from a fresh world, and the biome and villages are left out."""
    generator.flag("forceReset"), generator.flag("destroyAfterUse"), generator.text("seed", "")
    parts = (generator.text("generatorString", "") or "3;7,2*3,2;1;village").split(";")
    layers: list[str] = []
    for layer in parts[min(len(parts) - 1, 1)].split(","):
        count, _, name = layer.strip().rpartition("*")
        if not (count or "1").isdecimal() or len(count) > 3 or len(layers) + int(count or 1) > WORLD_HEIGHT:
            raise generator.fault("generatorString", f"at most {WORLD_HEIGHT} layers, as in '3;7,2*3,2;1'")
        numbered = name.isdecimal() and len(name) <= 3 and int(name) < len(BLOCK_NAMES)
        layers += [BLOCK_NAMES[int(name)] if numbered else name.removeprefix("minecraft:")] * int(count or 1)
    return tuple(layers)


def _box(a: Corner, b: Corner) -> tuple[Corner, Corner]:
    (x1, x2), (y1, y2), (z1, z2) = map(sorted, zip(a, b, strict=True))
    return (x1, y1, z1), (x2, y2, z2)


def _bounds(element: Element) -> tuple[Corner, Corner]:
    return _box(element.one("min").corner(), element.one("max").corner())


def _size(low: Corner, high: Corner) -> Corner:
    return high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1


def _drawing(decorator: Element) -> Iterator[Cuboid | Creature | Drop]:
    for draw in decorator.all("DrawBlock", "DrawCuboid", "DrawItem", "DrawEntity"):
        if draw.name == "DrawEntity":
            feet = draw.number("x"), draw.number("y"), draw.number("z")
            yield Creature(draw.text("type"), feet, draw.number("yaw", 0))
        elif draw.name == "DrawItem":
            yield Drop(draw.text("type"), draw.corner())
        elif draw.name == "DrawBlock":
            yield Cuboid(draw.text("type"), draw.corner(), draw.corner())
        elif max(size := _size(*(box := _box(draw.corner("1"), draw.corner("2"))))) > 2 * MAX_SIDE:
            raise UserError(
                "a <DrawCuboid> is {:,} x {:,} x {:,} blocks".format(*size) + f", over {2 * MAX_SIDE} a side."
            )
        else:
            yield Cuboid(draw.text("type"), *box)


def _structure(decorator: Element | None) -> Structure | None:
    if not decorator:
        return None
    goal, copy = _bounds(decorator.one("GoalStructureBounds")), _bounds(decorator.one("PlayerStructureBounds"))
    if _size(*goal) != _size(*copy):
        raise UserError("<GoalStructureBounds> and <PlayerStructureBounds> must be of one size.")
    right, wrong = (decorator.find(f"BlockTypeOn{word}Placement") for word in ("Correct", "Incorrect"))
    return Structure(
        goal[0], copy[0], _size(*goal), *(paint.text("type") if paint else None for paint in (right, wrong))
    )


def _rules(agents: list[Handlers], server: Element, together: Element | None) -> Iterator[Rule]:
    """A quit code reaches every agent where all finish together, and otherwise only the one that quits."""
    quits = [pair for agent in agents for pair in agent.quits()]
    for timer in server.all("ServerQuitFromTimeUp"):
        ticks = math.ceil(min(timer.number("timeLimitMs", low=0, high=1e18) / TICK_MS, 2**30))
        code = timer.text("description", "").lower()
        quits += [(code, Rule(Trigger.TIME, agent.seat, quits=True, limit=ticks)) for agent in agents]
    if together:
        together.text("description", "")
    for agent in agents:
        yield from agent.rewards()
        for index, (wanted, pays) in enumerate(agent.end_rewards()):
            for code, rule in quits:
                if code == wanted and (together or rule.owner == agent.seat):
                    yield rule._replace(
                        pays=pays, quits=False, held=True, repeat=Repeat.ONCE, latch=f"{agent.seat} {index}"
                    )
    yield from (rule for _, rule in quits)


def _role(section: Element) -> Role:
    start, handlers = section.one("AgentStart"), section.one("AgentHandlers")
    placement, turns = start.one("Placement"), handlers.find("TurnBasedCommands")
    video = handlers.optional("VideoProducer")
    video.choice("viewpoint", ("0",), "0")
    width, height = video.optional("Width").whole("", 640, 2), video.optional("Height").whole("", 480, 2)
    if max(width, height) > MAX_VIDEO:
        raise UserError(f"its video is {width} x {height}, and the limit is {MAX_VIDEO} a side.")
    ranges = handlers.optional("ObservationFromNearbyEntities").all("Range")
    return Role(
        section.one("Name").text(),
        (placement.number("x"), placement.number("y"), placement.number("z")),
        placement.number("yaw", 0),
        placement.number("pitch", 0),
        section.choice("mode", ("Survival", "Creative"), "Survival") == "Creative",
        tuple(map(_stack, start.optional("Inventory").all("InventoryBlock", "InventoryItem"))),
        _verbs((turns or handlers).find("DiscreteMovementCommands")),
        turns.whole("requestedPosition", 0) if turns else None,
        (width, height),
        video.flag("want_depth"),
        tuple(map(_grid, handlers.optional("ObservationFromGrid").all("Grid"))),
        tuple(Range(r.text("name"), (r.number("xrange"), r.number("yrange"), r.number("zrange"))) for r in ranges),
        bool(handlers.find("ObservationFromFullStats")),
    )


def _stack(element: Element) -> Stack:
    slot, quantity = element.whole("slot", low=0), element.whole("quantity", 1, 0)
    for name, value, most in ("slot", slot, LAST_SLOT), ("quantity", quantity, 64):
        if value > most:
            raise element.fault(name, f"at most {most}")
    return Stack(slot, element.text("type"), quantity)


def _verbs(commands: Element | None) -> tuple[str, ...]:
    if not commands:
        return ()
    for name in ("autoFall", "autoJump"):
        if commands.flag(name):
            raise UserError(f"{name} in <DiscreteMovementCommands> is not supported.")
    modifiers = commands.optional("ModifierList")
    allowing = modifiers.choice("type", ("deny-list", "allow-list"), "deny-list") == "allow-list"
    listed = {command.choice("", VERBS) for command in modifiers.all("command")}
    return tuple(verb for verb in VERBS if (verb in listed) == allowing)


def _grid(grid: Element) -> Grid:
    if math.prod(_size(*(box := _bounds(grid)))) > MAX_GRID:
        raise UserError(f"a <Grid> has more than {MAX_GRID:,} cells, which is the limit.")
    return Grid(grid.text("name"), *box, grid.flag("absoluteCoords"))
