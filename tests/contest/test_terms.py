"""A grade belongs to one hand-in and its terms."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import arena
from arena.config.settings import Settings
from arena.contest.results import grading
from arena.contest.results.trying import version_key
from arena.game.limits import Isolation
from arena.store.drafts import Draft
from arena.store.store import Store
from tests.club import SHORT, needs, query
from tests.contest.course import bot, imported, moodle, roster, rows_of

PEOPLE = ("4101,Ann Alder", "4102,Bo Dahl", "4103,Cy Lund")
KEYS = {"isolation": "none", "games": 2, "seed": None, "grading": {"MaxScore": 100}}
LONGER = SHORT | {"target": 2500}


@pytest.fixture(autouse=True)
def _fewer_games(monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 400)


def course(club, **keys):
    return roster(club, *PEOPLE, **KEYS | keys)


def hand_in(club, first, ann=None, bo=None, cy=None):
    codes = {"Ann Alder": ann, "Bo Dahl": bo, "Cy Lund": cy}
    imported(club, moodle({n: {"b.py": code} for n, code in codes.items() if code}, first=first))


def graded(club, *flags):
    """Each person's row, and all that was said beside the rows."""
    done = club.cli("grades", "--output", "json", *flags)
    return {row["id"]: row for row in json.loads(done.stdout)}, done.stderr


def column(club, name, *flags):
    return [row[name] for row in graded(club, *flags)[0].values()]


def test_without_editions_the_hand_ins_of_today_are_graded_with_no_run(club):
    file = course(club)
    hand_in(club, 100, bot(100), bot(900))
    rows, _ = graded(club)
    assert query(club, "SELECT count(*) FROM runs") == [(0,)]
    assert list(rows["4101"])[-8:] == [
        *("grade", "grade_low", "grade_high"),
        *("handed_in", "source", "code", "carried_over", "forfeits"),
    ]
    assert rows["4101"]["source"] == "download.zip" and rows["4101"]["handed_in"] > "2000"
    assert (rows["4103"]["grade"], rows["4103"]["reason"]) == (None, "handed in nothing")
    first = column(club, "grade")
    arena.run(file)
    club.write("bots/4101/b.py", bot(900))
    after, _ = graded(club)
    assert first[0] != first[1] == after["4101"]["grade"] == after["4102"]["grade"]
    assert (after["4101"]["source"], after["4101"]["code"]) == ("by hand", rows["4102"]["code"])
    club.cli("feedback", "--to", "out")
    page = Path("out/4101.html").read_text()
    assert f"Your grade: {first[1]:g} of 100" in page and "your latest hand-in" in page
    arena.run(file, edition="1")
    assert column(club, "grade") == [first[1], first[1], None]


def test_a_folder_without_people_is_graded_and_stays_its_authors_own(club):
    club.write("bots/mine.py", bot())
    file = club.tournament(**KEYS, bots=["folder", "Timid"])
    (row,) = rows_of(club, "grades")
    assert (row["name"], row["source"]) == ("MyBot", "by hand") and float(row["grade"]) > 0
    arena.run(file, edition="1")
    club.write("bots/mine.py", bot(50))
    assert "Other code counts today for MyBot" in club.cli("grades").stderr
    assert [path.name for path in Path("bots").glob(".*")] == []


def test_the_rules_are_a_part_of_a_stored_grades_key(club):
    course(club)
    hand_in(club, 100, bot(100), bot(900))
    short = column(club, "grade")
    course(club, rules=LONGER)
    longer = column(club, "grade")
    query(club, "DELETE FROM graded")
    assert longer == column(club, "grade") != short


