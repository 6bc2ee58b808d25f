"""This module tells one game throw by throw, for the terminal and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.game import moves
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import spell
from arena.game.story import Answer, Step, Throw, describe, seats_in, throws_of
from arena.language import _, number
from arena.report import tables
from arena.report.summary import cause_of
from arena.solver.judging import Judgement, is_estimated, judge
from arena.solver.solution import Solution
from arena.store.entrants import Labels
from arena.store.games import StoredGame
from arena.store.models import BatchFault
from arena.text import shorten

WORTH_TELLING = 0.001
"""A move that costs less win probability is not pointed out."""

_KINDS = {moves.BUST: "bust", moves.WINNING_THROW: "winning throw", moves.FORFEIT: "forfeit"}
_KINDS |= {moves.DECLINE: "decline", moves.TAKE_OVER: "take over"}


def story_of(
    game: str, seated: Sequence[str], rules: Rules, trace: Trace, solution: Solution | None
) -> dict[str, Any]:
    """Return a game as plain data, throw by throw. With a solution, each move is judged too."""
    judgement = judge(solution, trace) if solution else None
    throws = []
    for index, throw in enumerate(throws_of(trace, rules)):
        facts = _offer_facts(throw) if isinstance(throw, Answer) else _throw_facts(throw)
        if judgement:
            facts |= _judged_facts(throw, index, judgement)
        throws.append(facts)
    end = trace.games[0]
    if judgement and throws:
        shares = [round(share, 4) for share in final_chances(end, len(seated))]
        throws[-1] |= {"chances": shares, "chance": shares[0]}
    return {
        "game": game,
        "bots": list(seated),
        "scores": end["scores"][: len(seated)].tolist(),
        "winners": seats_in(end["winners"]),
        "forfeited": seats_in(end["forfeited"]),
        "result": str(result_of(seated, end)),
        "estimated": solution is not None and is_estimated(solution, len(seated)),
        "throws": throws,
    }


def _throw_facts(throw: Throw) -> dict[str, Any]:
    """Return what was thrown and what the player did with it, as plain data."""
    view = throw.view
    keep = view.keeps[throw.move // 2] if throw.decided else None
    return {
        "seat": throw.seat,
        "round": view.round,
        "dice": view.dice,
        "kept": throw.kept,
        "move": throw.words(),
        "at_stake": view.total(keep) if keep else 0,
        "ends_turn": throw.ends_turn,
        "scores": throw.scores,
        "kind": _KINDS.get(throw.move, "move"),
        "turn_points": view.turn_points,
        "keep": keep.dice if keep else None,
        "bank": throw.move % 2 == 1 if keep else None,
        "banked": throw.banked,
    }


def _offer_facts(answer: Answer) -> dict[str, Any]:
    """Return an offer and its answer as plain data. It has every field that a throw has."""
    offer = answer.offer
    return {
        "seat": answer.seat,
        "round": offer.round,
        "dice": (),
        "kept": (),
        "move": answer.words(),
        "at_stake": offer.points if answer.takes_over else 0,
        "ends_turn": answer.ends_turn,
        "scores": answer.scores,
        "kind": _KINDS[answer.move],
        "turn_points": 0,
        "keep": None,
        "bank": None,
        "banked": 0,
        "offer": {"points": offer.points, "dice_left": offer.dice_left},
        "take_over": answer.takes_over,
    }


def _judged_facts(throw: Step, index: int, judgement: Judgement) -> dict[str, Any]:
    """Return the chances after the throw at this index, and any better move that is worth telling.

    `chances` has each seat's chance to win after the move, and `chance` is the first seat's.
    """
    chances = [
        round(min(max(chance, 0.0), 1.0), 4)
        for chance in judgement.chances_after(index, throw.seat)
    ]
    facts: dict[str, Any] = {"chances": chances, "chance": chances[0]}
    cost = float(judgement.verdicts["cost"][index])
    if cost >= WORTH_TELLING:
        best_code = int(judgement.verdicts["best_move"][index])
        facts["better"] = describe(throw.position, best_code)
        if isinstance(throw, Answer):
            facts["best"] = {"take_over": best_code == moves.TAKE_OVER}
        else:
            best = moves.decode(throw.view, best_code)
            facts["best"] = {"keep": best.dice, "bank": best.bank}
        facts["cost"] = round(cost, 4)
    return facts


def final_chances(end: Any, players: int) -> list[float]:
    """Return each seat's chance in a finished game, which is its share of the win."""
    winners = seats_in(end["winners"])
    return [1 / len(winners) if seat in winners else 0.0 for seat in range(players)]


