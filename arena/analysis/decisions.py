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
from arena.solver.cache import solution_to_show
from arena.solver.judging import judge
from arena.solver.solution import Solution
from arena.store.entrants import Labels
from arena.store.games import explaining_damage, keys_called, records_of
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.text import suggest

Columns = dict[str, Array]

_THROW_TEXTS = np.full(moves.THROWS_AND_OFFERS, "", dtype=object)
_THROW_TEXTS[: len(THROWS)] = list(map(spell, THROWS))


def decisions_of(store: Store, run: Run, labels: Labels, bot: str | None) -> Iterator[Columns]:
    """Yield the decisions of a run, or of one bot in it, some tens of thousands at a time.

    There is at least one part, though it may be empty.
    """
    results = store.outcome(run).results
    solution = solution_to_show(run.setup.rules) if results and results.analysed else None
    matches = store.matches(run)
    key = None
    if bot:
        key = _key_of_bot(bot, matches, run, labels)
        matches = [match for match in matches if key in match.bots]
    for match in matches:
        names = np.array([labels[player] for player in match.bots], dtype=object)
        for rotations in store.batches(match.id):
            with explaining_damage(run, match):
                for batch in rotations:
                    for part in records_of(match, batch).parts():
                        columns = _columns(run, match, batch.rotation, part, solution, key)
                        yield columns | {"bot": names.take(columns["bot"])}


def _key_of_bot(name: str, matches: Sequence[StoredMatch], run: Run, labels: Labels) -> str:
    """Return the key of the one bot in the matches that has this name, or raise `InputError`."""
    keys = dict.fromkeys(key for match in matches for key in match.bots)
    candidates = keys_called(name, keys, run, labels)
    if len(candidates) == 1:
        return candidates[0]
    hint = suggest(name, (labels[key] for key in keys))
    how_many = "More than one" if candidates else "No"
    raise InputError(f"{how_many} bot called '{name}' played in run {run.id}.{hint}")


def _columns(
    run: Run,
    match: StoredMatch,
    rotation: int,
    part: Records,
    solution: Solution | None,
    bot: str | None,
) -> Columns:
    """Return the columns of `Results.moves` for the games in `part`, with a row for each decision.

    If `bot` is a bot's key, only that bot's decisions are included. The column `bot` holds each
    bot's place in the match, and not yet its name. Only rules with offers have their columns.
    """
    rules = run.setup.rules
    trace = part.trace(rules)
    events = trace.events
    packed = packed_rules(rules)[0]
    bots = part.seats_by_bot(rotation).argsort(axis=1)[events["game"], events["seat"]]
    is_wanted = (events["move"] < moves.MOVES) | (events["move"] == moves.FORFEIT)
    is_wanted |= moves.is_offer(events["throw"])
    if bot is not None:
        is_wanted &= bots == match.bots.index(bot)
    at = np.flatnonzero(is_wanted)
    events = events.take(at)
    positions = positions_in(trace).take(at, axis=1)
    deals = range(part.first_deal, part.first_deal + len(trace.games))
    games = np.array([f"{run.id}.{match.game_id(deal, rotation)}" for deal in deals], dtype=object)
    throw = events["throw"].astype(np.intp)
    is_move = events["move"] < moves.MOVES
    game = events["game"].astype(np.intp)
    # This indexes a flattened `[throw, keep]` table. A row without a keep gets the first.
    keep = throw * MAX_KEEPS + events["move"] // 2 * is_move
    columns = {
        "game": games.take(game),
        "bot": bots.take(at),
        "seat": events["seat"].astype(np.int32) + 1,
        "round": positions[moves.ROUND],
        "dice": _THROW_TEXTS.take(throw),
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
        # A throw of one die, which comes first, has no keep in the last place: its text is empty.
        "keep": _keep_texts(rules).take(np.where(is_move, keep, MAX_KEEPS - 1)),
        "keep_points": packed["keep_points"].T.take(keep) * is_move,
        "dice_left": packed["keep_dice_left"].T.take(keep) * is_move,
        "bank": is_move & (events["move"] % 2 == 1),
        "forfeit": events["move"] == moves.FORFEIT,
        "won": trace.games["winners"].take(game) == 1 << events["seat"].astype(np.int32),
    }
    is_offer = moves.is_offer(throw)
    if rules.take_over:
        columns |= {"offer": is_offer, "take_over": events["move"] == moves.TAKE_OVER}
    if solution:
        verdicts = judge(solution, trace).verdicts.take(at)
        best_keep = verdicts["best_move"] // 2 * ~is_offer
        columns |= {
            "best_keep": _keep_texts(rules).take(throw * MAX_KEEPS + best_keep),
            "best_bank": verdicts["best_move"] % 2 == 1,
            "chance": verdicts["value"].clip(0, 1).round(6),
            "cost": verdicts["cost"].clip(0, 1).round(6),
        }
        if rules.take_over:
            columns["best_take_over"] = verdicts["best_move"] == moves.TAKE_OVER
    return columns


@lru_cache(maxsize=2)
def _keep_texts(rules: Rules) -> Array:
    """Return each keep's dice as text, as `[throw, keep]`. It is empty if there is no such keep."""
    spelt = np.full((moves.THROWS_AND_OFFERS, MAX_KEEPS), "", dtype=object)
    for throw, keeps in enumerate(keeps_of(rules).values()):
        spelt[throw, : len(keeps)] = [spell(keep.dice) for keep in keeps]
    return spelt
