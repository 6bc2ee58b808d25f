"""This module turns a solution into charts and advice for a player."""

from typing import Any

from arena.game import moves
from arena.game.bot import Move, Offer, View
from arena.game.rules import STEP, Rules, least_bank
from arena.game.scoring import SIX_ONES, Keep
from arena.game.story import describe, describe_answer, describe_end
from arena.language import _, number
from arena.report import tables
from arena.solver.estimates import rank_of
from arena.solver.solution import Solution

_MAX_STAKE = 25_000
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
    return _first_stake(solution, range(least, most, STEP), True, dice_left, score, rivals)


def _first_stake(
    solution: Solution, stakes: range, to_bank: bool, dice_left: int, score: int, rivals: list[int]
) -> int | None:
    """Return the first of these stakes at which it is right to bank, or else to throw on.

    Under `take_over` the better move can change back and forth where the two are all but equal. So
    there it must stay the better one for a few steps.
    """
    span = _STEADY_STEPS if solution.rules.take_over else 1
    for stake in stakes:
        nearby = range(stake, stake + span * STEP, STEP)
        if all(banks(solution, each, dice_left, score, rivals) == to_bank for each in nearby):
            return stake
    return None


def bank_up_to(
    solution: Solution, least: int, dice_left: int, score: int, rivals: list[int]
) -> int | None:
    """Return the most points at which to bank, counting up from `least`, at which that is right.

    Under `take_over`, a large bank can leave so good an offer that throwing on is better again.
    Return None if that does not happen before the last quarter of the game.
    """
    stakes = range(least, min(quarters_of_target(solution, 3) - score, _MAX_STAKE), STEP)
    too_much = _first_stake(solution, stakes, False, dice_left, score, rivals)
    return too_much - STEP if too_much else None


