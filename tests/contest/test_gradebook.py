"""A cell of the gradebook is filled only when nothing about it is open."""

import csv
import io
import shutil
from pathlib import Path

import pytest

import arena
from arena.config.course.people import Person
from arena.contest.intake.matching import SenderEvidence, names_agree
from arena.contest.intake.senders import Reading
from arena.contest.results import grading
from arena.store.store import Store
from tests.contest.course import bot, imported, moodle, roster, rows_of, zipped

PEOPLE = ("1,Anna Berg", "2,Bo Dahl", "3,Cy Lund")
KEYS = {"isolation": "none", "games": 2, "seed": None, "grading": {"MaxScore": 100}}
SHEET = "id,name,G\n1,Anna Berg,\n2,Bo Dahl,\n3,Cy Lund,\n"
WITH_DAN = f"{SHEET}4,Dan Ek,\n"
CANVAS = (
    "Student,ID,Week 3: Dice bot (77),Final Score\n,,Manual Posting,\n"
    '    Points Possible,,{},(read only)\n"Berg, Anna",1,,\n"Dahl, Bo",2,,\n'
)
EVERYONE = {name: {"b.py": bot(100)} for name in ("Anna Berg", "Bo Dahl", "Cy Lund")}


@pytest.fixture(autouse=True)
def file(club, monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 200)
    path = roster(club, *PEOPLE, **KEYS)
    imported(club, moodle(EVERYONE))
    return path


def into(club, sheet, *flags, column="G", status=0):
    club.write("g.csv", sheet)
    return club.cli("grades", "--into", "g.csv", "--column", column, *flags, status=status)


def filled(club, sheet=SHEET, *flags):
    """Which rows have a grade, and what was said."""
    done = into(club, sheet, *flags)
    return [bool(row["G"]) for row in csv.DictReader(io.StringIO(done.stdout))], done.stderr


def grade(club):
    return float(rows_of(club, "grades")[0]["grade"])


@pytest.mark.parametrize("has_editions", [False, True])
def test_someone_who_is_held_or_missing_in_week_two_gets_no_grade_for_it(club, file, has_editions):
    def play(edition):
        if has_editions:
            arena.run(file, edition=edition)

    play("week-1")
    assert filled(club)[0] == [True, True, True]
    unclear = {"a.py": bot(500), "b.py": bot(600)}
    week_2 = moodle({"Anna Berg": {"b.py": bot(100)}, "Bo Dahl": unclear}, first=950)
    imported(club, week_2), play("week-2")
    cells, said = filled(club)
    assert cells == [True, False, False]
    assert "Left empty for Bo Dahl (2): a later hand-in was held or refused (several" in said
    assert "Left empty for Cy Lund (3)" in said and "Give --carried-over" in said
    assert filled(club, SHEET, "--carried-over")[0] == [True, False, True]
    rows = rows_of(club, "grades")
    assert [row["carried_over"] for row in rows] == ["False", str(has_editions), "True"]
    assert all(row["grade"] for row in rows)
    imported(club, week_2, "--main", "2=a.py")
    if has_editions:
        assert filled(club, SHEET, "--edition", "week-1")[0] == [True, True, True]
        assert filled(club, SHEET, "--edition", "week-2")[0] == [True, False, False]
        arena.run(file, edition="week-2", update="2")
    assert filled(club)[0] == [True, True, False]


def test_one_persons_file_and_an_old_download_carry_nobody_over(club):
    imported(club, moodle({name: {"b.py": bot(500)} for name in list(EVERYONE)[:2]}, first=950))
    imported(club, moodle(EVERYONE))
    assert filled(club)[0] == [True, True, False]
    imported(club, club.write("mail/3.py", bot(700)))
    assert filled(club)[0] == [True, True, True]


def test_an_upload_that_is_made_to_count_again_is_still_carried_over(club, file):
    arena.run(file, edition="1")
    imported(club, moodle({name: {"b.py": bot(500)} for name in EVERYONE}, first=950))
    imported(club, moodle(EVERYONE), "--again", 1)
    arena.run(file, edition="2")
    assert filled(club)[0] == [False, True, True]


def test_cells_that_are_filled_from_a_hand_edit_or_an_old_download_are_named(club):
    roster(club, *PEOPLE, "4,Dan Ek", **KEYS)
    imported(club, moodle({"Anna Berg": {"b.py": bot(500)}}, first=950))
    imported(club, moodle(EVERYONE | {"Dan Ek": {"b.py": bot()}}))
    club.write("bots/2/notes.txt", "Late again.")
    cells, said = filled(club, WITH_DAN, "--carried-over")
    assert cells == [True, True, True, True]
    assert "an old download: Bo Dahl (2) [by hand], " in said
    assert "Dan Ek (4) [download.zip]." in said


