"""Games as they are stored: a key, a deal and one byte for each move. They replay without bots."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from arena.errors import DamagedData
from arena.game import dice, tracing
from arena.game.moves import DECLINE, END, TAKE_OVER
from arena.game.packed import Array, packed_rules
from arena.game.rules import MAX_PLAYERS, Rules
from arena.game.seats import seats_of
from arena.game.state import NOBODY, game_state
from arena.game.tracing import HASHED_THROWS, HASHED_TURNS, THROW_EVENT

VERSION = 4
"""Version 1 has the players in their own order round the table, and version 2 shuffled.

Versions 3 and 4 are the same two, with answers to offers among the moves.
"""

_HEAD = struct.Struct("<BBB16sI")
_END_BYTE = bytes([END])
_PART_BYTES = 65_536


@dataclass(frozen=True)
class Trace:
    """Replayed games: how each ended (`game_state`), and its events in order (`THROW_EVENT`)."""

    games: Array
    events: Array


@dataclass(frozen=True)
class Records:
    """The games of consecutive deals. In `moves`, an `END` byte closes each game."""

    key: bytes
    players: int
    first_deal: int
    moves: bytes
    shuffled: bool = False

    def __len__(self) -> int:
        return self._game_count

    @cached_property
    def _game_count(self) -> int:
        return int(np.count_nonzero(np.frombuffer(self.moves, dtype=np.uint8) == END))

    @property
    def games_in_part(self) -> int:
        """Return how many games to replay at a time, so that their trace stays small.

        That many games have about `_PART_BYTES` moves, however long each game is.
        """
        return 1 + _PART_BYTES * len(self) // len(self.moves)

    def to_bytes(self) -> bytes:
        """Return the records as they are stored: a head with the versions, and then the moves."""
        version = 2 if self.shuffled else 1
        if DECLINE in self.moves or TAKE_OVER in self.moves:
            version += 2
        head = _HEAD.pack(version, dice.VERSION, self.players, self.key, self.first_deal)
        return head + self.moves

    @classmethod
    def from_bytes(cls, data: bytes) -> "Records":
        """Read what `to_bytes` wrote. Raise `DamagedData` if it is damaged or too new."""
        if len(data) <= _HEAD.size or not data.endswith(_END_BYTE):
            raise _damaged()
        version, dice_version, players, key, first_deal = _HEAD.unpack_from(data)
        if version > VERSION or dice_version > dice.VERSION:
            raise DamagedData("a game's record is damaged, or was written by a newer Arena")
        if not (version and 2 <= players <= MAX_PLAYERS):
            raise _damaged()
        return cls(key, players, first_deal, data[_HEAD.size :], shuffled=version in (2, 4))

    def seats(self, rotation: int) -> Array:
        """Return the seat of each player of this rotation, as `[game, player]`."""
        deals = range(self.first_deal, self.first_deal + len(self))
        return seats_of(self.key, self.players, deals, rotation, self.shuffled)

    def seats_by_bot(self, rotation: int) -> Array:
        """Return each bot's seat as `[game, bot]`, with the bots in the match's own order."""
        return np.roll(self.seats(rotation), rotation, axis=1)

    def only(self, deal: int) -> "Records":
        """Return the record of one of the games."""
        moves = self.moves.split(_END_BYTE)[deal - self.first_deal]
        return replace(self, first_deal=deal, moves=moves + _END_BYTE)

    def parts(self, games: int | None = None) -> Iterator["Records"]:
        """Yield the records in parts of `games` games each, by default `games_in_part`."""
        games = games or self.games_in_part
        ends = np.flatnonzero(np.frombuffer(self.moves, dtype=np.uint8) == END) + 1
        cuts = [0, *ends[games - 1 : -1 : games].tolist(), len(self.moves)]
        for number, (start, stop) in enumerate(pairwise(cuts)):
            deal = self.first_deal + number * games
            yield replace(self, first_deal=deal, moves=self.moves[start:stop])

    def trace(
        self,
        rules: Rules,
        finished: bool = True,
        spent: Trace | None = None,
        deals: Array | None = None,
    ) -> Trace:
        """Replay the games from their moves, and return their final states and all their throws.

        A game that has not ended counts as damaged, unless `finished` is False. `spent` is a trace
        that is no longer needed: its memory is used again, which saves a page fault for every 150
        throws. Give each game's deal in `deals` if they are not consecutive.
        """
        if deals is None:
            deals = self.first_deal + np.arange(len(self))
        room = 2 * len(self.moves) + 16
        while True:
            games = new_games(self.players, deals)
            events = spent.events.base if spent else None
            if events is None or len(events) < room:
                events = np.empty(room + room // 8, THROW_EVENT)
            throws = follow(rules, self.key, games, self.moves, events)
            if throws < 0 or (finished and (games["seat"] != NOBODY).any()):
                raise _damaged()
            if throws < len(events):
                return Trace(games, events[:throws])
            room = throws + 1  # The events did not fit, so the games are played once more.


def follow(rules: Rules, key: bytes, games: Array, moves: bytes, events: Array) -> int:
    """Start the games and play their recorded moves, noting each throw in `events`.

    Return the number of throws, or -1 for a bad record. `tracing.follow` does the work.
    """
    records = np.frombuffer(moves, dtype=np.uint8)
    turns = HASHED_TURNS if len(moves) > len(games) else 1  # New games need only their first.
    scratch = np.empty(turns * HASHED_THROWS, np.uint64)
    return int(
        tracing.follow(packed_rules(rules), dice.words_of(key), games, records, events, scratch)
    )


def new_games(players: int, deals: Array) -> Array:
    """Return games that have not begun."""
    games = np.zeros(len(deals), game_state(players))
    games["players"] = players
    games["deal"] = deals
    return games


def _damaged() -> DamagedData:
    return DamagedData("a game's record is damaged")
