"""The one referee. Tournaments, people at the keyboard and learning bots all play through it."""

from collections.abc import Sequence

import numpy as np

from arena.errors import InputError
from arena.game import play
from arena.game.dice import words_of
from arena.game.moves import END, row_count
from arena.game.packed import Array, packed_rules
from arena.game.play import ANY_KIND, ONLY_OFFERS, ONLY_THROWS
from arena.game.records import Records, Trace, follow, new_games
from arena.game.rules import Rules
from arena.game.state import NOBODY, game_state
from arena.game.tracing import THROW_EVENT
from arena.text import count

_KINDS_WITH_OFFERS = (ONLY_OFFERS, ONLY_THROWS, ONLY_THROWS)
"""A turn has one offer at most, but several throws, so this order saves a sixth of the calls.

`verify` asks a bot in the order in which it was asked when it played, so this never changes.
"""


class Referee:
    """Advances many games in lockstep, so that one message can ask a bot about all of them.

    Call `positions(seat)`, hand the answers to `play`, and go round the table until `finished`.
    `arena.game.moves` names the rows of positions and the bytes of moves.
    """

    def __init__(
        self, rules: Rules, players: int, key: bytes, deals: range, openings: Sequence[bytes] = ()
    ) -> None:
        """Start a game for each deal. `openings` may hold each game's moves so far."""
        self.rules = rules
        self.players = players
        self.kinds = _KINDS_WITH_OFFERS if rules.take_over else (ANY_KIND,)
        """A bot is asked about these in turn, so that no call has both offers and throws."""
        self._key = words_of(key)
        self._packed = packed_rules(rules)
        self.games = np.zeros(len(deals), game_state(players))
        self.to_move = np.zeros(len(deals), dtype=np.int8)
        longest = max(map(len, openings), default=0)
        self._log = np.zeros((longest + 256, len(deals)), dtype=np.uint8)
        self._waiting = np.zeros(len(deals), dtype=np.uintp)
        self._asked = 0
        self._scratch = np.empty(len(deals), dtype=np.uint64)
        # A lone column would count as C order, for which Numba would compile again.
        self._room = np.empty((row_count(players), len(deals) + 1), dtype=np.int32, order="F")
        self.start(np.arange(len(deals)), np.arange(deals.start, deals.stop), openings)

    def start(self, games: Array, deals: Array, openings: Sequence[bytes] = ()) -> None:
        """Begin new deals in the places of these games."""
        fresh = new_games(self.players, deals)
        end = bytes([END])
        records = end.join(openings) + end if openings else end * len(games)
        follow(self.rules, self._key.tobytes(), fresh, records, np.empty(1, THROW_EVENT))
        self.games.put(games, fresh)  # Assigning would copy them field by field.
        self.to_move[games] = fresh["seat"]
        for game, opening in zip(games, openings):
            self._log[: len(opening), game] = list(opening)

    @property
    def finished(self) -> bool:
        """Whether all the games are over."""
        # `NOBODY` is higher than every seat.
        return bool(self.to_move.min() == NOBODY)

    def positions(self, seat: int | Array, kind: int = ANY_KIND) -> Array:
        """Return a column for each game that waits for this seat.

        `seat` may also be an int8 array, with a seat for each game. `kind` is one of `kinds`, and
        without it offers and throws come mixed.
        """
        seats = seat if isinstance(seat, np.ndarray) else np.full_like(self.to_move, seat)
        self._asked = play.find_waiting(self.to_move, seats, self._waiting)
        if kind != ANY_KIND:
            self._asked = play.keep_kind(self.games, self._waiting, self._asked, kind)
        positions = np.empty((row_count(self.players), self._asked), dtype=np.int32)
        play.ask(self.games, self._waiting, positions)
        return positions

    def columns(self, seats: Array, kind: int = ANY_KIND) -> Array:
        """Return the positions that wait for these seats, as `positions` does, but for a plain bot.

        Such a bot reads one position at a time, so each column lies together in memory. The next
        call overwrites them.
        """
        self._asked = play.find_and_ask(
            self.games, self.to_move, seats, kind, self._waiting, self._room
        )
        return self._room[:, : self._asked]

    def play(self, moves: bytes) -> int:
        """Make a move in each position that was last handed out, and throw until someone is asked.

        Return how many of the moves were illegal, and so forfeited their games.
        """
        if len(moves) != self._asked:
            given = count(len(moves), "move")
            raise InputError(f"Got {given} for {count(self._asked, 'position')}.")
        forfeits, longest = play.answer(
            self._packed,
            self._key,
            self.games,
            self._waiting,
            moves,
            self._log,
            self.to_move,
            self._scratch,
        )
        self._asked = 0
        if longest == len(self._log):
            self._log = np.vstack([self._log, np.zeros_like(self._log)])
        return forfeits

    def moves_of(self, game: int) -> bytes:
        """Return the moves made so far in one game."""
        return self._log[: self.games["moves"][game], game].tobytes()

    def trace(self, games: Array) -> Trace:
        """Replay some of the games so far. A throw that still waits for its move is left out."""
        chosen = self.games[games]
        moves = np.empty(chosen["moves"].sum() + len(chosen), dtype=np.uint8)
        log = np.take(self._log[: chosen["moves"].max() + 1], games, axis=1)
        play.write_records(chosen, log, moves)
        records = Records(self._key.tobytes(), self.players, 0, moves.tobytes())
        return records.trace(self.rules, finished=False, deals=chosen["deal"])

    def records(self, shuffled: bool = False) -> Records:
        """Return the records of the games so far.

        `shuffled` says how the players were seated; see `seats_of`.
        """
        moves = np.empty(self.games["moves"].sum() + len(self.games), dtype=np.uint8)
        play.write_records(self.games, self._log, moves)
        first_deal = int(self.games["deal"][0])
        return Records(self._key.tobytes(), self.players, first_deal, moves.tobytes(), shuffled)