@pytest.mark.parametrize("has_editions", [False, True])
def test_a_late_upload_for_week_one_does_not_fill_week_twos_cell(club, has_editions):
    file = roster(club, *PEOPLE, "4,Dan Ek", **KEYS)
    if has_editions:
        arena.run(file, edition="week-1")
    imported(club, moodle({name: {"b.py": bot(500)} for name in EVERYONE}, first=950))
    imported(club, moodle(EVERYONE | {"Dan Ek": {"b.py": bot()}}))
    if has_editions:
        arena.run(file, edition="week-2")
    cells, said = filled(club, WITH_DAN)
    assert cells == [True, True, True, False]
    assert "Dan Ek (4): the graded hand-in came in an old download" in said
    assert all(filled(club, WITH_DAN, "--carried-over")[0])
    if has_editions:
        arena.run(file, edition="week-1", update="4")
        assert all(filled(club, WITH_DAN, "--edition", "week-1")[0])


def test_again_all_undoes_a_download_of_only_a_late_upload(club):
    week_2 = moodle({name: {"b.py": bot(500)} for name in EVERYONE}, first=950)
    imported(club, week_2)
    imported(club, moodle({"Cy Lund": {"b.py": bot(200)}}, first=902))
    assert filled(club)[0] == [False, False, True]
    imported(club, week_2, "--again", "all")
    assert all(filled(club)[0]) and Path("bots/3/b.py").read_text() == bot(500)


def test_someone_whose_folder_is_removed_is_not_advised_out_of_the_edition(club, file):
    arena.run(file, edition="1")
    shutil.rmtree("bots/3")
    cells, said = filled(club)
    assert cells == [True, True, False] and "--update" not in said
    assert "Cy Lund (3): the code that played in 1 is no longer in the bots folder" in said
    arena.run(file, edition="1", update="3")
    assert "No grade for Cy Lund (3): the code was removed" in filled(club)[1]


def test_the_reason_says_if_code_came_after_the_edition_or_was_removed(club, file):
    shutil.rmtree("bots/3")
    arena.run(file, edition="1")
    imported(club, club.write("mail/3.py", bot(700)))
    said = filled(club)[1]
    assert "Cy Lund (3): the code was removed" in said and "--edition 1 --update 3`" in said


def test_moodles_column_is_found_with_or_without_its_kind_and_its_scale(club):
    sheet = "id,name,Assignment: G (Real),Assignment: G (Percentage)\n1,Anna Berg,,\n"
    assert into(club, sheet, column="G (Real)").stdout.endswith(f",{grade(club):.2f},\n")
    assert "can mean" in into(club, sheet, status=2).stderr


def test_other_code_today_leaves_the_cell_empty_unless_the_edition_is_named(club, file):
    arena.run(file, edition="week 1")
    club.write("bots/2/b.py", bot(700))
    imported(club, moodle({"Cy Lund": {"report.pdf": ""}}, first=950))
    cells, said = filled(club)
    assert cells == [True, False, True]
    assert "`arena run --edition 'week 1' --update 2`" in said
    assert filled(club, SHEET, "--edition", "week 1")[0] == [True, True, True]


def test_an_upload_that_waits_for_its_check_leaves_the_cell_empty(club):
    club.cli("links")
    with Store(Path("results/arena.db"), write=True) as store:
        store.uploads.add("cup", "2", "b.py", zipped({"b.py": bot()}))
    cells, said = filled(club)
    assert cells == [True, False, True] and "still waits for `arena serve`" in said


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("id,name,G\n1,Xavier Young,\n2,Bo Dahl,\n", "has their id, but the name Xavier Young"),
        ("id,name,G\n1,Anna Young,\n2,B. E. Dahl,\n", "has their id, but the name Anna Young"),
        ("id,name,G\n9999,Anna Berg,\n2,Bo Dahl,\n", "has their name, but the id 9999"),
        ("id,name,G\n3,Anna Berg,\n2,Bo Dahl,\n", "could be another person's too"),
        (
            "First name,Last name,ID number,G\nAnna,Berg,9999,\nBo,Dahl,2,\n",
            "has their name, but the id 9999",
        ),
        ('Student,ID,G\n"Young, Xavier",1,\n"Dahl, Bo",2,\n', "but the name Xavier Young"),
        ('Student,ID,G\n"Berg, Anna",9999,\n"Dahl, Bo",2,\n', "but the id 9999"),
        (
            'Student,ID,SIS User ID,G\n"Berg, Anna",71,9999,\n"Dahl, Bo",72,2,\n',
            "but the id 9999",
        ),
    ],
)
def test_a_row_whose_id_or_name_contradicts_is_left_empty(club, sheet, said):
    cells, notes = filled(club, sheet)
    assert cells == [False, True]
    assert "Nothing is written for Anna Berg (1): line 2" in notes and said in notes


