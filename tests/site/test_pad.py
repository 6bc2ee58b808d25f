"""The score pad on the site."""

import html
import json
import re
import zlib

import pytest
from playwright.sync_api import expect

from arena import Rules
from arena.game.entries import Thrown
from tests import plain
from tests.club import REPOSITORY, SHORT, SHORT_FLAG, query
from tests.game.test_score_pad import real_game
from tests.site.live import fits, followed


class Pad:
    def __init__(self, web, **form):
        self.web = web
        self.address = "/" + web.post("/advise", data={"name": ["Ann", "Bo"]} | form).location

    def page(self):
        return self.web.get(self.address).text

    def send(self, action="", **form):
        form = {"step": re.search(r'name="step" value="(\d+)"', self.page())[1]} | form
        answer = followed(self.web, self.web.post(self.address, data={"action": action} | form))
        return html.unescape(answer.text.partition("<main")[2].partition("</main")[0])

    def scores(self):
        return re.findall(r"</span><b>([\d,]+)</b>", self.page())


def advice_in(page):
    return re.findall(r'"words">(.*?)</span>.*?<b>~?(.*?)</b>', page, re.S)


def advice_of(club, *words):
    said = club.cli("advise", *words, "--rules", SHORT_FLAG, "--output", "json").stdout
    return [(e["move"].capitalize(), f"{e['win_probability']:.1%}") for e in json.loads(said)]


def test_its_advice_is_that_of_the_command(club, client):
    club.tournament()
    pad = Pad(client(), name=["A", "", "B", "C"], score=["500", "", "1.000", ""], seat=2)
    table = "--score", 1000, "--opponent", 0, "--opponent", 500
    asked = pad.send(points=350, left=3)
    assert advice_in(asked) == advice_of(club, "--turn", 350, "--dice-left", 3, *table)
    assert "does not fit" in pad.send(points=350, left=7)
    pad.send("throw", dice="512344")
    pad.send("continue", keep=[0, 5])
    pad.send("throw", dice="1523")
    assert advice_in(pad.send("advise")) == advice_of(club, "1523", "--turn", 150, *table)
    chances = re.findall(r"<small>~([\d.]+)%", pad.send("chances"))
    assert sum(map(float, chances)) == pytest.approx(100, abs=0.2)
    assert sorted(chances, key=float) == [chances[2], chances[0], chances[1]]

    # What a bust has lost is not in the next turn.
    pad.send("continue", keep=0)
    assert "Kept in this turn: 0" in pad.send("throw", dice="234")
    assert pad.scores() == ["500", "1,000", "0"]


def test_a_change_that_ends_the_game_sooner_names_the_turns_that_drop_out(club, client):
    club.tournament(rules={"target": 2000, "entry": 0})
    pad = Pad(client(), name=["Ann", "Bo", "Cy"])
    for points in (500, 2000, 300, 700):
        pad.send("write", points=points)
    assert "This turn drops out: Ann’s 700 in round 2." in pad.send("forgotten", turn=2)

    pad = Pad(client())
    for action in ("write", "bust", "write", "bust"):
        pad.send(action, points=500)
    pad.send("throw", dice="123446")
    asked = pad.send("write", turn=0, points=2000)
    assert "These turns drop out: Ann’s 500 in round 2, Bo’s bust in round 2." in asked
    assert "Ann’s unfinished turn drops out" in asked


def test_slips_are_questioned_and_anything_can_be_put_right(club, client):
    club.tournament(rules={"entry": 1000})
    pad = Pad(client())
    for points, words in [
        (375, "steps of 50"),
        (350, "needs 1,000"),
        (3500, "a lot"),
        ("", "Type"),
    ]:
        assert words in pad.send("write", points=points) and pad.scores() == ["0", "0"]
    pad.send("write", points=3500, sure="")
    pad.send("bust")
    pad.send("write", points=300)
    assert "had changed" in pad.send("bust", step=2) and pad.scores() == ["3,800", "0"]
    assert "Ann’s 300 in round 2 scores nothing" in pad.send("bust", turn=0)
    pad.send("write", turn=0, points=1050)
    assert pad.scores() == ["1,350", "0"]
    pad.send("undo")
    assert pad.scores() == ["3,800", "0"]
    table = {"name": ["<i>Anne", "Bo"], "seat": 1}
    assert "Nobody has 300" in pad.send("set", score=[3800, 300], **table)
    pad.send("set", score=[3800, 0], **table)
    assert "Correcting <i>Anne’s turn" in pad.send(turn=0) and "<i>Anne" not in pad.page()
    pad.send("set", score=[10_000, 2000], **table)
    assert "does not fit" in pad.send("bust", turn=0) and "pass 10,000 to win" in pad.page()


