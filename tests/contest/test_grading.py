"""Grades against fixed bots, and their way back to the gradebook."""

import csv
import json
import re
import zipfile
from pathlib import Path

import pytest

import arena
from arena.contest.results import grading, measuring
from arena.stats.grading import Anchor, GradingScale
from tests.club import query
from tests.contest.course import bot, imported, moodle, roster, rows_of

GRADING = {"Random": 20, "Timid": 60, "MaxScore": 100}
KEYS = {"isolation": "process", "games": 2, "seed": None, "grading": GRADING}
LIKE_TIMID = bot("0 and (not view.last_turn or view.would_lead(keep))")
PEOPLE = ("s1,Søren Ny", "s2,Ann Alder", "s3,Bo Dahl", "s4,Cy Lund")


@pytest.fixture(autouse=True)
def _fewer_games(monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 1000)


@pytest.fixture
def file(club):
    path = roster(club, *PEOPLE, **KEYS)
    codes = {
        "Søren Ny": LIKE_TIMID,
        "Ann Alder": bot("self.rng.choice([300, 2000])"),
        "Bo Dahl": bot("1 / 0", "print('hi')"),
    }
    imported(club, moodle({name: {"b.py": code} for name, code in codes.items()}))
    arena.run(path, edition="1")
    return path


def graded(club, file, *flags):
    rows = json.loads(club.cli("grades", file, "--output", "json", *flags).stdout)
    return {row["id"]: (row["grade"], row["grade_low"], row["grade_high"]) for row in rows}


def test_points_lie_on_the_line_between_the_named_bots():
    scale = GradingScale([Anchor("A", 40, 0.2, 0.003), Anchor("B", 100, 0.5, 0.004)])
    assert [scale.points(rate, 0).grade for rate in (0, 0.1, 0.2, 0.35, 0.5, 0.9)] == [
        0,
        20,
        40,
        70,
        100,
        100,
    ]
    assert scale.points(0.2, 0.004) == (40, 39, 41)


@pytest.mark.slow
def test_equal_play_gets_an_equal_grade_whoever_else_plays(club, file, monkeypatch):
    first = graded(club, file)
    assert (first["s1"][0], first["s3"][0], first["s4"]) == (60, 0, (None,) * 3)
    assert 0 < first["s2"][1] < first["s2"][0] < first["s2"][2] < 100
    assert rows_of(club, "grades", file)[3]["reason"] == "handed in nothing"

    twin = Path("bots/s2/b.py").read_text() + "# Not the same bytes.\n"
    imported(club, moodle({"Cy Lund": {"mine.py": twin}, "Søren Ny": {"b.py": bot(3000)}}))
    assert graded(club, file) == first  # It is the edition's code that counts.
    arena.run(file, edition="2")
    second = graded(club, file)
    assert second["s4"] == second["s2"] == first["s2"] and second["s1"][0] < 60
    query(club, "DELETE FROM graded")
    assert graded(club, file) == second and graded(club, file, "--edition", "1") == first
    monkeypatch.setattr(measuring, "evaluate", None)  # Nothing is played again.
    assert graded(club, file) == second


def test_the_dice_stay_secret(club, file):
    tell = "if view.round > 1: print('SAW', view.dice); raise KeyError('SAW')"
    club.write("bots/s3/b.py", club.bot("Spy", tell).read_text()), Path("bots/spy.py").unlink()
    arena.run(file, edition="1")
    tables = ("runs", "matches", "batches")
    before = [query(club, f"SELECT count(*) FROM {table}") for table in tables]
    files = {
        path: path.read_bytes()
        for path in Path("results").rglob("*.*")
        if "arena.db" not in path.name
    }
    said = club.cli("grades", file).output + club.cli("feedback", file, "--to", "out").output
    assert "SAW" not in said and before == [
        query(club, f"SELECT count(*) FROM {t}") for t in tables
    ]
    assert files == {
        p: p.read_bytes() for p in Path("results").rglob("*.*") if "arena.db" not in p.name
    }
    section = re.search(r'(?s)<section id="grade">.*?</section>', Path("out/s3.html").read_text())[
        0
    ]
    assert "(exception)" in section and not re.search(
        "SAW|KeyError|line", section.replace("polyline", "").replace("the line", "")
    )
    assert "Your grade: 60 of 100" in Path("out/s1.html").read_text() and "<svg" in section
    first = graded(club, file)
    query(club, "UPDATE secret SET secret = 'another'")
    assert graded(club, file)["s2"] != first["s2"]


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ({"Random": 90, "MaxScore": 10}, r"out of order.*MaxScore \(10 points\) wins \d.*Random"),
        (
            {"Optimal": 100, "Threshold(points=0)": 50, "Timid": 60},
            r"too close.*Timid \(60 points\) wins",
        ),
        ({"Timid": 5, "Random": 5}, "the same points"),
        ({"s1": 50}, "classmates"),
        ({"Timmid": 50}, "Did you mean"),
        (["Timid"], "Give bots with their points"),
    ],
)
def test_named_bots_that_make_no_scale_are_refused(club, file, named, said):
    roster(club, *PEOPLE, **KEYS | {"grading": named})
    assert re.search(said, club.cli("grades", file, status=2).stderr)