def take_over_from(solution: Solution, dice_left: int, score: int, rivals: list[int]) -> int | None:
    """Return the fewest points at which to take over, or None if that is past the target."""
    rules = solution.rules
    for points in range(max(rules.min_bank, STEP), min(rules.target, _MAX_STAKE), STEP):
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
        thresholds = {
            str(dice_left): bank_from(solution, dice_left, score, rivals)
            for dice_left in range(1, solution.rules.dice + 1)
        }
        row = {"situation": name, "score": score, "opponent_score": rival, "bank_from": thresholds}
        if solution.rules.take_over:
            row["bank_up_to"] = {
                dice_left: least and bank_up_to(solution, least, int(dice_left), score, rivals)
                for dice_left, least in thresholds.items()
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
        limits = situation.get("bank_up_to", {})
        thresholds = [_cell(least, limits.get(dice)) for dice, least in situation[key].items()]
        rows.append([situation["situation"], *scores, *thresholds])
    some_dice = [_("{n} dice", n=dice_left) for dice_left in range(2, rules.dice)]
    dice = [_("1 die"), *some_dice, _("hot dice")][: len(chart[0][key])]
    return ["", _("You"), _("They"), *dice], rows


def _cell(least: int | None, most: int | None) -> str:
    """Return the text of a chart's cell: from how many points, and perhaps up to how many."""
    if not least:
        return _("never")
    return f"{number(least)}–{number(most)}" if most else number(least)


def has_ranges(chart: list[dict[str, Any]]) -> bool:
    """Whether a banking chart has a cell that gives an upper limit too."""
    return any(any(situation.get("bank_up_to", {}).values()) for situation in chart)


def overview(solution: Solution, players: int) -> dict[str, Any]:
    """Return what the solution says of the game as a whole, as plain data."""
    head_start = solution.fair_head_start()
    facts = {
        "first_player_wins": round(solution.win_probability(), 6),
        "fair_head_start": head_start,
        "first_player_wins_with_head_start": round(solution.win_probability(0, head_start), 6),
        "best_turn": round(solution.best_turn(), 6),
        "chart": banking_chart(solution, players),
        "players": players,
        "chances": [round(chance, 6) for chance in solution.win_probabilities([0] * players)],
        "estimated": not solution.is_exact([0] * players),
    }
    if solution.rules.take_over:
        facts["take_over_chart"] = take_over_chart(solution, players)
    return facts


def overview_text(solution: Solution, facts: dict[str, Any]) -> str:
    """Put the `facts` that `overview` returned into words and a table."""
    lines = _first_player_lines(solution, facts)
    if facts["estimated"]:
        lines.append("The chances and the chart are estimates.")
    rules = solution.rules
    afresh = ", with nothing taken over" if rules.take_over else ""
    lines += [
        f"The best mean turn is {facts['best_turn']:,.1f} points{afresh}.",
        "",
        "Bank when the turn holds at least this much, by the dice that you would throw next:",
        "",
        _chart_text(facts["chart"], rules),
    ]
    if has_ranges(facts["chart"]):
        lines += ["", "Above a range, throw on: a bank would leave too good an offer."]
    if rules.take_over:
        lines += [
            "",
            "Take over when at least this much is on offer, by the dice that you would throw:",
            "",
            _chart_text(facts["take_over_chart"], rules),
        ]
    lines += ["", "Near the end the chart is too coarse: ask `arena advise`."]
    return "\n".join(lines)


def _chart_text(chart: list[dict[str, Any]], rules: Rules) -> str:
    headers, rows = chart_cells(chart, rules)
    return tables.plain(headers, rows, "l" + "r" * (len(headers) - 1))


def _first_player_lines(solution: Solution, facts: dict[str, Any]) -> list[str]:
    """Say how much it is worth to throw first."""
    if facts["players"] > 2:
        shares = ", ".join(f"{chance:.1%}" for chance in facts["chances"])
        return [f"At a table of {facts['players']}, the players win, in order: {shares}."]
    head_start = facts["fair_head_start"]
    entered = ", which counts as having entered" if head_start and solution.rules.entry else ""
    play = "the best play" if facts["estimated"] else "perfect play"
    return [
        f"With {play} the first of two players wins {facts['first_player_wins']:.2%}.",
        f"The fairest head start for the second player is {head_start:,} points{entered}:",
        f"the first player then wins {facts['first_player_wins_with_head_start']:.2%}.",
    ]


def advice(solution: Solution, view: View) -> list[dict[str, Any]]:
    """Return every move at a throw with its chance to win, the best move first."""
    ranked = []
    for move, chance in solution.move_values(view).items():
        code = moves.encode(view, move)
        keep = view.keeps[code // 2]
        banked = view.total(keep) if move.bank and view.can_bank(keep) else 0
        ranked.append(_rated_move(solution, view, move, describe(view, code), chance, banked))
    return ranked


def why_no_advice(view: View) -> str:
    """Say why a throw leaves nothing to choose. The text is empty if there is a choice."""
    if view.rules.six_ones_wins and view.dice == SIX_ONES:
        return "Six 1s win the game on the spot."
    if not view.keeps:
        return "Nothing scores: it is a bust, and the turn is over."
    return ""


def stop_advice(solution: Solution, view: View, dice_left: int) -> list[dict[str, Any]]:
    """Rate stopping and throwing on, the better first. The view's turn points are already kept."""
    throwing, stopping = solution._throw_or_stop(view, dice_left)
    kept = Keep((), 0, dice_left)

    def rated(bank: bool, chance: float) -> dict[str, Any]:
        banked = view.turn_points if bank and view.can_bank(kept) else 0
        words = describe_end(view, kept, bank)
        return _rated_move(solution, view, Move(kept, bank), words, chance, banked)

    throw_on = rated(bank=False, chance=throwing)
    stop = rated(bank=True, chance=stopping)
    if rank_of(stopping, stops=True) > throwing:
        return [stop, throw_on]
    return [throw_on, stop]


def offer_advice(solution: Solution, offer: Offer) -> list[dict[str, Any]]:
    """Rate taking over and declining, the better first."""
    is_estimated = not solution.is_exact((offer.score, *offer.opponent_scores))
    return [
        {
            "take_over": takes_over,
            "move": describe_answer(offer, moves.encode_answer(takes_over)),
            "win_probability": round(chance, 6),
            "estimated": is_estimated,
        }
        for takes_over, chance in solution.offer_values(offer).items()
    ]


def position_line(view: View | Offer) -> str:
    """Describe the position that the advice takes for granted."""
    others = " and ".join(f"{score:,}" for score in view.opponent_scores)
    line = f"You have {view.score:,} points, against {others}."
    if view.last_turn:
        line += " It is your last turn."
    if isinstance(view, View) and not view.entered:
        line += f" You have not entered, so a bank takes {least_bank(view.rules, False):,}."
    return line


def advice_text(ranked: list[dict[str, Any]]) -> str:
    """Return a table of rated moves, with what each costs beside the best, which comes first."""
    best = ranked[0]["win_probability"]
    rows = []
    for move in ranked:
        chance = move["win_probability"]
        mark = "~" if move["estimated"] else ""
        cost = f"{chance - best:+.2%}" if chance < best else "best"
        rows.append([move["move"], f"{mark}{chance:.2%}", cost])
    text = tables.plain(["Move", "You win", "Cost"], rows, "lrr")
    if any(move["estimated"] for move in ranked):
        text += "\n\n~ marks an estimate."
    return text


def _rated_move(
    solution: Solution, view: View, move: Move, words: str, chance: float, banked: int
) -> dict[str, Any]:
    """Return a move and its chance to win as plain data. The move adds `banked` to the score."""
    return {
        "keep": move.dice,
        "bank": move.bank,
        "move": words,
        "win_probability": round(chance, 6),
        "estimated": not solution.is_exact((view.score + banked, *view.opponent_scores)),
    }
