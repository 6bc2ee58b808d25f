"""The viewer, in a real browser."""

import json

import pytest

from arena.report.viewer import viewer_game
from arena.solver.cache import solution_for
from arena.store.entrants import Labels
from arena.store.games import find_game
from arena.store.store import Store
from tests.club import SHORT

pytestmark = pytest.mark.slow

EVERY_THROW = """() => {
  const slider = document.querySelector("#viewer input");
  const all = (selector) => [...document.querySelectorAll(selector)];
  const faces = (selector) => all(`${selector} .die`).map((die) => Number(die.ariaLabel));
  const texts = (selector) => all(selector).map((each) => each.textContent);
  return Array.from({ length: Number(slider.max) + 1 }, (_, n) => {
    slider.value = n;
    slider.dispatchEvent(new Event("input"));
    const [said, better, phase] = ["#said", "#better", "#phase"].flatMap(texts);
    return {
      said, better, phase, kept: faces("#kept"), left: faces("#left"),
      scores: texts(".players b"), remarks: texts(".players small"),
      labels: texts(".zones .label"),
      chances: texts("figcaption b"), round: all(".pad tbody tr").length,
    };
  });
}"""

# Chromium scrolls over several frames, and not at all before its first, so no test waits for that.
NOTE_WHO_GETS_EACH_KEY = """() => {
  window.keysFor = [];
  addEventListener("keydown", (event) => {
    if (event.key !== "Shift") keysFor.push(event.defaultPrevented ? "viewer" : "browser");
    if (event.key === "End") event.preventDefault();
  });
}"""


def replayed(club, visit, game):
    """The game's JSON, and what the viewer shows at each throw."""
    club.cli("replay", game, "--html", "game.html")
    told = json.loads(club.cli("replay", game, "--output", "json").stdout)
    return told, visit(club.root / "game.html").evaluate(EVERY_THROW)


def at(page):
    return int(page.locator("#viewer input[type=range]").input_value())


HOUSE = {"entry": 350, "bust_penalty": 200, "must_roll_hot_dice": True}


@pytest.mark.parametrize(
    ("rules", "players", "words"),
    [({}, 2, ["Mistake"]), (HOUSE, 3, ["stop for nothing", "third in a row"])],
    ids=["two players", "house rules"],
)
def test_it_tells_each_throw_as_the_json_does(club, visit, rules, players, words):
    club.bot("Hasty", "return Move(view.keeps[0], bank=view.turn_points > 0 and not view.score)")
    bots = ["Hasty", "Daredevil", "Random"][-players:]
    club.run(bots=bots, players=players, rules=SHORT | rules, games=6)
    everything = ""
    for game in range(1, 4):
        told, shown = replayed(club, visit, f"1.{game}")
        assert len(shown) == len(told["throws"])
        kept = []
        for throw, seen in zip(told["throws"], shown):
            kept += throw["kept"]
            assert seen["said"].startswith(f"{told['bots'][throw['seat']]}: {throw['move']}")
            assert seen["kept"] == kept and seen["round"] == throw["round"]
            assert sorted(seen["left"] + throw["kept"]) == throw["dice"]
            assert seen["scores"] == [f"{score:,}" for score in throw["scores"]]
            chances = [float(each[:-1]) / 100 for each in seen["chances"]]
            assert chances == pytest.approx(throw["chances"][: len(chances)], abs=6e-4)
            if "better" in throw:
                stake = f"Mistake, with {throw['at_stake']:,} at stake."
                assert seen["better"].startswith(f"{stake} Better: {throw['better']} (")
            else:
                assert seen["better"] == ""
            kept = [] if throw["ends_turn"] else kept
        everything += str(shown)
    assert [each for each in words if each not in everything] == []


