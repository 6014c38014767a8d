"""A user's game is one file: edits take effect, and mistakes point at its lines."""

import importlib
import sys

import pytest

import knockback
from knockback import UserError
from knockback.envs import cpu
from knockback.games.registry import find_game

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
    write()
    assert ticks_played() == 3
    first = cpu.kernels(find_game("my_game:GAME")).tick.__qualname__
    write(">= 3", ">= 5")
    assert ticks_played() == 5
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
