"""Games as they are stored: a key, a deal and one byte for each move. They replay without bots."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from arena.errors import DamagedData
from arena.game import dice, tracing
from arena.game.moves import END
from arena.game.packed import Array, packed_rules
from arena.game.rules import MAX_PLAYERS, Rules
from arena.game.seats import seats_of
from arena.game.state import NOBODY, game_state
from arena.game.tracing import HASHED_THROWS, HASHED_TURNS, THROW_EVENT

VERSION = 2
"""Version 1 has the players in their own order round the table, and version 2 shuffled."""

_HEAD = struct.Struct("<BBB16sI")
_END = bytes([END])
_PART_BYTES = 65_536


@dataclass(frozen=True)
class Trace:
    """Replayed games: how each ended (`game_state`), and every throw in order (`THROW_EVENT`)."""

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
        return self._games

    @cached_property
    def _games(self) -> int:
        return int(np.count_nonzero(np.frombuffer(self.moves, dtype=np.uint8) == END))

    @property
    def games_in_part(self) -> int:
        """How many of these games make a small trace, however long they are."""
        return 1 + _PART_BYTES * len(self) // len(self.moves)

    def to_bytes(self) -> bytes:
        head = _HEAD.pack(
            2 if self.shuffled else 1, dice.VERSION, self.players, self.key, self.first_deal
        )
        return head + self.moves

    @classmethod
    def from_bytes(cls, data: bytes) -> "Records":
        if len(data) <= _HEAD.size or not data.endswith(_END):
            raise _damaged()
        version, dice_version, players, key, first_deal = _HEAD.unpack_from(data)
        if version > VERSION or dice_version > dice.VERSION:
            raise DamagedData("a game's record is damaged, or was written by a newer Arena")
        if not (version and 2 <= players <= MAX_PLAYERS):
            raise _damaged()
        return cls(key, players, first_deal, data[_HEAD.size :], shuffled=version == 2)

    def seats(self, rotation: int) -> Array:
        """`[game, player]`: the seat of each player of this rotation."""
        deals = range(self.first_deal, self.first_deal + len(self))
        return seats_of(self.key, self.players, deals, rotation, self.shuffled)

    def seats_by_bot(self, rotation: int) -> Array:
        """As `seats`, with the bots in the match's own order."""
        return np.roll(self.seats(rotation), rotation, axis=1)

    def only(self, deal: int) -> "Records":
        """The record of one of the games."""
        moves = self.moves.split(_END)[deal - self.first_deal]
        return replace(self, first_deal=deal, moves=moves + _END)

    def parts(self, games: int | None = None) -> Iterator["Records"]:
        """The same games, so many at a time; by default `games_in_part` at a time."""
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
        """Play the games again, to their end or, unless `finished`, as far as they have come.

        The memory of a `spent` trace is used again, which saves a page fault for every 150 throws.
        `deals` are the games' own, if they are not consecutive.
        """
        deals = self.first_deal + np.arange(len(self)) if deals is None else deals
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
            room = throws + 1


def follow(rules: Rules, key: bytes, games: Array, moves: bytes, events: Array) -> int:
    """See `tracing.follow`."""
    records = np.frombuffer(moves, dtype=np.uint8)
    turns = HASHED_TURNS if len(moves) > len(games) else 1  # New games need only their first.
    scratch = np.empty(turns * HASHED_THROWS, np.uint64)
    return int(
        tracing.follow(packed_rules(rules), dice.words_of(key), games, records, events, scratch)
    )


def new_games(players: int, deals: Array) -> Array:
    """Games that have not begun."""
    games = np.zeros(len(deals), game_state(players))
    games["players"], games["deal"] = players, deals
    return games


def _damaged() -> DamagedData:
    return DamagedData("a game's record is damaged")
