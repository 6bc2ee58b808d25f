"""Advancing many games in lockstep, in compiled loops. `Referee` is the way in."""

from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.dice import Key, place_of, siphash, throw_from
from arena.game.moves import END, ENTERED, FORFEIT, GAME, ROUND, SCORE, THROW, TURN_POINTS
from arena.game.packed import Array
from arena.game.state import (
    NOBODY,
    answer_offer,
    forced_move,
    has_entered,
    is_answer,
    is_forced,
    is_legal,
    is_offer,
    is_out,
    keep,
    player_count,
    seat_after,
    stop,
)

_U: Any = np.uint64

ANY_KIND, ONLY_OFFERS, ONLY_THROWS = range(3)
"""These say which kind of position is asked for."""


@compiled
def find_waiting(to_move: Array, seats: Array, waiting: Array) -> int:
    """Write the indexes of the games that wait for a seat into `waiting`, and return how many.

    For each game, `to_move` has the seat that is to move, and `seats` the seat that is asked about.
    """
    count = 0
    for index in range(len(to_move)):
        waiting[np.uintp(count)] = index
        count += to_move[index] == seats[index]  # If it is not waiting, it gets overwritten.
    return count


@compiled
def keep_kind(games: Array, waiting: Array, count: int, kind: int) -> int:
    """Keep those of the first `count` games in `waiting` that are at this kind of position.

    They are moved to its front. Return how many they are.
    """
    kept = 0
    for index in waiting[:count]:
        waiting[np.uintp(kept)] = index
        kept += is_offer(games[index].throw) == (kind == ONLY_OFFERS)
    return kept


@compiled
def ask(games: Array, waiting: Array, positions: Array) -> None:
    """Fill a column of `positions` with what the player to move sees in each `waiting` game."""
    for column in range(positions.shape[1]):
        game = games[waiting[column]]
        positions[GAME, column] = waiting[column]
        positions[THROW, column] = game.throw
        positions[TURN_POINTS, column] = game.turn_points
        positions[ROUND, column] = game.round
        positions[ENTERED, column] = has_entered(game)
        seat = game.seat
        # Each player has a row for the score and one for the busts, the player to move first.
        for row in range(SCORE, SCORE + 2 * player_count(game), 2):
            is_in = not is_out(game, seat)
            positions[row, column] = game.scores[seat] * is_in
            positions[row + 1, column] = game.busts[seat] * is_in
            seat = seat_after(game, seat)


@compiled
def find_and_ask(
    games: Array, to_move: Array, seats: Array, kind: int, waiting: Array, room: Array
) -> int:
    """Write the positions of the waiting games into the first columns of `room`.

    This is `find_waiting`, `keep_kind` and `ask` in one call. It returns the number of games.
    """
    count = find_waiting(to_move, seats, waiting)
    if kind != ANY_KIND:
        count = keep_kind(games, waiting, count, kind)
    ask(games, waiting, room[:, :count])
    return count


@compiled
def answer(
    packed: Array,
    key: Key,
    games: Array,
    waiting: Array,
    moves: bytes,
    log: Array,
    to_move: Array,
    scratch: Array,
) -> tuple[int, int]:
    """Make one move in each waiting game, then throw until someone must decide.

    An illegal move is a forfeit. Return the number of forfeits and the longest log's length.
    `waiting` and `scratch` are overwritten.

    The CPU cannot foresee which moves end a turn. So one loop lists those games, with no branch,
    and the next ends their turns.
    """
    rules = packed[0]
    forfeits = 0
    longest = 0
    stopped = _U(0)
    for column in range(len(moves)):
        index = waiting[column]
        move = np.uint8(moves[column])
        game = games[index]
        if is_legal(rules, game.throw, move):
            keep(rules, game, move)
        elif is_answer(game.throw, move):
            answer_offer(rules, game, move)
        else:
            move = np.uint8(FORFEIT)
            forfeits += 1
        log[game.moves, index] = move
        game.moves += 1
        longest = max(longest, game.moves)
        scratch[stopped] = index
        stopped += _U(move & 1)  # `FORFEIT` is odd too.
    for index in scratch[:stopped]:
        stop(rules, games[index], log[games[index].moves - _U(1), index])
    throwing = _U(len(moves))
    while throwing:
        throwing = _throw_in_each(rules, key, games, waiting[:throwing], to_move, scratch)
    return forfeits, longest


@inlined
def _throw_in_each(
    rules: Any, key: Key, games: Array, listed: Array, to_move: Array, hashes: Array
) -> Any:
    """Throw once in each listed game that is not over, and end the turn if nobody is to be asked.

    That is so after a bust or a winning throw. Return in how many games it happened. Those are
    moved to the front of `listed`, to be thrown in again. An offer must first be answered.
    """
    low = key[0]
    high = key[1]
    ended = _U(0)
    for at in range(len(listed)):
        game = games[listed[at]]
        hashes[at] = place_of(game.deal, game.seat, game.round, game.throws)
    for at in range(len(listed)):  # In a loop of its own, this becomes vector instructions.
        hashes[at] = siphash(low, high, hashes[at])
    for at in range(len(listed)):
        index = listed[at]
        game = games[index]
        to_move[index] = game.seat
        if game.seat != NOBODY and not is_offer(game.throw):
            game.throw = throw_from(hashes[at], game.dice_left)
            game.throws += 1
            listed[ended] = index
            ended += _U(is_forced(rules, game.throw))
    for index in listed[:ended]:
        stop(rules, games[index], forced_move(rules, games[index].throw))
    return ended


@compiled
def write_records(games: Array, log: Array, records: Array) -> None:
    """Copy each game's moves from the log into `records`, followed by `END`."""
    at = _U(0)
    for index in range(len(games)):
        for number in range(games[index].moves):
            records[at] = log[number, index]
            at += _U(1)
        records[at] = END
        at += _U(1)
