"""What macOS does differently, imitated."""

import os
import sys
import time

import psutil
import pytest

from arena.hosting import meter
from arena.store import owner


@pytest.mark.parametrize("too_low", [1, 125 / 3])
def test_cpu_time_is_right_whichever_psutil_is_installed(monkeypatch, too_low):
    true_times = psutil.Process.cpu_times
    monkeypatch.setattr(
        psutil.Process, "cpu_times", lambda self: [t / too_low for t in true_times(self)]
    )
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(meter, "_cpu_time_factor", meter._cpu_time_factor.__wrapped__)
    expected = time.process_time() + sum(true_times(psutil.Process())[2:4])
    assert meter._sample(os.getpid()).seconds == pytest.approx(expected, rel=0.2)


def test_a_run_stays_alive_when_the_mac_joins_another_network(monkeypatch):
    run = owner.this_process()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr("socket.gethostname", lambda: "dhcp-17.campus.example")
    assert owner.is_alive(run)
