"""Playing records again, in a compiled loop that notes every throw and every offer."""

from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.dice import Key, place_of, siphash, throw_from
from arena.game.moves import ABSENT, END, FORFEIT
from arena.game.packed import Array
from arena.game.rules import MAX_PLAYERS
from arena.game.state import (
    NOBODY,
    answer_offer,
    begin,
    best_score,
    forced_move,
    has_entered,
    is_answer,
    is_forced,
    is_legal,
    is_offer,
    keep,
    player_count,
    seat_after,
    stop,
)

_U: Any = np.uint64
HASHED_TURNS, HASHED_THROWS = 8, 4
"""At most `HASHED_TURNS` turns are hashed ahead, each with `HASHED_THROWS` throws."""
_THROWS = _U(HASHED_THROWS)

THROW_EVENT = np.dtype(
    [
        ("game", "u4"),
        ("turn_points", "i4"),  # Before the throw, as are the scores.
        ("score", "i4"),
        ("rival", "i4"),  # The best score among the opponents.
        ("banked", "i4"),  # Below 0 for a penalty.
        ("round", "i2"),
        ("busts", "u2"),  # After the move.
        ("throw", "u2"),
        ("seat", "u1"),
        ("dice", "u1"),
        ("move", "u1"),
        ("entered", "u1"),
    ],
    align=True,
)
"""An offer is an event too, with its points and dice, `OFFER + dice` as `throw`, and its answer."""


@compiled
def follow(
    packed: Array, key: Key, games: Array, records: Array, events: Array, hashes: Array
) -> Any:
    """Start each game and play its record, as far as that goes, noting throws in `events`.

    Returns the number of throws, or -1 for a bad record. `events` is whole only if it has room for
    one more. `hashes` is scratch, with `HASHED_THROWS` places for each turn to hash ahead.
    """
    rules = packed[0]
    next_byte = _U(0)
    event_count = _U(0)
    for index in range(len(games)):
        game = games[index]
        start = next_byte
        hashed_from = _U(0)
        while ABSENT <= records[next_byte] < ABSENT + MAX_PLAYERS:
            game.forfeited |= 1 << (records[next_byte] - ABSENT)
            next_byte += _U(1)
        begin(rules, game)
        while game.seat != NOBODY:
            if is_offer(game.throw):
                move = records[next_byte]
                if move == END:
                    break
                if move != FORFEIT and not is_answer(game.throw, move):
                    return -1
                next_byte += _U(1)
                _note_offer(game, index, move, events[min(event_count, _U(len(events) - 1))])
                event_count += _U(1)
                if move == FORFEIT:
                    stop(rules, game, move)
                    continue
                answer_offer(rules, game, move)
            seat = game.seat
            round_ = game.round
            entered = has_entered(game)
            score = game.scores[seat]
            busts = game.busts[seat]
            rival = best_score(game, seat)
            turn = _U(round_) * _U(player_count(game)) + _U(seat)
            if not hashed_from or (turn - hashed_from) * _THROWS >= len(hashes):
                hashed_from = turn
                _hash_ahead(key, game, hashes)
            thrown = _U(0)
            while True:
                if thrown < _THROWS:  # It has been hashed ahead.
                    hashed = hashes[(turn - hashed_from) * _THROWS + thrown]
                else:
                    hashed = siphash(key[0], key[1], place_of(game.deal, seat, round_, thrown))
                throw = _U(throw_from(hashed, game.dice_left))
                thrown += _U(1)
                game.throw = throw
                game.throws = thrown
                event = events[min(event_count, _U(len(events) - 1))]
                event.dice = game.dice_left
                event.turn_points = game.turn_points
                event.game = index
                event.seat = seat
                event.round = round_
                event.throw = throw
                event.score = score
                event.rival = rival
                event.entered = entered
                if is_forced(rules, throw):
                    move = forced_move(rules, throw)
                    break
                move = records[next_byte]
                if not is_legal(rules, throw, move):
                    if move != END and move != FORFEIT:
                        return -1
                    next_byte += _U(move == FORFEIT)  # An `END` is left for the check below.
                    break
                next_byte += _U(1)
                keep(rules, game, move)
                if move & 1:  # The player stops.
                    break
                event.move = move
                event.banked = 0
                event.busts = busts
                event_count += _U(1)
            if move == END:
                break
            stop(rules, game, move)
            event.move = move
            event.banked = game.scores[seat] - score
            event.busts = game.busts[seat]
            event_count += _U(1)
        if records[next_byte] != END:
            return -1
        game.moves = next_byte - start
        next_byte += _U(1)
    return np.int64(event_count)


@inlined
def _note_offer(game: Any, index: int, move: Any, event: Any) -> None:
    """Fill in the event for the offer that is on the table, and for the move that answers it."""
    event.game = index
    event.turn_points = game.turn_points
    event.score = game.scores[game.seat]
    event.rival = best_score(game, game.seat)
    event.banked = 0
    event.round = game.round
    event.busts = game.busts[game.seat]
    event.throw = game.throw
    event.seat = game.seat
    event.dice = game.dice_left
    event.move = move
    event.entered = True


@inlined
def _hash_ahead(key: Key, game: Any, hashes: Array) -> None:
    """Fill `hashes` for the first throws of this turn and the next ones.

    Hashed together, each takes a fifth of the time.
    """
    deal = game.deal
    seat = game.seat
    round_ = game.round
    for turn in range(_U(len(hashes)) // _THROWS):
        for throw in range(_THROWS):
            hashes[turn * _THROWS + throw] = place_of(deal, seat, round_, throw)
        seat = seat_after(game, seat)
        round_ += seat == 0
    low, high = key[0], key[1]
    for at in range(len(hashes)):
        hashes[at] = siphash(low, high, hashes[at])
