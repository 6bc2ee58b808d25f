"""Whatever is typed in the editor is kept, however the connection behaves."""

import random
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.club import eventually, query
from tests.contest.course import bot
from tests.site.flaky import ALL_FATES, Fate, FlakyProxy
from tests.site.live import course, fits

pytestmark = pytest.mark.slow


class Tab:
    """The private page in one tab. It notes every question, and answers yes."""

    def __init__(self, context, link, errors):
        self.page, self.questions = context.new_page(), []
        self.page.on("pageerror", errors.append)
        self.page.on("dialog", self._answer)
        self.page.goto(link)
        self.editor = self.page.get_by_label("Your draft")
        self.status = self.page.locator("#status")

    def _answer(self, dialog):
        self.questions.append(dialog.type)
        with suppress(Error):  # The page may have closed meanwhile.
            dialog.accept()

    def type(self, text):
        self.editor.press("Control+End")
        self.page.keyboard.insert_text(text)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def wait_until_saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved.")

    def stored(self):
        return self.page.evaluate("JSON.stringify(localStorage)")

    def within_reach(self):
        """Returns all the code that the page shows, or shows at one tap."""
        return self.page.evaluate(
            """[...document.querySelectorAll("textarea, #conflict:not([hidden]) pre, #earlier pre")]
            .map((each) => each.value ?? each.textContent).join()"""
        )


class Desk:
    """A site behind a proxy, and a browser in which one person opens tabs."""

    def __init__(self, club, site, proxy, context):
        self.club, self.site, self.proxy, self.context = club, site, proxy, context
        self.links = {person: proxy.address(link) for person, link in site.links().items()}
        self.errors = []

    def open(self, person="s4101"):
        return Tab(self.context, self.links[person], self.errors)

    def draft(self):
        return "".join(code for (code,) in query(self.club, "SELECT code FROM drafts"))

    def earlier_drafts(self):
        return [code for (code,) in query(self.club, "SELECT code FROM earlier_drafts")]

    def versions(self):
        return query(self.club, "SELECT count(*) FROM uploads")[0][0]

    def save_elsewhere(self, code):
        """Saves the draft as another device would, past the proxy."""
        revision = sum(each for (each,) in query(self.club, "SELECT revision FROM drafts"))
        form = f"code={code}&revision={revision}".encode()
        assert self.site.ask(f"{self.site.links()['s4101']}/draft", form)[0] == 200


@pytest.fixture
def desk(club, serve, browser):
    course(club, analysis=False, bots=["folder"])
    site = serve()
    viewport = {"width": 360, "height": 700}
    with FlakyProxy(site.port) as proxy, browser.new_context(viewport=viewport) as context:
        desk = Desk(club, site, proxy, context)
        yield desk
    assert desk.errors == []


def test_her_own_earlier_save_is_never_a_conflict(desk):
    tab = desk.open()
    desk.proxy.plan(Fate.DELAY_REQUEST)
    tab.editor.fill("one")
    tab.page.reload()
    tab.type(" two")
    tab.wait_until_saved()

    desk.proxy.plan(*[Fate.LOSE_ANSWER] * 100)
    tab.type(" three")
    expect(tab.status).to_contain_text("Not saved yet")
    tab.type(" four")
    desk.proxy.calm()
    tab.wait_until_saved()
    assert desk.draft() == "one two three four" and tab.questions == []

    # A save arrives unconfirmed as the tab closes, and she goes on at another device.
    desk.proxy.plan(*[Fate.LOSE_ANSWER] * 100)
    tab.type(" five")
    expect(tab.status).to_contain_text("Not saved yet")
    tab.page.close()
    desk.proxy.calm()
    desk.save_elsewhere("six")
    tab = desk.open()
    expect(tab.editor).to_have_value("six")
    tab.wait_until_saved()
    assert desk.earlier_drafts() == []


def test_the_browser_keeps_unsaved_text_for_her_alone_until_it_is_saved(desk):
    tab = desk.open()
    desk.proxy.plan(*[Fate.HANG] * 100)
    tab.editor.fill("unsaved")
    expect(tab.status).to_contain_text("This browser keeps your text")
    tab.page.get_by_role("heading", name="Your link").scroll_into_view_if_needed()
    expect(tab.status).to_be_in_viewport(ratio=1)
    tab.type(" and more")
    tab.page.reload()
    assert tab.questions == ["beforeunload"]
    tab.page.close()

    classmate = desk.open("s4102")
    assert "unsaved" not in classmate.within_reach()
    assert "unsaved and more" in classmate.stored()
    assert desk.links["s4101"].rpartition("/")[2] not in classmate.stored()

    tab = desk.open()
    expect(tab.editor).to_have_value("unsaved and more")
    desk.proxy.calm()
    tab.wait_until_saved()
    assert desk.draft() == "unsaved and more" and tab.stored() == "{}"


