import dataclasses
import itertools

import numpy as np
import pytest
from mission_files import SHARED, Game, agent, block, mission, needs_real, partner

from knockback.envs.missions.simulation import MissionSimulation, shaped
from knockback.missions.commands import code_of
from knockback.missions.loader import load_mission
from knockback.missions.mission import Creature, Trigger

STONE = '<InventoryBlock slot="0" type="stone" quantity="2"/>'
SWORD = '<InventoryBlock slot="0" type="diamond_sword"/>'
DEATH = '<RewardForMissionEnd rewardForDeath="-1" rewardForDeathDistribution="A:1 B:1"/>'


def entity(kind, x, z):
    return f'<DrawEntity type="{kind}" x="{x}" y="4" z="{z}"/>'


@pytest.mark.parametrize(
    ("commands", "feet"),
    [
        (["move 1"], (0.5, 4, 1.5)),
        (["move -0.3"], (0.5, 4, -0.5)),
        (["strafe 1"], (-0.5, 4, 0.5)),
        (["turn 1", "move 1"], (-0.5, 4, 0.5)),
        (["turn -1", "movenorth 1"], (0.5, 4, -0.5)),
        (["moveeast 1"], (0.5, 4, 0.5)),  # into the stone
        (["jumpeast 1", "turn 0"], (1.5, 5, 0.5)),
        (["movewest 1", "jumpwest 1", "turn 0"], (-0.5, 4, 0.5)),  # at the fence
        (["jump 1", "turn 0"], (0.5, 4, 0.5)),
    ],
)
def test_moves(tmp_path, commands, feet):
    game = Game(tmp_path, mission(draw=block("stone", 1, 4, 0) + block("fence", -2, 4, 0)))
    assert game.do(*commands) == [pytest.approx(-0.02 * len(commands))]
    assert game.feet() == feet


def test_a_dropped_command_is_free_and_keeps_the_turn(tmp_path):
    denied = "<ModifierList><command>attack</command></ModifierList>"
    game = Game(tmp_path, mission(agent(modifiers=denied, turn=5), partner()))
    assert [game.info[name]["on_turn"] for name in "AB"] == [False, True]
    assert game.do("move 1") == [0, -0.02] and game.feet(0) == (0.5, 4, 0.5)
    assert game.do("move 0", "attack") == [0, 0] and game.info["A"] == {"on_turn": True, "accepted": False}
    assert game.do("turn 0") == [-0.02, 0] and game.info["B"]["on_turn"]
    assert "attack" not in game.env.commands["A"] and "attack" in game.env.commands["B"]


def test_the_first_mover_reaches_its_quota_first_and_is_paid_for_the_ending(tmp_path):
    prize = '<RewardForMissionEnd><Reward description="SPENT" reward="3"/></RewardForMissionEnd>'
    game = Game(tmp_path, mission(agent(), partner(handlers=prize)))
    assert game.do(*["turn 0"] * 99) == [-1.0, 3 - 0.98]
    assert game.ended == {"A": True, "B": True} and game.info["A"]["endings"] == ["quota"]


def test_a_prize_for_an_ending_is_paid_once(tmp_path):
    prizes = '<Reward description="Malmo_Agent_Died" reward="-5"/><Reward description="late" reward="2"/>'
    rules, server = f"<RewardForMissionEnd>{prizes}</RewardForMissionEnd>", "<ServerQuitWhenAnyAgentFinishes/>"
    server += '<ServerQuitFromTimeUp description="late" timeLimitMs="250"/>'
    text = mission(agent(rules=rules), partner(rules=""), draw=block("lava", 0, 3, 1), server=server)
    assert Game(tmp_path, text).do("turn 0") == [2, 0]
    assert Game(tmp_path, text).do("move 1") == [-5, 0]


def test_agents_without_turns_act_together_and_may_end_apart(tmp_path):
    short = '<AgentQuitFromReachingCommandQuota total="1"/>'
    server = '<ServerQuitFromTimeUp timeLimitMs="750.0"/>'
    game = Game(tmp_path, mission(agent(turn=0, rules=short), partner(turn=0), server=server))
    game.do("move 1")
    assert (game.feet(0)[2], game.feet(1)[2], game.env.agents) == (1.5, 10.5, ["B"])
    game.do("move 0", "move 0")
    assert game.ended == {"B": True} and "time" in game.info["B"]["endings"]


