"""A user's game is one file: edits take effect, and mistakes point at its lines."""

import gc
import importlib
import sys

import numba
import pytest
from numba.core.types.functions import BaseFunction

import knockback
from knockback import UserError
from knockback.engine.geometry import Vec, length
from knockback.envs import cpu
from knockback.games.registry import find_game
from knockback.jit import compiled, compiled_apart
from knockback.linking import Entry
from knockback.sources import digest_of

SOURCE = """\
import dataclasses
from knockback import rules
from knockback.games.sumo.game import GAME as SUMO

@rules.compiled
def judge(duel, world, conditions):
    rules.knock_out(duel, duel.tick >= 3, False)

GAME = dataclasses.replace(SUMO, name="mine", judge=judge)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(old="", new=""):
        (tmp_path / "my_game.py").write_text(SOURCE.replace(old, new))
        sys.modules.pop("my_game", None)
        importlib.invalidate_caches()

    return write


def ticks_played():
    env = knockback.parallel_env("my_game:GAME", actions="discrete")
    env.reset()
    return next(
        tick for tick in range(99) if env.step(dict.fromkeys(env.agents, (1, 1, 0, 0, 0, 5, 3))) and not env.agents
    )


def test_an_edit_to_the_rules_takes_effect(write):
    write(">= 3", ">= 5")
    first = cpu.kernels(find_game("my_game:GAME")).tick.__qualname__
    write()
    assert ticks_played() == 3
    assert cpu.kernels(find_game("my_game:GAME")).tick.__qualname__ != first  # so the cache on disk cannot be stale


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("conditions):", "conditions)", "line 6: expected ':'"),
        ("name=", "nmae=", "line 9: TypeError.*nmae"),
        ("@rules.compiled\n", "\n", "line 6: the game's judge must be a function with @compiled"),
        ("duel.tick", "duel.tock", "line 7: this does not compile.*tock"),
        ("duel.tick >= 3", "duel >= 3", "line 7: this does not compile"),
        ("rules.knock_out", "knock_out", "line 7: this does not compile.*knock_out"),
    ],
)
def test_a_mistake_points_at_the_users_line(write, old, new, message):
    write(old, new)
    with pytest.raises(UserError, match=rf"my_game\.py, {message}") as refusal:
        ticks_played()
    assert "\n" not in str(refusal.value)


def test_an_installed_package_can_register_a_game(write, tmp_path):
    write()
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[knockback.games]\nmine = my_game:GAME\n")
    assert find_game("mine").name == "mine"


def test_set_block_in_a_game_that_did_not_ask_for_it_is_refused(write):
    write("rules.knock_out(duel, duel.tick >= 3, False)", "rules.set_block(world, rules.Cell(0, 63, 0), 0)")
    with pytest.raises(UserError, match="edits_blocks=True"):
        ticks_played()


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        ("oops", r"my_game\.py, line 9: NameError"),
        ("None", "must return an Arena"),
        ("dataclasses.replace(SUMO.maps['dojo'](), spawns=((0, 64, 0), (1, 64, 0)))", "`spawns` must be pairs"),
        ("dataclasses.replace(SUMO.maps['dojo'](), blocks=[[1.5]])", "`blocks` must be a 3-D array"),
    ],
)
def test_a_mistake_in_a_map_is_named(write, builder, message):
    write("judge=judge", f"maps={{'a': lambda: {builder}}}")
    with pytest.raises(UserError, match=message):
        ticks_played()


@pytest.mark.parametrize(
    "line", ["from .values import X", "from . import values", "from pack import values", "import math, pack.values"]
)
def test_the_cache_follows_every_kind_of_import(tmp_path, line):
    (pack := tmp_path / "pack").mkdir()
    for name, text in {"__init__": "", "game": f"if True:\n    {line}", "values": "X = 1"}.items():
        (pack / f"{name}.py").write_text(text)
    before = digest_of([pack / "game.py"])
    (pack / "values.py").write_text("X = 2")
    assert digest_of([pack / "game.py"]) != before


def test_plain_numba_can_call_our_helpers_and_is_left_as_it_was():
    @compiled_apart
    def slant(unused, x):
        return length(Vec(x, 0.0, 4.0))

    @compiled
    def doubled(x):
        def twice(value):
            return 2 * value

        return twice(slant(0.0, x))

    def entry(x):
        return doubled(x)

    assert numba.njit(entry, pipeline_class=Entry)(3.0) == 10.0
    assert gc.isenabled()
    assert BaseFunction.get_call_type.__module__.startswith("numba")
    assert numba.njit(lambda x: doubled(x))(3.0) == 10.0
