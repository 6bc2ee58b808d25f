"""What an earlier release's site stored is still served."""

import json
import shutil
from pathlib import Path

import pytest

from tests.club import REPOSITORY, query
from tests.contest.course import roster
from tests.site.live import FILE


def test_links_uploads_the_ladder_and_an_open_game(club, client):
    shutil.copytree(REPOSITORY / "tests/fixtures/store-4", club.root / "results")
    roster(club, "s1,One,", "s2,Two,", bots=["folder", "Timid"], isolation="sandbox", games=4)
    web = client()
    ladder = web.get("/standings.json").json
    assert {row["bot"]: row["games"] for row in ladder["standings"]} == dict.fromkeys(
        ["One", "Two", "Timid"], 8
    )
    for match in ladder["matches"]:
        assert web.get(f"/games/{match['run']}.{match['number']}.4").status_code == 200
    ((secret,),) = query(club, "SELECT secret FROM links WHERE person = 's2'")
    states = [web.get(f"/me/{secret}/versions/{number}").json["state"] for number in (1, 2)]
    assert states == ["accepted", "failed"] and "ZeroDivisionError" in web.get(f"/me/{secret}").text
    ((game,),) = query(club, "SELECT token FROM browser_games")
    page = web.get(f"/play/{game}").text
    assert "Player" in page and "data-face" in page


@pytest.mark.parametrize("fixture", ["store-8", "store-9"])
def test_drafts_given_grades_and_score_pads_still_serve(club, client, fixture):
    shutil.copytree(REPOSITORY / "tests/fixtures" / fixture, club.root / "results")
    club.write(FILE, Path("results/cup.yaml").read_text())
    shutil.copy("results/people.csv", "tournaments")
    web = client()
    for address, texts in json.loads(Path("results/pages.json").read_text()).items():
        assert [text for text in texts if text not in web.get(address).text] == []
