"""A mission and an episode of it, as compiled code holds them."""

from typing import Annotated, NamedTuple

from knockback.engine.blocks import STATES
from knockback.engine.body import Body
from knockback.engine.chance import Stream
from knockback.engine.geometry import StoredVec
from knockback.engine.mobs import Mob, Trails
from knockback.engine.world import Cell, Edits, World
from knockback.jit import Record, f32, f64, i8, i16, i32, u8, u16, u32, u64

SEATS = 2
MAX_RULES, MAX_MOBS, MAX_DROPS, MAX_STRUCTURE, MAX_PAID_BLOCKS = 64, 8, 32, 512, 1024
SLOTS, MAX_HEALTH = 36, 20.0
NEVER = -(2**30)  # the tick of what has not happened
EXIT, MATCHED, UNMATCHED = 1, 2, 4  # what a kind of block means in a mission


class Slot(Record):
    item: i16
    quantity: i16


class Actor(Record):
    body: Body
    health: f32
    fallen: f32  # blocks, since it last stood
    travelled: f32
    damage_dealt: f32
    damage_taken: f32
    commands: i32  # that were accepted
    collected: i16  # from the ground
    kills: i16
    hurt: i8  # ticks left
    playing: bool
    slots: Annotated[list[Slot], SLOTS]  # the first is in hand


class Lying(Record):
    """An item on the ground."""

    position: StoredVec
    item: i16  # 0 for none


class Episode(Record):
    chance: Stream
    edits: Edits
    scene: i32
    number: u32
    tick: i32
    steps: i32
    turn: i8
    over: bool
    cut_off: bool
    endings: u16  # a bit for each trigger by which an agent has quit
    mismatches: i32  # cells of the structure that differ from the goal
    completed: bool
    due: Annotated[list[f64], SEATS]  # of the event that is being paid
    held: Annotated[list[f64], SEATS]  # until the end
    actors: Annotated[list[Actor], SEATS]
    mobs: Annotated[list[Mob], MAX_MOBS]
    drops: Annotated[list[Lying], MAX_DROPS]
    fired: Annotated[list[i32], MAX_RULES]  # the last tick in which each latch did
    paid_blocks: i32
    built: Annotated[list[u16], MAX_STRUCTURE]  # the true blocks of the copy, beneath their paint


class Clause(Record):
    """A rule, for one of its subjects."""

    pays: Annotated[list[f64], SEATS]
    trigger: i8
    owner: i8
    repeat: i8
    latch: i8  # shared by the clauses of one rule
    subject: i16  # -1 for any
    limit: i32
    quits: bool
    anywhere: bool
    held: bool


class Part(Record):
    """What is fixed about an agent."""

    verbs: u32  # a bit for each that it may use
    creative: bool
    takes_turns: bool
    armour_points: i8
    worn: Annotated[list[i8], 4]  # the kind of each piece, from the helmet down
    aspect: f32  # of its video


class Plan(Record):
    """The structure to copy."""

    goal: Cell
    copy: Cell
    size: Cell  # all zeros for none
    right_paint: i16  # -1 for none
    wrong_paint: i16
    blocks: Annotated[list[u16], MAX_STRUCTURE]


class Script(Record):
    """What is fixed about a mission, apart from its blocks."""

    start: Episode
    parts: Annotated[list[Part], SEATS]
    seats: i8
    mob_count: i8
    clause_count: i8
    ends_together: bool
    time_passes: bool
    weather: i8
    time: i32
    low: Cell  # the corners of the world
    high: Cell
    ground: i16  # the block that lies beyond them, and the height of its top
    ground_y: i16
    clauses: Annotated[list[Clause], MAX_RULES]
    plan: Plan
    marks: Annotated[list[u8], STATES]


class Scratch(Record):
    trails: Trails
    paid: Annotated[list[u64], MAX_PAID_BLOCKS]  # a key for each rule and block that pays only once


class Rewards(Record):
    """One agent's, in one step. All but `native` are the paper's shaping: each event counts 1 or -1."""

    native: f32
    command: f32  # the exception: it is not shaped
    touch: f32
    collect: f32
    catch: f32
    build: f32
    end: f32
    damage_dealt: f32  # no reward: in half hearts


class Play(NamedTuple):
    """One game."""

    episode: Episode
    script: Script
    world: World
    rewards: Annotated[list[Rewards], SEATS]
    ticks: int  # that pass in a step
    still: bool  # mobs do nothing
