"""One game told throw by throw, for the terminal and for the page's viewer."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.game import moves
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import spell
from arena.game.story import seats_in, throws_of
from arena.report import tables
from arena.report.summary import cause_of
from arena.solver.judging import judge
from arena.solver.solution import Solution
from arena.store.games import StoredGame
from arena.text import shorten

WORTH_TELLING = 0.001
"""A move that costs less win probability is not pointed out."""


def story_of(
    game: str, seated: Sequence[str], rules: Rules, trace: Trace, solution: Solution | None
) -> dict[str, Any]:
    """Plain data. `chance` is the first player's, after the move."""
    verdicts = judge(solution, trace)[0] if solution else None
    throws = []
    for at, throw in enumerate(throws_of(trace, rules)):
        view, move = throw.view, throw.move
        keep = view.keeps[move // 2] if throw.decided else None
        told: dict[str, Any] = {
            "seat": throw.seat,
            "round": view.round,
            "dice": view.dice,
            "kept": keep.dice if keep else view.dice if move == moves.WINNING_THROW else (),
            "move": throw.words(),
            "at_stake": view.total(keep) if keep else 0,
            "ends_turn": not keep or move % 2 == 1,
            "scores": throw.scores,
        }
        if verdicts is not None:
            value, cost = float(verdicts["value"][at]), float(verdicts["cost"][at])
            told["chance"] = round(1 - value if throw.seat else value, 4)
            if cost >= WORTH_TELLING:
                told["better"] = moves.describe(view, int(verdicts["best_move"][at]))
                told["cost"] = round(cost, 4)
        throws.append(told)
    end = trace.games[0]
    return {
        "game": game,
        "bots": list(seated),
        "scores": end["scores"][: len(seated)].tolist(),
        "winners": seats_in(end["winners"]),
        "forfeited": seats_in(end["forfeited"]),
        "result": result_of(seated, end),
        "throws": throws,
    }


def result_of(seated: Sequence[str], end: Any) -> str:
    winners = [seated[seat] for seat in seats_in(end["winners"])]
    verdict = f"A draw between {' and '.join(winners)}"
    if len(winners) < 2:
        verdict = f"Winner: {winners[0]}" if winners else "Nobody wins"
    out = seats_in(end["forfeited"])
    scores = (
        f"{n} {end['scores'][at]:,}" + (" (forfeited)" if at in out else "")
        for at, n in enumerate(seated)
    )
    return f"{verdict}. Final score: {', '.join(scores)}."


def forfeit_lines(game: StoredGame) -> Iterator[str]:
    """Why each bot that forfeited did so, as far as its batch recorded that."""
    for seat in seats_in(game.trace.games["forfeited"][0]):
        faults = game.faults_of(seat)
        own = [fault for fault in faults if fault.deal == game.deal]
        causes = "; or ".join(map(cause_of, own or faults))
        if causes:
            yield f"{game.seated[seat]} forfeited{'' if own else ', as in other games'} {causes}"
        if any(fault.among > 1 for fault in own or faults):
            yield "Its last position was one of many in that call. --bot finds the one that fails."


def game_verdict(name: str, seat: int, trace: Trace, solution: Solution) -> str:
    """For one of two players: how lucky they were, and their worst move."""
    verdicts, (luck, costs, worst) = judge(solution, trace)
    net = luck[0, seat] - luck[0, 1 - seat]
    opening = (
        f"{name}: {'lucky' if net >= 0 else 'unlucky'}. The dice were worth {net:+.0%} of a win, "
        f"and mistakes cost {costs[0, seat]:.1%}."
    )
    if worst[0, seat] < WORTH_TELLING:
        return f"{opening}\n  Worst move: none worth mentioning. Well played."
    at = int((verdicts["cost"] * (trace.events["seat"] == seat)).argmax())
    throw = throws_of(trace, solution.rules)[at]
    better = moves.describe(throw.view, int(verdicts["best_move"][at]))
    return (
        f"{opening}\n"
        f"  Worst move: round {throw.view.round}, {spell(throw.view.dice)}: {throw.words()}.\n"
        f"  Better: {better} (+{worst[0, seat]:.1%})."
    )


def as_text(game: dict[str, Any]) -> str:
    rows, turn_begins = [], True
    for throw in game["throws"]:
        who = (
            [throw["round"], shorten(game["bots"][throw["seat"]], 24)] if turn_begins else ["", ""]
        )
        score = f"{throw['scores'][throw['seat']]:,}" if throw["ends_turn"] else ""
        chance = f"{throw['chance']:.1%}" if "chance" in throw else ""
        rows.append([*who, spell(throw["dice"]), throw["move"], score, chance])
        if "better" in throw:
            rows.append(["", "", "", f"? better: {throw['better']}", "", f"({throw['cost']:.1%})"])
        turn_begins = throw["ends_turn"]
    title = f"Game {game['game']}: {' v '.join(game['bots'])}."
    analysed = any("chance" in throw for throw in game["throws"])
    if analysed:
        title += f" Chance is {game['bots'][0]}'s; a mistake's cost is in brackets."
    headers = ["Round", "Player", "Throw", "Move", "Score", "Chance" if analysed else ""]
    table = [tables.plain(headers, rows, "rlllrr", squeeze=3)] if rows else []
    return "\n\n".join([tables.paragraph(title), *table, tables.paragraph(game["result"])])
