"""Measure memory, disk and processes, as tournaments grow."""

import shutil
import sys
from typing import Any

from benchmarks.measure import Bench, Rows


def memory(bench: Bench) -> Rows:
    small = bench.match("Bulk", games=100_000, sample=True)
    large = bench.match("Bulk", games=1_000_000, sample=True)
    peaks = f"{large.megabytes / small.megabytes:.2f} ({large.megabytes:.0f} MB)"
    yield "peak memory, 1,000,000 games ÷ 100,000", peaks
    yield "store, bytes a game in that match", f"{_store_bytes(bench) / 1e6:.0f}"
    hundred = bench.match("Plain", range(300, 800, 5), games=2, tables=1000, sample=True)
    yield "100 entrants: most processes at once", str(hundred.processes)
    bench.match("Plain", range(300, 800, 5), games=2, analysis=True)
    yield "100 entrants: the page (MB)", f"{_page_megabytes(bench):.2f}"


def solver(bench: Bench) -> Rows:
    cache = bench.folder / "solver-cache"
    shutil.rmtree(cache, ignore_errors=True)
    code = "import arena; arena.solve()"
    solved = bench.run(sys.executable, "-c", code, sample=True, env={"ARENA_CACHE_DIR": str(cache)})
    yield "solving `danish`, once compiled (s)", f"{solved.seconds:.1f}"
    yield "its peak memory (MB)", f"{solved.megabytes:.0f}"
    cache_bytes = sum(file.stat().st_size for file in cache.iterdir())
    yield "its cache (MB)", f"{cache_bytes / 1e6:.0f}"


def course(bench: Bench) -> Rows:
    keys: dict[str, Any] = {"format": "swiss", "rounds": 9, "games": 200, "analysis": True}
    swiss = bench.match("Plain", range(200, 1200, 2), cores=2, sample=True, **keys)
    yield "500 entrants, 9 Swiss rounds × 200 games (s)", f"{swiss.seconds:.0f}"
    yield "its peak memory (MB)", f"{swiss.megabytes:.0f}"
    yield "its store, bytes a game", f"{_store_bytes(bench) / swiss.results['games']:.0f}"
    yield "its page (MB)", f"{_page_megabytes(bench):.2f}"


def _store_bytes(bench: Bench) -> int:
    return sum(file.stat().st_size for file in bench.folder.glob("results/arena.db*"))


def _page_megabytes(bench: Bench) -> float:
    return (bench.folder / "results/match.html").stat().st_size / 1e6
