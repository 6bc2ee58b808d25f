import pytest
from playwright.sync_api import expect

from arena.site.ladder.watching import Served, WatchedFile
from arena.site.server import application
from arena.store.store import Store
from tests.club import chromium
from tests.site.live import FILE, LiveSite

expect.set_options(timeout=60_000)

browser = pytest.fixture(chromium, scope="module", name="browser")


@pytest.fixture
def phone(browser):
    """It fails the test at any error or dialog, and at a request that tells where it came from."""
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True)
    page, trouble = context.new_page(), []
    page.on("console", lambda said: "Failed to load" in said.text or trouble.append(said.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda r: r.url.startswith(("http://127.0.0.1:", "file:")) or trouble.append(r.url),
    )
    page.on("request", lambda r: r.headers.get("referer") and trouble.append(r.headers))
    yield page
    context.close()
    assert trouble == []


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
