"""Playing records again, in a compiled loop that notes every throw."""

from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.dice import Key, place_of, siphash, throw_from
from arena.game.moves import ABSENT, END, FORFEIT
from arena.game.packed import Array
from arena.game.rules import MAX_PLAYERS
from arena.game.state import (
    NOBODY,
    begin,
    best_score,
    forced_move,
    has_entered,
    is_forced,
    is_legal,
    keep,
    player_count,
    seat_after,
    stop,
)

_U: Any = np.uint64
HASHED_TURNS, HASHED_THROWS = 8, 4
"""At most so many turns are hashed ahead, each with so many throws."""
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


@compiled
def follow(
    packed: Array, key: Key, games: Array, records: Array, events: Array, hashes: Array
) -> Any:
    """Start each game and play its record, as far as that goes, noting throws in `events`.

    Returns the number of throws, or -1 for a bad record. `events` is whole only if it has room for
    one more. `hashes` is scratch, with `HASHED_THROWS` places for each turn to hash ahead.
    """
    rules, at, throws = packed[0], _U(0), _U(0)
    for index in range(len(games)):
        game = games[index]
        start, hashed_from = at, _U(0)
        while ABSENT <= records[at] < ABSENT + MAX_PLAYERS:
            game.forfeited |= 1 << (records[at] - ABSENT)
            at += _U(1)
        begin(rules, game)
        while game.seat != NOBODY:
            seat, round_, entered = game.seat, game.round, has_entered(game)
            score, busts, rival = game.scores[seat], game.busts[seat], best_score(game, seat)
            turn = _U(round_) * _U(player_count(game)) + _U(seat)
            if not hashed_from or (turn - hashed_from) * _THROWS >= len(hashes):
                hashed_from = turn
                _hash_ahead(key, game, hashes)
            thrown = _U(0)
            while True:
                if thrown < _THROWS:
                    hashed = hashes[(turn - hashed_from) * _THROWS + thrown]
                else:
                    hashed = siphash(key[0], key[1], place_of(game.deal, seat, round_, thrown))
                throw = _U(throw_from(hashed, game.dice_left))
                thrown += _U(1)
                game.throw, game.throws = throw, thrown
                event = events[min(throws, _U(len(events) - 1))]
                event.dice, event.turn_points = game.dice_left, game.turn_points
                event.game, event.seat, event.round, event.throw = index, seat, round_, throw
                event.score, event.rival, event.entered = score, rival, entered
                if is_forced(rules, throw):
                    move = forced_move(rules, throw)
                    break
                move = records[at]
                if not is_legal(rules, throw, move):
                    if move != END and move != FORFEIT:
                        return -1
                    at += _U(move == FORFEIT)
                    break
                at += _U(1)
                keep(rules, game, move)
                if move & 1:
                    break
                event.move, event.banked, event.busts = move, 0, busts
                throws += _U(1)
            if move == END:
                break
            stop(rules, game, move)
            event.move = move
            event.banked = game.scores[seat] - score
            event.busts = game.busts[seat]
            throws += _U(1)
        if records[at] != END:
            return -1
        game.moves = at - start
        at += _U(1)
    return np.int64(throws)


@inlined
def _hash_ahead(key: Key, game: Any, hashes: Array) -> None:
    """The first throws of the next turns. Hashed together, each takes a fifth of the time."""
    deal, seat, round_ = game.deal, game.seat, game.round
    for turn in range(_U(len(hashes)) // _THROWS):
        for throw in range(_THROWS):
            hashes[turn * _THROWS + throw] = place_of(deal, seat, round_, throw)
        seat = seat_after(game, seat)
        round_ += seat == 0
    low, high = key[0], key[1]
    for at in range(len(hashes)):
        hashes[at] = siphash(low, high, hashes[at])
