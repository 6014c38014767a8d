"""How agents have fared against people: the figures and the two charts of the thesis."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from knockback.evaluation.matches import Score
from knockback.evaluation.report import Bands, Table, write_report
from knockback.live.records.lifetimes import Lifetimes
from knockback.live.records.results import Result

BANDS = 10
ACROSS = "opponent's lifetime win rate against people"
HEADINGS = "Win rate", "95% interval", "Wins", "Draws", "Losses"
Key = TypeVar("Key")


@dataclass(frozen=True)
class Standing:
    """One agent in one game."""

    game: str
    agent: str
    opponents: dict[str, list[Result]]  # by name, in lower case
    rates: dict[str, float]  # of those opponents who have a lifetime record

    @property
    def results(self) -> list[Result]:
        return [result for results in self.opponents.values() for result in results]

    @property
    def bands(self) -> list[list[str]]:
        """The opponents in each band. One on a boundary is in the upper band."""
        banded = _grouped(self.rates, lambda name: min(int(self.rates[name] * BANDS + 1e-9), BANDS - 1))
        return [banded.get(band, []) for band in range(BANDS)]

    def score(self, names: Iterable[str] | None = None) -> Score:
        return _score(self.results if names is None else [each for name in names for each in self.opponents[name]])

    def as_dict(self) -> dict[str, Any]:
        score, played_out = self.score(), _score([result for result in self.results if not result.forfeit])
        return {
            "game": self.game,
            "agent": self.agent,
            **_figures(score),
            "opponents": len(self.opponents),
            "forfeits": score.games - played_out.games,
            "win_rate_without_forfeits": played_out.win_rate if played_out.games else None,
            "opponents_with_records": len(self.rates),
            "opponents_with_better_records": sum(rate > score.win_rate for rate in self.rates.values()),
            "bands": [
                {"from": band / BANDS, "to": (band + 1) / BANDS, "opponents": len(names), **_figures(self.score(names))}
                for band, names in enumerate(self.bands)
                if names
            ],
        }

    def __str__(self) -> str:
        rate, interval, wins, draws, losses = _cells(self.score())
        return (
            f"{self.agent} in {self.game}: win rate {rate} (95% interval {interval}); "
            f"won {wins}, drew {draws}, lost {losses}; distinct opponents: {len(self.opponents)}."
        )

    def charts(self) -> list[Bands]:
        title, counts = f"{self.agent[-24:]} in {self.game}", [len(names) for names in self.bands]
        scores = [self.score(names) for names in self.bands]
        return [
            Bands(title, ACROSS, "opponents", counts, [f"{count or ''}" for count in counts]),
            Bands(
                title,
                ACROSS,
                "agent's win rate",
                [score.win_rate if score.games else 0.0 for score in scores],
                [f"n={score.games}" if score.games else "" for score in scores],
                [score.win_rate_95 if score.games else (0.0, 0.0) for score in scores],
            ),
        ]


def standings_of(results: Sequence[Result], lifetimes: Lifetimes) -> list[Standing]:
    standings = []
    for (game, agent), own in sorted(_grouped(results, lambda result: (result.game, result.agent)).items()):
        opponents = _grouped(own, lambda result: result.player.lower())
        rates = {name: rate for name in opponents if (rate := lifetimes.win_rate(game, name)) is not None}
        standings.append(Standing(game, agent, opponents, rates))
    return standings


def _overview(standings: Sequence[Standing]) -> Table:
    rows = [
        (each.game, each.agent, *_cells(each.score()), len(each.opponents), each.as_dict()["forfeits"])
        for each in standings
    ]
    return Table("Against people", ("Game", "Agent", *HEADINGS, "Opponents", "Forfeits"), rows)


def _details(standings: Sequence[Standing]) -> Table:
    rows = []
    for each in standings:
        figures, known = each.as_dict(), len(each.rates)
        better = figures["opponents_with_better_records"] / known if known else None
        listed = f"{known:,} of {len(each.opponents):,}"
        rows.append((each.game, each.agent, _percent(figures["win_rate_without_forfeits"]), listed, _percent(better)))
    header = "Game", "Agent", "Win rate without forfeits", "Opponents with a record", "Record above the agent's"
    return Table("Opponents", header, rows)


def write_results_report(path: Path, standings: Sequence[Standing]) -> None:
    results = [result for each in standings for result in each.results]
    people, days = {result.player.lower() for result in results}, sorted(result.ended[:10] for result in results)
    summary = (
        f"{len(results):,} games against {len(people):,} distinct opponents, from {days[0]} to {days[-1]}. "
        "Figures are the agent's, and n counts games. A draw is no win, and whoever leaves a game loses it. Intervals "
        "are Wilson's and take games to be independent, so they are too narrow if a few people played most."
    )
    charts = [chart for each in standings if each.rates for chart in each.charts()]
    tables, lists = [_overview(standings), _details(standings)], list(map(_opponents, standings))
    write_report(path, "Live games", summary, tables, charts, lists, charts_title="By lifetime win rate")


def _opponents(standing: Standing) -> Table:
    rows = [
        (results[-1].player, _percent(standing.rates.get(name)), *_cells(_score(results)))
        for name, results in sorted(standing.opponents.items(), key=lambda item: -len(item[1]))
    ]
    return Table(f"Each opponent of {standing.agent} in {standing.game}", ("Opponent", "Lifetime", *HEADINGS), rows)


def _score(results: Iterable[Result]) -> Score:
    winners = Counter(result.winner for result in results)
    return Score(winners["agent"], winners["nobody"], winners["player"], {})


def _figures(score: Score) -> dict[str, Any]:
    return {name: value for name, value in score.as_dict().items() if name != "stats"}


def _cells(score: Score) -> tuple[object, ...]:
    interval = " to ".join(map(_percent, score.win_rate_95))
    return _percent(score.win_rate), interval, score.wins, score.draws, score.losses


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _grouped(items: Iterable[Any], key: Callable[[Any], Key]) -> dict[Key, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
