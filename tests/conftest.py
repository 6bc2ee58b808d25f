import gc
import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.club import Club, needs

settings.register_profile(
    "arena", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("arena")
gc.set_threshold(20_000)  # As the command line does.
# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    gc.freeze()  # The libraries are imported by now, and the collector need not go through them.


@pytest.fixture(scope="session", autouse=True)
def _solver_cache(tmp_path_factory):
    """One cache for all of pytest's workers, away from the user's own."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["ARENA_CACHE_DIR"] = str(shared / "solutions")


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium-headless-shell") or needs("chromium")  # The shell is quicker.
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
