"""Every text for players has its translation."""

import ast
import re
from html.parser import HTMLParser
from pathlib import Path

import polib
import pytest
from playwright.sync_api import expect

import arena
from arena import Rules, language
from arena.report import menu
from arena.site.board import Board, new_game
from arena.site.rivals import descriptions
from arena.store.store import Store
from tests.club import SHORT
from tests.site.live import followed

SOURCE = Path(arena.__file__).parent
DANISH = {"Accept-Language": "da-DK,en;q=0.8"}


def marked_texts():
    found = []
    for path in sorted(SOURCE.rglob("*")):
        if path.suffix in (".html", ".js"):
            found += re.findall(r'\b_\("(.*?)"', path.read_text())
        elif path.suffix == ".py":
            calls = (n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.Call))
            texts = (call.args[0] for call in calls if getattr(call.func, "id", "") == "_")
            found += [text.value for text in texts if isinstance(text, ast.Constant)]
    return list(dict.fromkeys([*found, *descriptions(), *descriptions().values()]))


def test_the_catalogue_has_just_the_marked_texts():
    entries = {e.msgid: e.msgstr for e in polib.pofile(str(SOURCE / "locale/da.po"))}
    assert set(entries) == set(marked_texts()) == set(language.catalogue("da"))
    for text, danish in entries.items():
        assert set(re.findall(r"{\w*}", text)) == set(re.findall(r"{\w*}", danish)), text


class Words(HTMLParser):
    """All that a person could see or hear of a page, but for parts that stay hidden here."""

    def __init__(self, page):
        super().__init__()
        self.found = set()
        self.feed(re.sub(r"(?s)<(script|style).*?</\1>", "", page))

    def handle_starttag(self, tag, attrs):
        for name, value in attrs:
            if name in ("aria-label", "title", "placeholder"):
                self.handle_data(value)

    def handle_data(self, data):
        self.found |= set(re.findall(r"[^\W\d_]+", data))


WITH_OFFERS = [
    *({"action": "take"}, {"action": "write", "points": 600}, {"action": "offer"}),
    *({"action": "chances"}, {"action": "take", "taken": 3}, {"action": "write", "points": 50}),
    *({"action": "throw", "dice": "124"}, {"action": "bank", "keep": 0}, {"action": "offer"}),
    *({"action": "write", "turn": 0, "points": 650}, {"action": "decline"}),
    *({"action": "write", "points": 2500}, {"action": "bust"}),
]


@pytest.mark.slow
@pytest.mark.parametrize("take_over", [False, True])
def test_no_page_for_players_has_a_text_that_is_not_marked(club, client, monkeypatch, take_over):
    rules = SHORT | {"bust_penalty": 500, "no_score": 500, "combinations": {"aaabb": 1500}}
    rules["take_over"] = take_over
    club.tournament(name="§", rules=rules)
    blanked = {text: " ".join(["¤", *re.findall(r"{\w+}", text)]) for text in marked_texts()}
    monkeypatch.setattr(language, "catalogue", lambda _: blanked)
    monkeypatch.setattr(menu, "_menu_in", menu._menu_in.__wrapped__)  # Without its cache.
    web, words = client(), set()

    def seen(address, **form):
        method = web.post if form else web.get
        answer = followed(web, method(address, data=form, headers=DANISH), headers=DANISH)
        words.update(Words(answer.text).found)
        return answer

    game = seen("/play", people="1\n2", bot="Timid").request.path
    with Store(club.root / "results/arena.db") as store:
        while not (board := Board(store.browser_games.find(game[6:]))).is_over:
            if board.offer:
                for action in ("hint", "throw", "take" if board.step % 2 else "decline"):
                    seen(game, step=board.step, action=action)
                continue
            view = board.to_move[1]
            kept = [at for at, f in enumerate(view.dice) if view.keeps and f in view.keeps[0].dice]
            for action in ("hint", "bank") if board.must_choose else ("bank", "throw"):
                seen(game, step=board.step, action=action, keep=kept)
    pad, step = seen("/advise", name=["1", "2"]).request.path, 0
    usual_forms = [
        *({"action": "throw", "dice": "115234"}, {"action": "advise"}, {"action": "bank"}),
        *({"action": "continue", "keep": 0}, {"action": "throw", "dice": "22346"}),
        *({"action": "write", "points": n} for n in (75, "", 12_000)),
        *({"left": 3, "points": n} for n in (350, 50)),
        *({"action": each} for each in ("chances", "scores", "set", "bust", "bust", "bust")),
        *({"action": "forgotten", "turn": 1}, {"action": "undo"}),
        *({"turn": 0}, {"action": "write", "points": 2500}, {"action": "bust"}),
    ]
    for form in WITH_OFFERS if take_over else usual_forms:
        page = seen(pad, step=step, **form).text
        step = re.search(r'name="step" value="(\d+)"', page)[1]
    assert 'id="curve"' in page
    seen(pad, step=0, action="bust")
    seen("/advise", name="1")
    for address in ("/play", "/play/0", "/advise?after=", "/rules", "/rules/sheet"):
        seen(address)
    seen(f"/rules?game={pad[8:]}")
    assert words == {"English", "Farkle", "Zilch", "UTC"}


