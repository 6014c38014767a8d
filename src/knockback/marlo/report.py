"""Scoring an agent and its baselines on some sets of scenes, and the report that sets them beside the paper's."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from knockback.errors import UserError
from knockback.evaluation.report import Chart, Table, write_report
from knockback.marlo.agent import Hierarchy, Row
from knockback.marlo.controller import METHODS
from knockback.marlo.scoring import score
from knockback.marlo.tasks import TASKS, task_of
from knockback.missions.mission import Mission
from knockback.missions.scenes.catalogue import scenes_of

# Xu and Chen's tables I and II, in the order of `TASKS`.
PAPER_RETURNS = {
    "random": ("-0.45 ± 0.83", "-0.33 ± 0.92", "-0.37 ± 0.90"),
    "distilled": ("-0.054 ± 0.94", "-0.21 ± 0.78", "-0.54 ± 0.66"),
    "right": ("0.76 ± 0.14", "0.4 ± 0.85", "0.61 ± 0.55"),
    "hierarchical": ("0.76 ± 0.16", "0.37 ± 0.86", "0.55 ± 0.63"),
}
PAPER_ACCURACIES = ("96.6%", "95.0%", "100%")
MOST_SCENES = 4096  # with more episodes than this, they repeat
Results = dict[str, dict[str, Any]]


class Trial(NamedTuple):
    task: str
    missions: Sequence[Mission]


def trials_on_scenes(agent: Hierarchy, which: str, episodes: int) -> dict[str, Trial]:
    count = min(episodes, MOST_SCENES)
    trials = {task: Trial(task, scenes_of(task, which, count)) for task in agent.tasks}
    if "build_battle" in trials and which in ("unseen", "endless"):
        trials["build_battle_4"] = Trial("build_battle", scenes_of("build_battle_4", which, count))
    return trials


def trials_on_missions(agent: Hierarchy, missions: Sequence[Mission]) -> dict[str, Trial]:
    for mission in missions:
        if task_of(mission) not in agent.tasks:
            raise UserError(
                f"{mission.name} is a {task_of(mission)} mission, and this agent knows {', '.join(agent.tasks)}."
            )
    by_task = {task: [mission for mission in missions if task_of(mission) == task] for task in TASKS}
    return {task: Trial(task, own) for task, own in by_task.items() if own}


def evaluate(agent: Hierarchy, trials: Mapping[str, Trial], episodes: int, seed: int) -> Results:
    """The hierarchical agent's figures for each task, with `baselines`. Build Battle's include `up_to_four_missing`."""
    results: Results = {}
    for name, (task, missions) in trials.items():
        scores: Results = {method: score(method, agent, task, missions, episodes, seed) for method in METHODS}
        figures = scores.pop("hierarchical") | {"baselines": scores}
        if name == task:
            results[task] = figures
        else:
            results[task]["up_to_four_missing"] = figures
    return results


def tables_of(results: Results) -> list[Table]:
    columns = {TASKS[task].title: figures for task, figures in results.items()}
    if harder := results.get("build_battle", {}).get("up_to_four_missing"):
        columns["Build Battle, up to 4 missing"] = harder

    def paper(label: str, row: Sequence[str]) -> list[str]:
        theirs = dict(zip((task.title for task in TASKS.values()), row, strict=True))
        return [f"{label}, in the paper", *(theirs.get(title, "") for title in columns)]

    def ours(method: str, form: str) -> list[str]:
        return [
            METHODS[method],
            *(form.format(**figures["baselines"].get(method, figures)) for figures in columns.values()),
        ]

    returns = [ours(method, "{return:.2f} ± {return_deviation:.2f}") for method in METHODS]
    returns += [paper(METHODS[method], row) for method, row in PAPER_RETURNS.items()]
    accuracies = [
        ["Episodes", *ours("hierarchical", "{selector_accuracy:.1%}")[1:]],
        ["Single frames", *ours("hierarchical", "{selector_frame_accuracy:.1%}")[1:]],
        paper("Single frames", PAPER_ACCURACIES),
    ]
    tables = {
        "Shaped return": returns,
        "Selector accuracy": accuracies,
        "Success": [ours(method, "{success_rate:.1%}") for method in METHODS],
        "Native return": [ours(method, "{native_return:.2f}") for method in METHODS],
    }
    return [Table(title, ("", *columns), rows) for title, rows in tables.items()]


def write_marlo_report(path: Path, agent: Hierarchy, results: Results, scenes: str) -> None:
    card, episodes = agent.card, next(iter(results.values()))["episodes"]
    summary = (
        f"The {card.recipe} recipe, seed {card.seed}, trained on {card.trained_on}. It played {episodes:,} episodes a "
        f"task from pixels, on {scenes}. A return is the paper's shaped one without the side reward, with its standard "
        "deviation: the builder's, the collector's, or the mean of both chasers'. Success is a finished structure, all "
        "treasure and then the exit, or a catch. The paper's figures (Xu and Chen, “A Hierarchical Approach for MARLÖ "
        "Challenge”) come from real Minecraft and other scenes, so they are no direct comparison; its Mob Chase return "
        "also counts walking out of the pen."
    )
    charts = [chart for name, rows in card.history.items() for chart in _charts(name, rows, name in card.without_eyes)]
    stages = [
        (name, f"{rows[-1]['steps']:,.0f}", f"{rows[-1]['seconds'] / 60:.1f}")
        for name, rows in card.history.items()
        if rows
    ]
    write_report(
        path, "MARLÖ", summary, tables_of(results), charts, [Table("Training", ("Stage", "Steps", "Minutes"), stages)]
    )


def _charts(name: str, rows: Sequence[Row], from_state: bool) -> Iterator[Chart]:
    stage = name.replace("_", " ") + ", from state" * from_state
    for key, title in (("return", "return"), ("success_rate", "success"), ("errors", "errors a frame")):
        curves = {
            label: ([row["steps"] for row in rows if name in row], [row[name] for row in rows if name in row])
            for label, name in (("training", key), ("test scenes", f"test_{key}"))
            if any(name in row for row in rows)
        }
        if curves:
            yield Chart(f"{stage.capitalize()}: {title}", curves, percent=key == "success_rate")
