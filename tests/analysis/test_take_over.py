"""Luck, mistakes and advice where the next player may take over."""

import json
import re
from pathlib import Path

import numpy as np
import pandas
import pytest

import arena
from arena import Offer, Rules, solve
from arena.analysis import position_luck
from arena.analysis.moments import Replay
from arena.contest.results import grading
from arena.game import moves
from arena.game.records import Trace
from arena.game.scoring import THROWS, chance_of
from arena.game.tracing import THROW_EVENT
from arena.solver.judging import judge
from arena.solver.turn import mean_turns
from arena.strategies import Chaser, MaxScore
from tests.club import REPOSITORY, SHORT
from tests.contest.course import bot, imported, moodle, roster

OFFERS = SHORT | {"take_over": True}
FLAG = json.dumps(OFFERS)
DANISH = {"take_over": True}
TAKES_ALL = "def take_over(self, offer): return True"


def saving(row):
    """How many games with luck say as much as one without."""
    error = np.diff(row.adjusted_win_rate_ci)[0] / 2 / 1.96
    return row.win_rate * (1 - row.win_rate) / error**2 / row.games


@pytest.mark.slow
def test_adjusting_saves_twenty_five_times_the_games_between_threshold_bots(club):
    bots = [{"bot": "Threshold", "sweep": {"points": [350, 500]}}]
    row = club.run(bots=bots, rules=DANISH, games=20_000, analysis=True).standings[0]
    assert saving(row) > 25
    assert row.win_rate_ci[0] < row.adjusted_win_rate < row.win_rate_ci[1]


@pytest.mark.slow
def test_the_known_scores_of_the_best_mean_turn(club):
    club.write(
        "bots/shy.py",
        """
        from arena.strategies import MaxScore
        class Shy(MaxScore):
            def take_over(self, offer): return False
        """,
    )
    results = club.run(bots=["Optimal", "MaxScore", "Shy"], rules=DANISH, games=4000, analysis=True)
    against_optimal = {
        name: rate
        for match in results.matches
        for name, rate in zip(match.bots, match.adjusted_win_rates)
        if "Optimal" in match.bots
    }
    # The known values are for a perfect last turn, which MaxScore's is not quite.
    assert against_optimal["MaxScore"] == pytest.approx(0.460, abs=0.007)
    assert against_optimal["Shy"] == pytest.approx(0.376, abs=0.012)
    assert results.standing("Optimal").given_away < 1e-6


@pytest.mark.slow
def test_at_a_table_of_four_optimal_beats_three_max_scores(club):
    bots = ["Optimal", *({"bot": "MaxScore", "name": name} for name in "ABC")]
    results = club.run(bots=bots, players=4, rules=DANISH, games=1200, analysis=True)
    best = results.standing("Optimal")
    assert results.estimated and best.given_away < 1e-4 and best.adjusted_win_rate_ci[0] > 0.255
    assert saving(best) > 15


def test_max_score_takes_over_for_its_mean_until_its_last_turn():
    rules = Rules(take_over=True)
    means = mean_turns(rules, 0)
    for dice in range(1, 7):
        taken = [MaxScore().take_over(Offer.of(50 * n, dice, 1000, (5000,))) for n in range(1, 60)]
        assert taken == list(means[1:60, dice - 1] > means[0, -1]) and any(taken)
    assert MaxScore().take_over(Offer.of(3000, 1, 9000, (9950,)))
    assert not MaxScore().take_over(Offer.of(3000, 1, 9950, (10_000,)))


