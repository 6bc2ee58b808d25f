"""Comparing bots against others, and tuning in steps."""

import json

import pytest

import arena
from arena import InputError, Rules
from arena.api.workbench.ranges import Range
from arena.api.workbench.search import Search
from tests.club import SHORT, SHORT_FLAG

FLAGS = {"rules": Rules(**SHORT), "seed": 1, "isolation": "none"}


def test_two_bots_each_play_a_third_until_one_is_better(club):
    flags = "--rules", SHORT_FLAG, "--seed", 1, "--workers", 1
    said = club.cli("duel", "Random", "MaxScore", "--against", "Timid", *flags).stdout
    assert said.startswith("MaxScore is better than Random against Timid") and "gain of +" in said
    found = arena.duel("Timid", "MaxScore", against=["Chaser", "Grandma"], **FLAGS)
    rates = [
        arena.evaluate(each, field=["Chaser", "Grandma"], games=8000, **FLAGS).adjusted_win_rate
        for each in ("Timid", "MaxScore")
    ]
    assert found.winner == "MaxScore" and found.against == ("Chaser", "Grandma")
    assert found.gain_ci[0] < rates[0] - rates[1] < found.gain_ci[1] < 0
    runs = json.loads(club.cli("runs", "--output", "json").stdout)
    assert {tuple(run["bots"]) for run in runs} == {("Random", "Timid", "MaxScore")}


def test_twins_meet_the_same_dice_and_so_do_not_differ_at_all(club):
    found = arena.duel("Threshold(points=350)", "Threshold", against="Random", **FLAGS)
    assert found.decided and not found.winner and found.gain == 0 and found.wins[0] == found.wins[1]


@pytest.mark.parametrize("players", [2, 3, 5])
def test_a_field_is_met_evenly(club, players):
    club.bot("Quitter", "raise ValueError")
    field = ["Quitter", "Timid", "Random"]
    found = arena.evaluate("MaxScore", field=field, games=30 * players, players=players, **FLAGS)
    assert found.games == 30 * players and {each.split()[0] for each in found.against} == set(field)
    if players == 2:
        alone = [arena.evaluate("MaxScore", each, games=600, **FLAGS).win_rate for each in field]
        assert found.win_rate_ci[0] < sum(alone) / 3 < found.win_rate_ci[1]
    with pytest.raises(InputError, match="not both"):
        arena.evaluate("MaxScore", "Timid", field=field, **FLAGS)


@pytest.mark.parametrize(
    ("space", "values"),
    [
        ({"a": Range(200, 1000, 50)}, {(a,) for a in range(200, 1001, 50)}),
        (
            {"a": Range(0.1, 0.3, 0.1), "b": Range(1, 7, 1)},
            {(a, b) for a in (0.1, 0.2, 0.3) for b in range(1, 8)},
        ),
    ],
)
def test_a_small_range_has_no_value_tried_twice(space, values):
    search = Search(space, "seed")
    tried = []
    for trials in (16, len(values) - 16):
        asked = search.ask(trials)
        tried += asked
        search.tell([-abs(each["a"] - 400) for each in asked])
    assert sorted(tuple(each.values()) for each in tried) == sorted(values)


def test_tuning_in_steps_against_a_field(club):
    words = "tune", "Threshold", "--rules", SHORT_FLAG, "--games", 200, "--seed", 1, "--workers", 1
    field = "--field", "Timid", "--field", "Chaser", "--output", "json"
    found = json.loads(club.cli(*words, "--param", "points=100..1.550:350", *field).stdout)
    assert found["trials"] == 5 and found["params"] == {"points": 450}
    assert found["best"]["against"] == ["Timid", "Chaser"]
    for bad in ("1..5:0", "1..5:9", "1..5:x", "1..5:1:1"):
        assert "--param" in club.cli(*words, "--param", f"points={bad}", status=2).stderr
