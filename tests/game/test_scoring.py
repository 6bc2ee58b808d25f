from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

from arena import InputError, Rules
from arena.game.rules import PRESETS
from arena.game.scoring import MAX_KEEPS, THROWS
from tests import plain


def assert_scores_like_brute_force(rules):
    for throw in THROWS:
        if len(throw) <= rules.dice:
            found = [(keep.dice, keep.points, keep.dice_left) for keep in rules.keeps(throw)]
            assert found == plain.keeps(throw, rules), throw
            assert len(found) <= (MAX_KEEPS if rules.combinations else 15)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_throw_of_every_preset(preset):
    assert_scores_like_brute_force(Rules.preset(preset))


@pytest.mark.slow
@settings(max_examples=15)
@given(plain.random_rules(1000, 3000))
def test_every_throw_under_random_rules(rules):
    assert_scores_like_brute_force(rules)


@pytest.mark.parametrize(
    ("throw", "preset", "points"),
    [
        ("222236", "danish", 400),
        ("444", "danish", 400),
        ("4444", "danish", 800),
        ("44444", "danish", 1600),
        ("444444", "danish", 3200),
        ("111155", "danish", 2100),
        ("222244", "danish", 400),
        ("222244", "farkle", 1500),
        ("115566", "danish", 1500),
        ("123456", "danish", 1000),
        ("111111", "danish", 10000),
        ("223346", "danish", 0),
        ("25223", "simple", 250),
        ("11131", "simple", 1100),
        ("123455", "kingdom-come", 550),
    ],
)
def test_known_best_keeps(throw, preset, points):
    assert Rules.preset(preset).points(map(int, throw)) == points


def test_known_keeps():
    def keeps(throw):
        return ["".join(map(str, keep.dice)) for keep in Rules().keeps(map(int, throw))]

    assert keeps("222236") == ["2222", "222"]
    assert keeps("123456") == ["123456", "15", "1", "5"]
    assert (len(keeps("111155")), len(keeps("115566"))) == (14, 9)
    assert (len(THROWS), sum(len(keeps(throw)) for throw in THROWS)) == (923, 2986)


@pytest.mark.parametrize(("dice", "busts"), list(enumerate([4, 16, 60, 204, 600, 1080], start=1)))
def test_known_chances_of_a_bust(dice, busts):
    rules = Rules()
    throws = product(range(1, 7), repeat=dice)
    assert sum(Fraction(not rules.points(throw), 6**dice) for throw in throws) * 6**dice == busts


@pytest.mark.parametrize(
    "options",
    [
        {"dice": 7},
        {"target": 0},
        {"entry": 75},
        {"entry": True},
        {"straight": -50},
        {"target": 10.0},
        {"final_round": "no"},
        {"more_of_a_kind": "triple"},
        {"max_rounds": 0},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(InputError, match=f"^{min(options)} must be"):
        Rules(**options)


def test_presets_take_any_case_and_changes():
    assert Rules.preset("Kingdom_Come", entry=np.int64(500)).entry == 500
    assert Rules.preset("danish") == Rules()
    with pytest.raises(InputError, match="Did you mean 'farkle'"):
        Rules.preset("farkel")


def test_no_dice_are_worth_nothing():
    assert Rules().points([]) == 0
