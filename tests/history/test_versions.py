"""A bot can be named by an earlier version, as in `MyBot@week-2`, or by a file anywhere."""

import pytest

import arena
from arena import InputError, Rules
from tests.club import SHORT
from tests.contest.course import bot


@pytest.fixture
def played(club):
    for week, points in (("week-1", 3000), ("1", 300)):
        club.write("bots/mine.py", bot("_limit.N", "import _limit"))
        club.write("bots/_limit.py", f"N = {points}")
        club.run(bots=["MyBot", "Timid"], edition=week, isolation="none")
    club.write("bots/_limit.py", "N = 800")


@pytest.mark.usefixtures("played")
def test_stored_code_plays_wherever_a_bot_is_named(club):
    def rate(name):
        keys = {"rules": Rules(**SHORT), "games": 40, "seed": 1, "isolation": "none"}
        return arena.evaluate(name, "Timid", **keys).adjusted_win_rate

    club.write("old/mine.py", bot(3000))
    assert rate("MyBot@week-1") == rate("mine@run 1") == rate("old/mine.py") != rate("MyBot")
    assert rate("MyBot@2") == rate("MyBot@edition 1") != rate("MyBot@week-1")
    results = club.run(bots=["MyBot", "MyBot@week-1", "../old/mine.py"])
    assert results.standing("MyBot@week-1").games == results.standing("../old/mine.py").games == 40
    assert " 0 changed" in club.cli("replay", "1.1.1", "--bot", "MyBot@week-1").stdout


@pytest.mark.usefixtures("played")
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("MyBot@week-9", "no edition or run 'week-9'.*Did you mean 'week-1'"),
        ("MyBoat@2", "No bot called 'MyBoat' played in run 2"),
        ("MyBot@1", "Write 'MyBot@run 1' or 'MyBot@edition 1'"),
    ],
)
def test_a_version_that_is_unknown_or_doubtful(name, cause):
    with pytest.raises(InputError, match=cause):
        arena.duel(name, "Timid", isolation="none")


def test_a_bot_that_came_later_is_told_its_first_run(club):
    club.run(bots=["Timid", "Random"], isolation="none")
    club.run(bots=["Timid", {"bot": "Chaser", "name": "Late"}], isolation="none")
    for name in ("Late", "Chaser"):
        with pytest.raises(InputError, match="It first played in run 2"):
            arena.duel(f"{name}@1", "Timid", isolation="none")
