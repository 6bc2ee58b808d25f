"""Measure the live site on loopback: how soon an upload is rated, and how quickly pages come."""

import json
import random
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import psutil

from benchmarks.cpu import both_commits
from benchmarks.measure import ARENA, ROOT, Bench, Rows, spread

_READERS = 20
_CLASS_SIZE = 30
_CROWD_SIZE = 200
_READING_SECONDS = 30
_TURN_SECONDS = 5
_PAIRS_A_ROUND = 3


class _Site:
    """This is a running `arena serve`, with its project's folder and its web process."""

    def __init__(self, folder: Path, url: str, process: psutil.Process) -> None:
        self.folder = folder
        self.url = url
        self.process = process
        self.readings = 0
        """This counts how often the readers have come. They choose other pages each time."""

    def arena(self, *words: str) -> str:
        """Run a command in the site's project, and return what it prints."""
        return subprocess.check_output(
            [ARENA, *words], cwd=self.folder, stderr=subprocess.DEVNULL, text=True
        )

    def read(self, path: str) -> str:
        with urlopen(self.url + path) as answer:
            return str(answer.read().decode())

    def ladder(self) -> Any:
        return json.loads(self.read("standings.json"))

    def links(self) -> Any:
        """Return each person's name and private link."""
        return json.loads(self.arena("links", "cup.yaml", "--url", self.url, "--output", "json"))

    def cpu_seconds(self) -> float:
        """Return the CPU time that the web process has used so far."""
        times = self.process.cpu_times()
        return times.user + times.system

    def wait_for(self, condition: Callable[[Any], object]) -> float:
        """Wait until the ladder meets the condition, and return the clock's time then."""
        while not condition(self.ladder()):
            time.sleep(0.2)
        return time.perf_counter()

    def wait_for_final_ratings(self, entrants: int) -> float:
        """Wait until so many entrants have final ratings, and return the clock's time then."""
        return self.wait_for(
            lambda ladder: len(ladder["standings"]) == entrants and _is_final(ladder)
        )


def uploads(bench: Bench) -> Rows:
    """Time an upload from the start of `arena submit`, when everyone else has a final rating."""
    with _serving(bench, 40) as site:
        began = time.perf_counter()
        ended = site.wait_for_final_ratings(40)
        yield "40 entrants: from an empty store to final ratings (s)", f"{ended - began:.0f}"
        links = site.links()
        times = [
            _time_upload(site, links[number], 900 + 50 * number) for number in range(bench.rounds)
        ]
    checked, rated, final = zip(*times)
    yield "an upload is checked (s)", spread(checked, ".0f")
    yield "an upload is rated (s)", spread(rated, ".0f")
    yield "an upload has its final rating (s)", spread(final, ".0f")


def trials(bench: Bench) -> Rows:
    """Time "Try it" for one person, and for a whole class at once. Each has a bot on the ladder."""
    with _serving(bench, _CLASS_SIZE) as site:
        site.wait_for_final_ratings(_CLASS_SIZE)
        pages = [row["link"].removeprefix(site.url) for row in site.links()]
        alone = [
            _time_trial(site, pages[0], 500 + 50 * number, page_times=[])
            for number in range(bench.rounds)
        ]
        for page in pages:  # They have it open before they press.
            site.read(page)
        page_times: list[float] = []

        def press(person: int) -> float:
            return _time_trial(site, pages[person], 400 + person, page_times)

        with ThreadPoolExecutor(_CLASS_SIZE) as pool:
            together = list(pool.map(press, range(_CLASS_SIZE)))
    yield "Try it, alone (s)", spread(alone, ".1f")
    yield f"the last of {_CLASS_SIZE} who press it together (s)", f"{max(together):.0f}"
    label = "median and 95th percentile of their whole pages meanwhile (ms)"
    yield label, _median_and_95th(page_times)


def _time_trial(site: _Site, page: str, points: int, page_times: list[float]) -> float:
    """Try a draft, and return the seconds until its answer comes.

    The answer is asked for as often as the page does it. Every fifth time, the whole page is read
    too, and the milliseconds that this takes are added to `page_times`.
    """
    (revision,) = re.findall(r'name="revision" value="(\d+)"', site.read(page))
    form = urlencode({"code": _bot_code(points), "revision": revision, "do": "try"}).encode()
    began = time.perf_counter()
    urlopen(Request(f"{site.url}{page}/draft", form, {"Accept": "application/json"})).close()
    polls = 0
    while "data-waiting" in (answer := site.read(f"{page}/trial")):
        time.sleep(0.4)
        polls += 1
        if polls % 5 == 0:
            asked = time.perf_counter()
            site.read(page)
            page_times.append(1000 * (time.perf_counter() - asked))
    assert "Your draft wins" in answer, answer
    return time.perf_counter() - began


def _median_and_95th(milliseconds: list[float]) -> str:
    return f"{median(milliseconds):.0f}, {quantiles(milliseconds, n=20)[-1]:.0f}"


def readers(bench: Bench) -> Rows:
    """Time the pages while each of many readers asks for one after another, with no pause."""
    with _serving(bench, _CROWD_SIZE) as site:
        pages = _pages_to_read(site)
        matches_before = len(site.ladder()["matches"])
        times = _read_together(site, pages, _READING_SECONDS)
        played = len(site.ladder()["matches"]) - matches_before
    label = f"{_CROWD_SIZE} entrants, {_READERS} readers: median and 95th percentile of a page (ms)"
    yield label, _median_and_95th(times)
    yield "pages a second", f"{len(times) / _READING_SECONDS:.0f}"
    yield f"ladder matches played in those {_READING_SECONDS} s", str(played)


