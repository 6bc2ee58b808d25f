"""This module finds a stored game by its id, and lists all the games of a run.

The id `7.12.305` is game 305 of match 12 of run 7.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from arena.arguments import argument
from arena.errors import DamagedData, InputError
from arena.game.packed import Array
from arena.game.records import Records, Trace
from arena.game.seats import rotated
from arena.game.state import game_state
from arena.game.story import seats_in
from arena.game.tracing import THROW_EVENT
from arena.naming import Names, called
from arena.store.cache import Cache, cache_key
from arena.store.entrants import Labels
from arena.store.models import BatchFault, Run, StoredBatch, StoredMatch
from arena.store.store import Store


@dataclass(frozen=True)
class StoredGame:
    id: str
    run: Run
    match: StoredMatch
    deal: int
    batch: StoredBatch
    deals: range
    """These are the deals of its batch."""
    seated: tuple[str, ...]
    """These are the bots' keys, in the order of play."""
    trace: Trace

    @property
    def players(self) -> tuple[str, ...]:
        """Return the bots' keys, in the order in which its batch numbers them."""
        return rotated(self.match.bots, self.batch.rotation)

    def id_of(self, game: int) -> str:
        """Return the id, without the run, of the game that has this index in the same batch."""
        return self.match.game_id(self.deals[game], self.batch.rotation)

    def faults_of(self, seat: int) -> list[BatchFault]:
        """Return the first fault of each kind that this seat's bot had in the batch."""
        player = self.players.index(self.seated[seat])
        with explaining_damage(self.run, self.match):
            return [fault for fault in self.batch.notes.faults if fault.seat == player]


def find_game(store: Store, name: str, cache: Cache | None = None) -> StoredGame:
    """Return the game with the id that a user typed. See `read_game` for `cache`.

    An id without its run means a game of the latest tournament.
    """
    parts = re.fullmatch(r"(?:([0-9]{1,9})\.)?([0-9]{1,9})\.([0-9]{1,9})", name.strip())
    if not parts:
        raise InputError(f"'{name}' is not a game id. One looks like 7.12.305: run, match, game.")
    run_number, match_number, game_number = parts.groups()
    run = store.run(int(run_number) if run_number else None)
    matches = store.matches(run, int(match_number))
    if not matches:
        raise InputError(f"Run {run.id} has no match {match_number}.")
    game = read_game(store, run, matches[0], int(game_number), cache)
    if game is None:
        raise InputError(f"Match {matches[0].number} of run {run.id} has no game {game_number}.")
    return game


def read_game(
    store: Store, run: Run, match: StoredMatch, number: int, cache: Cache | None = None
) -> StoredGame | None:
    """Read a game by its number in the match, from 1. Return None if there is no such game.

    If a `cache` is given, it is used in place of the store's.
    """
    deal, rotation = divmod(number - 1, len(match.bots))
    batches = {batch.rotation: batch for batch in store.rotations(match.id, deal)}
    if rotation not in batches:
        return None
    batch = batches[rotation]
    with explaining_damage(run, match):
        records = records_of(match, batch)
        deals = range(records.first_deal, records.first_deal + len(records))
        if deal not in deals:
            return None
        record = records.only(deal)
        game_id = f"{run.id}.{match.game_id(deal, rotation)}"
        seated = _seated(match, rotation, record.seats(rotation)[0])
        trace = _trace(cache or store.cache, run, record)
        return StoredGame(game_id, run, match, deal, batch, deals, seated, trace)


def _trace(cache: Cache, run: Run, record: Records) -> Trace:
    """Replay the record of one game, unless the cache has its trace."""

    def replay() -> list[Array]:
        trace = record.trace(run.setup.rules)
        return [trace.games, trace.events]

    key = cache_key(("trace", run.setup.options), record.to_bytes())
    games, events = cache.arrays(key, [game_state(record.players), THROW_EVENT], replay)
    return Trace(games, events)


def game_rows(store: Store, run: Run, labels: Labels) -> Iterator[list[dict[str, Any]]]:
    """Yield a row for each game of a run, a few thousand at a time, in the order of their ids.

    Seats count from 1, which is the first player.
    """
    rules = run.setup.rules
    for match in store.matches(run):
        for rotations in store.batches(match.id):
            rows = []
            with explaining_damage(run, match):
                for batch in rotations:
                    for part in records_of(match, batch).parts():
                        games = zip(part.trace(rules).games, part.seats(batch.rotation))
                        rows += [
                            _game_row(run, match, batch.rotation, game, seats, labels)
                            for game, seats in games
                        ]
            yield sorted(rows, key=lambda row: row["deal"])


def keys_called(text: str, keys: Iterable[str], run: Run, labels: Labels) -> list[str]:
    """Return the keys that a typed name can mean: by id, by today's label, or by the run's."""

    def names_of(key: str) -> Names:
        person = run.entrants[key].person if key in run.entrants else ""
        return Names(ids=(person,), labels=(labels[key],), owners=(run.labels[key],))

    return called(text, keys, names_of)


def records_of(match: StoredMatch, batch: StoredBatch) -> Records:
    """Unpack a batch's games, and check them against the row that holds them."""
    records = Records.from_bytes(batch.records)
    if (records.players, records.first_deal) != (len(match.bots), batch.first_deal):
        raise DamagedData("a game's record is damaged")
    return records


@contextmanager
def explaining_damage(run: Run, match: StoredMatch) -> Iterator[None]:
    """Make any `DamagedData` from the block say which match is damaged, and what to do."""
    try:
        yield
    except DamagedData as error:
        raise DamagedData(
            f"In run {run.id}, {run.describe(match)} cannot be read: {error}. "
            "Its standings are unharmed. "
            f"To have its games again, play the tournament with {argument('fresh', True)} and the "
            "same seed."
        ) from None


def _seated(match: StoredMatch, rotation: int, seats: Array) -> tuple[str, ...]:
    """Return the bots' keys in the order of play. `seats` has the seat of each of the players."""
    players = rotated(match.bots, rotation)
    return tuple(key for _, key in sorted(zip(seats.tolist(), players)))


def _game_row(
    run: Run, match: StoredMatch, rotation: int, game: Any, seats: Array, labels: Labels
) -> dict[str, Any]:
    """Return one game's row for an export. `game` is its final state."""
    seated = [labels[key] for key in _seated(match, rotation, seats)]
    winners = seats_in(game["winners"])
    row = {
        "game": f"{run.id}.{match.game_id(int(game['deal']), rotation)}",
        "match": match.number,
        "stage": match.stage,
        "deal": int(game["deal"]) + 1,
        "rounds": int(game["round"]),
        "winner": seated[winners[0]] if len(winners) == 1 else None,
    }
    for seat, bot in enumerate(seated):
        if game["forfeited"] >> seat & 1:  # It has a bit for each seat.
            result = "forfeited"
        elif seat not in winners:
            result = "lost"
        elif len(winners) == 1:
            result = "won"
        else:
            result = "drawn"
        row[f"bot_{seat + 1}"] = bot
        row[f"score_{seat + 1}"] = int(game["scores"][seat])
        row[f"result_{seat + 1}"] = result
    return row