def test_evidence_that_contradicts_is_not_ignored():
    anna, bo = Person("1", "Anna"), Person("2", "Bo")
    reading = Reading("canvas", "anna", "2")
    assert SenderEvidence(reading, by_name={anna}).person == anna
    assert SenderEvidence(reading, by_name={anna}, doubtful={bo}).person is None
    assert SenderEvidence(reading, by_number={anna}, doubtful={bo}).person is None
    assert SenderEvidence(reading, by_name={anna}, by_number={anna}, doubtful={bo}).person == anna


@pytest.mark.parametrize(
    ("other", "agrees"),
    [
        ("Ny, Søren Åge", True),
        ("Soeren Aage Ny", True),
        ("S. Ny", True),
        ("Søren Ny", True),
        ("nysrenge", True),
        ("Søren Dahl", False),
        ("B. Ny", False),
        ("Bo", False),
    ],
)
def test_which_names_can_be_one_persons(other, agrees):
    assert names_agree("Søren Åge Ny", other) == names_agree(other, "Søren Åge Ny") == agrees


def test_a_column_with_another_maximum_needs_scale(club):
    name, points = "Week 3: Dice bot", grade(club)
    for maximum in ("10.00", '"1,000.00"'):
        assert "Give --scale" in into(club, CANVAS.format(maximum), column=name, status=2).stderr
    done = into(club, CANVAS.format("10.00"), "--scale", column=name)
    assert f'"Berg, Anna",1,{points / 10:.2f},' in done.stdout and "out of 10." in done.stderr
    again = into(club, done.stdout, "--scale", column=name)
    assert again.stdout == done.stdout and "Kept" not in again.stderr
    assert f",1,{points:.2f}," in into(club, CANVAS.format("100"), column=name).stdout
    assert "0 points" in into(club, CANVAS.format("0.00"), "--scale", column=name, status=2).stderr


def test_a_column_without_a_maximum_says_its_scale_and_refuses_another(club):
    assert "Filled 3 cells of 'G' with grades out of 100." in filled(club)[1]
    assert "states none" in into(club, SHEET, "--scale", status=2).stderr
    for flag in ("--scale", "--carried-over"):
        assert f"{flag} is for --into" in club.cli("grades", flag, status=2).stderr


def test_a_column_that_is_read_only_is_refused(club):
    assert "(read only)" in into(club, CANVAS.format(100), column="Final Score", status=2).stderr
    assert "discard" in into(club, "id,name,G (read only)\n1,Anna Berg,\n", status=2).stderr


def test_filled_cells_that_no_longer_agree_are_named_and_so_are_the_late(club):
    imported(club, zipped({"berganna_LATE_1_91_b.py": bot(100), "dahlbo_2_92_b.py": bot(100)}))
    roster(club, *PEOPLE, **KEYS, disqualified=["2"])
    points = grade(club)
    sheet = f"id,name,G\n1,Anna Berg,{points}\n2,Bo Dahl,41.91\n3,Cy Lund,7\n"
    done = into(club, sheet)
    assert done.stdout == sheet and "Anna Berg (1) has" not in done.stderr
    assert "Bo Dahl (2) has 41.91, and would get no grade: disqualified." in done.stderr
    assert f"Cy Lund (3) has 7, and would get {points:.2f}." in done.stderr
    assert "late, with nothing taken off for that: Anna Berg (1)." in done.stderr


def test_a_sheet_with_semicolons_and_no_number_yet_gets_a_decimal_point(club):
    done = into(club, "First name;Last name;ID number;G\nAnna;Berg;1;-\n")
    assert done.stdout.endswith(f"Anna;Berg;1;{grade(club):.2f}\n")


@pytest.mark.parametrize("has_roster", [True, False])
@pytest.mark.parametrize("identifier", ["Deltager{}", "Participant {}", "Teilnehmer/in{}"])
def test_a_blind_download_is_matched_and_graded(club, identifier, has_roster):
    rows = "".join(f"{identifier.format(number)},,100.00\n" for number in (901, 902, 903))
    worksheet = f"Identifier,G,Maximum Grade\n{rows}"
    club.write("tournaments/blind.csv", worksheet)
    Path("blind").mkdir()
    club.tournament(**KEYS, bots_dir="../blind", roster="blind.csv" if has_roster else None)
    word = identifier.format("").strip().replace("/", "")
    imported(club, zipped({f"{word}_{n}_assignsubmission_file/b.py": bot() for n in (901, 903)}))
    assert filled(club, worksheet)[0] == [True, False, True]
