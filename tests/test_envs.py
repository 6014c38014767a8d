import multiprocessing
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from rig import sampled

import knockback
from knockback import UserError

STILL = {"forward": 0, "left": 0, "click": 0, "sprint": 0, "jump": 0, "yaw": 0.0, "pitch": 0.0}
HEIGHT, TIME = (knockback.state_fields("sumo").index(name) for name in ("height", "time"))


def everyone(shape, **keys):
    return {name: np.full(shape, value) for name, value in (STILL | keys).items()}


def until_ended(step, actions):
    return next(result for result in (step(actions) for _ in range(3000)) if np.any(result[2]) or np.any(result[3]))


def test_the_last_observation_survives_the_reset():
    batch = knockback.Batch("sumo", 3, seed=0)
    batch.reset()
    backwards = everyone((3, 2))
    backwards["forward"][1, 0] = -1
    obs, rewards, terminated, truncated, info = until_ended(batch.step, backwards)
    assert (terminated.tolist(), truncated.any(), rewards[1].tolist()) == ([False, True, False], False, [-1, 1])
    assert (info["ended"].tolist(), info["winner"].tolist(), info["reward_terms"]["loss"][1, 0]) == ([1], [1], 1)
    assert info["final_obs"][0, 0, HEIGHT] < -2
    assert obs[1, 0, HEIGHT] == obs[1, 0, TIME] == 0


def test_a_draw_ends_a_game_and_a_cut_off_truncates_it():
    for max_ticks, ticks in ((None, 2400), (30, 30)):
        batch = knockback.Batch("sumo", 1, seed=0, max_ticks=max_ticks, rewards={"draw": -0.5})
        batch.reset()
        _, rewards, terminated, truncated, info = until_ended(batch.step, everyone((1, 2)))
        assert info["final_obs"][0, 0, TIME] * 2400 == pytest.approx(ticks)
        assert (terminated[0], truncated[0], rewards[0, 0]) == (
            (True, False, -0.5) if max_ticks is None else (False, True, 0)
        )


@pytest.mark.parametrize("obs", ["state", "pixels"])
def test_arrays_that_the_caller_keeps_are_never_written_again(obs):
    batch, rng = knockback.Batch("sumo", 4, seed=0, obs=obs, max_ticks=3), np.random.default_rng(0)
    kept = [batch.reset()]
    copies = [kept[0].copy()]
    for _ in range(7):
        *arrays, info = batch.step(sampled(batch, rng))
        kept += [*arrays, *info.values()]
        copies += [array.copy() for array in kept[len(copies) :]]
    batch.reset()
    batch.restart(np.array([1]))
    assert all(np.array_equal(a, b) for a, b in zip(kept, copies, strict=True))


def test_the_vector_environment_returns_no_filler_step_by_default():
    env = knockback.make_vec("sumo", num_envs=2, opponent="idle")
    env.reset(seed=0)
    obs, rewards, _, _, info = until_ended(env.step, everyone(2, forward=-1))
    assert env.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    assert (rewards[0], obs[0, TIME], info["final_info"]["result"][0]) == (-1, 0, "loss")
    assert info["final_obs"][0][HEIGHT] < -2
    assert env.step(everyone(2))[0][0, TIME] > 0


def test_next_step_resets_work_with_gymnasiums_wrappers():
    env = gymnasium.make_vec("knockback/Sumo-v0", num_envs=2, opponent="idle", autoreset_mode="NextStep")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    env.reset(seed=0)
    obs, _, terminated, _, info = until_ended(env.step, everyone(2, forward=-1))
    assert (obs[0, HEIGHT] < -2, terminated.all(), info["episode"]["r"][0]) == (True, True, -1)
    obs, rewards, terminated, *_ = env.step(everyone(2, forward=-1))
    assert (obs[0, TIME], rewards[0], terminated.any()) == (0, 0, False)


def test_pettingzoo_games_repeat_to_their_end_with_the_same_seed():
    def play(seed):
        env, seen = knockback.parallel_env("sumo", jitter=30, obs="pixels"), []
        env.reset(seed=seed)
        for index, agent in enumerate(env.agents):
            env.action_space(agent).seed(index)
        while env.agents:
            obs, *_, info = env.step({agent: env.action_space(agent).sample() for agent in env.agents})
            seen.append(obs["player_0"])
        return np.array(seen), sorted(result["result"] for result in info.values())

    frames, results = play(0)
    assert len(frames) > 10
    assert results == ["loss", "win"]
    assert np.array_equal(frames, play(0)[0])
    assert not np.array_equal(frames[0], play(1)[0][0])