@pytest.mark.parametrize(
    ("behaviour", "paid"), [("onceOnly", 1), ("oncePerBlock", 2), ("constant", 15), ("oncePerTimeSpan", 3)]
)
def test_touching_pays_by_its_behaviour(tmp_path, behaviour, paid):
    rule = f'<Block type="clay sand" reward="1" behaviour="{behaviour}" cooldownInMs="300"/>'
    walker = agent(rules=f"<RewardForTouchingBlockType>{rule}</RewardForTouchingBlockType>")
    game = Game(tmp_path, mission(walker, draw=block("clay", 0, 3, 1) + block("sand", 0, 3, 2)))
    assert game.do("move 1", "move 1", "move -1") == [paid]


def test_a_refused_move_touches_what_it_bumps(tmp_path):
    rule = '<AgentQuitFromTouchingBlockType><Block type="purpur_block"/></AgentQuitFromTouchingBlockType>'
    game = Game(tmp_path, mission(agent(handlers=rule), draw=block("purpur_block", 0, 4, 1)))
    game.do("turn 0")
    assert not game.ended["A"]
    game.do("move 1")
    assert game.ended["A"] and game.feet() == (0.5, 4, 0.5)


def test_items_are_picked_up_from_neighbouring_cells_if_there_is_room(tmp_path):
    rule = (
        '<RewardForCollectingItem><Item type="quartz" reward="0.25" distribution="me:1 B:2"/></RewardForCollectingItem>'
    )
    full = "".join(f'<InventoryBlock slot="{slot}" type="stone"/>' for slot in range(36))
    drop = '<DrawItem type="quartz" x="1" y="6" z="2"/>'
    game = Game(tmp_path, mission(agent(rules=rule), partner(at=(1.5, 4, 2.5), items=full, rules=""), draw=drop))
    assert game.do("turn 0", "turn 0") == [0, 0] and game.sees("item_ahead2_right-1") == 1
    assert game.do("move 1") == [0.25, 0.5] and game.sees("item_ahead1_right-1") == 0


def test_a_later_cuboid_deletes_mobs_and_items(tmp_path):
    drawing = entity("Pig", 0.5, 3.5) + '<DrawItem type="apple" x="0" y="4" z="4"/>' + entity("Cow", 0.5, 7.5)
    game = Game(tmp_path, mission(draw=drawing + '<DrawCuboid type="air" x1="1" y1="9" z1="5" x2="0" y2="4" z2="3"/>'))
    assert [game.sees(f"{what}_right0") for what in ("animal_ahead3", "item_ahead4", "animal_ahead7")] == [0, 0, 1]


@pytest.mark.parametrize(
    ("there", "placed"),
    [("", "wall_ahead2"), (block("dirt", 0, 4, 2), "wall_ahead1"), (block("dirt", 0, 4, 1), "wall_high_ahead1")],
    ids=["floor", "near side", "on top"],
)
def test_where_a_block_goes_at_pitch_45(tmp_path, there, placed):
    game = Game(tmp_path, mission(agent(items=STONE), draw=there))
    game.do("look 1", "use")
    assert game.sees(f"{placed}_right0") == 1 and game.episode["actors"][0]["slots"][0]["quantity"] == 1
    game.do("attack")
    assert game.sees(f"{placed}_right0") == 0


def test_a_body_stops_a_block_but_jumpuse_builds_underfoot(tmp_path):
    game = Game(tmp_path, mission(agent(items=STONE, pitch=90)))
    game.do("use", "turn 0")
    assert game.feet() == (0.5, 4, 0.5)
    game.do("jumpuse", "turn 0")
    assert game.feet() == (0.5, 5, 0.5)


