"""Every decision of a run as columns of data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from arena.errors import InputError
from arena.game import moves
from arena.game.packed import Array, packed_rules
from arena.game.positions import positions_in
from arena.game.records import Records
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import MAX_KEEPS, THROWS, spell
from arena.solver.cache import solution_for
from arena.solver.judging import judge
from arena.solver.solution import Solution
from arena.store.entrants import Labels
from arena.store.games import keys_called, naming, records_of
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.text import suggest

Columns = dict[str, Array]

_DICE = np.array(list(map(spell, THROWS)), dtype=object)


def decisions_of(store: Store, run: Run, labels: Labels, bot: str | None) -> Iterator[Columns]:
    """Some tens of thousands at a time. There is at least one part, though it may be empty."""
    results = store.outcome(run).results
    solution = solution_for(run.setup.rules) if results and results.analysed else None
    matches = store.matches(run)
    keys = dict.fromkeys(key for match in matches for key in match.bots)
    found: Sequence[str | None] = keys_called(bot, keys, run, labels) if bot else [None]
    if len(found) != 1:
        hint = suggest(str(bot), (labels[key] for key in keys))
        raise InputError(
            f"No {'one ' * bool(found)}bot called '{bot}' played in run {run.id}.{hint}"
        )
    (key,) = found
    for match in (match for match in matches if key is None or key in match.bots):
        names = np.array([labels[each] for each in match.bots], dtype=object)
        for rotations in store.batches(match.id):
            with naming(run, match):
                for batch in rotations:
                    for part in records_of(match, batch).parts():
                        columns = _columns(run, match, batch.rotation, part, solution, key)
                        yield columns | {"bot": names.take(columns["bot"])}


def _columns(
    run: Run,
    match: StoredMatch,
    rotation: int,
    part: Records,
    solution: Solution | None,
    bot: str | None,
) -> Columns:
    rules, trace = run.setup.rules, part.trace(run.setup.rules)
    events, packed = trace.events, packed_rules(rules)[0]
    bots = part.seats_by_bot(rotation).argsort(axis=1)[events["game"], events["seat"]]
    is_wanted = (events["move"] < moves.MOVES) | (events["move"] == moves.FORFEIT)
    at = np.flatnonzero(is_wanted if bot is None else is_wanted & (bots == match.bots.index(bot)))
    events, positions = events.take(at), positions_in(trace).take(at, axis=1)
    deals = range(part.first_deal, part.first_deal + len(trace.games))
    games = np.array([f"{run.id}.{match.game_id(deal, rotation)}" for deal in deals], dtype=object)
    throw, is_move = events["throw"].astype(np.intp), events["move"] != moves.FORFEIT
    game, keep = events["game"].astype(np.intp), throw * MAX_KEEPS + events["move"] // 2 * is_move
    columns = {
        "game": games.take(game),
        "bot": bots.take(at),
        "seat": events["seat"].astype(np.int32) + 1,
        "round": positions[moves.ROUND],
        "dice": _DICE.take(throw),
        "dice_count": events["dice"].astype(np.int32),
        "turn_points": positions[moves.TURN_POINTS],
        "score": positions[moves.SCORE],
        "entered": positions[moves.ENTERED] > 0,
        "busts": positions[moves.BUSTS],
    }
    for opponent, row in enumerate(range(moves.OPPONENTS, len(positions), 2), start=1):
        columns[f"opponent_score_{opponent}"] = positions[row]
        columns[f"opponent_busts_{opponent}"] = positions[row + 1]
    columns |= {
        "keep": _keeps(rules).take(np.where(is_move, keep, MAX_KEEPS - 1)),
        "keep_points": packed["keep_points"].T.take(keep) * is_move,
        "dice_left": packed["keep_dice_left"].T.take(keep) * is_move,
        "bank": is_move & (events["move"] % 2 == 1),
        "forfeit": ~is_move,
        "won": trace.games["winners"].take(game) == 1 << events["seat"].astype(np.int32),
    }
    if solution:
        verdicts = judge(solution, trace).verdicts.take(at)
        columns |= {
            "best_keep": _keeps(rules).take(throw * MAX_KEEPS + verdicts["best_move"] // 2),
            "best_bank": verdicts["best_move"] % 2 == 1,
            "chance": verdicts["value"].clip(0, 1).round(6),
            "cost": verdicts["cost"].clip(0, 1).round(6),
        }
    return columns


@lru_cache(maxsize=2)
def _keeps(rules: Rules) -> Array:
    """`[throw, keep]`: its dice as text, or none if there is no such keep."""
    spelt = np.full((len(THROWS), MAX_KEEPS), "", dtype=object)
    for throw, keeps in enumerate(keeps_of(rules).values()):
        spelt[throw, : len(keeps)] = [spell(keep.dice) for keep in keeps]
    return spelt
