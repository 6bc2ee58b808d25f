"""The matches that a ladder has played, and which of them still count."""

from arena.errors import DamagedData
from arena.site.ladder.scanning import LadderField
from arena.store.ladders import LadderMatch
from arena.store.store import Store
from arena.tournament.formats.base import Table

KEPT_OLD_RUNS = 200
"""The store keeps this many of the latest runs that no longer count, so they can be watched."""


class MatchLog:
    """The matches of one season's ladder, kept in memory by their run."""

    def __init__(self, store: Store, season: str) -> None:
        self._season = season
        self._runs: dict[int, list[LadderMatch]] = {}
        for run in store.ladders.runs(season):
            try:
                self._runs[run] = store.ladders.matches(run)
            except DamagedData:  # Its matches are played again.
                self._runs[run] = []

    def add(self, store: Store, matches: list[LadderMatch]) -> None:
        """Store and remember the matches of one run."""
        store.ladders.add(matches)
        self._runs[matches[0].run] = matches

    def forget_deleted(self, store: Store) -> None:
        """Forget the runs that are no longer in the store.

        Someone may delete a run that does not count, and its versions may come back later.
        """
        stored = set(store.ladders.runs(self._season))
        self._runs = {run: matches for run, matches in self._runs.items() if run in stored}

    def among(self, field: LadderField) -> dict[Table, LadderMatch]:
        """Return the matches that count: those whose versions are all still in the field."""
        counting = {}
        for matches in self._runs.values():
            for match in matches:
                if all(version in field.bots for version in match.versions):
                    counting[tuple(sorted(match.versions))] = match
        return counting

    def prune(self, store: Store, field: LadderField) -> None:
        """Delete the interrupted runs, and all but the latest of those that no longer count."""
        counting = {match.run for match in self.among(field).values()}
        old = sorted(self._runs.keys() - counting)[:-KEPT_OLD_RUNS]
        stale = [*map(store.run, old), *store.interrupted_ladder_runs()]
        if stale:
            store.delete(stale)
        for run in old:
            del self._runs[run]
