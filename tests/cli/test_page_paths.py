"""Where a command writes its page."""

import pytest

from tests.club import SHORT_FLAG, query

COMMANDS = {
    "run": ["run", "tournaments/cup.yaml", "--report"],
    "report": ["report", "--report"],
    "replay": ["replay", "1.1", "--html"],
    "rules": ["rules", SHORT_FLAG, "--html"],
}


@pytest.fixture(params=COMMANDS)
def command(club, request):
    club.run(bots=["Timid", "Random"], games=2)
    return COMMANDS[request.param]


def test_a_page_takes_the_place_of_no_other_kind_of_file(club, command):
    club.bot("Mine")
    for name in ("bots/mine.py", "tournaments/cup.yaml", "results/arena.db"):
        before = (club.root / name).read_bytes()
        assert f"{name} is not a web page" in club.cli(*command, name, status=2).stderr
        assert (club.root / name).read_bytes() == before
    assert query(club, "SELECT count(*) FROM runs") == [(1,)]


def test_a_page_replaces_a_page_or_an_empty_file(club, command):
    for page in (club.write("old.HTM", "Coming soon"), club.write("no-suffix", "")):
        for _ in range(2):
            club.cli(*command, page)
            assert page.read_text().startswith("<!doctype html>")


def test_a_page_is_written_through_a_link(club, command):
    public = club.write("www/index.html", "Coming soon")
    link = club.root / "page.html"
    link.symlink_to(public)
    club.cli(*command, link)
    assert link.is_symlink() and public.read_text().startswith("<!doctype html>")


def test_a_new_store_is_not_replaced_by_its_own_page(club):
    file = club.tournament(bots=["Timid", "Random"], games=2)
    club.cli("run", file, "--store", "new.db", "--report", "new.db", status=2)
    assert "finished" in club.cli("runs", "--store", "new.db").stdout
