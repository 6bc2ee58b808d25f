"""The matches that a ladder has played, and which of them still count."""

from arena.errors import DamagedData
from arena.site.ladder.scanning import LadderField
from arena.store.ladders import LadderMatch
from arena.store.store import Store
from arena.tournament.formats.base import Table

KEPT_OLD_RUNS = 200
"""Of the runs in which no match counts any longer, the latest can still be watched."""


class MatchLog:
    def __init__(self, store: Store, season: str) -> None:
        self._season = season
        self._runs: dict[int, list[LadderMatch]] = {}
        for run in store.ladders.runs(season):
            try:
                self._runs[run] = store.ladders.matches(run)
            except DamagedData:  # Its matches are played again.
                self._runs[run] = []

    def add(self, store: Store, matches: list[LadderMatch]) -> None:
        """Those of one run."""
        store.ladders.add(matches)
        self._runs[matches[0].run] = matches

    def forget_deleted(self, store: Store) -> None:
        """Someone may delete a run that does not count, and its versions may come back."""
        stored = set(store.ladders.runs(self._season))
        self._runs = {run: matches for run, matches in self._runs.items() if run in stored}

    def among(self, field: LadderField) -> dict[Table, LadderMatch]:
        """The matches that count."""
        played = (match for matches in self._runs.values() for match in matches)
        counting = (m for m in played if all(version in field.bots for version in m.versions))
        return {tuple(sorted(match.versions)): match for match in counting}

    def prune(self, store: Store, field: LadderField) -> None:
        counting = {match.run for match in self.among(field).values()}
        old = sorted(self._runs.keys() - counting)[:-KEPT_OLD_RUNS]
        stale = [*map(store.run, old), *store.interrupted_ladder_runs()]
        if stale:
            store.delete(stale)
        for run in old:
            del self._runs[run]
