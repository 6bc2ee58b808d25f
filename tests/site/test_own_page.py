"""A person's private page: the draft, trying it, versions and editions."""

import json
import re
import shutil
from urllib.parse import urlencode

import pytest

from tests.club import SHORT, eventually, query
from tests.contest.course import bot, rows_of, zipped
from tests.site.live import FILE, course, followed
from tests.site.test_guards import paths

JSON = {"Accept": "application/json"}
GRADING = {"Timid": 50, "Grandma": 100}


def save(web, path, code, revision=0, action="", **more):
    form = {"code": code, "revision": revision, "do": action} | more
    return web.post(f"{path}/draft", data=form, headers=JSON)


def tried(site, link, code):
    """Return the part of the page that shows the trial."""
    revision = re.search(r'name="revision" value="(\d+)"', site.ask(link)[1])[1]
    form = urlencode({"code": code, "revision": revision, "do": "try"}).encode()
    assert site.ask(f"{link}/draft", form)[0] == 200
    eventually(lambda: "data-waiting" not in site.ask(f"{link}/trial")[1])
    return re.sub("<[^>]+>", "", site.ask(f"{link}/trial")[1])


def test_a_draft_is_its_owners_and_outlasts_the_link(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)
    assert "class MyBot(Bot)" in web.get(one).text
    assert save(web, one, "\n\t</textarea> første").json == {"revision": 1}
    assert save(web, one, "stale").status_code == 409
    assert save(web, one, "x" * 100_001, 1).status_code == 413
    assert "første" not in web.get(two).text
    new = paths(club, "--replace", "s4101")[0]
    assert ">\n\n\t&lt;/textarea&gt; første</textarea>" in client().get(new).text
    assert save(web, one, "thief", 1).status_code == 404
    assert followed(web, web.get(f"{new}/")).status_code == 200


def test_a_repeated_request_is_carried_out_once(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)
    first = {"sender": "a", "number": 1}
    for _ in range(2):
        assert save(web, one, "A", 0, "hand in", **first).json == {"revision": 1, "version": 1}
    assert save(web, one, "B", 1, "hand in", sender="b", number=1).json["version"] == 2
    # It is no conflict, but nor does it get the revision with which it could save over B.
    assert save(web, one, "A", 0, "hand in", **first).json["revision"] == 0
    stale = save(web, one, "A2", 0, sender="a", number=2)
    assert stale.status_code == 409 and stale.json["draft"] == {"revision": 2, "code": "B"}
    assert save(web, two, "C", 0, **first).json == {"revision": 1}
    assert save(web, one, "B", 2, "hand in", sender="b", number=2).json["version"] == 2
    assert query(club, "SELECT count(*) FROM uploads") == [(2,)]
    assert save(web, one, "D", 2, sender="a", number=10**30).status_code == 400


def test_a_hand_in_that_comes_late_does_not_replace_a_later_version(club, client):
    course(club)
    web, (one, _, _) = client(), paths(club)
    web.post(one, data=zipped({"bot.py": bot()}), content_type="application/zip")
    for _ in range(2):
        late = save(web, one, "old", 0, "hand in", sender="a", number=1, after=0)
        assert late.json["version"] == 1
        assert late.json["revision"] == 1 and "Version 1 was handed in" in late.json["error"]
    assert query(club, "SELECT state FROM uploads") == [("waiting",)]


def test_earlier_drafts_are_her_own_and_stay_until_she_drops_them(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)

    def set_aside(code):
        return web.post(f"{one}/earlier", data={"code": code, "reason": "conflict"}, headers=JSON)

    long = "<b>først</b>" + "x" * 5000
    assert {set_aside(code).status_code for code in [long, long, *map(str, range(99))]} == {200}
    assert "at most 100 earlier drafts" in set_aside("one more").json["error"]
    assert "&lt;b&gt;først" in web.get(one).text and "først" not in web.get(two).text
    assert web.get(f"{two}/earlier/1/code").status_code == 404
    web.post(f"{two}/earlier/1/drop")
    assert web.get(f"{one}/earlier/1/code").json == {"code": long}
    web.post(f"{one}/earlier/1/drop")
    assert "først" not in web.get(one).text and set_aside("one more").status_code == 200


def test_only_what_was_written_in_the_editor_can_be_opened_there(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)
    save(web, one, "først", 0, "hand in")
    web.post(
        f"{one}?name=from the editor",
        data=zipped({"my_bot.py": bot()}),
        content_type="application/zip",
    )
    assert web.get(f"{one}/versions/1/code").json == {"code": "først"}
    others = f"{one}/versions/2/code", f"{two}/versions/1/code", "/me/0/versions/1/code"
    assert [web.get(each).status_code for each in others] == [404] * 3