@pytest.mark.parametrize(
    ("choice", "chosen", "other"),
    [
        ("Keep the text typed here", "mine", "theirs"),
        ("Keep the text from elsewhere", "theirs", "mine"),
    ],
)
def test_in_a_conflict_she_chooses_and_the_other_text_is_kept(desk, choice, chosen, other):
    tab = desk.open()
    desk.proxy.plan(*[Fate.LOSE_REQUEST] * 100)
    tab.editor.fill("mine")
    desk.save_elsewhere("theirs")
    desk.proxy.calm()
    expect(tab.status).to_contain_text("Not saved: your draft was also changed")
    tab.page.reload()
    tab.button("Compare and choose").click()
    expect(tab.page.locator("#conflict pre")).to_have_text(["mine", "theirs"])
    assert fits(tab.page) and desk.draft() == "theirs"

    tab.button(choice).click()
    expect(tab.page.locator("#earlier-drafts pre")).to_have_text(other)
    tab.wait_until_saved()
    assert tab.editor.input_value() == desk.draft() == chosen

    tab.page.locator("#earlier-1 summary").click()
    tab.button("Open it in the editor").click()
    expect(tab.page.locator("#earlier-drafts pre")).to_have_text([chosen, other])
    tab.wait_until_saved()
    tab.page.locator("#earlier-1").get_by_text("Drop it for good").click()
    expect(tab.page.locator("#earlier-drafts pre")).to_have_text([chosen])
    assert desk.draft() == other


def test_what_two_closed_tabs_left_unsaved_both_comes_back(desk):
    tabs = {"first": desk.open(), "second": desk.open()}
    desk.proxy.plan(*[Fate.LOSE_REQUEST] * 100)
    for text, tab in tabs.items():
        tab.editor.fill(text)
    for tab in tabs.values():
        tab.page.close()
    tab = desk.open()
    assert "first" in tab.within_reach() and "second" in tab.within_reach()
    desk.proxy.calm()
    tab.wait_until_saved()
    assert {desk.draft(), *desk.earlier_drafts()} == {"first", "second"}
    tab.page.reload()
    expect(tab.page.get_by_text("Another tab left a different text")).to_be_in_viewport()
    tab.button("See Earlier drafts").click()
    expect(tab.page.locator("#earlier-drafts pre")).to_be_in_viewport()


def test_a_conflict_opens_at_its_first_difference(desk):
    tab = desk.open()
    desk.proxy.plan(*[Fate.LOSE_REQUEST] * 100)
    same = "same\n" * 60
    tab.editor.fill(f"{same}mine\n{same}")
    desk.save_elsewhere(f"{same}theirs")
    desk.proxy.calm()
    tab.button("Compare and choose").click()
    for box in tab.page.locator("#conflict pre").all():
        box.scroll_into_view_if_needed()
        expect(box.locator("mark").first).to_be_in_viewport()


def test_the_bar_says_that_a_version_was_not_accepted_and_leads_to_why(desk):
    tab = desk.open()
    tab.editor.fill("x = [1 2]")
    tab.button("Hand in").click()
    expect(tab.status.locator("b")).to_have_text("Version 1 was not accepted.")
    tab.page.reload()
    expect(tab.status).to_have_class("alarm")
    tab.button("See why").click()
    why = tab.page.locator("#version-1 > p").first
    expect(why).to_be_in_viewport()
    assert why.inner_text().endswith("Perhaps you forgot a comma?")

    tab.editor.fill(bot())
    tab.button("Hand in").click()
    expect(tab.status.locator("b")).to_have_text("Handed in as version 2.")
    expect(tab.status).to_have_class("")