@pytest.mark.parametrize(("stake", "dice", "rival"), [(0, 6, 900), (850, 3, 1500), (300, 2, 2100)])
def test_whatever_has_been_learnt_the_luck_of_a_position_averages_zero(stake, dice, rival):
    rules = Rules(**OFFERS)
    throws = [throw for throw in THROWS if len(throw) == dice]
    events = np.zeros(len(throws), THROW_EVENT)
    events["game"], events["throw"] = range(len(throws)), [THROWS.index(each) for each in throws]
    events["turn_points"], events["dice"], events["score"], events["rival"] = (
        stake,
        dice,
        800,
        rival,
    )
    events["move"] = [1 if rules.keeps(throw) else moves.BUST for throw in throws]
    events["move"][[throw == (1,) * 6 for throw in throws]] = moves.WINNING_THROW
    trace = Trace(np.full(len(throws), 2, [("players", "u1")]), events)
    verdicts = judge(solve(rules), trace).verdicts
    # So much has been learnt already that these games change nothing.
    learnt = 1e12 * np.random.default_rng(1).uniform(0.5, 1, position_luck.SIZE)
    replay = Replay(None, 0, 0, trace, np.tile([0, 1], (len(throws), 1)))
    luck = position_luck.PositionLuck(solve(rules), learnt).luck([replay], [verdicts])[0, :, 0]
    assert np.abs(luck).max() > 0.01
    assert abs(list(map(chance_of, throws)) @ luck) < 1e-6


@pytest.mark.slow
def test_the_figures_do_not_depend_on_the_workers(club):
    keys = {"bots": ["Chaser", "Threshold"], "rules": OFFERS, "games": 12_000, "analysis": True}
    assert club.run(workers=1, **keys).to_json() == club.run(3, fresh=True, **keys).to_json()


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_the_answers_are_among_the_moves(club, players):
    club.bot("Frail", members="def take_over(self, offer): return 1 / (offer.round - 3) < 0")
    bots = ["Chaser", "Frail", "Timid"]
    results = club.run(bots=bots, players=players, rules=OFFERS, analysis=True)
    rows = pandas.DataFrame(results.moves())
    assert len(rows) == results.decisions
    for row in results.standings:
        own = rows[rows.bot == row.bot]
        assert own.cost.sum() / row.games == pytest.approx(row.given_away, abs=1e-4)
        assert (own.forfeit & own.offer).sum() == row.faults
    answers = rows[rows.offer & (rows.bot == "Chaser")]
    assert set(answers.take_over) == {False, True} and results.standing("Frail").faults
    assert set(answers.dice) == set(answers.keep) == set(answers.best_keep) == {""}
    assert not answers.bank.any() and not rows[~rows.offer].take_over.any()
    for answer in answers.itertuples():
        others = [getattr(answer, f"opponent_score_{n}") for n in range(1, players)]
        offer = Offer.of(
            answer.turn_points, answer.dice_count, answer.score, others, Rules(**OFFERS)
        )
        assert answer.take_over == Chaser().take_over(offer)
        assert answer.cost == 0 or answer.best_take_over != answer.take_over


@pytest.mark.parametrize(
    ("members", "kind"), [("", "declined good offers"), (TAKES_ALL, "took over bad offers")]
)
def test_a_review_has_habits_for_offers(club, members, kind):
    club.bot("Pupil", members=members)
    words = "review", "Pupil", "--rules", FLAG, "--games", 200, "--top", 50
    found = json.loads(club.cli(*words, "--output", "json").stdout)
    assert {name for name, cost in found["kinds"].items() if cost and "offers" in name} == {kind}
    assert sum(found["kinds"].values()) == pytest.approx(found["given_away"], abs=1e-4)
    habit = next(each for each in found["positions"] if each["kind"] == kind)
    values = solve(Rules(**OFFERS)).offer_values(eval(habit["position"]))
    assert habit["cost"] == pytest.approx(abs(values[True] - values[False]), abs=1e-6)
    assert habit["better"] in club.cli("replay", habit["game"]).stdout
    assert ("never takes over" in club.cli(*words).stdout) == (not members)


def test_without_the_rule_a_review_has_no_word_of_offers(club):
    assert "offer" not in str(arena.review("Timid", rules=Rules(**SHORT), games=20))


def test_the_method_that_check_suggests_makes_a_bot_better(club):
    club.bot("Pupil")
    said = club.cli("check", "Pupil", "--rules", FLAG).stdout
    assert int(re.search(r"worth about (\d+) points a game", said)[1]) > 100
    method = re.search(r" {8}def take_over.*\n.*", said)[0]
    club.bot("Taught", members=method)
    assert "never takes over" not in club.cli("check", "Taught", "--rules", FLAG).stdout
    assert arena.duel("Taught", "Pupil", rules=Rules(**OFFERS), seed=1).winner == "Taught"


