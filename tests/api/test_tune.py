import json
import signal
from dataclasses import replace
from statistics import fmean

import pytest
import yaml

import arena
from arena import InputError, Rules
from arena.api.workbench.ranges import Range
from arena.api.workbench.search import GENERATION, Search
from tests.club import SHORT, SHORT_FLAG, eventually

pytestmark = pytest.mark.slow

MEMBERS = """
def __init__(self, points: int = 3000, nerve: float = 2.0, style: str = "reckless"):
    assert style != "broken"
    self.wanted = 9000 if style == "reckless" else points * nerve
"""
DECIDE = "k = view.keeps[0]; return Move(k, view.total(k) >= self.wanted and view.can_bank(k))"
FLAGS = ("--rules", SHORT_FLAG, "--games", 60, "--output", "json")


def test_it_finds_better_values_of_every_kind_despite_faults(club):
    club.bot("Knobs", DECIDE, members=MEMBERS)
    ranges = {"points": (50, 3000), "nerve": "0,5..2.0", "style": ["reckless", "calm", "broken"]}
    found = arena.tune("Knobs", ranges, rules=Rules(**SHORT), games=60, trials=32, seed=1)
    assert found.params["style"] == "calm" and found.faulty_trials > 0 == found.best.faults
    assert type(found.params["points"]) is int and type(found.params["nerve"]) is float
    assert 0.1 < found.gain_ci[0] < found.gain < found.gain_ci[1]
    for params in (found.params, {"points": 1500, "nerve": 1.579, "style": "1.579, "}):
        line = str(replace(found, params=params)).splitlines()[-1]
        assert yaml.safe_load(line)[0]["params"] == params
        file = club.write("cup.yaml", f"analysis: no\ngames: 2\nbots:\n  - Timid\n{line}")
        assert arena.run(file).standings


def test_it_repeats_from_a_seed_and_resumes_after_a_kill(club):
    club.bot("Knobs", DECIDE, members=MEMBERS)
    words = (
        "tune",
        "Knobs(style=calm)",
        "--param",
        "points=50..1.500",
        "--param",
        "nerve=0.5..2",
        "--trials",
        32,
        *FLAGS,
    )
    process = club.start(*words)
    eventually(lambda: list(club.root.glob("results/tuning/*.json")))
    process.send_signal(signal.SIGKILL)
    process.communicate()
    resumed = club.cli(*words)
    found = json.loads(resumed.stdout)
    assert "Resuming after" in resumed.stderr and "Trial 32 of 32" in resumed.stderr
    again = club.cli(*words, "--seed", found["seed"], "--workers", 1)
    assert again.stdout == resumed.stdout and "Resuming" not in again.stderr


def test_a_gain_that_is_not_there_is_not_claimed(club):
    club.bot("Deaf", members="def __init__(self, unused=5): pass")
    found = arena.tune(
        "Deaf", {"unused": range(9)}, "Random", rules=Rules(**SHORT), games=20, trials=8
    )
    assert found.gain == 0 and "may be no gain" in str(found) and "unused=" in str(found)
    worse = str(replace(found, gain=-0.001))
    assert "Keep the starting values." in worse and "unused=" not in worse


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({}, "Threshold has: points"),
        ({"point": "1..2"}, "Did you mean 'points'"),
        ({"points": "900..200"}, "the lower first"),
        ({"points": "a..b"}, "must be a number"),
        ({"points": "300"}, "Give a range"),
        ({"points": "200-1000"}, "Give a range"),
    ],
)
def test_wrong_ranges_are_explained(club, params, cause):
    with pytest.raises(InputError, match=cause):
        arena.tune("Threshold", params)


def test_values_that_always_fault_are_not_offered(club):
    club.bot("Frail", members="def __init__(self, n=0): assert n == 0")
    found = arena.tune("Frail", {"n": (1, 9)}, rules=Rules(**SHORT), games=2, trials=2)
    assert found.best.faults and "n=" not in str(found) and "none are offered" in str(found)


def test_the_first_generation_steers_the_second():
    def second(sign):
        search = Search({"a": Range(0.0, 1.0), "b": Range(0.0, 1.0)}, "1")
        search.tell([sign * each["a"] for each in search.ask(GENERATION)])
        return fmean(each["a"] for each in search.ask(GENERATION))

    assert second(1) > 0.55 > 0.45 > second(-1)


def test_it_does_not_resume_what_another_optuna_began(club, monkeypatch, capsys):
    def tune():
        keys = {"rules": Rules(**SHORT), "games": 2, "trials": 2, "seed": 1, "workers": 1}
        arena.tune("Threshold", {"points": (50, 900)}, **keys)
        return capsys.readouterr().err

    monkeypatch.setattr("arena.api.workbench.tune._Tuner.forget", lambda _: None)
    assert "Resuming" not in tune() and "Resuming" in tune()
    monkeypatch.setattr("optuna.__version__", "99.0")
    said = tune()
    assert "Starting again" in said and "Resuming" not in said
