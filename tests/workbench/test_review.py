"""Pricing a bot's mistakes."""

import json
import re

import pytest

from arena import Rules, View, solve  # noqa: F401 (Positions are evaluated.)
from tests.club import SHORT_FLAG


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
    review = json.loads(club.cli("review", "Pupil", "--games", 200, "--output", "json").stdout)
    assert max(review["kinds"], key=review["kinds"].get) == kind
    assert sum(review["kinds"].values()) == pytest.approx(review["given_away"], abs=1e-4)
    worst = review["positions"][0]
    values = solve().move_values(eval(worst["position"]))
    assert worst["cost"] in [round(max(values.values()) - value, 6) for value in values.values()]
    assert f"better: {worst['better']}" in club.cli("replay", worst["game"]).stdout


def test_a_review_keeps_what_the_bot_prints(club):
    club.bot("Chatty", "print('hello')")
    said = club.cli("review", "Chatty", "--games", 2, "--rules", SHORT_FLAG).stderr
    assert "hello" in (club.root / re.search(r"printed is in (.*)", said)[1]).read_text()


def test_review_has_nothing_to_teach_optimal(club):
    assert "nothing to improve" in " ".join(
        club.cli("review", "Optimal", "--rules", SHORT_FLAG).stdout.split()
    )