def test_discrete_actions_are_the_same_controls():
    plain, discrete = (gymnasium.make("knockback/Sumo-v0", actions=kind) for kind in ("dict", "discrete"))
    plain.reset(seed=0), discrete.reset(seed=0)
    assert discrete.action_space.nvec.tolist() == [3, 3, 2, 2, 2, 11, 7]
    expected = plain.step(STILL | {"forward": 1, "left": -1, "jump": 1, "yaw": 7.0, "pitch": -1.0})[0]
    assert np.array_equal(discrete.step(np.array([2, 0, 0, 0, 1, 8, 2]))[0], expected)


def test_a_policy_can_be_the_opponent_whatever_it_observes():
    class Retreats:
        obs, firsts = "pixels", 0

        def act(self, observations, first):
            assert observations.shape == (2, 84, 84, 1)
            self.firsts += first.sum()
            return everyone(2, forward=-1)

    env = knockback.make_vec("sumo", 2, opponent=(policy := Retreats()))
    env.reset(seed=0)
    assert until_ended(env.step, everyone(2))[1].tolist() == [1, 1]
    env.step(everyone(2))
    assert policy.firsts == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"yaw": float("nan")}, "yaw is nan, but must be a finite number"),
        ({"pitch": float("inf")}, "pitch is inf"),
        ({"forward": 2}, "forward is 2, but must be one of -1, 0, 1"),
        ({"jump": 0.5}, "jump is 0.5"),
        ({"click": "yes"}, "click must be numbers"),
        ({"left": [1, 1]}, r"left has shape \(2,\)"),
        ({"foward": 1}, "Did you mean 'forward'"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(change, message):
    env, twin = (gymnasium.make("knockback/Sumo-v0", disable_env_checker=True) for _ in range(2))
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(UserError, match=message):
        env.step(STILL | change)
    assert np.array_equal(env.step(STILL)[0], twin.step(STILL)[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "summo"}, "Did you mean 'sumo'"),
        ({"obs": "pixel"}, "Did you mean 'pixels'"),
        ({"pign": 5}, "Did you mean 'ping'"),
        ({"maps": "medow"}, "Did you mean 'meadow'"),
        ({"ping": -1}, "ping must be a finite number from 0"),
        ({"ping": (1, 2, 3)}, "one for each seat"),
        ({"num_games": 0}, "from 1 to"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"size": 100_000}, "size must be"),
        ({"rewards": {"wins": 1}}, "Did you mean 'win'"),
        ({"knockback": {"horizontal": float("nan")}}, "horizontal must be a finite"),
        ({"kit": {"arrows": 1}}, "sumo has no kit"),
        ({"game": "classic", "kit": {"hotbar": ["iron_swrod"]}}, "Did you mean 'iron_sword'"),
        ({"game": "classic", "kit": {"arrows": 999}}, "arrows"),
    ],
)
def test_a_wrong_option_says_what_would_be_right(arguments, message):
    with pytest.raises(UserError, match=message):
        knockback.Batch(**{"game": "sumo", **arguments})


def _step_once(batch):
    assert batch.step(everyone((1024, 2))).obs[0, 0, TIME] > 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_batch_works_after_a_fork():
    batch = knockback.Batch("sumo", 1024, threads=2)
    batch.reset()
    _step_once(batch)
    child = multiprocessing.get_context("fork").Process(target=_step_once, args=(batch,), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_scripted_opponents_need_no_pytorch():
    code = "import sys, knockback; knockback.make_vec('sumo', 2, opponent='expert').reset(); "
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_stable_baselines_learns():
    import stable_baselines

    before, after = stable_baselines.main(60_000)
    assert after > before + 0.3


def test_restart_takes_a_mask_or_indices():
    batch = knockback.Batch("sumo", 4, seed=0, autoreset=False)
    batch.reset()
    batch.step(everyone((4, 2)))
    batch.restart(np.array([False, False, True, False]))
    batch.restart([3])
    assert batch.simulation.tables.duels["tick"].tolist() == [1, 1, 0, 0]


def test_every_click_counts_as_an_attack_even_after_a_miss():
    batch = knockback.Batch("sumo", 1, ping=0)
    batch.reset()
    assert sum(batch.step(everyone((1, 2), click=1)).info["reward_terms"]["attack"][0, 0] for _ in range(30)) == 30
