"""A bot keeps its row in the season, whatever happens to other people's files."""

import json

import pytest
import yaml

import arena
from tests.contest.course import bot, roster

FILE = "tournaments/cup.yaml"


@pytest.fixture
def club(club):
    club.usual |= {"bots": ["folder", "Timid"], "isolation": "none", "games": 2}
    return club


def play(club, edition, **files):
    """Play an edition in which each file has a class of that name, and return what it said."""
    for old in (club.root / "bots").glob("*.py"):
        old.unlink()
    for file, name in files.items():
        club.write(f"bots/{file}.py", bot(name=name) if name else "def (")
    if not (club.root / FILE).exists():
        club.tournament()
    return club.cli("run", FILE, "--edition", edition).stderr


def weeks(club):
    """Return the editions in which each row of the season played, but for Timid's."""
    rows = json.loads(club.cli("league", FILE, "--output", "json").stdout)["standings"]
    played = {row["bot"]: "".join(w["edition"] for w in row["weeks"] if w) for row in rows}
    del played["Timid"]
    return played


def test_a_namesake_that_comes_and_goes_splits_nobody(club):
    play(club, "1", a="FirstBot")
    play(club, "2", a="FirstBot", b="FirstBot")
    play(club, "3", b="FirstBot")
    play(club, "4", a="FirstBot", b="FirstBot")
    assert weeks(club) == {"FirstBot": "124", "b.FirstBot": "234"}


def test_a_renamed_class_gets_the_line_that_joins_it_and_moves_nobody_else(club):
    play(club, "1", a="FirstBot", b="FirstBot")
    said = play(club, "2", a="FirstBot", b="Second")
    assert weeks(club) == {"a.FirstBot": "12", "b.FirstBot": "1", "Second": "2"}
    (line,) = [line for line in said.splitlines() if "aliases:" in line]
    club.tournament(**yaml.safe_load(line))
    assert weeks(club) == {"a.FirstBot": "12", "Second": "12"}
    said = play(club, "3", a="FirstBot", b="Third")
    assert "    aliases: {Second: Third, b.FirstBot: Second}" in said.splitlines()


def test_a_newcomer_does_not_take_the_row_of_a_file_that_is_broken(club):
    play(club, "1", a="FirstBot")
    said = play(club, "2", a="", b="FirstBot")
    play(club, "3", a="FirstBot", b="FirstBot")
    assert weeks(club) == {"FirstBot": "13", "b.FirstBot": "23"} and "aliases" not in said


def test_a_renamed_file_keeps_its_row(club):
    play(club, "1", a="FirstBot")
    play(club, "2", better="FirstBot")
    assert weeks(club) == {"FirstBot": "12"}


def test_a_file_keeps_its_row_beside_a_folder_of_the_same_name(club):
    club.tournament(name_by="file")
    play(club, "1", anna="MyBot")
    club.write("bots/anna/__init__.py", bot(name="Other"))
    play(club, "2", anna="MyBot")
    assert weeks(club) == {"anna": "12", "anna.Other": "2"}


@pytest.mark.parametrize("typed", ["FirstBot", "a.FirstBot"])
def test_a_disqualification_follows_the_bot_and_not_its_label(club, typed):
    play(club, "1", a="FirstBot", c="Third")
    club.tournament(disqualified=[typed])
    play(club, "2", a="FirstBot", b="FirstBot", c="Third")
    play(club, "3", a="FirstBot", b="Second", c="Third")
    assert weeks(club) == {"Third": "123", "b.FirstBot": "2", "Second": "3"}


def test_a_correction_keeps_the_rows(club):
    play(club, "1", a="FirstBot")
    play(club, "2", a="FirstBot", b="FirstBot")
    play(club, "3", b="FirstBot")
    arena.run(FILE, edition="2", update="b.FirstBot", workers=1)
    assert weeks(club) == {"FirstBot": "12", "b.FirstBot": "23"}


def test_files_that_are_named_after_a_rosters_ids_keep_their_past(club):
    play(club, "1", s1="Old", s2="FirstBot", own="House")
    play(club, "2", s1="FirstBot", s2="FirstBot", own="House")
    roster(club, "s1,Anna", "s2,Bo")
    play(club, "3", s1="FirstBot", s2="Newest", own="House")
    assert weeks(club) == {"Anna": "123", "Bo": "123", "House": "123"}
    club.tournament()
    play(club, "4", s1="FirstBot", s2="Newest", own="House")
    assert weeks(club) == {"Anna": "1234", "Bo": "1234", "House": "1234"}


def test_an_edit_is_measured_though_the_label_has_changed(club):
    club.write("bots/a.py", bot(name="FirstBot"))
    club.cli("run", club.tournament())
    club.write("bots/a.py", bot(300, name="FirstBot"))
    club.write("bots/b.py", bot(name="FirstBot"))
    assert "a.FirstBot changed: " in club.cli("run", FILE).stderr


def test_someone_else_with_the_same_class_name_gets_a_row_of_their_own(club):
    play(club, "1", anna="MyBot")
    (club.root / "bots/anna.py").unlink()
    club.write("bots/zed.py", bot(1500))
    said = club.cli("run", FILE, "--edition", "2").stderr
    assert "aliases: {MyBot: zed.MyBot}" in said and "changed:" not in said
    play(club, "3", anna="MyBot", zed="MyBot")
    assert weeks(club) == {"MyBot": "13", "zed.MyBot": "23"}


def test_a_roster_joins_a_bot_whose_first_name_was_its_owners_id(club):
    play(club, "1", cy="Cy")
    club.tournament(aliases={"Cy": "Cyrus"})
    play(club, "2", cy="Cyrus")
    roster(club, "cy,Cy Young", aliases={"Cy": "Cyrus"})
    assert "aliases" not in play(club, "3", cy="Cyrus")
    assert weeks(club) == {"Cy Young": "123"}


def test_a_correction_of_an_early_week_is_no_edit(club):
    play(club, "1", a="FirstBot")
    club.write("bots/a.py", bot(300, name="FirstBot"))
    assert "FirstBot changed" in club.cli("run", FILE, "--edition", "2").stderr
    for edition in "13":
        assert "changed:" not in club.cli("run", FILE, "--edition", edition).stderr


def test_a_namesakes_file_can_be_renamed_too(club):
    club.write("bots/anna.py", bot(300))
    club.write("bots/zed.py", bot(900))
    club.run(edition="1")
    (club.root / "bots/zed.py").rename("bots/zed2.py")
    club.run(edition="2")
    (club.root / "bots/zed2.py").unlink()
    (club.root / "bots/anna.py").rename("bots/ann.py")
    club.run(edition="3")
    assert weeks(club) == {"anna.MyBot": "123", "zed.MyBot": "12"}
