"""A run's web page is one file, with its styles, script and data inside."""

import shlex
from typing import Any

from arena.game.rules import Rules
from arena.report import charts, figures
from arena.report.cards import habits_in_words
from arena.report.choosing import MAX_FAULTS_A_BOT, faults_by_bot
from arena.report.headlines import headlines_of
from arena.report.page_games import PageGames
from arena.report.templates import render
from arena.report.thresholds import quarters_of_target
from arena.solver.solution import Solution
from arena.tournament.joins import PageContents

MAX_IN_HEAT_MAP = 100
MAX_TABLES = 300
MAX_OPPONENT_ROWS = 5000
"""All the bots' cards together list about this many opponents at most."""


def report_page(
    contents: PageContents,
    page_games: PageGames,
    solution: Solution | None,
    digest: str,
    store: str,
    home: str,
) -> str:
    """Return the HTML of a run's page.

    `store` is the name of the store's file, if the page's readers can replay games from it.
    """
    view = contents.view
    is_public = contents.is_public
    results = view.results
    rows = results.standings
    faults = faults_by_bot(view)
    first_faults = {bot: bot_faults[0] for bot, bot_faults in faults.items() if bot_faults}
    rates = figures.head_to_head(results)
    return render(
        "report.html",
        results=results,
        run=view.run,
        edition=view.run.edition,
        store=shlex.quote(store) if store else "",
        home=home,
        site=page_games.site,
        is_public=is_public,
        digest=digest,
        code=None,
        hashes={label: entrant.published_hash for label, entrant in view.entrants.items()},
        entrants=view.entrants,
        rules=Rules(**results.rules),
        profiles=view.outcome.profiles,
        faults=faults,
        fault_links={bot: page_games.link_to_fault(fault) for bot, fault in first_faults.items()},
        page_games=page_games,
        games=page_games.games,
        featured=page_games.featured,
        pair_links=page_games.links_by_pair(),
        opponents={} if is_public else figures.opponents(results, rates),
        most_opponents=max(MAX_OPPONENT_ROWS // max(len(rows), 1), 10),
        line={row.bot: line for line, row in enumerate(rows, start=1)},
        scale=charts.win_rate_scale(rows, results.players),
        ranked_by=figures.ranked_by(results),
        rates=rates,
        stages=figures.pairings(results),
        optimal=charts.optimal_banking(solution, results.players) if solution else None,
        level=quarters_of_target(solution, 1) if solution else None,
        season=contents.season,
        headlines=headlines_of(view, contents.last_edition),
        correction=contents.correction,
        moved_games=page_games.moved_games(contents.correction),
        stood_in_for={each.source.location for each in view.entrants.values() if each.stand_in},
        habits={row.bot: habits_in_words(row, view.outcome.profiles[row.bot]) for row in rows},
        by_elo=results.by_elo,
        pages={},
        MAX_IN_HEAT_MAP=MAX_IN_HEAT_MAP,
        MAX_TABLES=MAX_TABLES,
        MAX_FAULTS_A_BOT=MAX_FAULTS_A_BOT,
    )


def replay_page(game: dict[str, Any]) -> str:
    """Return the HTML of a page that shows one game, which comes from `viewer_game`."""
    return render("replay.html", games=[game])
