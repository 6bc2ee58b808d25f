import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from arena import InputError, Move, Rules, View, solve
from arena.solver import cache
from arena.solver.turn import mean_turns
from arena.solver.values import throw_value
from tests import plain
from tests.club import SHORT


def close(value):
    return pytest.approx(value, abs=1e-6)


@pytest.mark.slow
def test_known_values_of_the_simple_game():
    solution = solve("simple")
    assert solution.win_probability(0, 0) == close(0.536953)
    assert solution.win_probability(0, 200) == close(0.504002)
    assert solution.fair_head_start() == 200
    assert solution.best_turn() == close(446.571440)


def test_known_values_of_the_danish_game():
    assert solve(Rules()).win_probability(0, 0) == close(0.529689)
    assert solve(Rules()).best_turn() == close(574.114957)
    assert mean_turns(Rules(), 1000)[0, -1] == close(464.499312)


def test_known_mean_turns():
    assert solve(Rules.preset("simple", dice=5, target=50)).best_turn() == close(293.600946)
    assert solve(Rules.preset("farkle", target=50)).best_turn() == close(542.063244)


def seeded_rules(seed):
    """The seed's bits set the switches, so that a few seeds cover every option."""
    rng = random.Random(seed)
    return Rules(
        dice=5 if seed % 3 == 2 else 6,
        target=rng.choice([150, 200, 300]),
        entry=rng.choice([0, 150, 500]),
        min_bank=rng.choice([0, 100, 300]),
        three_ones=rng.choice([0, 300, 500]),
        more_of_a_kind=["none", "linear", "flat", "double"][seed % 4],
        six_ones_wins=seed % 3 == 0,
        must_roll_hot_dice=bool(seed & 1),
        final_round=seed not in (2, 3),
        **{option: rng.choice([0, 400, 750]) for option in plain.COMBINATIONS},
        no_score=300 * (seed in (2, 6)),
        combinations={"aaabb": 600, "222": 0, "66": 50} if seed in (3, 6) else {},
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(7))
def test_the_solver_agrees_with_value_iteration(seed):
    rules = seeded_rules(seed)
    expected = plain.value_iteration(rules, 6000 if rules.final_round else 1000)[:, :, :16, 1:]
    values = solve(rules)._values
    found = [
        throw_value(values, a, b, stake, n + 1) for a, b, stake, n in np.ndindex(expected.shape)
    ]
    assert np.abs(expected.ravel() - found).max() < 1e-6


@pytest.mark.parametrize(
    "options", [{"entry": 6000}, {"min_bank": 4000}, {"straight": 50_000}, {"target": 50}]
)
def test_extreme_rules_settle(options):
    assert 0.45 < solve(Rules(**{"target": 600} | options)).win_probability() < 0.6


def test_move_values_hold_every_move_best_first():
    view = View.of([1, 1, 5, 2, 3, 4], 300, 4000, (6500,))
    values = solve().move_values(view)
    assert set(values) == {Move(keep, bank) for keep in view.keeps for bank in (False, True)}
    assert list(values.values()) == sorted(values.values(), reverse=True)
    assert values[Move([5, 1, 1], bank=True)] == close(1 - solve().win_probability(6500, 4550))


def test_in_the_last_turn_a_tie_is_worth_a_half():
    values = solve().move_values(View.of([1, 5, 2], 0, 9900, (10_000,)))
    assert [values[Move(dice, bank=True)] for dice in ([1, 5], [1], [5])] == [1, 0.5, 0]


@pytest.mark.parametrize("scores", [(10_000, 0), (25, 0), (0, -50)])
def test_impossible_scores_are_refused(scores):
    with pytest.raises(InputError):
        solve().win_probability(*scores)


@pytest.mark.parametrize("rules", [Rules(target=30_000), Rules(entry=100_000), Rules(target=10**6)])
def test_the_limit_is_stated(rules):
    with pytest.raises(InputError, match="too large to solve"):
        solve(rules)


SMALL = Rules(target=500, entry=0)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", ["flip", "cut", "empty"])
def test_a_damaged_solution_is_rebuilt(folder, damage):
    solve(SMALL)
    (file,) = folder.glob("*.solution")
    sound = file.read_bytes()
    cache._solution.cache_clear()
    file.unlink()
    flipped = sound[:-5000] + bytes([sound[-5000] ^ 1]) + sound[-4999:]
    file.write_bytes({"flip": flipped, "cut": sound[:-4], "empty": b""}[damage])
    solve(SMALL)
    assert file.read_bytes() == sound


def test_a_solution_is_mapped_and_serves_any_round_cap(folder):
    solve(SMALL)
    (file,) = folder.glob("*.solution")
    inode = file.stat().st_ino
    assert not solve(replace(SMALL, max_rounds=5))._arrays.throws.flags.writeable
    assert [each.stat().st_ino for each in folder.glob("*.solution")] == [inode]


def test_the_cache_drops_the_least_recently_used(folder, monkeypatch):
    solve(SMALL)
    (oldest,) = folder.glob("*.solution")
    os.utime(oldest, (0, 0))
    monkeypatch.setattr(cache, "MAX_BYTES", 2.5 * oldest.stat().st_size)
    solve(replace(SMALL, entry=100))
    solve(replace(SMALL, entry=150))
    assert not oldest.exists() and len(list(folder.glob("*.solution"))) == 2


@pytest.mark.slow
def test_two_processes_solve_at_once(folder):
    code = "import arena; print(arena.solve(arena.Rules(target=1500)).win_probability())"
    both = [subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) for _ in "ab"]
    one, other = (float(process.communicate()[0]) for process in both)
    assert one == other and len(list(folder.glob("*.solution"))) == 1


def test_a_cache_that_cannot_be_written_costs_only_time(folder, capsys):
    folder.write_text("a file")
    assert 0.4 < solve(SMALL).win_probability() < 0.6
    assert "cannot be kept" in capsys.readouterr().err


def test_solve_takes_the_rules_of_a_tournament_file(club):
    file = club.tournament()
    assert solve(file).rules == solve("tournaments/cup.yaml").rules == Rules(**SHORT)
    with pytest.raises(InputError, match="There is no file"):
        solve("cup.yaml")
