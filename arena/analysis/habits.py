"""Counting how players play, from the throws of their games."""

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import BUST, FORFEIT, MOVES
from arena.game.packed import Array
from arena.game.rules import PENALTY_BUSTS, STEP
from arena.game.state import is_last_turn, is_offer, may_bank

COUNTS = ("decisions", "turns", "busts", "banked", "turns_to_enter", "entries", "void", "sure_loss")
DECISIONS, TURNS, BUSTS, BANKED, TURNS_TO_ENTER, ENTRIES, VOID, SURE_LOSS = range(len(COUNTS))

CHART_STEPS = 30
"""A chart of banking has a column for each 50 points; the last also holds all higher totals."""
CHART = (6, CHART_STEPS, 2)
"""A chart's axes are the dice left less one, the points, and whether the player banked."""

_U = np.uint64
"""An unsigned index spares Numba a test for counting from the end."""


def blank(games: int, players: int) -> tuple[Array, Array, Array, Array, Array]:
    """Return the empty arrays that `count` fills, in the order of its arguments."""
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
    """Count the habits that the events show, into the arrays from `blank`.

    `bots[game, seat]` says who sits where. For each bot, `counts` gets the `COUNTS`, `charts` gets
    a `CHART`, and `examples` gets the last event that was `VOID` or a `SURE_LOSS`. The chart holds
    free choices only: the player has entered, may bank, and is not on the last turn.

    For each game, `deficits` gets how far each seat fell behind, and `longest_turns` gets the most
    throws in a turn.
    """
    rules = packed[0]
    throws_in_turn = 0
    entry = rules.entry
    has_penalty = rules.bust_penalty > 0
    # The loop adds and multiplies by booleans, since the CPU could not foresee such branches.
    for at in range(len(events)):
        # Read once, or each write below would have them read again.
        event = events[at]
        seat = event.seat
        move = event.move
        game = event.game
        throw = event.throw
        score = event.score
        rival = event.rival
        banked = event.banked
        entered = event.entered > 0
        bot = _U(bots[game, seat])
        if is_offer(throw) and move != FORFEIT:  # The answer is a decision, but no throw.
            counts[bot, DECISIONS] += 1
            continue
        decided = move < MOVES
        keep = _U(decided * (move >> 1))
        total = event.turn_points + rules.keep_points[keep, throw]
        left = rules.keep_dice_left[keep, throw]
        stops = decided & (move & 1 == 1)
        last_turn = is_last_turn(rules, rival)
        free = decided & entered & (not last_turn) & may_bank(rules, entered, total, left)
        column = min(max(_U(total) // _U(STEP), _U(1)), _U(CHART_STEPS)) - _U(1)
        charts[bot, _U(max(left - 1, 0)), column, _U(stops)] += free
        ends_turn = stops | (not decided)
        throws_in_turn += 1
        longest_turns[game] = max(longest_turns[game], throws_in_turn)
        throws_in_turn *= not ends_turn
        deficits[game, seat] = max(deficits[game, seat], rival - score)
        bot_counts = counts[bot]
        bot_counts[DECISIONS] += decided | (move == FORFEIT)
        bot_counts[TURNS] += ends_turn
        bot_counts[BUSTS] += move == BUST
        bot_counts[BANKED] += banked
        if (score == 0) & (banked > 0) & ((not entered) | (entry == 0)):
            bot_counts[ENTRIES] += 1
            bot_counts[TURNS_TO_ENTER] += event.round
        # Before a third bust, stopping for nothing can be right.
        void = stops & (banked == 0) & ((not has_penalty) | (event.busts < PENALTY_BUSTS - 1))
        sure_loss = stops & last_turn & (score + banked < rival)
        if void | sure_loss:
            habit = VOID if void else SURE_LOSS
            bot_counts[habit] += 1
            examples[bot, habit] = at
