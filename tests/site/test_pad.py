"""The score pad on the site."""

import html
import json
import re

import pytest
from playwright.sync_api import expect

from arena import Rules
from arena.game.entries import Thrown
from tests import plain
from tests.club import SHORT, SHORT_FLAG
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


@pytest.mark.slow
def test_a_slow_answer_or_a_double_tap_writes_nothing_unmeant(club, serve, phone):
    club.tournament()
    phone.goto(f"{serve().url}/advise")
    for at, name in enumerate(["Ann", "Bo", "Cy"], 1):
        phone.get_by_label(f"Player {at}", exact=True).fill(name)
    phone.get_by_role("button", name="Start the game").tap()
    key, bust = phone.locator("[data-key='4']"), phone.locator("[value=bust] >> visible=true")
    places = [(box["x"] + 9, box["y"] + 9) for box in (key.bounding_box(), bust.bounding_box())]
    held = []
    phone.route("**/advise/*", lambda route: held.append(route), times=1)
    phone.touchscreen.tap(*places[1])
    expect(key).to_have_css("opacity", "0.35")
    for place in places:
        phone.touchscreen.tap(*place)
    expect(phone.locator("[name=points]")).to_have_value("")
    phone.clock.install()
    phone.clock.pause_at(2**40)
    held[0].continue_()
    expect(phone.locator(".to-move span")).to_have_text("Bo")
    phone.touchscreen.tap(*places[1])
    assert not phone.locator("[aria-busy]").count()
    expect(phone.locator(".to-move span")).to_have_text("Bo")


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
        for key in re.findall("[05]0|.", str(points)) if points else ():
            tap(f"[data-key='{key}']")
        tap("[value=write]" if points else "[value=bust]", changes=True)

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
        tap_in(entries) if at % 2 else write(points + 50 * (at == 2))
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
