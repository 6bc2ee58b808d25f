"""Counting how players play, from the throws of their games."""

import numpy as np

from arena.game.compiled import compiled
from arena.game.moves import BUST, FORFEIT, MOVES
from arena.game.play import may_bank
from arena.game.rules import PENALTY_BUSTS, STEP
from arena.game.tables import Array

COUNTS = ("decisions", "turns", "busts", "banked", "turns_to_enter", "entries", "void", "sure_loss")
DECISIONS, TURNS, BUSTS, BANKED, TURNS_TO_ENTER, ENTRIES, VOID, SURE_LOSS = range(len(COUNTS))

CHART_STEPS = 30
"""A chart of banking has a column for each 50 points; the last also holds all higher totals."""
CHART = (6, CHART_STEPS, 2)
"""Dice left less one, points, and whether the player banked."""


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
    sheet: Array,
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
    rules, throws = sheet[0], 0
    for at in range(len(events)):
        event = events[at]
        seat, move, game = event.seat, event.move, event.game
        bot, decided = bots[game, seat], move < MOVES
        stops = decided & (move % 2 == 1)
        ends_turn = stops | (not decided)
        throws += 1
        longest_turns[game] = max(longest_turns[game], throws)
        throws *= not ends_turn
        deficits[game, seat] = max(deficits[game, seat], event.rival - event.score)
        counts[bot, DECISIONS] += decided | (move == FORFEIT)
        counts[bot, TURNS] += ends_turn
        counts[bot, BUSTS] += move == BUST
        counts[bot, BANKED] += event.banked
        if (event.score == 0) & (event.banked > 0) & ((event.entered == 0) | (rules.entry == 0)):
            counts[bot, ENTRIES] += 1
            counts[bot, TURNS_TO_ENTER] += event.round
        last_turn = event.rival >= rules.target
        void = stops & (event.banked == 0)
        # Before a third bust, stopping for nothing can be right.
        void &= (rules.bust_penalty == 0) | (event.busts < PENALTY_BUSTS - 1)
        if void | (stops & last_turn & (event.score + event.banked < event.rival)):
            counts[bot, VOID if void else SURE_LOSS] += 1
            examples[bot, VOID if void else SURE_LOSS] = at
        keep = np.uint32(decided * (move // 2))
        total = event.turn_points + rules.keep_points[event.throw, keep]
        left = rules.keep_dice_left[event.throw, keep]
        entered = event.entered > 0
        free = decided & entered & (not last_turn) & may_bank(rules, entered, total, left)
        column = min(max(total // STEP, 1), CHART_STEPS) - 1
        charts[bot, max(left - 1, 0), column, int(stops)] += free