def test_the_language_follows_the_browser_until_one_is_chosen(club, client):
    club.tournament(rules={"target": 2000})
    web = client()
    page = web.get("/rules", headers=DANISH).text
    assert all(each in page for each in ('lang="da"', "Tre ens", "1.500", "En sprogmodel"))
    assert "alle seks terninger giver point" in page
    assert "Tre ens" not in web.get("/rules", headers={"Accept-Language": "en-GB,da;q=0.5"}).text
    assert (
        "Blokken" in web.get("/advise?lang=da").text and "nulkast" in web.get("/rules/sheet").text
    )
    assert "1,500" in web.get("/rules?lang=en", headers=DANISH).text
    assert web.get("/rules?lang=xx").status_code == 400

    club.cli("rules", "tournaments/cup.yaml", "--html", "--lang", "da")
    assert "til 2.000 point" in (club.root / "results/rules.html").read_text()
    assert "needs --html" in club.cli("rules", "--lang", "da", status=2).stderr
    assert "Three alike" in club.cli("rules").stdout


def menu_of(page):
    return re.findall(r">(\w[\w ]*)</a>", re.search(r'(?s)<nav class="site".*?</nav>', page)[0])


def test_every_page_has_the_menu_in_the_visitors_language_and_a_switch(club, client):
    club.run(bots=["Timid", "Chaser"])
    web = client()
    english_inside = ["/", "/season", "/runs/1", "/runs/1/matches", "/games/1.1.1", "/bots/x"]
    for address in [*english_inside, "/play", "/advise", "/rules", "/rules/sheet", "/nowhere"]:
        english, danish = web.get(address).text, web.get(address, headers=DANISH).text
        assert menu_of(english) == ["Ladder", "Season", "Play", "Score pad", "Rules", "Dansk"]
        assert menu_of(danish) == ["Rangliste", "Sæson", "Spil", "Blokken", "Regler", "English"]
        assert ("Denne side er på engelsk" in danish.partition("<body")[2]) == (
            address in english_inside
        )
    assert "secret" not in client().get("/?game=secret&lang=da").text.partition("<main")[0]
    web.get("/?lang=da")
    assert "Start spillet" in web.get("/play").text


def test_refusals_are_in_danish(club, client):
    club.tournament()
    web = client()
    for answer, words in [
        (web.get("/play/a/b", headers=DANISH), "Siden findes ikke"),
        (web.get("/advise/a", headers=DANISH), "Spillet findes ikke"),
        (web.post("/rules", headers=DANISH), "Adressen kan ikke bruges"),
        (web.get("/?lang=xx", headers=DANISH), "Sprogene er"),
        (web.get("/play", headers=DANISH | {"Host": "other.example"}), "svarer ikke på det navn"),
    ]:
        assert answer.status_code >= 400 and words in answer.text.rpartition("<main")[2]
    missing = web.get("/nowhere", headers=DANISH).text.rpartition("<main")[2]
    assert re.findall(r'href="./(\w+)">(\w+)<', missing) == [
        ("play", "Spil"),
        ("advise", "Blokken"),
        ("rules", "Regler"),
    ]


@pytest.mark.parametrize("you", ["Du", "Dig"])
def test_you_and_the_bots_are_named_in_the_visitors_language(club, client, you):
    club.tournament()
    web = client()
    form = {"people": f"{you}\nBedstemor", "bot": ["Grandma", "Timid"]}
    game = web.post("/play", data=form, headers=DANISH).location
    danish, english = web.get(game, headers=DANISH).text, web.get(game).text
    names = r"<span>([^<]*)</span><b>"
    assert re.findall(names, danish) == ["Du", "Bedstemor", "Bedstemor (2)", "Bangebuksen"]
    assert re.findall(names, english) == ["You", "Bedstemor", "Grandma", "Timid"]
    assert ">Du slår<" in danish and ">You throw<" in english


CUT_OFF = """() => [...document.querySelectorAll("body, body *")]
    .filter((each) => each.clientWidth && !each.matches("input, select, textarea, svg *"))
    .filter((each) => each.scrollWidth > each.clientWidth + 1 && !each.matches(".head, .notices"))
    .map((each) => each.outerHTML.slice(0, 80))"""
