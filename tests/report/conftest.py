import pytest

from tests.club import chromium

browser = pytest.fixture(chromium, scope="package", name="browser")


@pytest.fixture
def club(club):
    """Beside the browser's thread, each run would have to start a new interpreter as its worker."""
    club.usual["isolation"] = "none"
    return club


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test at any error, dialog or request."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.is_navigation_request() or trouble.append(r.url))

    def open_file(path, width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.absolute().as_uri())
        return page

    yield open_file
    page.close()
    assert trouble == []
