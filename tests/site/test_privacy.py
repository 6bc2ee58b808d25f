"""What the site keeps to itself."""

import re
from pathlib import Path
from unittest.mock import MagicMock, Mock

import pytest

import arena
from arena.site import server
from arena.site.ladder.watching import Served, WatchedFile
from arena.site.server import application
from arena.store.store import Store
from tests.club import SHORT_FLAG, eventually, query
from tests.contest.course import bot, canvas, imported, roster, rows_of
from tests.contest.test_handed_in import intruder
from tests.history.test_history import hand_in, play
from tests.site.live import FILE, course

QUICK = f"games: 2\nanalysis: no\nisolation: none\nrules: {SHORT_FLAG}\n"


def test_only_editions_and_finals_are_shown(club, client):
    file, web = course(club, analysis=False, games=2), client()
    club.write("bots/s4101.py", bot())

    def shown():
        runs = [run for (run,) in query(club, "SELECT id FROM runs")]
        games = [run for run in runs if web.get(f"/games/{run}.1.1").status_code == 200]
        assert games == [run for run in runs if web.get(f"/runs/{run}").status_code == 200]
        assert games == [run for run in runs if f'"runs/{run}"' in web.get("/season").text]
        return games

    arena.run(file, isolation="none")
    assert shown() == []
    for edition in ("week-1", "week-1", None):
        arena.run(file, edition=edition, isolation="none")
    club.cli("check", "Timid", "--games", 2)
    arena.run(club.write("tournaments/other.yaml", f"bots: [Timid, Random]\n{QUICK}"), edition="1")
    assert shown() == [3] and web.get("/games/1.1").status_code == 404
    final = club.write("tournaments/final.yaml", f"bots: [{{top: 3, of: cup.yaml}}]\n{QUICK}")
    arena.run(final)
    assert shown() == [3, 7]
    final.write_text("")
    page = client().get("/runs/7").text
    assert "Lucky Six" in page and "Student One" not in page


def test_on_loopback_it_answers_only_to_its_own_names(club, client):
    course(club, name="Secret Cup")
    web = client()

    def answers(host, web=web):
        found = web.get("/", headers={"Host": host})
        assert found.status_code == 200 or ("--url" in found.text and "Secret" not in found.text)
        return found.status_code == 200

    assert all(
        map(answers, ["localhost:8000", "127.0.0.1", "127.0.0.2:1", "[::1]:8000", "LOCALHOST."])
    )
    assert not any(
        map(answers, ["cup.example", "localhost.example", "127.0.0.1.example", "", "[x"])
    )
    rows_of(club, "links", FILE, "--url", "https://Cup.example:8443/dice")
    rows_of(club, "links", FILE, "--url", "https://blå.example")
    assert (
        answers("cup.example:8443")
        and answers("xn--bl-zia.example")
        and not answers("a.cup.example")
    )
    given = application(WatchedFile(Served(club.root / FILE)), {"given.example"}).test_client()
    assert answers("given.example", given) and not answers("other.example", given)


@pytest.fixture
def on_the_network(club, monkeypatch):
    """Call it for a client of `serve --host 0.0.0.0`, and what it said. Nothing listens."""

    def start():
        listener = Mock(**{"getsockname.return_value": ("0.0.0.0", 8000)})
        monkeypatch.setattr(server, "_listen", Mock(return_value=listener))
        monkeypatch.setattr(server, "running_ladder", MagicMock())
        monkeypatch.setattr(server, "create_server", Mock())
        said = club.cli("serve", FILE, "--host", "0.0.0.0", status=130).stderr
        return server.create_server.call_args.args[0].test_client(), said

    return start


def test_on_a_network_it_answers_to_addresses_and_local_names(club, on_the_network, monkeypatch):
    course(club)
    monkeypatch.setattr("socket.gethostname", lambda: "Lab.uni.example")
    web, _ = on_the_network()

    def answers(host):
        return web.get("/play", headers={"Host": host}).status_code == 200

    addresses = ["192.168.1.5:8000", "[fd00::5]:8000"]
    names = ["laptop:8000", "Laptop.local", "laptop.lan", "laptop.home.arpa", "lab.uni.example"]
    assert all(map(answers, addresses + names))
    strangers = ["other.example", "lab.other.example", "192.168.1.5.example", "a.local.example", ""]
    assert not any(map(answers, strangers))


