"""Files that an earlier Knockback wrote. They never change: a new format version gets a folder of its own."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from knockback.agents.files import load_network
from knockback.cli.main import main
from knockback.envs.options import Options
from knockback.evaluation.matches import play_match
from knockback.evaluation.recordings.files import load_recording
from knockback.evaluation.recordings.replay import replay
from knockback.games.registry import find_game
from knockback.live.records.archive import Archive
from knockback.live.records.results import read_results
from knockback.maps.files import load_map
from knockback.training.folder import RunFolder


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "data/stored/1", tmp_path / "stored"))


@pytest.mark.parametrize("name", ["run/best.safetensors", "pixels.safetensors"])
def test_an_agent_keeps_its_weights_and_plays(stored, name):
    weights, written = load_network(stored / name)[0].state_dict(), safetensors.numpy.load_file(stored / name)
    for key, values in written.items():  # a layer may have gained inputs, for state fields that are newer
        assert np.array_equal(np.sort(values[values != 0]), np.sort(weights[key][weights[key] != 0].numpy()))
    assert main(["eval", "sumo", str(stored / name), "--vs", "expert", "--games", "2"]) == 0


def test_a_run_goes_on_from_its_history(stored):
    before = RunFolder(run := stored / "run").read_history()
    assert [row["iteration"] for row in before] == [1, 2, 3, 4]
    assert main(["resume", str(run), "--steps", "200"]) == 0
    after = RunFolder(run).read_history()
    assert after[:4] == before
    assert after[-1]["steps"] >= 800
    assert load_network(run / "latest.safetensors")[0].card.steps == after[-1]["steps"]


def test_a_map_keeps_its_blocks_and_can_be_played(stored):
    arena = load_map(stored / "plank.map")
    assert (arena.name, arena.origin, arena.void_y) == ("plank", (-7, 63, -2), 60)
    assert arena.spawns == (((-4.5, 64, 0.5), (5.5, 64, 0.5)),)
    assert (arena.blocks[:, 0] == 159 * 16 + 14).all()
    assert np.argwhere(arena.blocks[:, 1:]).tolist() == [[7, 0, 0]]
    assert play_match(find_game("sumo"), "expert", "idle", 4, Options(maps=stored / "plank.map"), 0).wins == 4


def test_a_bridge_recording_keeps_its_actions_and_can_be_seen(stored):
    recording = load_recording(stored / "game.npz")
    assert (recording.description.names, recording.description.winner) == (("expert", "Zoë"), 0)
    assert recording.tracks[1].actions["yaw"].tolist() == [3] * 250
    assert len(recording.edits) == 10
    frames = [each.frames(np.array([1])) for each in replay(recording, find_game("bridge"))]
    assert len({frame.tobytes() for frame in frames}) > 240


def test_results_keep_their_rows_and_take_more(stored):
    first, second = read_results(path := stored / "results.sqlite")
    assert (first.ended, first.player, first.winner, first.ping) == ("2027-01-04T12:00:00Z", "Alex", "agent", 48)
    assert (second.player, second.forfeit, second.strength, second.recording) == ("Zoë", True, 3, "game.npz")
    with Archive(path) as archive:
        archive.add(first)
    assert read_results(path) == [first, second, first]
