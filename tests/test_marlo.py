import json

import numpy as np
import pytest
import torch
from mission_files import REAL, SHARED, agent, mission, needs_real, partner

from knockback import UserError
from knockback.cli.main import main
from knockback.envs.missions.simulation import MissionSimulation
from knockback.marlo.agent import load_hierarchy
from knockback.marlo.controller import players_by
from knockback.marlo.players import planners, play_round
from knockback.marlo.practice import side_reward
from knockback.marlo.run import resume, train
from knockback.marlo.scoring import play_episodes, score
from knockback.marlo.settings import configure
from knockback.marlo.sight import SEEN, Lens, sight_through
from knockback.marlo.tasks import TASKS, succeeded, task_of
from knockback.missions.commands import code_of
from knockback.missions.loader import load_mission
from knockback.missions.mission import Creature, Cuboid, Drop, Mission, Role, Rule, Trigger
from knockback.missions.scenes.catalogue import scenes_of


@pytest.fixture(scope="module")
def shipped():
    return load_hierarchy()


def tiny(recipe, **changes):
    """Two iterations of each stage."""
    small = {"steps": 40, "ppo": {"games": 3, "horizon": 4, "minibatch": 12, "epochs": 1}}
    stages = dict.fromkeys(configure({"recipe": recipe}).stages, small)
    return configure({"recipe": recipe, "threads": 1, "stages": stages}, changes)


@pytest.mark.parametrize(("task", "least"), [("build_battle", 0.93), ("treasure_hunt", 0.95), ("mob_chase", 0.9)])
def test_the_planner_succeeds(task, least):
    def seating(games, seed):
        return planners(task, np.random.default_rng(seed))

    assert play_episodes(task, scenes_of(task, "endless", 200), seating, 200, 0).successes.mean() >= least


def test_walking_out_pays_but_is_no_success():
    def walking(simulation, games, first):
        return np.array([code_of(command) for command in rng.choice(["move 1", "move 1", "turn 1"], len(games))])

    rng = np.random.default_rng(0)
    outcomes = play_episodes("mob_chase", scenes_of("mob_chase", "train"), lambda *_: [walking] * 2, 50, 0)
    left = np.isclose(outcomes.returns - outcomes.native_returns, 0.4)  # half of 1 in place of half of 0.2
    assert left.sum() > 10 and not outcomes.successes[left].any()


@pytest.mark.parametrize("task", TASKS)
def test_the_shipped_agent_plays_unseen_scenes_from_pixels(shipped, task, monkeypatch):
    monkeypatch.delattr(MissionSimulation, "states")
    monkeypatch.delattr("knockback.marlo.players.plan")
    figures = score("hierarchical", shipped, task, scenes_of(task, "unseen", 48), 48, 0)
    assert (
        figures["success_rate"] >= 0.7
        and figures["selector_accuracy"] == 1
        and figures["selector_frame_accuracy"] > 0.99
    )


@needs_real
def test_the_shipped_agent_plays_the_real_missions(shipped):
    missions = [load_mission(SHARED / f"{name}.xml") for name in REAL]
    assert np.mean([score("hierarchical", shipped, task_of(m), [m], 8, 0)["success_rate"] for m in missions]) >= 0.7


def test_treasure_hunt_succeeds_only_by_the_exit_that_pays():
    def success(floor):
        rules = (
            Rule(Trigger.TOUCH, 0, ("sand",), (0.5, 0.5)),
            Rule(Trigger.TOUCH, 0, ("sand", "lava"), quits=True),
        )
        drawing = Drop("quartz", (1, 4, 0)), Cuboid(floor, (0, 3, 1), (0, 3, 1))
        simulation = MissionSimulation([Mission("m", (Role("A", (0.5, 4, 0.5)),), rules, drawing, margin=1)], 1)
        simulation.restart()
        simulation.step(np.full((1, 2), code_of("move 1")))
        assert simulation.episodes["over"][0]
        return succeeded("treasure_hunt", simulation)[0]

    assert success("sand") and not success("lava")


def test_the_controller_is_not_told_the_task(shipped):
    def commands(claimed):
        simulation = MissionSimulation(scenes_of("build_battle", "train"), 5, 0)
        simulation.restart()
        players = players_by("hierarchical", shipped, claimed, 5, 0)
        return [play_round(simulation, players, np.arange(5), np.full(5, turn == 0)).tolist() for turn in range(8)]

    assert commands("mob_chase") == commands("build_battle")


def test_a_wall_hides_the_cells_behind_it_and_a_fence_does_not():
    def seen_behind(block):
        wall = Cuboid(block, (-3, 4, 2), (3, 5 - (block == "fence"), 2))
        simulation = MissionSimulation([Mission("m", (Role("A", (0.5, 4, 0.5), pitch=30),), (), (wall,), margin=9)], 1)
        simulation.restart()
        sight = sight_through(Lens(30, 4 / 3))
        seen = dict(
            zip(
                map(tuple, sight.cells.tolist()),
                sight(simulation.states(np.arange(1)))[0, :, SEEN].tolist(),
                strict=True,
            )
        )
        return [seen[0, ahead] for ahead in (1, 2, 3, 6)]

    assert seen_behind("stone") == [1, 1, 0, 0] and seen_behind("fence") == [1, 1, 1, 1]


