"""What the site refuses."""

import io
import socket
import sys

import pytest

from arena.contest.intake.files import MAX_UPLOAD_BYTES
from arena.store import browser_games, uploads
from tests.club import query
from tests.contest.course import bot, roster, rows_of
from tests.site.live import FILE, PEOPLE, course

GAME = {"people": "You", "bot": "Timid"}


def paths(club, *flags):
    rows = rows_of(club, "links", FILE, "--url", "https://cup.example/", *flags)
    return [row["link"].removeprefix("https://cup.example") for row in rows]


def upload(web, path, data=None, **options):
    file = io.BytesIO(bot().encode() if data is None else data), "bot.py"
    return web.post(path, data={"file": file}, **options)


def test_links_stay_until_they_are_replaced(club):
    roster(club, *PEOPLE)
    first = paths(club)
    assert len(set(first)) == 3 and all(len(path.split("/")[-1]) == 32 for path in first)
    roster(club, "s4100,=Late,", *PEOPLE)
    assert paths(club)[1:] == first
    assert [path in first for path in paths(club, "--replace", "lucky six")[1:]] == [0, 1, 1]
    assert rows_of(club, "links", FILE)[0]["name"] == "'=Late"
    assert "Did you mean 's4101'" in club.cli("links", FILE, "--replace", "4101", status=2).stderr
    assert "https://" in club.cli("links", FILE, "--url", "cup.example", status=2).stderr
    assert "roster" in club.cli("links", club.tournament(), status=2).stderr


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"deadline": "2020-01-01 12:00Z"}, "2020-01-01 12:00 UTC"),
        ({"disqualified": ["Lucky Six"]}, "disqualified"),
    ],
)
def test_uploads_close_as_soon_as_the_file_says_so(club, client, keys, cause):
    course(club, deadline="2999-01-01")
    web, path = client(), paths(club)[0]
    assert upload(web, path).status_code == 303
    course(club, **keys)
    refused = upload(web, path)
    assert refused.status_code == 403 and cause in refused.text and cause in web.get(path).text
    assert query(club, "SELECT count(*) FROM uploads") == [(1,)]


def test_uploads_are_open_only_with_the_sandbox(club, client):
    course(club, isolation="process")
    web, path = client(), paths(club)[0]
    refused = upload(web, path)
    assert refused.status_code == 403 and "until the organiser has set" in refused.text
    course(club, isolation=None)
    assert upload(web, path).status_code == 303


def test_a_link_ends_with_its_place_on_the_roster(club, client):
    course(club)
    web, path = client(), paths(club)[0]
    page = web.get(path)
    assert page.headers["Referrer-Policy"] == "no-referrer" and page.cache_control.no_store
    roster(club, *PEOPLE[1:], isolation="sandbox")
    assert web.get(path).status_code == upload(web, path).status_code == 404


def test_uploads_have_limits(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)
    assert upload(web, one, bytes(MAX_UPLOAD_BYTES + 1)).status_code == 413
    assert "Choose a file" in web.post(one, data={}).text
    assert {upload(web, two).status_code for _ in range(uploads.MAX_AN_HOUR)} == {303}
    states = [state for (state,) in query(club, "SELECT state FROM uploads ORDER BY version")]
    assert states == ["replaced"] * 19 + ["waiting"]
    assert "20 hand-ins an hour. Try again in 60 minutes" in upload(web, two).text
    assert "0 of 20 hand-ins" in web.get(two).text and upload(web, one).status_code == 303
    query(club, "UPDATE uploads SET received = '2020-01-01T00:00:00+00:00'")
    assert upload(web, two).status_code == 303


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Referer": "https://other.example/localhost"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"},
    ],
)
def test_no_form_can_be_posted_from_another_site(club, client, headers):
    course(club)
    web = client()
    game = "/" + web.post("/play", data=GAME, headers={"Origin": "http://localhost"}).location
    refused = [
        upload(web, paths(club)[0], headers=headers),
        web.post("/play", data=GAME, headers=headers),
        web.post(game, data={"step": 0, "action": "throw"}, headers=headers),
    ]
    assert [each.status_code for each in refused] == [403] * 3
    assert query(club, "SELECT count(*) FROM uploads") == [(0,)]


