"""The private page and watching games, in a real browser against a real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.club import SHORT, query
from tests.contest.course import bot
from tests.site.live import course, fits

pytestmark = pytest.mark.slow


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_from_a_fresh_link_to_a_better_version_and_back(club, serve, phone):
    course(club)
    site = serve()
    phone.goto(site.links()["s4101"])
    editor, trial = phone.get_by_label("Your draft"), phone.locator("#trial")
    starter = editor.input_value()

    editor.press("x")
    editor.press("Backspace")
    expect(phone.locator("#saved")).to_have_text("Saved.")
    narrow = phone.viewport_size
    phone.set_viewport_size({"width": 1400, "height": 700})
    assert editor.evaluate("(box) => box.scrollWidth <= box.clientWidth")
    phone.set_viewport_size(narrow)

    editor.fill(starter.replace("view.keeps[0]", "view.kept[0]"))
    button(phone, "Try it").tap()
    expect(trial).to_contain_text("It stops at line 8")
    expect(phone.locator(".code .wrong")).to_have_text("8")
    editor.fill(starter.replace("400", "2000"))
    button(phone, "Hand in").tap()
    expect(phone.locator("#version-1 .rate")).to_be_visible()
    first = phone.locator("#version-1 .rate").inner_text()

    editor.fill(
        starter.replace("        return", "        print('<b>', view.dice)\n        return")
    )
    button(phone, "Try it").tap()
    expect(trial).to_contain_text("Better than what you had handed in")
    assert query(club, "SELECT count(*) FROM uploads") == [(1,)]
    phone.get_by_role("link", name="Step through").tap()
    expect(phone.locator("#viewer")).to_contain_text("<b> (")
    phone.get_by_role("link", name="Back to the editor").tap()
    button(phone, "Hand in").tap()
    expect(phone.locator("#version-2 .rate")).to_be_visible()
    second = phone.locator("#version-2 .rate").inner_text()
    assert float(second.split("%")[0]) > float(first.split("%")[0]) + 5
    expect(phone.locator("#version-1 .rate")).to_have_text(first)
    expect(phone.locator(".progress circle")).to_have_count(2)

    expect(phone.locator("#summary")).to_contain_text("What plays is version 2")
    phone.locator("#version-1").evaluate("details => details.open = true")
    button(phone, "Go back to version 1").tap()
    expect(phone.locator("#summary")).to_contain_text("What plays is version 3")
    expect(phone.locator("#version-3 .rate")).to_have_text(first)
    assert "2000" in (club.root / "bots/s4101/my_bot.py").read_text()
    assert "print" in editor.input_value()
    expect(phone.locator("#what-plays")).to_contain_text("Version 3 plays, and not this draft")
    phone.locator("#version-1 [data-code]").tap()
    expect(editor).to_have_value(starter.replace("400", "2000"))
    expect(phone.locator("#what-plays")).to_have_text("This draft is the code that plays.")
    expect(phone.locator("#earlier-drafts")).to_contain_text("print('<b>', view.dice)")
    assert fits(phone)


def test_a_trial_shows_a_wrong_answer_to_an_offer(club, serve, phone):
    course(club, rules=SHORT | {"take_over": True})
    phone.goto(serve().links()["s4101"])
    phone.get_by_label("Your draft").fill(
        "from arena.strategies import Optimal\n"
        "class Shy(Optimal):\n"
        "    def take_over(self, offer): return False\n"
    )
    button(phone, "Try it").tap()
    expect(phone.locator("#trial")).to_contain_text("Declined good offers")
    expect(phone.locator("#trial")).to_contain_text("It chose to decline")
    phone.get_by_role("link", name="Step through").tap()
    expect(phone.locator("#viewer")).to_contain_text("take over")


def test_an_open_page_keeps_up(club, serve, phone):
    course(club, analysis=False)
    site = serve()
    link, other = site.links()["s4101"], phone.context.new_page()
    phone.goto(link)
    other.goto(link)
    editor = phone.get_by_label("Your draft")
    editor.fill("")
    editor.press_sequentially("if x:\ny\n")
    editor.press("Backspace")
    editor.press_sequentially("z")
    expect(phone.locator("#saved")).to_have_text("Saved.")
    expect(other.get_by_label("Your draft")).to_have_value("if x:\n    y\nz")

    other.get_by_label("Remember me").check()
    other.goto(f"{site.url}/rules")
    other.get_by_role("link", name="My page").click()
    other.get_by_label("Remember me").uncheck()
    other.goto(site.url)
    expect(other.get_by_role("link", name="My page")).to_have_count(0)

    phone.bring_to_front()
    course(club, analysis=False, deadline="2020-01-01 12:00Z")
    expect(phone.locator("#terms")).to_contain_text("Uploads closed at the deadline")
    expect(button(phone, "Hand in")).to_be_disabled()
    site.links("--replace", "s4101")
    expect(phone.locator("#gone")).to_contain_text("not valid")


def test_a_deadline_is_in_her_own_time_zone(club, serve, browser):
    course(club, analysis=False, deadline="2999-03-01 23:00Z")
    link = serve().links()["s4101"]
    for zone, words in {
        "Europe/Copenhagen": "1 March 2999, 24:00 Central European Standard Time",
        "Asia/Tokyo": "2 March 2999, 08:00 Japan Standard Time",
    }.items():
        with browser.new_context(timezone_id=zone) as context:
            page = context.new_page()
            page.goto(link)
            expect(page.locator("[data-deadline]")).to_have_text([words, words])


def test_hand_in_asks_before_it_replaces_an_upload(club, serve, browser):
    course(club, analysis=False)
    site = serve()
    link = site.links()["s4101"]
    site.upload(link, bot())
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(link)
        notice = page.locator("#what-plays")
        expect(notice).to_contain_text("Version 1 plays (MyBot in bot.py), and not this draft")
        page.once("dialog", lambda dialog: dialog.dismiss())
        button(page, "Hand in").click()
        button(page, "Try it").click()
        expect(page.locator("#trial")).to_contain_text("Your draft wins")
        assert query(club, "SELECT count(*) FROM uploads") == [(1,)]

        page.once("dialog", lambda dialog: dialog.accept())
        button(page, "Hand in").click()
        expect(notice).to_have_text("This draft is the code that plays.")


def test_every_game_of_an_edition_can_be_reached(club, serve, phone):
    file = club.tournament(bots=["Timid", "Chaser", "Grandma"], analysis=True)
    club.cli("run", file, "--edition", "week-1")
    site = serve()
    phone.set_viewport_size({"width": 375, "height": 667})
    phone.goto(f"{site.url}/runs/1/matches")
    assert phone.get_by_role("link", name="20 games").count() == 3
    phone.get_by_role("link", name="20 games").last.tap()
    phone.wait_for_url("**/games/1.3.1")
    expect(button(phone, "Last throw")).to_be_in_viewport(ratio=1)
    phone.get_by_role("link", name=re.compile("Next")).tap()
    phone.wait_for_url("**/games/1.3.2")
    phone.add_style_tag(content="html { font-size: 200% }")
    expect(phone.locator("nav.site").get_by_role("link", name="Rules")).to_be_in_viewport(ratio=1)

    phone.goto(f"{site.url}/runs/1#game=1.1.9999")
    expect(phone.get_by_role("alert")).to_contain_text("There is no such game")
    phone.goto((club.root / "results/cup-week-1.html").as_uri() + "#game=1.1.9999")
    expect(phone.locator("#lacking")).to_contain_text("1.1.9999")
    seen = set()
    for highlight in phone.locator("#games button[data-game]").all():
        highlight.tap()
        seen.add(re.search(r"game=([\d.]+)", phone.url)[1])
        assert f"game={highlight.get_attribute('data-game').split('/')[0]}" in phone.url
    assert len(seen) > 1
