"""The outcomes of `duel`, `evaluate` and `tune` put the right figures into their sentences."""

from dataclasses import fields, replace

import pytest

from arena import Check, Duel, Evaluation, Tuning

DUEL = Duel(
    a="A",
    b="B",
    winner="A",
    decided=True,
    win_rate=0.6,
    win_rate_ci=(0.55, 0.66),
    adjusted=False,
    margin=0.005,
    games=2000,
    wins=(1200, 790),
    faults=(0, 0),
    seed="1",
)
FIGURES = "60.0% (95% interval 55.0% to 66.0%; 1,200 of 2,000 games won)"
AGAINST = {"against": ("X", "Y"), "gain": 0.1, "gain_ci": (0.05, 0.16)}
EVALUATION = Evaluation(
    bot="A",
    against=("X", "Y"),
    games=2000,
    win_rate=0.6,
    win_rate_ci=(0.55, 0.66),
    adjusted_win_rate=None,
    adjusted_win_rate_ci=None,
    given_away=None,
    faults=0,
    seed="1",
    estimated=False,
)
TUNING = Tuning(
    bot="A(risk=2)",
    params={"bank": 1.579, "word": "på 1.579,"},
    fixed={"risk": 0.125},
    best=EVALUATION,
    start=replace(EVALUATION, win_rate=0.56),
    gain=0.04,
    gain_ci=(0.005, 0.07),
    trials=50,
    faulty_trials=0,
    seed="1",
    plain_name="A",
)


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({}, f"A is better than B: it wins {FIGURES}."),
        (
            {"winner": "B", "win_rate": 0.4, "win_rate_ci": (0.34, 0.45), "wins": (790, 1200)},
            f"B is better than A: it wins {FIGURES}.",
        ),
        (
            {"winner": None},
            "Any difference between A and B is below the margin of 0.5 points of win rate: "
            f"A wins {FIGURES}.",
        ),
        (
            {"winner": None, "margin": 0.01},
            "Any difference between A and B is below the margin of 1 point of win rate: "
            f"A wins {FIGURES}.",
        ),
        (
            {"winner": None, "decided": False},
            f"The games ran out before A and B could be told apart: A wins {FIGURES}.",
        ),
        ({"winner": None, "faults": (2000, 2000)}, "Both A and B forfeited every game."),
        (AGAINST | {"faults": (1000, 1000)}, "Both A and B forfeited every game."),
        (
            {"adjusted": True, "win_rate_ci": (0.5002, 0.66)},
            "A is better than B: it wins 60.00% without luck "
            "(95% interval 50.02% to 66.00%; 1,200 of 2,000 games won).",
        ),
        (
            {"players": 3, "adjusted": True, "estimated": True},
            "A is better than B: it wins 60.0% of the games that either wins at a table of 3, "
            "without luck by estimate (95% interval 55.0% to 66.0%; 1,200 wins to 790 in 2,000 "
            "games).",
        ),
        (
            AGAINST,
            "A is better than B against X, Y: it wins 60.0% to the other's 50.0%, a gain of "
            "+10.00 points (95% interval +5.00 to +16.00; 1,000 games each).",
        ),
        (
            AGAINST
            | {"winner": "B", "gain": -0.1, "gain_ci": (-0.16, -0.05)}
            | {"adjusted": True, "estimated": True},
            "B is better than A against X, Y: it wins 70.0% to the other's 60.0% without luck by "
            "estimate, a gain of +10.00 points (95% interval +5.00 to +16.00; 1,000 games each).",
        ),
    ],
)
def test_a_duel_in_words(changes, sentence):
    assert str(replace(DUEL, **changes)) == sentence


def test_an_evaluation_in_words():
    assert str(EVALUATION) == (
        "A wins 60.00% (95% interval 55.00% to 66.00%), in 2,000 games against X, Y."
    )
    adjusted = replace(
        EVALUATION, adjusted_win_rate=0.5, adjusted_win_rate_ci=(0.4, 0.6), estimated=True, faults=1
    )
    assert adjusted.rate_in_words == (
        "50.00% without luck by estimate (95% interval 40.00% to 60.00%), and forfeits 1 game"
    )


def test_a_tuning_offers_values_that_a_tournament_file_accepts():
    assert str(TUNING).splitlines() == [
        "50 trials; seed 1.",
        "Then 2,000 games on fresh dice, against X, Y:",
        "  the starting values win 56.00% (95% interval 55.00% to 66.00%)",
        "  the best values win     60.00% (95% interval 55.00% to 66.00%)",
        "The gain is +4.00 points (+0.50 to +7.00). The gain is real.",
        "",
        "For the bot's __init__:",
        "  risk=0.125, bank=1.579, word='på 1.579,'",
        "For a tournament file's bots:",
        '  - {"bot": "A", "params": {"risk": 0.125, "bank": 1.5790, "word": "på 1.579,"}}',
    ]


def test_a_tuning_offers_no_values_that_are_worse_or_faulty():
    unsure = str(replace(TUNING, gain=0, gain_ci=(0, 0.1)))
    assert "). That may be no gain at all.\n\nFor the bot's" in unsure
    assert str(replace(TUNING, gain=-0.01)).endswith("). Keep the starting values.")
    faulty = str(replace(TUNING, best=replace(EVALUATION, faults=2), faulty_trials=3))
    assert faulty.startswith("50 trials, 3 of them with faults;")
    assert faulty.endswith("real.\nEven the best values had faults, so none are offered.")


def test_a_check_is_true_only_without_faults():
    blank = dict.fromkeys(field.name for field in fields(Check))
    assert Check(**blank | {"faults": ()})
    assert not Check(**blank | {"faults": ("a crash",)})


def test_no_gain_is_said_as_zero():
    level = replace(DUEL, **AGAINST | {"winner": None, "gain": 0.0, "gain_ci": (-0.001, 0.001)})
    assert "60.0% to the other's 60.0%, a gain of +0.00 points" in str(level)


def test_a_parameter_that_json_lacks_is_shown_all_the_same():
    assert '"faces": "{1}"' in str(replace(TUNING, fixed={"faces": {1}}))
