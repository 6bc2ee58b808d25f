"""The report in a real browser."""

import json
import re
from itertools import combinations_with_replacement

import pytest

pytestmark = pytest.mark.slow

EVIL = "</script><img src=x onerror=alert(1)>"


def numbers(text):
    return [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def test_the_figures_are_the_jsons(club, visit):
    results = club.run(bots="builtin", games=60, analysis=True)
    page, data = visit(results.report), json.loads(results.to_json())
    rows = page.locator(".standings tbody tr").all()
    assert len(rows) == 8
    for row, want in zip(rows, data["standings"]):
        cell = lambda name: numbers(row.locator(name).inner_text())  # noqa: B023, E731
        assert row.locator(".name").inner_text() == want["bot"]
        assert cell(".rank") + cell(".record") + cell(".faults") == [
            want[key] for key in ("rank", "wins", "draws", "losses", "faults")
        ]
        assert cell(".elo")[0] == want["elo"]
        for name, key in ((".rate", "win_rate"), (".adjusted", "adjusted_win_rate")):
            arm = max(abs(bound - want[key]) for bound in want[f"{key}_ci"])
            assert cell(name) == pytest.approx([100 * want[key], 100 * arm], abs=0.051)
    first, second = (row["bot"] for row in data["standings"][:2])
    (match,) = [m for m in data["matches"] if set(m["bots"]) == {first, second}]
    shown = numbers(page.locator(".heat tbody td").nth(1).inner_text())
    assert shown == pytest.approx([100 * match["win_rates"][match["bots"].index(first)]], abs=0.51)
    assert page.locator("#seed").inner_text() == data["seed"]


def test_every_replay_steps_to_its_recorded_score(club, visit):
    club.bot("Buggy", "assert view.round < 6")
    page = visit(club.run(bots=["Buggy", "Random", "Grandma"], analysis=True).report)
    recorded = {
        row["game"]: [row["score_1"], row["score_2"]]
        for row in map(json.loads, club.cli("export", "--output", "jsonl").stdout.splitlines())
    }
    choices = page.locator("[data-game]").all()
    assert len(choices) == 5
    for choice in choices:
        choice.click()
        page.keyboard.press("Home")
        assert page.locator("#viewer .die").count() == 6
        game, _, throws = re.findall(r"[\d.]+", page.locator("#where").inner_text())
        for _ in range(int(throws) - 1):
            page.keyboard.press("ArrowRight")
        assert numbers(" ".join(page.locator(".players b").all_inner_texts())) == recorded[game]
        assert "Final score" in page.locator("#said").inner_text()


def test_the_viewer_answers_mouse_and_keyboard(club, visit):
    club.run(bots=["Random", "Timid"])
    club.cli("replay", "1.1", "--html", "game.html")
    throws = json.loads(club.cli("replay", "1.1", "--output", "json").stdout)["throws"]
    page = visit(club.root / "game.html")

    def at():
        return int(page.locator("#viewer input").input_value())

    page.get_by_label("Next throw").click()
    assert at() == 1 and page.locator("#kept .pip").count() == sum(
        sum(each["kept"]) for each in throws[throws[0]["ends_turn"] : 2]
    )
    page.keyboard.press("m")
    assert throws[at()]["better"] in page.locator("#better").inner_text()
    page.locator(".plot").click()
    assert abs(at() - (len(throws) - 1) / 2) <= 1
    page.locator("#viewer input").fill("0")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_label("Play", exact=True).click()
    page.clock.run_for(2000)
    assert at() == 2
    page.get_by_label("Pause").click()
    page.clock.run_for(2000)
    assert at() == 2
    assert page.get_by_label("Play", exact=True).is_visible()


def test_what_bots_say_stays_text(club, visit):
    club.bot("Evil", f"assert view.round < 6, {EVIL!r}", members=f"name = __doc__ = {EVIL!r}")
    club.write("bots/broken.py", f"raise ValueError({EVIL!r})")
    keys = {"name": EVIL, "seed": EVIL, "edition": EVIL, "format": "knockout", "analysis": True}
    page = visit(club.run(bots=["folder", "Random"], **keys).report)
    assert page.locator("img").count() == 0
    for place in (
        "h1",
        ".standings",
        ".bracket",
        ".luck",
        ".season",
        ".players",
        "#left-out",
        "#seed",
    ):
        assert EVIL in page.locator(place).inner_text(), place
    assert page.locator(".bot", has=page.locator("h3", has_text=EVIL)).inner_text().count(EVIL) == 3
    assert EVIL in visit(club.run(bots=["folder", "Random"]).report).locator(".heat").inner_text()


@pytest.mark.parametrize(
    "keys",
    [
        {"bots": ["Timid", {"bot": "Random", "name": "W" * 120}], "games": 2, "analysis": True},
        {"bots": "builtin", "players": 4, "tables": 4},
        {
            "bots": {"bot": "Threshold", "sweep": {"points": list(range(100))}},
            "format": "swiss",
            "rounds": 1,
            "games": 2,
        },
    ],
    ids=["two bots", "tables of four", "100 bots"],
)
def test_the_page_fits_a_phone(club, visit, keys):
    results = club.run(**keys)
    page = visit(results.report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".bot").count() == len(results.standings)
    assert (
        page.locator("#luck").count() == page.locator(".curve:visible").count() == results.analysed
    )
    assert results.report.stat().st_size < 2_000_000


def test_a_past_runs_page_is_rebuilt_the_same(club):
    club.bot("Gone")
    first = club.run(bots=["Gone", "Random"], analysis=True).report.read_text()
    (club.root / "bots/gone.py").unlink()
    latest = club.run(bots=["Timid", "Random"]).report
    assert (
        (club.root / club.cli("report", 1).stdout.strip()).read_text()
        == first
        != latest.read_text()
    )


def test_a_larger_table_has_a_win_curve_for_each_player(club, visit):
    page = visit(club.run(bots="builtin", players=3, tables=3, games=6, analysis=True).report)
    assert page.locator(".curve .line").count() == 3
    assert "estimated" in page.locator(".curve figcaption").inner_text()
    shares = [numbers(each)[0] for each in page.locator(".curve figcaption b").all_inner_texts()]
    assert sum(shares) == pytest.approx(100, abs=0.2)


@pytest.mark.parametrize("take_over", [False, True])
@pytest.mark.parametrize("own", [0, 30])
def test_the_rules_and_when_to_bank_print_on_one_a4_page(club, visit, own, take_over):
    patterns = ["".join(dice) for dice in combinations_with_replacement("2346", 5)][:own]
    rules = {"preset": "zilch", "target": 2000, "combinations": dict.fromkeys(patterns, 700)}
    rules["take_over"] = take_over
    written = club.cli("rules", club.tournament(rules=rules, players=3), "--html").stdout.strip()
    page = visit(club.root / written)
    text = page.inner_text("body")
    assert all(part in text for part in ("Three pairs", "Far behind", "Estimated for 3 players"))
    assert ("When to take over" in text) == take_over
    printed = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 1
    assert re.search(rb"/MediaBox \[0 0 59[45][\d.]* 84[12]", printed)
