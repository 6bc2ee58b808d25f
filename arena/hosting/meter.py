"""Measuring a bot's processes from outside, where the bot cannot tamper with the figures."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Meter:
    """All the descendants of one process."""

    def __init__(self, guardian: int) -> None:
        self._guardian = guardian
        self._family: dict[int, psutil.Process] = {}

    def seconds(self) -> float:
        """CPU time so far. This also brings the list of processes up to date."""
        known, self._family, total = self._family, {}, 0.0
        for pid in _descendants(self._guardian):
            with suppress(psutil.Error, OSError):
                self._family[pid] = process = known.get(pid) or psutil.Process(pid)
                times = process.cpu_times()
                total += times.children_user + times.children_system
                if sys.platform == "linux":  # Its CPU clock: nanoseconds, not hundredths.
                    total += time.clock_gettime(~pid << 3 | 2)
                else:
                    total += times.user + times.system
        return total

    def megabytes(self) -> float:
        total = 0
        for process in self._family.values():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def is_busy(self) -> bool:
        """Whether some process is computing, or would be if the machine let it."""
        if sys.platform != "linux":  # Elsewhere a sleeping process is also called running.
            return False
        for process in self._family.values():
            with suppress(psutil.Error):
                if process.status() in _BUSY:
                    return True
        return False

    def kill(self) -> None:
        """End the processes last seen, for when their guardian is gone."""
        for process in self._family.values():
            with suppress(psutil.Error):
                process.kill()


def children_of(pid: int) -> list[int]:
    with suppress(OSError):  # Much faster than psutil, which reads every process on the machine.
        threads = list(Path(f"/proc/{pid}/task").iterdir())
        return [int(n) for thread in threads for n in (thread / "children").read_text().split()]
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
