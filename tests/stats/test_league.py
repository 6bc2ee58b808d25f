import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.club import REPOSITORY, needs, query


@pytest.fixture
def club(club):
    """A season is the same wherever its bots ran, and this way is the quickest."""
    club.usual["isolation"] = "none"
    return club


def season(club):
    found = json.loads(club.cli("league", "tournaments/cup.yaml", "--output", "json").stdout)
    return found, {row["bot"]: row for row in found["standings"]}


def test_a_late_entrant_plays_only_the_new_matches(club):
    first = club.run(bots=["Timid", "Random", "Grandma"], seed=None, edition="week-1")
    second = club.run(bots=["Timid", "Random", "Grandma", "Chaser"], seed=None, edition="Week-1")
    assert (second.seed, second.reused, second.report.name) == (first.seed, 3, "cup-week-1.html")
    assert club.run(bots=["Timid", "Random"], seed=None, edition="../2").seed != first.seed
    club.run(bots=["Timid", "Daredevil"], seed=None)
    found, rows = season(club)
    assert (found["matches"], rows["Timid"]["games"], len(found["editions"])) == (7, 80, 2)
    assert "Daredevil" not in rows and rows["Chaser"]["weeks"][1] is None
    assert len(list(club.root.glob("results/*.html"))) == 3


def test_a_match_that_editions_share_counts_once(club):
    for edition in ("1", "2"):
        club.run(bots=["Timid", "Random"], edition=edition, fresh=True)
    found, rows = season(club)
    assert (found["matches"], rows["Timid"]["games"]) == (1, 20)


def test_an_alias_for_nobody_is_pointed_out(club):
    club.run(bots=["Timid", "Random"], edition="1")
    for aliases, warns in (({"timid": "Shy", "Shy": "Meek"}, False), ({"Timmid": "Shy"}, True)):
        file = club.tournament(bots=["Timid", "Random"], aliases=aliases)
        for command in ("league", "run"):
            said = club.cli(command, file).stderr
            assert ("has never played. Did you mean 'Timid'?" in said) == warns
            assert ("Warning" in said) == warns


@pytest.mark.parametrize("name", ["index.html", "week-1.html"])
def test_the_site_replaces_only_its_own_pages(club, name):
    club.run(bots=["Timid", "Random"], edition="week-1")
    theirs, words = (
        club.write(f"www/{name}", "<h1>Our club"),
        ("tournaments/cup.yaml", "--to", "www"),
    )
    assert f"{name} was not written by Arena" in club.cli("site", *words, status=2).stderr
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_text() == "<h1>Our club"
    theirs.unlink()
    for _ in range(2):
        club.cli("site", *words)
    assert "Timid" in theirs.read_text(encoding="utf-8")


@pytest.mark.slow
def test_renames_changes_and_absences(club):
    club.bot("Draft", "return Move(view.keeps[0], view.total(view.keeps[0]) > 1800)")
    club.run(bots=["Draft", "Timid", "Random"], games=400, seed=1, edition="week-1")
    before = season(club)[1]["Timid"]["weeks"][0]
    club.bot("Final", file="draft.py")
    strong = ["Final", "Timid", "MaxScore", "Chaser"]
    results = club.run(bots=strong, games=400, seed=2, edition="week-2", aliases={"draft": "Final"})
    _, rows = season(club)
    old, new = rows["Final"]["weeks"]
    assert "Draft" not in rows and new["changed"] and new["elo"] > old["elo"] + 50
    # Stronger company lowers Timid's rating in that week's own standings, but not in the season.
    assert (
        abs(rows["Timid"]["weeks"][1]["elo"] - before["elo"])
        < 15
        < before["elo"] - results.standing("Timid").elo
    )
    table = club.cli("league").stdout
    assert re.search(r"Random .* 1/2 .* -\n", table) and re.search(r"Final .* \*\d", table)
    assert "changed code" in results.report.read_text()


def test_editions_under_other_rules_are_left_out(club):
    club.run(bots=["Timid", "Random"], edition="old", rules={"target": 500})
    club.run(bots=["Timid", "Random"], edition="new")
    assert season(club)[0]["left_out"] == ["old"]


@pytest.mark.slow
def test_the_manuals_weekly_recipe_publishes_the_page(club, monkeypatch):
    needs("bwrap")
    recipe = (REPOSITORY / "examples/club/weekly.sh").read_text()
    club.cli("init", "--club")
    club.bot("Anna")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:/usr/bin:/bin")
    subprocess.run(["sh", club.write("weekly.sh", recipe), club.root / "www"], check=True, cwd="/")
    assert "The season" in (club.root / "www/index.html").read_text()
    assert "anna" in (club.root / "www/season.md").read_text()


@pytest.mark.slow
def test_a_crash_in_one_week_does_not_lift_those_who_met_it(club):
    club.bot("Frail", "return Move(view.keeps[0], view.total(view.keeps[0]) >= 400)")
    club.run(bots=["Frail", "Random", "Timid"], games=400, seed=1, edition="week-1")
    club.bot("Frail", "1 / 0")
    for week in (2, 3):
        club.run(bots=["Frail", "Random"], games=400, seed=week, edition=f"week-{week}")
    _, rows = season(club)
    assert {week["elo"] for week in rows["Random"]["weeks"]} == {rows["Random"]["elo"]}
    assert rows["Timid"]["rank"] < rows["Random"]["rank"]
    first, *_, last = rows["Frail"]["weeks"]
    assert rows["Frail"]["elo"] == pytest.approx((first["elo"] + last["elo"]) / 2, abs=1)


def test_an_edition_from_before_an_option_existed_still_counts(club):
    club.run(bots=["Timid", "Random"], edition="old")
    query(club, "UPDATE runs SET setup = json_remove(setup, '$.rules.two_triples')")
    club.run(bots=["Timid", "Random"], edition="new", seed=2)
    assert season(club)[0]["editions"] == ["old", "new"]


@pytest.mark.slow
def test_documents_count_for_reuse_but_not_for_a_seasons_versions(club):
    club.bot("Walker", top="def walk(): pass")
    club.bot("Reads", top="open('READ' + 'ME.md')")
    club.write("bots/README.md", "first")
    keys = {"bots": ["folder", "Timid", "Random"], "games": 2}
    assert not club.run(edition="1", **keys).faults
    for name in ("README.md", "notes.pdf", "docs/Rules.DOCX"):
        club.write(f"bots/{name}", "second")
    assert club.run(edition="2", **keys).reused == 1
    club.write("bots/weights.txt", "1")
    club.run(edition="3", **keys)
    for bot in ("Walker", "Reads"):
        assert [week["changed"] for week in season(club)[1][bot]["weeks"]] == [False, False, True]