def test_games_have_limits(club, client, monkeypatch):
    club.tournament()
    web = client()
    monkeypatch.setattr(browser_games, "MAX_GAMES", 2)
    first, second, third = (web.post("/play", data=GAME) for _ in range(3))
    assert third.status_code == 429 and "2 open games" in third.text
    query(club, f"UPDATE browser_games SET touched = 0 WHERE token = '{first.location[5:]}'")
    assert web.post("/play", data=GAME).status_code == 303
    assert [web.get(f"/{each.location}").status_code for each in (first, second)] == [404, 200]

    monkeypatch.setattr(browser_games, "MAX_GAMES", 500)
    assert [web.post("/play", data=GAME).status_code for _ in range(57)] == [303] * 56 + [429]
    elsewhere = {"REMOTE_ADDR": "127.0.0.2"}
    assert web.post("/play", data=GAME, environ_base=elsewhere).status_code == 303
    assert web.post("/play", data={"people": "x" * 20_000}).status_code == 413


def test_an_unfinished_runs_games_are_not_shown(club, client):
    club.run(bots=["Timid", "Chaser"])
    web = client()
    assert web.get("/games/1.1.20").status_code == web.get("/runs/1").status_code == 200
    missing = ["/games/1.1.21", "/games/1.2.1", "/games/x", "/runs/2", f"/runs/{10**30}", "/bots/x"]
    assert {web.get(path).status_code for path in missing} == {404}
    query(club, "UPDATE runs SET finished = NULL")
    assert web.get("/games/1.1.1").status_code == 404


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({"same_dice": True}, "same_dice"), ({"isolation": "none"}, "sandbox or wasm")],
)
def test_a_ladder_refuses_some_settings(club, keys, cause):
    assert cause in club.cli("serve", club.tournament(**keys), status=2).stderr


def test_serve_says_what_it_lacks(club, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = "serve", "--port", taken.getsockname()[1]
        club.tournament(deadline="2999-01-01")
        said = club.cli(*words, status=1).stderr
        assert all(part in said for part in ("cup.yaml", "seed is for", "no effect", "in use"))
        club.write("other.yaml", "")
        assert "Name the tournament" in club.cli(*words, status=2).stderr
    monkeypatch.setitem(sys.modules, "flask", None)
    assert "[web]" in club.cli("serve", status=1).stderr


def test_submit_says_what_is_wrong(club):
    file = club.write("bot.py", bot())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        link = f"http://127.0.0.1:{closed.getsockname()[1]}/me/hush"
        said = club.cli("submit", file, "--to", link, status=1).stderr
    assert "cannot be reached" in said and "hush" not in said
    assert "no file" in club.cli("submit", "gone.py", "--to", link, status=2).stderr
    assert "https://" in club.cli("submit", file, "--to", "file:///me/hush", status=2).stderr


@pytest.mark.slow
def test_too_large_an_upload_is_refused_before_it_is_sent(club, serve):
    course(club)
    site = serve()
    with socket.create_connection(("127.0.0.1", int(site.port)), timeout=30) as line:
        line.sendall(
            f"POST {paths(club)[0]} HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n".encode()
        )
        assert b" 413 " in line.recv(100)
    file = club.write("bot.py", bot())
    assert "not valid" in club.cli("submit", file, "--to", f"{site.url}/me/x", status=2).stderr


def test_serve_without_a_file_keeps_the_links_working(club):
    def served(*file):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            return club.cli("serve", *file, "--port", taken.getsockname()[1], status=1).stderr

    roster(club, *PEOPLE, bots=["Timid", "Random"])
    final = club.write("tournaments/final.yaml", "{bots: [Timid, Random], games: 2, analysis: no}")
    club.cli("run", final)
    assert "The tournament is tournaments/final.yaml" in served()
    paths(club)
    assert f"The tournament is {FILE}" in served()
    club.cli("run", FILE)
    club.cli("run", final)
    assert f"The tournament is {FILE}" in served() and "Warning: the private" not in served()
    assert "Warning: the private links of cup do not work" in served(final)
