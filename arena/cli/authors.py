"""Commands for a bot's author."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options

if TYPE_CHECKING:
    from arena.analysis.summary import Scorekeeper
    from arena.store.store import Store
    from arena.tournament.venue import Venue


@contextmanager
def _trial(
    setting: str | None, store: Path | None, seed: str | None, workers: int | None, **overrides: Any
) -> Iterator[tuple["Venue", "Store"]]:
    """Trials are stored as runs are, so that the games that they point to can be replayed."""
    from arena.config.file import read_setting
    from arena.store.store import Store
    from arena.tournament.venue import Venue

    tournament = replace(read_setting(setting, **overrides), seed=seed)
    path = store.absolute() if store else tournament.store_path
    with Venue(tournament, workers, path) as venue, Store(path, create=True) as stored:
        yield venue, stored


def _say_faults_and_logs(scorekeeper: "Scorekeeper", store: "Store", run: int) -> None:
    from arena.report import summary
    from arena.report.logs import write_logs
    from arena.tournament.notes import say_lines

    say_lines(summary.fault_lines(scorekeeper.faults, run))
    say_lines(write_logs(scorekeeper.profiles, store, run))


@click.command()
@click.argument("bot", metavar="BOT|FILE")
@options.rules
@click.option("--games", default="400", metavar="NUMBER", help="Default: 400.")
@options.seed
@options.isolation
@options.store
@options.output()
def check(bot: str, seed: str | None, output: str, **flags: Any) -> None:
    """Try a bot for a few hundred games, and show what breaks it.

    Of several bots in a file, those that need parameters are passed over.
    The exit status is 1 if it forfeits a game, and 2 if it does not load.
    """
    from arena.config.choices import pick_playable
    from arena.report import coaching
    from arena.report.logs import write_logs
    from arena.workbench.duel import play_check

    reports, lines = [], []
    with _trial(seed=seed or "check", workers=None, **flags) as (venue, store):
        venue.tournament = replace(venue.tournament, analysis=False)
        for entrant in pick_playable(venue, bot):
            scorekeeper, results = play_check(venue, store, entrant)
            name, profiles = entrant.name, scorekeeper.profiles
            row, profile = results.standing(name), profiles[name].to_dict()
            faults = [fault for fault in scorekeeper.faults if fault["bot"] == name]
            rivals = [other for other in profiles if other != name]
            lines += coaching.check_lines(row, rivals, profile, faults, results.run)
            lines += write_logs(profiles, store, results.run)
            reports.append(
                {
                    "bot": name,
                    "run": results.run,
                    "games": row.games,
                    "win_rate": row.win_rate,
                    "faults": faults,
                    "void_stops": profile["void"],
                    "sure_losses": profile["sure_loss"],
                }
            )
    options.show(output, reports, lambda: "\n".join(lines))
    sys.exit(any(report["faults"] for report in reports))


@click.command()
@click.argument("a")
@click.argument("b")
@options.rules
@click.option(
    "--margin",
    metavar="SHARE",
    help="A smaller edge over an even win rate counts as none. Default: 0.005, or 0.5%.",
)
@click.option("--max-games", metavar="NUMBER", help="Give up after this many. Default: 1,000,000.")
@options.seed
@options.workers
@options.isolation
@options.store
@options.output()
def duel(
    a: str, b: str, margin: str | None, max_games: str | None, output: str, **flags: Any
) -> None:
    """Play until it is clear which of two bots is better.

    A and B are names or files, and may carry parameters: 'Threshold(points=300)'.
    """
    from arena.config.choices import pick
    from arena.report import tables
    from arena.workbench.duel import DUEL_GAMES, DUEL_MARGIN, play_duel

    with _trial(games=max_games or DUEL_GAMES, players=2, **flags) as (venue, store):
        outcome, scorekeeper, results = play_duel(
            venue, store, pick(venue, a, b), margin or DUEL_MARGIN
        )
        options.show(output, outcome, lambda: tables.paragraph(str(outcome)))
        _say_faults_and_logs(scorekeeper, store, results.run)


@click.command()
@click.argument("bot", metavar="BOT|FILE")
@click.option("--against", default="Optimal", metavar="BOT", help="Default: Optimal.")
@options.rules
@click.option("--games", default="2000", metavar="NUMBER", help="Default: 2,000.")
@click.option("--top", default=5, type=click.IntRange(0), help="How many positions. Default: 5.")
@options.seed
@options.workers
@options.isolation
@options.store
@options.output()
def review(bot: str, against: str, top: int, seed: str | None, output: str, **flags: Any) -> None:
    """Show what a bot's mistakes cost, and the better moves."""
    from arena.config.choices import pick
    from arena.report import coaching
    from arena.workbench.duel import play_review

    with _trial(seed=seed or "review", players=2, **flags) as (venue, store):
        pupil, rival = pick(venue, bot, against)
        found, scorekeeper, results = play_review(venue, store, pupil, rival, top)
        options.show(output, found, lambda: coaching.review_text(found))
        _say_faults_and_logs(scorekeeper, store, results.run)
