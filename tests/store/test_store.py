import csv
import json
import random
import re
import shutil
import sys
import time
from multiprocessing import get_context
from pathlib import Path

import pytest

import arena
from arena import ArenaError
from tests.club import REPOSITORY, SHORT, eventually, needs, query, stored_batches

FIXTURES = REPOSITORY / "tests" / "fixtures"


@pytest.mark.slow
def test_editing_one_bot_of_ten_replays_nine_matches(club, capsys):
    club.usual["isolation"] = "none"
    for n in range(10):
        club.bot(f"Bot{n}")
    assert club.run(games=2).reused == 0
    assert "identical" not in capsys.readouterr().err
    club.bot("Bot3", "return Move(view.keeps[-1], True)")
    edited = club.run(games=2)
    said = capsys.readouterr().err
    assert edited.reused == 36 and "played 9 matches, and reused 36." in said
    assert "Bot3 changed: " in said and "Since run" not in said
    fresh = club.run(games=2, fresh=True)
    assert fresh.reused == 0 and fresh.to_json() == edited.to_json()


@pytest.mark.slow
def test_whatever_decides_a_match_replays_it(club, monkeypatch):
    club.bot("Base")
    club.bot("Mine", top="import base", members="def __init__(self, x=0): pass")
    keys = {"bots": ["Mine", "Timid"], "games": 2, "isolation": "none"}
    club.run(**keys)
    assert club.run(**keys, name="Other", analysis=True, workers=1).reused == 1
    for change in (
        {"seed": 2},
        {"games": 4},
        {"rules": SHORT | {"entry": 50}},
        {"limits": {"move_seconds": 2}},
        {"isolation": "process"},
        {"bots": [{"bot": "Mine", "name": "Mine", "params": {"x": 1}}, "Timid"]},
        {"bots": [{"bot": "Mine", "name": "Renamed"}, "Timid"]},
    ):
        assert club.run(**keys | change).reused == 0, change
    for file in ("_helper.py", "data/weights.txt", "base.py"):
        club.write(f"bots/{file}", "# changed")
        assert club.run(**keys).reused == 0, file
    for part in ("tournament.reuse.engine", "entrants.fingerprints.python"):
        monkeypatch.setattr(f"arena.{part}", lambda: "other")
        assert club.run(**keys).reused == 0, part
    club.write("site/library-2.0.dist-info/METADATA", "")
    monkeypatch.setattr("sys.path", ["", str(club.root / "site"), *__import__("sys").path])
    assert club.run(**keys).reused == 0


@pytest.mark.parametrize("way", ["path file", "finder", "PYTHONPATH"])
def test_a_match_is_not_reused_after_an_edit_to_a_library(club, monkeypatch, way):
    """Installers make a library editable by a path in a file, or by a finder of their own."""
    project = club.write("project/odds_library/__init__.py", "").parents[1]
    site = club.write("site/odds-1.0.dist-info/top_level.txt", "odds_library\n").parents[1]
    monkeypatch.setattr("sys.path", ["", str(site), str(project), *sys.path])
    if way == "path file":
        club.write("site/_odds.pth", f"# A comment\n{project}\n")
    elif way == "finder":
        club.write("site/__editable__.odds-1.0.pth", "import finder; finder.install()")
    else:
        monkeypatch.setenv("PYTHONPATH", str(project))
    keys = {"bots": ["Timid", "Random"], "workers": 1}
    club.run(**keys)
    for file in ("odds_library/__init__.py", "odds_library/data/weights.txt"):
        club.write(f"project/{file}", "# changed")
        assert club.run(**keys).reused == 0, file
    for file in ("README.md", "results/a.db", "odds_library/__pycache__/a.pyc"):
        club.write(f"project/{file}", "# changed")
    assert club.run(**keys).reused == 1


def test_a_match_with_a_timeout_is_never_reused(club):
    club.bot("Slow", "while True: pass")
    club.bot("Wrong", "1 / 0")
    keys = {"bots": ["folder", "Timid"], "format": "gauntlet", "challengers": "Timid", "games": 2}
    club.run(limits={"move_seconds": 0.05}, **keys)
    again = club.run(limits={"move_seconds": 0.05}, **keys)
    assert again.reused == 1 and len(again.faults) == 2


