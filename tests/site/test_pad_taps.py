"""The score pad's taps in a real browser, behind a connection that cannot be trusted."""

import random
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from arena.game.entries import Corrected, Points
from arena.store.store import Store
from tests.site.flaky import ALL_FATES, Fate, FlakyProxy

pytestmark = pytest.mark.slow

NAMES = ["Ann", "Bo", "Cy"]
JOINED_WITH = 1000
DOUBLE_TAP = """(selector) => new Promise((resolve) => {
    const tap = () => document.querySelector(selector).click();
    tap();
    setTimeout(() => resolve(tap()), 150);
})"""


@pytest.fixture
def table(club, serve, phone):
    """A pad on which three have entered is open on the phone, behind a proxy that is calm."""
    club.tournament(rules="danish")
    site = serve()
    with FlakyProxy(site.port, seed=1, delays=(0.02, 0.25)) as proxy:
        phone.goto(f"{proxy.url}/advise")
        phone.get_by_label("We are in the middle of a game").check()
        for at, name in enumerate(NAMES, 1):
            phone.get_by_label(f"Score of player {at}").fill(str(JOINED_WITH))
            phone.get_by_label(f"Player {at}", exact=True).fill(name)
        phone.get_by_role("button", name="Start the game").tap()
        phone.wait_for_url("**/advise/*")
        yield Table(club, site, proxy, phone.url[-32:])


class Table:
    def __init__(self, club, site, proxy, token):
        self.club, self.site, self.proxy, self.token = club, site, proxy, token

    def entries(self):
        with Store(self.club.root / "results/arena.db") as store:
            return store.browser_games.find(self.token).entries[1:]

    def has(self, page, *turns):
        """Waits until nothing is on its way, and checks that just these turns are written."""
        page.wait_for_function("() => !Object.keys(localStorage).some((key) => / tap /.test(key))")
        self.proxy.calm()
        assert self.entries() == [Points(points) for points in turns]

    def write_from_another_phone(self, step, points):
        form = urlencode({"step": step, "action": "write", "points": points}).encode()
        assert self.site.ask(f"/advise/{self.token}", form)[0] == 200


def tap(page, *keys):
    """Each key is digits, or the value of a button."""
    for key in keys:
        selector = f"[data-key='{key}']" if key.isdigit() else f"[value={key}]"
        page.locator(f"{selector} >> visible=true").tap()


def expect_gains(page, *gains):
    expect(page.locator(".players b")).to_have_text([f"{JOINED_WITH + n:,}" for n in gains])


def test_no_tap_is_lost_or_doubled_whatever_the_connection_does(table, phone):
    rng, turns = random.Random(37), []
    errors, other = [], phone.context.new_page()
    other.on("pageerror", errors.append)
    other.goto(phone.url)
    tabs = [phone, other]
    table.proxy.plan(*ALL_FATES)
    table.proxy.fates = ALL_FATES

    def disturb(typed):
        event = rng.choice(["reload", "other tab", "chances", *[None] * 5])
        if event == "reload":
            tabs[0].reload()
        elif event == "other tab":
            tabs.reverse()
            expect(tabs[0].locator(".to-move span")).to_have_text(NAMES[len(turns) % 3])
        elif event == "chances":
            tap(tabs[0], "chances")
        expect(tabs[0].locator("[name=points]")).to_have_value(typed)

    for number in range(30):
        if number == 12:
            table.site.stop(kill=True)  # The next two turns are tapped while it is down.
        if number == 14:
            table.site.start()
        is_up = number not in (12, 13)
        points, typed = rng.choice([0, 0, 50, 350, 600, 1050, 1500]), ""
        digit_keys = re.findall("[05]0|.", str(points)) if points else []
        for key in digit_keys:
            tap(tabs[0], key)
            typed += key
            if is_up:
                disturb(typed)
        tap(tabs[0], "write" if points else "bust")
        turns.append(points)
        if is_up:
            disturb("")
        if is_up and rng.random() < 0.2:
            last = f"{points:,}" if points else "bust"
            undo = f"Undo {NAMES[(len(turns) - 1) % 3]}’s {last}"
            tabs[0].get_by_role("button", name=undo, exact=True).tap()
            turns.pop()

    table.has(tabs[0], *turns)
    for tab in tabs:
        expect_gains(tab, *(sum(turns[seat::3]) for seat in range(3)))
    assert set(table.proxy.met) == set(ALL_FATES) and errors == []


def test_taps_that_come_before_the_answer_count_and_outlast_the_tab(table, phone):
    table.proxy.plan(Fate.HANG)
    tap(phone, "bust", "1", "5", "00")
    expect(phone.locator("[name=points]")).to_have_value("1500")
    expect(phone.locator(".to-move span")).to_have_text("Bo")
    tap(phone, "write", "3")
    expect(phone.locator(".sending")).to_contain_text("To be written: Bust · 1,500")
    assert table.entries() == []
    address = phone.url
    phone.goto("about:blank")
    again = phone.context.new_page()
    again.goto(address)
    table.has(again, 0, 1500)
    expect(again.locator("[name=points]")).to_have_value("3")


