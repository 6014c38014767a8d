"""HTML reports of tables and charts, each one file."""

import base64
import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from knockback.evaluation.matches import Score
from knockback.storage import write_whole


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Chart(NamedTuple):
    title: str
    curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]  # steps and values
    percent: bool = False
    margins: Mapping[str, Sequence[float]] = {}  # half the width of an interval, for each value of some curves


class Bands(NamedTuple):
    """A bar for each of some equal bands from 0% to 100%."""

    title: str
    across: str  # what the bands are of
    up: str
    heights: Sequence[float]
    labels: Sequence[str]  # above the bars
    intervals: Sequence[tuple[float, float]] = ()  # with these, heights are shares


def score_table(title: str, scores: Mapping[str, Score]) -> Table:
    rows = [
        (
            name,
            f"{score.win_rate:.1%}",
            "{:.1%} to {:.1%}".format(*score.win_rate_95),
            score.wins,
            score.draws,
            score.losses,
        )
        for name, score in scores.items()
    ]
    return Table(title, ("Opponent", "Win rate", "95% interval", "Wins", "Draws", "Losses"), rows)


def write_report(
    path: Path,
    title: str,
    summary: str,
    tables: Sequence[Table] = (),
    charts: Sequence[Chart | Bands] = (),
    appendices: Sequence[Table] = (),
    video: str | None = None,
    charts_title: str = "Curves",
) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
    pictures = [(chart.title, base64.b64encode(picture_of(chart, "svg")).decode()) for chart in charts]
    parts = {
        "title": title,
        "summary": summary,
        "tables": tables,
        "charts": pictures,
        "charts_title": charts_title,
        "appendices": appendices,
        "video": video,
    }
    write_whole(path, pages.get_template("report.html").render(parts).encode())


def picture_of(chart: Chart | Bands, kind: str) -> bytes:
    """`kind` is svg or png."""
    from matplotlib.figure import Figure

    figure = Figure((4.2, 2.7))
    axes = figure.add_axes((0.15, 0.17, 0.82, 0.71))
    axes.set_title(chart.title, loc="left", fontsize=11 if len(chart.title) < 40 else 8, parse_math=False)
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if isinstance(chart, Bands):
        _draw_bands(axes, chart)
    else:
        _draw_curves(axes, chart)
    figure.savefig(picture := io.BytesIO(), format=kind, dpi=150)
    return picture.getvalue()


def _draw_curves(axes: Any, chart: Chart) -> None:
    from matplotlib.ticker import EngFormatter, PercentFormatter

    for label, (steps, values) in chart.curves.items():
        (line,) = axes.plot(steps, values, linewidth=1.4, marker="o" if len(steps) < 30 else None, markersize=3)
        if label in chart.margins:
            low, high = (np.add(values, way * np.array(chart.margins[label])) for way in (-1, 1))
            axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
    axes.set_xlabel("training steps", fontsize=8)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if chart.percent:
        axes.set_ylim(-0.02, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(chart.curves) > 1 or chart.percent:
        labels = [textwrap.fill(label, 48, max_lines=3, placeholder="…") for label in chart.curves]
        for text in axes.legend(axes.lines, labels, fontsize=8, frameon=False).get_texts():
            text.set_parse_math(False)


def _draw_bands(axes: Any, chart: Bands) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    width = 1 / len(chart.heights)
    middles = [(band + 0.5) * width for band in range(len(chart.heights))]
    axes.bar(middles, chart.heights, 0.9 * width, color="#6aa5d8", zorder=2)
    tops = [high for _, high in chart.intervals] or chart.heights
    for middle, top, label in zip(middles, tops, chart.labels, strict=True):
        axes.annotate(label, (middle, top), (0, 2), textcoords="offset points", ha="center", fontsize=6)
    axes.set_position((0.17, 0.17, 0.78, 0.71))
    axes.set_xlabel(chart.across, fontsize=8)
    axes.set_ylabel(chart.up, fontsize=8)
    axes.set(xlim=(0, 1), ylim=(0, 1.1 * (1 if chart.intervals else max(tops))))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if chart.intervals:
        axes.vlines(middles, *zip(*chart.intervals, strict=True), color="#1d2330", linewidth=1, zorder=3)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
