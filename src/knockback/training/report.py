"""A run's report: its curves, settings and versions."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from knockback.evaluation.report import Chart, Table, write_report
from knockback.training.folder import Row, RunFolder

MOST_POINTS = 200  # of a curve; more are averaged
CHARTS = {  # a figure's name, or the start of several
    "win_rate/": "Win rate against the rated bots",
    "score/": "Score in training games",
    "game_seconds": "Seconds a game",
    "barriers": "Share of the map's side that is open",
    "reward": "Reward a step",
    "term/": "Reward terms a step, unweighted",
    "entropy": "Entropy",
    "explained_variance": "Variance explained by the value",
    "kl": "KL of an update",
    "clip_fraction": "Share of ratios clipped",
    "imitation_loss": "KL from the teacher",
    "spotting_loss": "Error in finding the opponent on screen",
    "state_loss": "Error in predicting the state",
    "steps_a_second": "Training steps a second",
}


def write_run_report(folder: RunFolder, tables: Sequence[Table] = (), video: str | None = None) -> None:
    manifest, history = folder.read_manifest(), folder.read_history()
    settings, last = manifest.settings, history[-1] if history else {"steps": 0, "seconds": 0}
    names = list(dict.fromkeys(name for row in history for name in row))
    charts = []
    for key, title in CHARTS.items():
        curves = {
            name.removeprefix(key).replace("_", " "): _curve(history, name)
            for name in names
            if name == key or (key.endswith("/") and name.startswith(key))
        }
        if curves:
            charts.append(Chart(title, curves, percent=key in ("win_rate/", "score/")))
    opponents = "its own past selves" + (
        " and scripted partners of random style" if settings.league.sparring else " alone"
    )
    summary = (
        f"The {settings.recipe} recipe on {settings.obs}, seed {settings.seed}: {last['steps']:,} steps in "
        f"{last['seconds'] / 60:.1f} minutes, against {opponents}. It never trained against the rated bots. "
        f"Games on the win-rate curve are cut off after {settings.trials.ticks} ticks, and then count as no win."
    )
    appendices = [
        Table("Settings", ("Setting", "Value"), list(_flattened(dataclasses.asdict(settings)))),
        Table("Versions", ("Of", "Version"), list(manifest.versions.items())),
    ]
    write_report(
        folder.report, f"{settings.game}: {folder.path.resolve().name}", summary, tables, charts, appendices, video
    )


def _curve(history: Sequence[Row], name: str) -> tuple[list[float], list[float]]:
    points = np.array([(row["steps"], row[name]) for row in history if name in row])
    steps, values = np.array([part.mean(0) for part in np.array_split(points, min(len(points), MOST_POINTS))]).T
    return steps.tolist(), values.tolist()


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, Mapping) else [(prefix + name, value)]