@pytest.mark.slow
def test_tuning_finds_when_to_take_over(club):
    members = """
        def __init__(self, least=100_000): self.least = least
        def take_over(self, offer): return offer.points * offer.dice_left >= self.least
    """
    club.bot("Pupil", members=members)
    flags = "--param", "least=0..20000", "--trials", 12, "--games", 200, "--seed", 1
    tuned = club.cli("tune", "Pupil", "--rules", FLAG, *flags, "--output", "json").stdout
    assert json.loads(tuned)["params"]["least"] < 6000


def test_the_pages_tell_of_wrong_answers(club):
    club.write(
        "bots/shy.py",
        """
        from arena.strategies import Optimal
        class Shy(Optimal):
            def take_over(self, offer): return False
        """,
    )
    results = club.run(bots=["Shy", "Timid"], rules=OFFERS, games=100, analysis=True)
    page = Path(results.report).read_text()
    assert "It declines good offers. That costs most with" in page
    assert re.search(r"Got an offer at .* and chose to decline .* Better: take over", page)


@pytest.mark.slow
def test_taking_over_well_earns_a_better_grade(club, monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 2000)
    scale = {"Random": 20, "MaxScore": 100}
    keys = {"rules": OFFERS, "isolation": "process", "games": 20, "seed": None, "grading": scale}
    file = roster(club, "s1,Ann Alder", "s2,Bo Dahl", analysis=True, **keys)
    answer = "    def take_over(self, offer): return offer.points * offer.dice_left >= 1800\n"
    imported(club, moodle({"Ann Alder": {"b.py": bot() + answer}, "Bo Dahl": {"b.py": bot()}}))
    arena.run(file, edition="1")
    ann, bo = json.loads(club.cli("grades", file, "--output", "json").stdout)
    assert 20 < bo["grade_high"] < ann["grade_low"] < 100
    club.cli("feedback", file, "--to", "feedback")
    pages = [page.read_text() for page in (club.root / "feedback").rglob("*.html")]
    assert any(re.search(r"It chose to decline [\d,]+ with \d di", page) for page in pages)


@pytest.mark.slow
def test_the_example_that_weighs_what_it_leaves_beats_max_score():
    wary = REPOSITORY / "examples/wary.py"
    assert arena.duel(wary, "MaxScore", rules=Rules(**DANISH), seed=1).winner == "Wary"


@pytest.mark.slow
def test_advice_on_an_offer_agrees_with_the_chart(club):
    facts = json.loads(club.cli("solve", "--rules", json.dumps(DANISH), "--output", "json").stdout)
    level = next(row for row in facts["take_over_chart"] if row["situation"] == "Level")
    assert level["take_over_from"]["3"] == 600
    for points, takes_over in [(550, False), (600, True)]:
        words = "advise", "--offer", "--turn", points, "--dice-left", 3, "--output", "json"
        best, other = json.loads(club.cli(*words).stdout)
        assert (best["take_over"], other["take_over"]) == (takes_over, not takes_over)
        assert not best["estimated"]


@pytest.mark.slow
def test_the_chart_says_where_a_bank_would_leave_too_much(club):
    said = club.cli("solve", "--rules", json.dumps(DANISH)).stdout
    least, most = map(int, re.search(r"Behind .* (\d+)–(\d+) ", said).groups())
    solution = solve(Rules(**DANISH))
    banks = [solution.should_bank(n, 3, 2500, 5000) for n in (least - 50, least, most, most + 50)]
    assert banks == [False, True, True, False] and "Take over when" in said


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["1", "5"], "takes no dice"),
        (["--dice-left", 3], "needs the points"),
        (["--turn", 600, "--dice-left", 3, "--rules", "farkle"], "farkle has no offers"),
        (["--turn", 600, "--dice-left", 3, "--score", 0], "has entered"),
        (["--turn", 1600, "--dice-left", 3, "--opponent", 1000], "No opponent has"),
        (["--turn", 200, "--left", 3, "--rules", "{take_over: true, min_bank: 300}"], "may bank"),
    ],
)
def test_an_offer_that_cannot_arise_is_refused(club, flags, reason):
    assert reason in club.cli("advise", "--offer", *flags, status=2).stderr
