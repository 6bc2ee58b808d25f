"""Fixed steps, a family's own combinations, points for nothing, and the bust penalty."""

import pickle
from copy import deepcopy
from dataclasses import asdict, replace

import numpy as np
import pytest
import yaml

import arena
from arena import InputError, Move, Rules, View, Views
from arena.envs import action_masks, observe
from arena.envs.gym import GymEnv
from arena.envs.zoo import ZooEnv
from arena.game.rules import options_to_hash
from arena.strategies import MaxScore
from tests.club import SHORT, needs

WIDE = {"combinations": {"2": 50, "3": 50, "234": 400}}
"""1 2 3 4 5 6 then has more than 15 keeps."""


@pytest.mark.parametrize(
    ("options", "throw", "points"),
    [
        ({"more_of_a_kind": "step"}, "4444", 1400),
        ({"more_of_a_kind": "step", "extra_die": 500}, "44444", 1400),
        ({"combinations": {"aaabb": 1500}}, "223336", 1500),
        ({"combinations": {"aaabb": 1500}}, "33333", 1200),
        ({"combinations": {"aaabb": 1500, "33322": 50}}, "22333", 300),
        ({"combinations": {"222": 0}}, "2222", 400),
        ({"combinations": {"222": 0}}, "222", 0),
        ({"combinations": {1111: 500}}, "1111", 1100),
        ({"no_score": 500}, "223346", 500),
        ({"no_score": 500}, "22346", 0),
        ({"no_score": 500, "dice": 5}, "22346", 500),
    ],
)
def test_what_dice_are_worth(options, throw, points):
    assert Rules(**options).points(map(int, throw)) == points


def test_a_cup_with_nothing_is_kept_whole_and_is_hot():
    (keep,) = Rules.preset("zilch").keeps([2, 2, 3, 3, 4, 6])
    assert (keep.dice, keep.dice_left) == ((2, 2, 3, 3, 4, 6), 6)


def test_rules_with_combinations_are_values_like_any_other():
    rules = Rules(combinations={"XYXYX": 1500, "1 5 1": 300})
    assert rules.combinations == {"aaabb": 1500, "115": 300}
    copies = eval(repr(rules)), pickle.loads(pickle.dumps(rules)), replace(rules), deepcopy(rules)
    assert {rules, *copies, Rules(**yaml.safe_load(yaml.safe_dump(asdict(rules))))} == {rules}
    with pytest.raises(TypeError):
        rules.combinations["aa"] = 50


def test_new_options_at_their_defaults_change_no_hash():
    assert len(options_to_hash(Rules())) == 17
    assert len(options_to_hash(Rules.preset("zilch"))) == 19


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("    aa1: 500", "line 4: The pattern 'aa1' must be all digits"),
        ("    777: 500", "line 4: The pattern '777' must be all digits from 1 to 6"),
        ("    fullhouse: 500", "line 4: The pattern 'fullhouse' has 9 dice"),
        ("    aaaa: 75", "line 4: aaaa must be a multiple of 50"),
        ("    aaaa: many", "line 4: aaaa must be a whole number"),
        ("    bbaaa: 500", "line 4: The pattern 'bbaaa' is given twice"),
        ("    a: 50", "line 3: With these combinations a player gets hot dice from 100%"),
        ("  extra_die: 500", "line 4: extra_die needs `more_of_a_kind: step`"),
        ("  equal_turns: true", "line 4: .* equal turns for all is not covered yet"),
        ("piggyback: true", "line 4: .* write `take_over: true`"),
    ],
)
def test_a_mistake_gets_file_line_and_cause(club, lines, said):
    file = club.write("cup.yaml", f"rules:\n  combinations:\n    aaabb: 1.500\n{lines}\n")
    with pytest.raises(InputError, match=f"cup.yaml, {said}"):
        arena.run(file)


def test_a_table_under_which_nothing_scores_is_refused():
    nothing = dict.fromkeys(["a", "aaa", "aaaa", "aaaaa", "aaaaaa", "abcdef", "aabbcc"], 0)
    with pytest.raises(InputError, match="Nothing scores"):
        arena.solve(Rules(combinations=nothing))


