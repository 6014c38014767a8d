"""Spleef: dig the floor from under the other player. Try `knockback train spleef:GAME` from this folder."""

import numpy as np

from knockback import rules
from knockback.rules import Vec, compiled, f32

RADIUS, FLOOR_Y = 8, 63
TICKS = 90 * rules.TICKS_PER_SECOND
MELT_FROM = 20 * rules.TICKS_PER_SECOND  # then the floor melts, a block a tick, so that nobody can just wait
SNOW, RIM = rules.block("snow"), rules.block("packed_ice")


def rink() -> rules.Arena:
    """A square of snow inside a wall of ice, high above a pool of lava."""
    side = 2 * RADIUS + 3
    blocks = np.zeros((side, 12, side), np.uint16)  # indexed [x, y, z]
    blocks[:, 0] = rules.block("lava")
    blocks[:, 8:11] = RIM
    blocks[1:-1, 9:11, 1:-1], blocks[1:-1, 8, 1:-1] = rules.AIR, SNOW
    spawns = ((-5.5, FLOOR_Y + 1.0, 0.5), (6.5, FLOOR_Y + 1.0, 0.5))
    return rules.Arena("rink", blocks, (-RADIUS - 1, FLOOR_Y - 8, -RADIUS - 1), (spawns,), void_y=FLOOR_Y - 3.0)


@compiled
def judge(duel: rules.Duel, world: rules.World, conditions: rules.Conditions) -> None:
    """The server runs this every tick."""
    first, second = duel.seats[0].player.body, duel.seats[1].player.body
    rules.knock_out(duel, first.low.y < world.site.void_y, second.low.y < world.site.void_y)
    if duel.tick >= MELT_FROM:
        x, z = rules.below(duel.chance, 2 * RADIUS + 1), rules.below(duel.chance, 2 * RADIUS + 1)
        rules.set_block(world, rules.Cell(x - RADIUS, FLOOR_Y, z - RADIUS), rules.AIR)


class State(rules.ArmedState):
    """What an agent on state sees: the usual fields, and two of our own."""

    time: f32
    other_ground: f32


@compiled
def observe(view: rules.View, world: rules.World, state: State) -> None:
    rules.observe_armed(view, world, rules.heading(view.body.yaw), state)
    state.time = view.tick / TICKS
    state.other_ground = rules.level_at(world, rules.load(view.other.position)) / 4


@compiled
def bot(view: rules.View, world: rules.World, mind: rules.Mind) -> rules.Action:
    """Walk up to the opponent, minding the holes, and dig at its feet. The mind's style sets the limits."""
    other = rules.guessed_position(rules.notice(view, mind), mind.style)
    way = rules.sub(other, rules.position_of(view.body))
    near = rules.flat_length(way) < 3.6
    corner = rules.cell_of(other)
    for x, z in ((0.0, 0.0), (-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)):  # whichever block holds it up
        corner = rules.cell_of(Vec(other.x + x, FLOOR_Y, other.z + z))
        if rules.block_at(world, corner) == SNOW:
            break
    target = Vec(corner.x + 0.5, FLOOR_Y + 1.0, corner.z + 0.5)
    edge = rules.scale(way, -0.4 / max(rules.flat_length(way), 0.1))  # the near edge, which its legs do not hide
    yaw, pitch = rules.aim_at(view, mind, rules.add(target, edge), 1.0)
    forward, left = rules.safe_keys(view, world, view.body.yaw + yaw, rules.scale(way, 0.0 if near else 1.0), False)
    click = rules.may_click(mind, near and view.gear.last_click != rules.ATTACK)
    return rules.Action(forward, left, rules.ATTACK if click else rules.NO_CLICK, 1, 0, yaw, pitch, 0)


GAME = rules.Game(
    name="spleef",
    ticks=TICKS,
    maps={"rink": rink},
    kit=rules.Kit(hotbar=("diamond_shovel",), efficiency=5, block="snow", damage=False),
    judge=judge,
    edits_blocks=True,
    terms=rules.ArmedTerms,
    score=rules.score_armed,
    state=State,
    observe=observe,
    bot=bot,
)
