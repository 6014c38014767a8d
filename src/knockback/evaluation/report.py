"""HTML reports of tables and curves, each one file."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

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
    charts: Sequence[Chart] = (),
    appendices: Sequence[Table] = (),
    video: str | None = None,
) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
    pictures = [(chart.title, _drawn(chart)) for chart in charts]
    parts = {
        "title": title,
        "summary": summary,
        "tables": tables,
        "charts": pictures,
        "appendices": appendices,
        "video": video,
    }
    write_whole(path, pages.get_template("report.html").render(parts).encode())


def _drawn(chart: Chart) -> str:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter, PercentFormatter

    figure = Figure((4.2, 2.7))
    axes = figure.add_axes((0.15, 0.17, 0.82, 0.71))
    for label, (steps, values) in chart.curves.items():
        axes.plot(steps, values, label=label, linewidth=1.4, marker="o" if len(steps) < 30 else None, markersize=3)
    axes.set_title(chart.title, loc="left", fontsize=11)
    axes.set_xlabel("training steps", fontsize=8)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if chart.percent:
        axes.set_ylim(-0.02, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if len(chart.curves) > 1 or chart.percent:
        axes.legend(fontsize=8, frameon=False)
    figure.savefig(picture := io.BytesIO(), format="svg")
    return base64.b64encode(picture.getvalue()).decode()
