"""The built-in bots choose the same in arrays as one position at a time."""

from dataclasses import asdict, replace

import pytest

from arena import Rules, strategies
from tests.club import query

RULES = [
    Rules(target=3000, entry=500),
    Rules(target=1500, dice=5, entry=500, min_bank=350, must_roll_hot_dice=True, max_rounds=4),
    Rules.preset("kingdom-come", target=1500),
    Rules(target=30_000, max_rounds=12),
    Rules.preset("zilch", target=2000, combinations={"aaabb": 1500, "2": 50, "3": 50}),
]


@pytest.mark.slow
@pytest.mark.parametrize("take_over", [False, True], ids=["usual", "take over"])
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("rules", RULES, ids=["danish", "five", "no final round", "large", "zilch"])
def test_a_subclass_makes_the_very_same_moves(club, rules, players, take_over):
    rules = replace(rules, take_over=take_over)

    def records(prefix, store):
        bots = [{"bot": f"{prefix}{name}", "name": name} for name in strategies.__all__]
        club.run(
            bots=bots,
            rules=asdict(rules),
            players=players,
            games=40 if players == 2 else 8,
            tables=4,
            isolation="none",
        )
        found = query(club, "SELECT records FROM batches ORDER BY match, rotation")
        (club.root / "results").rename(store)
        return found

    classes = (f"class Plain{name}(strategies.{name}): pass" for name in strategies.__all__)
    club.write("bots/plain.py", "\n".join(["from arena import strategies", *classes]))
    in_arrays = records("", "arrays")
    assert len(in_arrays) == 4 * players and in_arrays == records("Plain", "plain")


def test_a_built_in_with_a_parameter_that_is_no_number_forfeits(club):
    results = club.run(bots=[{"bot": "Threshold", "params": {"points": None}}, "Timid"])
    assert results.faults[0]["error"] == "TypeError"
