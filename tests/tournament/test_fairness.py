"""Neither a name nor the draw may decide a rank."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from arena.game.seats import seats_of
from arena.report.standings import as_table
from arena.stats.groups import groups_of
from arena.tournament.formats import RoundRobin

QUICK = {"target": 2000, "entry": 0}


def twins(count):
    return [{"bot": "Threshold", "name": name} for name in "ABCDEFG"[:count]]


@pytest.mark.slow
@pytest.mark.parametrize("players", [3, 4])
def test_identical_bots_tie_whatever_their_names(club, players):
    bots = [*twins(3), "Daredevil"]
    results = club.run(bots=bots, players=players, games=60_000, rules=QUICK)
    rates = [results.standing(name).win_rate for name in "ABC"]
    low, high = results.standing("A").win_rate_ci
    assert max(rates) - min(rates) < 1.5 * (high - low) < 0.01


@pytest.mark.parametrize("players", range(3, 9))
@pytest.mark.slow
def test_each_bot_has_every_seat_and_every_neighbour(players):
    deals = range(40_000)
    seats = np.stack(
        [np.roll(seats_of(bytes(16), players, deals, r, True), r, axis=1) for r in range(players)]
    )
    assert (np.sort(seats, axis=0) == np.arange(players)[:, None, None]).all()
    assert (np.sort(seats, axis=2) == np.arange(players)).all()
    for other in range(1, players):
        gaps = Counter(((seats[0, :, other] - seats[0, :, 0]) % players).tolist())
        assert list(gaps.values()) == pytest.approx(
            [40_000 / (players - 1)] * (players - 1), rel=0.06
        )
    assert (seats_of(bytes(16), players, range(7, 9), 0, True) == seats[0, 7:9]).all()


@pytest.mark.slow
def test_faults_and_replays_follow_a_bot_round_the_table(club):
    club.bot("Buggy", "assert view.round < 2; return Move(view.keeps[0], self.rng.random() < 0.5)")
    club.bot("Absent", members="@classmethod\ndef load(cls, rules): 1 / 0")
    results = club.run(bots=["folder", "Timid", "Grandma"], players=4, games=40)
    rows = [
        json.loads(line) for line in club.cli("export", "--output", "jsonl").stdout.splitlines()
    ]
    outcomes = Counter((row[f"bot_{n}"], row[f"result_{n}"]) for row in rows for n in range(1, 5))
    for row in results.standings:
        assert (row.wins, row.faults) == (outcomes[row.bot, "won"], outcomes[row.bot, "forfeited"])
    assert results.standing("Absent").faults == 40 and results.standing("Timid").faults == 0
    assert len({tuple(row[f"bot_{n}"] for n in range(1, 5)) for row in rows}) > 4
    for game in ("1.7", "1.22"):
        assert "0 changed" in club.cli("replay", game, "--bot", "Buggy").stdout
    (fault,) = [fault for fault in results.faults if fault["bot"] == "Buggy"]
    assert "Buggy forfeited (exception" in club.cli("replay", fault["game"]).stderr


@pytest.mark.slow
def test_a_sample_of_tables_is_ranked_by_a_figure_that_allows_for_opponents(club):
    club.bot("Raises", "1 / 0")
    results = club.run(bots=[*twins(7), "Raises"], players=3, tables=8, games=6000)
    *equal, last = results.standings
    assert max(row.win_rate for row in equal) - min(row.win_rate for row in equal) > 0.05
    assert last.bot == "Raises" and all(row.close_to_next for row in equal[:-1])
    assert [row.elo for row in equal] == sorted((row.elo for row in equal), reverse=True)
    assert equal[0].elo - equal[-1].elo < 10 and "Ranked by Elo" in as_table(results)
    club.cli("report")
    assert "Ranked by Elo" in results.report.read_text()


def test_all_the_tables_are_still_ranked_by_win_rate(club):
    assert "Ranked by win rate" in as_table(club.run(bots=twins(4), players=3, tables=4))


@pytest.mark.parametrize(
    ("bots", "players", "tables"), [(9, 3, 4), (8, 2, 8), (60, 2, 59), (61, 4, 20)]
)
def test_enough_tables_connect_the_field(bots, players, tables):
    for seed in range(30):
        names = [f"{at:02}" for at in range(bots)]
        drawn = RoundRobin(names, players, {"tables": tables}, random.Random(seed)).next_stage([])
        seats = Counter(bot for table in drawn for bot in set(table))
        assert len(groups_of(drawn)) == 1 and len(set(drawn)) == tables
        assert len(seats) == bots and seats.total() == players * tables
        assert max(seats.values()) - min(seats.values()) <= 1
        first = RoundRobin(names, players, {}, random.Random(seed))._balanced_sample(names, tables)
        assert (drawn == first) == (len(groups_of(first)) == 1)


def test_with_too_few_tables_each_group_is_ranked_by_itself(club):
    assert sorted(map(sorted, groups_of(["ab", "cd", "ef", "bc", "ag"]))) == [[*"abcdg"], [*"ef"]]
    results = club.run(bots="builtin", players=4, tables=2, games=400)
    assert [(row.rank, row.marks["group"]) for row in results.standings] == [
        (rank, group) for rank in (1, 2, 3, 4) for group in (1, 2)
    ]
    assert {row.bot for row in results.standings[:2]} == {m.winner for m in results.matches}
    said = as_table(results)
    assert "at least 3 tables" in " ".join(said.split())
    assert "2 groups that never met" in " ".join(said.split())
