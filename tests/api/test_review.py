"""Pricing a bot's mistakes."""

import json
import re

import pytest

from arena import Rules, View, review, solve  # noqa: F401 (Positions are evaluated.)
from tests.club import SHORT, SHORT_FLAG


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decide", "kind"),
    [
        (
            "return Move(view.keeps[0], view.total(view.keeps[0]) > 2000)",
            "threw too long",
        ),
        ("", "banked too early"),
        ("return Move(view.keeps[0], True)", "void stops"),
        (
            "k = view.keeps[-1]; return Move(k, view.can_bank(k) and k.dice_left < 3)",
            "kept the wrong dice",
        ),
    ],
)
def test_review_finds_the_weakness(club, decide, kind):
    club.bot("Pupil", decide)
    found = json.loads(club.cli("review", "Pupil", "--games", 200, "--output", "json").stdout)
    assert max(found["kinds"], key=found["kinds"].get) == kind
    assert sum(found["kinds"].values()) == pytest.approx(found["given_away"], abs=1e-4)
    worst = found["positions"][0]
    values = solve().move_values(eval(worst["position"]))
    assert worst["cost"] in [round(max(values.values()) - value, 6) for value in values.values()]
    assert f"better: {worst['better']}" in club.cli("replay", worst["game"]).stdout


def test_habits_of_one_kind_are_told_apart_by_their_moves(club):
    club.bot("Pupil", "k = view.keeps[-1]; return Move(k, k.dice_left < 3)")
    found = review("Pupil", rules=Rules(**SHORT), games=100, top=30, isolation="none")
    assert len({(each.kind, each.description) for each in found.positions}) == 30
    for each in found.positions:
        view = eval(each.position)
        left = view.keeps[-1].dice_left
        best = next(iter(solve(view.rules).move_values(view)))
        played, better = each.description.split("; better ")
        assert played.startswith(f"stopped with {left}" if left < 3 else f"threw {left}")
        assert ("last turn" in played) == view.last_turn
        advice = f"to {'bank with' if best.bank else 'throw'} {best.keep.dice_left}"
        is_alike = (best.bank, best.keep.dice_left) == (left < 3, left)
        assert better.startswith("to keep others" if is_alike else advice)
        assert f"{each.kind.capitalize()}: {each.description}." in str(found)


def test_a_review_keeps_what_the_bot_prints(club):
    club.bot("Chatty", "print('hello')")
    said = club.cli("review", "Chatty", "--games", 2, "--rules", SHORT_FLAG).stderr
    assert "hello" in (club.root / re.search(r"printed is in (.*)", said)[1]).read_text()


def test_review_has_nothing_to_teach_optimal(club):
    assert "nothing to improve" in " ".join(
        club.cli("review", "Optimal", "--rules", SHORT_FLAG).stdout.split()
    )