def readers_in_pairs(bench: Bench) -> Rows:
    """Read the other commit's site and this checkout's in turn, each while the other is paused."""
    with (
        both_commits(bench) as (theirs, ours),
        _serving(theirs, _CROWD_SIZE) as their_site,
        _serving(ours, _CROWD_SIZE) as our_site,
    ):
        their_pages = _pages_to_read(their_site)
        our_pages = _pages_to_read(our_site)
        pairs = []
        for _ in range(1 + _PAIRS_A_ROUND * bench.rounds):
            with _paused(our_site):
                before = _measure_reading(their_site, their_pages)
            with _paused(their_site):
                now = _measure_reading(our_site, our_pages)
            pairs.append((before, now))
    del pairs[0]  # The first pair only fills the caches.
    our_cpu = [now.cpu for _, now in pairs]
    cpu_ratios = [before.cpu / now.cpu for before, now in pairs]
    page_ratios = [now.pages / before.pages for before, now in pairs]
    yield "the web process's CPU time for a page (ms)", spread(our_cpu, ".1f")
    yield f"that of {bench.baseline} ÷ this", spread(cpu_ratios, ".2f")
    yield f"pages a second, this ÷ {bench.baseline}", spread(page_ratios, ".2f")


class _Reading(NamedTuple):
    pages: int
    """This is how many pages were read."""
    cpu: float
    """These are the web process's milliseconds for each page."""


def _measure_reading(site: _Site, pages: list[list[str]]) -> _Reading:
    """Let the readers read for one turn, and return what the site served and what that cost."""
    cpu_before = site.cpu_seconds()
    count = len(_read_together(site, pages, _TURN_SECONDS))
    cpu_used = site.cpu_seconds() - cpu_before
    return _Reading(count, 1000 * cpu_used / count)


@contextmanager
def _paused(site: _Site) -> Iterator[None]:
    """Stop the site with its ladder and its bots, for as long as the block lasts."""
    family = [site.process]
    for process in family:  # Each is stopped before its children are listed, so none is missed.
        with suppress(psutil.NoSuchProcess):
            process.suspend()
            family += process.children()
    try:
        yield
    finally:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def _pages_to_read(site: _Site) -> list[list[str]]:
    """Wait until every entrant is rated, and list the addresses of each kind of page."""
    site.wait_for(lambda ladder: len(ladder["standings"]) == _CROWD_SIZE)
    bots = re.findall(r'"\./(bots/[^"]+)"', site.read(""))
    matches = site.ladder()["matches"]
    games = [f"games/{match['run']}.{match['number']}.{match['run']}" for match in matches]
    return [[""], ["standings.json"], bots, games]


def _read_together(site: _Site, pages: list[list[str]], seconds: float) -> list[float]:
    """Let all readers read at once, and return the milliseconds that each page took.

    Every kind of page is asked for equally often.
    """
    site.readings += 1

    def read(reader: int) -> list[float]:
        rng = random.Random(f"{site.readings} {reader}")
        times = []
        ends = time.perf_counter() + seconds
        while (began := time.perf_counter()) < ends:
            pages_of_a_kind = rng.choice(pages)
            site.read(rng.choice(pages_of_a_kind))
            times.append(1000 * (time.perf_counter() - began))
        return times

    with ThreadPoolExecutor(_READERS) as pool:
        return list(chain.from_iterable(pool.map(read, range(_READERS))))


def _is_final(ladder: Any) -> bool:
    """Whether nobody waits for a first match, and no rating is provisional."""
    return not ladder["waiting"] and not any(row["provisional"] for row in ladder["standings"])


def _time_upload(site: _Site, person: dict[str, str], points: int) -> tuple[float, float, float]:
    """Submit a bot, and return the seconds until it is checked, is rated, and is rated finally."""
    last_run = max(match["run"] for match in site.ladder()["matches"])
    file = site.folder / "upload.py"
    file.write_text(_bot_code(points))

    def is_rated(ladder: Any) -> bool:
        new_matches = (match for match in ladder["matches"] if match["run"] > last_run)
        return any(person["name"] in match["bots"] for match in new_matches)

    began = time.perf_counter()
    site.arena("submit", str(file), "--to", person["link"])
    checked = time.perf_counter()
    rated = site.wait_for(is_rated)
    final = site.wait_for(_is_final)
    return checked - began, rated - began, final - began


def _bot_code(points: int) -> str:
    """Return the code of a plain bot with this threshold."""
    return (ROOT / "benchmarks/bots/plain.py").read_text().replace("350", str(points))


@contextmanager
def _serving(bench: Bench, entrants: int) -> Iterator[_Site]:
    """Serve a site of plain threshold bots, in the sandbox, with the default games and analysis."""
    folder = bench.folder / "site"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "bots").mkdir(parents=True)
    for number in range(entrants):
        (folder / f"bots/s{number}.py").write_text(_bot_code(250 + 3 * number))
    people = "".join(f"s{number},Entrant {number}\n" for number in range(entrants))
    (folder / "people.csv").write_text(f"id,name\n{people}")
    (folder / "cup.yaml").write_text("roster: people.csv\nbots: folder\nisolation: sandbox\n")
    command = [ARENA, "serve", "cup.yaml", "--port", "0"]
    pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=folder, env=bench.environment, **pipes) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            yield _Site(folder, url, psutil.Process(server.pid))
        finally:
            server.terminate()
