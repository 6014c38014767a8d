"""What every game must satisfy, built in or a user's own."""

import re
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test
from rig import sampled

import knockback
from knockback.api import make_single
from knockback.envs.options import Options
from knockback.envs.simulation import BOTS, Simulation
from knockback.envs.snapshots import restore, snapshot_of
from knockback.evaluation.matches import play_match
from knockback.games.registry import BUILT_IN, find_game

pytestmark = pytest.mark.parametrize("game", [*BUILT_IN, "spleef:GAME"])
DOCS = Path(__file__).parents[1] / "docs"


def one_map(game):
    return [next(iter(find_game(game).maps))]


def trajectory(batch, ticks=60, games=slice(None), width=600):
    """Actions are drawn for `width` games, so that game i gets the same ones in a batch of any size."""
    rng, wide = np.random.default_rng(0), type("Wide", (), {"num_games": width, "simulation": batch.simulation})
    seen = []
    for _ in range(ticks):
        step = batch.step({name: values[: batch.num_games] for name, values in sampled(wide, rng).items()})
        seen += [step.obs[games].ravel(), step.rewards[games].ravel()]
    return np.concatenate(seen)


def started(game, count, seed=0, **options):
    batch = knockback.Batch(game, count, seed=seed, **{"max_ticks": 25, "jitter": 20, **options})
    batch.reset()
    return batch


def test_games_depend_on_neither_batch_size_nor_threads(game):
    few, many, threaded = started(game, 3), started(game, 600, threads=1), started(game, 600, threads=2)
    all_of_many = trajectory(many)
    assert np.array_equal(all_of_many, trajectory(threaded))
    assert np.array_equal(trajectory(few), trajectory(started(game, 600), games=slice(3)))


@pytest.mark.parametrize("obs", ["state", "pixels"])
def test_a_reseeded_batch_is_a_fresh_one_and_seed_zero_counts(game, obs):
    options = {"obs": obs, "maps": one_map(game)}
    used = started(game, 4, seed=5, **options)
    other = trajectory(used)
    used.reset(seed=0)
    again = trajectory(used)
    assert np.array_equal(again, trajectory(started(game, 4, **options)))
    assert not np.array_equal(again, other)


def test_observations_are_finite_and_within_their_space(game):
    batch = started(game, 64, max_ticks=None)
    values = trajectory(batch, 300)
    assert np.isfinite(values).all()
    assert abs(values).max() < 100 < batch.observation_space.high.min()


@pytest.mark.parametrize("obs", ["state", "pixels"])
@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_the_libraries_own_checks_pass(game, obs):
    options = {"obs": obs, "max_ticks": 40, "maps": one_map(game)}
    parallel_api_test(knockback.parallel_env(game, **options), 100)
    check_env(make_single(game, render_mode="rgb_array", **options))


def test_a_snapshot_brings_games_back_exactly(game):
    first, second = (Simulation(find_game(game), 16, Options(jitter=20)) for _ in range(2))
    first.seat_bot(slice(None), "expert")
    first.reseed(1)
    first.restart()
    for _ in range(400):
        first.tick()
    restore(second, snapshot_of(first))
    for _ in range(200):
        assert np.array_equal(first.tick().rewards, second.tick().rewards)
    assert np.array_equal(first.states, second.states)


@pytest.mark.parametrize("bot", BOTS)
def test_bots_keep_to_a_persons_limits(game, bot):
    simulation = Simulation(find_game(game), 16, Options())
    simulation.seat_bot(slice(None), bot)
    simulation.reseed(0)
    simulation.restart()
    clicks = np.array([simulation.tick().terms["attack"] for _ in range(600)])
    style = simulation.tables.minds["style"]
    assert np.lib.stride_tricks.sliding_window_view(clicks, 20, axis=0).sum(-1).max() <= 12
    assert ((style["reaction"] >= 2) & (style["reaction"] <= 6) & (style["aim_error"] > 0)).all()


def test_the_expert_beats_a_player_who_stands_still(game):
    assert play_match(find_game(game), "expert", "idle", 40, Options(), 0).win_rate >= 0.95


def test_hiding_the_unseen_blanks_the_opponent_and_nothing_else(game):
    fields = knockback.state_fields(game)
    about_other = np.array([name.startswith(("other_", "aim_")) for name in fields])
    plain, hidden = (started(game, 8, hide_unseen=hide) for hide in (False, True))
    turn = {name: np.zeros_like(values) for name, values in sampled(plain, np.random.default_rng(0)).items()} | {
        "yaw": np.full((8, 2), 150)
    }
    full, partial = plain.step(turn).obs, hidden.step(turn).obs
    assert full[..., fields.index("other_seen")].all()
    assert not partial[..., about_other].any()
    assert np.array_equal(full[..., ~about_other], partial[..., ~about_other])


def test_state_fields_and_reward_terms_are_documented(game):
    rules = find_game(game)
    pages = [DOCS / "observations.md", DOCS / f"{rules.name}.md" if game in BUILT_IN else DOCS / "own-game.md"]
    named = set(re.findall(r"`(\w+)`", "".join(page.read_text(encoding="utf-8") for page in pages)))
    assert {*rules.state_fields, *rules.term_names} - named == set()
