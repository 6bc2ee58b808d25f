"""Measuring a bot's processes from outside, where the bot cannot tamper with the figures."""

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil


class Meter:
    """All the descendants of one process."""

    def __init__(self, supervisor: int) -> None:
        self._supervisor = supervisor
        self._family: dict[int, psutil.Process] = {}

    def seconds(self) -> float:
        """CPU time so far. This also brings the list of processes up to date."""
        known, self._family, total = self._family, {}, 0.0
        for pid in _descendants(self._supervisor):
            with suppress(psutil.Error, OSError):
                self._family[pid] = process = known.get(pid) or psutil.Process(pid)
                times = process.cpu_times()
                total += times.children_user + times.children_system
                if sys.platform == "linux":  # Its CPU clock: nanoseconds, not hundredths.
                    total += time.clock_gettime(~pid << 3 | 2)
                else:
                    total += times.user + times.system
        return total

    def uses_more_than(self, megabytes: int) -> bool:
        """Memory that the processes share counts once, and files that they map not at all."""
        # The quick figure is never too low. The exact one is taken twice, since a process that
        # ends while it is being taken leaves its share to be counted again.
        measures = _resident_bytes, _own_bytes, _own_bytes
        return all(self._total(measure) > megabytes * 2**20 for measure in measures)

    def is_busy(self) -> bool:
        """Whether some thread is computing, or would be if the machine let it."""
        # Elsewhere than on Linux, a sleeping process is also called running.
        return sys.platform == "linux" and self._total(_busy_threads) > 0

    def kill(self) -> None:
        """End the processes last seen, for when their supervisor is gone."""
        for process in self._family.values():
            with suppress(psutil.Error):
                process.kill()

    def _total(self, measure: Callable[[psutil.Process], int]) -> int:
        total = 0
        for process in self._family.values():
            with suppress(psutil.Error, OSError):
                total += measure(process)
        return total


def _resident_bytes(process: psutil.Process) -> int:
    return int(process.memory_info().rss)


def _own_bytes(process: psutil.Process) -> int:
    with suppress(OSError):
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
        shares = re.findall(r"Pss_(?:Anon|Shmem): +(\d+)", rollup)
        if shares:
            return 1024 * sum(map(int, shares))
    with suppress(psutil.AccessDenied):
        return int(process.memory_full_info().uss)
    return _resident_bytes(process)


def _busy_threads(process: psutil.Process) -> int:
    busy = 0
    for thread in Path(f"/proc/{process.pid}/task").iterdir():
        with suppress(OSError):  # Running, or waiting for the disk.
            busy += (thread / "stat").read_bytes().rpartition(b")")[2][1:2] in (b"R", b"D")
    return busy


def children_of(pid: int) -> list[int]:
    with suppress(OSError):  # Much faster than psutil, which reads every process on the machine.
        found: list[int] = []
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            with open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as listing:  # noqa: PTH123
                found += map(int, listing.read().split())
        return found
    with suppress(psutil.Error):
        return [child.pid for child in psutil.Process(pid).children()]
    return []


def kill_family(pid: int) -> None:
    for each in [*_descendants(pid), pid]:
        with suppress(psutil.Error):
            psutil.Process(each).kill()


def _descendants(pid: int) -> list[int]:
    family = children_of(pid)
    for member in family:
        family += children_of(member)
    return family
