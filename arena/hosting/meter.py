"""Measuring a bot's processes from outside, where the bot cannot tamper with the figures."""

import mmap
import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from io import FileIO
from typing import NamedTuple

import psutil


class _Sample(NamedTuple):
    seconds: float
    resident_bytes: int
    started: float
    """The time of its start tells a process from a later one with the same id."""


class Meter:
    """Measures all the descendants of one process, as they were at the last call of `seconds`."""

    def __init__(self, supervisor: int) -> None:
        self._supervisor = supervisor
        self._family: dict[int, _Sample] = {}

    def seconds(self) -> float:
        """Sample the processes again, and return their CPU time so far."""
        self._family = {}
        for pid in _descendants(self._supervisor):
            with suppress(psutil.Error, OSError):
                self._family[pid] = _sample(pid)
        return sum(sample.seconds for sample in self._family.values())

    def uses_more_than(self, megabytes: int) -> bool:
        """Whether the processes together use more memory than this.

        Memory that they share counts once, and files that they map do not count.
        """
        limit = megabytes * 2**20
        if sum(sample.resident_bytes for sample in self._family.values()) <= limit:
            return False
        # Twice, since a process that ends meanwhile leaves its share to be counted again.
        return all(sum(map(_own_bytes, self._family)) > limit for _ in range(2))

    def is_busy(self) -> bool:
        """Whether some thread is computing, or would be if the machine let it."""
        # Elsewhere than on Linux, a sleeping process is also called running.
        return sys.platform == "linux" and any(map(_has_busy_thread, self._family))

    def kill(self) -> None:
        """End the processes last seen, for when their supervisor is gone."""
        for pid, seen in self._family.items():
            with suppress(psutil.Error, OSError):
                if _sample(pid).started == seen.started:
                    psutil.Process(pid).kill()


def children_of(pid: int) -> list[int]:
    """Return the ids of a process's direct children, or none if it is gone."""
    with suppress(OSError):  # Much faster than psutil, which reads every process on the machine.
        children: list[int] = []
        for thread in _threads(pid):
            children += map(int, _read(f"{thread}/children").split())
        return children
    with suppress(psutil.Error):
        return [child.pid for child in psutil.Process(pid).children()]
    return []


def kill_family(pid: int) -> None:
    """Kill a process and all its descendants."""
    killed = []
    for member in [*_descendants(pid), pid]:
        with suppress(psutil.Error):
            process = psutil.Process(member)
            process.kill()
            killed.append(process)
    if sys.platform == "win32":  # Until a process is quite gone, its files cannot be removed.
        with suppress(psutil.Error):
            psutil.wait_procs(killed, timeout=2)


def _descendants(pid: int) -> list[int]:
    if sys.platform != "linux":  # Each question to psutil reads every process on the machine.
        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    family = children_of(pid)
    for member in family:  # The list grows as it is read.
        family += children_of(member)
    return family


def _sample(pid: int) -> _Sample:
    """Measure a process's CPU time, with that of its ended children, its memory and its start."""
    if sys.platform != "linux":
        process = psutil.Process(pid)
        seconds = sum(process.cpu_times()[:4]) * _cpu_time_factor()
        return _Sample(seconds, process.memory_info().rss, process.create_time())
    fields = _status(f"/proc/{pid}")
    ended_children = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    cpu_clock = (~pid << 3) | 2  # This clock of the process counts nanoseconds, not hundredths.
    return _Sample(
        seconds=time.clock_gettime(cpu_clock) + ended_children,
        resident_bytes=int(fields[21]) * mmap.PAGESIZE,
        started=int(fields[19]),
    )


@cache
def _cpu_time_factor() -> float:
    """Return the factor that turns psutil's CPU times into seconds.

    In an Intel build of Python on Apple silicon, older versions of psutil take the kernel's ticks
    of 42 ns for nanoseconds. The error is the same for every process, so our own clock shows it.
    """
    if sys.platform != "darwin":
        return 1.0
    reported = sum(psutil.Process().cpu_times()[:2])
    factor = time.process_time() / reported if reported else 1.0
    return factor if factor > 10 else 1.0


def _own_bytes(pid: int) -> int:
    """Return a process's memory, with only its own share of what it has in common with others."""
    with suppress(OSError):
        shares = re.findall(rb"Pss_(?:Anon|Shmem): +(\d+)", _read(f"/proc/{pid}/smaps_rollup"))
        if shares:
            return 1024 * sum(map(int, shares))
    with suppress(psutil.Error):
        return int(psutil.Process(pid).memory_full_info().uss)
    with suppress(psutil.Error, OSError):  # It has shut us out of the details.
        return _sample(pid).resident_bytes
    return 0


def _has_busy_thread(pid: int) -> bool:
    """Whether any thread of a Linux process is running, ready to run or waiting for the disk."""
    with suppress(OSError):  # Running, or waiting for the disk.
        return any(_status(thread)[0] in (b"R", b"D") for thread in _threads(pid))
    return True  # A thread ended as we looked, and the doubt favours the bot.


def _threads(pid: int) -> list[str]:
    """Return the folder in /proc of each of a process's threads."""
    return [entry.path for entry in os.scandir(f"/proc/{pid}/task")]


def _status(folder: str) -> list[bytes]:
    """Return the fields of a `stat` file from the third on. `man proc` lists them."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with FileIO(path) as file:
        return file.readall()
