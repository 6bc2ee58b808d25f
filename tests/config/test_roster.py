import pytest

import arena
from arena import InputError
from arena.config.roster import read_roster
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
    assert [(each.id, each.name, each.alias) for each in people] == WANTED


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
    again, fresh = arena.run(file), arena.run(file, fresh=True)
    names = {"A": "Zoe", "B": "Grandma (2)", "C": "Ann (2)", "D": "Ann"}
    assert again.reused == len(again.matches) and again == fresh
    assert {(names[r.bot], r.rank, r.wins) for r in first.standings} == {
        (r.bot, r.rank, r.wins) for r in fresh.standings
    }
    assert all(list(match.bots) == sorted(match.bots) for match in fresh.matches)
    assert not any('"s' in bots for (bots,) in query(club, "SELECT bots FROM matches"))
    assert "0 changed" in club.cli("replay", "1.1", "--bot", fresh.matches[0].bots[0]).stdout


def test_a_broken_or_missing_submission_stops_nobody_even_if_it_is_named(club):
    club.write("bots/s1.py", bot()), club.write("bots/s2.py", "oops(")
    file = roster(club, "s1,A", "s2,B", "s3,C", bots=["s1", "s2", "s3", "Timid"])
    said = club.cli("run", file)
    assert "2 bots" in said.stdout and "C (s3)" in said.stderr
    assert "Left out: B (s2.py): line 1" in said.stderr
    assert "Left out: B (s2.py): line 1" in club.cli("bots", file).stderr
