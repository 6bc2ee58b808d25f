"""The editor, Play and the score pad in WebKit, which is the browser of every iPhone."""

import json

import pytest

from tests.club import eventually
from tests.site.live import course
from tests.site.webkit import webkit


@pytest.mark.slow
def test_the_editor_play_and_the_pad(club, serve, tmp_path):
    course(club)
    site = serve()
    link = site.links()["s4101"]
    with webkit(tmp_path) as browser:
        browser.go_to(link)
        browser.type("#editor textarea", "# typed in webkit")
        eventually(lambda: "# typed in webkit" in site.ask(link)[1])
        browser.wait_for("#saved", "Saved.")
        browser.reload()
        browser.wait_for("#editor textarea", "# typed in webkit")

        browser.go_to(f"{site.url}/play")
        browser.click("button.main")
        browser.wait_for(".players span", "You Grandma")
        while not browser.text_of(".cup label input"):  # A first throw can be a bust.
            step = browser.text_of("[name=step]")
            browser.click("[value=throw]:not(.waits)")
            eventually(lambda step=step: browser.text_of("[name=step]") != step)
        browser.click("[value=hint]")
        browser.wait_for("#hints", "best")
        faces = next(iter(json.loads(browser.attribute_of("[data-keeps]", "data-keeps"))))
        for face in faces:
            browser.click(f"[data-face='{face}']:not(:checked)")
        step = browser.text_of("[name=step]")
        browser.click("[value=continue]:enabled")
        eventually(lambda: browser.text_of("[name=step]") != step)

        browser.go_to(f"{site.url}/advise")
        browser.type(".row:nth-child(2) [name=name]", "Ann")
        browser.type(".row:nth-child(3) [name=name]", "Bo")
        browser.click("button.main")
        browser.click("[value=bust]")
        browser.click("[data-key='3']")
        browser.wait_for("[value=undo]", "Ann’s bust")
        browser.reload()
        browser.click("[data-key='50']")
        browser.click("[value=write]")
        browser.wait_for(".players b", "0 350")
        browser.click("[value=undo]:enabled")
        browser.wait_for(".players b", "0 0")
