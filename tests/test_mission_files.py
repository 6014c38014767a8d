import dataclasses
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mission_files import REAL, SHARED, agent, block, mission, needs_real, partner

from knockback import UserError
from knockback.missions.loader import load_mission
from knockback.missions.mission import Creature, Cuboid, Trigger

PLAIN = mission(agent(), partner(), draw=block("stone", 1, 4, 1) + '<DrawEntity type="Pig" x="3.5" y="4" z="3.5"/>')
WAYS_TO_SAVE = {
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "one line": lambda text: re.sub(r">\s+<", "><", text).encode(),
    "padded text": lambda text: re.sub(r">([^<>\s][^<>]*)</", r">\n\t \1 \n</", text).encode(),
    "blank first line": lambda text: f"\r\n  {text}".encode(),
    "both": lambda text: f"\n{text}".encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
}


def load(folder, data):
    (folder / "m.xml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load_mission(folder / "m.xml")


def test_a_mission_is_read(tmp_path):
    read = load(tmp_path, PLAIN)
    assert read.layers == ("bedrock", "dirt", "dirt", "grass")
    assert read.drawing == (Cuboid("stone", (1, 4, 1), (1, 4, 1)), Creature("Pig", (3.5, 4, 3.5)))
    assert [(role.name, role.position) for role in read.roles] == [("A", 1), ("B", 2)]
    assert [rule.limit for rule in read.rules if rule.trigger == Trigger.QUOTA] == [50, 50]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_any_way_of_saving_gives_the_same_mission(tmp_path, way):
    assert load(tmp_path, WAYS_TO_SAVE[way](PLAIN)) == load(tmp_path, PLAIN)


@needs_real
@pytest.mark.parametrize("name", REAL)
def test_real_missions_load_however_they_are_saved(tmp_path, name):
    text, clean = (
        (SHARED / f"{name}.xml").read_text(),
        dataclasses.replace(load_mission(SHARED / f"{name}.xml"), name="m"),
    )
    assert len(clean.roles) == 2
    for way in ("byte order mark", "CRLF", "one line"):
        assert load(tmp_path, WAYS_TO_SAVE[way](text)) == clean


BOMB = '<!DOCTYPE Mission [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;">]>\n<Mission'
CUBOID = '<DrawCuboid type="{}" x1="0" y1="0" z1="0" x2="{side}" y2="200" z2="{side}"/>'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (PLAIN[:700], "cut short"),
        ("", "cut short"),
        (PLAIN.replace("<Mission", BOMB, 1), "entities"),
        ("<html/>", "<html>"),
        (PLAIN + " " * 2**22, "larger than 4 MB"),
        (mission(draw=CUBOID.format("air", side=10**6)), "DrawCuboid"),
        (mission(draw=CUBOID.format("stone", side=400)), "limit is 256"),
        (mission(draw=CUBOID.format("stone", side=200) * 50), "cells in all"),
        (mission(draw=block("stone", 10**7, 4, 0)), "limit is 256"),
        (mission(draw='<DrawSphere x="0" y="0" z="0" radius="3" type="air"/>'), "<DrawSphere>"),
        (mission(draw=block("stone", 0, 4, 1).replace("/>", ' colour="RED"/>')), "attribute colour"),
        (mission(draw=block("stoen", 0, 4, 1)), "Did you mean 'stone'"),
        (mission(draw=block("stone", 0.5, 4, 1)), "whole number"),
        (mission(draw=block("stone", "nan", 4, 1)), "x in <DrawBlock>"),
        (mission(draw='<DrawEntity type="Ghast" x="0" y="4" z="0"/>'), "Ghast"),
        (mission(draw='<DrawEntity type="Pig" x="0" y="4" z="0"/>' * 9), "more than 8 mobs"),
        (mission(draw='<DrawItem type="elytra" x="0" y="4" z="0"/>'), "elytra"),
        (mission(server="<MazeDecorator/>"), "<MazeDecorator>"),
        (mission().replace("FlatWorldGenerator", "DefaultWorldGenerator"), "<DefaultWorldGenerator>"),
        (mission().replace("2*3", "999*3"), "at most 256 layers"),
        (mission(conditions="<AllowSpawning>true</AllowSpawning>"), "AllowSpawning"),
        (mission(agent(handlers="<ContinuousMovementCommands/>")), "<ContinuousMovementCommands>"),
        (mission(agent(handlers="<ObservationFromFullStats><Extra/></ObservationFromFullStats>")), "<Extra>"),
        (mission(agent(rules='<RewardForSendingCommand reward="1" distribution="C:1"/>')), "this mission's agents"),
        (mission(agent(handlers="<RewardForStructureCopying/>")), "BuildBattleDecorator"),
        (mission(agent(mode="Spectator")), "Survival, Creative"),
        (mission(agent(), agent()), "both agents"),
        (mission(agent(), partner(), partner(name="C")), "3 <AgentSection>"),
    ],
    ids=lambda value: value[:24] if len(value) < 30 else "file",
)
def test_what_cannot_be_played_is_refused_by_name(tmp_path, text, said):
    with pytest.raises(UserError, match=re.escape(said)) as error:
        load(tmp_path, text)
    assert "m.xml" in str(error.value)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_value_in_any_place_loads_or_is_refused(tmp_path, data):
    place = data.draw(st.sampled_from(list(re.finditer(r'(?<==")[^"]*', PLAIN))))
    value = data.draw(st.sampled_from(["", "-1", "0", "300", "-300", "1e9", "inf", "2.5", "x", "9" * 400, "*", "²"]))
    try:
        assert len(load(tmp_path, PLAIN[: place.start()] + value + PLAIN[place.end() :]).roles) == 2
    except UserError as error:
        assert len(str(error)) < 400
