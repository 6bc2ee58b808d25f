"""An honest bot is never blamed, and a message points at the true cause."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from arena import Rules, View  # noqa: F401 (The messages' positions are evaluated.)
from tests.club import SHORT_FLAG, eventually, needs, query, stored_batches


@pytest.mark.slow
def test_thinking_in_a_thread_on_a_busy_core_is_not_sleeping(club):
    core = min(os.sched_getaffinity(0))
    top = f"""
        import os, threading, time
        DONE = []
        def think():
            os.sched_setaffinity(0, [{core}]); os.nice(19); DONE.append(time.monotonic())
            group = "/proc/self/autogroup"  # Where Linux shares cores by session, this counts.
            os.system("[ -e %s ] && until echo 19 > %s; do sleep 0.1; done" % (group, group))
            while time.monotonic() < DONE[0] + 4: pass
    """
    club.bot(
        "Threaded", "if not DONE: t = threading.Thread(target=think); t.start(); t.join()", top
    )
    hog = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        os.sched_setaffinity(hog.pid, [core])
        assert not club.run(bots=["Threaded", "Timid"], limits={"move_seconds": 0.4}).faults
    finally:
        hog.kill()
        hog.wait()


def with_pool(club, work):
    members = """
        @classmethod
        def load(cls, rules):
            cls.table = b"x" * 100_000_000
            cls.pool = multiprocessing.get_context("fork").Pool(4)
            cls.pool.map(work, range(4), 1)
    """
    top = f"import multiprocessing, time\nKEPT = []\ndef work(_): {work}; time.sleep(0.4)"
    club.bot("Pooled", top=top, members=members)
    return club.run(bots=["Pooled", "Timid"], games=2, limits={"memory_mb": 300})


@pytest.mark.slow
def test_shared_memory_counts_once_and_private_memory_adds_up(club):
    assert not with_pool(club, "pass").faults
    assert with_pool(club, "KEPT.append(b'y' * 80_000_000)").faults[0]["error"] == "memory"


@pytest.mark.slow
def test_optimal_and_its_heirs_play_within_the_least_memory(club):
    club.write("bots/heir.py", "from arena.strategies import Optimal\nclass Heir(Optimal): pass")
    assert not club.run(
        bots=["Heir", "Optimal"], rules={}, games=4000, limits={"memory_mb": 128}
    ).faults


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_one_signal_from_outside_changes_nothing(club, name):
    once = club.root / "signalled"
    act = (
        f"if not os.path.exists({str(once)!r}): open({str(once)!r}, 'w'); os.kill(0, signal.{name})"
    )
    club.bot("Victim", act, top="import os, signal")
    signalled = club.run(bots=["Victim", "Timid"])
    assert once.exists() and not signalled.faults
    assert club.run(bots=["Victim", "Timid"], fresh=True) == signalled


def test_a_bot_that_is_always_killed_is_never_reused(club, capsys):
    club.bot("Victim", "import os; os.kill(0, 15)")
    assert club.run(bots=["Victim", "Timid"], games=2).faults[0]["kind"] == "killed"
    assert club.run(bots=["Victim", "Timid"], games=2).reused == 0
    assert "Victim was killed, and such a match" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_sigterm_to_every_process_stores_no_fault(club, order):
    club.bot("Honest", members="def __init__(self, n): pass")
    file = club.tournament(bots={"bot": "Honest", "sweep": {"n": list(range(10))}}, games=4)
    process = club.start("run", file)
    eventually(lambda: stored_batches(club) > 5)
    root = psutil.Process(process.pid)
    for each in [root, *root.children(recursive=True)][::order]:
        with suppress(psutil.NoSuchProcess):
            each.terminate()
    out, err = process.communicate()
    assert process.returncode in (1, 130) and not out and "Traceback" not in err
    assert query(club, "SELECT max(chancy) FROM batches") == [(0,)]
    assert json.loads(club.cli("run", file, "--output", "json").stdout)["faults"] == []


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["process", "sandbox"])
def test_a_bot_can_start_processes_with_spawn(club, isolation):
    needs("bwrap")
    members = """
        @classmethod
        def load(cls, rules):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert pool.map(double, [21]) == [42]
    """
    club.bot("Spawns", top="import multiprocessing\ndef double(x): return 2 * x", members=members)
    keys = {"isolation": isolation, "games": 2, "limits": {"load_seconds": 5}}
    assert not club.run(bots=["Spawns", "Timid"], **keys).faults


@pytest.mark.slow
def test_a_bot_that_solves_in_the_sandbox_is_named_with_its_loading_time(club):
    needs("bwrap")
    club.write("bots/heir.py", "from arena.strategies import Optimal\nclass Heir(Optimal): pass")
    file = club.tournament(
        bots=["Heir", "Optimal"], isolation="sandbox", games=2, limits={"load_seconds": 1}
    )
    said = club.cli("run", file, "--details").stderr
    assert "Warning: Heir inherits from Optimal" in said
    assert re.search(r"Loading time: Heir \d\.\d s\.", said)


@pytest.mark.slow
def test_few_open_files_are_enough(club):
    club.bot("Honest", members="def __init__(self, n): pass")
    file = club.tournament(bots={"bot": "Honest", "sweep": {"n": list(range(5))}}, players=4)
    limited = ["sh", "-c", 'ulimit -n 256; exec "$@"', "sh"]
    process = club.start("run", file, "--workers", 8, "--strict", before=limited)
    _, err = process.communicate()
    assert process.returncode == 0, err


@pytest.mark.parametrize("act", ["1 / 0", "os._exit(1)"])
@pytest.mark.slow
def test_check_finds_the_one_position_that_breaks_a_call(club, act):
    source = f"""
        import os, arena
        class Bulk(arena.BatchBot):
            def decide_batch(self, views):
                if ((views.dice[:, 0] == 5) & (views.turn_points > 0)).any(): {act}
                return 0, views.total(0) > 400
    """
    club.write("bots/bulk.py", source)
    said = club.cli("check", "Bulk", "--rules", SHORT_FLAG, status=1).stdout
    guilty = eval(re.search(r"at (View.of.*)", said)[1])
    assert guilty.dice[0] == 5 and guilty.turn_points and "one of" not in said
    game = club.cli("replay", re.search(r"replay (\S+)", said)[1], "--output", "json").stdout
    assert json.loads(game)["throws"][-1]["dice"] == list(guilty.dice)
    said = club.cli("run", club.tournament(bots=["Bulk", "Timid"], games=200)).stderr
    assert re.search(r"only one of \d+ positions", said)
    hint = re.search(r"arena (replay .*)", said)[1].split()
    assert "one of many" in club.cli(*hint[:2]).stderr
    guilty = eval(re.findall(r"View.of.*", club.cli(*hint).stdout)[-1])
    assert guilty.dice[0] == 5 and guilty.turn_points


def test_check_says_so_when_no_position_fails_alone(club):
    source = """
        import arena
        class Bulk(arena.BatchBot):
            def decide_batch(self, views):
                assert len(views) < 5
                return 0, True
    """
    club.write("bots/bulk.py", source)
    assert "none of them fails alone" in club.cli("check", "Bulk", status=1).stdout


def test_a_bot_can_still_interrupt_its_own_search(club):
    search = """
        try: _thread.interrupt_main(); time.sleep(0.01); 1 / 0
        except KeyboardInterrupt: pass
    """
    club.bot("Timed", search, top="import _thread, time")
    assert not club.run(bots=["Timed", "Timid"], games=2).faults


def test_a_signal_to_a_bots_own_child_changes_nothing(club):
    once = club.root / "signalled"
    top = f"""
        import concurrent.futures, os
        def work():
            if not os.path.exists({str(once)!r}): open({str(once)!r}, "w"); os.kill(os.getpid(), 15)
        POOL = concurrent.futures.ProcessPoolExecutor(1)
    """
    club.bot("Pooled", "POOL.submit(work).result()", top=top)
    assert not club.run(bots=["Pooled", "Timid"], games=2).faults and once.exists()