class GameResult(NamedTuple):
    verdict: str
    scores: str

    def __str__(self) -> str:
        return f"{self.verdict}. " + _("Final score: {scores}.", scores=self.scores)


def result_of(seated: Sequence[str], end: Any) -> GameResult:
    """Say who won, and with what scores. `end` is the game's final state."""
    winners = [seated[seat] for seat in seats_in(end["winners"])]
    if not winners:
        verdict = "Nobody wins"
    elif len(winners) == 1:
        verdict = _("Winner: {name}", name=winners[0])
    else:
        verdict = _("A draw between {names}", names=_(" and ").join(winners))
    forfeited = seats_in(end["forfeited"])
    scores = []
    for seat, name in enumerate(seated):
        remark = " (forfeited)" if seat in forfeited else ""
        scores.append(f"{name} {number(end['scores'][seat])}{remark}")
    return GameResult(verdict, ", ".join(scores))


def faults_behind(game: StoredGame, seat: int) -> tuple[list[BatchFault], bool]:
    """Return the faults that may have caused a forfeit, and whether they are from this very game.

    A batch records only the first fault of each kind, which may be from another of its games.
    """
    in_batch = game.faults_of(seat)
    in_this_game = [fault for fault in in_batch if fault.deal == game.deal]
    if in_this_game:
        return in_this_game, True
    return in_batch, False


def forfeit_lines(game: StoredGame, labels: Labels) -> Iterator[str]:
    """Say why each bot that forfeited did so, as far as its batch recorded that."""
    for seat in seats_in(game.trace.games["forfeited"][0]):
        faults, is_from_this_game = faults_behind(game, seat)
        causes = "; or ".join(map(cause_of, faults))
        if causes:
            also = "" if is_from_this_game else ", as in other games"
            yield f"{labels[game.seated[seat]]} forfeited{also} {causes}"
        if any(fault.among > 1 for fault in faults):
            yield "Its last position was one of many in that call. --bot finds the one that fails."


def as_text(game: dict[str, Any]) -> str:
    """Return a game from `story_of` as a title, a table of its throws and its result."""
    is_analysed = any("chance" in throw for throw in game["throws"])
    title = f"Game {game['game']}: {' v '.join(game['bots'])}."
    if is_analysed:
        owner = "the mover" if len(game["bots"]) > 2 else game["bots"][0]
        estimated = ", as estimated" if game["estimated"] else ""
        title += f" Chance is {owner}'s{estimated}; brackets show what a better move gains."
    parts = [tables.paragraph(title)]
    if rows := _throw_rows(game):
        headers = ["Round", "Player", "Throw", "Move", "Score", "Chance" if is_analysed else ""]
        parts.append(tables.plain(headers, rows, "rlllrr", squeeze=3))
    parts.append(tables.paragraph(game["result"]))
    return "\n\n".join(parts)


def _throw_rows(game: dict[str, Any]) -> list[list[Any]]:
    """Return a row for each throw, and one more below it where there was a better move."""
    rows = []
    turn_begins = True
    for throw in game["throws"]:
        seat = throw["seat"]
        round_and_player = ["", ""]
        if turn_begins:
            round_and_player = [throw["round"], shorten(game["bots"][seat], 24)]
        score = f"{throw['scores'][seat]:,}" if throw["ends_turn"] else ""
        shown_seat = seat if len(game["bots"]) > 2 else 0
        chance = f"{throw['chances'][shown_seat]:.1%}" if "chances" in throw else ""
        on_the_table = "offer" if "offer" in throw else spell(throw["dice"])
        rows.append([*round_and_player, on_the_table, throw["move"], score, chance])
        if "better" in throw and throw["kind"] != "forfeit":
            rows.append(["", "", "", f"? better: {throw['better']}", "", f"(+{throw['cost']:.1%})"])
        turn_begins = throw["ends_turn"]
    return rows
