"""The web page: one file with its styles, script and data inside."""

import shlex
from collections.abc import Sequence
from typing import Any

from arena.game.rules import Rules
from arena.history.history import Counted
from arena.report import charts, figures
from arena.report.choosing import MAX_FAULTS_A_BOT, faults_by_bot
from arena.report.held import HeldGames
from arena.report.odds import quarters
from arena.report.templates import render
from arena.solver.solution import Solution
from arena.stats.season import Season

MAX_IN_HEAT_MAP = 100
MAX_TABLES = 300
MAX_OPPONENT_ROWS = 5000
"""On all the bots' cards together."""


def report_page(
    counted: Counted,
    held: HeldGames,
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
    faults, rates = faults_by_bot(counted), figures.head_to_head(results)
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
        fault_links={bot: held.link_to_fault(own[0]) for bot, own in faults.items() if own},
        held=held,
        games=held.games,
        featured=held.featured,
        pair_links=held.links_by_pair(),
        opponents={} if is_public else figures.opponents(results, rates),
        most_opponents=max(MAX_OPPONENT_ROWS // max(len(rows), 1), 10),
        line={row.bot: line for line, row in enumerate(rows, start=1)},
        scale=charts.win_rate_scale(results),
        rates=rates,
        stages=figures.pairings(results),
        optimal=solution and charts.optimal_banking(solution, results.players),
        level=solution and quarters(solution, 1),
        season=season,
        pages=[],
        MAX_IN_HEAT_MAP=MAX_IN_HEAT_MAP,
        MAX_TABLES=MAX_TABLES,
        MAX_FAULTS_A_BOT=MAX_FAULTS_A_BOT,
    )


def season_page(season: Season, editions: Sequence[Counted], pages: Sequence[str]) -> str:
    """`pages` are the editions' addresses."""
    linked = list(zip(editions, pages))
    return render("index.html", season=season, editions=linked, pages=pages, games=[])


def replay_page(game: dict[str, Any]) -> str:
    """`game` is from `viewer_game`."""
    return render("replay.html", games=[game])
