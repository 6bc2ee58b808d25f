"""These tests cover corrections, disqualifications and finals."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena import ArenaError, InputError
from arena.store.schema import SCHEMA_VERSION
from tests.club import SHORT, match_between, query
from tests.contest.course import bot, roster, rows_of

FIXTURES = Path(__file__).parents[1] / "fixtures"


def hand_in(club, **points):
    for name, limit in points.items():
        club.write(f"bots/{name.lower()}.py", bot(limit, name=name))


def play(club, edition=None, update=(), **keys):
    file = club.tournament(**{"isolation": "none", "seed": None, "games": 40} | keys)
    return arena.run(file, edition=edition, update=update)


def league(club, *more):
    return {row["bot"]: row for row in rows_of(club, "league", *more, "--output", "csv")}


@pytest.mark.slow
def test_a_followed_edition_plays_with_its_own_code_field_and_rules(club, capsys):
    hand_in(club, A=300, B=600, C="1 / 0")
    sweep = {"bot": "Threshold", "name": "T", "params": {"points": 200}}
    first = play(club, "1", bots=["folder", sweep])
    hand_in(club, A=5000, C=350, Late=400)
    (club.root / "bots/b.py").unlink()
    later = {"rules": SHORT | {"target": 1000}, "games": 10, "format": "swiss"}
    play(club, "2", **later)
    again = play(club, "1", **later)
    assert again == first and again.reused == 6
    assert "keeps its own rules, games, format" in capsys.readouterr().err
    fixed = play(club, "1", update="c", **later)
    assert not fixed.faults and fixed.reused == 3
    assert match_between(fixed, "A", "B") == match_between(first, "A", "B")
    assert len(play(club, "1", update=["Late"], **later).standings) == 5
    assert play(club, "1", **later | {"games": 60}).matches[0].games == 60
    assert len(play(club, "1", update="all", **later).standings) == 3


def test_update_is_refused_where_it_would_do_nothing(club):
    hand_in(club, A=300, B=600)
    play(club, "1")
    play(club, "2")
    for edition, update, cause in (
        (None, "A", "needs edition="),
        ("w", "A", "no edition"),
        ("1", "Nobody", "no entrant"),
    ):
        with pytest.raises(InputError, match=cause):
            play(club, edition, update)


def test_the_latest_edition_can_be_corrected_for_one_entrant(club):
    hand_in(club, A=300, B=600, C=900)
    first = play(club, "1")
    hand_in(club, A=5000, C=350)
    assert match_between(play(club, "1", update="C"), "A", "B") == match_between(first, "A", "B")


def test_code_is_kept_once_and_goes_with_its_last_run(club):
    hand_in(club, A=300, B=600)
    club.write("bots/weights.bin", bytes(9_000_000))
    play(club)
    play(club)
    count = "SELECT count(DISTINCT hash), count(*) FROM files"
    assert query(club, count) == [(5, 6)]
    club.cli("runs", "--delete", 1)
    assert query(club, count) == [(5, 6)]
    club.cli("runs", "--delete", 2)
    assert query(club, count) == [(0, 0)]


def test_damaged_code_is_not_played(club):
    hand_in(club, A=300, B=600)
    play(club, "1")
    play(club, "2")
    hand_in(club, A=350)
    query(club, "UPDATE files SET data = x'00' WHERE hash NOT LIKE '%.json'")
    with pytest.raises(ArenaError, match="stored code of A is damaged"):
        play(club, "1")


def test_where_no_code_was_kept_a_change_needs_a_flag(club):
    hand_in(club, A=300, B=600, C=450)
    first = play(club, "1")
    for at in range(3):
        place = f"$.entrants[{at}].has_code"
        query(club, f"UPDATE runs SET setup = json_set(setup, '{place}', json('false'))")
    hand_in(club, A=2000)
    play(club, "2")
    hand_in(club, B=100)  # Edition 2 kept what B was.
    with pytest.raises(InputError, match=r"does not hold that code for A, .* `update='NAME'`"):
        play(club, "1")
    assert match_between(play(club, "1", update="A"), "B", "C") == match_between(first, "B", "C")


@pytest.mark.parametrize("tallies", ["kept", "from the games"])
def test_the_disqualified_are_out_of_all_results_that_count(club, tallies):
    hand_in(club, A=50, B=1500, C=700, Cheat=350)
    play(club, "1", analysis=True, seed=1)
    if tallies != "kept":
        query(club, "UPDATE schedule SET tally = NULL")
    (club.root / "bots/cheat.py").unlink()
    second = play(club, "2", disqualified="cheat", analysis=True, seed=1)
    assert second.disqualified == ("Cheat",)
    rows = league(club)
    cheat = rows.pop("Cheat")
    assert cheat["rank"] == ""
    assert sorted(row["1"] for row in rows.values()) == ["1", "2", "3"]
    grades = rows_of(club, "grades", "tournaments/cup.yaml", "--edition", "1")
    assert {r["name"]: float(r["adjusted_win_rate"]) for r in grades if r["rank"]} == {
        row.bot: row.adjusted_win_rate for row in second.standings
    }
    assert "Disqualified: Cheat" in Path(club.cli("report", 1).stdout.strip()).read_text()


def test_a_disqualification_is_shown_checked_and_can_be_taken_back(club):
    hand_in(club, A=50, B=1500, C=700)
    file = club.tournament(disqualified=["B"], isolation="none")
    rows = rows_of(club, "run", file, "--output", "csv", "--edition", 1)
    assert [row["rank"] for row in rows] == ["1", "2", ""]
    assert "Disqualified: B." in club.cli("run", file, "--edition", 2).stdout
    with pytest.raises(InputError, match=r"line \d+: Nobody has the id or the name 'Bee'"):
        play(club, disqualified="Bee")
    (club.root / "bots/b.py").unlink()
    assert len(play(club, "1").standings) == 3


def test_earlier_names_lead_to_people(club):
    hand_in(club, Alpha=300, Beta=600)
    play(club, "1")
    (club.root / "bots/alpha.py").rename("bots/s1.py")
    (club.root / "bots/beta.py").rename("bots/s2.py")
    file = roster(club, "s1,Anna,Ace", "s2,Bo", aliases={"Alpha": "s1", "Beta": "s2"})
    arena.run(file, edition="2")
    assert {name: bool(row["1"] and row["2"]) for name, row in league(club).items()} == {
        "Ace": True,
        "Bo": True,
    }
    assert {row.bot for row in arena.run(file, edition="1").standings} == {"Ace", "Bo"}


@pytest.mark.slow
def test_other_rules_keep_their_ranks_and_the_best_editions_count(club):
    hand_in(club, A=350, B=2000, Gone=3500)
    play(club, "1", rules=SHORT | {"target": 3000}, seed=1)
    (club.root / "bots/gone.py").unlink()
    hand_in(club, A=3500, B=350)
    play(club, "2", seed=2)
    rows = league(club)
    assert (rows["A"]["1"], rows["A"]["2"]) == ("1", "2")
    assert (rows["Gone"]["1"], rows["Gone"]["elo"]) == ("3", "")
    page = (club.root / "results/cup-2.html").read_text()
    for said in (
        page,
        club.cli("league").stdout,
        club.cli("league", "--output", "markdown").stdout,
    ):
        assert "leaves out the editions that are unlike the latest" in " ".join(said.split())
    assert [(name, row["points"]) for name, row in rows.items()] == [
        ("B", "166.7"),
        ("A", "150.0"),
        ("Gone", "33.3"),
    ]
    rows = league(club, club.tournament(best_editions=1))
    assert [(name, row["points"]) for name, row in rows.items()] == [
        ("B", "100.0"),
        ("A", "100.0"),
        ("Gone", "33.3"),
    ]


@pytest.mark.slow
def test_a_final_takes_its_field_and_seeds_from_a_result(club):
    hand_in(club, A=50, B=350, C=900, D=3000)
    bots = ["folder", {"bot": "Threshold", "sweep": {"points": [400]}}]
    order = [row.bot for row in play(club, bots=bots, games=400, seed=1).standings]
    text = f"format: knockout\nbots: [{{top: 4, of: cup.yaml}}]\ndisqualified: {order[0]}\n"
    final = club.write("tournaments/final.yaml", text + "games: 2\nanalysis: no\nisolation: none")
    assert arena.run(final).stages[0] == ((order[1], order[4]), (order[2], order[3]))
    with pytest.raises(InputError, match="only 4 entrants in run 1"):
        arena.run(final, bots=[{"top": 5, "of": "cup.yaml"}])


def test_a_drawn_knockout_match_is_played_on_within_a_bound(club):
    hand_in(club, A=300, Twin=300, B=350, C=400)
    keys = {"format": "knockout", "games": 2, "seed": 1}
    assert len(play(club, bots=["A", "Twin"], tiebreaks=3, **keys).matches) == 4
    results = play(club, bots=["A", "B", "C"], tiebreaks=100, **keys)
    assert len(results.matches) > 2 == sum(bool(match.winner) for match in results.matches)
    assert results.standings[0].bot == results.matches[-1].winner
    said = club.cli("run", "tournaments/cup.yaml", "--details").stdout
    assert "played again" in said and "Winner" in said and "Semi-final" in said
    assert "after a draw" in results.report.read_text()


KILLED_AT = """
import os, sys
from pathlib import Path
from arena.store.database import Database
rows, left = Database.rows, [int(sys.argv[1])]
def dying(self, *query):
    left[0] -= 1
    return rows(self, *query) if left[0] else os.kill(os.getpid(), 9)
Database.rows = dying
Database(Path("results/arena.db"), create=True)
"""


@pytest.mark.slow
def test_a_kill_at_any_step_of_a_migration_loses_nothing(club):
    shutil.copytree(FIXTURES / "store-1", "results")
    expected = (club.root / "results/games.csv").read_text()
    versions = []
    for step in range(1, 100):
        died = subprocess.run([sys.executable, "-c", KILLED_AT, str(step)]).returncode
        assert club.cli("export", 1).stdout + club.cli("export", 2).stdout == expected
        tables = query(club, "SELECT name FROM sqlite_master WHERE name LIKE '%files'")
        versions.append((query(club, "PRAGMA user_version")[0][0], len(tables)))
        if not died:
            break
    assert set(versions) == {(1, 0), (SCHEMA_VERSION, 2)} and versions.count((1, 0)) > 5
