"""A real `arena serve` on loopback."""

import json
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from tests.club import eventually, needs
from tests.contest.course import roster, rows_of, zipped

FILE = "tournaments/cup.yaml"
PEOPLE = ("s4101,Student One,Lucky Six", "s4102,Student Two,", "s4103,<b>Three</b>,")


def course(club, **keys):
    needs("bwrap")
    usual = {"bots": ["folder", "Timid", "Chaser"], "isolation": "sandbox", "seed": None}
    return roster(club, *PEOPLE, **usual | {"analysis": True} | keys)


class LiveSite:
    def __init__(self, club):
        self.club = club
        self.port = 0
        self.log = club.root / "serve.log"
        self.start()

    def start(self):
        with self.log.open("a") as log:
            words = "serve", FILE, "--port", self.port, "--workers", self.club.workers
            self.process = self.club.start(*words, stderr=log)
        said = self.process.stdout.readline()
        assert said.startswith("Serving on http://127.0.0.1:"), self.log.read_text()
        self.url = said.split()[-1].rstrip("/")
        self.port = self.url.rpartition(":")[2]

    def stop(self, kill=False):
        """Stop the site, and check that nothing that it started outlives it."""
        if kill:
            self.process.kill()
        else:
            self.process.terminate()
        self.process.wait()
        self.process.stdout.close()
        eventually(lambda: not self.club.survivors())

    def links(self, *flags):
        rows = rows_of(self.club, "links", self.club.root / FILE, "--url", self.url, *flags)
        return {row["id"]: row["link"] for row in rows}

    def ask(self, address, data=None, **headers):
        """Make a request, and return the status and the text of the answer."""
        address = address if "://" in address else self.url + address
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            with urlopen(Request(address, data, headers), timeout=60) as answer:
                return answer.status, answer.read().decode()
        except HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def upload(self, link, code):
        """Upload the code, and return the address of its status without waiting for the check."""
        status, text = self.ask(link, zipped({"bot.py": code}), Content_Type="application/zip")
        assert status == 202, text
        return f"{link}/versions/{json.loads(text)['version']}"

    def state(self, upload):
        return json.loads(self.ask(upload)[1])["state"]

    def checked(self, upload):
        eventually(lambda: self.state(upload) != "waiting")
        return json.loads(self.ask(upload)[1])

    def ladder(self):
        return json.loads(self.ask("/standings.json")[1])

    def settled(self, *names, unlike=None):
        """Return the ladder once it rates just these bots, and none of them provisionally."""

        def is_settled():
            self.last = ladder = self.ladder()
            rows = ladder["standings"]
            final = {row["bot"] for row in rows if not row["provisional"]}
            return final == set(names) and len(rows) == len(names) and ladder != unlike

        eventually(is_settled, 120)
        return self.last


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def followed(web, answer, **options):
    """Follow a redirect, since the test client cannot follow a relative address by itself."""
    if not answer.location:
        return answer
    return web.get(urljoin(answer.request.path, answer.location), **options)
