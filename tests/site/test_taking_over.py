"""The rule `take_over` in Play and on the score pad."""

import json
import re

import pytest
from playwright.sync_api import expect

from arena import InputError, Offer, Rules, solve
from arena.game.story import Answer
from arena.site.board import Board, new_game
from tests.club import SHORT
from tests.site.live import fits
from tests.site.test_pad import Pad, advice_in, undo_of

RULES = SHORT | {"take_over": True}


@pytest.mark.parametrize(
    ("people", "bots"), [(["A"], ["Optimal"]), (["A", "B"], []), (["A", "B"], ["Random", "Chaser"])]
)
def test_a_person_answers_each_offer_before_any_die_of_the_turn_is_shown(people, bots):
    game = new_game(Rules(**RULES), people, bots)
    game.key = bytes(16)
    board, answers, last_step = Board(game, solve(Rules(**RULES))), [], -1
    while not board.is_over:
        seat, position = board.to_move
        assert seat < len(people) and board.step > last_step
        last_step = board.step
        if board.offer:
            assert not board.must_choose and board.turns[-1][-1].banked == position.points
            with pytest.raises(InputError, match="not time"):
                board.throw()
            answers.append(len(answers) % 2 == 0)
            board.answer(answers[-1])
            continue
        with pytest.raises(InputError, match="nothing to take over"):
            board.answer(True)
        if board.must_choose:
            board.play(1)
        else:
            board.throw()
    given = [step for turn in board.turns for step in turn if isinstance(step, Answer)]
    assert [step.takes_over for step in given if step.seat < len(people)] == answers
    assert len(answers) > 1 and sum(map(len, board.turns)) == len(board.game.trace.events)


def rated(offer):
    chances = solve(offer.rules).offer_values(offer)
    words = f"{offer.points} with {offer.dice_left} {'die' if offer.dice_left == 1 else 'dice'}"
    return [
        (f"{'Take over' if takes else 'Decline'} {words}", f"{chance:.1%}")
        for takes, chance in chances.items()
    ]


def test_the_pad_advises_on_an_offer_whether_or_not_it_knows_the_dice(club, client):
    club.tournament(rules=RULES)
    rules, pad = Rules(**RULES), Pad(client())
    assert "nothing to take over" in pad.send("offer") and "nothing to" in pad.send("decline")
    assert "Bo may take over 400." in pad.send("write", points=400)
    each = [rated(Offer.of(400, dice, 0, (400,), rules))[0] for dice in range(1, 7)]
    asked = pad.send("offer")
    assert advice_in(asked) == each
    *fewer, most = [words.split()[-2] for words, _ in each if words.startswith("Take")]
    assert f"Best: take over with {', '.join(fewer)} or {most} dice." in asked
    assert "counts as declined" in pad.send("chances")
    for form in ({"action": "throw", "dice": "123446"}, {"action": "take", "taken": 7}):
        assert "does not fit" in pad.send(**form)

    assert undo_of(pad.send("take", taken=3)) == "Bo’s choice to take over 400 with 3 dice"
    assert "must have more than 100" in pad.send("write", points=100)
    pad.send("throw", dice="124")
    assert "Ann may take over 500 with 2 dice." in pad.send("bank", keep=0)
    wanted = rated(Offer.of(500, 2, 400, (500,), rules))
    assert advice_in(pad.send("offer")) == wanted and pad.scores() == ["400", "500"]
    assert f"<small>{wanted[0][1]}" in pad.send("chances")
    assert "Then Bo takes over 450 in round 1, and not 400." in pad.send(
        "write", turn=0, points=450
    )


def test_a_bad_answer_can_be_the_worst_move_on_the_pad(club, client):
    club.tournament(rules=RULES)
    pad = Pad(client())
    pad.send("write", points=100)
    pad.send("take", taken=1)
    pad.send("throw", dice="2")
    pad.send("write", points=2000)
    page = pad.send("bust")
    assert "Worst move: round 1: take over 100 with 1 die." in page
    assert "Better: decline 100 with 1 die" in page


@pytest.mark.slow
def test_choosing_the_rule_and_playing_a_whole_game_in_danish(club, serve, phone):
    club.tournament(bots=["Timid", "Chaser"])
    phone.goto(f"{serve().url}/play?lang=da")
    phone.locator(".house-rules summary").tap()
    phone.get_by_label("Overtage point og terninger").select_option(label="Tilladt")
    phone.locator("[name=people]").fill("Ann\nBo")
    phone.locator("[name=bot]:checked").uncheck()
    phone.locator("form button.main").tap()
    answers = 0
    while not phone.locator("#result").count():
        step = phone.locator(".board [name=step]").input_value()
        if phone.locator(".on-offer").count():
            offered = phone.locator(".on-offer b").inner_text().partition(" må overtage ")[2][:-1]
            assert phone.locator(".on-offer .die").count() == int(offered.split()[2])
            answers += 1
            phone.get_by_role("button", name="Overtag" if answers == 1 else "Nej tak").tap()
            if answers == 1:
                expect(phone.locator("main")).to_contain_text(
                    re.compile(f"heraf {offered.split()[0]} overtaget|overtog {offered}")
                )
        elif phone.locator("[data-keeps]").count():
            for face in next(iter(json.loads(phone.locator(".cup").get_attribute("data-keeps")))):
                phone.locator(f"input[data-face='{face}']:not(:checked)").first.tap()
            phone.locator("[value=bank]").tap()
        else:
            phone.locator("[value=throw]").tap()
        expect(phone.locator(f".board [name=step][value='{step}']")).to_have_count(0)
        expect(phone.locator(".board")).to_be_visible()
        assert fits(phone)
    assert answers
    expect(phone.locator("#viewer")).to_be_visible()


@pytest.mark.slow
def test_offers_on_a_phones_score_pad(club, serve, phone):
    club.tournament(rules=RULES)
    phone.goto(f"{serve().url}/advise")
    for at, name in enumerate(["Ann", "<u>Bo"], 1):
        phone.get_by_label(f"Player {at}", exact=True).fill(name)
    phone.get_by_role("button", name="Start the game").tap()

    def tap(*names):
        for name in names:
            phone.get_by_role("button", name=name, exact=True).tap()

    tap("4", "00", "Bank 400")
    expect(phone.locator(".phase")).to_contain_text("<u>Bo may take over 400.")
    tap("Take over?")
    expect(phone.locator(".best >> visible=true")).to_contain_text("Best: take over with")
    tap("5", "00")
    expect(phone.get_by_role("button", name="Take over?")).to_be_hidden()
    expect(phone.get_by_role("button", name="Stop?")).to_be_enabled()
    tap("Bank 500", "Dice")
    expect(phone.locator(".offering")).to_contain_text("how many dice <u>Bo left")
    tap("2 dice")
    expect(phone.locator(".slots > i")).to_have_count(2)
    tap("Add a 1", "Add a 3", "Bank 600")
    expect(phone.locator(".on-offer")).to_have_text("<u>Bo may take over 600 with 1 die.")
    assert phone.locator(".players b").all_inner_texts() == ["1,000", "500"] and fits(phone)
    tap("Take over")
    expect(phone.locator(".slots > i")).to_have_count(1)
    phone.locator("[value=undo]").tap()
    tap("Decline")
    expect(phone.locator(".slots > i")).to_have_count(6)