@pytest.mark.parametrize("players", [2, 3])
def test_it_shows_each_offer_and_its_answer(club, visit, players):
    club.bot("Frail", members="def take_over(self, offer): return 1 / (4 - offer.round) > 0")
    bots = ["Grandma", "Random", "Frail"][:players]
    club.run(bots=bots, players=players, rules=SHORT | {"take_over": True}, games=6)
    kinds = set()
    for game in range(1, 5):
        told, shown = replayed(club, visit, f"1.{game}")
        for step, seen in zip(told["throws"], shown, strict=True):
            assert seen["said"].startswith(f"{told['bots'][step['seat']]}: {step['move']}")
            assert seen["scores"] == [f"{score:,}" for score in step["scores"]]
            assert seen["round"] == step["round"]
            if "offer" not in step:
                continue
            kinds.add(step["kind"])
            assert len(seen["left"]) == step["offer"]["dice_left"] and not seen["kept"]
            assert seen["labels"][0].startswith(f"On offer: {step['offer']['points']:,} with ")
            assert ("taking over" in seen["labels"][1]) == step["take_over"]
            if "better" in step and step["kind"] != "forfeit":
                kinds.add("mistake")
                assert seen["better"].startswith(f"Mistake. Better: {step['better']} (")
                assert step["best"] == {"take_over": not step["take_over"]}
    assert kinds - {"forfeit"} == {"take over", "decline", "mistake"}
    assert ("forfeit" in kinds) == (players == 3)


def test_it_says_who_has_yet_to_enter_and_when_the_final_round_begins(club, visit):
    club.run(bots=["Grandma", "Timid"], rules=SHORT | {"entry": 500}, games=2)
    told, shown = replayed(club, visit, "1.1")
    closing = next(n for n, each in enumerate(told["throws"]) if max(each["scores"]) >= 2000)
    closer = told["bots"][told["throws"][closing]["seat"]]
    assert shown[closing]["phase"] == f"The final round begins: {closer} has reached 2,000."
    assert all(seen["phase"].startswith("Final round") for seen in shown[closing + 1 :])
    assert not any("round" in seen["phase"] for seen in shown[:closing])
    assert "yet to enter" in shown[0]["remarks"]
    for throw, seen in zip(told["throws"][:-1], shown):
        assert seen["remarks"] == ["" if score else "yet to enter" for score in throw["scores"]]


def test_a_crash_is_no_mistake(club, visit):
    club.bot("Buggy", "assert view.round < 3, 'too late'")
    results = club.run(bots=["Buggy", "Timid"], analysis=True)
    game = results.faults[0]["game"]
    told, shown = replayed(club, visit, game)
    assert shown[-1]["better"].startswith("Crash. Buggy is out. Cause: exception in buggy.py")
    assert "too late" in shown[-1]["better"] and "forfeited" in shown[-1]["remarks"]
    assert told["throws"][-1]["kind"] == "forfeit" and "better" in told["throws"][-1]
    assert "better" not in club.cli("replay", game).stdout.split("forfeit", 1)[1]
    page = visit(results.report)
    page.get_by_role("button", name="Worst blunder").click()
    assert page.locator("#better").inner_text().startswith("Mistake")
    page.get_by_role("button", name="Exception").click()
    assert page.locator("#better").inner_text().startswith("Crash")


def test_a_bot_that_never_came_to_the_table_has_its_cause(club, visit):
    club.bot("Quitter", "os._exit(3)", top="import os")
    club.run(bots=["Quitter", "Timid"], games=8, isolation="process")
    _, shown = replayed(club, visit, "1.8")
    assert len(shown) == 1 and "Quitter is out before the first throw" in shown[0]["better"]
    assert shown[0]["better"].startswith("Crash") and "Winner: Timid" in shown[0]["said"]


