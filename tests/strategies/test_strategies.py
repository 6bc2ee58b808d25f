import json
from dataclasses import asdict

import pytest

from arena import Move, Rules, View, strategies
from arena.strategies import Chaser, Grandma, MaxScore, Optimal, Timid
from tests.club import SHORT

ODD_RULES = [
    Rules(target=2000),
    Rules(target=1500, dice=5, entry=500, min_bank=350, must_roll_hot_dice=True),
    Rules.preset("kingdom-come", target=1500),
]


@pytest.mark.parametrize("rules", ODD_RULES)
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_every_built_in_plays_sensibly(club, rules, players):
    """No fault, no void stop, no banking of a sure loss, and each wins now and then."""
    from arena.store.store import Store

    results = club.run(
        bots="builtin", rules=asdict(rules), players=players, isolation="none", games=24, tables=14
    )
    with Store(club.root / "results/arena.db") as store:
        profiles = store.outcome(store.run()).profiles
    assert set(profiles) == set(strategies.__all__)
    for row in results.standings:
        profile = profiles[row.bot]
        assert row.faults == profile.void == profile.sure_loss == 0, row.bot
        assert row.wins > 0 and profile.description
    assert bool(results.standing("optimal").note) == (players > 2)


@pytest.mark.slow
def test_optimal_beats_every_other_built_in_and_gives_nothing_away(club):
    results = club.run(
        bots="builtin", rules={}, format="gauntlet", challengers="Optimal", games=600, analysis=True
    )
    assert len(results.matches) == 7
    for match in results.matches:
        assert match.adjusted_win_rates[match.bots.index("Optimal")] > 0.503, match
    assert results.standing("Optimal").given_away < 1e-6


def test_max_score_follows_the_rules_in_force():
    def move(rules):
        return MaxScore().decide(View.of([1, 2, 3, 4, 6, 6], 200, 1000, rules=rules))

    assert move(Rules()) == Move([1])
    assert MaxScore().decide(View.of([1, 2, 3], 250, 1000)).bank
    assert not MaxScore().decide(View.of([1, 2, 3], 250, 1000, rules=Rules(min_bank=500))).bank
    assert MaxScore().decide(View.of([1, 5, 2, 3, 3, 6], 0, 1000)) == Move([1])


def test_characters():
    assert Timid().decide(View.of([5, 2, 3, 3, 4, 4], score=1000)) == Move([5], bank=True)
    assert Grandma().decide(View.of([1, 1, 5, 2, 3, 3], score=1000)) == Move([1, 1])
    assert Grandma().decide(View.of([5, 2, 3], 150, 1000)) == Move([5], bank=True)
    level, behind = (View.of([1, 2, 3], 300, 1000, (rival,)) for rival in (1000, 8000))
    assert (Chaser().decide(level).bank, Chaser().decide(behind).bank) == (True, False)


def test_optimal_plays_on_where_the_rules_are_too_large(club, capsys):
    results = club.run(
        bots=["Optimal", "Timid"], rules={"entry": 50_000, "max_rounds": 5}, games=4, analysis=True
    )
    assert "too large to solve" in capsys.readouterr().err
    assert results.standing("Optimal").note and not results.faults
    assert results.standings[0].adjusted_win_rate is None


def test_two_players_play_by_estimates_under_a_large_target(club):
    results = club.run(bots=["Optimal", "MaxScore"], rules={"target": 50_000})
    assert "estimated chances" in results.standing("Optimal").note
    assert Optimal().decide(View.of([1, 2, 3], 900, 1000, rules=Rules(target=50_000))).bank


@pytest.mark.slow
def test_the_example_bots_pass_their_check(club):
    club.example(*EXAMPLES)
    for name in EXAMPLES:
        flags = ("--rules", club.tournament(rules=SHORT), "--output", "json", "--games", 100)
        (report,) = json.loads(club.cli("check", f"bots/{name}.py", *flags).stdout)
        assert (report["faults"], report["void_stops"], report["sure_losses"]) == ([], 0, 0)


EXAMPLES = ("actuary", "dice_counter", "moody", "steady")
