"""This module turns a solution into an overview and advice for a player."""

from typing import Any

from arena.game import moves
from arena.game.bot import Move, Offer, View
from arena.game.rules import Rules, least_bank
from arena.game.scoring import SIX_ONES, Keep
from arena.game.story import describe, describe_answer, describe_end
from arena.report import tables
from arena.report.thresholds import banking_chart, chart_cells, scope_of_chart, take_over_chart
from arena.solver.estimates import rank_of
from arena.solver.solution import Solution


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
    if rules.take_over:
        lines += [
            "",
            tables.paragraph(scope_of_chart()),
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


def position_line(view: View) -> str:
    """Describe the position that the advice takes for granted."""
    others = " and ".join(f"{score:,}" for score in view.opponent_scores)
    line = f"You have {view.score:,} points, against {others}."
    if view.last_turn:
        line += " It is your last turn."
    if not view.entered:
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
