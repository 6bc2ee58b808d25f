"""`Offer` and `Offers`, as a bot's author meets them."""

import numpy as np
import pytest

from arena import BatchBot, InputError, Offer, Offers, Rules
from arena.game.batch_bot import positions_of
from arena.game.bot import IllegalMove
from arena.game.moves import TAKE_OVER, encode_answer
from arena.game.views import views_in
from arena.strategies import Chaser, Daredevil, Grandma, Threshold, Timid

ZILCH = Rules.preset("zilch", take_over=True)
SOME = [
    Offer.of(600, 3, 3000, (3000, 0), ZILCH),
    Offer.of(50, 6, 0, (500, 10_000), ZILCH, round=7, busts=2, opponent_busts=(1, 0)),
]


@pytest.mark.parametrize("offer", [Offer.of(600, 3), *SOME])
def test_an_offer_can_be_pasted_from_a_message_and_survives_the_referees_form(offer):
    assert eval(repr(offer)) == offer and hash(eval(repr(offer))) == hash(offer)
    assert list(views_in(positions_of([offer], [0]), offer.rules)) == [offer]
    with pytest.raises(AttributeError):
        next(views_in(positions_of([offer], [0]), offer.rules)).points = 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((0, 3), "at least 50"),
        ((625, 3), "multiples of 50"),
        ((600, 0), "1 to 6 dice"),
        ((600, 6, 0, (0,), Rules(dice=5)), "1 to 5 dice"),
        ((600, 3, 0, 500), "must be a tuple"),
    ],
)
def test_an_impossible_offer_is_refused(arguments, said):
    with pytest.raises(InputError, match=said):
        Offer.of(*arguments)


def test_arrays_say_what_offers_say():
    offers = Offers.of(*SOME)
    assert len(offers) == 2 and offers.last_turn.tolist() == [False, True]
    for field in set(Offer.__slots__) - {"rules"}:
        assert np.array_equal(getattr(offers, field), [getattr(offer, field) for offer in SOME])


def test_a_batch_bot_can_be_asked_about_one_offer():
    class Declines(BatchBot):
        def decide_batch(self, views):
            return 0, True

    class Keen(Declines):
        def take_over_batch(self, offers):
            return offers.points > 100

    assert [Keen().take_over(offer) for offer in SOME] == [True, False]
    assert Declines().take_over(SOME[0]) is False


def test_numpys_booleans_are_answers_but_its_arrays_are_not():
    assert encode_answer(np.True_) == encode_answer(1) == TAKE_OVER
    for answer in (np.array([True, True]), [True], 2, None):
        with pytest.raises(IllegalMove, match="True or False"):
            encode_answer(answer)


def test_each_folk_bot_has_its_habit():
    def least_taken(bot, score=3000):
        """For one to six dice, the fewest points that it takes over."""
        return [
            next(
                (p for p in range(50, 1500, 50) if bot.take_over(Offer.of(p, n, score, (3000,)))),
                None,
            )
            for n in range(1, 7)
        ]

    assert least_taken(Timid()) == [None] * 5 + [50]
    assert least_taken(Daredevil()) == [50] * 6
    assert least_taken(Threshold(400)) == [800] * 5 + [50]
    assert least_taken(Chaser()) == [1250, 1000, 750, 500, 250, 50]
    assert least_taken(Chaser(), score=500) == [750, 600, 450, 300, 150, 50]
    assert least_taken(Grandma()) == [None, None, 50, 50, 50, 50]
    assert least_taken(Grandma(), score=0) == [None, 50, 50, 50, 50, 50]
