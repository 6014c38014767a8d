import json
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import pytest
from PIL import Image

from knockback.cli.main import COMMANDS, main

TRACES = Path(__file__).parent / "data/movement.jsonl"
SMALL = "--steps 500 --ppo.games 8 --trials.games 2 --trials.rated-games 0 --trials.ticks 10 --threads 1"
POLICY = """
import numpy as np

class Backwards:
    obs = "state"
    def __init__(self, game):
        print("hello from", game)
    def act(self, observations, first):
        still = dict.fromkeys("left click sprint jump yaw pitch".split(), np.zeros(len(first)))
        return still | {"forward": -np.ones(len(first))}
"""


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(line, code=0):
        try:
            found = main(line.split())
        except SystemExit as stop:
            found = stop.code
        out, err = capsys.readouterr()
        assert found == code, err
        return (
            out
            if code in (0, 1)
            else err.replace("knockback: compiling for this machine; later starts use the cache.\n", "")
        )

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    assert f"knockback {command}" in cli(f"{command} --help")


def test_the_list_of_commands_imports_neither_numba_nor_pytorch():
    code = "import sys; from knockback.cli.main import main; main(['--help']); "
    code += "sys.exit(bool({'numba', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("trian sumo", "Did you mean 'train'"),
        ("train", "Name the game"),
        ("train sumo --recipe theis", "Did you mean 'thesis'"),
        ("train sumo --minuts 3", "--minutes"),
        ("train sumo --minutes -3", "minutes"),
        ("train sumo --steps many", "--steps"),
        ("train sumo --ppo.clip 7", "ppo.clip"),
        ("train sumo --ppo.learning-rate 1@5,2@3", "not a schedule"),
        ("train sumo --config none.toml", "none.toml"),
        ("train sumo --init nowhere", "no agent file"),
        ("resume nowhere", "not a run folder"),
        ("eval sumo expret", "Did you mean 'expert'"),
        ("eval sumo expert --ping fast", "milliseconds"),
        ("eval sumo expert --games 0", "from 1 to"),
        ("eval sumo expert --map moon", "meadow"),
        ("eval sumo absent:Policy", "Cannot load"),
        ("watch sumo expert --out a.avi", ".mp4 or .gif"),
        ("rank sumo expert", "two or more"),
        ("verify none.jsonl", "none.jsonl"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(cli, line, advice):
    message = cli(line, 2)
    assert advice in message
    assert message.count("\n") == 1
    assert not list(Path().glob("runs/*"))


def test_eval_prints_one_json_object_even_if_a_policy_prints(cli):
    Path("mine.py").write_text(POLICY)
    result = json.loads(
        cli("eval sumo idle --vs mine:Backwards --games 10 --ping 20,80 --map dojo --map nether --json")
    )
    assert (result["games"], result["wins"], result["draws"], result["losses"], result["win_rate"]) == (10, 10, 0, 0, 1)
    assert result["win_rate_95"] == pytest.approx([0.7225, 1], abs=1e-4)
    assert result["stats"]["clicks_a_second"] == 0


def test_flags_come_over_a_config_file_as_windows_saves_it(cli):
    Path("my.toml").write_bytes(
        '\ufeffseed = 4\r\nping = 80\r\nmap = "dojo"\r\n[ppo]\r\nepochs = 3\r\nclip = 0.3\r\n'.encode()
    )
    cli(f"train sumo --config my.toml --ppo.epochs 1 --rewards.hit-given 1@0,0@9 {SMALL}")
    settings = json.loads(Path("runs/sumo/run.json").read_text())["settings"]
    assert (settings["seed"], settings["ping"], settings["map"], settings["minutes"]) == (4, [80], ["dojo"], None)
    assert (settings["ppo"]["epochs"], settings["ppo"]["clip"], settings["rewards"]["hit_given"]) == (1, 0.3, "1@0,0@9")
    assert "runs/sumo-2" in cli(f"train sumo {SMALL}")
    assert "1,056 steps" in cli("resume runs/sumo --steps 1")


@pytest.mark.parametrize(
    ("text", "advice"),
    [("epochs = 3", "ppo.epochs"), ("[ppo]\nepoch = 3", "'ppo.epochs'"), ("seed = 'x'", "seed"), ("seed =", "line 1")],
)
def test_a_wrong_config_file_names_the_cause(cli, text, advice):
    Path("my.toml").write_text(text + "\n")
    assert advice in cli("train sumo --config my.toml", 2)


def test_watch_writes_videos_and_overwrites_none_unasked(cli):
    assert "expert won" in cli("watch sumo expert --vs idle --out a.mp4 --size 160 120")
    frames = imageio_ffmpeg.read_frames("a.mp4")
    assert next(frames)["size"] == (320, 120)
    assert len(list(frames)) > 40
    assert "--overwrite" in cli("watch sumo expert --out a.mp4", 2)
    cli("watch sumo expert --vs idle --out clips/a.gif --size 80 60")
    with Image.open("clips/a.gif") as clip:
        assert clip.n_frames > 30


def test_rank_orders_the_bots(cli):
    result = json.loads(cli("rank sumo novice expert idle skilled --games 40 --json"))
    assert list(result["ratings"]) == ["expert", "skilled", "novice", "idle"]
    assert "skilled" in Path(result["report"]).read_text()


def test_verify_passes_true_traces_however_saved_and_fails_false_ones(cli):
    lines = TRACES.read_text().splitlines()[:3]
    Path("t.jsonl").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    assert "Passed: 3 scenarios" in cli("verify t.jsonl")
    scenario = json.loads(lines[0])
    scenario["ticks"][4]["pos"][0] += 0.001
    Path("t.jsonl").write_text(json.dumps(scenario))
    assert "worst error 0.001" in cli("verify t.jsonl", 1)
    Path("t.jsonl").write_text(lines[0] + "\n" + lines[1][:99])
    assert "line 2" in cli("verify t.jsonl", 2)
    scenario["blocks"][0]["to"] = [10**6] * 3
    Path("t.jsonl").write_text(json.dumps(scenario))
    assert "the limit" in cli("verify t.jsonl", 2)


def test_the_demo_writes_scores_a_video_and_a_report(cli):
    assert "expert" in cli("demo --minutes 0.005")
    assert Path("runs/demo/match.mp4").stat().st_size > 10_000
    assert "match.mp4" in Path("runs/demo/report.html").read_text()


def test_bench_times_us_and_the_peers(cli):
    result = json.loads(cli("bench --only pixels training --seconds 0 --json"))
    assert result["pixels_batch"]["peer_speed"] > 0 < result["training_float32"]["ratio"]


def test_the_benchmark_replays_the_games_that_it_recorded():
    import knockback
    from knockback.bench.environments import SEED, Workload
    from knockback.games.registry import find_game

    live, replay = knockback.Batch("sumo", 8, seed=SEED, opponent="expert"), knockback.Batch("sumo", 8, seed=SEED)
    live.reset(), replay.reset()
    for actions in Workload(find_game("sumo"), 8).actions:
        both, own = replay.step(actions), live.step({name: values[:, 0] for name, values in actions.items()})
        assert (both.obs[:, 0] == own.obs).all()


def test_spleef_trains_resumes_is_rated_and_is_filmed(cli):
    cli(f"train spleef:GAME {SMALL}")
    assert "--game spleef:GAME" in cli("resume runs/spleef --steps 1", 2)
    cli("resume runs/spleef --steps 1 --game spleef:GAME")
    assert next(iter(json.loads(cli("rank spleef:GAME runs/spleef expert --games 8 --json"))["ratings"])) == "expert"
    assert "won" in cli("watch spleef:GAME expert --vs runs/spleef --size 80 60")
    assert "plays spleef, not sumo" in cli("eval sumo runs/spleef", 2)


def test_classic_kits_have_flags(cli):
    result = json.loads(cli("eval classic expert --vs idle --games 2 --kit.arrows 0 --map seed-77 --json"))
    assert (result["wins"], result["stats"]["shot_a_game"]) == (2, 0)


def test_a_mistake_in_a_policy_points_at_its_line(cli):
    Path("faulty.py").write_text(POLICY.replace("np.ones(len(first))", "observations[99999]") + "class Bare: pass\n")
    assert "faulty.py, line 10: IndexError" in cli("eval sumo faulty:Backwards", 2)
    assert "takes the game's name" in cli("eval sumo faulty:Bare", 2)
