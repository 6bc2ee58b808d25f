"""The course of a game, as compiled loops over game records. `Referee` is the way in."""

from typing import Any

import numpy as np

from arena.game.compiled import compiled, inlined
from arena.game.dice import Key, place_of, siphash, throw_from
from arena.game.moves import (
    ABSENT,
    BUST,
    END,
    ENTERED,
    FORFEIT,
    GAME,
    ROUND,
    SCORE,
    THROW,
    TURN_POINTS,
    WINNING_THROW,
)
from arena.game.rules import MAX_PLAYERS, PENALTY_BUSTS
from arena.game.rules import may_bank as plain_may_bank
from arena.game.tables import Array

NOBODY = MAX_PLAYERS

_U: Any = np.uint64
_TURNS, _THROWS = _U(8), _U(4)
HASHED_AHEAD = int(_TURNS * _THROWS)

may_bank = inlined(plain_may_bank)

# What serves as an index is unsigned, which spares Numba a test for counting from the end.
GAME_STATE = np.dtype(
    [
        ("deal", "u4"),
        ("players", "u4"),
        ("scores", "i4", MAX_PLAYERS),
        ("busts", "u2", MAX_PLAYERS),  # In a row.
        ("entered", "i4"),  # One bit for each seat.
        ("round", "i4"),
        ("seat", "u4"),  # Who is to move; NOBODY when the game is over.
        ("turn_points", "i4"),
        ("dice_left", "u4"),
        ("throws", "u4"),  # So far in this turn.
        ("throw", "u4"),  # The one on the table.
        ("closer", "u4"),  # Who first reached the target.
        ("forfeited", "i4"),  # One bit for each seat.
        ("winners", "i4"),  # One bit for each seat.
        ("moves", "u4"),
    ],
    align=True,
)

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
def find_waiting(to_move: Array, seats: Array, waiting: Array) -> int:
    """List the games in which the given seat is to move, and return how many they are."""
    count = 0
    for index in range(len(to_move)):
        waiting[np.uintp(count)] = index
        count += to_move[index] == seats[index]
    return count


@compiled
def ask(games: Array, waiting: Array, positions: Array) -> None:
    """Write down what the player to move sees in each waiting game."""
    for column in range(positions.shape[1]):
        game = games[waiting[column]]
        positions[GAME, column] = waiting[column]
        positions[THROW, column] = game.throw
        positions[TURN_POINTS, column] = game.turn_points
        positions[ROUND, column] = game.round
        positions[ENTERED, column] = _has_entered(game)
        seat = game.seat
        for row in range(SCORE, len(positions), 2):
            is_in = not _is_out(game, seat)
            positions[row, column] = game.scores[seat] * is_in
            positions[row + 1, column] = game.busts[seat] * is_in
            seat = _after(game, seat)


@compiled
def answer(
    sheet: Array,
    key: Key,
    games: Array,
    waiting: Array,
    moves: bytes,
    log: Array,
    to_move: Array,
    hashes: Array,
) -> tuple[int, int]:
    """Make one move in each waiting game, then throw until someone must decide.

    An illegal move is a forfeit. Returns the number of forfeits and the longest log.
    `waiting` and `hashes` are used as scratch.
    """
    rules, forfeits, longest = sheet[0], 0, 0
    for column in range(len(moves)):
        index, move = waiting[column], np.uint8(moves[column])
        game = games[index]
        if move // 2 >= rules.keep_count[game.throw]:
            move, forfeits = np.uint8(FORFEIT), forfeits + 1
        log[game.moves, index] = move
        game.moves += 1
        longest = max(longest, game.moves)
        _make_move(rules, game, move)
        hashes[column] = _next_place(game)
    throwing = len(moves)
    while throwing:
        for column in range(throwing):  # In a loop of its own, this becomes vector instructions.
            hashes[column] = siphash(key[0], key[1], hashes[column])
        again = 0
        for column in range(throwing):
            index = waiting[column]
            game = games[index]
            forced = _ASK if game.seat == NOBODY else _throw(rules, game, hashes[column])
            if forced != _ASK:
                _make_move(rules, game, forced)
                waiting[again], hashes[again] = index, _next_place(game)
                again += 1
            to_move[index] = game.seat
        throwing = again
    return forfeits, longest


@compiled
def write_records(games: Array, log: Array, records: Array) -> None:
    """Each game's moves from the log, followed by `END`."""
    at = _U(0)
    for index in range(len(games)):
        for number in range(games[index].moves):
            records[at] = log[number, index]
            at += _U(1)
        records[at] = END
        at += _U(1)


