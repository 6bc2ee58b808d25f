"""How many cores this process can keep busy."""

import math
import os
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """Return how many cores this process may run on and has the CPU time for.

    A container with `--cpus=2` sees all of its host's cores, but gets the time of two.
    """
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, cpu_quota(Path("/"))))


def cpu_quota(root: Path) -> float:
    """Return the tightest CPU quota, in cores, of this process's control group and those above it.

    It is infinite if there is none, as on any system but Linux. `root` is the file system's root.
    """
    quota = math.inf
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own_group = Path(path.lstrip("/"))
                mount = root / "sys/fs/cgroup" / controllers
                for group in (own_group, *own_group.parents):
                    quota = min(quota, _group_quota(mount / group))
    return quota


def _group_quota(group: Path) -> float:
    """Return one control group's CPU quota in cores, or infinity if it has none."""
    # Version 2 of control groups has both numbers in one file, and version 1 has a file for each.
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # With no quota, the file says `max` or -1.
            text = " ".join((group / name).read_text() for name in names)
            quota, period = map(int, text.split())
            return quota / period if quota > 0 else math.inf
    return math.inf
