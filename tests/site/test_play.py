"""Playing in the browser, as far as the server goes."""

import html
import json
import re

import pytest

from arena import InputError, Rules, solve
from arena.game import moves
from arena.site.board import Board, new_game
from arena.store.store import Store
from tests.club import SHORT


@pytest.mark.parametrize(
    ("people", "bots"), [(["A"], ["Random"]), (["A", "a"], []), (["A", "B"], ["Random", "Chaser"])]
)
def test_each_throw_is_shown_once_and_a_persons_turn_only_when_asked_for(people, bots):
    game = new_game(Rules(**SHORT), people, bots)
    game.key = bytes(16)
    board, asked, last_step = Board(game), 0, -1
    while not board.is_over:
        seat, view = board.to_move
        assert seat < len(people) and board.step > last_step
        last_step = board.step
        if board.must_choose:
            with pytest.raises(InputError, match="not time"):
                board.throw()
            board.play(int(view.total(view.keeps[0]) >= 400))
        else:
            assert view.turn_points == 0 and all(turn[-1].ends_turn for turn in board.turns)
            board.throw()
            asked += 1
    assert len(set(game.names)) == len(people) + len(bots)
    assert asked == sum(turn[0].seat < len(people) for turn in board.turns)
    assert sum(map(len, board.turns)) == len(board.game.trace.events)
    assert moves.FORFEIT not in board.game.made and max(board.scores) >= 2000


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


def test_in_a_final_round_only_the_last_player_wins_by_passing(club, client):
    club.tournament(rules=SHORT | {"six_ones_wins": False})
    web, said = client(), []
    game = "/" + web.post("/play", data={"people": "A\nB\nC\nD"}).location
    with Store(club.root / "results/arena.db") as store:
        while not (board := Board(store.browser_games.find(game[6:]))).is_over:
            view, form = board.to_move[1], {"step": board.step, "action": "throw"}
            if board.must_choose:
                faces = list(view.keeps[0].dice)
                kept = [at for at, face in enumerate(view.dice) if face in faces]
                form |= {"action": "bank", "keep": kept}
            elif view.last_turn:
                said += re.findall(r"Last turn: pass [\d,]+ (to .*?)</b>", web.get(game).text)
            assert web.post(game, data=form).status_code == 303
    assert said == [
        "to lead. 2 more players will then try to pass you.",
        "to lead. 1 more player will then try to pass you.",
        "to win.",
    ]
    ended = web.get(game).text.partition('id="luck"')[0]
    assert re.search(f'href="{game[1:]}"><b>(Winner|A draw)', web.get("/play").text)
    assert game[6:] not in client().get("/play").text
    assert "Game over" in ended and ended.count('<li class="card">') == 4


def test_an_open_game_is_offered_and_keeps_its_own_rules(club, client):
    club.tournament(rules="zilch")
    solve(Rules.preset("zilch"), estimate=True)  # As `arena serve` does when it starts.
    web = client()
    assert "Continue" not in web.get("/play").text
    game = web.post("/play", data={"people": "A\nB"}).location
    club.tournament(rules=SHORT)
    assert f'href="{game}"' in web.get("/play").text
    own = re.search(r'href="../(rules\?game=\w+)"', web.get(game).text)[1]
    sheet = re.search(r'href="(rules/sheet.*?)"', web.get(own).text)[1]
    assert "Zilch rules" in web.get(own).text and "Zilch" not in web.get("/rules").text
    for page in (web.get(own).text, web.get(sheet).text):
        assert all(each in page for each in ("never combine", "is a bust", "hot dice", "or bank"))
    assert f'href="../{own}"' in web.get(sheet).text


def test_a_cup_with_nothing_says_what_it_is_worth(club, client):
    club.tournament(rules="zilch")
    web = client()
    pad = web.post("/advise", data={"name": ["A", "B"]}).location
    web.post(pad, data={"step": 0, "action": "throw", "dice": "223346"})
    assert "A full cup with nothing is worth 500" in web.get(pad).text
