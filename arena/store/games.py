"""Stored games: finding one by its id, and listing all of a run.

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
    """Those of its batch."""
    seated: tuple[str, ...]
    """Keys."""
    trace: Trace

    @property
    def players(self) -> tuple[str, ...]:
        """The bots as its batch numbers them."""
        return rotated(self.match.bots, self.batch.rotation)

    def id_of(self, game: int) -> str:
        """Within the run, that of the game with this place in the same batch."""
        return self.match.game_id(self.deals[game], self.batch.rotation)

    def faults_of(self, seat: int) -> list[BatchFault]:
        """The first of each kind that this seat's bot had in the batch."""
        player = self.players.index(self.seated[seat])
        with naming(self.run, self.match):
            return [fault for fault in self.batch.notes.faults if fault.seat == player]


def find_game(store: Store, name: str, cache: Cache | None = None) -> StoredGame:
    """Without its run, an id means a game of the latest tournament. See `read_game` for `cache`."""
    parts = re.fullmatch(r"(?:([0-9]{1,9})\.)?([0-9]{1,9})\.([0-9]{1,9})", name.strip())
    if not parts:
        raise InputError(f"'{name}' is not a game id. One looks like 7.12.305: run, match, game.")
    run = store.run(int(parts[1]) if parts[1] else None)
    matches = store.matches(run, int(parts[2]))
    if not matches:
        raise InputError(f"Run {run.id} has no match {parts[2]}.")
    game = read_game(store, run, matches[0], int(parts[3]), cache)
    if game is None:
        raise InputError(f"Match {matches[0].number} of run {run.id} has no game {parts[3]}.")
    return game


def read_game(
    store: Store, run: Run, match: StoredMatch, number: int, cache: Cache | None = None
) -> StoredGame | None:
    """Read a game by its number in the match, from 1. `cache` takes the place of the store's."""
    deal, rotation = divmod(number - 1, len(match.bots))
    for batch in (each for each in store.rotations(match.id, deal) if each.rotation == rotation):
        with naming(run, match):
            records = records_of(match, batch)
            deals = range(records.first_deal, records.first_deal + len(records))
            if deal in deals:
                own, id_ = records.only(deal), f"{run.id}.{match.game_id(deal, rotation)}"
                seated = _seated(match, rotation, own.seats(rotation)[0])
                trace = _trace(cache or store.cache, run, own)
                return StoredGame(id_, run, match, deal, batch, deals, seated, trace)
    return None


def _trace(cache: Cache, run: Run, own: Records) -> Trace:
    def replayed() -> list[Array]:
        return list(vars(own.trace(run.setup.rules)).values())

    key = cache_key(("trace", run.setup.options), own.to_bytes())
    return Trace(*cache.arrays(key, [game_state(own.players), THROW_EVENT], replayed))


def game_rows(store: Store, run: Run, labels: Labels) -> Iterator[list[dict[str, Any]]]:
    """A few thousand at a time, in the order of their ids. Seats count from 1, the first player."""
    rules = run.setup.rules
    for match in store.matches(run):
        for rotations in store.batches(match.id):
            with naming(run, match):
                rows = [
                    _row(run, match, batch.rotation, game, seats, labels)
                    for batch in rotations
                    for part in records_of(match, batch).parts()
                    for game, seats in zip(part.trace(rules).games, part.seats(batch.rotation))
                ]
            yield sorted(rows, key=lambda row: row["deal"])


def keys_called(text: str, keys: Iterable[str], run: Run, labels: Labels) -> list[str]:
    """Those of a run's players that a typed name can mean: by id, or by label now or then."""

    def names_of(key: str) -> Names:
        person = run.entrants[key].person if key in run.entrants else ""
        return Names(ids=(person,), labels=(labels[key],), owners=(run.labels[key],))

    return called(text, keys, names_of)


def records_of(match: StoredMatch, batch: StoredBatch) -> Records:
    """A batch's games, checked against the row that holds them."""
    records = Records.from_bytes(batch.records)
    if (records.players, records.first_deal) != (len(match.bots), batch.first_deal):
        raise DamagedData("a game's record is damaged")
    return records


@contextmanager
def naming(run: Run, match: StoredMatch) -> Iterator[None]:
    """Have `DamagedData` say which match it is, and what to do."""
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
    return tuple(name for _, name in sorted(zip(seats.tolist(), rotated(match.bots, rotation))))


def _row(
    run: Run, match: StoredMatch, rotation: int, game: Any, seats: Array, labels: Labels
) -> dict[str, Any]:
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
        result = "lost" if seat not in winners else "won" if len(winners) == 1 else "drawn"
        row[f"bot_{seat + 1}"], row[f"score_{seat + 1}"] = bot, int(game["scores"][seat])
        row[f"result_{seat + 1}"] = "forfeited" if game["forfeited"] >> seat & 1 else result
    return row
