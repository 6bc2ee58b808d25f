"""The week in words."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import arena
from arena.report.headlines import headlines_of
from tests.contest.course import bot


def rates(real, adjusted, arm=0.01):
    return {
        "win_rate": real,
        "adjusted_win_rate": adjusted,
        "adjusted_win_rate_ci": (adjusted - arm, adjusted + arm),
    }


@pytest.mark.parametrize(
    ("first", "second", "third", "words"),
    [
        (rates(0.6, 0.6), rates(0.5, 0.5), rates(0.4, 0.4), "Chaser is still clearly ahead."),
        (rates(0.6, 0.51), rates(0.5, 0.5), rates(0.4, 0.4), "still ahead, but too narrowly"),
        (rates(0.6, 0.6), rates(0.5, 0.5), rates(0.4, 0.4, 0.3), "still ahead, but too narrowly"),
        (rates(0.6, 0.5), rates(0.5, 0.51), rates(0.4, 0.4), "Timid is ahead of Chaser, but too"),
        (rates(0.6, 0.5), rates(0.5, 0.4), rates(0.4, 0.6), "Random is clearly better than Chaser"),
    ],
)
def test_whether_a_win_holds_without_luck(club, first, second, third, words):
    results = club.run(bots=["Chaser", "Timid", "Random"], games=400)
    rows = [replace(row, **new) for row, new in zip(results.standings, (first, second, third))]
    view = SimpleNamespace(ranking=replace(results, standings=rows))
    assert words in headlines_of(view, None)[2]


def test_a_lead_is_called_sure_only_if_the_table_says_so(club):
    bots = ["Threshold", "Timid", "Random"]
    seen = set()
    for games in (4, 10, 2000):
        results = club.run(bots=bots, games=games)
        first, second, _ = results.standings
        if first.rank != second.rank:
            assert results.headlines[0].startswith(f"{first.bot} won, by taking")
            assert ("too close to call" in results.headlines[1]) == first.close_to_next
            assert len(results.headlines) == 2 and results.edition is None
            seen.add(first.close_to_next)
    assert seen == {True, False}


def test_a_tie_and_groups_name_no_single_winner(club):
    twins = [{"bot": "Timid", "name": name} for name in "ABCD"]
    assert club.run(bots=twins[:2]).headlines == ["First place is shared by A and B."]
    (line,) = club.run(bots=twins, tables=2).headlines
    assert "groups that never met" in line


def test_draws_and_faults_are_not_passed_off_as_wins_and_skill(club):
    twins = [{"bot": "Timid", "name": name} for name in "AB"]
    (line,) = club.run(bots=twins, format="knockout").headlines
    assert line == "A drew the final with B, and won as the higher seed."
    short = {"max_rounds": 1}
    assert (
        "a shared win" in club.run(bots=["Daredevil", "Timid"], rules=short, games=200).headlines[0]
    )
    club.bot("Broken", "1 / 0")
    assert (
        "Broken lost 100% of its games by faults." in club.run(bots=["Broken", "Timid"]).headlines
    )


def test_only_ones_own_code_is_new_and_only_passing_others_is_rising(club):
    club.usual |= {"name_by": "file", "games": 1000, "seed": None}
    for name, points in (("anna", 300), ("bo", 1000), ("cy", 3000)):
        club.write(f"bots/{name}.py", bot(points))
    club.run(edition="1")
    (club.root / "bots/anna.py").unlink()
    club.write("bots/_shared.py", "N = 1")
    assert club.run(edition="2").headlines[2:] == ["Everyone played with the same code as in 1."]
    club.write("bots/cy.py", bot(300))
    club.write("bots/dee.py", bot(9000))
    results = club.run(edition="3")
    assert results.headlines[2:] == [
        "cy rose most since 2, from rank 2 to rank 1, with new code.",
        "cy played with new code.",
        "dee played this time, but not in 2.",
    ]
    loaded = arena.load()
    assert (loaded.headlines, loaded.edition) == (results.headlines, "3")
    club.write("bots/anna.py", bot(350))
    assert "anna played with new code." in club.run(edition="4").headlines
