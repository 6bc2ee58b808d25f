"""Counting how players play, from the throws of their games."""

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import BUST, FORFEIT, MOVES
from arena.game.packed import Array
from arena.game.rules import PENALTY_BUSTS, STEP
from arena.game.state import may_bank

COUNTS = ("decisions", "turns", "busts", "banked", "turns_to_enter", "entries", "void", "sure_loss")
DECISIONS, TURNS, BUSTS, BANKED, TURNS_TO_ENTER, ENTRIES, VOID, SURE_LOSS = range(len(COUNTS))

CHART_STEPS = 30
"""A chart of banking has a column for each 50 points; the last also holds all higher totals."""
CHART = (6, CHART_STEPS, 2)
"""Dice left less one, points, and whether the player banked."""

_U = np.uint64
"""An unsigned index spares Numba a test for counting from the end."""


def blank(games: int, players: int) -> tuple[Array, Array, Array, Array, Array]:
    """The arrays that `count` fills."""
    return (
        np.zeros((players, len(COUNTS)), dtype=np.int64),
        np.zeros((players, *CHART), dtype=np.int64),
        np.full((players, len(COUNTS)), -1, dtype=np.int64),
        np.zeros((games, players), dtype=np.int32),
        np.zeros(games, dtype=np.int32),
    )


@compiled
def count(
    packed: Array,
    events: Array,
    bots: Array,
    counts: Array,
    charts: Array,
    examples: Array,
    deficits: Array,
    longest_turns: Array,
) -> None:
    """By bot: `COUNTS`, a `CHART`, and the last event that was `VOID` or a `SURE_LOSS`.

    `bots[game, seat]` says who sits where.

    By game: how far each seat fell behind, and the most throws in a turn. The chart holds free
    choices only: the player has entered, may bank, and is not on the last turn.
    """
    rules, throws = packed[0], 0
    entry, target, has_penalty = rules.entry, rules.target, rules.bust_penalty > 0
    for at in range(len(events)):
        # Read once, or each write below would have them read again.
        event = events[at]
        seat, move, game, throw = event.seat, event.move, event.game, event.throw
        score, rival, banked, entered = event.score, event.rival, event.banked, event.entered > 0
        bot, decided = _U(bots[game, seat]), move < MOVES
        keep = _U(decided * (move >> 1))
        total = event.turn_points + rules.keep_points[keep, throw]
        left = rules.keep_dice_left[keep, throw]
        stops, last_turn = decided & (move & 1 == 1), rival >= target
        free = decided & entered & (not last_turn) & may_bank(rules, entered, total, left)
        column = min(max(_U(total) // _U(STEP), _U(1)), _U(CHART_STEPS)) - _U(1)
        charts[bot, _U(max(left - 1, 0)), column, _U(stops)] += free
        ends_turn = stops | (not decided)
        throws += 1
        longest_turns[game] = max(longest_turns[game], throws)
        throws *= not ends_turn
        deficits[game, seat] = max(deficits[game, seat], rival - score)
        own = counts[bot]
        own[DECISIONS] += decided | (move == FORFEIT)
        own[TURNS] += ends_turn
        own[BUSTS] += move == BUST
        own[BANKED] += banked
        if (score == 0) & (banked > 0) & ((not entered) | (entry == 0)):
            own[ENTRIES] += 1
            own[TURNS_TO_ENTER] += event.round
        # Before a third bust, stopping for nothing can be right.
        void = stops & (banked == 0) & ((not has_penalty) | (event.busts < PENALTY_BUSTS - 1))
        if void | (stops & last_turn & (score + banked < rival)):
            own[VOID if void else SURE_LOSS] += 1
            examples[bot, VOID if void else SURE_LOSS] = at
