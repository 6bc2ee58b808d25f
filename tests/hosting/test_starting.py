"""What a bot's process is started with, and how requests reach it."""

import fcntl
import os

import pytest

pytestmark = pytest.mark.slow

BULK = """
    from arena import BatchBot
    class Bulk(BatchBot):
        def decide_batch(self, views): return 0, views.total(0) > views.score // 4
"""


def test_only_a_bot_that_is_likely_to_need_numpy_starts_with_it(club):
    club.bot("Lean", "assert 'numpy' not in sys.modules", top="import sys")
    load = "@classmethod\ndef load(cls, rules): pass"
    club.bot("Tabled", "assert 'numpy' in sys.modules", top="import sys", members=load)
    assert not club.run(bots=["Lean", "Tabled"]).faults


def test_long_requests_reach_both_kinds_of_bot_whole(club):
    club.write("bots/bulk.py", BULK)
    club.bot("Single", "k = view.keeps[0]; return Move(k, view.total(k) > view.score // 4)")
    results = club.run(bots=["Bulk", "Single"], games=1000)
    assert not results.faults and {row.win_rate for row in results.standings} == {0.5}


def test_a_bot_cannot_shorten_the_file_that_long_requests_come_by(club, monkeypatch):
    """This holds also in a Python that lacks the names for such files, as conda's does."""
    for module, prefixes in ((os, ("memfd_", "MFD_")), (fcntl, ("F_ADD_SEALS", "F_SEAL_"))):
        for name in [name for name in dir(module) if name.startswith(prefixes)]:
            monkeypatch.delattr(module, name)
    shorten = """
        @classmethod
        def load(cls, rules):
            for fd in range(3, 30):
                with contextlib.suppress(OSError):
                    if "memfd" in os.readlink(f"/proc/self/fd/{fd}"):
                        cls.found = True
                        os.ftruncate(fd, 4)
    """
    club.bot("Cutter", "assert self.found", top="import contextlib, os", members=shorten)
    assert not club.run(bots=["Cutter", "Timid"], games=1000).faults


@pytest.mark.parametrize("library", ["math", "numpy"])
def test_a_killed_fork_server_is_replaced(club, tmp_path, library):
    kill_once = f"""
        @classmethod
        def load(cls, rules):
            with contextlib.suppress(FileExistsError):
                os.mkdir({str(tmp_path / "killed")!r})
                supervisor = psutil.Process().parent()
                supervisor.parent().kill()
                supervisor.kill()
                time.sleep(10)
    """
    club.bot("Unlucky", top=f"import contextlib, os, time, psutil, {library}", members=kill_once)
    results = club.run(bots=["Unlucky", "Timid"], workers=1)
    assert (tmp_path / "killed").exists() and not results.faults
