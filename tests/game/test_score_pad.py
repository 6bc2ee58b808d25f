"""The score pad, against the plain referee."""

import random

from hypothesis import given
from hypothesis import strategies as st

from arena import Rules
from arena.game.entries import (
    Chosen,
    Corrected,
    Declined,
    FinalScores,
    ForgottenBust,
    Points,
    Scores,
    TakenOver,
    Thrown,
)
from arena.game.score_pad import Left, ScorePad
from arena.game.story import seats_in
from tests import plain


def real_game(rules, players, seed):
    """Its turns, each as the entries of its dice and as its points; then scores and winners."""
    rng, turns, answers = random.Random(seed), [], []

    def throw(seat, round_, throws, left):
        turns.extend([[answers[:], 0]] if not throws else [])
        answers.clear()
        turns[-1][0].append(Thrown(dice := tuple(sorted(rng.choices(range(1, 7), k=left)))))
        return dice

    def choose(seat, position):
        if isinstance(position[0], int):  # An offer of so many dice.
            answers.append(rng.choice([TakenOver(position[0]), Declined()]))
            return answers[0] != Declined()
        place = rng.randrange(len(offer := plain.keeps(position[0], rules)))
        total, left = position[1] + offer[place][1], offer[place][2]
        bank = bool(plain.may_bank(rules, position[6], total, left)) and rng.random() < 0.6
        turns[-1][0].append(Chosen(2 * place + bank))
        turns[-1][1] = total * bank
        return place, bank

    return turns, *plain.play(rules, players, throw, choose)[:2]


@given(plain.random_rules(3000, 1500), st.integers(2, 8), st.integers(0, 10**6))
def test_turns_as_dice_or_as_points_give_the_same_game(rules, players, seed):
    turns, scores, winners = real_game(rules, players, seed)
    rng, entries = random.Random(seed), []
    for at, (dice, points) in enumerate(turns):
        way = 0 if Thrown((1,) * 6) in dice else rng.randrange(3)
        entries += [dice, [Points(points)], [Points(points + 50), Corrected(at, points)]][way]
    pad = ScorePad(rules, "ABCDEFGH"[:players], entries)
    assert pad.is_over and list(pad.between.scores) == scores
    assert seats_in(pad.state["winners"]) == winners


def test_joining_in_a_final_round():
    entries = [Scores([10_500, 9000, 10_000, 0], [0] * 4, 1), Points(2000)]
    assert ScorePad(Rules(), "ABCD", entries[:1]).view.last_turn
    pad = ScorePad(Rules(), "ABCD", entries)
    assert pad.is_over and seats_in(pad.state["winners"]) == [1]


def test_a_correction_loses_no_later_turn():
    entries = [Points(1000), Points(0), Points(300), Points(0), Points(50), Corrected(0, 10_000)]
    assert len(ScorePad(Rules(), "AB", entries).turns) == 2
    assert ScorePad(Rules(), "AB", [*entries, Corrected(0, 0)]).between.scores == (0, 0)
    assert ScorePad(Rules(), "AB", [*entries, Corrected(0, 1100)]).between.scores == (1450, 0)


def test_correcting_the_totals_keeps_the_turn_under_way():
    entries = [Thrown((1, 1, 2, 3, 4, 5)), Chosen(0), Thrown((2, 3, 5))]
    pad = ScorePad(Rules(), "AB", [*entries, Scores([2000, 1000], [0, 0], 0), Chosen(1)])
    assert pad.between.scores == (2300, 1000)
    assert not ScorePad(Rules(), "AB", [*entries, Scores([0, 0], [0, 0], 1)]).view.turn_points


