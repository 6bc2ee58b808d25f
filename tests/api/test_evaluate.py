"""The same dice for every candidate."""

import json

import numpy as np
import pytest

import arena
from arena import Bot, InputError, Move, Rules
from arena.strategies import Threshold
from tests.club import SENSIBLY, SHORT, needs

RULES = Rules(**SHORT)


class Mine(Bot):
    def __init__(self, points=350):
        self.points = points

    def decide(self, view):
        return Threshold(self.points).decide(view)


def figures(found):
    return found.games, found.win_rate, found.adjusted_win_rate_ci, found.given_away


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_nothing_depends_on_how_the_bot_is_called_or_given(club, players):
    club.write("bots/zed.py", "from arena.strategies import Threshold\nclass Zed(Threshold): pass")
    keys = {"rules": RULES, "players": players, "games": 61, "seed": 1}
    bots = ("Threshold(points=400)", (Mine, {"points": 400}), Mine(400), "bots/zed.py(points=400)")
    found = [arena.evaluate(bot, ["Random", "Chaser"][: players - 1], **keys) for bot in bots]
    assert len(set(map(figures, found))) == 1 and found[0].games == 60 + players
    assert figures(arena.evaluate(Mine(900), "Random", **keys)) != figures(found[0])
    assert "without luck" in str(found[0]) and not (club.root / "results").exists()


def test_faults_are_counted_and_too_many_opponents_refused(club):
    club.bot("Frail", "1 / 0")
    assert arena.evaluate("Frail", "Timid", rules=RULES, games=10, seed=1).faults == 10
    with pytest.raises(InputError, match="1 seat for opponents, not 2"):
        arena.evaluate("Timid", ["Timid", "Chaser"], rules=RULES)


def copies(club, same_dice, names=("A", "M", "Z"), **keys):
    bots = [*({"bot": "Threshold", "name": name} for name in names), "Random"]
    keys |= {"format": "gauntlet", "challengers": list(names), "same_dice": same_dice}
    return club.run(bots=bots, games=1000, isolation="none", **keys)


def test_with_the_same_dice_copies_score_alike_and_count_as_one_sample(club):
    same = copies(club, same_dice=True)
    apart = copies(club, same_dice=False)
    alone = copies(club, same_dice=True, names="A")
    assert len({same.standing(name).wins for name in "AMZ"}) == 1
    assert len({apart.standing(name).wins for name in "AMZ"}) == 3 and apart.reused == 0
    width, narrow, of_one = (
        np.diff(r.standing("Random").win_rate_ci)[0] for r in (same, apart, alone)
    )
    assert width == pytest.approx(of_one, rel=0.2) and narrow < 0.7 * width
    assert "Final score" in club.cli("replay", "1.1.1").stdout


@pytest.mark.slow
@pytest.mark.parametrize("same_dice", [True, False])
def test_with_the_same_dice_no_sandbox_serves_two_matches(club, same_dice):
    needs("bwrap")
    club.bot("Spy", top="import os; print('place', os.stat('/tmp').st_ctime_ns)")
    club.run(1, bots=["Spy", "Timid", "Random", "Chaser"], isolation="sandbox", same_dice=same_dice)
    lines = (club.root / "results/logs/arena-run-1/Spy.log").read_text().splitlines()
    assert len({line for line in lines if "place" in line}) == (6 if same_dice else 2)


def test_run_takes_whatever_duel_takes(club):
    old = club.write(
        "old/first.py",
        f"from arena import *\nclass First(Bot):\n def decide(self, view): {SENSIBLY}",
    )
    bots = [
        Mine,
        Mine(500),
        (Mine, {"points": 600}),
        {"bot": Mine, "name": "Named"},
        old,
        "Threshold(points=50)",
    ]
    results = arena.run(club.tournament(games=2), bots=bots)
    assert {row.bot for row in results.standings} == {
        *("Mine", "Mine(points=500)", "Mine(points=600)", "Named", "First", "Threshold(points=50)")
    }
    with pytest.raises(InputError, match="only play with isolation='none'"):
        arena.run(club.tournament(isolation="sandbox"), bots=[Mine, "Timid"])


def test_check_and_review_as_functions(club):
    class Frail(Bot):
        def decide(self, view):
            return Move([7])

    assert arena.check(Mine, rules=RULES, games=10)
    broken = arena.check(Frail(), rules=RULES, games=10)
    assert not broken and broken.faults[0].kind == "illegal move" and "forfeited" in str(broken)
    review = arena.review("Timid", rules=RULES, games=100)
    assert not (club.root / "results").exists() and "habits that cost most" in str(review)
    words = ("review", "Timid", "--rules", club.tournament(), "--games", 100, "--output", "json")
    assert json.loads(club.cli(*words).stdout)["kinds"] == review.kinds


class Drawing(Mine):
    def __init__(self):
        super().__init__(350 + self.rng.random())


def test_what_init_draws_is_not_taken_for_a_later_change(club, capsys):
    bot = Drawing()
    arena.evaluate(bot, "Timid", rules=RULES, games=2)
    assert "will not be used" not in capsys.readouterr().err
    bot.points = 2000
    arena.evaluate(bot, "Timid", rules=RULES, games=2)
    assert "points will not be used" in capsys.readouterr().err


def test_what_is_set_on_an_instance_afterwards_is_not_lost_in_silence(club, capsys):
    bot = Mine(400)
    for points, warns in ((400, False), (2000, True)):
        bot.points = points
        arena.evaluate(bot, "Timid", rules=RULES, games=2)
        assert ("points will not be used" in capsys.readouterr().err) == warns
