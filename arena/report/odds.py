"""What a solution has to tell a player."""

from typing import Any

from arena.game import moves
from arena.game.bot import Move, View
from arena.game.rules import STEP, least_bank
from arena.game.scoring import SIX_ONES, Keep
from arena.game.story import describe, describe_end
from arena.language import _, number
from arena.report import tables
from arena.solver.estimates import rank_of
from arena.solver.solution import Solution

_MAX_STAKE = 25_000


def banks(solution: Solution, stake: int, dice_left: int, score: int, rivals: list[int]) -> bool:
    """As `should_bank`, but quick enough for a chart, since final rounds are estimated too."""
    view = View.of([1], stake, score, rivals, solution.rules)
    throwing, stopping = solution._values_of(view, [(stake, dice_left)], exact_final_round=False)
    return stopping > throwing + 1e-7


def bank_from(solution: Solution, dice_left: int, score: int, rivals: list[int]) -> int | None:
    """The fewest points at which to bank, or None if not before the target is well past."""
    rules = solution.rules
    most = min(rules.target - score + 5000, _MAX_STAKE)
    stakes = range(max(least_bank(rules, score > 0), STEP), most, STEP)
    return next((n for n in stakes if banks(solution, n, dice_left, score, rivals)), None)


def quarters(solution: Solution, share: int) -> int:
    return solution.rules.target * share // 4 // STEP * STEP


def banking_chart(solution: Solution, players: int) -> list[dict[str, Any]]:
    """When to bank in a few situations, with all the opponents on one score."""
    one, two = quarters(solution, 1), quarters(solution, 2)
    situations = {
        _("First turn"): (0, 0),
        _("Far behind"): (one, quarters(solution, 3)),
        _("Behind"): (one, two),
        _("Level"): (one, one),
        _("Ahead"): (two, one),
    }
    return [
        {
            "situation": name,
            "score": score,
            "opponent_score": rival,
            "bank_from": {
                str(left): bank_from(solution, left, score, [rival] * (players - 1))
                for left in range(1, solution.rules.dice + 1)
            },
        }
        for name, (score, rival) in situations.items()
    ]


def chart_cells(chart: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [each["situation"], number(each["score"]), number(each["opponent_score"])]
        + [number(points) if points else _("never") for points in each["bank_from"].values()]
        for each in chart
    ]
    dice = (_("{n} dice", n=left) for left in range(2, len(chart[0]["bank_from"])))
    return ["", _("You"), _("They"), _("1 die"), *dice, _("hot dice")], rows


def overview(solution: Solution, players: int) -> dict[str, Any]:
    head_start = solution.fair_head_start()
    return {
        "first_player_wins": round(solution.win_probability(), 6),
        "fair_head_start": head_start,
        "first_player_wins_with_head_start": round(solution.win_probability(0, head_start), 6),
        "best_turn": round(solution.best_turn(), 6),
        "chart": banking_chart(solution, players),
        "players": players,
        "chances": [round(each, 6) for each in solution.win_probabilities([0] * players)],
        "estimated": not solution.is_exact([0] * players),
    }


def overview_text(solution: Solution, facts: dict[str, Any]) -> str:
    start, (headers, rows) = facts["fair_head_start"], chart_cells(facts["chart"])
    entered = ", which counts as having entered" if start and solution.rules.entry else ""
    play = "the best play" if facts["estimated"] else "perfect play"
    lines = [
        f"With {play} the first of two players wins {facts['first_player_wins']:.2%}.",
        f"The fairest head start for the second player is {start:,} points{entered}:",
        f"the first player then wins {facts['first_player_wins_with_head_start']:.2%}.",
    ]
    if facts["players"] > 2:
        shares = ", ".join(f"{chance:.1%}" for chance in facts["chances"])
        lines = [f"At a table of {facts['players']}, the players win, in order: {shares}."]
    lines += ["The chances and the chart are estimates."] if facts["estimated"] else []
    lines += [
        f"The best mean turn is {facts['best_turn']:,.1f} points.",
        "",
        "Bank when the turn holds at least this much, by the dice that you would throw next:",
        "",
        tables.plain(headers, rows, "l" + "r" * (len(headers) - 1)),
        "",
        "Near the end the chart is too coarse: ask `arena advise`.",
    ]
    return "\n".join(lines)


def advice(solution: Solution, view: View) -> list[dict[str, Any]]:
    """Every move at a throw, best first."""
    ranked = []
    for move, value in solution.move_values(view).items():
        code = moves.encode(view, move)
        keep, words = view.keeps[code // 2], describe(view, code)
        banked = view.total(keep) * (move.bank and view.can_bank(keep))
        ranked.append(_line(solution, view, move, words, value, banked))
    return ranked


def why_no_advice(view: View) -> str:
    """A sentence, if the throw leaves nothing to choose."""
    if view.rules.six_ones_wins and view.dice == SIX_ONES:
        return "Six 1s win the game on the spot."
    return "" if view.keeps else "Nothing scores: it is a bust, and the turn is over."


def stop_advice(solution: Solution, view: View, dice_left: int) -> list[dict[str, Any]]:
    """Stopping and throwing on, best first, with the view's turn points already kept."""
    throwing, stopping = solution._throw_or_stop(view, dice_left)
    kept = Keep((), 0, dice_left)
    banked = view.turn_points * view.can_bank(kept)
    ranked = [
        _line(solution, view, Move(kept, bank), describe_end(view, kept, bank), *rest)
        for bank, rest in ((False, (throwing, 0)), (True, (stopping, banked)))
    ]
    return ranked[::-1] if rank_of(stopping, stops=True) > throwing else ranked


def position_line(view: View) -> str:
    """What the advice takes for granted."""
    others = " and ".join(f"{score:,}" for score in view.opponent_scores)
    last = " It is your last turn." if view.last_turn else ""
    entry = f" You have not entered, so a bank takes {least_bank(view.rules, False):,}."
    return f"You have {view.score:,} points, against {others}.{last}{'' if view.entered else entry}"


def advice_text(ranked: list[dict[str, Any]]) -> str:
    best, estimated = ranked[0]["win_probability"], [each["estimated"] for each in ranked]
    rows = []
    for each in ranked:
        chance = each["win_probability"]
        cost = f"{chance - best:+.2%}" if chance < best else "best"
        rows.append([each["move"], f"{'~' if each['estimated'] else ''}{chance:.2%}", cost])
    table = tables.plain(["Move", "You win", "Cost"], rows, "lrr")
    return table + ("\n\n~ marks an estimate." if any(estimated) else "")


def _line(
    solution: Solution, view: View, move: Move, words: str, value: float, banked: int
) -> dict[str, Any]:
    return {
        "keep": move.dice,
        "bank": move.bank,
        "move": words,
        "win_probability": round(value, 6),
        "estimated": not solution.is_exact((view.score + banked, *view.opponent_scores)),
    }