@given(plain.random_rules(3000, 1500), st.integers(2, 8), st.integers(0, 10**6))
def test_busts_that_are_put_in_afterwards_give_the_game_that_was_played(rules, players, seed):
    turns, scores, winners = real_game(rules, players, seed)
    rng = random.Random(seed)
    busts = [at for at, (dice, points) in enumerate(turns[:-1]) if not points]
    missing = rng.sample(busts, min(len(busts), 3))
    entries = [entry for at, turn in enumerate(turns) if at not in missing for entry in turn[0]]
    while missing:
        at = missing.pop()
        entries.append(ForgottenBust(at - sum(other < at for other in missing)))
    pad = ScorePad(rules, "ABCDEFGH"[:players], entries)
    assert pad.is_over and list(pad.between.scores) == scores
    assert seats_in(pad.state["winners"]) == winners
    assert all(throw.seat == turn.seat for turn in pad.turns for throw in turn.throws)


def test_a_correction_moves_with_its_turn_and_a_forgotten_bust_can_be_corrected():
    entries = [Points(1000), Points(1100), Corrected(1, 1200), ForgottenBust(1)]
    assert ScorePad(Rules(), "ABC", entries).between.scores == (1000, 0, 1200)
    corrected = ScorePad(Rules(), "ABC", [*entries, Corrected(1, 1500)])
    assert corrected.between.scores == (1000, 1500, 1200)


def test_no_bust_goes_before_a_turn_in_which_scores_were_typed():
    typed, turn = Scores([2000, 1000], [0, 0], 0), [Thrown((1, 1, 2, 3, 4, 5)), Chosen(1)]
    assert ScorePad(Rules(), "AB", [typed, *turn]).first_movable == 0
    assert ScorePad(Rules(), "AB", [turn[0], typed, turn[1]]).first_movable == 1


def test_final_scores_leave_the_game_over():
    pad = ScorePad(Rules(), "AB", [Points(10_000), Points(0), FinalScores([10_050, 1000])])
    assert pad.is_over and pad.between.scores == (10_050, 1000)
    assert seats_in(pad.state["winners"]) == [0]


TAKING_OVER = Rules(take_over=True, entry=0)
TAKEN = [TakenOver(3), Thrown((1, 2, 4)), Chosen(1)]


def test_the_dice_on_offer_are_known_only_from_a_turn_whose_dice_were_entered():
    pad = ScorePad(TAKING_OVER, "AB", [Points(600)])
    assert pad.may_answer and pad.left == Left(600, None)
    assert (pad.view.turn_points, pad.dice_left) == (0, 6)
    pad = ScorePad(TAKING_OVER, "AB", [Points(600), *TAKEN])
    assert pad.between.scores == (600, 700) and pad.left == Left(700, 2)
    assert pad.turns[1].before.left == Left(600, 3) and pad.turns[1].taken == 600
    assert not ScorePad(TAKING_OVER, "AB", [Points(600), Points(0)]).left
    assert not ScorePad(Rules(take_over=True), "AB", [Points(1000)]).left  # B has not entered.


def test_what_was_taken_over_follows_a_correction():
    for correction, scores in [(Corrected(0, 650), (650, 750)), (Corrected(0, 0), (0, 100))]:
        pad = ScorePad(TAKING_OVER, "AB", [Points(600), *TAKEN, correction])
        assert pad.between.scores == scores
    new_offer = [Points(0), Thrown((1, 2, 3, 3, 4, 6)), Chosen(1), Corrected(0, 600)]
    assert ScorePad(TAKING_OVER, "AB", new_offer).between.scores == (600, 100)


def test_typed_scores_keep_an_offer_only_for_the_same_player():
    same, other = (Scores([650, 50], [0, 0], seat) for seat in (1, 0))
    assert ScorePad(TAKING_OVER, "AB", [Points(600), same, *TAKEN]).between.scores == (650, 750)
    for entries in ([Points(600), other], [Points(600), TakenOver(3), other]):
        pad = ScorePad(TAKING_OVER, "AB", entries)
        assert (pad.left, pad.taken, pad.view.turn_points, pad.dice_left) == (None, 0, 0, 6)
