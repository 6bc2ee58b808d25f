import pytest

import arena
from arena import InputError
from arena.config.course.roster import read_roster
from tests.club import query
from tests.contest.course import bot, roster

WANTED = [("007", "Søren Ærø", "Blå"), ("s2", "Jensen, Anna", "")]


@pytest.mark.parametrize(
    "saved",
    [
        'id,name,alias\n007,Søren Ærø,Blå\ns2,"Jensen, Anna",\n'.encode(),
        "\ufeffID;Name;Alias\r\n007;Søren Ærø;Blå\r\n;;\r\ns2;Jensen, Anna\r\n".encode(),
        "Hold 3\n\nMail;ALIAS; Name ;Id\na@b;Blå;Søren Ærø;007\n;;Jensen, Anna;s2".encode("cp1252"),
        'sep=;\rid;name;alias\r="007"; Søren\u00a0Ærø ;Bla\u030a\rs2;"Jensen, Anna";'.encode(),
        "id\tname\talias\n007\tSøren Ærø\tBlå\ns2\tJensen, Anna\t\n".encode("utf-16"),
    ],
)
def test_a_roster_as_spreadsheets_save_it(club, saved):
    people = read_roster(club.write("people.csv", saved), "people.csv")
    assert [(person.id, person.name, person.alias) for person in people] == WANTED


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("student,hold\n1,A", "needs a row of headings with id and name"),
        ("id,name\ns1,A\n\nS1,B", "line 4: The id S1 is on line 2 too"),
        ("id,name\n,A", "line 2: A has no id"),
        ("id,name\n1,", "line 2: 1 has no name"),
        ("id,name\n1,Jensen, Anna", "line 2: This row has more cells"),
        ('id,name\n1,"A\n2,B', "line 2: Check the quotes"),
        ("id,navn\n1,S¿ren", "line 2: The letters of S¿ren are garbled"),
        ("id,name,ID\n1,A,2", "two columns called id"),
        ("id;name\n2,02E+11;A", "line 2: The spreadsheet has rounded"),
    ],
)
def test_a_doubtful_roster_is_refused(club, text, said):
    with pytest.raises(InputError, match=said):
        read_roster(club.write("people.csv", text), "people.csv")


@pytest.mark.parametrize("format_", ["round-robin", "swiss", "knockout"])
def test_editing_a_name_or_an_alias_changes_no_game(club, format_):
    for at in range(4):
        club.write(f"bots/s{at}.py", bot("self.rng.randrange(900)"))
    keys = {"format": format_, "isolation": "none", "games": 6}
    first = arena.run(roster(club, "s0,A", "s1,B", "s2,C", "s3,D", **keys))
    file = roster(club, "s3,Ann", "s2,Ann", "s1,B,Grandma", "s0,Zoe", **keys)
    again = arena.run(file)
    fresh = arena.run(file, fresh=True)
    names = {"A": "Zoe", "B": "Grandma (2)", "C": "Ann (2)", "D": "Ann"}
    assert again.reused == len(again.matches) and again == fresh
    assert {(names[r.bot], r.rank, r.wins) for r in first.standings} == {
        (r.bot, r.rank, r.wins) for r in fresh.standings
    }
    assert all(list(match.bots) == sorted(match.bots) for match in fresh.matches)
    assert not any('"s' in bots for (bots,) in query(club, "SELECT bots FROM matches"))
    assert "0 changed" in club.cli("replay", "1.1", "--bot", fresh.matches[0].bots[0]).stdout


def test_a_broken_or_missing_submission_stops_nobody_even_if_it_is_named(club):
    club.write("bots/s1.py", bot())
    club.write("bots/s2.py", "oops(")
    file = roster(club, "s1,A", "s2,B", "s3,C", bots=["s1", "s2", "s3", "Timid"])
    said = club.cli("run", file)
    assert "2 bots" in said.stdout and "C (s3)" in said.stderr
    assert "Left out: B (s2.py): line 1" in said.stderr
    assert "Left out: B (s2.py): line 1" in club.cli("bots", file).stderr


CANVAS = """{},ID,SIS User ID,SIS Login ID,Section,Week 1 (77)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Alder, Ann",4101,s1,ann,Hold 1,
"Ærø, Søren Bo",4102,,so,Hold 1,7
"Student, Test",9,,%s,Hold 1,
""" % ("0a" * 20)
FROM_CANVAS = [("4101", "Ann Alder", "4101", ""), ("4102", "Søren Bo Ærø", "4102", "")]
BY_NUMBER = [("s1", "Ann Alder", "", ""), ("so@example.org", "Søren Ærø", "", "")]
ROWS = "\nAnn,Alder,s1,ann@example.org\nSøren,Ærø,,so@example.org"


@pytest.mark.parametrize(
    ("text", "people"),
    [
        (CANVAS.format("Student"), FROM_CANVAS),
        (CANVAS.format("Studerende").replace("Student, Test", "Teststuderende"), FROM_CANVAS),
        ("First name,Last name,ID number,Email address" + ROWS, BY_NUMBER),
        ("First name,Surname,ID number,Email address" + ROWS, BY_NUMBER),
        ("Fornavn,Efternavn,ID-nummer,E-mailadresse" + ROWS, BY_NUMBER),
        ("First Name,Last Name,SID,Email" + ROWS, BY_NUMBER),
        ("First name,Last name,Email address\nSøren,Ærø,so@example.org", BY_NUMBER[1:]),
        (
            "Identifier,Full name,Email address,Status,Grade\nParticipant 501,Ann Alder,a@b.dk,,",
            [("a@b.dk", "Ann Alder", "", "Participant 501")],
        ),
        ("Identifikator;Status\nDeltager 5;", [("Deltager 5", "Deltager 5", "", "Deltager 5")]),
        (
            "First Name;Last Name;SID\nA;B;20 271 001\nTotal;;20.271.001",
            [("20271001", "A B", "", "")],
        ),
        ("id,name,navn,email\n1,A,B,c@d.dk", [("1", "A", "", "")]),
    ],
)
def test_a_class_list_is_a_roster_as_it_is(club, text, people):
    found = read_roster(club.write("people.csv", text), "people.csv")
    assert [
        (person.id, person.name, person.canvas_id, person.moodle_id) for person in found
    ] == people


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Søren Blå", "mac_roman"), ("René", "mac_roman"), ("Małgorzata", "cp1250")],
)
def test_a_roster_that_shows_another_encoding_is_refused(club, name, encoding):
    with pytest.raises(InputError, match="Save the file as CSV UTF-8"):
        read_roster(club.write("people.csv", f"id,name\n1,{name}".encode(encoding)), "people.csv")


def test_a_persons_deadline_is_read_as_the_files_is(club):
    text = "id,name,deadline\n1,A,2027-03-01 23:59+01:00\n2,B,"
    first, second = read_roster(club.write("people.csv", text), "people.csv")
    assert first.deadline.isoformat() == "2027-03-01T23:59:00+01:00" and second.deadline is None
    with pytest.raises(InputError, match="line 3: Write the deadline as"):
        read_roster(club.write("people.csv", f"{text}01/03/2027"), "people.csv")
