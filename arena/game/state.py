"""The state of one game and how each step changes it, for the compiled loops to share."""

from functools import cache
from typing import Any

import numpy as np

from arena.game.compiled import inlined
from arena.game.moves import BUST, DECLINE, FORFEIT, OFFER, TAKE_OVER, WINNING_THROW
from arena.game.moves import is_offer as plain_is_offer
from arena.game.rules import MAX_PLAYERS, PENALTY_BUSTS
from arena.game.rules import is_last_turn as plain_is_last_turn
from arena.game.rules import may_bank as plain_may_bank
from arena.game.rules import reaches_target as plain_reaches_target

NOBODY = MAX_PLAYERS

# Compiled code takes these rules from here. `rules.py` itself knows nothing of compiling.
may_bank = inlined(plain_may_bank)
reaches_target = inlined(plain_reaches_target)
is_last_turn = inlined(plain_is_last_turn)
is_offer = inlined(plain_is_offer)


@cache
def game_state(players: int) -> np.dtype[np.void]:
    """Return the NumPy type of the record that holds one game's state.

    A game of two has a smaller record, so that a batch of them stays in the CPU's cache. Larger
    tables share one, since the loops are compiled once for each.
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
        ("throw", "u2"),  # The one on the table, or an offer that waits for its answer.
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
    game.seat = player_count(game) - 1
    game.closer = NOBODY
    # -1 sets every seat's bit: with no entry in the rules, everyone has entered.
    game.entered = 0 if rules.entry else -1
    _end_turn(rules, game)


@inlined
def is_forced(rules: Any, throw: Any) -> Any:
    """Whether a throw ends the turn by itself, so that nobody is asked."""
    return (rules.keep_count[throw] == 0) | (throw == rules.winning_throw)


@inlined
def forced_move(rules: Any, throw: Any) -> Any:
    """Return the byte for a throw on which nobody is asked: `WINNING_THROW` or `BUST`."""
    return np.uint8(WINNING_THROW if throw == rules.winning_throw else BUST)


@inlined
def is_legal(rules: Any, throw: Any, move: Any) -> Any:
    """Whether the throw has the keep that a move names. A move is twice its place, plus 0 or 1."""
    return move >> 1 < rules.keep_count[throw]


@inlined
def keep(rules: Any, game: Any, move: Any) -> None:
    """Set the move's dice aside. The move must be legal, and if its byte is odd, `stop` follows."""
    game.turn_points += rules.keep_points[move >> 1, game.throw]
    game.dice_left = rules.keep_dice_left[move >> 1, game.throw]


@inlined
def is_answer(throw: Any, move: Any) -> Any:
    """Whether an offer is on the table, and the move is one of its two answers."""
    return is_offer(throw) & ((move == DECLINE) | (move == TAKE_OVER))


@inlined
def answer_offer(rules: Any, game: Any, move: Any) -> None:
    """Begin the turn with what is on offer, or as usual after `DECLINE`. A throw comes next."""
    game.throw = 0
    if move == DECLINE:
        game.turn_points = 0
        game.dice_left = rules.dice


@inlined
def stop(rules: Any, game: Any, move: Any) -> None:
    """End the turn by banking, by a forfeit or by a forced move."""
    if move == WINNING_THROW:
        game.scores[game.seat] += game.turn_points + rules.keep_points[0, game.throw]
        game.winners = 1 << game.seat
        game.seat = NOBODY
        return
    banked = 0
    dice_left = game.dice_left
    if move == FORFEIT:
        game.forfeited |= 1 << game.seat
        game.throw = 0  # If it was at an offer, that is not passed on.
    elif move == BUST:
        _bust(rules, game)
    else:
        banked = _bank(rules, game)
    _end_turn(rules, game)
    if rules.take_over and banked:
        _make_offer(game, banked, dice_left)


@inlined
def _make_offer(game: Any, points: Any, dice_left: Any) -> None:
    """Offer a bank's points and dice to the player whose turn it now is, if she has entered."""
    if game.seat != NOBODY and has_entered(game):
        game.turn_points = points
        game.dice_left = dice_left
        game.throw = OFFER + dice_left


@inlined
def _bust(rules: Any, game: Any) -> None:
    """Count a bust for the player to move, and apply any penalty for a third one in a row."""
    game.busts[game.seat] += 1
    if rules.bust_penalty and game.busts[game.seat] == PENALTY_BUSTS:
        game.scores[game.seat] = max(game.scores[game.seat] - rules.bust_penalty, 0)
        game.busts[game.seat] = 0


@inlined
def _bank(rules: Any, game: Any) -> Any:
    """Add the turn's points to the player's score and return them, or 0 if they may not be banked.

    The first player to reach the target is noted as the game's `closer`.
    """
    if not may_bank(rules, has_entered(game), game.turn_points, game.dice_left):
        return 0
    game.scores[game.seat] += game.turn_points
    game.busts[game.seat] = 0
    game.entered |= 1 << game.seat
    if game.closer == NOBODY and reaches_target(rules, game.scores[game.seat]):
        game.closer = game.seat
    return game.turn_points


@inlined
def _end_turn(rules: Any, game: Any) -> None:
    """Give the turn to the next seat that still plays, or end the game and mark its winners."""
    game.turn_points = 0
    game.throws = 0
    game.dice_left = rules.dice
    playing = ~game.forfeited & ((1 << player_count(game)) - 1)
    at_most_one_plays = playing & (playing - 1) == 0
    over = at_most_one_plays or (game.closer != NOBODY and not rules.final_round)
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
    """Return the best score among those who have not forfeited, leaving out the seat `but`."""
    best = 0
    for seat in range(player_count(game)):
        counts = (seat != but) & (not is_out(game, seat))
        best = max(best, game.scores[seat] * counts)  # Multiplying spares the loop a branch.
    return best


@inlined
def seat_after(game: Any, seat: int) -> Any:
    """Return the next seat round the table, whether or not its player has forfeited."""
    return np.uint32(seat + 1 if seat + 1 < player_count(game) else 0)


@inlined
def player_count(game: Any) -> Any:
    """Return the number of players. In a game of two, the compiler knows the answer."""
    return np.uint8(2) if len(game.scores) == 2 else game.players


@inlined
def has_entered(game: Any) -> bool:
    """Whether the player to move has entered."""
    return bool(game.entered >> game.seat & 1)


@inlined
def is_out(game: Any, seat: int) -> bool:
    """Whether a seat has forfeited."""
    return bool(game.forfeited >> seat & 1)
