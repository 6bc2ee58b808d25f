"""What a bot that searches needs."""

import shutil

import pytest

from arena import InputError, Rules, View
from tests.club import REPOSITORY


def test_the_throws_and_their_chances():
    rules = Rules()
    assert [len(rules.throws(n)) for n in (1, 2, 6)] == [6, 21, 462]
    assert dict(rules.throws(3))[1, 1, 5] == 3 / 216
    assert sum(chance for _, chance in rules.throws(6)) == pytest.approx(1)
    busts = [rules.bust_chance(n) * 6**n for n in range(1, 7)]
    assert busts == pytest.approx([4, 16, 60, 204, 600, 1080])
    assert Rules.preset("zilch").bust_chance(6) == 0
    with pytest.raises(InputError, match="1 to 5 dice"):
        Rules(dice=5).throws(6)


def test_the_next_position():
    view = View.of([1, 5, 3], 300, 2000, (100, 4000), Rules(bust_penalty=50), round=4, busts=2)
    wanted = View.of([2, 5], 400, 2000, (100, 4000), view.rules, round=4, busts=2)
    assert view.after([1], [5, 2]) == view.after(view.keeps[1], (2, 5)) == wanted
    assert view.after([1], [2, 3]).keeps == ()
    for keep, dice, cause in (
        ([3], [1, 1], "no keep"),
        ([1], [1], "leaves 2"),
        ([1], [1, 7], "1 to 6"),
    ):
        with pytest.raises(InputError, match=cause):
            view.after(keep, dice)


@pytest.mark.slow
def test_the_example_plays_as_well_as_max_score_without_numpy(club):
    shutil.copy(REPOSITORY / "examples/expectimax.py", club.root / "bots")
    search = "view.after(view.keeps[0], view.rules.throws(view.keeps[0].dice_left)[0][0])"
    club.bot(
        "Lean",
        f"{search}; view.rules.bust_chance(1); assert 'numpy' not in sys.modules",
        "import sys",
    )
    assert not club.run(bots=["Lean", "Timid"]).faults
    results = club.run(bots=["Expectimax", "MaxScore"], rules={}, games=200, analysis=True)
    assert not results.faults and abs(results.standings[0].adjusted_win_rate - 0.5) < 0.005
