import os
import shutil
import signal
import subprocess
import sys
from itertools import product

import pytest

from tests.club import HOSTILE, eventually, match_between

LIMITS = {"move_seconds": 0.1, "game_seconds": 20, "load_seconds": 0.5, "memory_mb": 200}
KINDS = {
    "Asks": "exception",
    "EatsMemory": "memory",
    "Exits": "exception",
    "ExitsHard": "crash",
    "FloodsStderr": "timeout",
    "Loops": "timeout",
    "LoopsInC": "timeout",
    "Recurses": "exception",
    "Scribbles": "protocol",
    "Segfaults": "crash",
    "Sleeps": "timeout",
    "Swallows": "timeout",
}
HARMLESS = {"FloodsStdout", "LeavesChildren", "LeavesThreads", "Patches"}


def invite_the_hostile(club, ending=""):
    for file in HOSTILE.glob("*.py"):
        name = file.stem.title().replace("_", "")
        extra = "" if file.stem == "_hostile" else ending.replace("BOT", name)
        club.write(f"bots/{file.name}", file.read_text() + extra)


@pytest.mark.slow
def test_all_the_hostile_bots_and_two_honest_ones(club, monkeypatch):
    invite_the_hostile(club)
    monkeypatch.setenv("ARENA_TEST_CLUB", str(club.root))
    keys = {"games": 2, "limits": LIMITS, "seed": 3}
    everyone_meets = {"format": "gauntlet", "challengers": ["Grandma", "Patches", "Segfaults"]}
    results = club.run(bots=["folder", "Grandma", "Chaser"], workers=6, **everyone_meets, **keys)
    assert {(f["bot"], f["kind"]) for f in results.faults} == set(KINDS.items())
    assert {row.bot for row in results.standings if not row.faults} == HARMLESS | {
        "Grandma",
        "Chaser",
    }
    assert all(
        f["file"] for f in results.faults if f["bot"] in ("Loops", "Segfaults", "Sleeps", "Asks")
    )
    for bot in KINDS.keys() - {"Segfaults"}:  # Challengers do not meet.
        assert match_between(results, bot, "Grandma")[0] in ((2, 0), (0, 2))
        assert results.standing(bot).wins < results.standing("Grandma").wins
    assert [p for p in club.survivors() if p.pid != os.getpid()] == []
    logs = {log.stem: log.stat().st_size for log in club.root.glob("results/logs/*/*.log")}
    assert 10_000 < logs["FloodsStdout"] < 300_000 and 10_000 < logs["FloodsStderr"] < 300_000
    alone = club.run(bots=["Grandma", "Chaser"], fresh=True, **keys)
    assert match_between(alone, "Grandma", "Chaser") == match_between(results, "Grandma", "Chaser")


@pytest.mark.slow
def test_hostile_bots_are_stopped_while_being_imported(club):
    invite_the_hostile(club, "\nBOT.act()\n")
    results = club.run(workers=6, games=2, limits=LIMITS)
    assert {row.bot for row in results.standings} == HARMLESS
    errors = {each["file"]: each["error"] for each in results.not_loaded}
    assert len(errors) == len(KINDS)
    assert "load_seconds" in errors["sleeps.py"] and "SIGSEGV" in errors["segfaults.py"]
    assert "memory_mb" in errors["eats_memory.py"]


@pytest.mark.slow
def test_hostile_bots_are_stopped_in_load(club):
    invite_the_hostile(club, "\nBOT.load = classmethod(lambda cls, rules: cls.act())\n")
    keys = {"format": "gauntlet", "challengers": "Timid", "limits": LIMITS, "games": 4}
    results = club.run(bots=["folder", "Timid"], workers=6, **keys)
    found = {f["bot"]: (f["kind"], f["error"], f["count"]) for f in results.faults}
    assert found == {bot: ("forfeited batch", kind, 4) for bot, kind in KINDS.items()}


