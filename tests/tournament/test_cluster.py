"""A real Dask scheduler and workers on loopback, in folders that hold no bots."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import arena
from arena import ArenaError
from arena.hosting.snapshot import Snapshot
from arena.news import listening
from arena.tournament.news import MatchFinished
from tests.club import REPOSITORY, eventually, has_ended, needs, stored_batches

pytestmark = pytest.mark.slow


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        file = folder / "scheduler.json"
        self._dask("scheduler", "--port", "0", "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def hire(self, workers, **env):
        from distributed import Client

        hired = [
            self._dask("worker", self.address, "--nthreads", "1", "--no-nanny", **env)
            for _ in range(workers)
        ]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=90)
        return hired

    def warm_up(self):
        """Have every worker load Arena and its compiled code."""
        from distributed import Client

        code = (
            "import arena, arena.tournament.remote; from arena.game.referee import Referee; "
            "Referee(arena.Rules(), 2, bytes(16), range(1))"
        )
        with Client(self.address, set_as_default=False) as client:
            client.run(exec, code, {})

    def _dask(self, *words, **env):
        home = self.folder / f"machine-{len(self.processes)}"
        home.mkdir()
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = os.environ | {"ARENA_CACHE_DIR": str(home / "cache")} | env
        command = [Path(sys.executable).with_name("dask"), *words, *local]
        self.processes.append(
            subprocess.Popen(command, cwd=home, env=env, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path)
    yield started
    for process in started.processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_same_bytes_even_if_a_worker_dies(club, cluster):
    needs("bwrap")
    doomed, _ = cluster.hire(2)
    club.example("moody", "actuary")
    club.write("bots/_odds.py", "P = float(open(__file__.replace('_odds.py', 'p.txt')).read())")
    club.write("bots/p.txt", "0.4")
    club.bot(
        "Global",
        "return Move(view.keeps[0], random.random() < _odds.P)",
        top="import random, _odds",
    )
    club.bot("Peeks", f"open({str(club.root / 'bots/p.txt')!r})")
    bots = ["folder", "Optimal", "Random"]
    file = club.tournament(bots=bots, games=40, analysis=True, isolation="sandbox")
    process = club.start("run", file, "--output", "json", "--cluster", cluster.address)
    eventually(lambda: stored_batches(club) > 8 or process.poll() is not None, seconds=180)
    family = psutil.Process(doomed.pid).children(recursive=True)
    doomed.kill()
    assert stored_batches(club) < 30
    out, err = process.communicate()
    assert out.strip() == arena.run(file, fresh=True, workers=1).to_json(), err
    assert {fault["bot"] for fault in json.loads(out)["faults"]} == {"Peeks"}
    assert family and all(map(has_ended, family))
    assert len(list(cluster.folder.glob("machine-2/cache/*.solution"))) == 1
    assert not list(cluster.folder.glob("machine-*/**/*.db"))

    club.bot("Loops", "while True: pass")
    keys = {"bots": ["Loops", "Timid"], "games": 2, "limits": {"move_seconds": 0.1}}
    assert arena.run(file, cluster=cluster.address, **keys).faults[0]["kind"] == "timeout"


def test_wasm_gives_the_same_timeouts_on_a_cluster(club, cluster):
    cluster.hire(1)
    club.bot("Hangs", "while view.round == 2 and view.dice[0] > 1: pass")
    file = club.tournament(bots=["Hangs", "Timid"], isolation="wasm", limits={"move_seconds": 0.02})
    here = arena.run(file)
    with club.start(
        "run", file, "--fresh", "--output", "json", "--cluster", cluster.address
    ) as process:
        assert here.faults and process.communicate()[0].strip() == here.to_json().strip()


def test_a_worker_with_another_version_is_named(club, cluster, tmp_path):
    shutil.copytree(REPOSITORY / "arena", tmp_path / "other/arena")
    with (tmp_path / "other/arena/version.py").open("a") as file:
        file.write('__version__ = "0.0.1"\n')
    cluster.hire(1, PYTHONPATH=str(tmp_path / "other"))
    with pytest.raises(ArenaError, match=r"The worker tcp://.* has Arena 0\.0\.1"):
        arena.run(club.tournament(bots=["Timid", "Random"]), cluster=cluster.address)


@pytest.fixture
def dialled(monkeypatch):
    """The addresses that Arena asks Dask to connect to. No connection is made."""
    addresses = []

    def refuse(address, **_):
        addresses.append(address)
        raise OSError("not connected")

    monkeypatch.setattr("distributed.Client", refuse)
    return addresses


@pytest.mark.parametrize(
    ("address", "setting", "is_allowed"),
    [
        ("tcp://scheduler.invalid:8786", None, False),
        ("scheduler.invalid:8786", None, False),
        ("ws://192.0.2.1:8786", None, False),
        ("tcp://scheduler.invalid:8786", False, True),
        ("tls://scheduler.invalid:8786", None, True),
        ("localhost:8786", None, True),
        ("tcp://[::1]:8786", None, True),
    ],
)
def test_another_machine_needs_tls_unless_dask_is_told_otherwise(
    club, dialled, address, setting, is_allowed
):
    import dask

    with (
        dask.config.set({"distributed.comm.require-encryption": setting}),
        pytest.raises(ArenaError, match="not connected" if is_allowed else "has no TLS"),
    ):
        arena.run(club.tournament(bots=["Timid", "Random"]), cluster=address)
    assert dialled == [address] * is_allowed


def test_a_worker_on_another_machine_needs_tls_too(club, monkeypatch):
    client = Mock(**{"run.return_value": {}, "nthreads.return_value": {"tcp://192.0.2.1:1": 1}})
    client.get_executor.side_effect = AssertionError("a task was sent")
    monkeypatch.setattr("distributed.Client", Mock(return_value=client))
    with pytest.raises(ArenaError, match=r"tcp://192\.0\.2\.1:1 .*has no TLS"):
        arena.run(club.tournament(bots=["Timid", "Random"]), cluster="tcp://127.0.0.1:1")


def test_an_unreachable_scheduler_is_named(club):
    """The run has a process of its own, since Dask leaves a thread behind."""
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        process = club.start("run", club.tournament(bots=["Timid", "Random"]), "--cluster", address)
        _, said = process.communicate()
    assert process.returncode == 1 and f"No Dask scheduler can be reached at {address}" in said


def test_a_killed_scheduler_ends_in_a_sentence_and_the_run_resumes(club, cluster):
    cluster.hire(1)
    file = club.tournament(bots={"bot": "Threshold", "sweep": {"points": list(range(12))}}, games=2)
    process = club.start("run", file, "--cluster", cluster.address)
    eventually(lambda: stored_batches(club) > 5)
    cluster.processes[0].kill()
    _, err = process.communicate()
    assert process.returncode == 1 and "Traceback" not in err and "to resume" in err
    assert "Resuming" in club.cli("run", file).stderr


def test_shared_files_travel_once_and_a_late_worker_gets_work(club, cluster, monkeypatch, tmp_path):
    club.write("bots/large.bin", os.urandom(4_000_000))
    for number in range(20):
        club.write(f"bots/small/{number}.bin", os.urandom(50_000))
    marks = f"import os; open('{tmp_path}/by-' + os.environ.get('WHO', 'early'), 'a').write('x')"
    for number in range(12):
        club.bot(f"Bot{number}", members=f"@classmethod\ndef load(cls, rules): {marks}")
    cluster.hire(1)
    sizes = []
    pack = Snapshot.pack

    def measuring(*arguments):
        bundle = pack(*arguments)
        sizes.append(len(bundle))
        return bundle

    monkeypatch.setattr(Snapshot, "pack", measuring)

    def listen(event):
        if isinstance(event, MatchFinished) and event.match.number == 1:
            cluster.hire(1, WHO="late")
            cluster.warm_up()  # Or the early worker would finish while the late one starts.

    with listening(listen):
        arena.run(club.tournament(games=2, tables=30), cluster=cluster.address)
    early, late = ((tmp_path / f"by-{who}").stat().st_size for who in ("early", "late"))
    assert sum(sizes) < 5_500_000 and early + late == 120 and late > 4
