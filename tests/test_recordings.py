import json
import zipfile

import imageio_ffmpeg
import numpy as np
import pytest

from knockback.cli.main import main
from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.evaluation.matches import Match
from knockback.evaluation.recordings.files import load_recording, save_recording
from knockback.evaluation.recordings.replay import replay
from knockback.evaluation.recordings.tape import Tape
from knockback.games.registry import find_game
from knockback.live.records.archive import Archive
from knockback.live.records.results import Result, read_results

PICTURE = {"size": (96, 54), "colour": True}


class Builder:
    """Turns on the spot, and places blocks, digs and shoots by turns."""

    obs, tick = "state", 0

    def act(self, observations, first):
        self.tick += 1
        slot, click = ((3, 2), (2, 1), (1, 2), (1, 0), (5, 2))[self.tick // 25 % 5]
        action = {"forward": 0, "left": 0, "sprint": 0, "jump": 0, "yaw": 3, "pitch": 2 * (self.tick < 20)}
        return {name: np.full(len(first), value) for name, value in (action | {"slot": slot, "click": click}).items()}


def recorded(path, name, ticks, seats=(0, 1), **options):
    """Play and record the second of two tables. Gives each tick's frames."""
    game = find_game(name)
    options = Options(maps=list(game.maps)[:2], max_ticks=ticks, ping=120, **options)
    match = Match(game, ("expert", Builder() if game.kit else "skilled"), 2, options, 3)
    tape, rows = Tape(match.simulation, 1, ("a", "b"), seats), 2 + np.array(seats)
    frames = [match.simulation.frames(rows, **PICTURE)]
    for _, ended in match.ticks():
        tape.add()
        frames.append(match.simulation.frames(rows, **PICTURE))
        if 1 in ended:
            break
    save_recording(path, tape.finish(None))
    return frames


def rewritten(path, change):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    change(arrays, header)
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@pytest.mark.parametrize(
    ("name", "seats", "options"),
    [("sumo", (1,), {}), ("bridge", (0, 1), {"kit": {"armour": "diamond", "goal_guard": 0}})],
)
def test_a_recording_shows_every_frame_as_it_was_seen(tmp_path, name, seats, options):
    frames = recorded(tmp_path / "game.npz", name, 250, seats, **options)
    recording = load_recording(tmp_path / "game.npz")
    assert len(recording.edits) > 3 or name == "sumo"
    assert tuple(recording.tracks) == seats
    for frame, simulation in zip(frames, replay(recording, find_game(name)), strict=True):
        assert np.array_equal(simulation.frames(np.array(seats), **PICTURE), frame)


def test_bridge_is_drawn_safely_whatever_values_and_fields_a_recording_has(tmp_path):
    recorded(path := tmp_path / "game.npz", "bridge", 100)
    chance = np.random.default_rng(0)

    def spoil(arrays, header):
        for name in [name for name in arrays if name.startswith("seat0/sightings")]:
            arrays[name] = chance.choice([np.nan, np.inf, -1e30, -3, 0, 1, 5, 70, 3e9], arrays[name].shape)
        arrays["seat1/sightings/from_the_future"] = arrays.pop("seat1/sightings/swing")
        arrays["edits"] = np.array([[5, 2**31 - 1, -(2**31), 0, 16]], np.int32)
        header["description"]["item_names"][3] = "trident"
        header["description"]["kit"]["elytra"] = True

    rewritten(path, spoil)
    shown = [each.frames(np.arange(2), **PICTURE) for each in replay(load_recording(path), find_game("bridge"))]
    assert len(shown) == 101
    assert shown[-1][1].std() > 10


def test_eval_records_states_with_the_actions_that_followed_them(tmp_path, capsys):
    words = ["eval", "sumo", "expert", "--vs", "idle", "--games", "3", "--json"]
    assert main(words) == main([*words, "--record", str(tmp_path)]) == main([*words, "--record", str(tmp_path)]) == 0
    assert len(set(capsys.readouterr().out.splitlines())) == 1
    recordings = [load_recording(path) for path in tmp_path.iterdir()]
    assert len(recordings) == 6
    assert {each.description.winner for each in recordings} == {0, 1}
    for recording in recordings:
        seat = recording.description.names.index("expert")
        states, actions, _ = recording.tracks[seat]
        assert recording.description.winner == seat
        assert tuple(states) == find_game("sumo").state_fields
        assert np.diff(states["pitch"]) * 90 == pytest.approx(actions["pitch"], abs=1e-3)
        assert actions["click"].any()
        assert not recording.tracks[1 - seat].actions["click"].any()


def test_a_live_game_is_filmed_from_its_result(tmp_path):
    match = Match(find_game("sumo"), ("expert", "idle"), 1, Options(max_ticks=10), 0)
    tape = Tape(match.simulation, 0, ("../../evil", "expert"), seats=(1,))
    for _ in match.ticks():
        tape.add()
    with Archive(tmp_path / "r.sqlite", tmp_path / "games") as archive:
        archive.add(
            Result(via="join", game="sumo", map="", player="../../evil", agent="", winner="agent", seconds=1), tape
        )
    (result,) = read_results(tmp_path / "r.sqlite")
    assert main(["results", "film", result.recording, "--size", "64", "48"]) == 0
    (video,) = (tmp_path / "games").glob("*.mp4")
    details, *frames = imageio_ffmpeg.read_frames(str(video))
    assert (details["size"], len(frames)) == ((64, 48), 10 + 20)
    assert main(["results", "film", result.recording, "--out", str(video)]) == 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda arrays, header: header.update(version=2), "recording format 2"),
        (lambda arrays, header: arrays.update(blocks=np.array([print], object)), "damaged"),
        (lambda arrays, header: arrays.update(blocks=np.full((2, 2, 2), 60000)), "block states"),
        (lambda arrays, header: arrays.update(edits=np.full((1, 5), -1, np.int32)), "changed blocks"),
        (lambda arrays, header: arrays.pop("seat0/actions/yaw"), "damaged"),
        (lambda arrays, header: header["description"].update(ticks=9), "9 ticks"),
        (lambda arrays, header: header["description"].update(game="os:system"), "never causes an import"),
    ],
)
def test_a_wrong_recording_is_refused(tmp_path, capsys, change, complaint):
    recorded(path := tmp_path / "game.npz", "sumo", 2)
    rewritten(path, change)
    assert main(["results", "film", str(path)]) == 2
    assert complaint in capsys.readouterr().err


def test_a_cut_or_foreign_file_is_refused(tmp_path):
    recorded(path := tmp_path / "game.npz", "sumo", 2)
    path.write_bytes(path.read_bytes()[:-40])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("header.npy", "text")
    for wrong in (path, tmp_path / "other.zip"):
        with pytest.raises(UserError, match="not a Knockback recording"):
            load_recording(wrong)
