"""The live site on loopback: how soon an upload is rated, and how quickly pages come."""

import json
import random
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from benchmarks.measure import ARENA, ROOT, Bench, Rows, spread

_READERS, _CLASS = 20, 30
_READING_SECONDS = 30


class _Site:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url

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
    with _serving(bench, 200) as site:
        site.wait_for(lambda ladder: len(ladder["standings"]) == 200)
        before, bots = site.ladder(), re.findall(r'"\./(bots/[^"]+)"', site.read(""))
        games = [f"games/{m['run']}.{m['number']}.{m['run']}" for m in before["matches"]]
        pages = [[""], ["standings.json"], bots, games]

        def read(reader: int) -> list[float]:
            rng, times = random.Random(reader), []
            ends = time.perf_counter() + _READING_SECONDS
            while (began := time.perf_counter()) < ends:
                site.read(rng.choice(rng.choice(pages)))
                times.append(1000 * (time.perf_counter() - began))
            return times

        with ThreadPoolExecutor(_READERS) as pool:
            times = [each for own in pool.map(read, range(_READERS)) for each in own]
        played = len(site.ladder()["matches"]) - len(before["matches"])
    figures = f"{median(times):.0f}, {quantiles(times, n=20)[-1]:.0f}"
    yield f"200 entrants, {_READERS} readers: median and 95th percentile of a page (ms)", figures
    yield "pages a second", f"{len(times) / _READING_SECONDS:.0f}"
    yield f"ladder matches played in those {_READING_SECONDS} s", str(played)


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
    with subprocess.Popen(command, cwd=folder, **pipes) as server:
        try:
            assert server.stdout
            yield _Site(folder, server.stdout.readline().split()[-1])
        finally:
            server.terminate()
