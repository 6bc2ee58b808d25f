import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import BatchBot, Bot, InputError, Move, Rules, View, Views
from arena.game.batch_bot import positions_of
from arena.game.bot import IllegalMove
from arena.game.moves import encode
from arena.game.referee import Referee
from arena.game.rules import is_last_turn
from arena.game.scoring import THROWS
from arena.game.views import view_at
from arena.strategies import Threshold
from tests import plain


@pytest.mark.parametrize("others", [[], [500]])
@pytest.mark.parametrize(("leader", "expected"), [(3950, False), (4000, True), (4050, True)])
def test_every_kind_of_view_follows_the_rule_for_the_last_turn(others, leader, expected):
    rules = Rules(target=4000)
    view = View.of([1], opponent_scores=[*others, leader], rules=rules)
    assert is_last_turn(rules, leader) is expected
    assert view.last_turn is expected
    assert view_at(positions_of([view], [0]), rules).last_turn is expected
    assert Views.of(view).last_turn.tolist() == [expected]


def test_a_keep_that_leaves_one_die_says_so():
    with pytest.raises(InputError, match="leaves 1 die to throw, not 2"):
        View.of([1, 2]).after([1], [3, 4])


def test_a_view_derives_its_fields():
    view = View.of([5, 1, 2], turn_points=800, score=0, opponent_scores=[10_000, 0])
    assert (view.dice, view.entered, view.last_turn, view.round) == ((1, 2, 5), False, True, 1)
    assert [view.total(keep) for keep in view.keeps] == [950, 900, 850]
    assert not view.can_bank(view.keeps[0])
    assert View.of([1], turn_points=900).can_bank(View.of([1]).keeps[0])


def test_leading_is_strict():
    view = View.of([1, 5, 2], score=9900, opponent_scores=(10_000,))
    assert [view.would_lead(keep) for keep in view.keeps] == [True, False, False]


def test_a_view_prints_as_the_code_that_makes_it():
    view = View.of([1, 2], 300, 500, (0, 700), Rules.preset("farkle"), round=4)
    assert eval(repr(view)) == view


def test_views_keeps_and_rules_are_immutable():
    view = View.of([1])
    for thing, field in ((view, "score"), (view.keeps[0], "points"), (view.rules, "target")):
        with pytest.raises(AttributeError):
            setattr(thing, field, 0)


@pytest.mark.parametrize("arguments", [([],), ([7],), ([1] * 7,), ([1], 30), ([1], 0, -50)])
def test_an_impossible_view_is_refused(arguments):
    with pytest.raises(InputError):
        View.of(*arguments)


def test_rules_do_not_carry_their_hash_to_another_process():
    rules = Rules(target=5000)
    before = pickle.dumps(rules)
    assert hash(rules) == hash(Rules(target=5000)) != hash(Rules())
    assert pickle.dumps(rules) == before


def test_a_move_takes_faces_in_any_order():
    view = View.of([1, 5, 2, 2])
    assert Move([5, 1], True) == Move(view.keeps[0], np.True_) != Move([1, 5])
    assert encode(view, Move(np.array([5, 1]), np.True_)) == 1


@pytest.mark.parametrize(
    ("move", "why"),
    [
        (None, "must return a Move"),
        (Move([]), "at least one"),
        (Move([1, 1]), "does not hold 1 1"),
        (Move([1, 2]), "every kept die must score"),
        (Move(0), "a Keep or a list"),
        (Move("15"), "whole numbers"),
        (Move([1], "no"), "True or False"),
    ],
)
def test_an_illegal_move_is_explained(move, why):
    with pytest.raises(IllegalMove, match=why):
        encode(View.of([1, 5, 2, 2]), move)


def test_a_name_is_not_inherited_and_rng_works_in_a_unit_test():
    class Parent(Bot):
        name = "Mor"

        def __init__(self):
            self.drawn = self.rng.random()

        def decide(self, view): ...

    class Child(Parent): ...

    assert (Parent.name, Child.name) == ("Mor", "Child")
    assert Child().drawn != Child().drawn


SCORES = st.sampled_from([0, 500, 1000, 2000])


@settings(max_examples=25)
@given(plain.random_rules(2000, 2000), st.data())
def test_arrays_say_what_views_say(rules, data):
    throws = [t for t in THROWS if len(t) <= rules.dice and rules.points(t)]
    position = st.tuples(st.sampled_from(throws), SCORES, SCORES, st.tuples(SCORES, SCORES))
    each = [View.of(*p, rules) for p in data.draw(st.lists(position, min_size=1, max_size=8))]
    views, last = Views.of(*each), np.array([len(view.keeps) - 1 for view in each])
    for field in ("turn_points", "score", "entered", "last_turn", "round"):
        assert getattr(views, field).tolist() == [getattr(view, field) for view in each]
    for method in ("total", "can_bank", "would_lead"):
        every = [[getattr(view, method)(keep) for keep in view.keeps] for view in each]
        assert getattr(views, method)(0).tolist() == [row[0] for row in every]
        assert getattr(views, method)(last).tolist() == [row[-1] for row in every]
        assert getattr(views, method)()[views.legal].tolist() == [x for row in every for x in row]


def test_arrays_follow_a_bot_that_looks_ahead():
    views = Views.of(View.of([1]))
    assert not views.can_bank(0)
    views.turn_points = views.turn_points + 1000
    assert views.can_bank(0) and views.would_lead(0)


def test_a_batch_bot_can_be_asked_about_one_view():
    class Second(BatchBot):
        def decide_batch(self, views):
            return 1, views.can_bank(1)

    assert Second().decide(View.of([1, 5], score=1000)) == Move([1], bank=True)
    with pytest.raises(IllegalMove):
        Second().decide(View.of([1]))
    assert Threshold(100).decide(View.of([1], score=1000)).bank


def test_plain_bots_and_help_need_nothing_heavy():
    code = (
        "import sys, arena.cli, arena.strategies, arena.hosting.inside.fork_server;"
        "from arena import Bot, Move, View;"
        "print({'numpy', 'numba', 'yaml', 'pluggy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@settings(max_examples=25)
@given(plain.random_rules(2000, 2000), st.data())
def test_plain_array_and_compiled_code_agree_on_who_may_bank(rules, data):
    throws = [t for t in THROWS if len(t) <= rules.dice and rules.points(t)]
    stakes = st.sampled_from(range(0, 1050, 50))
    view = View.of(
        data.draw(st.sampled_from(throws)), data.draw(stakes), data.draw(SCORES), rules=rules
    )
    referee = Referee(rules, 2, bytes(16), range(1))
    for place, keep in enumerate(view.keeps):
        wanted = plain.may_bank(rules, view.score > 0, view.total(keep), keep.dice_left)
        game = referee.games[0]
        game["seat"], game["scores"][0], referee.to_move[0] = 0, view.score, 0
        game["entered"] = view.entered
        game["throw"], game["turn_points"] = THROWS.index(view.dice), view.turn_points
        game["round"], game["closer"] = rules.max_rounds, 1  # The game ends with this move.
        referee.positions(0), referee.play(bytes([2 * place + 1]))
        banked = game["scores"][0] > view.score
        assert view.can_bank(keep) == Views.of(view).can_bank(place)[0] == banked == wanted
