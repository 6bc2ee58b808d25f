import random
from collections import Counter
from itertools import combinations
from math import comb
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.report.standings import as_table
from arena.tournament.formats import Knockout, RoundRobin, Swiss


def play_out(format_, winner):
    played, stages = [], []
    while tables := format_.next_stage(played):
        stages.append(tables)
        full = [tuple(sorted(table)) for table in tables if len(table) > 1]
        played.append([SimpleNamespace(bots=table, winner=winner(table)) for table in full])
    assert sum(map(len, played)) == format_.match_count()
    return stages, format_.marks(played)


def names(count):
    return [f"{n:03}" for n in range(count)]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.integers(2, 21), st.data())
def test_swiss_has_no_rematch_and_no_second_bye(bots, data):
    rounds = data.draw(st.integers(1, bots - 1 + bots % 2))
    rng = random.Random(data.draw(st.integers()))
    swiss = Swiss(names(bots), 2, {"rounds": rounds}, rng)
    stages, marks = play_out(swiss, lambda table: rng.choice([*table, None]))
    assert all(sorted(bot for table in stage for bot in table) == names(bots) for stage in stages)
    assert set(Counter(frozenset(table) for stage in stages for table in stage).values()) == {1}
    assert sum(mark["points"] for mark in marks.values()) == rounds * -(-bots // 2)


def test_swiss_pairs_equals_and_gives_the_bye_to_the_lowest():
    stages, marks = play_out(Swiss(names(16), 2, {"rounds": 2}, random.Random(1)), min)
    assert Counter(mark["points"] for mark in marks.values()) == {2: 4, 1: 8, 0: 4}
    rivals = [bot for stage in stages for table in stage if "000" in table for bot in table]
    assert marks["000"]["buchholz"] == sum(marks[bot]["points"] for bot in rivals if bot != "000")
    first, second, *_ = play_out(Swiss(names(9), 2, {}, random.Random(1)), min)[0]
    assert second[-1][0] in [max(table) for table in first[:-1]]


@pytest.mark.parametrize("bots", [2, 3, 6, 8, 13])
def test_knockout_favours_the_top_seeds(bots):
    """Every match is drawn, so the higher seed always goes through."""
    stages, marks = play_out(Knockout(names(bots), 2, {}, random.Random(1)), lambda table: None)
    byes = sorted(table[0] for table in stages[0] if len(table) == 1)
    assert byes == names(2 ** len(stages) - bots) and stages[-1] == [("000", "001")]
    assert marks["000"] == {"round": len(stages) + 1}


def test_an_upset_goes_through_and_seeding_can_be_drawn():
    assert play_out(Knockout(names(4), 2, {}, random.Random(1)), max)[0][1] == [("002", "003")]
    drawn = (Knockout(names(8), 2, {"seeding": "random"}, random.Random(n)) for n in (1, 1, 2))
    one, same, other = (each.next_stage([]) for each in drawn)
    assert one == same != other


@settings(max_examples=150)
@given(st.integers(2, 5), st.integers(0, 9), st.data())
def test_a_sample_of_tables_is_balanced(players, more, data):
    bots = players + more
    wanted = data.draw(st.integers(-(-bots // players), min(comb(bots, players), 200)))
    tables = RoundRobin(names(bots), players, {"tables": wanted}, random.Random(1)).next_stage([])
    seats = Counter(bot for table in tables for bot in set(table))
    assert len(set(tables)) == wanted and seats.total() == wanted * players and len(seats) == bots
    assert max(seats.values()) - min(seats.values()) <= 1


def test_a_sample_spreads_the_opponents():
    tables = RoundRobin(names(40), 4, {"tables": 100}, random.Random(1)).next_stage([])
    assert max(Counter(pair for table in tables for pair in combinations(table, 2)).values()) <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "matches", "shown"),
    [
        ({"format": "swiss", "rounds": 3}, 9, ["Points  Buchholz", "Round by round", "bye"]),
        ({"format": "knockout"}, 6, ["The bracket", "┐", "bye"]),
        ({"format": "gauntlet", "challengers": ["Timid", "Random"]}, 10, ["Ranked by Elo"]),
        ({"players": 4, "tables": 7}, 7, ["4 at a table", "at tables with"]),
    ],
)
def test_each_format_is_shown_repeatable_and_reused(club, keys, matches, shown):
    keys = keys | {"bots": "builtin", "exclude": "Optimal"}
    first = club.run(**keys)
    assert len(first.matches) == matches
    assert club.run(workers=1, fresh=True, **keys) == first
    again = club.cli("run", "tournaments/cup.yaml", "--details")
    assert f"played 0 matches, and reused {matches}." in again.stderr
    assert all(words in again.stdout for words in shown)
    assert max(map(len, again.stdout.splitlines())) <= 100


def test_the_bracket_draws_each_winner_beside_its_match(club):
    """The lowest seed wins, so from the second round on the seeds are out of order."""
    results = club.run(
        bots=["Random", "Daredevil", "Timid", "MaxScore"], format="knockout", games=200
    )
    lines = as_table(results).split("The bracket")[1].splitlines()[2:]
    assert [line.split()[0] for line in lines[:3]] == ["Random", "├", "MaxScore"]
    assert "├ MaxScore" in lines[1] and "├ MaxScore" in lines[3]


def test_the_bracket_explains_a_level_match(club):
    twins = [{"bot": "Timid", "name": name} for name in "AB"]
    assert "was level" in as_table(club.run(bots=twins, format="knockout"))
    assert "was level" not in as_table(
        club.run(bots=["Daredevil", "Grandma"], format="knockout", games=200)
    )