def test_building_is_scored_painted_and_undone_by_a_reset(tmp_path):
    bounds = '<{0}><min x="{1}" y="4" z="2"/><max x="{1}" y="5" z="2"/></{0}>'
    boxes = bounds.format("GoalStructureBounds", 1) + bounds.format("PlayerStructureBounds", 0)
    decorator = f'<BuildBattleDecorator>{boxes}<BlockTypeOnCorrectPlacement type="gold_block"/></BuildBattleDecorator>'
    rule = """<RewardForStructureCopying rewardScale="2" rewardForCompletion="10">
        <AddQuitProducer/></RewardForStructureCopying>"""
    goal = block("stone", 1, 4, 2) + block("stone", 1, 5, 2)
    game = Game(
        tmp_path, mission(agent(items=STONE, pitch=45, mode="Creative", rules=rule), draw=goal, server=decorator)
    )
    first = game.obs["A"].copy()
    assert game.do("use") == [2] and game.sees("matched_ahead2_right0") == game.sees("matched_ahead2_right-1") == 1
    assert game.do("attack") == [-2] and game.sees("unmatched_ahead2_right-1") == 1
    assert game.do("strafe -1", "attack") == [0] and game.sees("wall_ahead2_right0") == 1  # the goal is protected
    assert game.do("strafe 1", "use", "move 1", "use") == [14] and game.info["A"]["endings"] == ["complete"]
    assert (game.env.reset()[0]["A"] == first).all()


def test_lava_kills_and_costs_each_agent_once(tmp_path):
    game = Game(tmp_path, mission(agent(rules=DEATH), partner(rules=DEATH), draw=block("lava", 0, 3, 1)))
    assert game.do("move 1") == [-1, -1] and game.info["B"]["endings"] == ["death"]


@pytest.mark.parametrize(("depth", "health"), [(3, 20), (5, 18)])
def test_a_fall_hurts_from_the_fourth_block(tmp_path, depth, health):
    game = Game(tmp_path, mission(agent(at=(0.5, 4 + depth, 0.5)), draw=block("stone", 0, 3 + depth, 0)))
    game.do("move 1", *["turn 0"] * 4)
    assert game.episode["actors"][0]["health"] == health


def test_a_skeleton_hits_once_a_second_and_a_sword_kills_it(tmp_path):
    game = Game(tmp_path, mission(agent(items=SWORD, pitch=30), draw=entity("Skeleton", 0.5, 1.5)))
    game.do(*["turn 0"] * 8)
    assert game.episode["actors"][0]["health"] == 16
    game.do(*["attack"] * 20)
    assert game.episode["mobs"][0]["health"] == 0 and game.episode["actors"][0]["kills"] == 1


def test_an_attack_does_nothing_to_an_animal(tmp_path):
    game = Game(tmp_path, mission(agent(items=SWORD, pitch=45), draw=entity("Pig", 0.5, 1.5)), still_mobs=True)
    game.do("attack")
    assert game.episode["mobs"][0]["health"] == 10 and game.sees("pit_ahead2_right0") == 0


def test_a_catch_needs_all_four_sides(tmp_path):
    rule = '<AgentQuitFromCatchingMob><Mob type="Pig" global="true"/></AgentQuitFromCatchingMob>'
    corner = entity("Pig", 5.5, 5.5) + block("fence", 6, 4, 5) + block("fence", 5, 4, 6)
    text = mission(agent(at=(5.5, 4, 3.5)), partner(at=(4.5, 4, 4.5), handlers=rule), draw=corner)
    game = Game(tmp_path, text, still_mobs=True)
    game.do("move 1")
    assert not game.ended["A"]
    game.do("move 1")
    assert game.info["A"]["endings"] == ["catch"]


def test_malmos_own_observations(tmp_path):
    asked = """<ObservationFromFullStats/>
        <ObservationFromGrid><Grid name="near"><min x="0" y="-1" z="0"/><max x="1" y="0" z="1"/></Grid>
        </ObservationFromGrid>
        <ObservationFromNearbyEntities><Range name="all" xrange="3" yrange="2" zrange="3"/>
        </ObservationFromNearbyEntities>"""
    drawing = block("bone_block", 1, 4, 0) + entity("Cow", 0.5, 2.5) + entity("Pig", 0.5, 3.5)
    seen = Game(tmp_path, mission(agent(handlers=asked), draw=drawing)).env.malmo_observation("A")
    assert seen["near"] == [*["grass"] * 4, "air", "bone_block", "air", "air"]
    assert [entity["name"] for entity in seen["all"]] == ["A", "Cow"]
    assert (seen["XPos"], seen["YPos"], seen["Life"], seen["Name"]) == (0.5, 4, 20, "A")


