"""Damage is named, has a cure, and harms nothing else."""

import json

import pytest

from tests.club import query

BOTS = ["Timid", "Random", "Grandma"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        "setup = replace(setup, 'target', CAST(x'ff' AS TEXT))",
        "setup = replace(setup, 'target', 'tarxet')",
        'setup = replace(setup, \'"players":2\', \'"players":""\')',
        "setup = substr(setup, 2)",
        "outcome = substr(outcome, 2)",
    ],
)
def test_a_damaged_run_blocks_no_other(club, damage):
    for week in (1, 2):
        club.run(bots=BOTS, edition=f"week-{week}", seed=week)
    query(club, f"UPDATE runs SET {damage} WHERE id = 1")
    said = club.cli("report", 1, status=1).stderr
    assert "Run 1 is damaged" in said and "arena runs --delete 1" in said
    assert len(json.loads(club.cli("runs", "--output", "json").stdout)) == 2
    season = club.cli("league")
    assert "week-2" in season.stdout and "The edition week-1 is left out" in season.stderr
    for words in (["report", 2], ["replay", "2.1.1"], ["export", 2]):
        club.cli(*words)
    assert club.run(bots=BOTS, edition="week-3", seed=1).reused == 3
    assert "damaged" not in club.cli("runs", "--delete", 1).stderr


@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.parametrize(
    "damage",
    [
        "records = CAST(substr(records, 1, 30) || x'fe' AS BLOB)",
        "records = CAST(substr(records, 1, 2) || x'63' || substr(records, 4) AS BLOB)",
        "notes = x'00'",
    ],
)
@pytest.mark.slow
def test_a_damaged_record_names_its_match_and_its_cure(club, damage, isolation):
    first = club.run(bots=BOTS, isolation=isolation)
    query(club, f"UPDATE batches SET {damage} WHERE match = 2 AND rotation = 0")
    if "records" in damage:
        for words in (["replay", "2.1"], ["export"]):
            said = club.cli(*words, status=1).stderr
            assert "run 1, match 2 (Grandma v Timid)" in said and "--fresh" in said
    said = club.cli("run", "tournaments/cup.yaml", status=1).stderr
    assert "match 2 (Grandma v Timid)" in said and "Run again" in said
    again = club.run(bots=BOTS, isolation=isolation)
    assert again == first and again.reused == 2


def test_a_damaged_match_is_told_from_those_that_are_summarised_with_it(club):
    first = club.run(bots="builtin")
    query(club, "UPDATE batches SET notes = x'00' WHERE match = 6")
    assert "match 6 (" in club.cli("run", "tournaments/cup.yaml", status=1).stderr
    again = club.run(bots="builtin")
    assert again == first and again.reused == len(first.matches) - 1


def test_a_damaged_match_of_the_last_run_does_not_stop_the_next(club):
    club.run(bots=BOTS)
    query(club, "UPDATE matches SET bots = substr(bots, 2) WHERE id = 1")
    assert club.run(bots=BOTS).reused == 2
