"""The commands at larger tables, and under rules that are only estimated."""

import json

import pytest

import arena
from tests.club import SHORT, SHORT_FLAG, query
from tests.contest.course import rows_of

ZILCH = "{preset: zilch, target: 2000}"


def said(club, *words):
    return json.loads(club.cli(*words, "--output", "json").stdout)


def test_advice_counts_everyone_who_is_still_to_throw(club):
    table = ["--score", 9000, "--opponent", 9950, "--opponent", 9950]
    for more, estimated in (([], [True, False]), (["--opponent", 10_200], [False, False])):
        by_throw = said(club, "advise", 1, 2, 3, "--turn", 1150, *table, *more)
        by_stake = said(club, "advise", "--turn", 1250, "--dice-left", 2, *table, *more)
        for ranked in (by_throw, by_stake):
            assert [each["estimated"] for each in ranked] == estimated
            assert (ranked[1]["bank"], ranked[1]["win_probability"]) == (True, 0.050781)


def test_whether_to_stop(club):
    def first(points, *more):
        words = ("--turn", points, "--dice-left", 3, "--score", 1000, "--opponent", 1000)
        return club.cli("advise", *words, *more).stdout

    assert first(350).splitlines()[2].startswith("throw 3 dice") and "~" not in first(350)
    assert first(600).splitlines()[2].startswith("bank 600")
    assert "~ marks an estimate" in first(350, "--rules", ZILCH, "--busts", 2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("advise", "Give the dice"),
        ("advise 1 5 --dice-left 2", "Give the dice"),
        ("advise --dice-left 7 --turn 100", "--dice-left is 1 to 6"),
        ("advise 1 2 3 4 5 6 --busts 2", "need rules with a bust_penalty"),
        ("advise 1 2 3 4 5 6" + " --opponent 0" * 8, "1 to 7 opponents"),
        ("duel Timid Chaser --players 3" + " --against Grandma" * 2, "Give --players 4"),
        ("review Timid --players 9", "--players must be from 2 to 8"),
        ("rules --players 3", "needs --html"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(club, words, cause):
    assert cause in club.cli(*words.split(), status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("by_file", [True, False])
def test_check_duel_and_review_play_at_the_tournaments_table(club, by_file):
    if by_file:
        flags = ("--tournament", club.tournament(players=4))
    else:
        flags = ("--rules", SHORT_FLAG, "--players", 4)
    said(club, "check", "Timid", "--games", 8, *flags)
    duel = said(club, "duel", "Timid", "MaxScore", "--seed", 1, *flags)
    assert (duel["winner"], duel["players"], duel["estimated"]) == ("MaxScore", 4, True)
    assert duel["win_rate_ci"][1] < 0.5
    review = said(club, "review", "Timid", "--games", 200, *flags)
    assert review["against"] == "Optimal, Optimal (2), Optimal (3)" and review["estimated"]
    assert sum(review["kinds"].values()) == pytest.approx(review["given_away"], abs=1e-4)
    position = eval(
        review["positions"][0]["position"], vars(arena) | {"View": arena.View, "Rules": arena.Rules}
    )
    assert len(position.opponent_scores) == 3
    assert {len(json.loads(bots)) for (bots,) in query(club, "SELECT bots FROM matches")} == {4}


@pytest.mark.slow
def test_equal_bots_at_a_table_of_three_are_not_told_apart(club):
    duel = arena.duel("Chaser", "Chaser", arena.Rules(**SHORT), players=3, margin=0.03, seed=1)
    assert duel.decided and duel.winner is None and "at a table of 3" in str(duel)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [{"players": 3}, {"rules": {"preset": "zilch", "target": 2000}}, {"rules": {"target": 50_000}}],
)
def test_estimates_are_labelled_wherever_they_are_shown(club, keys):
    file = club.tournament(bots=["Timid", "Chaser", "Optimal"], analysis=True, games=6, **keys)
    assert "estimated" in club.cli("run", file).stdout
    assert rows_of(club, "run", file, "--output", "csv")[0]["estimated"] == "True"
    assert said(club, "run", file)["estimated"]
    assert "as estimated" in club.cli("replay", "1.1").stdout
    assert "estimates" in club.cli("solve", file).stdout
    assert "estimates" in club.cli("review", "Timid", "--games", 6, "--rules", file).stdout
    page = (club.root / "results/cup.html").read_text()
    assert "exact price" not in page and "Best play, estimated" in page


@pytest.mark.slow
def test_a_game_at_the_keyboard_has_hints_and_a_verdict_at_any_table(club):
    words = ("play", "Timid", "Chaser", "--rules", ZILCH, "--seed", 1)
    shown = club.cli(*words, input="hint\n" + "all b\nall t\n" * 200).stdout
    assert "~ marks an estimate" in shown and "These are estimates." in shown
