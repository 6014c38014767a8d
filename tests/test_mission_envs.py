import numpy as np
import pytest
from mission_files import REAL, SHARED, Game, agent, mission, needs_real
from pettingzoo.test import parallel_api_test

import knockback
from knockback.missions.mission import Creature, Drop
from knockback.missions.scenes.catalogue import BUILDERS, is_kept_back, scenes_of

TASKS = ("mob_chase", "build_battle", "treasure_hunt")


def trajectory(batch, steps=120, games=slice(None)):
    actions = np.random.default_rng(1).integers(len(batch.commands), size=(steps, 64, 2))[:, : batch.num_games]
    taken = [batch.step(action) for action in actions]
    return np.array([np.concatenate([step.obs[games].ravel(), step.rewards[games].ravel()]) for step in taken])


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("obs", ["state", "pixels"])
def test_tasks_pass_pettingzoos_checks(task, obs):
    env = knockback.parallel_env(task, obs=obs, render_mode="rgb_array")
    parallel_api_test(env, num_cycles=150)
    observations, _ = env.reset(seed=0)
    assert all(env.observation_space(name).contains(seen) for name, seen in observations.items())
    assert env.render().shape == (480, 640, 3)


@needs_real
@pytest.mark.parametrize("name", REAL)
def test_real_missions_play_to_an_end(name):
    env, rng = knockback.mission_env(SHARED / f"{name}.xml"), np.random.default_rng(0)
    frames = env.reset(seed=0)[0]
    assert all(frame.shape == (84, 84, 3) and frame.std() > 10 for frame in frames.values())
    while env.agents:
        _, _, ended, cut_off, _ = env.step({agent: rng.integers(env.action_space(agent).n) for agent in env.agents})
    assert all(ended.values()) and not any(cut_off.values())


@pytest.mark.parametrize("task", TASKS)
def test_a_game_depends_only_on_the_seed_and_its_index(task):
    small, large = (
        knockback.Batch(task, games, seed=0, obs="state", scenes="endless", num_scenes=8) for games in (2, 64)
    )
    small.reset(), large.reset()
    first = trajectory(small)
    assert (first == trajectory(large, games=slice(2))).all()
    small.reset(seed=1)
    assert (first != trajectory(small)).any()
    small.reset(seed=0)
    assert (first == trajectory(small)).all()


def test_an_ended_episode_leaves_its_last_observation_and_starts_again():
    batch = knockback.Batch("build_battle", 3, seed=0, obs="state", max_steps=2, rewards="shaped")
    batch.reset()
    turn, commands = (
        np.full((3, 2), batch.commands.index("turn 1")),
        knockback.state_fields("build_battle").index("commands"),
    )
    assert batch.step(turn).info["on_turn"].tolist() == [[False, True]] * 3
    step = batch.step(turn)
    assert step.truncated.all() and not step.terminated.any() and step.rewards[0].tolist() == pytest.approx([0, -0.02])
    assert (step.info["final_obs"][..., commands] > 0).all() and (step.obs[..., commands] == 0).all()


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (lambda: knockback.Batch("mob_chase", ping=5), "Unknown option"),
        (lambda: knockback.Batch("mob_chase", commands=["fly 1"]), "Unknown command"),
        (lambda: knockback.Batch("mob_chase", scenes="tset"), "Did you mean 'test'"),
        (lambda: knockback.Batch("mob_chase").step(np.zeros((1, 2), int)), "reset"),
        (lambda: knockback.Batch("mob_chase").step(np.full((1, 2), -1)), "from 0 to 9"),
        (lambda: knockback.make_vec("mob_chase"), "take turns"),
        (lambda: knockback.mission_env("absent.xml"), "no mission file"),
    ],
)
def test_mistakes_are_named(mistake, said):
    with pytest.raises(knockback.UserError, match=said):
        mistake()


def test_digging_through_the_floor_of_our_own_room_ends_the_episode():
    env = knockback.parallel_env("build_battle", obs="state")
    env.reset(seed=0)
    for turn in range(30):
        if env.agents:
            info = env.step(dict.fromkeys(env.agents, "look 1" if turn < 4 else "attack"))[4]
    assert info["Agent0"]["endings"] == ["death"]


def frame(folder, **parts):
    return Game(folder, mission(**parts), obs="pixels").obs["A"].astype(float)


def test_night_is_dark_and_rain_streaks_the_view(tmp_path):
    noon, night = (frame(tmp_path, conditions=f"<Time><StartTime>{time}</StartTime></Time>") for time in (6000, 18000))
    rain = frame(tmp_path, conditions="<Time><StartTime>6000</StartTime></Time><Weather>rain</Weather>")
    assert night.mean() < 0.4 * noon.mean() and rain.mean() < 0.9 * noon.mean()
    assert (rain[50:, :, 2] > noon[50:, :, 2] + 20).sum() > 30


def test_every_mob_and_item_shows_and_looks_its_own(tmp_path):
    things = [f'<DrawEntity type="{kind}" x="0.5" y="4" z="4.5"/>' for kind in ("Pig", "Cow", "Chicken", "Skeleton")]
    things += [f'<DrawItem type="{kind}" x="0" y="4" z="4"/>' for kind in ("emerald", "iron_helmet", "clay")]
    frames = [frame(tmp_path, draw=thing) for thing in ("", *things)]
    assert all((a != b).any(2).sum() >= 9 for index, a in enumerate(frames) for b in frames[:index])


def test_want_depth_adds_a_channel_that_grows_with_distance(tmp_path):
    video = '<VideoProducer want_depth="true"><Width>320</Width><Height>240</Height></VideoProducer>'
    depth = Game(tmp_path, mission(agent(handlers=video)), obs="pixels").obs["A"][:, 42, 3].astype(int)
    assert depth[0] == 255 and depth[-1] == round(16 * 1.62 / 0.692) and (np.diff(depth) <= 0).all()


@pytest.mark.parametrize("task", BUILDERS)
def test_training_never_draws_a_scene_that_is_kept_back(task):
    assert [len(scenes_of(task, which)) for which in ("train", "test")] == [5, 2]
    assert not any(map(is_kept_back, scenes_of(task, "endless", 50) + scenes_of(task, "train")))
    assert all(map(is_kept_back, scenes_of(task, "unseen", 10) + scenes_of(task, "test")))


def test_scenes_keep_to_the_competitions_ranges():
    def counts(task, wanted):
        return {sum(map(wanted, scene.drawing)) for scene in scenes_of(task, "endless", 100)}

    assert counts("mob_chase", lambda thing: isinstance(thing, Creature)) == {1, 2}
    assert counts("treasure_hunt", lambda thing: isinstance(thing, Creature)) == {0, 1}
    assert counts("treasure_hunt", lambda thing: isinstance(thing, Drop)) == {1, 2}
    for task, missing in (("build_battle", {1}), ("build_battle_4", {1, 2, 3, 4})):
        scenes = scenes_of(task, "endless", 100)
        assert {np.prod(scene.structure.size) - (len(scene.drawing) - 3) for scene in scenes} == missing
        assert {side for scene in scenes for side in scene.structure.size} == {1, 2, 3}
