import math
import os

import pytest

from arena import cores


@pytest.mark.parametrize(
    ("group", "files", "quota"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/a/b", {"a/b/cpu.max": "400000 100000", "a/cpu.max": "150000 100000"}, 1.5),
        (
            "4:memory:/docker/1\n3:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            0.5,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, math.inf),
    ],
)
def test_a_control_groups_quota_is_found(club, group, files, quota):
    club.write("proc/self/cgroup", group)
    for name, text in files.items():
        club.write(f"sys/fs/cgroup/{name}", text + "\n")
    assert cores.cpu_quota(club.root) == quota


@pytest.mark.parametrize(("quota", "wanted"), [(0.5, 1), (2, 2), (2.5, 3), (math.inf, 64)])
def test_the_quota_limits_the_workers(monkeypatch, quota, wanted):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "cpu_quota", lambda _: quota)
    assert cores.usable_cores() == wanted
