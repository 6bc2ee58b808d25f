"""The web page: one file with its styles, script and data inside."""

import shlex
from collections.abc import Sequence
from typing import Any

from arena.game.rules import Rules
from arena.history.history import Counted
from arena.report import charts, figures
from arena.report.odds import quarters
from arena.report.templates import render
from arena.solver.solution import Solution
from arena.stats.season import Season
from arena.store.models import RunFault

MAX_IN_HEAT_MAP = 100
MAX_FAULTS_A_BOT = 5
MAX_THROWS = 2000
"""A longer game is left to `arena replay`."""


def report_page(
    counted: Counted,
    games: Sequence[dict[str, Any]],
    solution: Solution | None,
    season: Season | None,
    digest: str,
    is_public: bool,
    store: str,
    home: str,
) -> str:
    """`store` is the name of the store's file, if the page's readers can replay games from it.

    The page of a contest with a roster `is_public`: it tells nothing of anyone's code or id.
    """
    results, outcome, setup = counted.results, counted.outcome, counted.run.setup
    rows = results.standings
    bounds = [x for row in rows for x in (*row.win_rate_ci, *(row.adjusted_win_rate_ci or ()))]
    faults: dict[str, list[RunFault]] = {row.bot: [] for row in rows}
    for fault in outcome.faults:
        faults[fault.bot].append(fault)
    return render(
        "report.html",
        results=results,
        run=counted.run,
        edition=counted.run.edition,
        store=store and shlex.quote(store),
        home=home,
        is_public=is_public,
        digest=digest,
        code=None,
        hashes={counted.names[name]: code for name, code in setup.bots.items()},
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
        pages=[],
        MAX_IN_HEAT_MAP=MAX_IN_HEAT_MAP,
        MAX_FAULTS_A_BOT=MAX_FAULTS_A_BOT,
    )


def season_page(season: Season, editions: Sequence[Counted], pages: Sequence[str]) -> str:
    """`pages` are the editions' addresses."""
    linked = list(zip(editions, pages))
    return render("index.html", season=season, editions=linked, pages=pages, games=[])


def replay_page(game: dict[str, Any]) -> str:
    return render("replay.html", games=[game | {"title": "game"}])
