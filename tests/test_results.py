import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise

import pytest

from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.evaluation.matches import play_match
from knockback.games.registry import find_game
from knockback.live.levels import Ladder
from knockback.live.records.archive import Archive
from knockback.live.records.results import Result, read_results


def result(winner="agent", player="Alex", **changes):
    settings = {"via": "serve", "game": "sumo", "map": "dojo", "agent": "expert", "seconds": 9.5}
    return Result(player=player, winner=winner, **settings | changes)


def test_results_come_back_as_they_were_given_and_names_stay_text(tmp_path):
    given = [result(player="x'); DROP TABLE results; --"), result("player", forfeit=True), result(player="ALEX")]
    with Archive(tmp_path / "results.sqlite") as archive:
        for each in given:
            archive.add(each)
        assert archive.history("alex").result() == given[1:]
    assert read_results(tmp_path / "results.sqlite") == given


def test_a_kill_loses_no_result_that_was_reported_as_stored(tmp_path):
    script = """
import os, signal, sys
from pathlib import Path
from knockback.live.records.results import *
connection = open_results(Path(sys.argv[1]))
settings = dict(via="serve", game="sumo", map="dojo", player="Alex", agent="expert", winner="agent")
for index in range(30):
    insert_result(connection, Result(seconds=index, **settings))
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "r.sqlite"], check=False).returncode == -9
    assert [each.seconds for each in read_results(tmp_path / "r.sqlite")] == list(range(30))


def test_adding_does_not_wait_for_a_database_that_another_process_holds(tmp_path):
    with Archive(tmp_path / "r.sqlite") as archive, closing(sqlite3.connect(tmp_path / "r.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        stored = archive.add(result())
        assert not stored.done()
        other.rollback()
        stored.result()
    assert len(read_results(tmp_path / "r.sqlite")) == 1


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [("PRAGMA user_version = 2", "results format 2"), ("PRAGMA application_id = 7", "not a database of Knockback")],
)
def test_another_database_is_refused_and_left_alone(tmp_path, statement, complaint):
    with Archive(path := tmp_path / "r.sqlite"):
        pass
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)
    before = path.read_bytes()
    for use in (Archive, read_results):
        with pytest.raises(UserError, match=complaint):
            use(path)
    assert path.read_bytes() == before


def test_levels_are_named_in_order_and_a_given_agent_is_the_default():
    ladder = Ladder(find_game("sumo"), "idle")
    assert ladder.names == ("rookie", "novice", "skilled", "expert", "idle", "adaptive")
    assert ladder.level(ladder.default).player == "idle"
    assert Ladder(find_game("sumo"), "skilled").level("skilled").player == find_game("sumo").styles["skilled"]
    with pytest.raises(UserError, match="Did you mean 'expert'"):
        ladder.level("export")


@pytest.mark.parametrize("skill", [0.3, 1.4, 2.7])
def test_the_adaptive_level_settles_at_the_players_strength(skill):
    ladder, history = Ladder(find_game("sumo")), [result("player", game="classic", level="adaptive")]
    for _ in range(12):
        level = ladder.level("adaptive", history)
        history.append(result("agent" if level.strength > skill else "player", level="adaptive"))
    assert abs(level.strength - skill) <= 0.25


def test_each_half_rung_beats_the_one_below():
    sumo = find_game("sumo")
    styles = [Ladder(sumo)._at(half / 2).player for half in range(7)]
    for below, above in pairwise(styles):
        assert play_match(sumo, [above], [below], 200, Options(threads=1), 0).points > 0.55