def test_a_student_gets_an_estimate(club):
    club.write("bots/mine.py", LIKE_TIMID)
    words = "check", "MyBot", "--tournament", club.tournament(**KEYS), "--games", 2
    (found,) = json.loads(club.cli(*words, "--output", "json").stdout)
    assert found["grade_low"] < 60 < found["grade_high"] < found["grade_low"] + 25
    assert "Estimated grade: " in club.cli(*words).stdout
    club.tournament(**KEYS | {"grading": {"TeachersOwn": 100}})
    assert "cannot be estimated" in club.cli(*words).stderr


CANVAS = (
    "Student,ID,SIS User ID,Week 1 (77),Week 2 (78)\r\n    Points Possible,,,100.00,5.00\r\n"
    '"Ny, Søren",11,x,{0},1.50\r\n"Dahl, Bo",13,,{1},=1\r\n'
    '"Lund, Cy",14,,,\r\n"Stranger, A",15,,,\r\n'
)
MOODLE = (
    '\ufeffFornavn;Efternavn;ID-nummer;Note;"Opgave: Week 1 (Real)"\n'
    'S.;Ny;s1;"a;\n""b""";{0}\nBo;Dahl;;2,50;{1}\nAnn;Alder;s2;;55,00'
)
WORKSHEET = (
    "Identifier\tFull name\tStatus\tWeek 1\n"
    '"Participant 7"\tSøren Ny\tok{0}\nParticipant 8\tBo Dahl\tok{1}\n'
)


@pytest.mark.parametrize(
    ("sheet", "encoding", "empty", "filled", "notes"),
    [
        (
            CANVAS,
            "cp1252",
            ["", '""'],
            ["60.00", '"0.00"'],
            ["Not found in g.csv: Ann Alder (s2)", "No grade for Cy Lund", "A Stranger (line 6)"],
        ),
        (
            MOODLE,
            "utf-8",
            ["-", ""],
            ["60,00", "0,00"],
            ["filled: Ann Alder (s2) has 55,00, and would get"],
        ),
        ("\ufeff" + WORKSHEET, "utf-16-be", ["", ""], ["\t60.00", "\t0.00"], []),
    ],
)
def test_into_changes_nothing_but_the_empty_cells(
    club, file, sheet, encoding, empty, filled, notes
):
    club.write("g.csv", sheet.format(*empty).encode(encoding))
    words = "grades", file, "--into", "g.csv", "--column", "week 1"
    done = club.cli(*words)
    assert done.stdout_bytes == sheet.format(*filled).encode(encoding)
    assert all(each in done.stderr for each in notes)
    club.cli(*words, "--to", "g.csv")
    assert Path("g.csv").read_bytes() == done.stdout_bytes


def test_into_places_nobody_by_a_guess(club, file):
    def filled(text, status=0, column="G"):
        club.write("g.csv", text)
        return club.cli("grades", file, "--into", "g.csv", "--column", column, status=status)

    for rows in ("s1,Bo Dahl,\n", "x,Bo Dahl,\ny,Bo Dahl,\n"):
        done = filled(f"id,name,G\n{rows}")
        assert done.stdout == f"id,name,G\n{rows}" and "not clearly anyone's" in done.stderr
    assert "It has: G" in filled("id,name,G\n", 2, "H").stderr
    assert "not a column for grades" in filled("id,name,G\n", 2, "name").stderr
    assert "can mean" in filled("id,name,G (1),G (2)\n", 2).stderr
    assert "allows 12 points" in filled("id,name,G,Maximum Grade\ns1,A,,12.00", 2).stderr
    assert (
        "the roster" in club.cli("grades", file, "--to", "tournaments/people.csv", status=2).stderr
    )


def moodle_numbers(club, *flags):
    """The `Name_number` of each folder in the zip of feedback."""
    club.cli("feedback", "--to", "back.zip", *flags)
    names = zipfile.ZipFile("back.zip").namelist()
    return {name.partition("_assignsubmission")[0] for name in names}