@compiled
def follow(
    sheet: Array, key: Key, games: Array, records: Array, events: Array, hashes: Array
) -> Any:
    """Start each game and play its record, as far as that goes, noting throws in `events`.

    Returns the number of throws, which may be more than `events` holds, or -1 for a bad record.
    `hashes` is scratch, of size `HASHED_AHEAD`.
    """
    rules, at, throws = sheet[0], _U(0), _U(0)
    for index in range(len(games)):
        game = games[index]
        start, hashed_from, rival = at, _U(0), 0
        while ABSENT <= records[at] < ABSENT + MAX_PLAYERS:
            game.forfeited |= 1 << (records[at] - ABSENT)
            at += _U(1)
        game.seat, game.closer = game.players - 1, NOBODY
        game.entered = 0 if rules.entry else -1
        _end_turn(rules, game)
        while game.seat != NOBODY:
            turn = _U(game.round) * _U(game.players) + _U(game.seat)
            if game.throws == 0:
                rival = _best_score(game, game.seat)
                if not hashed_from or turn - hashed_from >= _TURNS:
                    hashed_from = turn
                    _hash_ahead(key, game, hashes)
            if game.throws < _THROWS:
                hashed = hashes[(turn - hashed_from) * _THROWS + _U(game.throws)]
            else:
                hashed = siphash(key[0], key[1], _next_place(game))
            move = _throw(rules, game, hashed)
            if move == _ASK:
                move = records[at]
                if move == END:
                    break
                if move != FORFEIT and move // 2 >= rules.keep_count[game.throw]:
                    return -1
                at += _U(1)
            event = events[min(throws, _U(len(events) - 1))]
            _note(game, move, event)
            event.game, event.rival = index, rival
            _make_move(rules, game, move)
            event.banked = game.scores[event.seat] - event.score
            event.busts = game.busts[event.seat]
            throws += _U(1)
        if records[at] != END:
            return -1
        game.moves = at - start
        at += _U(1)
    return np.int64(throws)


@inlined
def _hash_ahead(key: Key, game: Any, hashes: Array) -> None:
    """The first throws of the next turns. Hashed together, each takes a fifth of the time."""
    seat, round_ = game.seat, game.round
    for turn in range(_TURNS):
        for throw in range(_THROWS):
            hashes[turn * _THROWS + throw] = place_of(game.deal, seat, round_, throw)
        seat = _after(game, seat)
        round_ += seat == 0
    low, high = key[0], key[1]
    for at in range(len(hashes)):
        hashes[at] = siphash(low, high, hashes[at])


_ASK = 0


@inlined
def _next_place(game: Any) -> Any:
    return place_of(game.deal, game.seat, game.round, game.throws)


@inlined
def _throw(rules: Any, game: Any, hashed: Any) -> int:
    """Throw. Returns the move that the dice make by themselves, or `_ASK`."""
    game.throw = throw_from(hashed, game.dice_left)
    game.throws += 1
    if game.throw == rules.winning_throw:
        return WINNING_THROW
    return _ASK if rules.keep_count[game.throw] else BUST


@inlined
def _make_move(rules: Any, game: Any, move: Any) -> None:
    if move == WINNING_THROW:
        game.scores[game.seat] += game.turn_points + rules.keep_points[game.throw, 0]
        game.winners, game.seat = 1 << game.seat, NOBODY
        return
    if move == FORFEIT:
        game.forfeited |= 1 << game.seat
    elif move == BUST:
        _bust(rules, game)
    else:
        game.turn_points += rules.keep_points[game.throw, move // 2]
        game.dice_left = rules.keep_dice_left[game.throw, move // 2]
        if move % 2 == 0:
            return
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
    if may_bank(rules, _has_entered(game), game.turn_points, game.dice_left):
        game.scores[game.seat] += game.turn_points
        game.busts[game.seat] = 0
        game.entered |= 1 << game.seat
        if game.closer == NOBODY and game.scores[game.seat] >= rules.target:
            game.closer = game.seat


@inlined
def _end_turn(rules: Any, game: Any) -> None:
    game.turn_points, game.throws, game.dice_left = 0, 0, rules.dice
    playing = ~game.forfeited & ((1 << game.players) - 1)
    over = playing & (playing - 1) == 0 or (game.closer != NOBODY and not rules.final_round)
    while not over:
        game.seat = _after(game, game.seat)
        over = game.seat == game.closer or (game.seat == 0 and game.round == rules.max_rounds)
        if game.seat == 0 and not over:
            game.round += 1
        if not over and not _is_out(game, game.seat):
            return
    best = _best_score(game, NOBODY)
    for seat in range(game.players):
        if game.scores[seat] == best and not _is_out(game, seat):
            game.winners |= 1 << seat
    game.seat = NOBODY


@inlined
def _note(game: Any, move: int, event: Any) -> None:
    event.seat, event.round, event.move = game.seat, game.round, move
    event.dice, event.throw, event.turn_points = game.dice_left, game.throw, game.turn_points
    event.score, event.entered = game.scores[game.seat], _has_entered(game)


@inlined
def _best_score(game: Any, but: int) -> int:
    best = 0
    for seat in range(game.players):
        if seat != but and not _is_out(game, seat):
            best = max(best, game.scores[seat])
    return best


@inlined
def _after(game: Any, seat: int) -> Any:
    return np.uint32(seat + 1 if seat + 1 < game.players else 0)


@inlined
def _has_entered(game: Any) -> bool:
    return bool(game.entered >> game.seat & 1)


@inlined
def _is_out(game: Any, seat: int) -> bool:
    return bool(game.forfeited >> seat & 1)
