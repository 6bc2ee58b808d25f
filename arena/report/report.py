"""The web page: one file with its styles, script and data inside."""

from collections.abc import Sequence
from typing import Any

from arena.game.rules import Rules
from arena.report import charts, figures
from arena.report.odds import quarters
from arena.report.templates import render
from arena.solver.solution import Solution
from arena.stats.results import Results
from arena.stats.season import Season
from arena.store.models import Outcome, RunFault

MAX_IN_HEAT_MAP = 100
MAX_FAULTS_A_BOT = 5
MAX_THROWS = 2000
"""A longer game is left to `arena replay`."""


def report_page(
    results: Results,
    outcome: Outcome,
    games: Sequence[dict[str, Any]],
    solution: Solution | None,
    season: Season | None,
    edition: str | None,
    store: str,
) -> str:
    """`store` is the name of the store's file, if the games are kept."""
    rows = results.standings
    bounds = [x for row in rows for x in (*row.win_rate_ci, *(row.adjusted_win_rate_ci or ()))]
    faults: dict[str, list[RunFault]] = {row.bot: [] for row in rows}
    for fault in outcome.faults:
        faults[fault.bot].append(fault)
    ratings = [w.elo for row in season.standings for w in row.weeks if w] if season else [1500]
    return render(
        "report.html",
        results=results,
        edition=edition,
        store=store,
        rules=Rules(**results.rules),
        profiles=outcome.profiles,
        faults=faults,
        games=[game for game in games if len(game["throws"]) <= MAX_THROWS],
        line={row.bot: line for line, row in enumerate(rows, start=1)},
        scale=charts.Scale.covering([*bounds, 1 / results.players], (0.01, 0.02, 0.05, 0.1, 0.2)),
        rates=figures.head_to_head(results),
        stages=figures.pairings(results),
        optimal=solution and charts.optimal_banking(solution, results.players),
        level=solution and quarters(solution, 1),
        season=season,
        season_scale=charts.Scale.covering(ratings, (10, 25, 50, 100, 250, 1000)),
        MAX_IN_HEAT_MAP=MAX_IN_HEAT_MAP,
        MAX_FAULTS_A_BOT=MAX_FAULTS_A_BOT,
    )


def replay_page(game: dict[str, Any]) -> str:
    return render("replay.html", games=[game | {"title": "game"}])