BROKEN_WORDS = """(names) => names.flatMap((name) => {
    const words = [...name.textContent.matchAll(/[^ -]+/g)].filter((word) => {
        const letters = document.createRange();
        letters.setStart(name.firstChild, word.index);
        letters.setEnd(name.firstChild, word.index + word[0].length);
        return letters.getClientRects().length > 1;
    });
    return words.map((word) => word[0]);
})"""
FAMILY = ["Mormor", "Mette", "Bedstemor Åse", "Søren-Christian", "Christoffer", "Ida", "Far", "Bo"]


def is_above(page, upper, lower):
    box = page.locator(upper).bounding_box()
    return box["y"] + box["height"] <= page.locator(lower).bounding_box()["y"] + 1


@pytest.mark.slow
def test_up_to_eight_players_fit_the_pad_on_the_narrowest_phone(club, serve, phone):
    club.tournament(rules="danish")
    url = serve().url
    phone.set_viewport_size({"width": 320, "height": 568})
    for players in (4, 8):
        phone.goto(f"{url}/advise?after=&lang=da")
        for at, name in enumerate(FAMILY[:players], 1):
            phone.get_by_label(f"Spiller {at}", exact=True).fill(name)
        phone.get_by_role("button", name="Start spillet").tap()
        expect(phone.locator("[value=write]")).to_be_in_viewport(ratio=1)
        for points in [2500] * players + [3500]:
            phone.locator("[name=points]").fill(str(points))
            phone.locator("[value=write]").tap()
        expect(phone.locator(".question")).to_be_visible()
        assert is_above(phone, ".players", ".question")
        assert phone.evaluate(CUT_OFF) == []
        names = phone.locator(".players span, .paper thead th, .paper .player")
        assert names.evaluate_all(BROKEN_WORDS) == []
        keys = phone.locator("[data-key='1']")
        place_of_keys = keys.bounding_box()
        phone.locator("[data-answer=no]:not(.waits)").tap()
        assert keys.bounding_box() == pytest.approx(place_of_keys, abs=1)


@pytest.mark.slow
def test_nothing_is_cut_off_on_the_narrowest_phone(club, serve, phone):
    club.tournament(rules="danish")
    url = serve().url
    phone.set_viewport_size({"width": 320, "height": 568})
    for address in ("/rules?lang=da", "/rules/sheet", "/play", "/advise"):
        phone.goto(url + address)
        phone.evaluate("document.querySelector('details')?.toggleAttribute('open')")
        assert phone.evaluate(CUT_OFF) == [], address

    phone.get_by_label("Vi er midt i et spil").check()
    for at, name in enumerate(["Anne-Marie", "Bedstefar", "Søren", "Christoffer"], 1):
        phone.get_by_label(f"Spiller {at}", exact=True).fill(name)
        phone.get_by_label(f"Point for spiller {at}").fill("9950")
    phone.get_by_role("button", name="Start spillet").tap()
    phone.locator("[name=points]").fill("375")
    phone.locator("[value=write]").tap()
    expect(phone.locator(".problem")).to_contain_text("375 kan ikke passe")
    expect(phone.locator(".problem")).to_be_in_viewport(ratio=1)
    for points in (1000, 2000, 1500, 500):
        phone.locator("[name=points]").fill(str(points))
        phone.locator("[value=write]").tap()
    expect(phone.locator("#result")).to_contain_text("Bedstefar vandt")
    assert phone.evaluate(CUT_OFF) == []

    game = new_game(Rules(), ["You"], ["Timid", "Random"])
    game.key = bytes(16)
    board = Board(game)
    while not board.is_over:
        if board.must_choose:
            view = board.to_move[1]
            board.play(int(view.can_bank(view.keeps[0])))
        else:
            board.throw()
    with Store(club.root / "results/arena.db") as store:
        phone.goto(f"{url}/play/{store.browser_games.add(board.stored)}")
    expect(phone.locator(".status")).to_have_text(re.compile("^Du (skrev|fik|stoppede) "))
    log = phone.locator(".turns").inner_text()
    assert "Din tur i runde" in log and not re.search("slå |skriv ", log)
    phone.locator(".again").evaluate("(replay) => replay.scrollIntoView()")
    expect(phone.locator("#said")).to_have_text(re.compile("^Du (lagde|fik) "))
    assert is_above(phone, "#said", ".controls")
    phone.get_by_role("button", name="Sidste slag").tap()
    expect(phone.get_by_role("button", name="Afspil", exact=True)).to_be_visible()
    assert phone.evaluate(CUT_OFF) == []
