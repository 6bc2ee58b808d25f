"""The rules for whose a gradebook's row is are tried on sheets alone, without any grading."""

import pytest

from arena.config.course.people import Person
from arena.config.course.roster import ClassList
from arena.contest.results.gradebook.owners import claims_of

ANNA = Person("s1", "Anna Marie Berg", alias="Dice Queen")
BO = Person("s2", "Bo Dahl")
CANVAS = "Student,ID,SIS User ID"
MOODLE = "Identifier,Full name,Email address"


def claims(*lines, graded=(ANNA, BO)):
    entries = list(ClassList("\n".join(lines), "sheet.csv").entries(need_ids=False))
    return claims_of(entries, graded)


def owners(*lines, **keys):
    return [claim.owner for claim in claims(*lines, **keys)]


@pytest.mark.parametrize(
    ("heading", "row", "owner"),
    [
        ("id,name", "S1,A. Berg", ANNA),
        ("id,name", "s1,Dice Queen", ANNA),
        ("id,name", "s1,", ANNA),
        ("id,name", ",Bo Dahl", BO),
        ("id,name", "77,Bo Dahl", BO),
        ("id,name", "s9,Cy Holm", None),
        (CANVAS, '"Berg, Anna",71,s1', ANNA),
        (CANVAS, '"Dahl, Bo",72,', BO),
        (MOODLE, "Participant 501,Bo Dahl,", BO),
        (MOODLE, "Participant 501,,s1", ANNA),
    ],
)
def test_a_row_is_someones_by_an_id_or_a_name(heading, row, owner):
    (claim,) = claims(heading, row)
    assert (claim.owner, claim.doubt, claim.entry.line) == (owner, "", 2)


def test_an_id_and_a_name_of_different_people_leave_the_row_to_nobody():
    (claim,) = claims("id,name", "s1,Bo Dahl")
    assert (claim.owner, claim.people) == (None, {ANNA, BO})
    assert claim.doubt == "line 2 could be another person's too. Correct its id or its name"


def test_a_strangers_name_contradicts_an_id():
    (claim,) = claims("id,name", "s2,Cy Holm")
    assert (claim.owner, claim.people) == (None, {BO})
    assert claim.doubt == (
        "line 2 has their id, but the name Cy Holm. If that is the same person, give the roster "
        "that name"
    )
    nameless = Person("s2", "s2")
    assert owners("id,name", "s2,Cy Holm", graded=[nameless]) == [nameless]


def test_another_id_contradicts_only_in_a_column_that_has_the_rosters_ids():
    first, second = claims("id,name", "s1,Anna Berg", "S9,Bo Dahl")
    assert (first.owner, second.owner) == (ANNA, None)
    assert second.doubt == (
        "line 3 has their name, but the id S9. If that is the same person, give them one id in "
        "both the sheet and the roster"
    )
    assert owners("id,name", "s1,Cy Holm", "s9,Bo Dahl") == [None, BO]
    assert owners("id,name", "s1,Anna Berg", ",Bo Dahl") == [ANNA, BO]


def test_an_email_contradicts_only_an_id_that_is_an_email():
    anna = Person("anna@example.org", "Anna Berg")
    sheet = "email,name", "anna@example.org,Anna Berg", "bo@example.org,Bo Dahl"
    assert owners(*sheet, graded=[anna, BO]) == [anna, BO]
    assert owners(*sheet, graded=[anna, Person("dahl@example.org", "Bo Dahl")]) == [anna, None]


def test_an_id_tells_namesakes_apart():
    namesakes = BO, Person("s3", "Bo Dahl", canvas_id="73")
    assert owners("id,name", "s3,Bo Dahl", ",Bo Dahl", graded=namesakes) == [namesakes[1], None]
    assert owners(CANVAS, '"Dahl, Bo",73,', graded=namesakes) == [namesakes[1]]


def test_an_id_is_read_as_a_roster_would_read_it():
    bo = Person("4102", "Bo Marie Dahl")
    assert owners("id,name", "4102.0,Bo Dahl", graded=[bo]) == [bo]
    assert owners("ID number,name", "4.102,Bo Dahl", graded=[bo]) == [bo]


def test_a_canvas_number_alone_does_not_make_a_row_someones():
    bo = Person("72", "Bo Dahl")
    (claim,) = claims(CANVAS, ",72,", graded=[Person("s2", "Bo Dahl", canvas_id="72")])
    assert claim.owner.id == "s2"
    (claim,) = claims(CANVAS, "B. Dahl,72,", graded=[bo])
    assert (claim.owner, claim.people) == (None, {bo})
    assert claim.doubt == (
        "line 2 may be theirs, but its number does not show that. Put the sheet's number in the "
        "roster's column `canvas_id` or `moodle_id`"
    )


def test_a_blind_worksheet_goes_by_moodles_number():
    listed = Person("s1", "Anna Berg", moodle_id="501")
    sender = Person("Participant_502", "Participant_502")
    sheet = "Identifier,Grade", "Participant 501,", "Deltager502,", "Participant 503,"
    assert owners(*sheet, graded=[listed, sender]) == [listed, sender, None]
    assert owners(*sheet, graded=[Person("s501", "Bo Dahl")]) == [None, None, None]


def test_bots_without_ids_are_known_by_their_names():
    bots = [Person("", "Walker"), Person("", "Runner")]
    assert owners("id,name", "1,Runner", "2,Walker", graded=bots) == bots[::-1]


def test_two_rows_of_one_person_are_both_left():
    first, other, second = claims("id,name", "s2,Bo Dahl", "s1,Anna Berg", ",Bo Dahl")
    assert (first.owner, other.owner, second.owner) == (None, ANNA, None)
    assert first.doubt == second.doubt == "lines 2 and 4 all seem to be theirs. Keep only one"


def test_an_id_and_its_owners_name_outweigh_a_number_from_canvas():
    """Anna's number in Canvas happens to be Bo's id."""
    bo = Person("72", "Bo Dahl")
    assert owners(CANVAS, '"Berg, Anna Marie",72,s1', graded=[ANNA, bo]) == [ANNA]