def test_the_sheet_has_the_scores_that_were_typed(club, client):
    club.tournament()
    pad = Pad(client(), score=[500, 0])
    pad.send("write", points=300)
    assert re.search('value="undo" disabled', pad.send(turn=0))
    pad.send("set", name=["Ann", "Bo"], score=[900, 0], seat=1)
    sheet = pad.send("write", points=600).partition("<tbody>")[2]
    rows = [re.sub("<[^>]+>", " ", row).split() for row in sheet.split("</tr>")[:-1]]
    assert rows == [
        ["1", "600", "+600"],
        ["Score", "900", "0"],
        ["1", "800", "+300"],
        ["Score", "500", "0"],
    ]


def test_a_second_phone_finds_its_way_back_but_keeps_a_pad_of_its_own(club, client):
    club.tournament()
    first, own, guest = Pad(client()), Pad(client()), client()
    for web, expected in ((guest, first), (own.web, own)):
        web.get(first.address)
        assert "/" + web.get("/advise").location == expected.address


def undo_of(page):
    """Return what Undo says that it will undo, or None if it cannot be pressed."""
    found = re.search(r'value="undo" data-what=.*?<small>(.*?)</small>', page)
    return found[1] if found else None


def test_correcting_names_and_scores_after_the_end_neither_reopens_nor_changes_the_winner(
    club, client
):
    club.tournament()
    pad = Pad(client())
    for points in (500, 2000, 1000):
        pad.send("write", points=points)
    assert 'name="seat"' not in pad.send("scores")
    names = ["Anne", "Bob"]
    page = pad.send("set", name=names, score=[1500, 2000], seat=0)
    assert "Winner: Bob" in page and undo_of(page) == "Anne’s 1,000"
    for scores in ([2500, 2000], [2000, 2000], [1500, 1950]):
        assert "would change how the game ended" in pad.send("set", name=names, score=scores)
    page = pad.send("set", name=names, score=[1550, 2100], seat=0)
    assert "Winner: Bob" in page and pad.scores() == ["1,550", "2,100"]
    assert "The game is over" in pad.send("bust")
    assert "Winner: Bob" in pad.send("undo") and pad.scores() == ["1,500", "2,000"]


def test_six_ones_stay_the_winner_whatever_is_saved(club, client):
    club.tournament()
    pad = Pad(client(), score=[0, 1950])
    pad.send("throw", dice="111111")
    assert "Winner: Ann" in pad.send("set", name=["Ann", "Bo"], score=[100, 1950])


def test_undo_says_what_it_undoes_and_leaves_the_scores_of_a_joined_game(club, client):
    club.tournament(rules=SHORT | {"target": 4000})
    pad = Pad(client(), score=[500, 300])
    pages = [pad.send()]
    for action, form, words in [
        ("write", {"points": 350}, "Ann’s 350"),
        ("bust", {}, "Bo’s bust"),
        ("write", {"points": 400, "turn": 0}, "the correction of Ann’s turn in round 1"),
        ("forgotten", {"turn": 1}, "the bust put in for Bo in round 1"),
        ("throw", {"dice": "123344"}, "Bo’s throw of 1 2 3 3 4 4"),
        ("continue", {"keep": 0}, "Bo’s choice to keep 1 and throw 5 dice"),
        ("throw", {"dice": "22346"}, "Bo’s bust with 2 2 3 4 6"),
        ("set", {"name": ["Ann", "Bo"], "score": [50, 50]}, "the correction of the scores"),
    ]:
        pages.append(pad.send(action, **form))
        assert undo_of(pages[-1]) == words
    for earlier in reversed(pages[:-1]):
        steps = r'name="step" value="\d+"'
        assert re.sub(steps, "", pad.send("undo")) == re.sub(steps, "", earlier)
    assert undo_of(pad.page()) is None
    assert "nothing to undo" in pad.send("undo") and pad.scores() == ["500", "300"]


def test_a_forgotten_bust_moves_the_later_turns_and_asks_if_one_is_lost(club, client):
    club.tournament(rules=SHORT | {"entry": 500})
    pad = Pad(client(), name=["Ann", "Bo", "Cy"])
    for points in (500, 600, 700, 100):
        pad.send("write", points=points)
    assert "Then Bo’s 100 in round 2 scores nothing" in pad.send("forgotten", turn=1)
    assert pad.scores() == ["600", "600", "700"]
    assert "Cy’s points" in pad.send("forgotten", turn=1, sure="")
    assert pad.scores() == ["1,200", "0", "600"]
    assert "does not fit" in pad.send("forgotten", turn=5)


def test_a_tap_that_is_sent_again_is_written_once(club, client):
    club.tournament()
    pad = Pad(client())
    first = {"action": "write", "points": 300, "step": 0, "tap": "a"}
    pad.web.post(pad.address, data=first)
    pad.send("write", points=200, tap="b")
    assert client().post(pad.address, data=first).status_code == 200
    assert pad.web.post(pad.address, data=first | {"tap": "c"}).status_code == 409
    assert pad.scores() == ["300", "200"]


