"""Uploads and the ladder, on a real server."""

import json
import os
import re
import signal

import psutil
import pytest

from tests.club import eventually, query
from tests.contest.course import bot, canvas, forms, imported
from tests.site.live import FILE, course

pytestmark = pytest.mark.slow

BUILT_IN = ("Timid", "Chaser")
NAPPER = "import time\n" + bot().replace("keep = ", "time.sleep(0.5); keep = ")


def submit(club, link, name, contents, status=0):
    return club.cli("submit", club.write(f"mine/{name}", contents), "--to", link, status=status)


def matches_of(ladder):
    return {tuple(match["bots"]): (match["run"], match["number"]) for match in ladder["matches"]}


def test_a_season_of_uploads(club, serve):
    club.workers = 2
    file, site = course(club), serve()
    one, two, _ = site.links().values()
    club.write("mine/utils.py", "N = 400")
    said = submit(club, one, "bot.py", bot("utils.N", "import utils")).stdout
    assert "no faults in 400 games" in said and "Version 1 is accepted" in said
    submit(club, two, "a.zip", forms(500)["nested zip"]["hand-in.zip"])
    everyone = (*BUILT_IN, "Lucky Six", "Student Two")
    first = site.settled(*everyone)
    assert len(first["matches"]) == 6 and {row["games"] for row in first["standings"]} == {60}

    # A version that fails, or is the same, leaves everything as it is.
    assert "ZeroDivisionError" in submit(club, one, "bad.py", bot("1 / 0"), status=1).stdout
    said = submit(club, one, "bad.py", "def decide(", status=1).stdout
    assert "line 1" in said and "__init__" not in said
    assert "no .py file" in submit(club, one, "essay.pdf", "%PDF", status=1).stdout
    submit(club, one, "bot.py", bot("utils.N", "import utils"))
    assert site.ladder() == first

    # A new one plays its own matches only, on dice that nobody has seen.
    submit(club, one, "Untitled.ipynb", forms(900)["notebook"]["Untitled.ipynb"])
    before, after = matches_of(first), matches_of(site.settled(*everyone, unlike=first))
    assert {bots for bots in after if after[bots] != before[bots]} == {
        bots for bots in after if "Lucky Six" in bots
    }
    keys = query(club, "SELECT substr(records, 4, 16) FROM batches WHERE rotation = 0")
    assert len(set(keys)) == len(keys) == 9

    # The organiser works on beside it.
    club.cli("run", file, "--edition", "week-1", "--workers", 1)
    assert "week-1" in site.ask("/season")[1] and "week-1" in site.ask("/bots/Timid")[1]
    assert "Final score" in club.cli("replay", "{}.{}.1".format(*after["Chaser", "Timid"])).stdout
    download = {
        (name, at): {"bot.py": bot(350)} for at, name in enumerate(["bthreeb", "onestudent"])
    }
    assert "uploaded to the site" in imported(club, canvas(download))["s4101"]["remarks"][0]
    assert "has since imported" in site.ask(one)[1] and "has since" not in site.ask(two)[1]
    site.settled(*everyone, "<b>Three</b>")
    course(club, disqualified=["s4102"])
    assert site.settled(*BUILT_IN, "Lucky Six", "<b>Three</b>")["disqualified"] == ["Student Two"]
    assert "disqualified" in submit(club, two, "b.py", bot(), status=1).stderr
    kept = file.read_text()
    file.write_text("games: [")
    eventually(lambda: "keeps its last settings" in site.log.read_text())
    assert site.ask("/")[0] == 200
    file.write_text(kept)


def test_an_acknowledged_upload_survives_a_kill(club, serve):
    course(club, analysis=False)
    club.write("bots/s4102.py", bot(300))
    site = serve()
    one, two, _ = site.links().values()
    before = matches_of(site.settled(*BUILT_IN, "Student Two"))
    slow_to_load = "import time; time.sleep(1)"
    uploads = [site.upload(one, bot(400, slow_to_load)), site.upload(one, bot(450))]
    site.stop(kill=True)
    assert "still waiting" in club.cli("run", FILE).stderr
    site.start()
    assert [site.checked(upload)["state"] for upload in uploads] == ["replaced", "accepted"]
    assert "450" in (club.root / "bots/s4101/bot.py").read_text()
    assert matches_of(site.settled(*BUILT_IN, "Student Two", "Lucky Six")).items() > before.items()

    # The ladder's own process is started again too, and a file put there by hand is kept.
    (ladder,) = psutil.Process(site.process.pid).children()
    os.kill(ladder.pid, signal.SIGKILL)
    assert site.checked(site.upload(two, bot(600)))["state"] == "accepted"
    assert [path.read_text() for path in club.root.glob("bots/.replaced/*/s4102.py")] == [bot(300)]