def test_bots_run_from_a_snapshot(club):
    victim = club.bot("Victim")
    club.bot("Editor", f"open({str(victim)!r}, 'w').write('broken(')")
    assert not club.run(bots=["folder", "Timid"], workers=1).faults
    assert victim.read_text() == "broken("


@pytest.mark.slow
def test_twenty_kills_change_nothing(club):
    club.bot("Global", "return Move(view.keeps[0], random.random() < 0.5)", top="import random")
    bots = [
        "Global",
        "Random",
        {"bot": "Threshold", "sweep": {"points": list(range(100, 1500, 50))}},
    ]
    file = club.tournament(bots=bots, seed=None, games=10, format="swiss", rounds=14)
    rng = random.Random(1)
    # Twenty new interpreters would spend most of their time importing, so they are forked.
    arena.run(file, rounds=1, store="warm.db")
    for kill in range(20):
        before = stored_batches(club)
        process = get_context("fork").Process(target=club.cli, args=("run", file))
        process.start()
        if kill % 4:
            eventually(lambda: stored_batches(club) > before)  # noqa: B023
        time.sleep(rng.random() * (0.02 if kill % 4 else 0.3))
        process.kill()
        process.join()
        assert process.exitcode == -9
    assert 15 <= stored_batches(club) < 420
    resumed = club.cli("run", file, "--output", "json")
    assert "Resuming run 1" in resumed.stderr and query(club, "SELECT count(*) FROM runs") == [(1,)]
    seed = json.loads(resumed.stdout)["seed"]
    whole = club.cli("run", file, "--output", "json", "--seed", seed, "--store", "other.db")
    assert whole.stdout == resumed.stdout


def test_an_interrupted_script_resumes_and_keeps_its_seed_secret(club):
    club.bot(
        "Stops",
        "if STOP.exists(): raise KeyboardInterrupt",
        top=f"import pathlib; STOP = pathlib.Path({str(club.write('stop', ''))!r})",
    )
    keys = {"bots": ["Grandma", "Random", "Stops"], "isolation": "none", "seed": None}
    with pytest.raises(KeyboardInterrupt):
        club.run(**keys)
    (listed,) = json.loads(club.cli("runs", "--output", "json").stdout)
    assert (listed["state"], listed["seed"]) == ("interrupted", None)
    (club.root / "stop").unlink()
    resumed = club.run(**keys)
    assert (resumed.run, resumed.reused, resumed.faults) == (1, 1, ())


@pytest.mark.slow
def test_two_runs_at_once_both_finish(club):
    file = club.tournament(bots="builtin", exclude="Optimal")
    both = [club.start("run", file, "--output", "json") for _ in "ab"]
    (one, _), (other, _) = (process.communicate() for process in both)
    assert [process.returncode for process in both] == [0, 0] and one == other
    assert query(club, "SELECT count(*) FROM runs WHERE finished NOTNULL") == [(2,)]


@pytest.mark.parametrize("kind", ["text", "byte", "foreign", "newer"])
def test_a_file_that_is_not_ours_is_refused_untouched(club, kind):
    store = club.write("results/arena.db", {"text": "Dear diary" * 99, "byte": "x"}.get(kind, ""))
    if kind == "foreign":
        query(club, "CREATE TABLE runs (miles)")
    if kind == "newer":
        club.run(bots=["Timid", "Random"])
        query(club, "PRAGMA user_version = 99")
    before = store.read_bytes()
    with pytest.raises(
        ArenaError, match="newer Arena" if kind == "newer" else "not an Arena store"
    ):
        club.run(bots=["Timid", "Random"])
    club.cli("runs", status=1)
    assert store.read_bytes() == before


def with_results_on(club, *mount):
    """Root may write anywhere, so the trouble is a real mount."""
    (club.root / "results").mkdir(exist_ok=True)
    return [needs("bwrap"), "--dev-bind", "/", "/", *mount, club.root / "results"]


