"""Running Arena as users do, and measuring it from outside."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.turns import take_turns

ROOT = Path(__file__).parents[1]
ARENA = str(Path(sys.executable).with_name("arena"))
FIFTY = range(300, 550, 5)
"""The thresholds of a field of 50 bots."""

Rows = Iterator[tuple[str, str]]
"""What was measured, and the figure."""


@dataclass
class Measured:
    output: str = ""
    seconds: float = 0
    cpu: float = 0
    """Of the command and all its descendants."""
    own_cpu: float = 0
    """Of the command's own process."""
    megabytes: float = 0
    """The most that they held at once, shared pages split among them. Only if sampled."""
    processes: int = 0

    @property
    def results(self) -> Any:
        return json.loads(self.output)

    @property
    def rate(self) -> float:
        """Decisions for each CPU second."""
        return float(self.results["decisions"] / self.cpu)


class Bench:
    """A scratch project with the benchmark's bots, and the example bots for the weekly file."""

    def __init__(self, folder: Path, rounds: int, baseline: str) -> None:
        self.folder, self.rounds, self.baseline = folder, rounds, baseline
        self.store, self._env = folder / "results/arena.db", dict[str, str]()
        self._command: Sequence[str] = (ARENA,)
        self.turn = 0.0
        """If set, a command takes turns of so many seconds with another thread's."""
        shutil.copytree(ROOT / "benchmarks/bots", folder / "bots")
        for part in ("bots", "tournaments"):
            shutil.copytree(ROOT / part, folder / "weekly" / part)

    @property
    def environment(self) -> dict[str, str]:
        """The variables with which Arena is run just now."""
        return os.environ | self._env

    def warm_up(self) -> None:
        """Compile and solve before any clock runs."""
        self.weekly("--games", "2")

    @contextmanager
    def using(self, command: Sequence[str] = (ARENA,), **env: str) -> Iterator[None]:
        """Run Arena by another command, or with other environment variables."""
        self._command, self._env = command, env
        yield
        self._command, self._env = (ARENA,), {}

    def match(
        self,
        bot: str,
        points: Sequence[int] = (350, 500),
        *,
        cores: int = 0,
        sample: bool = False,
        **keys: Any,
    ) -> Measured:
        """Threshold bots in a fresh store; by default the long match."""
        settings = {"games": 200_000, "seed": 1, "analysis": False} | keys
        settings["bots"] = [{"bot": bot, "sweep": {"points": list(points)}}]
        (self.folder / "match.yaml").write_text(json.dumps(settings))
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        return self.run(
            *self._command, "run", "match.yaml", "--output", "json", cores=cores, sample=sample
        )

    def weekly(self, *flags: str, cores: int = 0, **env: str) -> Measured:
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        words = ("run", "weekly/tournaments/weekly.yaml", "--fresh", "--store", str(self.store))
        return self.run(*self._command, *words, "--output", "json", *flags, cores=cores, env=env)

    def four_players(self, *flags: str, cores: int = 0) -> Measured:
        shutil.rmtree(self.folder / "weekly/results", ignore_errors=True)
        words = ("run", "weekly/tournaments/four-players.yaml", "--seed", "1", "--output", "json")
        return self.run(*self._command, *words, *flags, cores=cores)

    def run(
        self, *command: str, cores: int = 0, sample: bool = False, env: dict[str, str] | None = None
    ) -> Measured:
        pinned = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        measured, began = Measured(), time.perf_counter()
        output, notes = self.folder / "stdout", self.folder / "stderr"
        with output.open("w") as out, notes.open("w") as err:
            words = ["taskset", "-c", pinned, *command] if cores else command
            env = self.environment | (env or {})
            process = subprocess.Popen(
                words,
                cwd=self.folder,
                env=env,
                stdout=out,
                stderr=err,
                process_group=0 if self.turn else None,
            )
        if sample:
            threading.Thread(target=_sample, args=(process.pid, measured), daemon=True).start()
        if self.turn:
            take_turns(process.pid, self.turn)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its times can still be read.
        times = psutil.Process(process.pid).cpu_times()
        measured.own_cpu, measured.cpu = sum(times[:2]), sum(times[:4])
        if process.wait():
            raise RuntimeError(notes.read_text())
        measured.seconds = time.perf_counter() - began
        measured.output = output.read_text()
        return measured


def spread(values: Sequence[float], form: str) -> str:
    """The median, with the range where there are several."""
    low, high = (f"{value:{form}}" for value in (min(values), max(values)))
    return f"{median(values):{form}}" + f" ({low} to {high})" * (low != high)


def _sample(pid: int, measured: Measured) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while True:
            family, held = [parent, *parent.children(recursive=True)], 0
            for process in family:
                with suppress(psutil.Error):
                    held += process.memory_full_info().pss
            measured.megabytes = max(measured.megabytes, held / 1e6)
            measured.processes = max(measured.processes, len(family))
            time.sleep(0.2)
