"""A bot gets the values that were meant."""

import math

import numpy as np
import pytest

import arena
from arena import InputError
from tests.config.test_tournament_file import entrants


@pytest.fixture
def weighted(club):
    club.bot("W", members="def __init__(self, weight=1, points=350, anything=None): pass")
    return club


@pytest.mark.parametrize(
    "bots",
    [
        "- {bot: W, sweep: {weight: [0.500, 1.000, 2.000]}}",
        "- {bot: W, sweep: {points: [1.000, 0.25]}}",
        "- {bot: W, sweep: {weight: [0.000, 1.000]}}",
        "- {bot: W, params: {weight: [0.5, 1.000]}}",
        "- {bot: W, params: {weight: {a: 1.000, b: 0.5}}}",
        "- {bot: W, params: {weight: 0.5}}\n- {bot: W, params: {weight: 1.000}}",
    ],
)
def test_a_thousand_beside_a_fraction_is_refused(weighted, bots):
    with pytest.raises(InputError, match=r"line [34]: .*1\.000 can mean 1000 or 1\."):
        entrants(weighted, f"bots:\n{bots}")


def test_the_same_on_the_command_line(weighted):
    said = weighted.cli("duel", "W(weight=0.5)", "W(weight=1.000)", status=2).stderr
    assert "can mean 1000 or 1" in said


def test_a_thousand_stays_a_thousand_among_whole_numbers(weighted):
    text = "bots: {bot: W, params: {weight: 0.5}, sweep: {points: [500, 1.000]}}"
    assert [each["points"] for each in entrants(weighted, text).values()] == [500, 1000]
    text = "bots: {bot: W, sweep: {weight: [0.5, 1000, 2.000.000, .inf, 1e-100]}}"
    found = [each["weight"] for each in entrants(weighted, text).values()]
    assert found == [0.5, 1000, 2_000_000, math.inf, 1e-100]
    assert len(entrants(weighted, "bots: {bot: W, sweep: {points: [1.000, .inf]}}")) == 2


@pytest.mark.parametrize(
    "value",
    [math.inf, 1e-100, 1.125, 1e300, 10**70, True, None, "1.000", " <a> ", (1, 0.5), {-1: [2.0]}],
)
def test_a_scripts_values_arrive_as_they_are(weighted, value):
    bots = [{"bot": "W", "name": "W", "params": {"anything": value}}]
    assert repr(entrants(weighted, "", bots=bots)["W"]["anything"]) == repr(value)


def test_numpy_values_become_plain_and_other_objects_are_refused(weighted):
    swept = {"bot": "W", "sweep": {"weight": np.array([0.5, 1000])}}
    assert list(entrants(weighted, "", bots=swept)) == ["W(weight=0.5)", "W(weight=1000.0)"]
    with pytest.raises(InputError, match="not <class 'set'>"):
        entrants(weighted, "", bots={"bot": "W", "params": {"weight": {1}}})


def test_infinity_is_played_stored_and_replayed(club):
    club.bot("W", "assert self.x > 1e308", members="def __init__(self, x): self.x = x")
    bots = [{"bot": "W", "name": "W", "params": {"x": math.inf}}, "Timid"]
    assert not arena.run(club.tournament(), bots=bots).faults
    assert "0 faults" in club.cli("replay", "1.1", "--bot", "W").stdout
