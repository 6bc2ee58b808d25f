"""This module works out the charts that say when to bank, and when to take over."""

from itertools import groupby
from typing import Any

from arena.game.bot import Offer, View
from arena.game.rules import STEP, Rules, least_bank
from arena.language import _, number
from arena.solver.solution import Solution

_MAX_STAKE = 25_000
_MAX_STAKE_WITH_OFFERS = 3000
"""Under `take_over`, the banking chart covers turns of up to this many points."""
_STEADY_STEPS = 3


def banks(solution: Solution, stake: int, dice_left: int, score: int, rivals: list[int]) -> bool:
    """Whether it is best to bank with `stake` points in the turn and `dice_left` dice to throw.

    It is like `should_bank`, but quick enough for a chart, since it estimates final rounds too.
    """
    view = View.of([1], stake, score, rivals, solution.rules)
    throwing, stopping = solution._values_of(view, [(stake, dice_left)], exact_final_round=False)
    return stopping > throwing + 1e-7


def bank_from(solution: Solution, dice_left: int, score: int, rivals: list[int]) -> int | None:
    """Return the fewest points at which to bank, or None if that is well past the target."""
    rules = solution.rules
    least = max(least_bank(rules, score > 0), STEP)
    most = min(rules.target - score + 5000, _MAX_STAKE)
    for stake in range(least, most, STEP):
        if banks(solution, stake, dice_left, score, rivals):
            return stake
    return None


def bank_ranges(
    solution: Solution, dice_left: int, score: int, rivals: list[int]
) -> list[tuple[int, int | None]]:
    """List the ranges of points in which to bank under `take_over`, from the lowest.

    A large bank can leave so good an offer that throwing on is better again. The list covers only
    what `scope_of_chart` says, and a range that goes on to the end of that has no upper end.
    Where the two moves are all but equal, the better one can change back and forth. So a change
    that does not hold for a few steps is passed over.
    """
    rules = solution.rules
    least = max(least_bank(rules, score > 0), STEP)
    most = min(_MAX_STAKE_WITH_OFFERS, rules.target - score - STEP)
    stakes = range(least, most + STEP, STEP)
    ranges: list[tuple[int, int | None]] = []
    is_banking = False
    for is_best, group in groupby(stakes, lambda at: banks(solution, at, dice_left, score, rivals)):
        stretch = list(group)
        is_steady = len(stretch) >= _STEADY_STEPS or stretch[-1] == most
        if not is_steady or is_best == is_banking:
            continue
        if is_best:
            ranges.append((stretch[0], None))
        else:
            ranges[-1] = (ranges[-1][0], stretch[0] - STEP)
        is_banking = is_best
    return ranges


def scope_of_chart() -> str:
    """Say how to read the banking chart under `take_over`, and where it stops holding."""
    return _(
        "Between and above a cell's ranges, throw on: a bank would leave too good an offer. The "
        "chart holds for turns of up to {points} points that stay short of the target.",
        points=_MAX_STAKE_WITH_OFFERS,
    )


def take_over_from(solution: Solution, dice_left: int, score: int, rivals: list[int]) -> int | None:
    """Return the fewest points at which to take over, or None if the banker has too few."""
    rules = solution.rules
    for points in range(max(rules.min_bank, STEP), min(rivals[-1], _MAX_STAKE) + STEP, STEP):
        if solution.should_take_over(Offer.of(points, dice_left, score, rivals, rules)):
            return points
    return None


def quarters_of_target(solution: Solution, quarters: int) -> int:
    """Return the score that is so many quarters of the way to the target, rounded down."""
    points = solution.rules.target * quarters // 4
    return points // STEP * STEP


def _situations(solution: Solution) -> dict[str, tuple[int, int]]:
    """Return the situations of a chart, each with the player's score and the opponents'."""
    quarter = quarters_of_target(solution, 1)
    half = quarters_of_target(solution, 2)
    three_quarters = quarters_of_target(solution, 3)
    return {
        _("First turn"): (0, 0),
        _("Far behind"): (quarter, three_quarters),
        _("Behind"): (quarter, half),
        _("Level"): (quarter, quarter),
        _("Ahead"): (half, quarter),
    }


def banking_chart(solution: Solution, players: int) -> list[dict[str, Any]]:
    """Work out when to bank in a few situations, with all the opponents on one score."""
    chart = []
    for name, (score, rival) in _situations(solution).items():
        rivals = [rival] * (players - 1)
        row: dict[str, Any] = {"situation": name, "score": score, "opponent_score": rival}
        all_dice = range(1, solution.rules.dice + 1)
        if solution.rules.take_over:
            ranges = {str(dice): bank_ranges(solution, dice, score, rivals) for dice in all_dice}
            row["bank_from"] = {dice: each[0][0] if each else None for dice, each in ranges.items()}
            row["bank_ranges"] = ranges
        else:
            row["bank_from"] = {
                str(dice): bank_from(solution, dice, score, rivals) for dice in all_dice
            }
        chart.append(row)
    return chart


def take_over_chart(solution: Solution, players: int) -> list[dict[str, Any]]:
    """Work out when to take over, in the situations of the banking chart after the first turn."""
    rules = solution.rules
    most_dice = rules.dice - 1 if rules.must_roll_hot_dice else rules.dice
    chart = []
    for name, (score, rival) in list(_situations(solution).items())[1:]:
        rivals = [rival] * (players - 1)
        thresholds = {
            str(dice_left): take_over_from(solution, dice_left, score, rivals)
            for dice_left in range(1, most_dice + 1)
        }
        chart.append(
            {
                "situation": name,
                "score": score,
                "opponent_score": rival,
                "take_over_from": thresholds,
            }
        )
    return chart


def chart_cells(chart: list[dict[str, Any]], rules: Rules) -> tuple[list[str], list[list[str]]]:
    """Return the headers and the rows of a banking chart or a take-over chart, as text."""
    key = "bank_from" if "bank_from" in chart[0] else "take_over_from"
    rows = []
    for situation in chart:
        scores = [number(situation["score"]), number(situation["opponent_score"])]
        ranges = situation.get("bank_ranges", {})
        thresholds = [_cell(least, ranges.get(dice, [])) for dice, least in situation[key].items()]
        rows.append([situation["situation"], *scores, *thresholds])
    some_dice = [_("{n} dice", n=dice_left) for dice_left in range(2, rules.dice)]
    dice = [_("1 die"), *some_dice, _("hot dice")][: len(chart[0][key])]
    return ["", _("You"), _("They"), *dice], rows


def _cell(least: int | None, ranges: list[tuple[int, int | None]]) -> str:
    """Return the text of a chart's cell: from how many points, or in which ranges of points."""
    if not least:
        return _("never")
    if ranges in ([], [(least, None)]):
        return number(least)
    texts = [f"{number(low)}–{number(high)}" if high else f"{number(low)}+" for low, high in ranges]
    return " / ".join(texts)