def test_a_hand_in_says_that_it_has_not_arrived_until_it_has(desk):
    tab = desk.open()
    desk.proxy.plan(*[Fate.LOSE_REQUEST] * 100)
    tab.button("Hand in").dblclick()
    expect(tab.status).to_contain_text("Not handed in yet")
    tab.type("# typed after the click")
    tab.page.reload()
    expect(tab.status).to_contain_text("Not handed in yet")
    assert desk.versions() == 0
    desk.proxy.calm()
    expect(tab.status).to_contain_text("Handed in as version 1")
    expect(tab.page.locator("#version-1 summary")).to_contain_text("on the ladder")
    assert "typed after" not in (desk.club.root / "bots/s4101/my_bot.py").read_text()

    tab.button("Hand in").dblclick(delay=100)
    expect(tab.page.locator("#version-2 summary")).to_contain_text("on the ladder")
    assert desk.versions() == 2 and "typed after" in desk.draft()

    desk.proxy.plan(Fate.HANG)
    tab.button("Hand in").click()
    course(desk.club, analysis=False, bots=["folder"], deadline="2020-01-01")
    desk.proxy.calm()
    expect(tab.status).to_contain_text("Not handed in. Uploads closed at the deadline.")
    tab.type("# and on")
    tab.wait_until_saved()
    expect(tab.status).to_contain_text("Not handed in.")
    tab.page.reload()
    expect(tab.status).to_contain_text("Not handed in. Uploads closed at the deadline.")
    assert "and on" not in tab.stored()

    course(desk.club, analysis=False, bots=["folder"])
    expect(tab.button("Hand in")).to_be_enabled()
    desk.site.upload(desk.site.links()["s4101"], bot())
    expect(tab.status).not_to_contain_text("Not handed in")
    tab.page.reload()
    assert tab.stored() == "{}"


def test_a_text_that_is_too_long_is_kept_until_it_is_shortened(desk):
    tab = desk.open()
    tab.editor.fill("x" * 100_001)
    expect(tab.status).to_contain_text("at most 100,000 characters")
    tab.page.reload()
    tab.editor.press("Control+End")
    tab.editor.press("Backspace")
    tab.wait_until_saved()
    assert len(desk.draft()) == 100_000


def test_without_storage_the_page_asks_before_it_closes(desk):
    desk.context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    tab = desk.open()
    tab.editor.fill("saved")
    tab.wait_until_saved()
    desk.proxy.plan(*[Fate.LOSE_REQUEST] * 100)
    tab.type(" only here")
    expect(tab.status).to_contain_text("Keep this page open")
    tab.page.reload()
    assert tab.questions == ["beforeunload"]


@pytest.mark.parametrize("seed", [1, 2])
def test_no_typed_text_is_ever_out_of_reach(desk, seed):
    rng, typed = random.Random(seed), []
    desk.proxy.reseed(seed)
    tabs = [desk.open(), desk.open()]
    desk.proxy.fates = ALL_FATES

    def choose_if_asked(tab):
        """A conflict can end by itself at any moment, so this looks and taps in one step."""
        choice = rng.choice(["keep-mine", "take-theirs"])
        tab.page.evaluate(f"document.querySelector('#conflict:not([hidden]) #{choice}')?.click()")

    def out_of_reach():
        """What the server has is read last, since a page lets go only of what is confirmed."""
        shown = "".join(tab.within_reach() for tab in tabs)
        shown += desk.draft() + "".join(desk.earlier_drafts())
        return [word for word in typed if word not in shown]

    steps = ["type"] * 30 + ["reload"] * 6 + ["close"] * 3 + ["choose"] * 10 + ["restart"]
    rng.shuffle(steps)
    for number, step in enumerate(steps):
        at = rng.choice([0, 0, 1])
        if step == "type":
            typed.append(f"<{number}>")
            tabs[at].type(typed[-1])
        elif step == "reload":
            tabs[at].page.reload()
        elif step == "close":
            tabs[at].page.close()
            tabs[at] = desk.open()
        elif step == "choose":
            choose_if_asked(tabs[at])
        else:
            desk.site.stop(kill=True)
            typed.append("<while down>")
            tabs[at].type(typed[-1])
            desk.site.start()
        tabs[at].page.wait_for_timeout(rng.choice([0, 0, 100, 700, 1200]))
        assert out_of_reach() == [], (number, step)

    desk.proxy.calm()

    def have_settled():
        for tab in tabs:
            choose_if_asked(tab)
        texts = {tab.editor.input_value() for tab in tabs}
        return texts == {desk.draft()} and tabs[0].stored() == "{}"

    eventually(have_settled)
    on_the_server = desk.draft() + "".join(desk.earlier_drafts())
    assert [word for word in typed if word not in on_the_server] == []
    assert len(desk.proxy.met) >= 5
