"""Commands for a bot's author."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.text import count, printable

if TYPE_CHECKING:
    from arena.results.store import Store
    from arena.tournament.venue import Venue

_SPARRING = ("Threshold", "Grandma", "Chaser", "Timid", "Daredevil", "Random", "MaxScore")


@contextmanager
def _trial(
    setting: str | None, store: Path | None, seed: str | None, workers: int | None, **overrides: Any
) -> Iterator[tuple["Venue", "Store"]]:
    """Trials are stored as runs are, so that the games that they point to can be replayed."""
    from arena.results.store import Store
    from arena.tournament.file import read_setting
    from arena.tournament.venue import Venue

    tournament = replace(read_setting(setting, **overrides), seed=seed)
    path = store.absolute() if store else tournament.store_path
    with Venue(tournament, workers, path) as venue, Store(path, create=True) as stored:
        yield venue, stored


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

    The exit status is 1 if it forfeits a game, and 2 if it does not load.
    """
    from arena import strategies
    from arena.api import write_logs
    from arena.display import coaching, summary
    from arena.tournament.roster import installed_bot, numbered
    from arena.tournament.trials import one_table

    reports, lines = [], []
    with _trial(seed=seed or "check", workers=None, **flags) as (venue, store):
        venue.tournament = replace(venue.tournament, analysis=False)
        rivals = [installed_bot(getattr(strategies, name)) for name in _SPARRING]
        for entrant in venue.pick_all(bot):
            table = numbered([entrant, *rivals[: venue.tournament.players - 1]])
            runner = one_table(venue, store, table, "check")
            results, name = runner.play(), entrant.name
            row, profile = results.standing(name), runner.study.profiles[name].to_dict()
            faults = [fault for fault in runner.study.faults if fault["bot"] == name]
            speed = 1000 * profile["seconds"] / max(profile["decisions"], 1)
            verdict = f"{count(row.faults, 'fault')}" if row.faults else "no faults"
            against = ", ".join(each.name for each in table[1:])
            played = f"{count(row.games, 'game')} against {against}"
            lines.append(
                printable(
                    f"{name}: {verdict} in {played}. It won {row.win_rate:.0%}, "
                    f"thinking {speed:.3f} ms a move."
                )
            )
            lines += summary.fault_lines(faults, results.run, tracebacks=True)
            lines += coaching.warnings_of(name, profile, results.run)
            assert store.path
            lines += write_logs(runner.study, store.path, results.run)
            reports.append(
                {"bot": name, "run": results.run, "games": row.games, "win_rate": row.win_rate}
                | {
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
    from arena.api import tell, write_logs
    from arena.display import summary, tables
    from arena.tournament.trials import DUEL_GAMES, DUEL_MARGIN, play_duel

    with _trial(games=max_games or DUEL_GAMES, players=2, **flags) as (venue, store):
        outcome, runner, results = play_duel(venue, store, venue.pick(a, b), margin or DUEL_MARGIN)
        options.show(output, outcome, lambda: tables.paragraph(str(outcome)))
        assert store.path
        tell(summary.fault_lines(runner.study.faults, results.run))
        tell(write_logs(runner.study, store.path, results.run))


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
    from arena.api import tell
    from arena.display import coaching, summary
    from arena.solver.cache import solve
    from arena.solver.judging import KINDS
    from arena.tournament.coach import Coach
    from arena.tournament.trials import one_table

    with _trial(seed=seed or "review", players=2, **flags) as (venue, store):
        pupil, rival = venue.pick(bot, against)
        solve(venue.tournament.rules)  # Without a solution there is nothing to say.
        runner = one_table(venue, store, [pupil, rival], "review")
        coach = runner.study.profiles[pupil.name] = Coach(pupil.description, venue.tournament.rules)
        results = runner.play()
    row = results.standing(pupil.name)
    kinds = dict(zip(KINDS, (coach.costs / row.games).tolist()))
    # What is left over was lost in games that the bot never came to.
    kinds["forfeits"] = max((row.given_away or 0) - sum(list(kinds.values())[:-1]), 0)
    found = {
        "bot": pupil.name,
        "against": rival.name,
        "games": row.games,
        "win_rate": row.win_rate,
        "adjusted_win_rate": row.adjusted_win_rate,
        "given_away": row.given_away,
        "kinds": {k: round(cost, 6) for k, cost in kinds.items() if k != "forfeits" or row.faults},
        "positions": [p | {"game": f"{results.run}.{p['game']}"} for p in coach.costliest(top)],
    }
    options.show(output, found, lambda: coaching.review_text(found))
    tell(summary.fault_lines(runner.study.faults, results.run))
