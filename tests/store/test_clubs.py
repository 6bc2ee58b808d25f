"""Seasons as releases 0.3.0 and 0.4.0 stored them."""

import json
import shutil
from pathlib import Path

import arena
from tests.club import REPOSITORY, needs

FILE = "tournaments/weekly.yaml"


def season(club):
    return json.loads(club.cli("league", "--output", "json").stdout)


def has_all_of(now, then):
    """Whether some JSON has all that it had, though it may have gained fields."""
    if isinstance(then, dict):
        return all(has_all_of(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(has_all_of, now, then))
    return now == then


def test_a_season_keeps_its_rows_and_keeps_its_ranking_until_its_next_edition(club):
    shutil.copytree(REPOSITORY / "tests/fixtures/club-0.3", club.root, dirs_exist_ok=True)
    then = json.loads(Path("expected/season.json").read_text())
    assert has_all_of(season(club), then)
    old_lines = Path("expected/season.csv").read_text().splitlines()
    new_lines = club.cli("league", "--output", "csv").stdout.splitlines()
    assert [line.rpartition(",")[0] for line in new_lines] == old_lines

    for corrected in "12":
        arena.run(FILE, edition=corrected, workers=1)
        assert has_all_of(season(club), then)

    arena.run(FILE, edition="3", workers=1)
    now = season(club)
    assert now["by_points"] and all(row["points"] for row in now["standings"])
    played = {row["bot"]: [bool(week) for week in row["weeks"]] for row in now["standings"]}
    assert played.keys() == {row["bot"] for row in then["standings"]}
    assert played["FirstBot"] == [False, True, True]


def test_a_club_opens_whole_and_its_stand_in_plays_on(club):
    needs("bwrap")
    shutil.copytree(REPOSITORY / "tests/fixtures/club-0.4", club.root, dirs_exist_ok=True)
    assert has_all_of(arena.load().to_dict(), json.loads(Path("expected/results.json").read_text()))
    assert has_all_of(season(club), json.loads(Path("expected/season.json").read_text()))
    assert "Chaser" in club.cli("replay", "1.1.1").stdout
    assert arena.run(FILE, edition="3", workers=1).standing("Third").stand_in
    assert {row["bot"] for row in season(club)["standings"]} == {
        *("FirstBot", "b.FirstBot", "Third", "Chaser")
    }