def best_returns(source, commands, goal):
    """Breadth-first search through the simulator itself, with no skeletons and still animals.

    Returns the shaped and the native return of each seat, for the first ending that `goal` accepts.
    """
    drawing = tuple(
        thing for thing in source.drawing if not (isinstance(thing, Creature) and thing.species == "Skeleton")
    )
    source = dataclasses.replace(source, drawing=drawing)
    rounds = np.array([[code_of(command) for command in pair] for pair in itertools.product(*commands)])
    paths, known = np.zeros((1, 0), int), set()
    while len(paths):
        paths = np.column_stack([paths.repeat(len(rounds), 0), np.tile(np.arange(len(rounds)), len(paths))])
        simulation = MissionSimulation([source], len(paths), 0, still_mobs=True, ticks_a_turn=1)
        simulation.restart()
        rewards = np.array([simulation.step(rounds[column]) for column in paths.T for _ in range(2)])
        episodes = simulation.episodes
        if (reached := np.flatnonzero(episodes["over"] & goal(episodes))).size:
            best = reached[shaped(rewards).sum((0, 2))[reached].argmax()]
            return shaped(rewards).sum(0)[best], rewards["native"].sum(0)[best]
        bodies = episodes["actors"]["body"]
        parts = (
            bodies["low"]["x"],
            bodies["low"]["z"],
            bodies["yaw"],
            episodes["drops"]["item"][:, :2],
            episodes["edits"]["copied"],
        )
        keys = [key.tobytes() for key in np.column_stack(parts).round(1)]
        fresh = {key: index for index, key in enumerate(keys) if key not in known and not episodes["over"][index]}
        paths, known = paths[list(fresh.values())], known | fresh.keys()
    return None


WALKING, PASSING = ("move 1", "turn 1", "turn -1"), ("turn 0",)


def by(trigger):
    return lambda episodes: episodes["endings"] >> trigger & 1 > 0


@needs_real
@pytest.mark.parametrize(("scene", "ceiling", "native"), [(1, 0.88, 0.0), (2, 0.88, 0.0), (3, 0.92, 0.04)])
def test_the_ceilings_of_build_battle(scene, ceiling, native):
    source = load_mission(SHARED / f"build-battle-{scene}.xml")
    source = dataclasses.replace(source, roles=(dataclasses.replace(source.roles[0], pitch=45), source.roles[1]))
    returns = best_returns(source, [(*WALKING, "move -1", "use"), PASSING], by(Trigger.COMPLETE))
    assert (returns[0][0], returns[1][0]) == pytest.approx((ceiling, native), abs=1e-5)


@needs_real
@pytest.mark.parametrize(
    ("scene", "ceiling", "native", "exit_only"), [(1, 1.64, 0.39, 0.94), (2, 2.7, 0.7, 0.86), (3, 1.64, 0.39, 0.9)]
)
def test_the_ceilings_of_treasure_hunt(scene, ceiling, native, exit_only):
    source = load_mission(SHARED / f"treasure-hunt-{scene}.xml")
    returns = best_returns(source, [WALKING, PASSING], lambda e: by(Trigger.TOUCH)(e) & ~e["drops"]["item"].any(1))
    assert (returns[0][0], returns[1][0]) == pytest.approx((ceiling, native), abs=1e-5)
    straight_out = best_returns(source, [WALKING, PASSING], by(Trigger.TOUCH))
    assert straight_out[0][0] % 1 == pytest.approx(exit_only, abs=1e-5)  # without what it picks up on its way


@needs_real
@pytest.mark.parametrize(("scene", "ceiling", "native"), [(1, 0.9, 0.1), (2, 0.92, 0.12), (3, 0.9, 0.1)])
def test_the_ceilings_of_leaving_the_pen(scene, ceiling, native):
    source = load_mission(SHARED / f"mob-chase-{scene}.xml")
    returns = [best_returns(source, seats, by(Trigger.TOUCH)) for seats in ([WALKING, PASSING], [PASSING, WALKING])]
    assert np.max(returns, axis=(0, 2)) == pytest.approx((ceiling, native), abs=1e-5)


@needs_real
def test_the_ceiling_of_a_catch():
    returns = best_returns(load_mission(SHARED / "mob-chase-2.xml"), [WALKING, WALKING], by(Trigger.CATCH))
    assert returns[0].min() == pytest.approx(0.86, abs=1e-5)
