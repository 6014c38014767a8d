import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise

import pytest

from knockback.cli.main import main
from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.evaluation.matches import play_match
from knockback.games.registry import find_game
from knockback.live.levels import Ladder
from knockback.live.records.archive import Archive
from knockback.live.records.lifetimes import read_lifetimes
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
    assert ladder.names == ("rookie", "novice", "skilled", "expert", "champion", "idle", "adaptive")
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


@pytest.mark.parametrize(
    "data",
    [
        b"player,wins,losses\nAlex,1500,500\nZoe,1,3\nnew,0,0\n",
        b'\xef\xbb\xbfName, Wins ,Losses,Notes\r\nALEX ,"1,500",500,"a, b"\r\n,,,\r\nZoe,1.0,3\r\n\r\n',
        b"sep=;\r\nPlayer;Win rate;Notes\r\nAlex;0,75;tr\xe8s fort\r\nZoe;25,0 %\r\nnew;\r\n",
        b"username;win rate (%);wins\rAlex;75\rZoe;25\rnew;;4",
        "game\tplayer\twins\tgames\r\nSumo\tAlex\t1\u00a0500\t2.000\r\nbridge\tAlex\t1\t9\r\n\tZoe\t1\t4".encode(),
    ],
)
def test_players_records_are_read_however_a_spreadsheet_saved_them(tmp_path, data):
    (tmp_path / "players.csv").write_bytes(data)
    lifetimes = read_lifetimes(tmp_path / "players.csv")
    assert [lifetimes.win_rate("sumo", name) for name in ("alex", "Zoe", "new")] == [0.75, 0.25, None]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "needs the columns"),
        (b"Alex,3,1\n", "needs the columns"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        ("player,wins,losses".encode("utf-16"), "UTF-16"),
        (b"player,wins,losses\nAlex,3,1\nSam,-2,1\n", "line 3: wins is '-2'"),
        (b"player,wins,losses\nAlex,1,500,20\n", "line 2: it has more cells"),
        (b"player,wins,games\nAlex,3,2\n", "3 wins in 2 games"),
        (b"player,win_rate\nAlex,nan\n", "like 0.62 or 62%"),
        (b"player,win_rate\nAlex,0.5\nalex,0.6\n", "listed twice"),
    ],
)
def test_wrong_records_are_refused_with_the_cause(tmp_path, data, complaint):
    (tmp_path / "players.csv").write_bytes(data)
    with pytest.raises(UserError, match=complaint):
        read_lifetimes(tmp_path / "players.csv")


def test_the_report_counts_opponents_and_bands_and_keeps_names_as_text(tmp_path, capsys):
    games = [result()] * 5 + [result("player", "ALEX"), result("nobody", "<script>"), result("player", "Sam")]
    with Archive(tmp_path / "r.sqlite") as archive:
        for each in [*games, result(player="Kim", forfeit=True), result(agent="$x^$", game="classic")]:
            archive.add(each)
    (tmp_path / "players.csv").write_text("player,wins,losses\nalex,3,7\nsam,9,0\nkim,35,65\nabsent,1,1\n")
    words = ["results", str(tmp_path / "r.sqlite"), "--players", str(tmp_path / "players.csv"), "--json"]
    assert main(words) == 0
    classic, sumo = json.loads(capsys.readouterr().out)["standings"]
    assert (classic["games"], sumo["games"], sumo["wins"], sumo["draws"], sumo["opponents"]) == (1, 9, 6, 1, 4)
    assert sumo["win_rate_95"] == pytest.approx((0.3542, 0.8794), abs=1e-4)
    assert (sumo["win_rate_without_forfeits"], sumo["opponents_with_better_records"]) == (5 / 8, 1)
    assert [(band["from"], band["opponents"], band["win_rate"]) for band in sumo["bands"]] == [
        (0.3, 2, 6 / 7),
        (0.9, 1, 0.0),
    ]
    page = (tmp_path / "results.html").read_text()
    assert page.count("<img") == 4
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert main([*words, "--game", "bridge"]) == main([*words, "--out", str(tmp_path / "results.html")]) == 2
