"""Commands for players: the rules, and the right move under them."""

import re
from dataclasses import asdict

import click

from arena.cli import options
from arena.errors import InputError
from arena.events import note
from arena.game.bot import View
from arena.game.reachable import check_reachable
from arena.game.rules import Rules
from arena.game.scoring import SIX_ONES

_setting = click.argument("named", metavar="[PRESET|FILE]", required=False)


def _rules_of(named: str | None, setting: str | None) -> Rules:
    from arena.config.file import read_settings

    if named and setting:
        note(f"Warning: the rules are given twice. These are {named}, and not {setting}.")
    return read_settings(named or setting).rules


@click.command()
@_setting
@options.rules
@options.output()
def rules(named: str | None, setting: str | None, output: str) -> None:
    """Print the scoring table and the rules in force."""
    from arena.report.rules import as_text

    found = _rules_of(named, setting)
    options.show(output, asdict(found), lambda: as_text(found))


@click.command()
@_setting
@options.rules
@options.output()
def solve(named: str | None, setting: str | None, output: str) -> None:
    """Solve the two-player game, and print when to bank."""
    from arena.report import odds
    from arena.solver import cache

    solution = cache.solve(_rules_of(named, setting))
    options.show(output, odds.overview(solution), lambda: odds.overview_text(solution))


@click.command()
@click.argument("dice", nargs=-1, required=True)
@click.option("--turn", type=options.WHOLE, default=0, help="The turn's points before this throw.")
@click.option("--score", type=options.WHOLE, default=0, help="Your banked score.")
@click.option("--opponent", type=options.WHOLE, multiple=True, help="Your opponent's banked score.")
@options.rules
@options.output()
def advise(
    dice: tuple[str, ...],
    turn: int,
    score: int,
    opponent: tuple[int, ...],
    setting: str | None,
    output: str,
) -> None:
    """Show every legal move for a throw, with its chance to win."""
    from arena.config.file import read_settings
    from arena.report import odds
    from arena.solver import cache

    if len(opponent) > 1:
        raise InputError("The game is solved for one opponent. For a guide, give the leader alone.")
    typed = re.sub(r"[\s,]", "", "".join(dice))
    if not re.fullmatch("[0-9]+", typed):
        raise InputError(f"Give the dice as digits, such as 1 1 5 2 3 4, not '{' '.join(dice)}'.")
    view = View.of(map(int, typed), turn, score, opponent or (0,), read_settings(setting).rules)
    check_reachable(view)
    if not view.keeps:
        options.show(output, [], lambda: "Nothing scores: it is a bust, and the turn is over.")
    elif view.rules.six_ones_wins and view.dice == SIX_ONES:
        options.show(output, [], lambda: "Six 1s win the game on the spot.")
    else:
        solution = cache.solve(view.rules)
        options.show(output, odds.advice(solution, view), lambda: odds.advice_text(solution, view))
