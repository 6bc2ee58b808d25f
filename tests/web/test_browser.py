"""The site in a real browser, against a real server."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.club import chromium
from tests.contest.course import bot
from tests.web.live import course

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)

browser = pytest.fixture(chromium, scope="module", name="browser")


@pytest.fixture
def phone(browser):
    """It fails the test at any error or dialog, and at a request that tells where it came from."""
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True)
    page, trouble = context.new_page(), []
    page.on("console", lambda said: "Failed to load" in said.text or trouble.append(said.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or trouble.append(r.url))
    page.on("request", lambda r: r.headers.get("referer") and trouble.append(r.headers))
    yield page
    context.close()
    assert trouble == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_an_upload_to_the_ladder_and_to_the_end_of_a_game(club, serve, phone):
    course(club)
    site = serve()
    ladder = phone.context.new_page()
    ladder.goto(site.url)
    phone.goto(site.links()["s4103"])

    def upload(**files):
        phone.set_input_files("[type=file]", [club.write(f"{n}.py", t) for n, t in files.items()])
        phone.get_by_role("button", name="Upload", exact=True).tap()

    upload(bot=bot("utils.N", "import utils; print('<i>hello</i>')"), utils="N = 400")
    expect(phone.locator("#version-1 .tag")).to_have_text("accepted")
    expect(phone.locator("#log")).to_contain_text("<i>hello</i>")
    expect(phone.locator("#review")).to_contain_text("lowered its chance to win")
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
    phone.get_by_label("A game's id").fill(game)
    phone.get_by_role("button", name="Go to game").tap()
    phone.wait_for_url(f"{site.url}/games/{game}")
    phone.get_by_role("button", name="Last throw").tap()
    stored = json.loads(club.cli("replay", game, "--output", "json").stdout)
    assert phone.locator(".players b").all_inner_texts() == [f"{n:,}" for n in stored["scores"]]
    assert stored["result"] in phone.locator("#viewer").inner_text() and fits(phone)


def test_a_whole_game_by_tapping_and_a_question_to_the_adviser(club, serve, phone):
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
        expect(phone.locator(".board, #result")).to_be_visible()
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

    phone.get_by_role("link", name="Adviser").tap()
    phone.wait_for_url("**/advise*")
    phone.get_by_label("Your score").fill("500")
    for face in "123456":
        phone.get_by_role("button", name=f"Add a {face}").tap()
    phone.get_by_role("button", name="Add an opponent").tap()
    phone.get_by_label("Opponent 2").fill("1,500")
    phone.get_by_role("button", name="Advise").tap()
    expect(phone.locator("#advice")).to_contain_text("against 0 and 1,500")
    expect(phone.locator(".words").first).to_contain_text("Keep 1 2 3 4 5 6")
    phone.wait_for_load_state()
    assert fits(phone)
    phone.locator(".advice li", has_text="6 and throw").get_by_role("link").tap()
    expect(phone.get_by_label("Kept in this turn")).to_have_value("1000")
