"""Every text for players has its translation."""

import ast
import re
from html.parser import HTMLParser
from pathlib import Path

import polib
import pytest

import arena
from arena import language
from arena.site.board import Board
from arena.site.play import descriptions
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
    return list(dict.fromkeys([*found, *descriptions().values()]))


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


@pytest.mark.slow
def test_no_page_for_players_has_a_text_that_is_not_marked(club, client, monkeypatch):
    rules = SHORT | {"bust_penalty": 500, "no_score": 500, "combinations": {"aaabb": 1500}}
    club.tournament(name="§", rules=rules)
    blanked = {text: " ".join(["¤", *re.findall(r"{\w+}", text)]) for text in marked_texts()}
    monkeypatch.setattr(language, "catalogue", lambda _: blanked)
    web, words = client(), set()

    def seen(address, **form):
        method = web.post if form else web.get
        answer = followed(web, method(address, data=form, headers=DANISH), headers=DANISH)
        words.update(Words(answer.text).found)
        return answer

    game = seen("/play", people="1\n2", bot="Timid").request.path
    with Store(club.root / "results/arena.db") as store:
        while not (board := Board(store.browser_games.find(game[6:]))).is_over:
            view = board.to_move[1]
            kept = [at for at, f in enumerate(view.dice) if view.keeps and f in view.keeps[0].dice]
            for action in ("hint", "bank") if board.must_choose else ("bank", "throw"):
                seen(game, step=board.step, action=action, keep=kept)
    pad, step = seen("/advise", name=["1", "2"]).request.path, 0
    for form in [
        *({"action": "throw", "dice": "115234"}, {"action": "advise"}, {"action": "bank"}),
        *({"action": "continue", "keep": 0}, {"action": "throw", "dice": "22346"}),
        *({"action": "write", "points": n} for n in (75, "", 12_000)),
        *({"left": 3, "points": n} for n in (350, 50)),
        *({"action": each} for each in ("chances", "scores", "set", "bust", "bust", "bust")),
        *({"turn": 0}, {"action": "write", "points": 2500}, {"action": "bust"}),
    ]:
        page = seen(pad, step=step, **form).text
        step = re.search(r'name="step" value="(\d+)"', page)[1]
    assert 'id="curve"' in page
    seen(pad, step=0, action="bust")
    seen("/advise", name="1")
    for address in ("/play", "/play/0", "/advise?after=", "/rules", "/rules/sheet"):
        seen(address)
    seen(f"/rules?game={pad[8:]}")
    assert words == {
        "English",
        "Dansk",
        "Farkle",
        "Simple",
        "Kingdom",
        "come",
        "Zilch",
        *descriptions(),
    }


def test_the_language_follows_the_browser_until_one_is_chosen(club, client):
    club.tournament(rules={"target": 2000})
    web = client()
    page = web.get("/rules", headers=DANISH).text
    assert all(each in page for each in ('lang="da"', "Tre ens", "1.500", "En sprogmodel"))
    assert "Tre ens" not in web.get("/rules", headers={"Accept-Language": "en-GB,da;q=0.5"}).text
    assert 'lang="en"' in web.get("/", headers=DANISH).text
    assert (
        "Blokken" in web.get("/advise?lang=da").text and "nulkast" in web.get("/rules/sheet").text
    )
    assert "1,500" in web.get("/rules?lang=en", headers=DANISH).text
    assert web.get("/rules?lang=xx").status_code == 400

    club.cli("rules", "tournaments/cup.yaml", "--html", "--lang", "da")
    assert "til 2.000 point" in (club.root / "results/rules.html").read_text()
    assert "needs --html" in club.cli("rules", "--lang", "da", status=2).stderr
    assert "Three alike" in club.cli("rules").stdout
