"""A run's report: its curves, settings and versions."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from knockback.evaluation.ratings import fit_ratings
from knockback.evaluation.report import Chart, Table, write_report
from knockback.training.folder import Row, RunFolder
from knockback.training.settings import Settings

MOST_POINTS = 200  # of a curve; more are averaged
CHARTS = {  # a figure's name, or the start of several
    "win_rate/": "Win rate against the rated bots",
    "score/": "Score in training games",
    "game_seconds": "Seconds a game",
    "barriers": "Share of the map's side that is open",
    "reward": "Reward a step",
    "term/": "Reward terms a step, unweighted",
    "entropy": "Entropy",
    "unsteadiness": "Change of keys and turn a step",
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
    names = list(dict.fromkeys(name for row in history for name in row if name != "term/tick"))  # always 1
    charts = []
    for key, title in CHARTS.items():
        curves = {
            name.removeprefix(key).replace("_", " "): _curve(history, name)
            for name in names
            if name == key or (key.endswith("/") and name.startswith(key))
        }
        if curves:
            charts.append(Chart(title, curves, percent=key in ("win_rate/", "score/")))
    if ratings := _ratings(history, settings):
        steps = {str(row["iteration"]): row["steps"] for row in history}
        own = sorted((steps[name], rating) for name, rating in ratings.items() if name in steps)
        lines = {name: ([0, own[-1][0]], [rating] * 2) for name, rating in ratings.items() if name not in steps}
        charts.insert(1, Chart("Rating", {"learner": ([s for s, _ in own], [r for _, r in own]), **lines}))
        rows = [
            (f"the learner at {steps[name]:,} steps" if name in steps else name, round(rating))
            for name, rating in ratings.items()
            if name not in steps or float(name) in (last["iteration"], last.get("best_iteration"))
        ]
        tables = [*tables, Table("Ratings from the trials", ("Agent", "Rating"), rows)]
    steps_taken = f"{last['steps']:,} steps{' on top of a trained agent' if settings.init else ''}"
    summary = (
        f"The {settings.recipe} recipe on {settings.obs}, seed {settings.seed}: {steps_taken} in "
        f"{last['seconds'] / 60:.1f} minutes, {_lessons(settings)}. It never trained against the rated bots. "
        f"Games on the win-rate curve are cut off after {settings.trials.ticks} ticks, and then count as no win."
    )
    appendices = [
        Table("Settings", ("Setting", "Value"), list(flattened(dataclasses.asdict(settings)))),
        Table("Versions", ("Of", "Version"), list(manifest.versions.items())),
    ]
    write_report(
        folder.report, f"{settings.game}: {folder.path.resolve().name}", summary, tables, charts, appendices, video
    )


def _lessons(settings: Settings) -> str:
    league, teacher = settings.league, settings.teacher
    if teacher.recordings:
        return "from recorded play"
    pool = league.mirror + league.sparring < 1
    met = {
        "itself": league.mirror,
        "its past selves": pool and not (league.rivals and league.guests == 1),
        "scripted partners of random style": league.sparring,
        "its other seeds": pool and league.seeds > 1,
        "exploiters": pool and league.exploit_every,
        "the given rivals": league.rivals,
    }
    return f"against {', '.join(name for name, plays in met.items() if plays)}"


def _ratings(history: Sequence[Row], settings: Settings) -> dict[str, float]:
    """Of the learner at each trial, named by its iteration, and of the bots that it met there."""
    points = {}
    for row in history:
        for key in (key for key in row if key.startswith("points/")):
            opponent, games = key.removeprefix("points/"), settings.trials.rated_games
            if opponent == "challenged":
                opponent, games = str(row["challenged"]), settings.trials.games
            points[str(row["iteration"]), opponent] = row[key] * games, (1 - row[key]) * games
    return fit_ratings(points) if points else {}


def _curve(history: Sequence[Row], name: str) -> tuple[list[float], list[float]]:
    points = np.array([(row["steps"], row[name]) for row in history if name in row])
    steps, values = np.array([part.mean(0) for part in np.array_split(points, min(len(points), MOST_POINTS))]).T
    return steps.tolist(), values.tolist()


def flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        yield from flattened(value, f"{prefix}{name}.") if isinstance(value, Mapping) else [(prefix + name, value)]
