"""The web page: one file with its styles, script and data inside."""

import shlex
from typing import Any

from arena.game.rules import Rules
from arena.history.view import RunView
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
    view: RunView,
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
    results, outcome = view.results, view.outcome
    rows = results.standings
    faults, rates = faults_by_bot(view), figures.head_to_head(results)
    return render(
        "report.html",
        results=results,
        run=view.run,
        edition=view.run.edition,
        store=store and shlex.quote(store),
        home=home,
        site=held.site,
        is_public=is_public,
        digest=digest,
        code=None,
        hashes={label: each.published_hash for label, each in view.entrants.items()},
        entrants=view.entrants,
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
        scale=charts.win_rate_scale(rows, results.players),
        ranked_by=figures.ranked_by(results),
        rates=rates,
        stages=figures.pairings(results),
        optimal=solution and charts.optimal_banking(solution, results.players),
        level=solution and quarters(solution, 1),
        season=season,
        pages={},
        MAX_IN_HEAT_MAP=MAX_IN_HEAT_MAP,
        MAX_TABLES=MAX_TABLES,
        MAX_FAULTS_A_BOT=MAX_FAULTS_A_BOT,
    )


def replay_page(game: dict[str, Any]) -> str:
    """`game` is from `viewer_game`."""
    return render("replay.html", games=[game])
