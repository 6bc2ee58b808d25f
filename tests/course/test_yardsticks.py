"""Yardsticks play and are shown, but take no rank."""

import json

import pytest

import arena
from tests.contest.course import rows_of

FILE = "tournaments/cup.yaml"


@pytest.fixture
def club(club):
    bots = ["Timid", "Random", "Daredevil"]
    club.usual |= {"bots": bots, "yardsticks": ["Chaser"], "isolation": "none", "games": 400}
    return club


def ranks(results):
    return [(row.bot, row.rank) for row in results.standings]


def test_its_matches_count_and_it_stands_where_they_put_it(club):
    beside = club.run(yardsticks=["Grandma", "Chaser"])
    among = club.run(yardsticks=None, bots=[*club.usual["bots"], "Grandma", "Chaser"])
    assert [(row.bot, row.wins, row.elo) for row in beside.standings] == [
        (row.bot, row.wins, row.elo) for row in among.standings
    ]
    assert [row.rank for row in beside.ranked] == [1, 2, 3]
    assert {row.bot for row in beside.standings if row.rank is None} == {"Grandma", "Chaser"}
    assert arena.load(beside.run).standings == beside.standings


def test_too_close_to_call_passes_over_a_yardstick(club):
    twins = [{"bot": "Timid", "name": name} for name in "AC"]
    results = club.run(bots=twins, yardsticks=[{"bot": "Timid", "name": "B"}])
    assert [(row.rank, row.close_to_next) for row in results.standings] == [
        (1, True),
        (None, False),
        (1, False),
    ]


def test_every_output_shows_it_apart(club):
    club.tournament()
    for flags in ([], ["--details"], ["--output", "markdown"]):
        said = club.cli("run", FILE, "--edition", "1", *flags).stdout
        (line,) = [line for line in said.splitlines() if "Chaser (yardstick)" in line]
        assert line.strip("| ").startswith("-")
    for words in (["run", FILE], ["league"]):
        rows = {row["bot"]: row for row in rows_of(club, *words, "--output", "csv")}
        assert (rows["Chaser"]["rank"], rows["Chaser"]["yardstick"]) == ("", "True")
        assert sorted(row["rank"] for row in rows.values()) == ["", "1", "2", "3"]
    assert "<td>-</td><td>Chaser (yardstick)</td>" in arena.load()._repr_html_()


def test_it_takes_no_points_and_costs_nobody_any(club):
    for edition in "12":
        club.run(edition=edition, best_editions=2, seed=edition)
    rows = json.loads(club.cli("league", "--output", "json").stdout)["standings"]
    assert [(row["rank"], row["points"]) for row in rows] == [
        (None, None),
        (1, 200.0),
        (2, 133.4),
        (3, 66.6),
    ]


def test_a_final_passes_over_it(club):
    first, second, _ = [row.bot for row in club.run().ranked]
    final = club.write("tournaments/final.yaml", "bots: [{top: 2, of: cup.yaml}]\ngames: 2")
    played = arena.run(final, analysis=False, isolation="none").standings
    assert {row.bot for row in played} == {first, second}


def test_it_stays_unranked_when_someone_is_disqualified(club):
    first, second, third = [row.bot for row in club.run(edition="1").ranked]
    club.tournament(disqualified=[first])
    rows = json.loads(club.cli("league", "--output", "json").stdout)["standings"]
    assert [(row["bot"], row["rank"]) for row in rows] == [
        ("Chaser", None),
        (second, 1),
        (third, 2),
    ]


def test_a_correction_keeps_the_editions_yardsticks_unless_they_were_edited(club):
    bots = ["Timid", "Random", "Chaser"]
    club.run(edition="1", bots=bots, yardsticks=None)
    club.run(edition="2", bots=bots, yardsticks=None)
    edited = club.run(edition="1", bots=bots, yardsticks=["Chaser", "Grandma"])
    assert {row.bot for row in edited.ranked} == {"Timid", "Random"} and len(edited.standings) == 4
    club.run(edition="3", bots=bots, yardsticks=["Grandma"])
    assert ranks(club.run(edition="1", bots=bots, yardsticks=["Grandma"])) == ranks(edited)


def test_groups_that_never_met_are_ranked_without_it(club):
    results = club.run(tables=2)
    assert sorted(row.rank or 0 for row in results.standings) == [0, 1, 1, 2]


def test_a_group_under_exclude_passes_over_it(club):
    club.example("steady", "moody")
    results = club.run(bots="all", exclude="builtin", games=2)
    assert {row.bot for row in results.standings} == {"Steady", "Moody", "Chaser"}


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"format": "swiss"}, "swiss cannot have yardsticks"),
        ({"format": "knockout"}, "knockout cannot have yardsticks"),
        ({"format": "gauntlet", "challengers": ["Timid"]}, "gauntlet cannot have yardsticks"),
        ({"yardsticks": ["Chaser", "Timid", "Random", "Daredevil"]}, "only yardsticks"),
        ({"yardsticks": ["Chasr"]}, "Did you mean 'Chaser'"),
        ({"exclude": ["chaser"]}, "is a yardstick too"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(club, keys, why):
    with pytest.raises(arena.InputError, match=f"line .*{why}"):
        club.run(**keys)
