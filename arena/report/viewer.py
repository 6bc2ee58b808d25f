"""This module gives a game the compact form that `page/viewer.js` puts into words.

A page may hold hundreds, so the form is cut from a trace's arrays. These keys have an item for
each throw:

    seats    a digit: who threw
    dice     the faces as one number, such as 11346
    kept     likewise, or 0
    moves    a letter: (t)hrow on, (b)ank, (v)oid stop, (x) bust, (w)inning throw or (f)orfeit
    points   what the keep scored; for a bust, its penalty as a negative number
    chances  to win after the move, in thousandths. One list a seat, but only the first of two

An offer has an item too. Its `dice` is minus the number of dice on offer, its `points` are those on
offer, and its letter says whether it was taken (o)ver, (d)eclined or met with a (f)orfeit.

`mistakes` has the `kept`, `moves` and `points` of the better moves, the throws that they are `at`,
and the `costs` in ten-thousandths. `asked` may have what a bot said when it was asked again.
`no_chances` says why a game has none, if the round cap is the cause.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from arena.game import faults, moves
from arena.game.packed import Array, packed_rules
from arena.game.records import Trace
from arena.game.rules import Rules, keeps_of, may_bank
from arena.game.scoring import MAX_KEEPS, THROWS, Dice
from arena.game.story import seats_in
from arena.game.tracing import THROW_EVENT
from arena.report.for_authors import reworded
from arena.report.replay import WORTH_TELLING, faults_behind, final_chances, result_of
from arena.report.summary import place_of
from arena.solver.judging import VERDICT, is_estimated, judge
from arena.solver.round_cap import why_no_chances
from arena.solver.solution import Solution
from arena.store.cache import Cache, cache_key
from arena.store.entrants import Labels
from arena.store.games import StoredGame
from arena.text import printable

_CRASHES = (faults.EXCEPTION, faults.CRASH, faults.MEMORY, faults.KILLED)

# A move's code is an index here. An even code throws on and an odd one banks, but for a few codes.
_LETTERS = np.array([ord("t"), ord("b")] * 128, dtype=np.uint8)
_LETTERS[[moves.BUST, moves.WINNING_THROW, moves.FORFEIT]] = list(b"xwf")
_LETTERS[[moves.TAKE_OVER, moves.DECLINE]] = list(b"od")


def viewer_game(
    game: StoredGame,
    labels: Labels,
    solution: Solution | None,
    *,
    own: Collection[str] | None = None,
    mistakes_of: Collection[str] | None = None,
    cache: Cache | None = None,
) -> dict[str, Any]:
    """Return a stored game as one item of the `games` that viewer.html takes.

    Args:
        game: The game.
        labels: What to call its players.
        solution: Without one there are no chances and no mistakes.
        own: If given, only these bots' faults are told in full, and the others' by their kind.
        mistakes_of: If given, only these bots' mistakes are marked. Both hold labels.
        cache: Where its analysis may be known already.
    """
    rules = solution.rules if solution else game.run.setup.rules
    seated = [labels[key] for key in game.seated]
    forfeits = []
    for seat in seats_in(game.trace.games[0]["forfeited"]):
        in_full = own is None or seated[seat] in own
        forfeits.append(_forfeit(game, seat, in_full, for_author=own is not None))
    compact = viewer_trace(seated, rules, game.trace, solution, mistakes_of, cache)
    return compact | {"game": game.id, "forfeits": forfeits}


def viewer_trace(
    seated: Sequence[str],
    rules: Rules,
    trace: Trace,
    solution: Solution | None,
    mistakes_of: Collection[str] | None = None,
    cache: Cache | None = None,
) -> dict[str, Any]:
    """Return what `viewer_game` does, for a game that is not stored and that nobody forfeited."""
    events = trace.events
    end = trace.games[0]
    bots = list(map(printable, seated))
    kept, letters, points = _moves(rules, events, events["move"])
    compact: dict[str, Any] = {
        "game": "",
        "bots": bots,
        "rules": [rules.dice, rules.target, rules.entry, rules.final_round],
        "winners": seats_in(end["winners"]),
        "result": str(result_of(bots, end)),
        "forfeits": [],
        "seats": (events["seat"] + ord("0")).tobytes().decode(),
        "dice": _throw_numbers()[events["throw"]].tolist(),
        "kept": kept,
        "moves": letters,
        "points": points,
    }
    if solution and len(events):
        verdicts, chances = _judged(solution, trace, cache or Cache(None))
        compact["estimated"] = is_estimated(solution, len(seated))
        compact["chances"] = _chances(verdicts, chances, events, len(seated))
        for line, share in zip(compact["chances"], final_chances(end, len(seated))):
            line[-1] = round(1000 * share)
        marked = np.array([mistakes_of is None or name in mistakes_of for name in seated])
        if marked.any():
            compact["mistakes"] = _mistakes(rules, events, verdicts, marked)
    if reason := why_no_chances(rules):
        compact["no_chances"] = reason
    return compact


def _moves(rules: Rules, events: Array, codes: Array) -> tuple[list[int], str, list[int]]:
    """Return `kept`, `moves` and `points`, if the moves in `codes` are made at these throws."""
    packed = packed_rules(rules)[0]
    throws = events["throw"]
    is_choice = codes < moves.MOVES
    has_won = codes == moves.WINNING_THROW
    keeps = np.where(is_choice, codes // 2, 0)
    points = np.where(is_choice | has_won, packed["keep_points"][keeps, throws], events["banked"])
    points = np.where(moves.is_offer(throws), events["turn_points"], points)

    at_stake = events["turn_points"] + points
    dice_left = packed["keep_dice_left"][keeps, throws]
    can_bank = may_bank(rules, events["entered"] > 0, at_stake, dice_left)
    letters = _LETTERS[codes]
    letters[(letters == ord("b")) & ~can_bank] = ord("v")

    chosen = np.where(is_choice, _keep_numbers(rules)[throws, keeps], 0)
    kept = np.where(has_won, _throw_numbers()[throws], chosen)
    return kept.tolist(), letters.tobytes().decode(), points.tolist()


def _judged(solution: Solution, trace: Trace, cache: Cache) -> Sequence[Array]:
    """Return a game's verdicts and chances as flat arrays, from the cache if it has them.

    The array of chances is empty if the game's `Judgement` has none.
    """

    def judge_anew() -> list[Array]:
        judgement = judge(solution, trace)
        chances = np.zeros(0) if judgement.chances is None else judgement.chances
        return [judgement.verdicts, chances]

    # The key is made column by column, since the rows have padding between their fields.
    columns = (trace.events[name].tobytes() for name in THROW_EVENT.names or ())
    players = int(trace.games["players"][0])
    forfeited = int(trace.games["forfeited"][0])
    key = cache_key(("judged", solution.rules, (players, forfeited)), *columns)
    return cache.arrays(key, [VERDICT, np.float64], judge_anew)


def _chances(verdicts: Array, chances: Array, events: Array, players: int) -> list[list[int]]:
    """Return each seat's chances to win in thousandths, but only the first seat's of two."""
    if chances.size:
        seats_shown = 1 if players == 2 else players
        by_seat = chances.reshape(-1, players).T[:seats_shown]
    else:  # There are two players, and a verdict's value is the chance of the one who moved.
        first_seat = np.where(events["seat"], 1 - verdicts["value"], verdicts["value"])
        by_seat = first_seat[np.newaxis]
    thousandths: list[list[int]] = np.rint(1000 * by_seat.clip(0, 1)).astype(int).tolist()
    return thousandths


def _mistakes(rules: Rules, events: Array, verdicts: Array, marked: Array) -> dict[str, Any]:
    """Return the `mistakes` of the seats for which `marked` is true.

    A forfeit has a cost too, but is no mistake.
    """
    is_answer = np.isin(events["move"], (moves.DECLINE, moves.TAKE_OVER))
    chosen = ((events["move"] < moves.MOVES) | is_answer) & marked[events["seat"]]
    at = np.flatnonzero(chosen & (verdicts["cost"] >= WORTH_TELLING))
    kept, letters, points = _moves(rules, events.take(at), verdicts["best_move"][at])
    costs = np.rint(10_000 * verdicts["cost"][at]).astype(int).tolist()
    return {"at": at.tolist(), "kept": kept, "moves": letters, "points": points, "costs": costs}


def _forfeit(game: StoredGame, seat: int, in_full: bool, for_author: bool) -> dict[str, Any]:
    """Return why a seat forfeited, for the viewer. Unless `in_full`, only the kind is told."""
    suspects, is_certain = faults_behind(game, seat)
    if for_author:
        suspects = [reworded(fault, game.run.setup.limits) for fault in suspects]
    causes = [_cause(fault) if in_full else fault.kind for fault in suspects]
    kinds = {fault.original_kind for fault in suspects}
    return {
        "seat": seat,
        "crashed": bool(kinds) and kinds.issubset(_CRASHES),
        "cause": printable("; or ".join(dict.fromkeys(causes))),
        "from_other_games": in_full and bool(suspects) and not is_certain,
    }


def _cause(fault: faults.Fault) -> str:
    if fault.kind == faults.CRASH:
        return fault.message
    place = f" in {place_of(fault)}" if fault.file else ""
    return f"{fault.kind}{place}: {fault.message}"


def _as_number(dice: Dice) -> int:
    """Write dice as one number with a digit for each, such as 11346."""
    return int("".join(map(str, dice)))


@lru_cache(maxsize=1)
def _throw_numbers() -> Array:
    """Return the dice of every possible throw, each as one number, and then of every offer."""
    offers = range(moves.OFFER, moves.THROWS_AND_OFFERS)
    return np.array([*map(_as_number, THROWS), *(moves.OFFER - offer for offer in offers)])


@lru_cache(maxsize=8)
def _keep_numbers(rules: Rules) -> Array:
    """Return a table in which `[throw, keep]` is the dice of that keep as one number."""
    numbers = dict(zip(THROWS, _throw_numbers().tolist()))
    table = np.zeros((moves.THROWS_AND_OFFERS, MAX_KEEPS), dtype=np.int32)
    for throw, keeps in enumerate(keeps_of(rules).values()):
        table[throw, : len(keeps)] = [numbers[keep.dice] for keep in keeps]
    return table
