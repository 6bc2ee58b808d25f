"""What `site` and `feedback` write, replace and remove."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

import arena
from tests.club import REPOSITORY, SHORT_FLAG, needs, query
from tests.contest.course import bot, roster

FILE, FINAL = "tournaments/cup.yaml", "tournaments/final.yaml"
QUICK = f"games: 2\nanalysis: no\nisolation: none\nrules: {SHORT_FLAG}\n"


@pytest.fixture(autouse=True)
def _two_weeks(club):
    for id_, points in (("4103", 300), ("4104", 600)):
        club.write(f"bots/{id_}.py", bot(points))
    roster(club, "4103,Anna,Ace", "4104,Bo,", isolation="none", games=2)
    club.write(FINAL, f"name: The final\nbots: [{{top: 2, of: cup.yaml}}]\n{QUICK}")
    for week in ("week-1", "week-2"):
        arena.run(FILE, edition=week, report=False)


def pages(club, folder="public"):
    return {path.name: path.read_text() for path in (club.root / folder).iterdir()}


def as_older_pages(club):
    for path in club.root.glob("public/*.html"):
        path.write_text(re.sub('<meta name="arena-site".*', "", path.read_text()))


@pytest.mark.parametrize("is_older", [False, True])
def test_a_deleted_editions_page_is_taken_down(club, is_older):
    club.cli("site", FILE, "--to", "public")
    club.write("public/about.html", "<h1>Our club")
    club.cli("report", 1, "--report", "public/sent.html")
    if is_older:
        as_older_pages(club)
    club.cli("runs", "--delete", 1)
    assert "Removed public/week-1.html" in club.cli("site", FILE, "--to", "public").stderr
    assert pages(club).keys() == {"index.html", "week-2.html", "about.html", "sent.html"}
    club.cli("runs", "--delete", 2)
    assert "not been played" in club.cli("site", FILE, "--to", "public", status=2).stderr
    assert pages(club).keys() == {"about.html", "sent.html"}


@pytest.mark.parametrize("is_older", [False, True])
def test_a_final_joins_its_season(club, is_older):
    club.cli("site", FILE, "--to", "public")
    arena.run(FINAL)
    if is_older:
        as_older_pages(club)
        query(club, "UPDATE runs SET setup = json_remove(setup, '$.final_of')")
    club.cli("site", FINAL, "--to", "public")
    joined = pages(club)
    assert all(f'href="{name}.html"' in joined["index.html"] for name in ("week-1", "final"))
    assert "The final" in joined["final.html"] and "Anna" not in "".join(joined.values())
    club.cli("site", FILE, "--to", "public")
    assert pages(club) == joined
    club.cli("site", FINAL, "--to", "alone")
    assert pages(club, "alone").keys() == {"index.html"}
    club.cli("site", FILE, "--to", "alone")
    assert pages(club, "alone") == joined


def test_a_final_of_a_final_has_the_roster_too(club):
    arena.run(FINAL)
    last = club.write("tournaments/last.yaml", f"bots: [{{top: 2, of: final.yaml}}]\n{QUICK}")
    assert {row.bot for row in arena.run(last).standings} == {"Ace", "Bo"}
    club.cli("site", FILE, "--to", "public")
    assert "last.html" in pages(club)["index.html"]


def test_the_site_of_another_tournament_or_store_is_not_replaced(club):
    club.cli("site", FILE, "--to", "public")
    before, other = (
        pages(club),
        club.write("tournaments/other.yaml", f"bots: [Timid, Random]\n{QUICK}"),
    )
    arena.run(other)
    assert "another tournament" in club.cli("site", other, "--to", "public", status=2).stderr
    shutil.rmtree("results")
    arena.run(FILE, edition="week-3")
    assert "another store" in club.cli("site", FILE, "--to", "public", status=2).stderr
    assert pages(club) == before


@pytest.mark.parametrize("name", ["4104.html", "4104.matches.json"])
def test_feedback_replaces_only_feedback(club, name):
    theirs = club.write(f"private/{name}", "<!doctype html>Well done, Bo.")
    assert name in club.cli("feedback", FILE, "--to", "private", status=2).stderr
    assert pages(club, "private") == {name: "<!doctype html>Well done, Bo."}
    theirs.unlink()
    for week in ("week-1", "week-2"):
        club.cli("feedback", FILE, "--to", "private", "--edition", week)
        assert week in theirs.read_text()


def test_private_pages_and_the_site_share_no_folder(club):
    club.cli("site", FILE, "--to", "public")
    before = pages(club)
    (club.root / "www").symlink_to("public")
    for folder in ("public", "public/private", "www"):
        assert "published site" in club.cli("feedback", FILE, "--to", folder, status=2).stderr
    assert "every bot" in club.cli("feedback", FILE, "--to", "bots/notes", status=2).stderr
    assert pages(club) == before
    club.cli("feedback", FILE, "--to", "out/private")
    for folder in ("out", "out/private"):
        assert "is private" in club.cli("site", FILE, "--to", folder, status=2).stderr
    assert not list(club.root.glob("out/**/index.html"))


def test_a_season_does_not_begin_again_in_silence(club):
    assert "new season" not in club.cli("run", FILE, "--edition", "week-3").stderr
    store = club.write("results/arena.db", "")
    assert "is an empty file" in club.cli("run", FILE, "--edition", "week-4", status=2).stderr
    store.unlink()
    assert "week-4 begins a new season" in club.cli("run", FILE, "--edition", "week-4").stderr


GH = """#!/bin/sh
case $2 in
view) jq -r "$7" assets.json ;;
download) cp "release/$5" "$7" ;;
upload) cp "$4" release/ ;;
esac
"""


@pytest.mark.slow
def test_the_guides_workflow_passes_over_a_failed_upload(club):
    needs("jq"), needs("bwrap")
    workflow = yaml.safe_load((REPOSITORY / "examples/club/weekly.yml").read_text())
    (script,) = (
        step["run"] for step in workflow["jobs"]["play"]["steps"] if step.get("name") == "Play"
    )
    club.write("bin/gh", GH).chmod(0o755)
    club.write("bin/arena", f'#!/bin/sh\nexec {sys.executable} -m arena "$@"').chmod(0o755)
    shutil.copy(FILE, "tournaments/weekly.yaml")
    arena.run("tournaments/weekly.yaml", edition="earlier", store="release/1.db", report=False)
    club.write("release/2.db", "")
    failed = {"name": "2.db", "size": 0, "state": "starter"}

    def play(*assets):
        shutil.rmtree("results", ignore_errors=True)
        club.write("assets.json", json.dumps({"assets": assets}))
        return subprocess.run(["bash", "-ec", f'PATH="$PWD/bin:$PATH"\n{script}']).returncode

    assert play(failed) != 0 and len(list(club.root.glob("release/*.db"))) == 2
    assert play({"name": "1.db", "size": 9, "state": "uploaded"}, failed) == 0
    assert "earlier.html" in pages(club) and len(list(club.root.glob("release/*.db"))) == 3
