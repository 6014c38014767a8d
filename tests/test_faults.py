"""What goes wrong round a program: disks, permissions, kills, damage, forks and odd names."""

import multiprocessing
import os
import resource
import runpy
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import numba
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import knockback
from knockback import UserError
from knockback.cli.main import main
from knockback.tables import read_table
from knockback.training.folder import RunFolder
from knockback.training.run import resume

SMALL = {
    "steps": 1000,
    "threads": 1,
    "ppo": {"games": 8},
    "trials": {"games": 2, "rated_games": 0, "ticks": 10},
}
ODD_NAME = "Zoë's runs [1] #2 %d"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return knockback.train("sumo", tmp_path_factory.mktemp("faults") / ODD_NAME, **SMALL)


@pytest.fixture
def run(finished, tmp_path):
    return RunFolder(shutil.copytree(finished, tmp_path / ODD_NAME))


@contextmanager
def no_room_past(size):
    """Stands in for a full disk, in this process and its children."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def iterations_of(run):
    return [row["iteration"] for row in run.read_history()]


def test_a_full_disk_names_the_file_and_the_run_goes_on_later(run):
    before, done = run.checkpoint.read_bytes(), len(iterations_of(run))
    with no_room_past(len(before) // 2), pytest.raises(OSError, match=r"Cannot write .*runs \[1\]"):
        resume(run.path, steps=1000)
    assert run.checkpoint.read_bytes() == before
    assert not list(run.path.glob(".*.partial"))
    progress = resume(run.path)
    assert progress.iteration > done
    assert iterations_of(run) == list(range(1, progress.iteration + 1))


def test_tensorboard_shows_each_iteration_once_after_a_resume(run, tmp_path):
    with no_room_past(run.checkpoint.stat().st_size // 2), pytest.raises(OSError, match="Cannot write"):
        resume(run.path, steps=1000)
    resume(run.path)
    events = EventAccumulator(str(shutil.copytree(run.tensorboard, tmp_path / "board"))).Reload().Scalars("entropy")
    history = run.read_history()
    assert [event.step for event in events] == [row["steps"] for row in history]
    assert [event.value for event in events] == pytest.approx([row["entropy"] for row in history])


def test_a_full_disk_leaves_no_half_of_a_video(run, capsys):
    words = ["watch", "sumo", str(run.path), "--vs", "idle", "--games", "1", "--seconds", "0.5", "--out"]
    assert main([*words, str(run.path / "whole é %d.mp4")]) == 0
    with no_room_past((run.path / "whole é %d.mp4").stat().st_size // 2):
        assert main([*words, str(run.path / "half.mp4")]) == 2
    assert "Cannot write" in capsys.readouterr().err
    assert not (run.path / "half.mp4").exists()


def test_a_kill_in_the_middle_of_a_save_leaves_the_last_file(run):
    before = run.checkpoint.read_bytes()
    script = (
        "import os, pathlib, sys; from knockback.storage import write_whole;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_whole(pathlib.Path(sys.argv[1]), b'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, run.checkpoint], check=False).returncode == -signal.SIGKILL
    assert run.checkpoint.read_bytes() == before
    assert resume(run.path, steps=1).steps > SMALL["steps"]
    assert not list(run.path.glob(".*.partial"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\1" * 4096), "checksum"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b'"version":"1"', b'"version":"2"')), "Upgrade"),
        (lambda path: path.unlink(), "There is no checkpoint"),
    ],
)
def test_a_bad_checkpoint_costs_neither_the_agent_nor_the_history(run, damage, cause):
    kept = {path: path.read_bytes() for path in (run.latest, run.best, run.history)}
    damage(run.checkpoint)
    with pytest.raises(UserError, match=f"{cause}.*--init .*latest.safetensors"):
        resume(run.path)
    assert kept == {path: path.read_bytes() for path in kept}


def test_kernels_run_where_no_cache_can_be_written_or_read(tmp_path, monkeypatch):
    (source := tmp_path / "doubling.py").write_text("from knockback.jit import kernel\n@kernel\ndef f(x): return 2 * x")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(source))  # a file, so that even root can make no folder there
    (cache := tmp_path / "__pycache__").touch()
    assert runpy.run_path(str(source))["f"](2) == 4
    cache.unlink()
    with no_room_past(100):
        assert runpy.run_path(str(source))["f"](3) == 6
    assert runpy.run_path(str(source))["f"](4) == 8
    (index,) = cache.glob("*.nbi")
    index.write_bytes(b"")  # as a power cut leaves it
    assert runpy.run_path(str(source))["f"](5) == 10
    assert index.stat().st_size


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_champion_plays_on_after_a_fork():
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        env = knockback.make_vec("sumo", 1024, opponent="champion")
        env.reset(seed=0)
        env.step(action := env.action_space.sample())
        child = multiprocessing.get_context("fork").Process(target=lambda: (env.step(action), os._exit(0)))
        child.start()
        child.join(30)
        child.kill()
    finally:
        torch.set_num_threads(threads)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (r'skins = "C:\Users\me\skins"', "single quotes"),
        ("obs = \u201cpixels\u201d", "straight quotes"),
        ("seed\u00a0= 1", "no-break space"),
        ("graphs = False", "lower case"),
        ("minutes = 0,5", "with a point"),
        ("obs = pixels", "in quotes"),
        ("rewards.win = 1@0%, 2@50%", "in quotes"),
    ],
)
def test_a_slip_in_toml_is_named(tmp_path, line, advice):
    (tmp_path / "a.toml").write_bytes(f"ping = 5\r\n{line}\r\n".encode("utf-8-sig"))
    with pytest.raises(UserError, match=f"line 2.*{advice}"):
        read_table(tmp_path / "a.toml")
