"""All that a user's own game needs, under one import. docs/own-game.md is the tutorial."""

from knockback.engine.action import ATTACK, NO_CLICK, USE, Action
from knockback.engine.angles import heading, in_frame, yaw_towards
from knockback.engine.blocks import AIR, Dye, block
from knockback.engine.body import eyes_of, place, position_of, velocity_of
from knockback.engine.chance import below, happens, uniform
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import Vec, add, clamp, flat_length, length, load, scale, sub
from knockback.engine.health import equip
from knockback.engine.kit import Kit
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.player import teleport
from knockback.engine.view import View
from knockback.engine.world import Cell, World, block_at, cell_of, set_block
from knockback.games.armed import ArmedState, ArmedTerms, observe_armed, score_armed
from knockback.games.arms import hunt
from knockback.games.game import Game, Terms, knock_out, score_duel
from knockback.games.mind import LIMITS, Mind, Style, aim_at, guessed_position, may_click, notice
from knockback.games.state import DuelState, observe_duel
from knockback.games.terrain import DROP, WALL, level_at
from knockback.games.travel import block_in_sight, safe_keys, travel_to
from knockback.jit import Record, compiled, f32, i32
from knockback.maps.arena import Arena, Sky

__all__ = [
    "AIR", "ATTACK", "DROP", "LIMITS", "NO_CLICK", "TICKS_PER_SECOND", "USE", "WALL", "Action", "Arena", "ArmedState",
    "ArmedTerms", "Cell", "Conditions", "Duel", "DuelState", "Dye", "Game", "Kit", "Mind", "Record", "Sky", "Style",
    "Terms", "Vec", "View", "World", "add", "aim_at", "below", "block", "block_at", "block_in_sight", "cell_of",
    "clamp", "compiled", "equip", "eyes_of", "f32", "flat_length", "guessed_position", "happens", "heading", "hunt",
    "i32", "in_frame", "knock_out", "length", "level_at", "load", "may_click", "notice", "observe_armed",
    "observe_duel", "place", "position_of", "safe_keys", "scale", "score_armed", "score_duel", "set_block", "sub",
    "teleport", "travel_to", "uniform", "velocity_of", "yaw_towards",
]  # fmt: skip
