"""A bot that no longer loads is replaced by its last version that played."""

import pytest

import arena
from tests.club import needs
from tests.contest.course import bot, canvas, imported, roster, rows_of

FILE = "tournaments/cup.yaml"
BROKEN = "def ("


@pytest.fixture
def club(club):
    club.usual |= {"bots": ["folder", "Timid", "Random"], "stand_in": True, "isolation": "process"}
    return club


def test_the_last_version_plays_the_same_games_until_the_file_loads_or_is_gone(club):
    club.write("bots/anna.py", bot(1000))
    club.run(edition="1")
    club.write("bots/anna.py", bot(300))
    played = club.run(edition="2")
    club.run(edition="1")  # A correction plays the older code again.
    club.write("bots/anna.py", BROKEN)
    for edition in "34":
        results = club.run(edition=edition)
        assert results.matches == played.matches and results.standing("MyBot").stand_in
        assert results.not_loaded == ({"file": "anna.py", "error": "line 1: invalid syntax"},)
    said = club.cli("run", FILE, "--edition", "3", "--strict", status=1)
    assert "MyBot (stand-in)" in said.stdout and "Did not load: anna.py" in said.stderr
    club.cli("check", "MyBot", "--tournament", FILE, status=2)
    club.cli("check", "--all", "--tournament", FILE, status=1)
    assert (
        "did not load"
        in club.cli("run", FILE, "--edition", 3, "--update", "MyBot", status=2).stderr
    )
    (club.root / "bots/anna.py").unlink()
    assert len(club.run(edition="5").standings) == 2


def test_without_the_setting_or_in_another_tournament_it_is_left_out(club):
    club.write("bots/anna.py", bot())
    club.run()
    club.write("bots/anna.py", BROKEN)
    assert len(club.run(stand_in=False).standings) == 2
    other = club.tournament().rename("tournaments/other.yaml")
    assert len(arena.run(other, workers=1).standings) == 2


def test_it_gets_todays_parameters_and_may_be_listed_by_name(club):
    club.example("steady")
    club.run(bots=["Steady", "Timid"])
    entries = [{"bot": "Steady", "params": {"points": 900}}, "Timid"]
    loaded = club.run(bots=entries)
    club.write("bots/steady.py", BROKEN)
    results = club.run(bots=entries)
    assert results.matches == loaded.matches and len(results.not_loaded) == 1


@pytest.mark.parametrize(
    ("code", "terms", "why"),
    [
        (bot(top="import arena.strategies"), {"closed_book": True}, "ClosedBook"),
        (bot(top="#" * 3000), {"limits": {"size_kb": 2}}, "size_kb allows 2"),
        (bot() + bot(name="Second"), {"name_by": "file"}, "it defines MyBot and Second"),
    ],
    ids=["closed book", "size", "one bot a file"],
)
def test_it_is_held_to_todays_terms(club, code, terms, why):
    club.write("bots/anna.py", code)
    club.run()
    club.write("bots/anna.py", BROKEN)
    results = club.run(**terms)
    (failure,) = results.not_loaded
    assert len(results.standings) == 2
    assert "invalid syntax. Its version from run 1 cannot stand in" in failure["error"]
    assert why in failure["error"]


@pytest.mark.slow
@pytest.mark.parametrize("has_editions", [True, False])
def test_a_grade_treats_it_as_carried_over(club, has_editions):
    needs("bwrap")
    scale = {"Random": 0, "Chaser": 100}
    roster(club, "4101,Anna Berg", "4102,Bo Dahl", grading=scale, isolation="sandbox")
    rows = None
    for week, annas in (("1", bot(300)), ("2", bot(300) + "\n1 / 0")):
        uploads = {("a", 4101): {"bot.py": annas}, ("b", 4102): {"bot.py": bot(f"{week}00")}}
        imported(club, canvas(uploads, again=week == "2"))
        club.cli("run", FILE, *["--edition", week] * has_editions)
        before, rows = rows, rows_of(club, "grades", FILE)
    assert [row["carried_over"] for row in rows] == ["True", "False"]
    assert (rows[0]["grade"], rows[0]["code"]) == (before[0]["grade"], before[0]["code"])
    sheet = 'Student,ID,Week 2 (7)\nPoints Possible,,100\n"Berg, Anna",4101,\n"Dahl, Bo",4102,\n'
    words = "grades", FILE, "--into", club.write("sheet.csv", sheet), "--column", "Week 2"
    refused = club.cli(*words)
    assert "stands in for a later one" in refused.stderr and "4101,\n" in refused.stdout
    assert "4101,\n" not in club.cli(*words, "--carried-over").stdout


def test_a_stand_in_that_has_qualified_plays_in_the_final(club):
    club.write("bots/anna.py", bot(300))
    club.run(edition="1")
    club.write("bots/anna.py", BROKEN)
    club.run(edition="2")
    final = club.write("tournaments/final.yaml", "bots: [{top: 3, of: cup.yaml}]\ngames: 2")
    results = arena.run(final, analysis=False, workers=1)
    assert results.standing("MyBot").stand_in and len(results.not_loaded) == 1
