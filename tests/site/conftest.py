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
    """Yield a page of a phone's size.

    The test fails at any error or dialog, and at a request that leaves this machine or tells where
    it came from.
    """
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True)
    page = context.new_page()
    trouble = []

    def on_console(message):
        if "Failed to load" not in message.text:
            trouble.append(message.text)

    def on_dialog(dialog):
        trouble.append(dialog.message)
        dialog.dismiss()

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:")):
            trouble.append(request.url)
        if request.headers.get("referer"):
            trouble.append(request.headers)

    page.on("console", on_console)
    page.on("pageerror", trouble.append)
    page.on("dialog", on_dialog)
    page.on("request", on_request)
    yield page
    context.close()
    assert trouble == []


@pytest.fixture
def serve(club):
    """Call it to start the club's site."""
    sites = []

    def start():
        site = LiveSite(club)
        sites.append(site)
        return site

    yield start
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