@pytest.mark.slow
def test_a_read_only_folder_can_be_read_and_gives_a_clear_error(club):
    club.run(bots=["Timid", "Random"])
    read_only = with_results_on(club, "--ro-bind", club.root / "results")
    process = club.start("run", "tournaments/cup.yaml", before=read_only)
    _, err = process.communicate()
    assert process.returncode == 1 and "may write to" in err and "Traceback" not in err
    assert "finished" in club.start("runs", before=read_only).communicate()[0]


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_the_run_resumes(club):
    file = club.tournament(bots="builtin", exclude="Optimal", games=200)
    keep = '"$@"; status=$?; cp -r results rescued; exit $status'
    tiny = [*with_results_on(club, "--size", "300000", "--tmpfs"), "sh", "-c", keep, "sh"]
    process = club.start("run", file, before=tiny)
    _, err = process.communicate()
    assert process.returncode == 1 and "disk full" in err and "Traceback" not in err
    resumed = club.cli("run", file, "--output", "json", "--store", "rescued/arena.db")
    assert "Resuming" in resumed.stderr
    assert resumed.stdout.strip() == arena.run(file).to_json()


def test_deleting_a_run_keeps_what_others_share(club):
    club.run(bots=["Timid", "Random", "Grandma"])
    club.run(bots=["Timid", "Random"])
    exported = club.cli("export", 2).stdout
    assert "  1  run" not in club.cli("runs", "--delete", 1).stdout
    assert club.cli("export", 2).stdout == exported
    assert query(club, "SELECT count(*) FROM batches") == [(2,)]
    assert "no run 1" in club.cli("runs", "--delete", 1, status=2).stderr


def test_the_list_of_runs_says_which_bots_were_tried(club):
    club.run(name="Spring Cup", bots=["Timid", "Random"])
    club.cli("check", "Grandma", "--games", 2)
    club.cli("duel", "Timid", "Chaser", "--max-games", 2)
    cup, check, duel = club.cli("runs").stdout.splitlines()[-3:]
    data = json.loads(club.cli("runs", "--output", "json").stdout)
    assert (data[0]["bots"], data[2]["bots"]) == (["Timid", "Random"], ["Timid", "Chaser"])
    assert "Spring Cup" in cup and "Timid" not in cup
    assert "Grandma" in check and "Timid, Chaser" in duel


def test_export_has_a_row_for_each_game(club):
    results = club.run(
        bots=[{"bot": "Timid", "name": "=1+1"}, "Random", "Grandma"], players=3, games=30
    )
    rows = list(csv.DictReader(club.cli("export").stdout.splitlines()))
    lines = [
        json.loads(line) for line in club.cli("export", "--output", "jsonl").stdout.splitlines()
    ]
    assert [row["game"] for row in rows] == [f"1.1.{n}" for n in range(1, 31)]
    assert sum(row["winner"] == "'=1+1" for row in rows) == results.standing("=1+1").wins
    assert sum(row["winner"] == "=1+1" for row in lines) == results.standing("=1+1").wins


@pytest.mark.parametrize("fixture", [f"store-{number}" for number in range(1, 10)])
@pytest.mark.slow
def test_a_released_store_opens_whole(club, fixture):
    """A fixture is never made anew: it holds the dice, the records and the schema to account."""
    shutil.copytree(FIXTURES / fixture, club.root / "results")
    expected = (club.root / "results/games.csv").read_text()
    assert club.cli("export", 1).stdout + club.cli("export", 2).stdout == expected
    assert "Final score" in club.cli("replay", "1.1.1").stdout
    assert "week-1" in club.cli("league").stdout
    for run in (1, 2):
        assert "Standings" in Path(club.cli("report", run).stdout.strip()).read_text()


