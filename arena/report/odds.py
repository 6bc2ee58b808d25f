"""What a solution has to tell a player."""

from typing import Any

from arena.game import moves
from arena.game.bot import View
from arena.game.rules import STEP
from arena.report import tables
from arena.solver.solution import Solution


def bank_from(solution: Solution, dice_left: int, score: int, rival: int) -> int | None:
    """The fewest points at which to bank, or None if not before the target is well past."""
    stakes = range(STEP, solution.rules.target - score + 5000, STEP)
    return next((n for n in stakes if solution.should_bank(n, dice_left, score, rival)), None)


def quarters(solution: Solution, share: int) -> int:
    return solution.rules.target * share // 4 // STEP * STEP


def overview(solution: Solution) -> dict[str, Any]:
    one, two = quarters(solution, 1), quarters(solution, 2)
    situations = {
        "First turn": (0, 0),
        "Far behind": (one, quarters(solution, 3)),
        "Behind": (one, two),
        "Level": (one, one),
        "Ahead": (two, one),
    }
    dice, head_start = range(1, solution.rules.dice + 1), solution.fair_head_start()
    return {
        "first_player_wins": round(solution.win_probability(), 6),
        "fair_head_start": head_start,
        "first_player_wins_with_head_start": round(solution.win_probability(0, head_start), 6),
        "best_turn": round(solution.best_turn(), 6),
        "chart": [
            {
                "situation": name,
                "score": score,
                "opponent_score": rival,
                "bank_from": {str(left): bank_from(solution, left, score, rival) for left in dice},
            }
            for name, (score, rival) in situations.items()
        ],
    }


def overview_text(solution: Solution) -> str:
    facts, rules = overview(solution), solution.rules
    start = facts["fair_head_start"]
    entered = ", which counts as having entered" if start and rules.entry else ""
    rows = [
        [each["situation"], f"{each['score']:,}", f"{each['opponent_score']:,}"]
        + [f"{points:,}" if points else "never" for points in each["bank_from"].values()]
        for each in facts["chart"]
    ]
    dice = ["1 die", *(f"{left} dice" for left in range(2, rules.dice)), "hot dice"]
    lines = [
        f"With perfect play the first of two players wins {facts['first_player_wins']:.2%}.",
        f"The fairest head start for the second player is {start:,} points{entered}:",
        f"the first player then wins {facts['first_player_wins_with_head_start']:.2%}.",
        f"The best mean turn is {facts['best_turn']:,.1f} points.",
        "",
        "Bank when the turn holds at least this much, by the dice that you would throw next:",
        "",
        tables.plain(["", "You", "They", *dice], rows, "l" + "r" * (2 + rules.dice)),
        "",
        "Near the end the chart is too coarse: ask `arena advise`.",
    ]
    return "\n".join(lines)


def advice(solution: Solution, view: View) -> list[dict[str, Any]]:
    return [
        {
            "keep": move.dice,
            "bank": move.bank,
            "move": moves.describe(view, moves.encode(view, move)),
            "win_probability": round(value, 6),
        }
        for move, value in solution.move_values(view).items()
    ]


def advice_text(solution: Solution, view: View, most: int | None = None) -> str:
    ranked = advice(solution, view)[:most]
    best = ranked[0]["win_probability"]
    rows = [
        [each["move"], f"{chance:.2%}", f"{chance - best:+.2%}" if chance < best else "best"]
        for each in ranked
        for chance in [each["win_probability"]]
    ]
    return tables.plain(["Move", "You win", "Cost"], rows, "lrr")