def test_two_quick_busts_both_count_but_a_double_tap_undoes_or_corrects_once(table, phone):
    tap(phone, "1", "00", "write", "2", "00", "write")
    expected = [100, 200]
    for fate in (Fate.PASS, Fate.DELAY_ANSWER):
        expected.append(0)
        for value, turns in (("bust", [*expected, 0]), ("undo", expected)):
            phone.locator(f"[value={value}] >> visible=true").tap(trial=True)
            table.proxy.plan(fate)
            phone.evaluate(DOUBLE_TAP, f"[value={value}]")
            table.has(phone, *turns)

    phone.locator("[name=turn][value='0']").tap()
    expect(phone.locator(".phase")).to_contain_text("Correcting Ann’s turn")
    phone.evaluate(DOUBLE_TAP, "[value=bust]")
    expect_gains(phone, 0, 200, 0)
    expect(phone.locator(".to-move span")).to_have_text("Bo")
    assert table.entries()[len(expected) :] == [Corrected(0, 0)]


def test_names_and_scores_that_are_not_saved_yet_survive_a_reload(table, phone):
    tap(phone, "scores")
    phone.get_by_label("Player 2", exact=True).fill("Bodil")
    phone.get_by_label("Score of player 3").fill("1275")
    phone.get_by_label("Player 3 is to throw").check()
    phone.reload()
    tap(phone, "set")
    expect(phone.locator(".problem")).to_contain_text("1275 cannot be right")
    phone.reload()
    phone.get_by_label("Score of player 3").fill("1250")
    tap(phone, "set")
    expect_gains(phone, 0, 0, 250)
    expect(phone.locator(".to-move span")).to_have_text("Cy")

    tap(phone, "scores")
    phone.get_by_label("Player 1", exact=True).fill("Dropped")
    tap(phone, "cancel")
    phone.reload()
    tap(phone, "scores")
    expect(phone.get_by_label("Player 1", exact=True)).to_have_value("Ann")
    expect(phone.get_by_label("Player 2", exact=True)).to_have_value("Bodil")

    phone.goto(f"{table.proxy.url}/advise?after=")
    phone.get_by_label("Player 1", exact=True).fill("Dorte")
    phone.reload()
    expect(phone.get_by_label("Player 1", exact=True)).to_have_value("Dorte")


def test_turns_wait_behind_a_question_and_go_to_the_right_players(table, phone):
    table.proxy.plan(Fate.HANG)
    tap(phone, "3", "5", "00", "write", "2", "00", "write", "4")
    table.proxy.calm()
    phone.get_by_role("button", name="No, change it").tap()
    expect(phone.locator("[name=points]")).to_have_value("3500")
    phone.locator("[data-part=points] [data-erase]").tap()
    tap(phone, "write")
    table.has(phone, 350, 200)
    tap(phone, "00", "0", "write")
    phone.reload()
    phone.get_by_role("button", name="Yes, write it").tap()
    table.has(phone, 350, 200, 4000)


def test_a_turn_that_crosses_another_phones_or_fails_stays_in_sight(table, phone):
    table.write_from_another_phone(0, 100)
    tap(phone, "2", "00", "write")
    expect(phone.locator(".unwritten")).to_contain_text("Not written: 200")
    phone.get_by_role("button", name="Write it for Bo").tap()
    table.has(phone, 100, 200)
    table.write_from_another_phone(2, 300)
    phone.get_by_role("button", name="Undo Bo’s 200").tap()
    expect(phone.locator("[data-answer=anyway]")).to_be_hidden()
    phone.get_by_role("button", name="Drop it").tap()
    table.has(phone, 100, 200, 300)

    failure = '<main><p class="problem">Something went wrong.</p></main>'
    phone.route("**/advise/*", lambda route: route.fulfill(status=500, body=failure), times=1)
    tap(phone, "2", "00", "write")
    expect(phone.locator(".unwritten p")).to_have_text("Something went wrong. Not written: 200")
    phone.get_by_role("button", name="Try again").tap()
    table.has(phone, 100, 200, 300, 200)


def test_half_tapped_dice_and_a_half_typed_correction_survive(table, phone):
    tap(phone, "3", "00", "write", "2")
    phone.locator("[name=turn][value='0']").tap()
    tap(phone, "4")
    phone.reload()
    expect(phone.locator(".phase")).to_contain_text("Correcting Ann’s turn")
    expect(phone.locator("[name=points]")).to_have_value("4")
    phone.get_by_role("button", name="A bust is missing before this turn").tap()
    expect_gains(phone, 0, 300, 0)
    expect(phone.locator("[name=points]")).to_have_value("2")

    phone.get_by_role("button", name="Dice", exact=True).tap()
    for face in "115":
        phone.locator(f"button[data-face='{face}']").tap()
    phone.reload()
    tap(phone, "chances")
    expect(phone.locator(".with-chances .slots .die")).to_have_count(3)
    for face in "234":
        phone.locator(f"button[data-face='{face}']").tap()
    phone.locator("input[data-face='5']").tap()
    phone.reload()
    phone.get_by_role("button", name="Bank 200").tap()
    expect_gains(phone, 0, 300, 200)
