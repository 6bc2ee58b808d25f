"""The site in a real browser, against a real server."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.contest.course import bot
from tests.site.live import course, fits

pytestmark = pytest.mark.slow


WHAT_A_SECOND_TAP_HITS = """() => {
    const box = document.querySelector("[value=throw]")?.getBoundingClientRect();
    return box && document.elementFromPoint(box.x + box.width / 2, box.y + 9).tagName;
}"""


def test_from_an_upload_to_the_ladder_and_to_the_end_of_a_game(club, serve, phone):
    course(club)
    site = serve()
    ladder = phone.context.new_page()
    ladder.goto(site.url)
    phone.goto(site.links()["s4103"])

    def upload(**files):
        phone.locator("#uploading").evaluate("details => details.open = true")
        phone.set_input_files("[type=file]", [club.write(f"{n}.py", t) for n, t in files.items()])
        phone.get_by_role("button", name="Upload", exact=True).tap()

    upload(bot=bot("utils.N", "import utils; print('<i>hello</i>')"), utils="N = 400")
    expect(phone.locator("#version-1 .tag >> nth=0")).to_have_text("accepted")
    expect(phone.locator("#log")).to_contain_text("<i>hello</i>")
    expect(phone.locator("#review")).to_contain_text("of its chances to win")
    site.settled("Timid", "Chaser", "<b>Three</b>")
    phone.reload()
    habit = phone.locator(".habits li").first
    played = re.search("It chose to (.*?), with", habit.inner_text())[1]
    habit.get_by_role("link").tap()
    expect(phone.locator("#viewer")).to_contain_text(f"<b>Three</b>: {played}")
    phone.go_back()
    upload(broken=bot("1 / 0"))
    expect(phone.locator("#version-2")).to_contain_text("ZeroDivisionError")
    expect(phone.locator("#version-2")).to_contain_text("Your last good version plays on")
    assert fits(phone)

    ladder.locator(".standings").get_by_role("link", name="<b>Three</b>").click()
    expect(ladder.locator("h1")).to_have_text("<b>Three</b>")
    assert fits(ladder)
    phone.goto(ladder.url)
    phone.get_by_role("link", name="Watch").first.tap()
    phone.wait_for_url("**/games/*")
    game = phone.url.rpartition("/")[2].removesuffix(".1") + ".17"
    phone.get_by_label("A game's number").fill("17")
    phone.get_by_role("button", name="Go to game").tap()
    phone.wait_for_url(f"{site.url}/games/{game}")
    phone.get_by_role("button", name="Last throw").tap()
    stored = json.loads(club.cli("replay", game, "--output", "json").stdout)
    assert phone.locator(".players b").all_inner_texts() == [f"{n:,}" for n in stored["scores"]]
    assert stored["result"] in phone.locator("#viewer").inner_text() and fits(phone)


def test_a_whole_game_by_tapping(club, serve, phone):
    club.tournament(bots=["Timid", "Chaser"])
    site = serve()
    phone.goto(f"{site.url}/play")
    phone.get_by_label("People").fill("Ann\n<u>Bo</u>")
    phone.get_by_role("button", name="Start the game").tap()
    expect(phone.locator(".players span")).to_have_text(["Ann", "<u>Bo</u>", "Grandma"])
    phone.wait_for_load_state()
    address, moves = phone.url, 0

    def press(action):
        step = phone.locator("[name=step]").input_value()
        phone.locator(f"[value={action}]").tap()
        expect(phone.locator(f"[name=step][value='{step}']")).to_have_count(0)
        expect(phone.locator(".board")).to_be_visible()
        phone.wait_for_load_state()

    while not phone.locator("#result").count():
        if phone.locator("[value=throw]").count():
            press("throw")
            continue
        expect(phone.locator("[value=continue]")).to_be_disabled()
        if moves == 2:
            before = phone.locator("main").inner_text()
            phone.reload()
            assert phone.locator("main").inner_text() == before and fits(phone)
        phone.get_by_role("button", name="Hint").tap()
        hint = phone.locator("#hints .words").first.inner_text()
        for face in re.findall(r"\d", hint.split(" and ")[0]):
            phone.locator(f"[data-face='{face}']:not(:checked)").first.tap()
        action, moves = "bank" if "bank" in hint else "continue", moves + 1
        assert phone.locator(f"[value={action}]").inner_text().lower() in hint
        press(action)
    assert phone.url == address and fits(phone)
    assert phone.locator("#luck .card").count() == 2
    assert phone.locator("#luck").inner_text().count("Well played") == 2


def test_a_double_tap_on_bank_does_not_throw_for_the_next_person(club, serve, phone):
    club.tournament()
    phone.goto(f"{serve().url}/play")
    phone.get_by_label("People").fill("Ann\nBo")
    phone.get_by_role("button", name="Start the game").tap()
    bank, throw = phone.locator("[value=bank]"), phone.locator("[value=throw]")
    expect(throw).to_be_visible()
    while not bank.count():
        step = phone.locator("[name=step]").input_value()
        throw.tap()
        expect(phone.locator(f"[name=step][value='{step}']")).to_have_count(0)
    for face in next(iter(json.loads(phone.locator("[data-keeps]").get_attribute("data-keeps")))):
        phone.locator(f"[data-face='{face}']:not(:checked)").first.tap()
    with phone.expect_response("**/play/*"):
        bank.tap()
    hit = phone.wait_for_function(WHAT_A_SECOND_TAP_HITS).json_value()
    assert hit != "BUTTON"
    throw.tap(trial=True)
