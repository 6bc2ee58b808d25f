"""Playing until one bot is shown to be better."""

import pytest

import arena
from arena import Bot, InputError, Move, Rules
from arena.strategies import Threshold
from tests.club import SHORT, SHORT_FLAG


def test_a_duel_takes_names_instances_classes_and_params(club):
    class Mine(Bot):
        def __init__(self, bank=True):
            self.bank = bank

        def decide(self, view):
            return Move(view.keeps[0], self.bank)

    rules = Rules(**SHORT)
    outcome = arena.duel(Threshold(3000), "threshold(points=300)", rules, seed=1)
    assert (outcome.winner, outcome.decided) == ("Threshold(points=300)", True)
    assert outcome.win_rate_ci[1] < 0.5 and str(outcome).startswith(
        "Threshold(points=300) is better"
    )
    assert arena.duel((Mine, {"bank": False}), Mine(), rules).winner == "Mine"
    assert not (club.root / "results").exists()
    with pytest.raises(InputError, match="Did you mean 'points'"):
        arena.duel(("Threshold", {"pints": 3}), "Timid")


@pytest.mark.slow
def test_two_versions_of_one_class_meet(club):
    club.bot("Mine", "return Move(view.keeps[0])", file="../old/mine.py")
    club.bot("Mine")
    flags = ("--rules", SHORT_FLAG)
    assert club.cli("duel", "old/mine.py", "bots/mine.py", *flags).stdout.startswith(
        "bots/mine.py is better"
    )
    assert "below the margin" in " ".join(club.cli("duel", "Mine", "Mine", *flags).stdout.split())
    assert "ran out" in club.cli("duel", "Random", "Random", "--max-games", 10, *flags).stdout


def test_an_opponent_that_is_named_twice_is_refused(club):
    words = "duel", "Timid", "Random", "--against", "Chaser", "--against", "Chaser"
    assert "--against names Chaser twice" in club.cli(*words, status=2).stderr
