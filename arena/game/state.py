"""The state of one game and how each step changes it, for the compiled loops to share."""

from functools import cache
from typing import Any

import numpy as np

from arena.game.compiled import inlined
from arena.game.moves import BUST, FORFEIT, WINNING_THROW
from arena.game.rules import MAX_PLAYERS, PENALTY_BUSTS
from arena.game.rules import may_bank as plain_may_bank

NOBODY = MAX_PLAYERS

may_bank = inlined(plain_may_bank)


@cache
def game_state(players: int) -> np.dtype[np.void]:
    """A game of two has a smaller record, so that a batch of them stays in the CPU's cache.

    Larger tables share one, since the loops are compiled once for each.
    """
    seats = 2 if players == 2 else MAX_PLAYERS
    # What serves as an index is unsigned, which spares Numba a test for counting from the end.
    fields = [
        ("deal", "u4"),
        ("scores", "i4", seats),
        ("busts", "u2", seats),  # In a row.
        ("round", "i4"),
        ("turn_points", "i4"),
        ("moves", "u4"),
        ("throws", "u4"),  # So far in this turn.
        ("throw", "u2"),  # The one on the table.
        ("dice_left", "u1"),
        ("players", "u1"),
        ("seat", "u1"),  # Who is to move; NOBODY when the game is over.
        ("closer", "u1"),  # Who first reached the target.
        ("entered", "u2"),  # This and the next two have one bit for each seat.
        ("forfeited", "i2"),
        ("winners", "i2"),
    ]
    return np.dtype(fields, align=True)


@inlined
def begin(rules: Any, game: Any) -> None:
    """Give the first turn to the first seat that has not forfeited."""
    game.seat, game.closer = player_count(game) - 1, NOBODY
    game.entered = 0 if rules.entry else -1
    _end_turn(rules, game)


@inlined
def is_forced(rules: Any, throw: Any) -> Any:
    """Whether a throw ends the turn by itself, so that nobody is asked."""
    return (rules.keep_count[throw] == 0) | (throw == rules.winning_throw)


@inlined
def forced_move(rules: Any, throw: Any) -> Any:
    return np.uint8(WINNING_THROW if throw == rules.winning_throw else BUST)


@inlined
def is_legal(rules: Any, throw: Any, move: Any) -> Any:
    return move >> 1 < rules.keep_count[throw]


@inlined
def keep(rules: Any, game: Any, move: Any) -> None:
    """The first half of a legal move. If its byte is odd, `stop` is the second."""
    game.turn_points += rules.keep_points[move >> 1, game.throw]
    game.dice_left = rules.keep_dice_left[move >> 1, game.throw]


@inlined
def stop(rules: Any, game: Any, move: Any) -> None:
    """End the turn by banking, by a forfeit or by a forced move."""
    if move == WINNING_THROW:
        game.scores[game.seat] += game.turn_points + rules.keep_points[0, game.throw]
        game.winners, game.seat = 1 << game.seat, NOBODY
        return
    if move == FORFEIT:
        game.forfeited |= 1 << game.seat
    elif move == BUST:
        _bust(rules, game)
    else:
        _bank(rules, game)
    _end_turn(rules, game)


@inlined
def _bust(rules: Any, game: Any) -> None:
    game.busts[game.seat] += 1
    if rules.bust_penalty and game.busts[game.seat] == PENALTY_BUSTS:
        game.scores[game.seat] = max(game.scores[game.seat] - rules.bust_penalty, 0)
        game.busts[game.seat] = 0


@inlined
def _bank(rules: Any, game: Any) -> None:
    if may_bank(rules, has_entered(game), game.turn_points, game.dice_left):
        game.scores[game.seat] += game.turn_points
        game.busts[game.seat] = 0
        game.entered |= 1 << game.seat
        if game.closer == NOBODY and game.scores[game.seat] >= rules.target:
            game.closer = game.seat


@inlined
def _end_turn(rules: Any, game: Any) -> None:
    game.turn_points, game.throws, game.dice_left = 0, 0, rules.dice
    playing = ~game.forfeited & ((1 << player_count(game)) - 1)
    over = playing & (playing - 1) == 0 or (game.closer != NOBODY and not rules.final_round)
    while not over:
        game.seat = seat_after(game, game.seat)
        over = game.seat == game.closer or (game.seat == 0 and game.round == rules.max_rounds)
        if game.seat == 0 and not over:
            game.round += 1
        if not over and not is_out(game, game.seat):
            return
    best = best_score(game, NOBODY)
    for seat in range(player_count(game)):
        if game.scores[seat] == best and not is_out(game, seat):
            game.winners |= 1 << seat
    game.seat = NOBODY


@inlined
def best_score(game: Any, but: int) -> int:
    best = 0
    for seat in range(player_count(game)):
        best = max(best, game.scores[seat] * ((seat != but) & (not is_out(game, seat))))
    return best


@inlined
def seat_after(game: Any, seat: int) -> Any:
    return np.uint32(seat + 1 if seat + 1 < player_count(game) else 0)


@inlined
def player_count(game: Any) -> Any:
    """In a game of two, the compiler knows the answer."""
    return np.uint8(2) if len(game.scores) == 2 else game.players


@inlined
def has_entered(game: Any) -> bool:
    return bool(game.entered >> game.seat & 1)


@inlined
def is_out(game: Any, seat: int) -> bool:
    return bool(game.forfeited >> seat & 1)
