"""How many cores this process can keep busy."""

import math
import os
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """A container with `--cpus=2` sees all of its host's cores, but gets the time of two."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, cpu_quota(Path("/"))))


def cpu_quota(root: Path) -> float:
    """In cores: the tightest of this process's control group and those above it, on Linux."""
    quota = math.inf
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group, top = Path(path.lstrip("/")), root / "sys/fs/cgroup" / controllers
                quota = min(quota, *(_quota_of(top / each) for each in (group, *group.parents)))
    return quota


def _quota_of(group: Path) -> float:
    """Version 2 of control groups has one file, and version 1 has two."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # With no quota, it says `max` or -1.
            quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
            return quota / period if quota > 0 else math.inf
    return math.inf
