"""Short names for games: `7.12.305` is game 305 of match 12 of run 7."""

import re
from dataclasses import dataclass
from typing import Any

from arena.errors import InputError
from arena.game.records import Records, Trace
from arena.game.rules import Rules
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.tournament.schedule import rotated


def game_id(match: StoredMatch, deal: int, rotation: int) -> str:
    """Within its run, so that it is the same in every run of the same file and seed."""
    return f"{match.number}.{deal * len(match.bots) + rotation + 1}"


@dataclass(frozen=True)
class StoredGame:
    id: str
    run: Run
    match: StoredMatch
    deal: int
    rotation: int
    rules: Rules
    trace: Trace
    faults: list[dict[str, Any]]
    """Of its batch, the first of each kind."""

    @property
    def seated(self) -> tuple[str, ...]:
        return rotated(self.match.bots, self.rotation)


def find_game(store: Store, name: str) -> StoredGame:
    """Without its run, an id means a game of the latest tournament."""
    if not (parts := re.fullmatch(r"(?:([0-9]{1,9})\.)?([0-9]{1,9})\.([0-9]{1,9})", name.strip())):
        raise InputError(f"'{name}' is not a game id. One looks like 7.12.305: run, match, game.")
    run = store.run(int(parts[1]) if parts[1] else None)
    if not (matches := store.matches(run, int(parts[2]))):
        raise InputError(f"Run {run.id} has no match {parts[2]}.")
    (match,), rules = matches, Rules(**run.setup["rules"])
    deal, rotation = divmod(int(parts[3]) - 1, len(match.bots))
    for batch in store.rotations(match.id, deal):
        records = Records.from_bytes(batch.records)
        if batch.rotation == rotation and deal < records.first_deal + len(records):
            full = f"{run.id}.{game_id(match, deal, rotation)}"
            trace, faults = records.only(deal).trace(rules), batch.notes.get("faults", [])
            return StoredGame(full, run, match, deal, rotation, rules, trace, faults)
    raise InputError(f"Match {match.number} of run {run.id} has no game {parts[3]}.")
