"""A club's season from `arena init --club`, with its mishaps, and its page in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

import arena
from tests.club import SHORT, needs
from tests.contest.course import bot, roster

pytestmark = pytest.mark.slow

FILE = "tournaments/weekly.yaml"
CHEAT = "from arena.strategies import Optimal\nclass Mine(Optimal): pass"


def test_a_season_of_mishaps(club, visit):
    needs("bwrap")
    club.cli("init", "--club")
    file = club.root / FILE
    settings = file.read_text().replace("games: 1000", "games: 400")
    file.write_text(settings.replace("rules: danish ", f"rules: {json.dumps(SHORT)} "))
    starter = (club.root / "handout/bots/my_bot.py").read_text()
    trace = club.root / "escaped"
    escape = f"import contextlib\nwith contextlib.suppress(OSError): open({str(trace)!r}, 'w')\n"
    club.write("bots/anna.py", starter.replace("400", "300") + escape)
    club.write("bots/bo.py", starter.replace("400", "1000"))
    club.write("bots/cy.py", bot(9000))
    club.write("bots/eve.py", CHEAT)

    def play(edition):
        return club.cli("run", "--edition", edition, "--workers", 1, "--output", "markdown")

    assert (
        "anna " in club.cli("bots").stdout and "anna: no faults" in club.cli("check", "anna").stdout
    )
    said = play("week-1")
    assert not trace.exists()
    assert said.stdout.split("\n\n")[1].startswith("anna won week-1")
    assert "Left out: eve.py: line 1: ClosedBook" in said.stderr

    club.write("bots/anna.py", "def (")
    club.write("bots/bo.py", bot(9000, name="Renamed"))
    club.write("bots/cy.py", bot(1000))
    said = play("week-2")
    assert "anna (stand-in)" in said.stdout and "Did not load: anna.py" in said.stderr
    assert "cy rose most since week-1, from rank 3 to rank 2" in said.stdout

    page = visit(club.root / "results/weekly-week-2.html")
    assert page.locator("#headlines li").all_inner_texts() == arena.load().headlines
    assert page.locator(".podium b").all_inner_texts() == ["anna", "cy", "bo"]
    for table in (".standings", ".season", ".luck", ".heat"):
        assert page.locator(f"{table} tr.yardstick").count() == 3
    assert page.locator(".standings .yardstick .rank").all_inner_texts() == ["–"] * 3
    assert "anna" in page.locator(".standings tr", has_text="stand-in").inner_text()
    assert re.search(r"anna.py: line 1.*stands in", page.inner_text("#left-out"), re.S)
    opening = page.inner_text("#runner-up")
    page.get_by_role("link", name="See its card").click()
    card = page.locator(".bot:target")
    assert f"Wasted {arena.load().standing('cy').wasted:.1%}" in card.inner_text()
    habits = card.locator(".habit-list span").all_inner_texts()
    assert habits[0] in opening and any("throws on when it should bank" in each for each in habits)
    assert {"±", "Elo", "Wasted"} <= set(page.locator(".legend dt").all_inner_texts())

    club.write("bots/anna.py", starter.replace("400", "300"))
    file.write_text(file.read_text() + "players: 3\n")
    said = club.cli("run", "--edition", "week-3", "--games", 60, "--workers", 1).stderr
    assert "ranked by the points of all" in said and "`best_editions`" in said
    season = json.loads(club.cli("league", "--output", "json").stdout)
    ranked = [
        (row["bot"], row["rank"], row["points"]) for row in season["standings"] if row["rank"]
    ]
    assert ranked == [("anna", 1, 300.0), ("cy", 2, 166.7), ("bo", 3, 133.3)]
    assert len(season["standings"]) == 6
    page = visit(club.root / "results/weekly-week-3.html", width=360)
    assert "ranked by points" in page.inner_text("#season")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_members_note_works_as_written(club, monkeypatch):
    club.cli("init", "--club")
    monkeypatch.chdir("handout")
    note = (club.root / "handout/README.md").read_text()
    commands = re.findall(r"^arena (.*?) *#", note.replace("--watch", ""), re.M)
    for command in commands:
        club.cli(*command.split(), *(["--games", 20] if command != "rules" else []))
    assert len(commands) == 4


def test_a_roster_opens_the_book_to_nobody_in_a_clubs_folder(club):
    needs("bwrap")
    club.cli("init", "--club")
    club.write("bots/eve.py", CHEAT)
    assert "ClosedBook" in club.cli("check", "eve", status=2).stderr
    club.write("tournaments/people.csv", "id,name\nanna,Anna Berg")
    club.write(FILE, (club.root / FILE).read_text() + "roster: people.csv")
    assert "eve.py: line 1: ClosedBook" in club.cli("bots", FILE).stderr


def test_a_club_is_not_laid_over_a_tournament_that_is_there(club):
    club.cli("init")
    assert "exists already" in club.cli("init", "--club", status=2).stderr
    assert "not both" in club.cli("init", "--club", "--course", "other", status=2).stderr
    club.cli("init", "--club", "other")
    assert "Wrote" not in club.cli("init", "--club", "other").stdout


def test_the_page_shows_the_elo_that_the_terminal_does(club, visit):
    keys = {"analysis": True, "rank_by": "adjusted_win_rate", "format": "knockout"}
    results = club.run(bots=["Timid", "Grandma", "Threshold", "Chaser"], **keys)
    printed = re.findall(r" (\d{3,4})±", club.cli("run", "tournaments/cup.yaml").stdout)
    shown = visit(results.report).locator(".standings td.elo b").all_inner_texts()
    assert shown == printed == [str(row.adjusted_elo) for row in results.standings]
    assert shown != [str(row.elo) for row in results.standings]


def test_with_a_roster_the_habits_stay_private(club, visit):
    club.write("bots/s1.py", bot(300))
    club.write("bots/s2.py", bot(3000))
    results = arena.run(roster(club, "s1,Anna", "s2,Bo", analysis=True, games=200))
    page = visit(results.report)
    assert page.inner_text("#headlines").startswith("Anna won")
    assert "should bank" not in page.content() and not page.locator("#runner-up, .bot").count()


def test_a_low_round_cap_shows_no_chances_or_costs_and_says_why(club, visit):
    keys = {"bots": ["Timid", "Random"], "rules": SHORT | {"max_rounds": 1}, "analysis": True}
    results = club.run(**keys)
    assert {(row.wasted, row.given_away) for row in results.standings} == {(None, None)}
    assert results.analysed and "cost" not in results.moves()
    why = "the game ends after round 1"
    for words in (["run", "tournaments/cup.yaml"], ["run", "--details"], ["replay", "1.1"]):
        said = " ".join(club.cli(*words).output.split())
        assert why in said and "Wasted" not in said and "Chance " not in said
    page = visit(results.report)
    assert why in page.inner_text("#standings") and why in page.inner_text("#games")
    assert not re.search("wasted|mistake|chance to win", page.inner_text("body"), re.I)


def test_a_corrected_page_follows_the_addresses_of_its_games(club, visit):
    club.bot("Cheat")
    club.run(bots=["Cheat", "Random", "Timid"], edition="1")
    corrected = club.run(bots=["Random", "Timid"], edition="1")
    page = visit(corrected.report)
    assert re.search(r"on \d{4}-\d\d-\d\d, to correct it", page.inner_text("#corrected"))
    game = page.locator("#pick-game option").last.get_attribute("value").rpartition(".")[2]
    page.goto(f"{corrected.report.as_uri()}#game=1.3.{game}/2")
    expect(page.locator("#where")).to_contain_text(f"Game 2.1.{game} · throw 2 ")
    page.goto(f"{corrected.report.as_uri()}#game=1.1.1")
    expect(page.locator("#lacking")).to_contain_text("has been corrected")
    assert "Cheat" not in page.content()
