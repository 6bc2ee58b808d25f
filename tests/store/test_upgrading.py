"""A project as release 0.1.0 left it. Its two files called course.yaml shared a season."""

import csv
import io
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.store.schema import SCHEMA_VERSION
from tests.club import REPOSITORY, needs, query
from tests.contest.course import bot, rows_of

AUTUMN, SPRING = "autumn/course.yaml", "spring/course.yaml"


@pytest.fixture(autouse=True)
def _project(club):
    shutil.copytree(REPOSITORY / "tests/fixtures/project-0.1", club.root, dirs_exist_ok=True)


def expected(name):
    return Path("expected", name).read_text()


def editions(club, file):
    return json.loads(club.cli("league", file, "--output", "json").stdout)["editions"]


def test_reading_changes_nothing_and_shows_what_it_showed(club):
    before = Path("results/arena.db").read_bytes()
    assert (editions(club, AUTUMN), editions(club, SPRING)) == (["week-1", "week-2"], ["spring-1"])
    assert club.cli("export", 4).stdout == expected("games.csv")
    grades = rows_of(club, "grades", AUTUMN)
    for column in ("name", "games", "win_rate", "given_away", "rank in week-1", "rank in week-2"):
        then = csv.DictReader(io.StringIO(expected("grades.csv")))
        assert [row[column] for row in grades] == [row[column] for row in then]
    assert grades[3]["reason"].startswith("no upload was accepted")
    assert all(0 < row.wasted < 1 for row in arena.load(4).standings)
    assert Path("results/arena.db").read_bytes() == before


def test_its_file_of_matches_fits_its_page(club):
    digest = json.loads(expected("1.matches.json"))["digest"]
    assert digest in club.cli("verify", "expected/1.matches.json").stdout
    assert digest in Path(club.cli("report", 4).stdout.strip()).read_text()
    club.cli("feedback", AUTUMN, "--to", "private")
    assert json.loads(Path("private/1.matches.json").read_text())["digest"] == digest
    club.cli("site", AUTUMN, "--to", "public")
    assert "Final" in Path("public/index.html").read_text()


@pytest.mark.parametrize(("named", "other"), [(AUTUMN, SPRING), (SPRING, AUTUMN)])
def test_shared_links_go_to_the_file_that_is_named(club, named, other):
    assert "whose links are to work" in club.cli("serve", status=2).stderr
    shared = {row["link"] for row in csv.DictReader(io.StringIO(expected("links.csv")))}
    assert {row["link"] for row in rows_of(club, "links", named)} <= shared
    assert not {row["link"] for row in rows_of(club, "links", other)} & shared


@pytest.mark.slow
def test_its_season_goes_on_and_a_stored_version_plays_as_it_was_recorded(club):
    needs("bwrap")
    first = arena.load(6)
    later = arena.run(AUTUMN, edition="week-3", workers=1)
    assert "observe" in later.not_loaded[0]["error"]
    again = arena.run(AUTUMN, edition="week-1", workers=1, fresh=True)
    assert again.matches == first.matches and not again.faults
    season = json.loads(club.cli("league", AUTUMN, "--output", "json").stdout)
    weeks = {row["bot"]: row["weeks"] for row in season["standings"]}
    assert [week["changed"] for week in weeks["Autumn Two"]] == [False, False, False]
    assert [week["changed"] for week in weeks["Autumn Three"]] == [False, True, False]
    assert "belong to the roster" in club.cli("run", SPRING, status=2).stderr


@pytest.mark.slow
def test_its_stored_code_is_other_peoples(club):
    needs("bwrap")
    for folder in ("bots", "autumn", "spring"):
        shutil.rmtree(folder)
    club.cli("check", "2@week-2", "--games", 2)
    assert query(club, "SELECT setup ->> 'isolation' FROM runs ORDER BY id")[-1] == ("sandbox",)


KILLED = """
import os, sys, pathlib
from arena.store.database import Database
rows, left = Database.rows, int(sys.argv[1])
def counted(*given):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
    return rows(*given)
Database.rows = counted
Database(pathlib.Path("results/arena.db"), create=True)
"""


@pytest.mark.slow
def test_a_kill_during_the_upgrade_loses_nothing(club):
    def everything():
        tables = query(club, "SELECT name FROM sqlite_master WHERE type = 'table'")
        return {name: query(club, f"SELECT * FROM {name}") for (name,) in tables}

    before, queries = everything(), 5
    while status := subprocess.run([sys.executable, "-c", KILLED, str(queries)]).returncode:
        assert status == -signal.SIGKILL
        if query(club, "PRAGMA user_version") == [(SCHEMA_VERSION,)]:
            break
        assert everything() == before
        queries += 20
    assert queries > 60 and club.cli("export", 4).stdout == expected("games.csv")


@pytest.mark.parametrize("was_imported", [True, False])
def test_its_submissions_stay_with_the_roster_that_first_had_them(club, was_imported):
    if not was_imported:
        Path("bots/.imported.json").unlink()
    club.write("download/1.py", bot(50))
    for words in (["import", "download", "--tournament"], ["run", "--isolation", "process"]):
        assert "belong to the roster autumn" in club.cli(*words, SPRING, status=2).stderr
