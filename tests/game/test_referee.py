import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import ArenaError, Offer, Rules
from arena.game import moves
from arena.game.dice import _THROW_NUMBERS, dice_key, place_of, siphash, throw_from, words_of
from arena.game.play import ONLY_OFFERS, ONLY_THROWS
from arena.game.records import Records, Trace
from arena.game.referee import Referee
from arena.game.scoring import SIX_ONES, THROWS
from arena.game.story import Answer, seats_in, throws_of
from arena.game.views import views_in
from tests import plain

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # The hash, uncompiled, wraps loudly.
KEY = dice_key("test", 1, ["a", "b"])


def dice_of(key, deal):
    def throw_dice(seat, turn, throw, dice):
        return THROWS[throw_from(siphash(*words_of(key), place_of(deal, seat, turn, throw)), dice)]

    return throw_dice


def erratic(rules, seed, forfeits):
    """Any legal move, void stops too, as a function of the position."""

    def choose(seat, position):
        rng = random.Random(repr((seed, seat, position)))
        if rng.random() < forfeits:
            return None
        if isinstance(position[0], int):  # An offer.
            return rng.random() < 0.5
        return rng.randrange(len(plain.keeps(position[0], rules))), rng.random() < 0.3

    return choose


def plainly(shown):
    """A view or an offer in the form of `plain.play`."""
    is_offer = isinstance(shown, Offer)
    turn = (shown.dice_left, shown.points) if is_offer else (shown.dice, shown.turn_points)
    stage = shown.round, shown.last_turn, is_offer or shown.entered
    return *turn, shown.score, shown.opponent_scores, *stage, shown.busts, shown.opponent_busts


def byte_of(move):
    if move is None:
        return moves.FORFEIT
    if isinstance(move, bool):
        return moves.TAKE_OVER if move else moves.DECLINE
    return 2 * move[0] + move[1]


def in_lockstep(rules, players, deals, choose, key=KEY):
    referee, asked = Referee(rules, players, key, deals), [[] for _ in deals]
    while not referee.finished:
        for seat in range(players):
            columns, codes = referee.positions(seat), []
            seats = np.full_like(referee.to_move, seat)
            assert referee.columns(seats).tolist() == columns.tolist()
            for game, position in zip(columns[moves.GAME], map(plainly, views_in(columns, rules))):
                asked[game].append((seat, position, move := choose(seat, position)))
                codes.append(byte_of(move))
            referee.play(bytes(codes))
    return referee, asked


@pytest.mark.slow
@settings(max_examples=80)
@given(plain.random_rules(2500, 2000), st.integers(2, 8), st.integers(), st.sampled_from([0, 0.03]))
def test_the_referee_agrees_with_a_plain_one(rules, players, seed, forfeits):
    choose, deals = erratic(rules, seed, forfeits), range(7, 10)
    referee, asked = in_lockstep(rules, players, deals, choose)
    records = Records.from_bytes(referee.records().to_bytes())
    for game, deal in enumerate(deals):
        scores, winners, played = plain.play(rules, players, dice_of(KEY, deal), choose)
        assert asked[game] == played
        trace = records.only(deal).trace(rules)
        for end in (referee.games[game], trace.games[0]):
            assert (end["scores"][:players].tolist(), seats_in(end["winners"])) == (scores, winners)
        told = [
            (step.seat, plainly(step.offer if isinstance(step, Answer) else step.view), step.move)
            for step in throws_of(trace, rules)
            if isinstance(step, Answer) or step.asked
        ]
        assert told == [(seat, position, byte_of(move)) for seat, position, move in played]


TAKING_OVER = Rules(take_over=True, target=3000, entry=350)


def cautious(seat, position):
    return True if isinstance(position[0], int) else (0, position[1] > 200)


@pytest.mark.parametrize(("at_an_offer", "byte"), [(True, 0), (True, 1), (False, moves.TAKE_OVER)])
def test_a_keep_is_no_answer_to_an_offer_and_an_answer_is_no_keep(at_an_offer, byte):
    made = in_lockstep(TAKING_OVER, 2, range(1), cautious)[0].moves_of(0)
    opening = made[: made.index(moves.TAKE_OVER)] if at_an_offer else b""
    referee = Referee(TAKING_OVER, 2, KEY, range(1), [opening])
    assert moves.is_offer(referee.positions(referee.to_move)[moves.THROW, 0]) == at_an_offer
    assert referee.play(bytes([byte])) == 1 and referee.finished
    damaged = Records(KEY, 2, 0, opening + bytes([byte, moves.END]))
    with pytest.raises(ArenaError, match="damaged"):
        damaged.trace(TAKING_OVER, finished=False)


def test_only_records_with_offers_have_a_new_version():
    for rules, players, version in [
        (Rules(), 2, 1),
        (Rules(), 3, 2),
        (TAKING_OVER, 2, 3),
        (TAKING_OVER, 3, 4),
    ]:
        records = in_lockstep(rules, players, range(2), cautious)[0].records(shuffled=players > 2)
        assert records.to_bytes()[0] == version
        assert Records.from_bytes(records.to_bytes()) == records


