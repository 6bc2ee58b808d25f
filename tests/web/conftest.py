import pytest

from arena.ladder.watching import Served, WatchedFile
from arena.store.store import Store
from arena.web.server import application
from tests.web.live import FILE, LiveSite


@pytest.fixture
def serve(club):
    """Call it to start the club's site."""
    sites = []
    yield lambda: sites.append(LiveSite(club)) or sites[-1]
    for site in sites:
        site.stop()
        assert "Traceback" not in site.log.read_text() and "/me/" not in site.log.read_text()


@pytest.fixture
def client(club):
    """Call it for the club's site in this process, with no ladder playing."""

    def connect():
        watched = WatchedFile(Served(club.root / FILE))
        Store(watched.file.settings.store_path, create=True).close()
        return application(watched).test_client()

    return connect