def test_bots_that_never_started_do_not_draw(club):
    for name in ("One", "Two"):
        club.bot(name, members="@classmethod\ndef load(cls, rules): 1 / 0")
    results = club.run(analysis=True)
    assert [(row.wins, row.draws, row.losses, row.faults) for row in results.standings] == [
        (0, 0, 20, 20)
    ] * 2


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_the_summary_names_each_kind_of_fault_once(club, isolation):
    club.bot("Buggy", "if view.round == 2: {}[view.score]\nif view.dice[0] == 2: return Move([6])")
    result = club.cli(
        "run", club.tournament(bots=["Buggy", "Timid"], games=100, isolation=isolation)
    )
    lines = result.stderr.splitlines()
    (raised,) = [
        n for n, line in enumerate(lines) if "(exception in buggy.py, line 4): KeyError" in line
    ]
    assert sum("(illegal move in buggy.py, line 3)" in line for line in lines) == 1
    assert lines[raised].startswith("Buggy forfeited") and "round=2)" in lines[raised + 1]
    replayed = club.cli(*lines[raised + 2].split()[2:]).output
    assert "KeyError" in replayed and "Winner: Timid" in replayed
    club.cli("run", "tournaments/cup.yaml", "--strict", status=1)


@pytest.mark.parametrize("act", ["1 / 0", "import os; os._exit(1)"])
def test_the_others_play_on_at_a_larger_table(club, act):
    club.bot("Quits", act)
    results = club.run(bots=["Quits", "Timid", "Grandma"], players=3, games=6)
    assert (results.standing("Quits").losses, results.standing("Quits").faults) == (6, 6)
    rows = [line.split(",") for line in club.cli("export").stdout.splitlines()[1:]]
    assert all(max(map(int, row[7::3])) >= 2000 for row in rows)


def test_a_death_costs_one_game_and_the_third_costs_the_batch(club):
    members = "def __init__(self, doomed): self.doomed = float(self._arena_seed[33:]) < doomed"
    club.bot("Frail", "if self.doomed: import os; os._exit(1)", members=members)

    def faults(doomed):
        results = club.run(
            bots=[{"bot": "Frail", "name": "F", "params": {"doomed": doomed}}, "Timid"]
        )
        counts = {fault["kind"]: fault["count"] for fault in results.faults}
        return counts, results.standing("Timid").faults

    assert faults(2) == ({"crash": 4}, 0)
    assert faults(3) == ({"crash": 6, "forfeited batch": 14}, 0)


def test_an_empty_pool_forfeits_the_batch(club, capsys):
    club.bot("Ponders", "sum(range(300_000))")
    results = club.run(bots=["Ponders", "Timid"], limits={"game_seconds": 0.002})
    assert [(f["kind"], f["count"]) for f in results.faults] == [("forfeited batch", 20)]
    said = capsys.readouterr().err
    assert "Ponders forfeited 20 games (timeout" in said and "its whole batch" in said
    assert "game_seconds" in said
    assert "Thinking time: Ponders" in club.cli("run", "tournaments/cup.yaml", "--details").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "kind"),
    [("1 / 0", "exception"), ("os._exit(1)", "crash"), ("return [0] * 99, True", "illegal move")],
)
def test_a_failed_call_forfeits_the_games_in_it(club, act, kind):
    source = f"""
        import os, arena
        class Bulk(arena.BatchBot):
            def decide_batch(self, views):
                if 0 in views.game and views.round[0] == 2: {act}
                return 0, views.can_bank(0)
    """
    club.write("bots/bulk.py", source)
    (fault,) = club.run(bots=["Bulk", "Timid"], games=40).faults
    assert fault["kind"] == kind and 20 < fault["count"] <= 40


def test_patching_what_it_is_handed_gains_a_bot_nothing(club):
    club.bot("Honest", "return Move(view.keeps[0], True)")
    cheat = "object.__setattr__(view.keeps[0], 'points', 9000); return Move(view.keeps[0], True)"
    club.bot("Cheat", cheat)
    assert {row.win_rate for row in club.run().standings} == {0.5}


