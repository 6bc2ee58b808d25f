"""The games that a page holds, and the links to them."""

import json
import re
from itertools import combinations

import pytest

from arena.course.opening import history_of_run
from arena.course.pages import run_page
from arena.report import page_games
from arena.store.store import Store
from tests.contest.course import roster

pytestmark = pytest.mark.slow


def games_in(text):
    return json.loads(re.search(r'id="games-data">(.*?)</script>', text)[1])


def sweep(size):
    return {"bot": "Threshold", "sweep": {"points": list(range(200, 200 + size))}}


def players(page):
    return set(page.locator(".players span").all_text_contents())


@pytest.mark.parametrize(("size", "seats"), [(16, 2), (7, 4)])
def test_a_small_field_has_a_game_for_every_pairing(club, size, seats):
    results = club.run(bots=sweep(size), players=seats, games=seats)
    games = games_in(results.report.read_text())
    met = {frozenset(pair) for game in games for pair in combinations(game["bots"], 2)}
    assert len(met) == size * (size - 1) // 2


def test_500_entrants_each_have_a_game_within_the_size_limit(club):
    keys = {"format": "swiss", "rounds": 1, "games": 2, "rules": None}
    page = club.run(bots=sweep(500), **keys).report
    assert len({bot for game in games_in(page.read_text()) for bot in game["bots"]}) == 500
    assert page.stat().st_size < 5_000_000


def test_cells_mistakes_and_faults_open_their_games(club, visit):
    club.bot("Buggy", "assert view.round < 4")
    results = club.run(bots=["Buggy", "Random", "Grandma"], analysis=True)
    page, names = visit(results.report), [row.bot for row in results.standings]
    for cell, pair in ((1, names[:2]), (5, names[1:]), (6, names[::2])):
        page.locator(".heat tbody td").nth(cell).locator("a").click()
        page.wait_for_function("() => document.activeElement.id === 'viewer'")
        assert players(page) == set(pair)
        assert 0 <= page.locator(".stage").bounding_box()["y"] < 200

    card = page.locator(f"#bot-{names.index('Random') + 1}")
    card.get_by_text("Costliest mistakes").click()
    assert card.locator("details li").count() == 3
    for mistake in card.locator("details li").all():
        stake, played = re.search(
            r"(\S+ at stake).* chose to (.*?)\. ", mistake.inner_text()
        ).groups()
        mistake.locator("a").click()
        page.wait_for_function("() => document.activeElement.id === 'viewer'")
        assert page.locator("#said").inner_text().startswith(f"Random: {played}")
        assert f"with {stake}" in page.locator("#better").inner_text()

    for link in (".trouble a", ".standings .faults a"):  # The same address, twice.
        page.locator(link).click()
        page.locator("#better .fault").wait_for()
        assert "AssertionError" in page.locator("#better").inner_text()
        page.keyboard.press("Home")
    page.reload()
    assert "AssertionError" in page.locator("#better").inner_text()

    card.get_by_text("Results by opponent").click()
    for row in card.locator(".opponents tbody tr").all():
        other, games, won, _ = row.locator("th, td").all_inner_texts()
        (match,) = [m for m in results.matches if set(m.bots) == {"Random", other}]
        assert (games, won) == ("20", f"{match.win_rates[match.bots.index('Random')]:.1%}")
    assert card.locator(".opponents a").count() == 2

    page.locator("#pick-bot").select_option("Grandma")
    page.locator("#pick-game").select_option(index=page.locator("#pick-game option").count() - 1)
    assert players(page) == {"Grandma", "Random"}


def test_games_that_do_not_fit_link_to_their_own_address(club, monkeypatch):
    club.run(bots=["Timid", "Random", "Grandma"], analysis=True)
    monkeypatch.setattr(page_games, "room_for_games", lambda entrants: 1)
    with Store(club.root / "results/arena.db") as store:
        history, run = history_of_run(store, store.run()), store.run()
        alone, served = (run_page(history, run, None, site=at) for at in ("", "/"))
    (game,) = games_in(alone)
    assert set(re.findall(r'href="#game=([\d.]+)', alone)) == {game["game"]}
    assert "<code>arena replay" in alone and "/games/" not in alone
    assert "<code>arena replay" not in served and "1/matches" in served
    assert len(re.findall(r'<td class="h\d"><a href="(?:/games/|#game=)1\.', served)) == 6
    assert not re.search(r"<small>Game \d", served) and re.search(r"<small>Game \d", alone)


def test_only_its_owner_learns_why_a_bot_crashed(club, visit):
    for id_ in ("id1", "id2"):
        club.bot("Mine", f"assert view.round < 3, 'secret of {id_}'", file=f"{id_}.py")
    file = roster(club, "id1,Ann", "id2,Bob", analysis=True)
    club.cli("run", file)
    club.cli("feedback", file, "--to", "private")
    public = club.root / "results/cup.html"
    assert not re.search(r"secret|AssertionError|\bid[12]\b", public.read_text())
    page = visit(public)
    page.get_by_role("button", name="Exception").first.click()
    assert page.locator("#better").inner_text().endswith("Cause: exception")

    private = club.root / "private/id1.html"
    games = games_in(private.read_text())
    causes = {(g["bots"][f["seat"]], f["cause"]) for g in games for f in g["forfeits"]}
    assert {cause for bot, cause in causes if bot == "Bob"} == {"exception"}
    assert "secret of id2" not in private.read_text()
    page = visit(private)
    page.locator("#faults a").click()
    page.locator("#better", has_text="secret of id1").wait_for()
    assert page.locator("#opponents a").count() == 1
