"""Which dice the ladder plays, and which of its matches count and are kept."""

import pytest

from arena.hosting.snapshot import temporary_snapshot
from arena.site.ladder import match_log
from arena.site.ladder.jobs import play_turn
from arena.site.ladder.match_log import MatchLog
from arena.site.ladder.scanning import FolderScan
from arena.site.ladder.watching import Served
from arena.store.store import Store
from tests.club import SHORT, query


@pytest.fixture
def ladder(club):
    """Call it for the field of a file with these keys. With `play`, its one match is played."""
    with (
        temporary_snapshot() as snapshot,
        Store(club.root / "results/arena.db", create=True) as store,
    ):
        log = MatchLog(store, "cup")

        def field(play=False, **keys):
            file = club.tournament(**{"bots": ["Timid", "Chaser"], "games": 2} | keys)
            found = FolderScan(snapshot).field(Served(file, workers=1).read())
            if play:
                log.add(store, play_turn(found.settings, [list(found.bots.values())], snapshot))
            return found

        yield field, log, store


def test_each_run_draws_its_seed_whatever_the_file_says(club, ladder):
    for _ in range(2):
        ladder[0](play=True, seed="known")
    seeds = {seed for (seed,) in query(club, "SELECT seed FROM runs")}
    assert len(seeds - {"known"}) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"rules": SHORT | {"min_bank": 300}},
        {"games": 4},
        {"limits": {"memory_mb": 500}},
        {"analysis": True},
    ],
)
def test_a_match_stops_counting_when_the_settings_change(ladder, change):
    field, log, _ = ladder
    assert len(log.among(field(play=True))) == len(log.among(field(name="Renamed"))) == 1
    assert not log.among(field(**change))


def test_only_old_runs_that_no_longer_count_are_pruned(club, ladder, monkeypatch):
    field, log, store = ladder
    monkeypatch.setattr(match_log, "KEPT_OLD_RUNS", 1)
    for games in (2, 4, 6, 8):
        field(play=True, games=games)
    log.prune(store, field())
    assert query(club, "SELECT id FROM runs") == [(1,), (4,)]
    assert [match.run for match in MatchLog(store, "cup").among(field()).values()] == [1]