def test_trying_uses_no_hand_in_and_goes_on_after_the_deadline(club, client):
    course(club)
    web, (one, two, _) = client(), paths(club)
    assert {save(web, one, bot(), 0, "try").status_code for _ in range(60)} == {200}
    assert "Try again in 10 minutes" in save(web, one, bot(), 0, "try").json["error"]
    assert "20 of 20 hand-ins" in web.get(one).text
    assert query(club, "SELECT count(*) FROM trials") == [(1,)]
    course(club, deadline="2020-01-01")
    assert save(web, two, bot(), 0, "try").status_code == 200
    assert save(web, two, bot(), 0, "hand in").status_code == 403
    assert web.post(f"{two}/versions/1/again").status_code == 403
    course(club, isolation="process")
    assert save(client(), two, bot(), 0, "try").status_code == 403
    assert query(club, "SELECT count(*) FROM uploads") == [(0,)]


@pytest.mark.slow
def test_first_mistakes_get_their_line_and_a_draft_reads_no_upload(club, serve):
    course(club)
    site = serve()
    one = site.links()["s4101"]
    assert site.checked(site.upload(one, bot(top="# HIDDEN")))["state"] == "accepted"
    for code, words in [
        (bot().replace("from arena import Bot, Move", "from arena import Bot"), "import Move"),
        (bot("random.random()"), "Write import random at the top"),
        (bot("view.scor"), "Write .score"),
        (bot().replace("keep = ", "return [1]; keep = "), "return Move("),
        (bot("("), "It stops at line "),
        (bot("any(iter(int, 1))"), "It ran out of time. A bot has 1 s for a move"),
        ("def decide(view): pass", "(Bot):"),
    ]:
        assert words in tried(site, one, code), code
    snoop = (
        "import glob\n"
        f"for place in ('.', '..', '../..', {str(club.root)!r}):\n"
        "    for name in glob.glob(place + '/**/*.py', recursive=True)[:50]:\n"
        "        print('read', open(name).read().count('HID' + 'DEN'))"
    )
    said = tried(site, one, bot(top=snoop))
    assert "read 0" in said and "read 1" not in said and "No clear difference" in said
    assert query(club, "SELECT count(*) FROM uploads") == [(1,)]


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["sandbox", "wasm"])
def test_faults_are_told_at_their_line_and_in_her_words(club, serve, isolation):
    course(club, isolation=isolation, analysis=False)
    site = serve()
    one = site.links()["s4101"]
    branch = "if len(view.dice) == 3:\n            return Move([7])\n        keep = "
    assert "It stops at line 7" in tried(site, one, bot().replace("keep = ", branch))
    said = tried(site, one, bot(top="print('before')\nwhile True: pass"))
    assert "still busy at line 3" in said and "What it printedbefore" in said
    assert query(club, "SELECT result FROM trials") == [(None,)]  # Its 30 s are not yet over.

    faulty = [bot(top="import absent"), bot("breakpoint()"), bot("open('absent')")]
    shown = [tried(site, one, code) for code in faulty]
    checked = site.checked(site.upload(one, bot("any(iter(int, 1))")))
    assert "It ran out of time" in checked["text"] and "It ran out of time" in site.ask(one)[1]
    for text in [*shown, checked["text"], site.ask(one)[1]]:
        assert not re.findall(r"\w+_seconds|memory_mb|[iI]solation|arena check", text)


@pytest.mark.slow
def test_a_draft_that_is_slow_to_load_gets_its_time_and_each_habit_is_listed_once(club, serve):
    course(club, rules=SHORT | {"entry": 500})
    site = serve()
    one = site.links()["s4101"]
    slow = "import time\nwhile time.process_time() < 3.5: pass\nraise ValueError('got here')"
    tried(site, one, bot(top=slow))
    eventually(lambda: "ValueError: got here" in site.ask(f"{one}/trial")[1], 120)
    assert "ValueError: got here" in site.checked(site.upload(one, bot(top=slow)))["text"]

    said = tried(site, one, bot(100).replace(" and view.can_bank(keep)", ""))
    habits = re.findall(r"<li><b>(.*?)</b>", site.ask(f"{one}/trial")[1])
    assert len(habits) == len(set(habits)) > 1 and said.lower().count("void stop") == 1


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["sandbox", "wasm"])
def test_a_check_tells_what_a_try_tells(club, serve, isolation):
    course(club, isolation=isolation, analysis=False, bots=["folder"])
    site = serve()
    one = site.links()["s4101"]
    branch = "if len(view.dice) == 3:\n            return Move([7])\n        keep = "
    checked = site.checked(site.upload(one, bot().replace("keep = ", branch)))
    assert "bot.py, line 7" in checked["text"] and "bot.py, line 7" in site.ask(one)[1]

    endless = site.upload(one, bot(top="print('hej' * 2)\nwhile True: pass"))
    eventually(lambda: "hejhej" in site.ask(one)[1])
    assert re.search(r"still busy in \S+bot.py, line 3", site.ask(one)[1])
    assert json.loads(site.ask(endless)[1]) == {"version": 2, "state": "waiting", "text": ""}
    site.upload(one, bot())
    assert "still busy" not in site.ask(one)[1]


