"""Playing in the browser and asking the adviser, as far as the server goes."""

import html
import json
import re

import pytest

from arena import InputError, Rules
from arena.game import moves
from arena.web.table import Table, new_game
from tests.club import SHORT, SHORT_FLAG


@pytest.mark.parametrize(
    ("people", "bots"), [(["A"], ["Random"]), (["A", "a"], []), (["A", "B"], ["Random", "Chaser"])]
)
def test_each_throw_is_shown_once_and_a_persons_turn_only_when_asked_for(people, bots):
    game = new_game(Rules(**SHORT), people, bots)
    game.key = bytes(16)
    table, asked, last_step = Table(game), 0, -1
    while not table.is_over:
        seat, view = table.to_move
        assert seat < len(people) and table.step > last_step
        last_step = table.step
        if table.must_choose:
            with pytest.raises(InputError, match="not time"):
                table.after_throwing()
            table = table.after_keeping(view.keeps[0].dice, view.total(view.keeps[0]) >= 400)
        else:
            assert view.turn_points == 0 and all(turn[-1].ends_turn for turn in table.turns)
            table, asked = table.after_throwing(), asked + 1
    assert len(set(game.names)) == len(people) + len(bots)
    assert asked == sum(turn[0].seat < len(people) for turn in table.turns)
    assert sum(map(len, table.turns)) == len(table.trace.events)
    assert moves.FORFEIT not in table.game.moves and max(table.scores) >= 2000


def test_an_illegal_move_or_a_double_tap_changes_nothing(club, client):
    club.tournament(rules=SHORT | {"entry": 1_000_000})
    web = client()
    game = "/" + web.post("/play", data={"people": "You\nThem"}).location

    def act(action, step=None, **form):
        step = step or re.search(r'name="step" value="(\d+)"', web.get(game).text)[1]
        return web.post(game, data={"action": action, "step": step} | form)

    assert "Throw first" in act("bank").text
    while 'name="keep"' not in web.get(game).text:
        act("throw")
    before = web.get(game).text
    dice = re.findall(r'data-face="(\d)"', before)
    best = next(iter(json.loads(html.unescape(re.search('data-keeps="(.*?)"', before)[1]))))
    places = [at for at, face in enumerate(dice) if dice[: at + 1].count(face) <= best.count(face)]
    assert "at least one scoring die" in act("continue", keep=[9, "x"]).text
    assert "not enough to bank" in act("bank", keep=places).text
    assert act("continue", step="0", keep=places).status_code == 303
    assert client().get(game).text == before
    assert act("continue", keep=places).status_code == 303 and web.get(game).text != before


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"people": "You"}, "2 to 8"),
        ({"bot": ["Timid", "Chaser"]}, "a person"),
        ({"people": "You", "bot": "Steady"}, "built-in"),
        ({"people": "x" * 31, "bot": "Timid"}, "30 characters"),
    ],
)
def test_a_table_that_cannot_be_is_refused(club, client, form, cause):
    club.tournament()
    answer = client().post("/play", data=form)
    assert answer.status_code == 400 and cause in answer.text


def test_the_adviser_agrees_with_the_command(club, client):
    club.tournament()
    page = client().get("/advise?dice=1+5+2+3&turn=150&score=1.000&opponent=500&opponent=").text
    flags = ("--turn", 150, "--score", 1000, "--opponent", 500, "--opponent", 0, "--output", "json")
    ranked = json.loads(club.cli("advise", "1523", *flags, "--rules", SHORT_FLAG).stdout)
    shown = re.findall(r'"words">(.*?)</span>.*?<b>~(.*?)</b>', page, re.S)
    assert shown == [(e["move"].capitalize(), f"{e['win_probability']:.1%}") for e in ranked]
    club.tournament(rules=SHORT | {"max_rounds": 5})
    assert "no round cap" in client().get("/advise?dice=123446").text and "round cap" not in page


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("dice=223346", "it is a bust"),
        ("dice=17", "1 to 6, not 7"),
        ("dice=<b>", "as digits"),
        ("dice=15", "so far in this turn"),
        ("dice=115234&score=lots", "Your score"),
        ("dice=115234&score=75", "multiples of 50"),
        ("dice=115234" + "&opponent=0" * 8, "1 to 7 opponents"),
    ],
)
def test_the_adviser_explains_what_it_cannot_answer(club, client, asked, said):
    club.tournament()
    page = client().get(f"/advise?{asked}").text
    assert said in page and 'class="advice' not in page