@pytest.mark.parametrize(
    "edit",
    [
        {"rules": LONGER},
        {"players": 3},
        {"limits": {"move_seconds": 2, "size_kb": 1}},
        {"isolation": "process"},
        {"closed_book": True},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_an_edition_is_graded_on_its_own_terms_and_todays_scale(club, edit):
    file = course(club)
    open_book = "from arena.strategies import Timid\nclass Mine(Timid): pass\n" + "#" * 2000
    hand_in(club, 100, bot(100), open_book)
    arena.run(file, edition="week-1")
    first = column(club, "grade")
    query(club, "DELETE FROM graded")
    course(club, **edit)
    rows, said = graded(club, "--edition", "week-1")
    assert [row["grade"] for row in rows.values()] == first
    assert f"week-1 is graded with its own {next(iter(edit))}" in said
    course(club, **edit, grading={"MaxScore": 10})
    assert column(club, "grade")[:2] == pytest.approx([each / 10 for each in first[:2]], abs=0.01)


def test_each_of_the_terms_is_in_the_key_of_a_versions_figures():
    settings = Settings()
    edits = [
        {},
        {"rules": arena.Rules(target=500)},
        {"players": 3},
        {"limits": replace(settings.limits, move_seconds=2)},
        {"isolation": Isolation.WASM},
        {"closed_book": True},
    ]
    assert len({version_key(replace(settings, **edit), "s", "f") for edit in edits}) == len(edits)


@pytest.mark.slow
def test_a_bot_is_graded_in_the_sandbox_that_it_played_in(club):
    needs("bwrap")
    file = course(club, isolation="wasm")
    hand_in(club, 100, bot(top="import numpy"), bot())
    club.cli("run", file, "--edition", 1, "--isolation", "sandbox", "--workers", 1)
    ann, bo, _ = column(club, "grade")
    assert ann == bo > 0
    said = club.cli("run", file, "--edition", 1, "--update", 4102, "--workers", 1).stderr
    assert "1 keeps its own isolation" in said and "reused 1" in said


def test_a_bot_that_does_not_load_in_the_grading_gets_a_reason_and_no_grade(club):
    file, needed = course(club, isolation="process"), club.write("library.txt", "")
    hand_in(club, 100, bot(top=f"open({str(needed)!r})"), bot())
    arena.run(file, edition="1", workers=1)
    needed.unlink()
    rows, said = graded(club)
    assert rows["4101"]["grade"] is None and "Ann Alder (4101) has no grade" in said
    assert rows["4101"]["reason"].startswith("did not load: ")
    needed.touch()
    ann, bo, _ = column(club, "grade")
    assert ann == bo > 0


def test_forfeits_in_the_grading_are_shown_and_their_people_named(club):
    tires = "\n    made = []\n    def __init__(self):\n        self.made.append(1)\n"
    tires += "        self.is_tired = len(self.made) > 100\n"
    file = course(club, isolation="process")
    hand_in(club, 100, bot("400 // (not self.is_tired)") + tires, bot())
    arena.run(file, edition="1", workers=1)
    rows, said = graded(club)
    ann, bo, cy = (row["forfeits"] for row in rows.values())
    assert 190 <= ann <= 200 and (bo, cy) == (0, None)  # A game may end before it is asked.
    assert [row["faults"] for row in rows.values()] == [0, 0, 0]
    assert f"Ann Alder (4101) with {ann} of 400" in said and "Bo Dahl" not in said


def test_a_timeout_costs_a_grade_only_if_it_happens_again(club):
    course(club, isolation="process", limits={"move_seconds": 0.1})
    busy = club.write("busy", "")
    stalls_once = (
        "import os\ndef points():\n"
        f"    if os.path.exists({str(busy)!r}):\n"
        f"        os.rename({str(busy)!r}, {str(busy)!r} + '.was')\n"
        "        while True: pass\n"
        "    return 400\n"
    )
    always_hangs = "def points():\n    while True: pass\n"
    hand_in(club, 100, bot("points()", stalls_once), bot(400), bot("points()", always_hangs))
    rows, _ = graded(club)
    assert not busy.exists()
    assert [row["forfeits"] for row in rows.values()] == [0, 0, 400]
    assert rows["4101"]["grade"] == rows["4102"]["grade"]
    assert graded(club)[0] == rows


def test_those_with_other_code_today_are_named_by_their_code_and_not_by_times(club):
    file = course(club)
    hand_in(club, 100, bot(100), bot(200))
    arena.run(file, edition="week-1")
    hand_in(club, 200, bot(100), bot(200))
    assert "Other code" not in graded(club)[1]
    hand_in(club, 300, bot(500), bot(600), bot(700))
    arena.run(file, edition="week-1", update="4102")
    assert "Other code counts today for Ann Alder (4101), Cy Lund (4103)." in graded(club)[1]
    arena.run(file, edition="week-1")
    assert "Other code" not in graded(club)[1]
    club.write("bots/4102/b.py", bot(650))
    assert "Other code counts today for Bo Dahl (4102)." in graded(club)[1]


def test_someone_whose_code_did_not_load_is_named_once_it_has_changed(club):
    file = course(club)
    hand_in(club, 100, bot(), bot(), bot(top="import no_such_library"))
    arena.run(file, edition="1")
    rows, said = graded(club)
    assert "Other code" not in said and rows["4103"]["source"] == "download.zip"
    club.write("bots/4103/b.py", bot())
    assert "Other code counts today for Cy Lund (4103)." in graded(club)[1]


def test_a_flag_is_not_later_taken_for_an_edit_of_the_file(club):
    file = club.tournament(bots=["Timid", "Random", "Grandma"], games=400, seed=None)
    club.cli("run", file, "--edition", "w1", "--games", 40, "--seed", 5, "--isolation", "none")
    for update in (["--update", "Timid"], [], ["--update", "Timid"]):
        done = club.cli("run", file, "--edition", "w1", *update, "--isolation", "none")
        assert "120 games, seed 5" in done.stdout and "reused 3" in done.stderr
    club.tournament(bots=["Timid", "Random", "Grandma"], games=60, seed=None)
    done = club.cli("run", file, "--edition", "w1", "--update", "Timid", "--isolation", "none")
    assert "180 games" in done.stdout and "this changes the games of w1" in done.stderr


def test_a_scripts_rules_and_format_are_not_taken_for_edits_either(club):
    file = club.tournament(bots=["Timid", "Random", "Grandma"], isolation="none")
    first = arena.run(file, edition="w1", rules=LONGER, format="swiss", rounds=1)
    again = arena.run(file, edition="w1", update="Timid")
    assert (again.rules, again.format, again.matches) == (first.rules, "swiss", first.matches)


def test_the_reason_tells_of_a_draft_that_was_never_handed_in(club):
    file = course(club)
    hand_in(club, 100, bot(), bot())
    club.cli("links")
    with Store(Path("results/arena.db"), write=True) as store:
        store.drafts.save("cup", "4103", Draft(0, bot()))
    assert "a draft on the site" in column(club, "reason")[2]
    arena.run(file, edition="1")
    assert "a draft on the site" in column(club, "reason")[2]
