import gc
import os
import signal
from contextlib import nullcontext

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from numba.core.dispatcher import Dispatcher

from tests.club import Club

settings.register_profile(
    "arena", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("arena")
gc.set_threshold(20_000)  # Importing Numba makes many objects and no garbage.
# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # The libraries are imported by now, and the collector need not go through them.


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that is the same for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def _solver_cache(shared):
    """Away from the user's own."""
    os.environ["ARENA_CACHE_DIR"] = str(shared / "solutions")


@pytest.fixture(scope="session", autouse=True)
def _compiling_once(shared):
    """While one process compiles a function, the others wait and then load it from the disk."""
    compile_now = Dispatcher.compile

    def compile_in_turn(dispatcher, signature):
        name, is_kept = dispatcher.py_func.__qualname__, dispatcher.stats.cache_path
        with FileLock(shared / f"{name}.lock") if is_kept else nullcontext():
            return compile_now(dispatcher, signature)

    Dispatcher.compile = compile_in_turn


@pytest.fixture
def club(tmp_path, monkeypatch, request):
    """An empty project, as the current directory. One worker is cheaper, where two show no more."""
    (tmp_path / "club").mkdir()
    monkeypatch.chdir(tmp_path / "club")
    is_concurrent = request.path.parent.name in ("hosting", "store", "tournament")
    return Club(tmp_path / "club", workers=2 if is_concurrent else 1)


@pytest.fixture
def remove_fork(club, monkeypatch):
    """Call it to have this process, and every Python that it starts, do as on Windows."""

    def remove():
        monkeypatch.delattr(os, "fork")
        site = club.write("site/sitecustomize.py", "import os, select; del os.fork, select.poll")
        monkeypatch.setenv("PYTHONPATH", str(site.parent))

    return remove
