"""A season belongs to one file, keeps its order, and knows people by their ids."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

import arena
from arena import InputError
from tests.club import SHORT_FLAG, query
from tests.contest.course import bot, roster, rows_of
from tests.history.test_history import hand_in, league, play

FILE = "tournaments/cup.yaml"
KEYS = f"rules: {SHORT_FLAG}\ngames: 10\nanalysis: no\nisolation: process\nbots: folder\n"


def term(club, name, more=""):
    people = "".join(f"{id_},{name} {id_}\n" for id_ in (1, 2, 3))
    club.write(f"{name}/people.csv", f"id,name\n{people}")
    return club.write(f"{name}/course.yaml", f"{KEYS}roster: people.csv\n{more}")


def submissions(club, folder="bots"):
    for id_ in (1, 2, 3):
        club.write(f"{folder}/{id_}.py", bot(300 * id_))


def links(club, file):
    return {row["link"] for row in rows_of(club, "links", file)}


def editions(club, file):
    return json.loads(club.cli("league", file, "--output", "json").stdout)["editions"]


def test_two_files_of_one_name_share_no_season_no_links_and_no_submissions(club):
    submissions(club)
    autumn = term(club, "autumn")
    spring = term(club, "spring")
    arena.run(autumn, edition="a", workers=1)
    assert not links(club, autumn) & links(club, spring)
    assert "has not been played" in club.cli("grades", spring, status=2).stderr
    with pytest.raises(InputError, match=r"belong to the roster autumn.people.csv.*`bots_dir:`"):
        arena.run(spring, edition="s", workers=1)
    submissions(club, "later")
    arena.run(term(club, "spring", "bots_dir: ../later"), edition="s", workers=1)
    assert (editions(club, autumn), editions(club, spring)) == (["a"], ["s"])
    club.cli("feedback", autumn, "--to", "private")
    assert "another tournament" in club.cli("feedback", spring, "--to", "private", status=2).stderr


def test_a_copy_of_the_roster_is_the_same_people(club):
    submissions(club)
    arena.run(term(club, "autumn"), workers=1)
    shutil.copytree("autumn", "retake")
    assert len(arena.run("retake/course.yaml", workers=1).standings) == 3


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree])
def test_a_moved_project_keeps_its_season_and_its_links(club, how):
    submissions(club)
    arena.run(term(club, "autumn"), edition="1", workers=1)
    before = links(club, "autumn/course.yaml")
    os.chdir(how(club.root, club.root.with_name("elsewhere")))
    arena.run("autumn/course.yaml", edition="2", workers=1)
    assert editions(club, "autumn/course.yaml") == ["1", "2"]
    assert links(club, "autumn/course.yaml") == before


def test_a_moved_file_says_where_it_lay(club):
    submissions(club)
    arena.run(term(club, "autumn"), edition="1", workers=1)
    before = links(club, "autumn/course.yaml")
    Path("autumn").rename("fall")
    said = club.cli("run", "fall/course.yaml", "--edition", "2", "--workers", 1).stderr
    (line,) = re.findall("add `(formerly: .*)`", said)
    club.write("fall/course.yaml", Path("fall/course.yaml").read_text() + line)
    assert editions(club, "fall/course.yaml") == ["1", "2"]
    assert links(club, "fall/course.yaml") == before
    for former, said in [("../fall/people.csv", "still there"), ("old.yaml", "No season")]:
        other = club.write("fall/other.yaml", f"{KEYS}formerly: {former}")
        assert said in club.cli("run", other, status=2).stderr


def test_editions_keep_their_order_when_runs_are_corrected_and_deleted(club):
    hand_in(club, A=350, B=3000, C=2500)
    play(club, "week-1", seed=1)
    hand_in(club, A=5000, B=350)
    play(club, "week-2", seed=1)
    corrected = play(club, "week-1", update="C", seed=1)
    club.cli("runs", "--delete", 1)
    assert editions(club, FILE) == ["week-1", "week-2"]
    assert play(club, "week-1", seed=1) == corrected and corrected.standings[0].bot == "A"
    final = club.write("tournaments/final.yaml", "bots: [{top: 1, of: cup.yaml}, Timid]")
    assert {row.bot for row in arena.run(final, games=2, analysis=False).standings} == {
        "B",
        "Timid",
    }


def test_a_disqualification_never_moves_to_a_namesake(club):
    submissions(club)
    for people in (["1,Anna", "2,Anna", "3,Bo"], ["2,Anna", "1,Anna", "3,Bo"]):
        file = roster(club, *people, isolation="none", disqualified=["Anna (2)"])
        assert re.search("Give the id: [12] or [12]", club.cli("run", file, status=2).stderr)


def test_a_disqualification_outlasts_an_edited_alias(club):
    submissions(club)
    keys = {"isolation": "none", "disqualified": ["Lucky"]}
    arena.run(roster(club, "1,Anna,Lucky", "2,Bo", "3,Cy", **keys), edition="1")
    file = roster(club, "1,Anna,Innocent", "2,Bo", "3,Cy", **keys)
    assert arena.run(file, edition="2").disqualified == ("Innocent",)
    assert league(club, file)["Innocent"]["rank"] == ""
    roster(club, "1,Anna,Innocent", "2,Bo,Lucky", "3,Cy", **keys)
    assert re.search("cup.yaml, disqualified: .*1 or 2", club.cli("grades", file, status=2).stderr)
    roster(club, "1,Anna", "2,Bo", "3,Cy", **keys | {"disqualified": ["Never used"]})
    assert "Write the person's id" in club.cli("grades", file, status=2).stderr


def test_the_matches_of_the_disqualified_leave_every_figure(club):
    hand_in(club, A="1 // (view.turn_points < 300) * 900", B=600, Cheat=350)
    play(club, "1", seed=1)
    without = play(club, seed=1, exclude="Cheat")
    club.tournament(disqualified="Cheat")
    pages = [Path(club.cli("report", run).stdout.strip()).read_text() for run in (1, 2)]
    cards = [page[page.index('<section id="bots"') :].split("</section>")[0] for page in pages]
    counts = [re.findall(r"<dt>(.*?)</dt>\s*<dd>(.*?)</dd>", card) for card in cards]
    steady = [[pair for pair in each if "hink" not in pair[0]] for each in counts]
    assert steady[0] == steady[1] and ("Faults", str(without.standing("A").faults)) in steady[0]
    assert f"{without.decisions:,} decisions" in pages[0]


def test_a_knockout_has_one_winner_after_a_disqualification(club):
    hand_in(club, A=350, B=3000, C=2500, D=4000)
    first, second = (row.bot for row in play(club, format="knockout", seed=1).standings[:2])
    club.tournament(disqualified=first)
    page = re.sub("<[^>]*>", "", Path(club.cli("report", 1).stdout.strip()).read_text())
    assert f"{second} wins" in page and f"{first} wins" not in page


def test_failed_uploads_are_not_nothing(club):
    submissions(club)
    file = roster(club, "1,Anna", "2,Bo", "4,Di", "5,Ed", isolation="process")
    club.cli("links", file)
    for version in range(1, 8):
        row = f"'cup', '4', {version}, 'bot.py', '2026', 'failed', NULL, NULL"
        query(club, f"INSERT INTO uploads VALUES ({row})")
    arena.run(file, edition="1", workers=1)
    reasons = {row["id"]: row["reason"] for row in rows_of(club, "grades", file)}
    assert (reasons["4"], reasons["5"]) == (
        "no upload was accepted: 7 failed.",
        "handed in nothing",
    )
    club.cli("feedback", file, "--to", "private")
    assert "7 failed" in Path("private/4.html").read_text()
    said = club.cli("check", "--all", "--tournament", file, "--games", 2, status=1).stdout
    assert "7 failed" in said


@pytest.mark.parametrize(("command", "status"), [("links", 0), ("league", 2)])
def test_a_renamed_file_is_told_of_its_season(club, command, status):
    submissions(club)
    arena.run(term(club, "autumn"), edition="1", workers=1)
    file = Path("autumn/course.yaml").rename("autumn/dice.yaml")
    said = club.cli(command, file, status=status).stderr
    assert said.count("add `formerly: course.yaml`") == 1


def test_a_final_from_before_the_roster_has_todays_names(club):
    hand_in(club, Anna_Berg=350, Bo_Dahl=600)
    play(club, "1")
    final = club.write("tournaments/final.yaml", "bots: [{top: 2, of: cup.yaml}]")
    arena.run(final, games=2, analysis=False, isolation="none")
    for old, id_ in [("anna_berg", 1), ("bo_dahl", 2)]:
        Path(f"bots/{old}.py").rename(f"bots/{id_}.py")
    people = "1,Anna Berg,Lucky", "2,Bo Dahl,Hot", "3,Cy,"
    file = roster(club, *people, aliases={"Anna_Berg": 1, "Bo_Dahl": 2})
    club.cli("site", file, "--to", "public")
    club.cli("report", 2)
    for page in (*Path("public").glob("*.html"), Path("results/final.html")):
        assert "Lucky" in page.read_text() and not re.search("(?i)berg|dahl", page.read_text())
    query(club, "INSERT INTO uploads VALUES ('cup', '3', 1, 'b.py', '2027', 'failed', NULL, NULL)")
    assert "1 failed" in rows_of(club, "grades", file)[2]["reason"]