def test_the_keys_work_wherever_the_focus_is(club, visit):
    page = visit(club.run(bots=["Random", "Timid"], analysis=True).report)
    page.evaluate(NOTE_WHO_GETS_EACH_KEY)
    page.keyboard.press("End")  # The viewer is out of sight.
    assert at(page) == 0 and page.evaluate("keysFor.splice(0)") == ["browser"]
    for place in ("[data-do=last]", "[data-game]", "#viewer input", "nav a"):
        page.locator(place).first.focus()
        page.locator(".stage").scroll_into_view_if_needed()
        game = page.locator("#pick-game").input_value()
        for key in ("End", "Home", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        assert at(page) == 1 and page.locator("#pick-game").input_value() == game
        assert page.evaluate("keysFor.splice(0)") == ["viewer"] * 5
        page.locator("#viewer input").focus()
        page.keyboard.press("Space")
        assert page.get_by_label("Pause").is_visible()
        page.keyboard.press("Shift+M")
        assert "Mistake" in page.locator("#better").inner_text()
        assert page.evaluate("keysFor.splice(0)") == ["viewer"] * 2
    page.locator("#pick-bot").focus()
    for key in ("m", "Home", "ArrowRight"):
        page.keyboard.press(key)
    assert page.evaluate("keysFor.splice(0)") == ["browser", "browser", "viewer"]
    before = at(page)
    page.evaluate("document.querySelector('#viewer').after(document.createElement('input'))")
    page.locator("#viewer + input").press_sequentially("m m")
    page.keyboard.press("Home")
    assert page.locator("#viewer + input").input_value() == "m m" and at(page) == before


def test_space_presses_the_focused_button(club, visit):
    page = visit(club.run(bots=["Random", "Timid"]).report)
    page.get_by_label("Next throw").focus()
    page.keyboard.press("Home")
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    assert at(page) == 2 and not page.get_by_label("Pause").is_visible()


@pytest.mark.parametrize("players", [2, 3])
def test_a_finished_games_chances_are_its_result(club, visit, players):
    """Bots that never bank reach even a cap that is too high to matter."""
    club.bot("Idle", "return Move(view.keeps[0])")
    club.bot("Once", "if view.score: return Move(view.keeps[0])")
    bots = ["Once", "Idle", {"bot": "Idle", "name": "Other"}][:players]
    club.run(bots=bots, players=players, rules=SHORT | {"max_rounds": 25}, games=2)
    told, shown = replayed(club, visit, "1.1")
    result = [float(bot == "Once") for bot in told["bots"]]
    assert told["throws"][-1]["round"] == 25 and told["throws"][-1]["chances"] == result
    charted = result if players > 2 else result[:1]
    assert shown[-1]["chances"] == [f"{chance:.1%}" for chance in charted]


def test_causes_and_mistakes_can_be_kept_to_some_bots(club):
    club.bot("Buggy", "assert view.round < 4, 'too late'\nreturn Move(view.keeps[-1], bank=True)")
    game = club.run(bots=["Buggy", "Random"]).faults[0]["game"]
    with Store(club.root / "results/arena.db") as store:
        found = find_game(store, game)
    names, solution = Labels(Buggy="Ann"), solution_for(found.run.setup.rules)

    def told(**limits):
        return viewer_game(found, names, solution, **limits)

    def mistaken(game):
        return {game["bots"][int(game["seats"][each])] for each in game["mistakes"]["at"]}

    assert "too late" in told(own=["Ann"])["forfeits"][0]["cause"]
    assert told(own=["Random"])["forfeits"][0]["cause"] == "exception"
    assert "buggy" not in json.dumps(told(own=[])).lower()
    assert mistaken(told()) == {"Ann", "Random"} and mistaken(told(mistakes_of=["Ann"])) == {"Ann"}
    assert "mistakes" not in told(mistakes_of=[])


def test_what_a_bot_printed_is_shown_beside_its_move(club, browser):
    club.bot("Talker", "print('<i>', *view.dice)")
    club.run(bots=["Talker", "Timid"], games=2)
    words = "replay", "1.1", "--bot", "Talker"
    second = json.loads(club.cli(*words, "--output", "json").stdout)["answers"][1]
    club.cli(*words, "--html", "game.html")
    page = browser.new_page()
    page.goto(f"{(club.root / 'game.html').as_uri()}#game=1.1.1/{second['throw']}")
    assert page.inner_text(".printed") == f"It printed: {second['printed'].strip()}"
    assert second["now"] in page.inner_text("#said")