def test_views_show_busts():
    rules = Rules(bust_penalty=500)
    view = View.of([1], 0, 0, (50, 100), rules, busts=2, opponent_busts=(0, 1), entered=True)
    assert eval(repr(view)) == view != replace(view, busts=1)
    views = Views.of(view)
    assert (views.busts[0], *views.opponent_busts[0], views.can_bank(0)[0]) == (2, 0, 1, True)
    assert View.of([1], busts=4) == View.of([1])  # Without a penalty, it is the same position.
    assert View(*(getattr(view, name) for name in View.__slots__[:9])).opponent_busts == (0, 0)
    for wrong in ({"busts": 3}, {"busts": -1}, {"opponent_busts": (0, 0)}):
        with pytest.raises(InputError, match=r"[Bb]usts"):
            View.of([1], rules=rules, **wrong)


def test_max_score_banks_sooner_before_a_third_bust():
    view = View.of([1, 2, 3, 4], 250, 3000, rules=Rules.preset("zilch"))
    assert [MaxScore().decide(replace(view, busts=n)).bank for n in (0, 2)] == [False, True]


def test_more_than_fifteen_keeps_widen_the_arrays_for_those_rules_only():
    rules = Rules(**WIDE)
    width = max(len(rules.keeps(throw)) for throw in ([1, 2, 3, 4, 5, 6], [1, 1, 2, 3, 4, 5]))
    views = Views.of(View.of([1, 2, 3, 4, 5, 6], rules=rules))
    assert views.points().shape[1] >= width > 15
    assert action_masks(views).sum() == 2 * views.keep_count[0]
    usual = Views.of(View.of([1], rules=Rules(combinations={"aaabb": 1500}, no_score=500)))
    assert (usual.points().shape, action_masks(usual).shape) == ((1, 15), (1, 30))
    assert observe(usual).shape == (1, 41)


@pytest.mark.parametrize("options", [WIDE, {"bust_penalty": 500}])
def test_the_environments_fit_the_rules(options):
    rules = Rules(**SHORT, **options)
    env, zoo = GymEnv(rules=rules, players=3), ZooEnv(3, rules)
    observation, info = env.reset(seed=1)
    seen, done = [], False
    while not done:
        assert (
            observation in env.observation_space and len(info["action_mask"]) == env.action_space.n
        )
        seen.append(observation)
        observation, _, done, _, info = env.step(np.flatnonzero(info["action_mask"])[-2])
    env.close()
    zoo.reset(seed=1)
    assert zoo.last()[0] in zoo.observation_space("player_0")
    assert not rules.bust_penalty or np.max(seen, axis=0)[-3] == pytest.approx(2 / 3)


def test_bots_of_every_kind_may_take_the_last_of_many_keeps(club):
    club.bot("Last", "return Move(view.keeps[-1], view.turn_points > 300)")
    club.write(
        "bots/bulk.py",
        """
        from arena import BatchBot
        class Bulk(BatchBot):
            def decide_batch(self, views):
                return views.legal.sum(axis=1) - 1, views.turn_points > 300
        """,
    )
    results = club.run(rules=SHORT | WIDE, games=200, isolation="none")
    assert not results.faults and results.standings[0].win_rate == 0.5
    assert results.rules["combinations"] == WIDE["combinations"]
    assert "Final score" in club.cli("replay", "1.1").stdout


@pytest.mark.slow
def test_a_program_is_told_of_busts_and_a_replay_of_the_penalty(club):
    needs("node")
    club.write("bots/js/bot.yaml", "command: node bot.js")
    club.write(
        "bots/js/bot.js",
        """
        const move = (p) =>
          ({keep: p.opponent_busts[0] < 3 ? 0 : 99, bank: !p.score && p.busts < 3});
        require("readline").createInterface({input: process.stdin}).on("line", (line) => {
          const {positions, rules} = JSON.parse(line);
          console.log(JSON.stringify(rules ? {ready: true} : {moves: positions.map(move)}));
        });
        """,
    )
    rules = SHORT | {"bust_penalty": 100}
    assert not club.run(bots=["js", "Timid"], rules=rules, games=10).faults
    games = "".join(club.cli("replay", f"1.{game}").stdout for game in range(1, 11))
    assert "the third in a row costs 100" in games


def test_the_rules_are_told_in_words(club):
    own = "{preset: zilch, combinations: {aaabb: 1500, 22233: 0, aa: 50, aabbcc: 0}}"
    said = " ".join(club.cli("rules", own).stdout.split())
    for part in ("Three alike and a pair 1,500", "2 2 2 3 3 0", "Two alike 50", "costs 500"):
        assert part in said
    assert "A full cup with nothing 500" in said and "Three pairs" not in said


def test_a_move_by_faces_finds_a_keep_past_the_fifteenth():
    view = View.of([1, 2, 3, 4, 5, 6], rules=Rules(**WIDE))
    assert arena.game.moves.encode(view, Move(view.keeps[-1].dice)) >= 30
