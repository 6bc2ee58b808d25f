"""Commands for a bot's author."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from arena.cli import options
from arena.errors import InputError
from arena.events import note

if TYPE_CHECKING:
    from arena.config.spec import Settings
    from arena.store.store import Store
    from arena.tournament.runner import FinishedRun


def _settings(
    setting: str | None, store: Path | None, seed: str | None, workers: int | None, **keys: object
) -> "Settings":
    from arena.config.file import read_settings

    return replace(read_settings(setting, **keys), seed=seed, store=store, workers=workers)


def _note_faults_and_logs(finished: "FinishedRun", store: "Store") -> None:
    from arena.report import logs, summary

    caveats = {row.note: row.bot for row in finished.results.standings if row.note}
    note(*(f"{bot} is {caveat}." for caveat, bot in caveats.items()))
    note(*summary.fault_lines(finished.outcome.faults, summary.replay_hint(store, finished.run)))
    note(*logs.write_logs(finished.findings.bots, store, finished.run.id))


@click.command()
@click.argument("bot", metavar="BOT|FILE", required=False)
@click.option(
    "--all", "everyone", is_flag=True, help="One verdict for each of the tournament's entrants."
)
@options.rules
@options.players
@click.option("--games", default="400", metavar="NUMBER", help="Default: 400.")
@options.seed
@options.isolation
@options.store
@options.output("csv")
def check(bot: str | None, everyone: bool, seed: str | None, output: str, **flags: Any) -> None:
    """Try a bot for a few hundred games, and show what breaks it.

    Of several bots in a file, those that need parameters are passed over.
    The exit status is 1 if it forfeits a game, and 2 if it does not load; with --all, 1 for either.
    """
    from arena.report import coaching, logs, summary
    from arena.workbench.check import check
    from arena.workbench.session import open_session

    if bool(bot) == everyone:
        raise InputError("Name one bot to check, or else give --all.")
    settings = _settings(seed=seed or "check", workers=None, **flags)
    if bot is None:
        _check_all(settings, output)
    if output == "csv":
        raise InputError("--output csv is for --all.")
    reports, lines = [], []
    # Under a tournament file, the bot gets the documents that it would get there.
    with open_session(settings, mentions=bot if settings.path else None) as session:
        for found in check(session, bot):
            run, profiles = found.finished.run, found.finished.outcome.profiles
            row, profile = found.finished.results.standing(found.bot), profiles[found.bot]
            rivals = [other for other in profiles if other != found.bot]
            hint = summary.replay_hint(session.store, run)
            assert hint
            lines += coaching.check_lines(row, rivals, profile, found.faults, hint)
            lines += logs.write_logs(found.finished.findings.bots, session.store, run.id)
            reports.append(
                {
                    "bot": found.bot,
                    "run": run.id,
                    "games": row.games,
                    "win_rate": row.win_rate,
                    "faults": found.faults,
                    "void_stops": profile.void,
                    "sure_losses": profile.sure_loss,
                }
            )
    options.show(output, reports, lambda: "\n".join(lines))
    sys.exit(any(report["faults"] for report in reports))


def _check_all(settings: "Settings", output: str) -> NoReturn:
    from arena.config.file import read_tournament
    from arena.contest.checking import check_all
    from arena.report import contest
    from arena.workbench.session import open_session

    file = replace(read_tournament(settings.path), settings=settings)
    with open_session(settings, mentions=file.mentions) as session:
        rows = list(map(asdict, check_all(session, file)))
    as_csv = contest.rows_as_csv(rows, ["id", "name", "verdict"])
    options.show(output, rows, lambda: as_csv if output == "csv" else contest.verdicts_text(rows))
    sys.exit(any(row["verdict"] in ("faults", "not loaded") for row in rows))


@click.command()
@click.argument("a")
@click.argument("b")
@options.against
@options.rules
@options.players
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
    a: str,
    b: str,
    against: tuple[str, ...],
    margin: str | None,
    max_games: str | None,
    output: str,
    **flags: Any,
) -> None:
    """Play until it is clear which of two bots is better.

    A and B are names or files, and may carry parameters: 'Threshold(points=300)'.
    At a larger table they sit together, and the bots of --against take the other seats.
    """
    from arena.report import tables
    from arena.workbench.duel import MARGIN, MAX_GAMES, duel, read_max_games
    from arena.workbench.session import open_session

    games = read_max_games(max_games or MAX_GAMES)
    with open_session(_settings(games=games, **flags)) as session:
        outcome, finished = duel(session, (a, b), against, margin or MARGIN)
        options.show(output, outcome, lambda: tables.paragraph(str(outcome)))
        _note_faults_and_logs(finished, session.store)


@click.command()
@click.argument("bot", metavar="BOT|FILE")
@options.against
@options.rules
@options.players
@click.option("--games", default="2000", metavar="NUMBER", help="Default: 2,000.")
@click.option("--top", default=5, type=click.IntRange(0), help="How many positions. Default: 5.")
@options.seed
@options.workers
@options.isolation
@options.store
@options.output()
def review(
    bot: str, against: tuple[str, ...], top: int, seed: str | None, output: str, **flags: Any
) -> None:
    """Show what a bot's mistakes cost, and the better moves."""
    from arena.report import coaching, summary
    from arena.workbench.review import review
    from arena.workbench.session import open_session

    with open_session(_settings(seed=seed or "review", **flags)) as session:
        found, finished = review(session, bot, against, top)
        flag = summary.store_flag(session.store.path)
        options.show(output, found, lambda: coaching.review_text(found, flag))
        _note_faults_and_logs(finished, session.store)


@click.command()
@click.argument("bot", metavar="BOT|FILE")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="NAME=VALUES",
    help="One to tune: points=200..1000, nerve=0.5..2.0 or style=bold,timid. Repeatable.",
)
@options.against
@options.rules
@options.players
@click.option(
    "--trials", type=options.WHOLE, help="Default: 48 for each parameter and 48 more, up to 768."
)
@click.option("--games", default="1000", metavar="NUMBER", help="In each trial. Default: 1,000.")
@options.seed
@options.workers
@options.isolation
@options.store
@options.output()
def tune(
    bot: str,
    params: tuple[str, ...],
    against: tuple[str, ...],
    trials: int | None,
    output: str,
    **flags: Any,
) -> None:
    """Search for the parameters that make a bot win most.

    It ends by playing the best values against the starting ones, on fresh dice.
    """
    from arena.text import printable_lines
    from arena.workbench.session import open_session
    from arena.workbench.tune import tune

    written = {name.strip(): values for name, _, values in (each.partition("=") for each in params)}
    if len(written) < len(params):
        raise InputError("--param names a parameter twice.")
    click.get_current_context().meta["resume"] = " Run the same command to resume."
    with open_session(_settings(**flags), stored=False) as session:
        found = tune(session, bot, written, against, trials)
    options.show(output, found, lambda: printable_lines(str(found)))