def test_the_season_of_the_first_release_goes_on(club):
    shutil.copytree(FIXTURES / "store-1", club.root / "results")
    ((stem,),) = query(club, "SELECT file FROM runs WHERE id = 1")
    file = club.tournament(bots=["Random", "Optimal"], seed=9).rename(f"tournaments/{stem}.yaml")
    club.cli("run", file, "--edition", "week-2")
    found = json.loads(club.cli("league", file, "--output", "json").stdout)
    weeks = next(row["weeks"] for row in found["standings"] if row["bot"] == "Random")
    assert found["editions"] == ["week-1", "week-2"] and not weeks[1]["changed"]


def test_kept_code_and_a_file_of_matches_still_serve(club):
    """They hold the people's keys, the digests and the starter of an import to account."""
    shutil.copytree(FIXTURES / "store-3", club.root / "results")
    filed = json.loads((club.root / "results/s1.matches.json").read_text())
    assert filed["digest"] in club.cli("verify", "results/s1.matches.json").stdout
    assert filed["digest"] in Path(club.cli("report", 2).stdout.strip()).read_text()
    club.write("course.yaml", "roster: people.csv\nrules: {target: 500}\ngames: 4\nanalysis: no")
    club.write("people.csv", "id,name\ns1,One\ns2,Two")
    club.cli("run", "course.yaml", "--edition", "week-1")

    def games(run):
        return [line.split(",", 1)[1] for line in club.cli("export", run).stdout.splitlines()]

    assert games(3) == games(1)


def test_later_seeds_and_secret_keys_still_serve(club):
    shutil.copytree(FIXTURES / "store-5", club.root / "results")
    filed = json.loads((club.root / "results/s1.matches.json").read_text())
    assert filed["version"] == 2 and filed["later_seeds"]
    assert filed["digest"] in club.cli("verify", "results/s1.matches.json").stdout
    assert filed["digest"] in Path(club.cli("report", 2).stdout.strip()).read_text()
    club.write("bots/s1.py", "from arena.strategies import Timid\nclass Mine(Timid): pass\n")
    club.write("people.csv", "id,name\ns1,One\ns2,Two")
    keys = "roster: people.csv\nbots: [folder, Random]\nisolation: process\nanalysis: no\n"
    club.write("course.yaml", keys + "rules: {target: 500}\ngames: 4")
    club.cli("run", "course.yaml", "--edition", "week-1", "--update", "s1", "--fresh")
    games = [re.sub(r"(?m)^\d", "", club.cli("export", run).stdout) for run in (2, 3)]
    assert games[0] == games[1]


def test_stored_seasons_and_editions_still_serve(club):
    """Its week-1 was corrected after week-2."""
    shutil.copytree(FIXTURES / "store-6", club.root / "results")
    club.write("course.yaml", "roster: people.csv\nrules: {target: 500}\ngames: 4")
    club.write("people.csv", "id,name\ns1,One\ns2,Two\ns3,Three")
    then = Path("results/grades.csv").read_text().splitlines()
    now = club.cli("grades", "course.yaml").stdout.splitlines()
    assert len(now) == len(then) and all(map(str.startswith, now, then))  # Columns may be added.
    assert club.cli("links", "course.yaml").stdout == Path("results/links.csv").read_text()


@pytest.mark.slow
def test_stored_grades_and_attempts_still_serve(club, monkeypatch):
    shutil.copytree(FIXTURES / "store-7", club.root / "results")
    for name in ("course.yaml", "people.csv"):
        shutil.copy(f"results/{name}", name)
    monkeypatch.setattr("arena.contest.results.measuring.evaluate", None)  # Nothing is played.
    rows, then = club.cli("grades").stdout, Path("results/grades.csv").read_text()
    for row, row_then in zip(rows.splitlines(), then.splitlines(), strict=True):
        assert row.startswith(f"{row_then},")  # New columns follow the old ones.
    filed = json.loads(Path("results/s2.matches.json").read_text())
    assert filed["matches"][0]["attempts"] and filed["runtime"]
    assert filed["digest"] in club.cli("verify", "results/s2.matches.json").stdout
    club.cli("feedback", "--to", "out")
    again = json.loads(Path("out/s2.matches.json").read_text())
    assert again["matches"] == filed["matches"]
