"""The live site of a club: yardsticks, stand-ins, corrections and the viewer's addresses."""

import re

import pytest
from playwright.sync_api import expect

from tests.club import SHORT
from tests.contest.course import bot
from tests.site.live import followed

pytestmark = pytest.mark.slow


def test_the_ladder_has_yardsticks_and_stand_ins_and_is_sorted_by_what_it_shows(club, serve, phone):
    club.write("bots/anna.py", bot(300))
    keys = {"analysis": True, "rank_by": "adjusted_win_rate", "stand_in": True, "name_by": "file"}
    club.run(bots=["folder", "Timid", "Threshold"], yardsticks=["Chaser"], **keys)
    club.write("bots/anna.py", "def (")
    site = serve()
    rows = site.settled("anna", "Timid", "Threshold", "Chaser")["standings"]
    assert [row["rank"] for row in rows if not row["yardstick"]] == [1, 2, 3]
    assert [(row["bot"], row["rank"]) for row in rows if row["yardstick"]] == [("Chaser", None)]
    assert [row["bot"] for row in rows if row["stand_in"]] == ["anna"]
    phone.goto(site.url)
    shown = list(map(int, phone.locator(".standings td.elo b").all_inner_texts()))
    assert shown == sorted(shown, reverse=True) == [row["adjusted_elo"] for row in rows]
    phone.get_by_role("link", name="Chaser").tap()
    expect(phone.locator("header.top")).to_contain_text("A yardstick on the live ladder")


def test_addresses_from_before_a_correction_lead_on_and_hide_what_it_removed(club, serve, browser):
    club.bot("Cheat")
    bots = ["Cheat", "Chaser", "Grandma", "Random", "Timid"]
    club.run(bots=bots, edition="1")
    club.run(bots=bots[1:], edition="1", seed=1)
    site = serve()
    phone = browser.new_page()
    answers = []
    phone.on("response", lambda answer: answers.append(answer))
    for old, new in [
        ("runs/1", "runs/2"),
        ("runs/1/matches", "runs/2/matches"),
        ("games/1.1.1", "runs/2#corrected"),
        ("runs/1#game=1.1.1/3", "runs/2#corrected"),
    ]:
        phone.goto("about:blank")
        phone.goto(f"{site.url}/{old}")
        phone.wait_for_url(f"{site.url}/{new}")
        assert "correct" in phone.inner_text("#corrected") and "Cheat" not in phone.content()
    for old in ("games/1.10.7#game=1.10.7/3", "runs/1#game=1.10.7/3"):
        phone.goto("about:blank")
        phone.goto(f"{site.url}/{old}")
        expect(phone.locator("#where")).to_contain_text("Game 2.6.7 · throw 3 ")
        assert "corrected" in phone.inner_text("#corrected")
    assert not any("referer" in answer.request.all_headers() for answer in answers)
    assert site.ask("/runs/999")[0] == site.ask("/games/999.1.1")[0] == 404


def test_the_address_follows_the_throw_and_every_opponent_is_listed(club, serve, phone):
    sweep = {"bot": "Threshold", "sweep": {"points": list(range(300, 1100, 100))}}
    club.run(bots=sweep, games=2)
    site = serve()
    phone.goto(f"{site.url}/runs/1")
    for place in (0, 7):
        phone.locator("#pick-bot").select_option(index=place)
        options = phone.locator("#pick-game option").all_inner_texts()
        assert len({option.split(" · ")[0] for option in options}) == 7
    held = set(phone.evaluate("JSON.parse(window['games-data'].textContent).map((g) => g.game)"))
    elsewhere = next(id_ for id_ in (o.split(" · ")[1] for o in options) if id_ not in held)
    phone.locator("#pick-game").select_option(elsewhere)
    phone.wait_for_url(f"{site.url}/games/{elsewhere}")
    phone.get_by_role("button", name="Next throw").tap()
    phone.wait_for_url(f"{site.url}/games/{elsewhere}#game={elsewhere}/2")


def test_all_matches_shows_what_decided_each_and_who_won(club, client):
    keys = {"analysis": True, "rank_by": "adjusted_win_rate", "games": 2}
    results = club.run(bots=["Timid", "Grandma", "Threshold", "Chaser"], **keys)
    assert any(match.win_rates == (0.5, 0.5) and match.winner for match in results.matches)
    text = client().get("/runs/1/matches").text
    assert re.findall('"won">(.*?)</b>', text) == [m.winner for m in results.matches if m.winner]
    best = max(results.matches[0].adjusted_win_rates)
    assert f"{best:.1%}" in text and "without luck" in text


def test_players_get_no_advice_under_a_low_round_cap(club, client):
    club.tournament(rules=SHORT | {"max_rounds": 1})
    web = client()
    why = "the game ends after round 1"
    sheet = web.get("/rules/sheet").text
    assert why in sheet and "When to bank" not in sheet
    started = web.post("/advise", data={"name": ["Ann", "Bo"]})
    pad = followed(web, started).request.path
    assert why in web.post(pad, data={"action": "chances", "step": 0}).text
    assert "efter runde 1" in web.get("/rules/sheet?lang=da").text
