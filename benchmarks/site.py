"""The live site on loopback: how soon an upload is rated, and how quickly pages come."""

import json
import random
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import psutil

from benchmarks.cpu import both
from benchmarks.measure import ARENA, ROOT, Bench, Rows, spread

_READERS, _CLASS, _CROWD = 20, 30, 200
_READING_SECONDS, _TURN_SECONDS = 30, 5
_PAIRS_A_ROUND = 3


class _Site:
    def __init__(self, folder: Path, url: str, process: psutil.Process) -> None:
        self.folder, self.url, self.process = folder, url, process
        self.readings = 0
        """How often the readers have come. They choose other pages each time."""

    def arena(self, *words: str) -> str:
        return subprocess.check_output(
            [ARENA, *words], cwd=self.folder, stderr=subprocess.DEVNULL, text=True
        )

    def read(self, path: str) -> str:
        with urlopen(self.url + path) as answer:
            return str(answer.read().decode())

    def ladder(self) -> Any:
        return json.loads(self.read("standings.json"))

    def wait_for(self, condition: Callable[[Any], object]) -> float:
        """Until it holds of the ladder. Returns the time then."""
        while not condition(self.ladder()):
            time.sleep(0.2)
        return time.perf_counter()


def uploads(bench: Bench) -> Rows:
    """From the start of `arena submit`, when everyone else has a final rating."""
    with _serving(bench, 40) as site:
        began = time.perf_counter()
        ended = site.wait_for(lambda ladder: len(ladder["standings"]) == 40 and _is_final(ladder))
        yield "40 entrants: from an empty store to final ratings (s)", f"{ended - began:.0f}"
        links = json.loads(site.arena("links", "cup.yaml", "--url", site.url, "--output", "json"))
        times = [_upload(site, links[at], 900 + 50 * at) for at in range(bench.rounds)]
    for title, seconds in zip(("is checked", "is rated", "has its final rating"), zip(*times)):
        yield f"an upload {title} (s)", spread(seconds, ".0f")


def trials(bench: Bench) -> Rows:
    """Each has a bot on the ladder, and asks for the answer as often as the page does."""
    with _serving(bench, _CLASS) as site:
        site.wait_for(lambda ladder: len(ladder["standings"]) == _CLASS and _is_final(ladder))
        links = json.loads(site.arena("links", "cup.yaml", "--url", site.url, "--output", "json"))
        pages = [row["link"].removeprefix(site.url) for row in links]
        alone = [_try(site, pages[0], 500 + 50 * at, []) for at in range(bench.rounds)]
        for page in pages:  # They have it open before they press.
            site.read(page)
        times: list[float] = []
        with ThreadPoolExecutor(_CLASS) as pool:
            together = list(
                pool.map(lambda at: _try(site, pages[at], 400 + at, times), range(_CLASS))
            )
    yield "Try it, alone (s)", spread(alone, ".1f")
    yield f"the last of {_CLASS} who press it together (s)", f"{max(together):.0f}"
    figures = f"{median(times):.0f}, {quantiles(times, n=20)[-1]:.0f}"
    yield "median and 95th percentile of their whole pages meanwhile (ms)", figures


def _try(site: _Site, page: str, points: int, page_times: list[float]) -> float:
    (revision,) = re.findall(r'name="revision" value="(\d+)"', site.read(page))
    form = urlencode({"code": _bot(points), "revision": revision, "do": "try"}).encode()
    began, polls = time.perf_counter(), 0
    urlopen(Request(f"{site.url}{page}/draft", form, {"Accept": "application/json"})).close()
    while "data-waiting" in (shown := site.read(f"{page}/trial")):
        time.sleep(0.4)
        if (polls := polls + 1) % 5 == 0:
            asked = time.perf_counter()
            site.read(page)
            page_times.append(1000 * (time.perf_counter() - asked))
    assert "Your draft wins" in shown, shown
    return time.perf_counter() - began


def readers(bench: Bench) -> Rows:
    """Each asks for one page after another, with no pause."""
    with _serving(bench, _CROWD) as site:
        pages = _pages_to_read(site)
        before = len(site.ladder()["matches"])
        times = _read_together(site, pages, _READING_SECONDS)
        played = len(site.ladder()["matches"]) - before
    figures = f"{median(times):.0f}, {quantiles(times, n=20)[-1]:.0f}"
    title = f"{_CROWD} entrants, {_READERS} readers: median and 95th percentile of a page (ms)"
    yield title, figures
    yield "pages a second", f"{len(times) / _READING_SECONDS:.0f}"
    yield f"ladder matches played in those {_READING_SECONDS} s", str(played)