def test_a_bot_is_asked_about_offers_and_throws_apart():
    referee = Referee(TAKING_OVER, 2, KEY, range(200))
    mixed_calls = 0
    while not referee.finished:
        seats = referee.to_move % 2
        offers, throws = (referee.positions(seats, kind) for kind in (ONLY_OFFERS, ONLY_THROWS))
        both = referee.positions(seats)
        at_offer = moves.is_offer(both[moves.THROW])
        assert np.array_equal(offers, both[:, at_offer])
        assert np.array_equal(throws, both[:, ~at_offer])
        mixed_calls += bool(offers.size and throws.size)
        referee.play(np.where(at_offer, moves.DECLINE, 1).astype(np.uint8).tobytes())
    assert mixed_calls > 5


@pytest.mark.parametrize("wins", [True, False])
def test_six_ones(wins):
    opening = Referee(Rules(), 2, KEY, range(300_000))
    deal = int(np.flatnonzero((opening.games["winners"] == 1) & (opening.games["round"] == 1))[0])
    assert dice_of(KEY, deal)(0, 1, 0, 6) == SIX_ONES
    rules = Rules(six_ones_wins=wins)
    referee, asked = in_lockstep(rules, 2, range(deal, deal + 1), lambda *_: (0, True))
    assert referee.games["scores"][0, 0] == 10_000
    assert bool(asked[0]) != wins


def test_bots_that_never_bank_draw_at_the_round_cap():
    referee, _ = in_lockstep(Rules(max_rounds=300, dice=5), 2, range(2), lambda *_: (0, False))
    assert referee.games["winners"].tolist() == [3, 3]
    assert referee.records().trace(referee.rules).games["round"].tolist() == [300, 300]


def test_the_hash_is_siphash():
    low, high = np.frombuffer(bytes(range(16)), "<u8")
    assert siphash(low, high, low) == 0x93F5F5799A932462


def test_each_way_for_the_dice_to_fall_is_listed_once():
    from math import factorial, prod

    ways = [factorial(len(t)) // prod(factorial(t.count(f)) for f in set(t)) for t in THROWS]
    assert np.bincount(_THROW_NUMBERS).tolist() == ways


def test_first_throws_are_fair():
    trace = Records(KEY, 2, 0, bytes([moves.END]) * 60_000).trace(Rules(), finished=False)
    opening = trace.games["throw"][(trace.games["round"] == 1) & (trace.games["seat"] == 0)]
    assert len(opening) / 60_000 == pytest.approx(1 - 1080 / 46656, abs=0.0025)
    faces = np.bincount([face for throw in opening for face in THROWS[throw]])[1:]
    assert faces[[1, 2, 3, 5]].std() < 0.01 * faces.mean()


def test_the_key_depends_on_the_table_but_not_on_the_seats():
    assert dice_key("test", 1, ["b", "a"]) == KEY
    others = [dice_key("test2", 1, "ab"), dice_key("test", 2, "ab"), dice_key("test", 1, "ac")]
    assert len({KEY, *others}) == 4


def test_damaged_and_newer_records_are_refused():
    referee, _ = in_lockstep(Rules(), 2, range(1), lambda _, position: (0, position[1] > 900))
    data = referee.records().to_bytes()
    for damaged in (data[:-1], data[:-9] + data[-1:], data[:-1] + b"\0\0\xfe"):
        with pytest.raises(ArenaError, match="damaged"):
            Records.from_bytes(damaged).trace(Rules())
    with pytest.raises(ArenaError, match="newer"):
        Records.from_bytes(b"\x05" + data[1:])


def test_a_throw_that_waits_for_its_move_does_not_spoil_a_full_trace():
    usual = dict.fromkeys(["1", "5", "aaa", "aaaa", "111"], 0)
    rules = Rules(three_pairs=0, straight=0, combinations=usual)  # Nearly every throw is a bust.
    records = Referee(rules, 2, KEY, range(1)).records()
    whole = records.trace(rules, finished=False)
    assert len(whole.events) > 20 and whole.games["seat"] < 2
    just_enough = Trace(whole.games, np.empty(len(whole.events), whole.events.dtype)[:])
    assert (records.trace(rules, False, just_enough).events == whole.events).all()


@pytest.mark.slow
def test_the_exact_threshold_results(club):
    """The first player's score, with each bot first in turn."""
    games = 12_000
    club.run(
        bots=[{"bot": "Threshold", "sweep": {"points": [350, 1000]}}], rules={}, games=2 * games
    )
    rows = [line.split(",") for line in club.cli("export").stdout.splitlines()[1:]]
    for points, exact in (("350", 0.685767), ("1000", 0.351557)):
        shares = [{"won": 1, "drawn": 0.5, "lost": 0}[r[8]] for r in rows if points in r[6]]
        assert len(shares) == games
        assert abs(np.mean(shares) - exact) < 4 * np.std(shares) / games**0.5
