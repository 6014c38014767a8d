"""Comparing runs: those that differ only in their seed form a group, and each figure gets an interval over it."""

import csv
import dataclasses
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from knockback.errors import UserError, require_known
from knockback.evaluation.report import Chart, Table, picture_of, write_report
from knockback.jit import Array
from knockback.storage import write_whole
from knockback.training.folder import Manifest, Row, RunFolder, runs_in
from knockback.training.report import CHARTS, flattened

IGNORED = ("seed", "threads", "device", "graphs", "checkpoint_seconds")  # these do not change what a run is a sample of
USUAL_FIGURES = ("win_rate/novice", "win_rate/skilled", "win_rate/expert", "reward", "game_seconds", "entropy")
MOST_POINTS = 60  # of a curve
_STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)  # t at 97.5%, by degrees of freedom


class Run(NamedTuple):
    path: Path
    manifest: Manifest
    history: list[Row]

    @property
    def settings(self) -> dict[str, Any]:
        named = flattened(dataclasses.asdict(self.manifest.settings))
        return {name: value for name, value in named if name not in IGNORED}


class Curve(NamedTuple):
    steps: Array
    values: Array  # [run, step]

    @property
    def margins(self) -> Array:
        """Half the width of the 95% interval of the mean, by Student's t. One run has none."""
        if (freedom := len(self.values) - 1) == 0:
            return np.full(len(self.steps), np.nan)
        factor = _STUDENT[freedom - 1] if freedom <= len(_STUDENT) else 1.96 + 2.6 / freedom
        return factor * self.values.std(0, ddof=1) / np.sqrt(len(self.values))


def read_runs(paths: Sequence[Path]) -> list[Run]:
    """A folder of runs stands for them all. Runs whose figures cannot be compared are refused."""
    folders = {run.resolve(): RunFolder(run) for path in paths for run in runs_in(path)}.values()
    runs = [Run(folder.path, folder.read_manifest(), folder.read_history()) for folder in folders]
    kinds = {
        "games": lambda manifest: manifest.settings.game,
        "game versions": lambda manifest: f"version {manifest.versions.get('game')}",
        "bot versions": lambda manifest: f"bots of version {manifest.versions.get('bots')}",
    }
    for run in runs:
        if not run.history:
            raise UserError(f"{run.path} has not trained yet. Go on with `knockback resume {run.path}`.")
        for kind, of in kinds.items():
            if (first := of(runs[0].manifest)) != (this := of(run.manifest)):
                raise UserError(
                    f"Runs of different {kind} cannot be compared: "
                    f"{runs[0].path} has {first}, and {run.path} has {this}."
                )
    return runs


def grouped(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Each group is named by its values of the settings that differ."""
    settings = [run.settings for run in runs]
    names = dict.fromkeys(name for each in settings for name in each)
    differing = [name for name in names if any(each.get(name) != settings[0].get(name) for each in settings)]
    groups: dict[str, list[Run]] = {}
    for run, each in zip(runs, settings, strict=True):
        label = ", ".join(f"{name} = {each.get(name)}" for name in differing) or "all runs"
        for other in groups.setdefault(label, []):
            if other.manifest.settings.seed == run.manifest.settings.seed:
                raise UserError(
                    f"{other.path} and {run.path} have the same settings and seed. They are one sample: give one."
                )
        groups[label].append(run)
    return groups


def curve_of(runs: Sequence[Run], figure: str) -> Curve | None:
    """At steps that every run has reached. A figure that is logged often is averaged up to each of them."""
    logged = [np.array([(row["steps"], row[figure]) for row in run.history if figure in row]) for run in runs]
    if not all(map(len, logged)):
        return None
    parts = [np.array_split(points, min(len(points), MOST_POINTS)) for points in logged]
    thinned = [np.array([(part[-1, 0], part[:, 1].mean()) for part in each]) for each in parts]
    steps = min(thinned, key=lambda points: points[-1, 0])[:, 0]
    return Curve(steps, np.array([np.interp(steps, *points.T) for points in thinned]))


def compare(runs: Sequence[Run], figures: Sequence[str], out: Path) -> Table:
    """Write a report, a picture for each figure and two CSV files. Returns the table of final values."""
    groups, known = grouped(runs), list(dict.fromkeys(name for run in runs for row in run.history for name in row))
    for figure in figures:
        require_known("figure", figure, known)
    figures = figures or [figure for figure in USUAL_FIGURES if figure in known]
    curves = {(label, f): curve for f in figures for label, each in groups.items() if (curve := curve_of(each, f))}
    points = [
        (label, figure, len(curve.values), int(step), mean, mean - margin, mean + margin)
        for (label, figure), curve in curves.items()
        for step, mean, margin in zip(curve.steps, curve.values.mean(0), curve.margins, strict=True)
    ]
    rows = [
        (figure, label, len(curve.values), f"{curve.steps[-1]:,.0f}", _final(curve, figure))
        for figure in figures
        for label in groups
        if (curve := curves.get((label, figure)))
    ]
    table = Table("At the end, with 95% intervals", ("Figure", "Group", "Runs", "Steps", "Mean"), rows)
    charts = {
        figure: _chart(figure, {label: c for (label, f), c in curves.items() if f == figure}) for figure in figures
    }

    out.mkdir(parents=True, exist_ok=True)
    header = "group", "figure", "runs", "steps", "mean", "low", "high"
    _write_csv(out / "curves.csv", header, points)
    _write_csv(out / "summary.csv", header, {point[:2]: point for point in points}.values())
    for number, (figure, chart) in enumerate(charts.items()):
        plain = figure.replace("/", "-") if figure.replace("/", "_").isidentifier() else f"figure-{number}"
        write_whole(out / f"{plain}.png", picture_of(chart, "png"))
    game, versions = runs[0].manifest.settings.game, runs[0].manifest.versions
    summary = (
        f"{len(runs)} runs of {game} version {versions.get('game')}, bots version {versions.get('bots')}. A line is "
        "the mean over a group's seeds, and its band the 95% interval of that mean."
    )
    members = [
        (label, run.path, run.manifest.settings.seed, run.history[-1]["steps"])
        for label in groups
        for run in groups[label]
    ]
    appendix = Table("Runs", ("Group", "Folder", "Seed", "Steps"), members)
    write_report(out / "report.html", f"{game}: comparison", summary, [table], list(charts.values()), [appendix])
    return table


def _is_share(figure: str) -> bool:
    return figure.startswith(("win_rate/", "score/", "points/"))


def _chart(figure: str, curves: dict[str, Curve]) -> Chart:
    kind, _, of = figure.partition("/")
    title = {"win_rate": f"Win rate against {of}", "term": f"{of} a step"}.get(kind) or CHARTS.get(figure, figure)
    lines = {label: (curve.steps.tolist(), curve.values.mean(0).tolist()) for label, curve in curves.items()}
    return Chart(title, lines, _is_share(figure), {label: curve.margins.tolist() for label, curve in curves.items()})


def _final(curve: Curve, figure: str) -> str:
    form, margin = ".1%" if _is_share(figure) else ".3g", curve.margins[-1]
    return f"{curve.values[:, -1].mean():{form}}" + (f" ± {margin:{form}}" if np.isfinite(margin) else "")


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, str):  # a spreadsheet would run what looks like a formula
            return f"'{value}" if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
        return "" if np.isnan(value) else value

    csv.writer(text := io.StringIO()).writerows([header, *([cell(value) for value in row] for row in rows)])
    write_whole(path, text.getvalue().encode())