def test_the_side_reward_wants_one_chaser_on_each_side():
    def paid(first_x, second_x):
        roles = Role("A", (first_x, 4, 0.5)), Role("B", (second_x, 4, 0.5))
        simulation = MissionSimulation([Mission("m", roles, (), (Creature("Pig", (0.5, 4, 0.5)),), margin=1)], 1)
        simulation.restart()
        return side_reward(simulation)[0].tolist()

    assert [paid(-0.5, 2.5), paid(1.5, -0.5), paid(-5.5, 1.5)] == [[True, True], [False, False], [False, True]]


def test_the_paper_recipe_keeps_to_the_paper():
    settings = configure({"recipe": "paper"})
    selector, order = settings.stages["selector"], list(settings.stages)
    assert settings.scenes == "train" and 2 * selector.ppo.games * selector.ppo.horizon == 500 == selector.steps / 3
    assert order.index("defender") < order.index("collector") and settings.stages["chasers"].rewards["side"] > 0
    assert all(post.build.sense == "frame" for post in settings.policies.values())
    assert not any("side" in stage.rewards for stage in configure().stages.values())


@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_a_stopped_run_goes_on_and_every_network_learns(tmp_path, recipe):
    def stop(stage, progress):
        if stage == "collector":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tiny(recipe), tmp_path, watcher=stop)
    halfway, stages = load_hierarchy(tmp_path), []
    whole = resume(tmp_path, lambda stage, _: stages.append(stage))
    assert stages[0] == "collector" and list(whole.card.history) == list(tiny(recipe).stages)
    assert all(row.get("first_kl", 0) < 1e-6 for rows in whole.card.history.values() for row in rows)
    assert torch.equal(whole.selector.head.linear.weight.half(), halfway.selector.head.linear.weight.half())
    start = type(whole)(whole.card).state_dict()
    assert not [name for name, weight in whole.state_dict().items() if torch.equal(weight, start[name])]
    longer = resume(tmp_path, steps=30).card.history
    assert [name.split("_")[0] for name in list(longer)[len(whole.card.history) :]].count("collector") == 1
    with pytest.raises(UserError, match="already holds a run"):
        train(tiny(recipe), tmp_path)


def test_training_on_a_users_mission_needs_it_no_more(tmp_path):
    rule = '<RewardForCatchingMob><Mob type="Pig" reward="1"/></RewardForCatchingMob>'
    source = tmp_path / "pen.xml"
    source.write_text(mission(agent(pitch=20), partner(pitch=20, handlers=rule)), encoding="utf-8")
    trained = train(tiny("fast"), tmp_path / "run", [source])
    assert trained.card.lenses == {"mob_chase": Lens(20, 1.3333)} and list(trained.policies) == ["chaser"]
    source.write_text(mission(agent(pitch=20), partner(handlers=rule)), encoding="utf-8")
    assert resume(tmp_path / "run").card.trained_on == "pen"
    with pytest.raises(UserError, match="one pitch"):
        train(tiny("fast"), tmp_path / "other", [source])
    assert not (tmp_path / "other").exists()


def test_eval_prints_json_and_writes_the_papers_tables(tmp_path, capsys):
    assert main(["marlo", "eval", "--episodes", "2", "--json", "--out", str(tmp_path / "r.html")]) == 0
    results, page = json.loads(capsys.readouterr().out), (tmp_path / "r.html").read_text("utf-8")
    assert set(results) == set(TASKS)
    assert all({"return", "success_rate", "selector_accuracy", "native_return"} <= set(f) for f in results.values())
    assert set(results["mob_chase"]["baselines"]) == {"random", "distilled", "right", "planner"}
    assert all(
        words in page
        for words in ("0.37 ± 0.86", "96.6%", "real Minecraft and other scenes", "Chasers, from state: return")
    )


def test_watch_writes_a_video(tmp_path):
    assert main(["marlo", "watch", "--size", "64", "48", "--out", str(tmp_path / "v.mp4")]) == 0
    assert (tmp_path / "v.mp4").stat().st_size > 5000


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("[stages.builder]\nstep = 5", "Did you mean 'stages.builder.steps'"),
        ("[stages.builder.rewards]\ncatsh = 1", "Did you mean 'catch'"),
        ("[policies.chaser.build]\nplanes = ['fense']", "Did you mean 'fence'"),
        ("[stages.chasers]\npolicies = ['builder']", "Choose from: chaser"),
    ],
)
def test_a_mistake_in_the_settings_is_one_line_and_leaves_no_folder(tmp_path, capsys, config, said):
    (tmp_path / "c.toml").write_text(config)
    assert main(["marlo", "train", "--config", str(tmp_path / "c.toml"), "--out", str(tmp_path / "run")]) == 2
    assert said in capsys.readouterr().err and not (tmp_path / "run").exists()
