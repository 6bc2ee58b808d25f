"""Pages on a screen 360 pixels wide."""

import pytest

pytestmark = pytest.mark.slow

SWEEP = {"bot": "Threshold", "sweep": {"points": list(range(300, 1300, 100))}}
TWINS = [{"bot": "Timid", "name": name} for name in "ABCDE"]

CUT_OFF = """(names) => names.filter((name) => {
  const text = document.createRange();
  text.selectNodeContents(name);
  const box = name.closest("th, div, button").getBoundingClientRect();
  return [...text.getClientRects()].some((line) => line.right > Math.min(box.right, 360) + 1);
}).map((name) => name.textContent)"""


def is_in_view(element):
    box = element.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= 360


def scroll_to_the_right(card):
    assert card.evaluate("(card) => { card.scrollLeft = 9999; return card.scrollLeft }") > 50


def test_the_entrants_of_a_sweep_can_be_told_apart(club, visit):
    page = visit(club.run(bots=SWEEP, games=2).report, width=360)
    for place in (".heat tbody th span", ".players span", ".choices span", ".pad thead th + th"):
        names = page.locator(place)
        assert all("(points=" in name for name in names.all_text_contents()) and names.count()
        assert names.evaluate_all(CUT_OFF) == []
    scroll_to_the_right(page.locator(".heat-card"))
    assert is_in_view(page.locator(".heat tbody th").first)


def test_the_season_opens_on_the_latest_edition_and_keeps_its_names_in_view(club, visit):
    for week in range(1, 4):
        results = club.run(bots=["Timid", "Grandma"], edition=f"december-{week}")
    page = visit(results.report, width=360)
    assert is_in_view(page.locator(".season th", has_text="december-3"))
    assert is_in_view(page.locator(".season th", has_text="Season Elo"))
    assert "Season Elo is a bot’s mean rating" in page.locator("#season .lede").inner_text()
    scroll_to_the_right(page.locator("#season .scroll"))
    assert is_in_view(page.locator(".season tbody .name").first)


def test_a_knockout_begins_with_its_final_and_labels_seeds_and_draws(club, visit):
    results = club.run(bots=TWINS, format="knockout", games=2)
    page = visit(results.report, width=360)
    assert "A drew with B, and wins as the higher seed" in page.locator("#final").inner_text()
    rounds = page.locator(".bracket h3").all()
    assert min(rounds, key=lambda each: each.bounding_box()["y"]).inner_text() == "Final"
    assert all(map(is_in_view, rounds))
    seeds = {tuple(row.split()[:2]) for row in page.locator(".pairing div").all_inner_texts()}
    assert seeds == set(zip("12345", "ABCDE"))
    assert page.locator(".pairing", has_text="Drawn, won on seed").count() == 4


def test_a_swiss_labels_its_drawn_matches(club, visit):
    results = club.run(bots=TWINS, format="swiss", rounds=1, games=2)
    page = visit(results.report, width=360)
    assert page.locator(".pairing", has_text="Drawn").count() == len(results.matches) == 2


def test_larger_tables_list_who_sat_together(club, visit):
    results = club.run(bots=TWINS, players=4, games=4)
    tables = visit(results.report, width=360).locator("#tables .pairing").all()
    sat = [sorted(each.locator("div span:first-child").all_inner_texts()) for each in tables]
    assert sat == [list(match.bots) for match in results.matches]
    assert all(each.locator("a").count() == 1 and is_in_view(each) for each in tables)


COVERED = """() => [...document.querySelectorAll(".told p, .felt .die")].filter((each) => {
  const box = each.getBoundingClientRect();
  const atItsFoot = document.elementFromPoint(box.left + 3, box.bottom - 3);
  return !(each.contains(atItsFoot) || atItsFoot?.contains(each));
}).map((each) => each.outerHTML)"""


def test_the_controls_do_not_cover_the_move(club, visit):
    club.run(bots=["Random", "Timid", "Grandma", "Daredevil"], players=4, games=4)
    club.cli("replay", "1.1", "--html", "game.html")
    page = visit(club.root / "game.html", width=360)
    page.set_viewport_size({"width": 360, "height": 560})
    for _ in range(4):
        page.evaluate("document.querySelector('[data-do=mistake]').click()")
        assert page.locator("#better span").count() and page.evaluate(COVERED) == []
