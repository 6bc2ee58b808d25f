"""A course as release 0.2.0 left it, with imports, uploads, a draft, editions and grades.

Its rules were edited between the two weeks. In week 2, 4102 was held and 4103 was missing. On the
site, 4106 uploaded twice, an upload of 4105's failed, and 4107 only wrote a draft.
"""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

import arena
from tests.club import REPOSITORY, needs, query
from tests.contest.course import bot, rows_of, zipped
from tests.contest.test_hand_ins import is_killed

FIXTURES = REPOSITORY / "tests/fixtures"
GRADE = ("grade", "grade_low", "grade_high")
IDS = [str(id_) for id_ in range(4101, 4108)]
SHEET = "id,name,G\n" + "".join(f"{id_},,\n" for id_ in IDS)


@pytest.fixture(autouse=True)
def _project(club):
    needs("bwrap")
    shutil.copytree(FIXTURES / "project-0.2", club.root, dirs_exist_ok=True)


def expected(name):
    return list(csv.DictReader(Path("expected", name).open(encoding="utf-8")))


def grades_in(rows):
    return [[row[column] for column in GRADE] for row in rows]


def everyones_code():
    return {path: path.read_bytes() for path in Path("bots").glob("4*/*")}


def week_1_anew(club):
    """It has a late upload from someone who has handed in since."""
    with zipfile.ZipFile("downloads/week-1.zip") as download:
        files = {name: download.read(name) for name in download.namelist()}
    return club.write("anew.zip", zipped(files | {"fivestudent_LATE_4105_9006_bot.py": bot(50)}))


def filled(club, *flags):
    club.write("g.csv", SHEET)
    sheet = club.cli("grades", "--into", "g.csv", "--column", "G", *flags).stdout
    return [row["id"] for row in csv.DictReader(io.StringIO(sheet)) if row["G"]]


def test_it_gives_the_same_grades_and_says_what_is_known_of_their_hand_ins(club):
    rows, then = rows_of(club, "grades"), expected("week-2.csv")
    assert list(rows[0])[: len(then[0])] == list(then[0])
    for column in then[0].keys() - {"reason"}:
        assert [row[column] for row in rows] == [row[column] for row in then]
    assert "a draft on the site" in rows[6]["reason"]
    assert [row["source"] for row in rows] == ["", "", "", "", "", "site", ""]
    assert all(row["handed_in"] and row["code"] for row in rows[:6])
    assert [row["id"] for row in rows if row["carried_over"] == "True"] == ["4102", "4103"]
    assert filled(club) == ["4101", "4104", "4106"]


def test_those_are_named_who_were_graded_on_other_terms_than_the_editions(club):
    done = club.cli("grades", "--edition", "week-1")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert grades_in(rows) == grades_in(expected("week-1.csv"))
    for now, then in list(zip(rows, expected("week-1-on-later-rules.csv")))[:4]:
        assert f"({now['id']}) from {then['grade']} to {now['grade']}" in done.stderr
    assert "differ from that release's" not in club.cli("grades").stderr


@pytest.mark.slow
def test_its_grades_come_out_the_same_when_they_are_played_again(club):
    query(club, "DELETE FROM graded")
    assert grades_in(rows_of(club, "grades", "--edition", "week-1")) == grades_in(
        expected("week-1.csv")
    )


@pytest.mark.parametrize("keeps_replaced", [True, False])
def test_week_one_sets_nobody_back(club, keeps_replaced):
    before = everyones_code()
    source = week_1_anew(club) if keeps_replaced else "downloads/week-1.zip"
    if not keeps_replaced:
        shutil.rmtree("bots/.replaced")
    for download in (source, "downloads/week-2.zip", source):
        said = club.cli("import", download).stdout
        assert everyones_code() == before
    assert "--again 4101" in said and filled(club) == ["4101", "4104", "4106"]
    club.cli("import", source, "--again", 4101)
    assert Path("bots/4101/bot.py").read_text() == bot(100)


@pytest.mark.slow
def test_it_goes_on_after_a_kill_during_its_migration(club):
    before, flags = everyones_code(), Path("bots/.imported.json").read_bytes()
    source, steps = week_1_anew(club), 1
    while is_killed(steps, "import", source) and Path("bots/.imported.json").read_bytes() == flags:
        steps += 1
    assert steps > 2 and json.loads(Path("bots/.imported.json").read_text())["version"] == 2
    club.cli("import", source)
    assert everyones_code() == before
    assert grades_in(rows_of(club, "grades")) == grades_in(expected("week-2.csv"))

    club.cli("import", "downloads/week-2.zip", "--main", "4102=b.py")
    week_3 = {"fourstudent_4104_9204_v1-2.py": bot(300), "fourstudent_4104_9205_train-2.py": ""}
    week_3["fourstudent_4104_9205_train-2.py"] = bot(50, name="Sparring")
    assert "1 changed" in club.cli("import", club.write("week-3.zip", zipped(week_3))).stdout
    assert len(arena.run("course.yaml", edition="week-3", workers=1, games=2).standings) == 6
    links = {row["link"] for row in rows_of(club, "links")}
    assert links == {row["link"] for row in expected("links.csv")}


def test_without_editions_those_absent_from_its_last_download_are_carried_over(club):
    query(club, "UPDATE runs SET edition = NULL")
    assert filled(club) == ["4101", "4104", "4106"]
    assert filled(club, "--carried-over") == ["4101", "4103", "4104", "4106"]


def test_it_asks_whether_other_games_were_a_flag_or_an_edit(club):
    Path("course.yaml").write_text(Path("course.yaml").read_text().replace("games: 8", "games: 4"))
    error = club.cli("run", "--edition", "week-2", "--update", 4101, status=2).stderr
    assert "Give the value that is to count now with --games" in error