def test_moodles_zip_has_the_numbers_of_the_editions_own_assignment(club):
    file = roster(club, *PEOPLE, isolation="none", games=2, bots=["folder", "Timid"])
    week_1 = {"Ann Alder": {"b.py": bot(100)}, "Bo Dahl": {"b.py": bot(200)}}
    week_2 = {"Bo Dahl": {"b.py": bot(500)}, "Ann Alder": {"b.py": bot(600)}}
    imported(club, moodle(week_1)), arena.run(file, edition="1")
    imported(club, moodle(week_2)), arena.run(file, edition="2")
    assert moodle_numbers(club, "--edition", "1") == {"Ann Alder_900", "Bo Dahl_901"}
    imported(club, moodle(week_1 | {"Cy Lund": {"b.py": bot()}}))
    assert moodle_numbers(club) == {"Bo Dahl_900", "Ann Alder_901"}
    arena.run(file, edition="1", update=["s2", "s4"])
    assert moodle_numbers(club, "--edition", "1") == {"Ann Alder_900", "Bo Dahl_901", "Cy Lund_902"}


def test_without_editions_moodles_zip_is_for_the_latest_assignment(club):
    file = roster(club, *PEOPLE, isolation="none", games=2, bots=["folder", "Timid"])
    week_1, week_2 = (moodle({"Ann Alder": {"b.py": bot(n)}}, first=n) for n in (100, 200))
    imported(club, week_1), arena.run(file)
    imported(club, week_2), imported(club, week_1)
    assert moodle_numbers(club) == {"Ann Alder_200"}


def test_moodles_zip_follows_an_upload_that_turns_out_to_be_someone_elses(club):
    file = roster(club, *PEOPLE, isolation="none", games=2, bots=["folder", "Timid"])
    download = moodle({"Ann Alder": {"b.py": bot(100)}, "Who": {"b.py": bot(200)}})
    for id_ in ("s3", "s4"):
        imported(club, download, "--assign", f"Who_901_assignsubmission_file_={id_}")
    arena.run(file)
    club.cli("feedback", "--to", "back.zip")
    pages = [name for name in zipfile.ZipFile("back.zip").namelist() if name.endswith(".html")]
    assert [name.rpartition("/")[2] for name in pages] == ["s2.html", "s4.html"]


def test_an_earlier_releases_moodle_numbers_serve_only_for_the_latest_download(club):
    file = roster(club, *PEOPLE, isolation="none", games=2, bots=["folder", "Timid"])
    weeks = [moodle({"Ann Alder": {"b.py": bot(first)}}, first=first) for first in (100, 200)]
    for name, download in zip("12", weeks):
        imported(club, download), arena.run(file, edition=name)
    stored = json.loads(Path("bots/.imported.json").read_text())
    for person in stored["people"]:
        if person.pop("moodle_uploads", None):
            person["moodle"] = "Ann Alder_200"
    Path("bots/.imported.json").write_text(json.dumps(stored))
    assert moodle_numbers(club) == {"Ann Alder_200"}
    refused = club.cli("feedback", "--to", "back.zip", "--edition", "1", status=2)
    assert "Import that assignment's download" in refused.stderr
    imported(club, weeks[0])
    assert moodle_numbers(club, "--edition", "1") == {"Ann Alder_100"}


def test_moodles_zip_leaves_out_those_who_are_not_in_the_assignment(club, file):
    imported(club, moodle({"Søren Ny": {"b.py": bot()}, "Cy Lund": {"b.py": bot()}}, first=700))
    arena.run(file, edition="2")
    done = club.cli("feedback", file, "--to", "back.zip")
    assert zipfile.ZipFile("back.zip").namelist() == [
        "Søren Ny_700_assignsubmission_file/s1.matches.json",
        "Søren Ny_700_assignsubmission_file/s1.html",
        "Cy Lund_701_assignsubmission_file/s4.matches.json",
        "Cy Lund_701_assignsubmission_file/s4.html",
    ]
    assert "Ann Alder (s2), Bo Dahl (s3)" in done.stderr
    club.cli("feedback", file, "--to", "back.zip")
    download = club.write("d.zip", moodle({}))
    assert "not written by Arena" in club.cli("feedback", file, "--to", download, status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("command", ["grades", "links"])
def test_a_file_opens_in_excel_and_a_pipe_has_no_mark(club, file, command):
    roster(club, *PEOPLE, isolation="process")
    piped = club.start(command, file, encoding="utf-8").communicate()[0]
    assert next(csv.DictReader(piped.splitlines()))["id"] == "s1"
    with Path("a.csv").open("w") as out:
        club.start(command, file, stdout=out).communicate()
    club.cli(command, file, "--to", "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() == piped.encode("utf-8-sig")
