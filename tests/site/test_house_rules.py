"""House rules that are chosen on the site, and solving them only when they are needed."""

import html
import json
import re
from dataclasses import replace

import psutil
import pytest
from filelock import FileLock
from playwright.sync_api import expect

from arena import Rules
from arena.site import solving
from arena.solver import cache
from arena.store.store import Store
from tests.club import SHORT, eventually
from tests.site.test_pad import Pad, advice_in

HOUSE = {
    "entry": 350,
    "min_bank": 300,
    "target": 4000,
    "straight": 2000,
    "three_pairs": 0,
    "more_of_a_kind": "flat",
    "take_over": True,
}
WAITING = "Working out your house rules"


@pytest.fixture
def house_folder(tmp_path, monkeypatch):
    """Give the folder where an empty cache keeps house rules. No solving outlasts the test."""
    monkeypatch.setenv("ARENA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(solving, "_SOLVER", solving._Solver())
    folder = tmp_path / "cache/house-rules"
    folder.mkdir(parents=True)
    yield folder
    eventually(lambda: not solvers())


def solvers():
    children = (each for each in psutil.Process().children() if each.status() != "zombie")
    return [each for each in children if "solving_process" in " ".join(each.cmdline())]


def rules_of(club, address):
    with Store(club.root / "results/arena.db") as store:
        return Rules(**store.browser_games.find(address[-32:]).rules)


def is_solved(web, address):
    return web.get(f"/rules/solved?game={address[-32:]}").json["solved"]


@pytest.mark.parametrize(
    ("page", "players"), [("/play", {"people": "A\nB"}), ("/advise", {"name": ["A", "B"]})]
)
def test_each_rule_can_be_chosen_and_is_offered_again(club, client, page, players):
    club.tournament()
    web = client()
    address = web.post(page, data=players | HOUSE).location
    assert rules_of(club, address) == Rules(**SHORT | HOUSE)
    selected = re.findall(r'value="(\w*)"[^>]* selected', web.get(f"{page}?after=").text)
    assert selected == ["", *map(str, HOUSE.values())]
    address = web.post(page, data=players | {"rules": "zilch", "target": 5000}).location
    assert rules_of(club, address) == Rules.preset("zilch", target=5000)
    refused = web.post(page, data=players | {"target": 20_000})
    assert refused.status_code == 400 and "Target: choose one of" in refused.text


def test_a_rule_that_would_change_nothing_is_refused(club, client):
    club.tournament(rules={"dice": 5, "target": 2000})
    refused = client().post("/play", data={"people": "A\nB", "three_pairs": 500})
    assert refused.status_code == 400 and "Three pairs: this cannot be changed" in refused.text


def test_keeping_scores_and_playing_solve_nothing(club, client, house_folder):
    club.tournament()
    web = client()
    pad = Pad(web, entry=350)
    pad.send("write", points=2000)
    assert "Winner: Ann" in pad.send("bust")
    game = web.post("/play", data={"people": "A", "bot": "MaxScore", "entry": 350}).location
    web.post(game, data={"step": 0, "action": "throw"})
    assert web.get(game).status_code == web.get(f"/rules?game={game[5:]}").status_code == 200
    assert not solvers() and not list(house_folder.parent.rglob("*.solution"))


@pytest.mark.slow
def test_one_set_is_solved_at_a_time_and_no_page_waits_for_it(club, client, house_folder):
    club.tournament()
    web = client()
    pad = Pad(web, entry=350)
    game = "/" + web.post("/play", data={"people": "A", "bot": "Optimal", "entry": 500}).location
    with FileLock(house_folder / "solving.lock"):  # The solving lasts for as long as this block.
        assert WAITING in pad.send(points=350, left=3)
        assert WAITING in web.get(game).text
        assert WAITING in web.get(f"/rules/sheet?game={game[6:]}").text
        assert len(solvers()) == 1
        pad.send("write", points=400)
        assert pad.scores() == ["400", "0"]
        assert "%" in Pad(client()).send("chances")
    eventually(lambda: is_solved(web, pad.address) and is_solved(web, game), 180)
    advice = advice_in(pad.send(points=350, left=3))
    assert "When to bank</h2>\n<p>Bank when" in web.get(f"/rules/sheet?game={game[6:]}").text

    while 'id="result"' not in (page := web.get(game).text):
        form = {"step": re.search(r'name="step" value="(\d+)"', page)[1], "action": "throw"}
        if keeps := re.search('data-keeps="(.*?)"', page):
            faces, keep = next(iter(json.loads(html.unescape(keeps[1])).items()))
            dice = re.findall(r'data-face="(\d)"', page)
            form["keep"] = [at for at, face in enumerate(dice) if face in faces]
            form["action"] = "bank" if keep["may_stop"] else "continue"
        assert web.post(game, data=form).status_code == 303
    assert "Luck and mistakes</h2>" in page and 'name="entry" value="500"' in page
    assert len(list(house_folder.glob("*.solution"))) == 2
    assert len(list(house_folder.parent.glob("*.solution"))) == 1

    words = "--turn", 350, "--dice-left", 3, "--opponent", 400, "--output", "json"
    said = club.cli("advise", *words, "--rules", json.dumps(SHORT | {"entry": 350})).stdout
    assert [chance for move, chance in advice] == [
        f"{each['win_probability']:.1%}" for each in json.loads(said)
    ]


@pytest.mark.slow
def test_only_a_few_are_kept_and_never_in_place_of_the_tournaments(house_folder, monkeypatch):
    own = Rules(target=500, entry=0, six_ones=0)
    others = [replace(own, straight=50 * n) for n in range(cache.MAX_HOUSE_SOLUTIONS + 2)]
    solution = cache.solve(own)
    for rules in others:
        cache.solve_house_rules(rules)
    kept = [rules for rules in others if cache.stored_solution(rules)]
    assert kept == others[-cache.MAX_HOUSE_SOLUTIONS :]
    monkeypatch.setattr(cache, "MAX_BYTES", 1)
    cache.solve_house_rules(others[0])
    assert cache.is_cached(own) and cache.solve(own) is solution


@pytest.mark.slow
def test_a_solution_that_cannot_be_kept_is_told(club, client, house_folder):
    club.tournament()
    house_folder.rmdir()
    house_folder.write_text("A file is in the folder's place.")
    pad = Pad(client(), entry=350)
    eventually(lambda: "could not work out these rules" in pad.send("chances"))


@pytest.mark.slow
def test_a_family_chooses_its_rules_and_the_chances_follow(club, house_folder, serve, phone):
    club.tournament()
    phone.goto(f"{serve().url}/advise")
    phone.get_by_label("Player 1", exact=True).fill("Ann")
    phone.get_by_label("Player 2", exact=True).fill("Bo")
    phone.locator("[name=rules]").select_option("simple")
    phone.get_by_text("House rules").tap()
    expect(phone.locator("[name=target]")).to_have_value("10000")
    phone.locator("[name=target]").select_option("2000")
    expect(phone.locator(".house-rules summary")).to_contain_text("Target: 2,000")
    phone.get_by_role("button", name="Start the game").tap()
    phone.get_by_role("button", name="Chances").tap()
    expect(phone.locator(".solving")).to_contain_text(WAITING)
    phone.locator("[data-key='5']").tap()
    expect(phone.locator(".players small").first).to_contain_text("%", timeout=180_000)
    expect(phone.locator("[name=points]")).to_have_value("5")
    assert rules_of(club, phone.url) == Rules.preset("simple", target=2000)
