"""The matches that a ladder has played, and which of them still count."""

from arena.errors import DamagedData
from arena.ladder.field import Field
from arena.ladder.pairing import Table
from arena.store.ladders import LadderMatch
from arena.store.store import Store

KEPT_OLD_RUNS = 200
"""Of the runs in which no match counts any longer, the latest can still be watched."""


class MatchLog:
    def __init__(self, store: Store, file: str) -> None:
        self._runs: dict[int, list[LadderMatch]] = {}
        for run in store.ladders.runs(file):
            try:
                self._runs[run] = store.ladders.matches(run)
            except DamagedData:  # Its matches are played again.
                self._runs[run] = []

    def add(self, store: Store, matches: list[LadderMatch]) -> None:
        """Those of one run."""
        store.ladders.add(matches)
        self._runs[matches[0].run] = matches

    def among(self, field: Field) -> dict[Table, LadderMatch]:
        """The matches that count."""
        played = (match for matches in self._runs.values() for match in matches)
        counting = (m for m in played if all(version in field.bots for version in m.tally.bots))
        return {tuple(sorted(match.tally.bots)): match for match in counting}

    def prune(self, store: Store, field: Field) -> None:
        counting = {match.run for match in self.among(field).values()}
        old = sorted(self._runs.keys() - counting)[:-KEPT_OLD_RUNS]
        stale = [*map(store.run, old), *store.interrupted_ladder_runs()]
        if stale:
            store.delete(stale)
        for run in old:
            del self._runs[run]
