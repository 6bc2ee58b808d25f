"""One game told throw by throw, for the terminal and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.game import moves
from arena.game.records import Trace
from arena.game.rules import Rules
from arena.game.scoring import spell
from arena.game.story import describe, seats_in, throws_of
from arena.language import _, number
from arena.report import tables
from arena.report.summary import cause_of
from arena.solver.judging import is_estimated, judge
from arena.solver.solution import Solution
from arena.store.entrants import Labels
from arena.store.games import StoredGame
from arena.store.models import BatchFault
from arena.text import shorten

WORTH_TELLING = 0.001
"""A move that costs less win probability is not pointed out."""

_KINDS = {moves.BUST: "bust", moves.WINNING_THROW: "winning throw", moves.FORFEIT: "forfeit"}


def story_of(
    game: str, seated: Sequence[str], rules: Rules, trace: Trace, solution: Solution | None
) -> dict[str, Any]:
    """Plain data. `chances` are by seat, after the move, and `chance` is the first of them."""
    judged = judge(solution, trace) if solution else None
    throws = []
    for at, throw in enumerate(throws_of(trace, rules)):
        view, move = throw.view, throw.move
        keep = view.keeps[move // 2] if throw.decided else None
        told: dict[str, Any] = {
            "seat": throw.seat,
            "round": view.round,
            "dice": view.dice,
            "kept": throw.kept,
            "move": throw.words(),
            "at_stake": view.total(keep) if keep else 0,
            "ends_turn": throw.ends_turn,
            "scores": throw.scores,
            "kind": _KINDS.get(move, "move"),
            "turn_points": view.turn_points,
            "keep": keep and keep.dice,
            "bank": move % 2 == 1 if keep else None,
            "banked": throw.banked,
        }
        if judged:
            verdicts, chances = judged.verdicts, judged.chances_after(at, throw.seat)
            told["chances"] = [round(min(max(chance, 0.0), 1.0), 4) for chance in chances]
            told["chance"], cost = told["chances"][0], float(verdicts["cost"][at])
            if cost >= WORTH_TELLING:
                told["better"] = describe(view, int(verdicts["best_move"][at]))
                best = moves.decode(view, int(verdicts["best_move"][at]))
                told["best"] = {"keep": best.dice, "bank": best.bank}
                told["cost"] = round(cost, 4)
        throws.append(told)
    end = trace.games[0]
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


class GameResult(NamedTuple):
    verdict: str
    scores: str

    def __str__(self) -> str:
        return f"{self.verdict}. " + _("Final score: {scores}.", scores=self.scores)


def result_of(seated: Sequence[str], end: Any) -> GameResult:
    winners = [seated[seat] for seat in seats_in(end["winners"])]
    verdict = _("A draw between {names}", names=_(" and ").join(winners))
    if len(winners) < 2:
        verdict = _("Winner: {name}", name=winners[0]) if winners else "Nobody wins"
    out = seats_in(end["forfeited"])
    scores = (
        f"{n} {number(end['scores'][at])}" + (" (forfeited)" if at in out else "")
        for at, n in enumerate(seated)
    )
    return GameResult(verdict, ", ".join(scores))


def faults_behind(game: StoredGame, seat: int) -> tuple[list[BatchFault], bool]:
    """What may have caused a forfeit, and whether that was recorded in this very game."""
    faults = game.faults_of(seat)
    own = [fault for fault in faults if fault.deal == game.deal]
    return own or faults, bool(own)


def forfeit_lines(game: StoredGame, labels: Labels) -> Iterator[str]:
    """Why each bot that forfeited did so, as far as its batch recorded that."""
    for seat in seats_in(game.trace.games["forfeited"][0]):
        faults, own = faults_behind(game, seat)
        causes = "; or ".join(map(cause_of, faults))
        if causes:
            also = "" if own else ", as in other games"
            yield f"{labels[game.seated[seat]]} forfeited{also} {causes}"
        if any(fault.among > 1 for fault in faults):
            yield "Its last position was one of many in that call. --bot finds the one that fails."


def as_text(game: dict[str, Any]) -> str:
    rows, turn_begins, is_table = [], True, len(game["bots"]) > 2
    for throw in game["throws"]:
        who = (
            [throw["round"], shorten(game["bots"][throw["seat"]], 24)] if turn_begins else ["", ""]
        )
        score = f"{throw['scores'][throw['seat']]:,}" if throw["ends_turn"] else ""
        whose = throw["seat"] if is_table else 0
        chance = f"{throw['chances'][whose]:.1%}" if "chances" in throw else ""
        rows.append([*who, spell(throw["dice"]), throw["move"], score, chance])
        if "better" in throw and throw["kind"] != "forfeit":
            rows.append(["", "", "", f"? better: {throw['better']}", "", f"(+{throw['cost']:.1%})"])
        turn_begins = throw["ends_turn"]
    title = f"Game {game['game']}: {' v '.join(game['bots'])}."
    analysed = any("chance" in throw for throw in game["throws"])
    if analysed:
        owner = "the mover" if is_table else game["bots"][0]
        guessed = ", as estimated" if game["estimated"] else ""
        title += f" Chance is {owner}'s{guessed}; brackets show what a better move gains."
    headers = ["Round", "Player", "Throw", "Move", "Score", "Chance" if analysed else ""]
    table = [tables.plain(headers, rows, "rlllrr", squeeze=3)] if rows else []
    return "\n\n".join([tables.paragraph(title), *table, tables.paragraph(game["result"])])