def test_a_finished_game_is_listed_only_in_the_browsers_that_played_it(club, client):
    club.tournament()
    pad, onlooker, helper = Pad(client()), client(), client()
    onlooker.get(pad.address)
    helper.post(pad.address, data={"action": "write", "points": 2000, "step": 0})
    pad.send("bust")
    Pad(pad.web, name=["Cy", "Di"])
    link = f'href="{pad.address[1:]}"><b>Winner: Ann</b>Ann 2,000, Bo 0'
    assert link in pad.web.get("/advise?after=").text and link in helper.get("/advise").text
    for web in (onlooker, client()):
        assert pad.address[8:] not in web.get("/advise").text


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_pads_and_games_still_open(club, client, version):
    """A fixture is never made anew. It has each game as it was stored, and texts of its page."""
    club.tournament()
    web = client()
    fixture = REPOSITORY / f"tests/fixtures/browser-games-{version}.json"
    for each in json.loads(fixture.read_text()):
        token, packed = each["address"][-32:], zlib.compress(each["stored"].encode()).hex()
        values = f"'{token}', 0, {each['finished']}, x'{packed}'"
        query(club, f"INSERT INTO browser_games VALUES ({values})")
        page = web.get(each["address"]).text
        assert [text for text in each["texts"] if text not in page] == []


def test_busts_in_a_row_under_a_preset(club, client):
    club.tournament()
    pad = Pad(client(), rules="zilch", score=[800, 0], busts=[1, 0])
    for _ in range(2):
        page = pad.send("bust")
    assert "2 busts" in page and "One more bust costs 500" in page
    assert "-500" in pad.send("bust") and pad.scores() == ["300", "0"]
    assert client().post("/advise", data={"name": ["A", "B"], "rules": "x"}).status_code == 400
    assert client().get(pad.address.replace("advise", "play")).status_code == 404


def test_luck_is_told_only_for_turns_with_dice(club, client):
    club.tournament()
    pad = Pad(client())
    pad.send("throw", dice="111123")
    pad.send("bank", keep=0)
    pad.send("write", points=2000)
    page = pad.send("bust")
    assert "Winner: Bo" in page and "Ann: a lucky" in page and page.count("lucky") == 1
    assert "Better: keep 1 1 1 1 and bank 2,000" in page and "entered: 1 of 2" in page


@pytest.mark.slow
def test_a_whole_game_of_four_on_a_phone(club, serve, phone):
    club.tournament()
    rules, site, names = Rules(**SHORT), serve(), ["Ann", "Bo", "<u>Cy", "Søren"]
    turns, scores, (winner,) = real_game(rules, 4, seed=3)
    assert len(turns) > 10 and not all(points for _, points in turns[::2])
    phone.goto(f"{site.url}/advise")
    for at, name in enumerate(names, 1):
        phone.get_by_label(f"Player {at}", exact=True).fill(name)
    phone.get_by_role("button", name="Start the game").tap()
    taps = []

    def tap(selector, changes=False):
        step = phone.locator(".board [name=step]").input_value()
        phone.locator(f"{selector} >> visible=true").first.tap()
        taps.append(selector)
        expect(phone.locator(f".board [name=step][value='{int(step) + changes}']")).to_be_attached()

    def write(points):
        if not points:
            tap("[value=bust]", changes=True)
            return
        for key in re.findall("[05]0|.", str(points)):
            tap(f"[data-key='{key}']")
        tap("[value=write]", changes=True)

    def tap_in(entries):
        for entry in entries:
            if isinstance(entry, Thrown):
                for at, face in enumerate(dice := entry.dice, 1):
                    tap(f"button[data-face='{face}']", changes=at == len(dice))
                continue
            while phone.locator(".cup :checked").count():
                tap(".cup :checked")
            for face in plain.keeps(dice, rules)[entry.move // 2][0]:
                tap(f"input[data-face='{face}']:not(:checked)")
            tap("[value=bank]" if entry.move % 2 else "[value=continue]", changes=True)

    for at, (entries, points) in enumerate(turns):
        expect(phone.locator(".to-move span")).to_have_text(names[at % 4])
        taps.clear()
        tap("[data-way=dice]" if at % 2 else "[data-way=points]")
        if at % 2:
            tap_in(entries)
        elif at == 2:
            write(points + 50)  # This slip is corrected two turns later.
        else:
            write(points)
        assert (at % 2 or len(taps) <= 6) and fits(phone)
        if at == 4:
            tap("[name=turn][value='2']")
            expect(phone.locator(".phase")).to_contain_text("Correcting <u>Cy")
            write(turns[2][1])
        elif at == 5:
            before = phone.locator(".players").inner_text()
            site.stop()
            site.start()
            phone.reload()
            phone.get_by_role("link", name="Rules").tap()
            phone.get_by_role("link", name="Score pad").tap()
            expect(phone.locator(".players")).to_have_text(before, use_inner_text=True)
    expect(phone.locator("#result")).to_contain_text(f"Winner: {names[winner]}")
    assert phone.locator(".players b").all_inner_texts() == [f"{n:,}" for n in scores]
    assert phone.locator("#curve .line").count() == 4 and phone.locator("#luck .card").count() == 2