def test_the_organiser_is_told_if_private_links_travel_unencrypted(club, on_the_network):
    course(club)
    assert "encrypt" not in on_the_network()[1] + club.cli("links", FILE).stderr
    assert "not encrypted" in on_the_network()[1]
    assert "not encrypted" in club.cli("links", FILE, "--url", "http://laptop:8000").stderr
    assert "not encrypted" in on_the_network()[1]
    assert "encrypt" not in club.cli("links", FILE, "--url", "https://cup.example").stderr
    assert "encrypt" not in on_the_network()[1]


@pytest.mark.parametrize("text", ["", "name: Cut short", "roster: people.csv\nisolation: process"])
def test_a_site_never_weakens_its_isolation_or_drops_its_roster(club, text):
    file = course(club)
    watched = WatchedFile(Served(file))
    before = watched.latest()[0]
    file.write_text(text)
    after = watched.latest()[0]
    assert after.course.people == before.course.people
    assert after.isolation == "sandbox"
    with pytest.raises(arena.InputError, match="start `arena serve` again"):
        WatchedFile(watched.served)
    course(club, games=6)
    assert watched.latest()[0].games == 6


@pytest.mark.slow
def test_a_failed_save_lets_no_upload_out_and_shows_no_name(club, serve):
    mark, file = club.root.parent / "mark", course(club, analysis=False)
    imported(club, canvas({("onestudent", 1): {"bot.py": bot()}}))
    site = serve()
    link = site.links()["s4102"]
    site.settled("Lucky Six", "Timid", "Chaser")
    file.write_text("")
    eventually(lambda: "is empty" in site.log.read_text())
    assert site.checked(site.upload(link, intruder(mark)))["state"] == "accepted"
    (ladder,) = (each for each in club.survivors() if each.ppid() == site.process.pid)
    ladder.kill()
    eventually(lambda: "cannot start" in site.log.read_text())
    assert not mark.exists() and "Student One" not in site.ask("/")[1]


@pytest.mark.slow
def test_a_ladder_run_that_counts_cannot_be_deleted(club, serve):
    course(club, analysis=False)
    club.write("bots/s4101.py", bot())
    site = serve()
    everyone, link = ("Lucky Six", "Timid", "Chaser"), site.links()["s4101"]
    first = site.settled(*everyone)
    runs = {match["run"] for match in first["matches"]}
    for run in runs:
        assert "count on the ladder" in club.cli("runs", "--delete", run, status=2).stderr
    club.write("bots/s4101.py", bot(900))
    second = site.settled(*everyone, unlike=first)
    for run in runs - {match["run"] for match in second["matches"]}:
        club.cli("runs", "--delete", run)
    club.write("bots/s4101.py", bot())
    for match in site.settled(*everyone, unlike=second)["matches"]:
        assert site.ask(f"/games/{match['run']}.{match['number']}.1")[0] == 200
    assert site.ask(link)[0] == 200


def test_no_page_names_the_stores_path(club, client, monkeypatch):
    course(club)
    web = client()
    monkeypatch.setattr(Store, "tournament_runs", lambda store: store.run(99))
    answer = web.get("/season")
    assert answer.status_code == 500 and "arena.db" not in answer.text


def test_a_game_from_before_the_roster_has_todays_names(club, client):
    hand_in(club, Anna_Berg=350, Bo_Dahl=600)
    play(club, "1")
    for old, id_ in [("anna_berg", 1), ("bo_dahl", 2)]:
        Path(f"bots/{old}.py").rename(f"bots/{id_}.py")
    keys = {"aliases": {"Anna_Berg": 1, "Bo_Dahl": 2}, "isolation": "process"}
    arena.run(roster(club, "1,Anna Berg,Lucky", "2,Bo Dahl,Hot", **keys), edition="2")
    page = client().get("/games/1.1.1").text
    assert "Lucky" in page and not re.search("(?i)berg|dahl", page)
