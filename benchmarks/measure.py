"""Run Arena as users do, and measure it from outside."""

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
FIFTY_THRESHOLDS = range(300, 550, 5)
"""These are the thresholds of a field of 50 bots."""

Rows = Iterator[tuple[str, str]]
"""Each row has a label that says what was measured, and the figure."""


@dataclass
class Measured:
    """This is what one command printed, and what it cost."""

    output: str = ""
    seconds: float = 0
    cpu: float = 0
    """These are the CPU seconds of the command and all its descendants."""
    own_cpu: float = 0
    """These are the CPU seconds of the command's own process."""
    megabytes: float = 0
    """This is the most memory that its processes held at once, with shared pages split among them.

    It is 0 unless the run was sampled.
    """
    processes: int = 0
    """This is the most processes that it had at once. It is 0 unless the run was sampled."""

    @property
    def results(self) -> Any:
        return json.loads(self.output)

    @property
    def rate(self) -> float:
        """Return the number of decisions for each CPU second."""
        return float(self.results["decisions"] / self.cpu)


class Bench:
    """A bench is a scratch project, with the benchmark's bots and a copy of the weekly example."""

    def __init__(self, folder: Path, rounds: int, baseline: str) -> None:
        self.folder = folder
        self.rounds = rounds
        self.baseline = baseline
        self.store = folder / "results/arena.db"
        self.turn_seconds = 0.0
        """If this is set, a command takes turns of so many seconds with another thread's."""
        self._command: Sequence[str] = (ARENA,)
        self._env: dict[str, str] = {}
        shutil.copytree(ROOT / "benchmarks/bots", folder / "bots")
        for part in ("bots", "tournaments"):
            shutil.copytree(ROOT / part, folder / "weekly" / part)

    @property
    def environment(self) -> dict[str, str]:
        """Return the variables with which Arena is run just now."""
        return os.environ | self._env

    def warm_up(self) -> None:
        """Compile and solve before any clock runs."""
        self.weekly("--games", "2")

    @contextmanager
    def using(self, command: Sequence[str] = (ARENA,), **env: str) -> Iterator[None]:
        """Run Arena by another command, or with other environment variables."""
        self._command = command
        self._env = env
        yield
        self._command = (ARENA,)
        self._env = {}

    def match(
        self,
        bot: str,
        points: Sequence[int] = (350, 500),
        *,
        cores: int = 0,
        sample: bool = False,
        **keys: Any,
    ) -> Measured:
        """Play one copy of the bot for each threshold in `points`, in a fresh store.

        The defaults give "the long match". `keys` are further settings of the tournament file.
        """
        settings = {"games": 200_000, "seed": 1, "analysis": False} | keys
        settings["bots"] = [{"bot": bot, "sweep": {"points": list(points)}}]
        (self.folder / "match.yaml").write_text(json.dumps(settings))
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        return self.run(
            *self._command, "run", "match.yaml", "--output", "json", cores=cores, sample=sample
        )

    def weekly(self, *flags: str, cores: int = 0, **env: str) -> Measured:
        """Play the weekly file in a fresh store."""
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        words = ("run", "weekly/tournaments/weekly.yaml", "--fresh", "--store", str(self.store))
        return self.run(*self._command, *words, "--output", "json", *flags, cores=cores, env=env)

    def four_players(self, *flags: str, cores: int = 0) -> Measured:
        """Play the four-player file in a fresh store."""
        shutil.rmtree(self.folder / "weekly/results", ignore_errors=True)
        words = ("run", "weekly/tournaments/four-players.yaml", "--seed", "1", "--output", "json")
        return self.run(*self._command, *words, *flags, cores=cores)

    def run(
        self, *command: str, cores: int = 0, sample: bool = False, env: dict[str, str] | None = None
    ) -> Measured:
        """Run a command in the project, and measure it. Raise an error if it fails.

        Args:
            command: The program and its arguments.
            cores: Pin it to so many cores. With 0, it may use all.
            sample: Also measure its memory and count its processes.
            env: Further environment variables.
        """
        if cores:
            first_cores = sorted(os.sched_getaffinity(0))[:cores]
            command = ("taskset", "-c", ",".join(map(str, first_cores)), *command)
        measured = Measured()
        began = time.perf_counter()
        output_file = self.folder / "stdout"
        error_file = self.folder / "stderr"
        with output_file.open("w") as output, error_file.open("w") as errors:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment | (env or {}),
                stdout=output,
                stderr=errors,
                process_group=0 if self.turn_seconds else None,
            )
        if sample:
            threading.Thread(target=_note_peaks, args=(process.pid, measured), daemon=True).start()
        if self.turn_seconds:
            take_turns(process.pid, self.turn_seconds)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # Its times can still be read.
        times = psutil.Process(process.pid).cpu_times()
        measured.own_cpu = times.user + times.system
        measured.cpu = measured.own_cpu + times.children_user + times.children_system
        if process.wait() != 0:
            raise RuntimeError(error_file.read_text())
        measured.seconds = time.perf_counter() - began
        measured.output = output_file.read_text()
        return measured


def spread(values: Sequence[float], format_spec: str) -> str:
    """Format the median of the values, followed by their range unless its two ends look alike."""
    middle = format(median(values), format_spec)
    low = format(min(values), format_spec)
    high = format(max(values), format_spec)
    if low == high:
        return middle
    return f"{middle} ({low} to {high})"


def _note_peaks(pid: int, measured: Measured) -> None:
    """Note the peak memory and number of a process and its descendants, until it is gone."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while True:
            family = [parent, *parent.children(recursive=True)]
            bytes_held = 0
            for process in family:
                with suppress(psutil.Error):
                    bytes_held += process.memory_full_info().pss
            measured.megabytes = max(measured.megabytes, bytes_held / 1e6)
            measured.processes = max(measured.processes, len(family))
            time.sleep(0.2)