def readers_in_pairs(bench: Bench) -> Rows:
    """The other commit's site and this checkout's are read in turn, while the other is paused."""
    with (
        both(bench) as (theirs, ours),
        _serving(theirs, _CROWD) as then,
        _serving(ours, _CROWD) as now,
    ):
        then_pages, now_pages = _pages_to_read(then), _pages_to_read(now)
        pairs = []
        for _ in range(1 + _PAIRS_A_ROUND * bench.rounds):
            with _paused(now):
                before = _turn_at(then, then_pages)
            with _paused(then):
                pairs.append((before, _turn_at(now, now_pages)))
    del pairs[0]  # It fills the caches.
    commit = bench.baseline
    yield "the web process's CPU time for a page (ms)", spread([n.cpu for _, n in pairs], ".1f")
    yield f"that of {commit} ÷ this", spread([b.cpu / n.cpu for b, n in pairs], ".2f")
    yield f"pages a second, this ÷ {commit}", spread([n.pages / b.pages for b, n in pairs], ".2f")


class _Turn(NamedTuple):
    pages: int
    cpu: float
    """The web process's milliseconds for each page."""


def _turn_at(site: _Site, pages: list[list[str]]) -> _Turn:
    began = sum(site.process.cpu_times()[:2])
    count = len(_read_together(site, pages, _TURN_SECONDS))
    return _Turn(count, 1000 * (sum(site.process.cpu_times()[:2]) - began) / count)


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
    site.wait_for(lambda ladder: len(ladder["standings"]) == _CROWD)
    bots = re.findall(r'"\./(bots/[^"]+)"', site.read(""))
    games = [f"games/{m['run']}.{m['number']}.{m['run']}" for m in site.ladder()["matches"]]
    return [[""], ["standings.json"], bots, games]


def _read_together(site: _Site, pages: list[list[str]], seconds: float) -> list[float]:
    """Return the milliseconds that each page took. Every kind of page is asked for as often."""
    site.readings += 1

    def read(reader: int) -> list[float]:
        rng, times = random.Random(f"{site.readings} {reader}"), []
        ends = time.perf_counter() + seconds
        while (began := time.perf_counter()) < ends:
            site.read(rng.choice(rng.choice(pages)))
            times.append(1000 * (time.perf_counter() - began))
        return times

    with ThreadPoolExecutor(_READERS) as pool:
        return [each for own in pool.map(read, range(_READERS)) for each in own]


def _is_final(ladder: Any) -> bool:
    return not (ladder["waiting"] or any(row["provisional"] for row in ladder["standings"]))


def _upload(site: _Site, person: dict[str, str], points: int) -> list[float]:
    last_run = max(match["run"] for match in site.ladder()["matches"])
    file = site.folder / "upload.py"
    file.write_text(_bot(points))

    def is_rated(ladder: Any) -> bool:
        return any(m["run"] > last_run and person["name"] in m["bots"] for m in ladder["matches"])

    began = time.perf_counter()
    site.arena("submit", str(file), "--to", person["link"])
    moments = time.perf_counter(), site.wait_for(is_rated), site.wait_for(_is_final)
    return [moment - began for moment in moments]


def _bot(points: int) -> str:
    return (ROOT / "benchmarks/bots/plain.py").read_text().replace("350", str(points))


@contextmanager
def _serving(bench: Bench, entrants: int) -> Iterator[_Site]:
    """Plain threshold bots, in the sandbox, with the default games and analysis."""
    folder = bench.folder / "site"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "bots").mkdir(parents=True)
    for at in range(entrants):
        (folder / f"bots/s{at}.py").write_text(_bot(250 + 3 * at))
    people = "".join(f"s{at},Entrant {at}\n" for at in range(entrants))
    (folder / "people.csv").write_text(f"id,name\n{people}")
    (folder / "cup.yaml").write_text("roster: people.csv\nbots: folder\nisolation: sandbox\n")
    command = [ARENA, "serve", "cup.yaml", "--port", "0"]
    pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, cwd=folder, env=bench.environment, **pipes) as server:
        try:
            assert server.stdout
            yield _Site(folder, server.stdout.readline().split()[-1], psutil.Process(server.pid))
        finally:
            server.terminate()
