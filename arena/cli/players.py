"""Commands for players: the rules, and the right move under them."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import InputError
from arena.files import shown
from arena.game.bot import Offer, View
from arena.game.reachable import check_reachable, check_scores
from arena.game.rules import STEP, Rules, least_bank, may_bank
from arena.language import LANGUAGES, speaking
from arena.news import note
from arena.text import count

if TYPE_CHECKING:
    from arena.config.settings import Settings

_rules_argument = click.argument("named", metavar="[PRESET|FILE]", required=False)


def _settings_of(named: str | None, setting: str | None, players: str | None) -> "Settings":
    """Read the rules that the argument or else `--rules` names, and warn if both do."""
    from arena.config.file import read_settings

    if named and setting:
        note(f"Warning: the rules are given twice. These are {named}, and not {setting}.")
    return read_settings(named or setting, players=players)


@click.command()
@_rules_argument
@options.rules
@click.option(
    "--html",
    is_flag=False,
    flag_value="",
    metavar="[PATH]",
    help="Write one page to print, with when to bank; by default results/rules.html.",
)
@options.players
@click.option("--lang", type=click.Choice(list(LANGUAGES)), help="The language of that page.")
@options.output()
def rules(
    named: str | None,
    setting: str | None,
    html: str | None,
    players: str | None,
    lang: str | None,
    output: str,
) -> None:
    """Print the scoring table and the rules in force."""
    from arena.report.rules import as_text

    if html and not (named or setting or html.lower().endswith((".html", ".htm", "/stdout"))):
        # In `arena rules --html zilch`, the word names the rules and not the page.
        named = html
        html = ""
    settings = _settings_of(named, setting, players)
    if html is None:
        if players or lang:
            flag = "--players" if players else "--lang"
            raise InputError(f"{flag} is for the page to print, so it needs --html.")
        options.show(output, asdict(settings.rules), lambda: as_text(settings.rules))
        return
    if output != "table":
        raise InputError("Give --html or --output, and not both.")
    from arena.report.saving import write_page
    from arena.report.sheet import sheet_page

    page = Path(html) if html else settings.results_dir / "rules.html"
    with speaking(lang or "en"):
        write_page(page, sheet_page(settings.rules, settings.players))
    click.echo(shown(page))


@click.command()
@_rules_argument
@options.rules
@options.players
@options.output()
def solve(named: str | None, setting: str | None, players: str | None, output: str) -> None:
    """Solve the game, and print when to bank, and under take_over when to take over."""
    from arena.report import odds
    from arena.solver import cache
    from arena.solver.round_cap import refuse_low_cap

    settings = _settings_of(named, setting, players)
    refuse_low_cap(settings.rules)
    solution = cache.solve(settings.rules, estimate=True)
    facts = odds.overview(solution, settings.players)
    options.show(output, facts, lambda: odds.overview_text(solution, facts))


@click.command()
@click.argument("dice", nargs=-1)
@click.option("--turn", type=options.WHOLE, default=0, help="The turn's points kept so far.")
@click.option(
    "--dice-left",
    "--left",
    "left",
    type=options.WHOLE,
    help="In place of DICE: stop, or throw so many?",
)
@click.option(
    "--offer",
    "is_offer",
    is_flag=True,
    help="--turn and --dice-left are on offer: take over? Scores that you leave out are level.",
)
@click.option("--score", type=options.WHOLE, help="Your banked score. Default: 0.")
@click.option(
    "--opponent",
    type=options.WHOLE,
    multiple=True,
    help="One for each opponent's score, the next player first. Default: all on 0.",
)
@click.option(
    "--busts", type=options.WHOLE, default=0, help="Your busts in a row, under a penalty."
)
@click.option("--opponent-busts", type=options.WHOLE, multiple=True, help="Theirs, one for each.")
@click.option("--entered", is_flag=True, help="You have entered, and penalties took you back to 0.")
@options.rules
@options.output()
def advise(
    dice: tuple[str, ...],
    turn: int,
    left: int | None,
    is_offer: bool,
    score: int | None,
    opponent: tuple[int, ...],
    setting: str | None,
    output: str,
    **penalties: Any,
) -> None:
    """Show every legal move for a throw, with its chance to win.

    With 350 in hand and 3 dice left, ask whether to stop: arena advise --turn 350 --dice-left 3

    Under take_over, ask about an offer: arena advise --offer --turn 600 --dice-left 3
    """
    from arena.config.file import read_settings
    from arena.report import odds
    from arena.solver import cache
    from arena.solver.round_cap import refuse_low_cap

    if is_offer and dice:
        raise InputError("--offer takes no dice. Give what is on offer as --turn and --dice-left.")
    if is_offer and left is None:
        raise InputError("--offer needs --dice-left, the number of dice that are on offer.")
    if bool(dice) == (left is not None):
        message = "Give the dice that you threw or --dice-left, and not both."
        if dice and opponent:
            message += " Each opponent needs an --opponent of its own."
        raise InputError(message)
    faces = _read_faces(dice) if dice else [1]  # A view needs dice, even with --dice-left.
    settings = read_settings(setting)
    if is_offer:
        settings = replace(settings, rules=_rules_with_offers(settings.rules, setting))
    if any(penalties.values()) and not settings.rules.bust_penalty:
        raise InputError("--busts, --opponent-busts and --entered need rules with a bust_penalty.")
    if opponent and settings.players not in (2, 1 + len(opponent)):
        note(
            f"Warning: {setting} seats {settings.players}; this is for {1 + len(opponent)} players."
        )
    opponents = opponent or (0,) * (settings.players - 1)
    if is_offer:
        score, opponents = _scores_at_offer(settings, turn, score, opponent)
    score = score or 0
    view = View.of(faces, turn, score, opponents, settings.rules, **penalties)
    if left is not None and not (turn and 1 <= left <= view.rules.dice):
        raise InputError(f"--dice-left is 1 to {view.rules.dice}, and needs the points as --turn.")
    if dice:
        check_reachable(view)
    else:
        check_scores(view)
    offer = _offer_in(view, left) if is_offer and left else None
    if dice and odds.why_no_advice(view):
        options.show(output, [], lambda: odds.why_no_advice(view))
        return
    refuse_low_cap(view.rules)
    solution = cache.solve(view.rules, estimate=True)
    if offer:
        ranked = odds.offer_advice(solution, offer)
    elif left:
        ranked = odds.stop_advice(solution, view, left)
    else:
        ranked = odds.advice(solution, view)
    if output == "table":
        note(odds.position_line(view))
    options.show(output, ranked, lambda: odds.advice_text(ranked))


def _rules_with_offers(rules: Rules, setting: str | None) -> Rules:
    """Return the rules for advice on an offer. If none were named, `take_over` is turned on."""
    if rules.take_over:
        return rules
    if setting:
        raise InputError(f"--offer needs rules with take_over, and {setting} has no offers.")
    note("These are the usual rules, with take_over. Name others with --rules.")
    return replace(rules, take_over=True)


def _scores_at_offer(
    settings: "Settings", offered: int, score: int | None, opponents: tuple[int, ...]
) -> tuple[int, tuple[int, ...]]:
    """Return the player's score and the opponents' at an offer, filling in those not given.

    They cannot be 0, since a bank has been made and the player has entered. So they are level with
    the best score given, or else at a quarter of the target, as in the charts.
    """
    rules = settings.rules
    given = opponents if score is None else (score, *opponents)
    level = max(given, default=rules.target // 4 // STEP * STEP)
    level = max(level, least_bank(rules, entered=False), offered)
    if score is None:
        score = min(level, rules.target - STEP)
    return score, opponents or (level,) * (settings.players - 1)


def _offer_in(view: View, dice_left: int) -> Offer:
    """Return the offer of the view's turn points. Raise `InputError` if it cannot arise."""
    rules = view.rules
    points = view.turn_points
    if not view.entered:
        raise InputError("Only a player who has entered gets an offer. Give your --score.")
    if not may_bank(rules, True, points, dice_left):
        raise InputError(f"Nobody may bank {points:,} with {count(dice_left, 'die')} left.")
    if points > max(view.opponent_scores):
        raise InputError(
            f"No opponent has the {points:,} points that are on offer. "
            "Give the banker's score, with those points in it, as the last --opponent."
        )
    return Offer.of(
        points,
        dice_left,
        view.score,
        view.opponent_scores,
        rules,
        busts=view.busts,
        opponent_busts=view.opponent_busts,
    )


def _read_faces(dice: tuple[str, ...]) -> list[int]:
    """Return the faces that were typed as digits, with or without spaces or commas between."""
    digits = re.sub(r"[\s,]", "", "".join(dice))
    if not re.fullmatch("[0-9]+", digits):
        raise InputError(f"Give the dice as digits, such as 1 1 5 2 3 4, not '{' '.join(dice)}'.")
    return [int(digit) for digit in digits]