@pytest.mark.slow
def test_a_slow_import_and_a_large_table_are_fine(club):
    top = "import time, numpy\ntime.sleep(0.5); sum(range(10**7))"
    members = "@classmethod\ndef load(cls, rules): cls.table = numpy.ones(25_000_000)"
    club.bot("Heavy", top=top, members=members)
    assert not club.run(bots=["Heavy", "Timid"], limits={"move_seconds": 0.05}).faults


@pytest.mark.slow
def test_a_busy_machine_makes_no_honest_bot_late(club):
    """The bot gets a sliver of one core, so that its move takes longer than any backstop."""
    core = min(os.sched_getaffinity(0))
    think = f"""
        if not DONE:
            import os, time
            os.sched_setaffinity(0, [{core}]); os.nice(19); DONE.append(time.monotonic())
            group = "/proc/self/autogroup"  # Where Linux shares cores by session, this counts.
            os.system("[ -e %s ] && until echo 19 > %s; do sleep 0.1; done" % (group, group))
            while time.monotonic() < DONE[0] + 3: pass
    """
    club.bot("Starved", think, top="DONE = []")
    hog = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        os.sched_setaffinity(hog.pid, [core])
        results = club.run(bots=["Starved", "Timid"], limits={"move_seconds": 0.3})
    finally:
        hog.kill()
        hog.wait()
    assert not results.faults


def test_a_bot_that_kills_its_parent_only_loses(club):
    club.bot("Rebel", "import os, time; os.kill(os.getppid(), 9); time.sleep(5)")
    results = club.run(bots=["Rebel", "Timid", "Grandma"], games=2)
    assert {row.bot: row.faults for row in results.standings} == {
        "Rebel": 4,
        "Timid": 0,
        "Grandma": 0,
    }


@pytest.mark.slow
def test_limits_hold_without_fork(club, remove_fork):
    remove_fork()
    for name in ("_hostile", "loops", "segfaults"):
        shutil.copy(HOSTILE / f"{name}.py", club.root / "bots")
    keys = {"format": "gauntlet", "challengers": "Timid", "games": 2, "workers": 1}
    results = club.run(bots=["folder", "Timid"], limits=LIMITS | {"load_seconds": 9}, **keys)
    assert {f["bot"]: f["kind"] for f in results.faults} == {
        "Loops": "timeout",
        "Segfaults": "crash",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "fork"),
    [(signal.SIGTERM, True), *product([signal.SIGINT, signal.SIGKILL], [True, False])],
)
def test_no_process_survives_the_run(club, how, fork):
    stubborn = f"""
        import signal, subprocess
        for each in (signal.SIGINT, signal.SIGTERM): signal.signal(each, signal.SIG_IGN)
        subprocess.Popen(["sleep", "3600"], start_new_session=True)
        __import__("time").sleep(0.3); open({str(club.root / "started")!r}, "w")
        sum(__import__("itertools").repeat(0))
    """
    club.bot("Stubborn", stubborn)
    club.write(
        "site/sitecustomize.py",
        "" if fork else "import os; del os.fork",
    )
    file = club.tournament(
        bots=["Stubborn", "Timid"], limits={"move_seconds": 600, "game_seconds": 600}
    )
    words = "run", file, "--workers", 2 if fork else 1
    process = club.start(*words, env={"PYTHONPATH": "site"}, start_new_session=True)
    eventually((club.root / "started").exists)
    assert any("spawned_supervisor" in " ".join(p.cmdline()) for p in club.survivors()) != fork
    os.killpg(process.pid, how)
    out, _ = process.communicate()
    assert not out and process.returncode == (-9 if how == signal.SIGKILL else 130)
    eventually(lambda: not club.survivors(), seconds=20)
    assert club.cli("export", 1).stdout == ""


@pytest.mark.slow
def test_a_bot_that_naps_at_every_move_is_told_so(club):
    club.bot("Napper", "time.sleep(0.5)", top="import time")
    file = club.tournament(bots=["Napper", "Timid"], games=10, limits={"game_seconds": 0.02})
    said = club.cli("run", file).stderr
    assert "slept or waited for more than twice its game_seconds" in said
    assert "arena replay" not in said  # It lost the batch, so its games hold no throw.
