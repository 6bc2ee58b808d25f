"""Commands for a bot's author."""

import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from arena.cli import options
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.api.workbench.session import Session
    from arena.game.entrant import Entrant
    from arena.stats.outcomes import Check
    from arena.store.graded import Grade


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
def check(
    bot: str | None,
    everyone: bool,
    setting: str | None,
    seed: str | None,
    output: str,
    **flags: Any,
) -> None:
    """Try a bot for a few hundred games, and show what breaks it.

    Of several bots in a file, those that need parameters are passed over.
    The exit status is 1 if it forfeits a game, and 2 if it does not load; with --all, 1 for either.
    """
    from arena.api.workbench.check import SEED, bots_named, check_bots
    from arena.api.workbench.session import open_session
    from arena.config.marks import is_a_clubs
    from arena.config.places import bots_dir_of

    if bool(bot) == everyone:
        raise InputError("Name one bot to check, or else give --all.")
    if bot and output == "csv":
        raise InputError("--output csv is for --all.")
    rules: str | Path | None = setting or None
    if not setting and (everyone or is_a_clubs(bots_dir_of(None, None))):
        rules = options.named_or_organisers_file(None)
    with open_session(rules, stored=True, seed=seed or SEED, **flags) as session:
        if bot is None:
            _check_all(session, output)
        bots = _as_uploaded(session, Path(bot)) or bots_named(session, bot)
        checks = [check_bots(session, [entrant])[0] for entrant in bots]
        grades = [_estimate_grade(session, entrant) for entrant in bots]
    _show_checks(checks, grades, output)
    sys.exit(0 if all(checks) else 1)


def _show_checks(checks: list["Check"], grades: list["Grade | None"], output: str) -> None:
    """Print each bot's check, with its estimated grade if it has one."""
    from arena.report.private import estimate_text

    keys = ("bot", "run", "games", "win_rate", "faults", "void_stops", "sure_losses")
    rows = []
    texts = []
    for checked, grade in zip(checks, grades):
        row = {key: getattr(checked, key) for key in keys}
        texts.append(str(checked))
        if grade:
            row |= grade.points._asdict()
            texts.append(estimate_text(grade))
        rows.append(row)
    options.show(output, rows, lambda: "\n".join(texts))


def _as_uploaded(session: "Session", path: Path) -> list["Entrant"]:
    """Return the bot in a notebook or an archive, laid out as if it were handed in.

    For any other path, the list is empty.
    """
    from arena.contest.intake.archives import is_archive
    from arena.contest.intake.submission import laid_out_copy
    from arena.entrants.choices import bots_in, complete, only_bot_of

    needs_laying_out = path.suffix.lower() == ".ipynb" or is_archive(path.name)
    if not (needs_laying_out and path.is_file()):
        return []
    with laid_out_copy(path) as copy:
        bots = bots_in(session.finder, copy, origin=path.absolute())
    return [complete(only_bot_of(bots, str(path)))]


def _estimate_grade(session: "Session", bot: "Entrant") -> "Grade | None":
    """Estimate the bot's grade, if the tournament has `grading`.

    A student may lack one of the bots that the file names, so a failure is only a remark.
    """
    if not session.settings.course.grading:
        return None
    from arena.contest.results.grading import estimate

    try:
        return estimate(session.finder, bot)
    except InputError as error:
        session.remarks.append(f"The grade cannot be estimated. {error}")
        return None


def _check_all(session: "Session", output: str) -> NoReturn:
    """Print a verdict for each entrant, and exit with 1 if any has faults or does not load."""
    from arena.config.file import read_tournament
    from arena.contest.results.checking import check_all
    from arena.course.shelf import with_hand_edits
    from arena.report import contest

    file = read_tournament(session.settings.path)
    file = replace(file, settings=with_hand_edits(session.settings))
    verdicts, likenesses = check_all(session, file)
    rows = list(map(asdict, verdicts))
    as_csv = contest.rows_as_csv(rows, ["id", "name", "verdict"])
    options.show(
        output, rows, lambda: as_csv if output == "csv" else contest.verdicts_text(rows, likenesses)
    )
    has_failures = any(row["verdict"] in ("faults", "not loaded") for row in rows)
    sys.exit(1 if has_failures else 0)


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
    With --against, each plays that bot instead, on the same dice.
    At a larger table they sit together, and the bots of --against take the other seats.
    """
    from arena.api.workbench.duel import MARGIN, MAX_GAMES, duel, read_max_games
    from arena.api.workbench.session import open_session
    from arena.report import tables

    games = read_max_games(max_games or MAX_GAMES)
    with open_session(flags.pop("setting"), stored=True, games=games, **flags) as session:
        outcome = duel(session, (a, b), against, margin or MARGIN)
        options.show(output, outcome, lambda: tables.paragraph(str(outcome)))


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
    from arena.api.workbench.review import SEED, review
    from arena.api.workbench.session import open_session
    from arena.report import coaching, summary

    with open_session(flags.pop("setting"), stored=True, seed=seed or SEED, **flags) as session:
        reviewed = review(session, bot, against, top)
        flag = summary.store_flag(session.store.path)
        options.show(output, reviewed, lambda: coaching.review_text(reviewed, flag))


@click.command()
@click.argument("bot", metavar="BOT|FILE")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="NAME=VALUES",
    help="One to tune: points=200..1000, in steps 200..1000:50, nerve=0.5..2.0 or "
    "style=bold,timid. Repeatable.",
)
@options.against
@click.option(
    "--field",
    multiple=True,
    metavar="BOT",
    help="Draw the opponents evenly from these; repeatable.",
)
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
    field: tuple[str, ...],
    trials: int | None,
    output: str,
    **flags: Any,
) -> None:
    """Search for the parameters that make a bot win most.

    It ends by playing the best values against the starting ones, on fresh dice.
    """
    from arena.api.workbench.session import open_session
    from arena.api.workbench.tune import tune
    from arena.text import printable_lines

    written = {}
    for param in params:
        name, _, values = param.partition("=")
        written[name.strip()] = values
    if len(written) < len(params):
        raise InputError("--param names a parameter twice.")
    click.get_current_context().meta["resume"] = " Run the same command to resume."
    with open_session(flags.pop("setting"), **flags) as session:
        tuning = tune(session, bot, written, against, trials, field)
    options.show(output, tuning, lambda: printable_lines(str(tuning)))