def test_hanging_bots_hold_up_nobody(club, serve):
    course(club, limits={"load_seconds": 600, "game_seconds": 600}, games=200, analysis=False)
    club.write("bots/napper.py", NAPPER)
    club.write("bots/sleeper.py", "import time; time.sleep(1000)")
    site = serve()
    one, two, three = site.links().values()
    stuck = [site.upload(two, "import time; time.sleep(1000)"), site.upload(three, NAPPER)]
    assert site.checked(site.upload(one, bot()))["state"] == "accepted"
    eventually(lambda: len(site.ladder()["matches"]) == 3, 120)
    ladder = site.ladder()
    assert ladder["waiting"] == ["MyBot"] and all(r["provisional"] for r in ladder["standings"])
    assert list(map(site.state, stuck)) == ["waiting"] * 2
    assert "Left out: sleeper.py" in site.log.read_text()
    assert site.checked(site.upload(three, bot()))["state"] == "accepted"
    assert "a later one has taken its place" in site.checked(stuck[1])["text"]


def test_no_route_gives_away_what_is_private(club, serve):
    course(club, players=3, games=30)
    site = serve()
    one, two, _ = site.links().values()
    # It passes its check, and fails on the ladder once the organiser has added a shared file.
    sly = bot(top="print('SECRET log')").replace("keep = ", "self.sulk(); keep = ")
    sly = sly.replace("(Bot):", '(Bot):\n    "SECRET description"') + (
        "    def sulk(self):\n"
        "        import os\n"
        "        if os.path.exists('../_angry.txt'): raise ValueError('SECRET message')\n"
    )
    assert site.checked(site.upload(one, sly))["state"] == "accepted"
    assert site.checked(site.upload(two, bot(500)))["state"] == "accepted"
    assert "SECRET" in site.checked(site.upload(one, bot("SECRET_name")))["text"]
    everyone = (*BUILT_IN, "Lucky Six", "Student Two")
    calm = site.settled(*everyone)
    club.write("bots/_angry.txt", "")
    eventually(
        lambda: any(row["faults"] for row in site.settled(*everyone, unlike=calm)["standings"])
    )
    club.cli("run", FILE, "--edition", "week-1", "--workers", 1)

    ((edition,),) = query(club, "SELECT id FROM runs WHERE kind = 'run'")
    game = next(
        f"{m['run']}.{m['number']}.1" for m in site.last["matches"] if "Lucky Six" in m["bots"]
    )
    private = ["", "/versions/1", "/versions/2", f"/games/{game}"]
    assert all(
        word in "".join(site.ask(one + path)[1] for path in private)
        for word in ("SECRET log", "SECRET message", "SECRET_name", "sulk")
    )
    public = ["/", "/standings.json", "/season", f"/runs/{edition}", f"/games/{game}", "/rules"]
    public += [f"/games/{edition}.1.1", f"/games?id={game}", "/play", "/advise", "/nowhere"]
    public += ["/" + path for path in re.findall(r'"\./(bots/[^"]+)"', site.ask("/")[1])]
    wrong = [f"/me/{secret}{path}" for secret in ("", "0" * 32, "s4101", "%25") for path in private]
    wrong += [one[:-1] + path for path in private] + [f"/runs/{game.split('.')[0]}"]
    seeds = [seed for (seed,) in query(club, "SELECT seed FROM runs WHERE kind = 'ladder'")]
    hidden = ["SECRET", "sulk", "s4101", "Student One", one[-32:], str(club.root), *seeds]
    for address in (*public, *wrong, *(two + path for path in private)):
        status, text = site.ask(address)
        assert [word for word in hidden if word in text] == [], address
        assert (status == 404) == (address in (*wrong, "/nowhere", f"{two}/versions/2")), address
    assert not any(seed in site.ask(one + path)[1] for seed in seeds for path in private)
    for address in wrong:
        assert site.ask(address, b"x", Content_Type="application/zip")[0] in (308, 404, 405)

    new = site.links("--replace", "s4101")
    assert (site.ask(one)[0], site.ask(new["s4101"])[0], new["s4102"]) == (404, 200, two)
    assert json.loads(site.ask(new["s4101"] + "/versions/1")[1])["state"] == "accepted"