@pytest.mark.slow
def test_a_refused_version_can_be_opened_again(club, serve):
    course(club, analysis=False)
    site = serve()
    one = site.links()["s4101"]
    site.ask(f"{one}/draft", urlencode({"code": "1 / 0", "revision": 0, "do": "hand in"}).encode())
    assert site.checked(f"{one}/versions/1")["state"] == "failed"
    assert site.checked(site.upload(one, bot()))["state"] == "accepted"
    assert "versions/1/code" in site.ask(one)[1]
    assert json.loads(site.ask(f"{one}/versions/1/code")[1]) == {"code": "1 / 0"}


@pytest.mark.slow
def test_a_correction_for_a_classmate_leaves_her_grade(club, client):
    course(club, grading=GRADING, games=2)
    club.write("bots/s4101.py", bot(300))
    club.write("bots/s4102.py", bot(2000))
    club.cli("run", FILE, "--edition", "week-1")
    club.cli("feedback", FILE, "--to", "out")
    web, (one, two, _) = client(), paths(club)

    def grade_at(path):
        return re.findall(r"([\d.]+) of 100<", web.get(path).text)

    hers, his = grade_at(one), grade_at(two)
    club.write("bots/s4102.py", bot(350))
    club.cli("run", FILE, "--edition", "week-1", "--update", "s4102")
    assert hers and grade_at(one) == grade_at(f"{one}/runs/2") == hers
    assert his and not grade_at(two)  # His was the grade of other code.
    club.cli("feedback", FILE, "--to", "out")
    assert grade_at(one) == hers and grade_at(two) not in ([], his)


@pytest.mark.slow
def test_each_route_answers_only_to_its_own_link(club, serve):
    course(club, grading=GRADING)
    site = serve()
    one, two, _ = site.links().values()
    mine = bot(top="print('SECRET')").replace("keep = ", "print('SECRET move'); keep = ")
    assert "Estimated grade" in tried(site, one, mine)
    assert site.checked(site.upload(one, mine))["state"] == "accepted"
    club.cli("run", FILE, "--edition", "week-1", "--workers", 1)
    ((run,),) = query(club, "SELECT id FROM runs WHERE kind = 'run'")
    pages = ["/trial", "/trial/game", f"/runs/{run}", f"/runs/{run}.matches.json"]
    assert [site.ask(one + path)[0] for path in pages] == [200] * 4
    assert "SECRET move" in site.ask(f"{one}/trial/game")[1]
    club.write("mine.json", site.ask(one + pages[-1])[1])
    club.cli("verify", "mine.json")
    for link in (f"{site.url}/me", f"{site.url}/me/{'0' * 32}", two):
        for path in pages:
            status, text = site.ask(link + path)
            assert status == (200 if link + path == f"{two}/trial" else 404), path
            assert "SECRET" not in text and "Estimated" not in text
        assert site.ask(f"{link}/versions/1/again", b"")[0] in (404, 405)
        assert link == two or site.ask(f"{link}/draft", b"code=x&revision=1")[0] in (404, 405)
        assert link == two or site.ask(f"{link}/games?id={run}.1.1")[0] == 404
    assert f"games/{run}.1.1" in site.ask(f"/runs/{run}/matches")[1]

    # The grade shows once it has been given.
    (row, *_) = rows_of(club, "grades", FILE)
    assert "in this edition" in site.ask(one)[1] and "Your grade" not in site.ask(one)[1]
    club.cli("feedback", FILE, "--to", "out")
    assert f">{float(row['grade']):g} of 100<" in site.ask(one)[1]
    assert "Version 1 played" in site.ask(one)[1] and "Your grade" not in site.ask(two)[1]
    assert "Other code" not in club.cli("grades", FILE).stderr
    assert site.checked(site.upload(two, bot()))["state"] == "accepted"
    assert "Other code counts today for Student Two" in club.cli("grades", FILE).stderr


@pytest.mark.slow
def test_the_page_says_why_she_is_not_on_the_ladder(club, serve):
    course(club, analysis=False)
    site = serve()
    one = site.links()["s4101"]

    def says(words):
        eventually(lambda: words in site.ask(one)[1])
        return site.ask(one)[1]

    says("You have no bot on the ladder yet")
    assert site.checked(site.upload(one, bot()))["state"] == "accepted"
    says("on the live ladder")
    club.write("bots/s4101/bot.py", bot("("))
    assert "What plays" not in says("You are not on the ladder:")
    shutil.rmtree(club.root / "bots/s4101")
    assert "Go back to version 1" in says("the organiser has removed your code")
    assert site.ask(f"{one}/versions/1/again", b"")[0] == 200
    says("What plays is version 2")
    course(club, analysis=False, exclude=["s4101"])
    assert "on the ladder</span>" not in says("You are not on the ladder:")
    assert "ladder" not in json.loads(site.ask(f"{one}/versions/2")[1])["text"]
