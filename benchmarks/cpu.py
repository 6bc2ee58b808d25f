"""CPU time: beside another commit's, and how it is shared among a run's processes."""

import json
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from operator import attrgetter

from arena.store.store import Store
from benchmarks.measure import FIFTY, ROOT, Bench, Measured, Rows, spread

_TURN_SECONDS = 0.2
_Case = Callable[[Bench, bool], Measured]
_CASES: dict[str, _Case] = {
    "the weekly file, `--fresh`": lambda bench, _: bench.weekly(),
    "14 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY[:14], games=200, analysis=on),
    "50 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY, games=200, analysis=on),
    "the long match of `BatchBot`s": lambda bench, on: bench.match("Bulk", analysis=on),
    "the long match of plain bots": lambda bench, on: bench.match("Plain", analysis=on),
}


def baseline(bench: Bench) -> Rows:
    """Each pair is one run of the other commit and one of this checkout, which take turns."""
    cases = _CASES | {"`four-players.yaml`": lambda own, _: own.four_players()}
    with both(bench) as (theirs, ours):
        for each in (theirs, ours):
            each.four_players("--games", "4")
        yield from _compare(cases, theirs, ours)


@contextmanager
def both(bench: Bench) -> Iterator[tuple[Bench, Bench]]:
    """A project for the other commit, and one for this checkout."""
    theirs, ours = (Bench(bench.folder / n, bench.rounds, bench.baseline) for n in ("then", "now"))
    archive = subprocess.check_output(["git", "archive", bench.baseline, "arena"], cwd=ROOT)
    if not (code := bench.folder / "code").exists():
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(code, filter="data")
    with theirs.using(PYTHONPATH=str(code)):
        theirs.warm_up()
        yield theirs, ours
    for each in (theirs, ours):
        shutil.rmtree(each.folder)


def check_equal(name: str, pairs: Sequence[tuple[Measured, Measured]]) -> None:
    """In the fields that the other commit has, since a later version may add some."""
    for before, now in (map(attrgetter("results"), pair) for pair in pairs):
        fields = before["standings"][0]
        now["standings"] = [{key: row[key] for key in fields} for row in now["standings"]]
        if any(before[key] != now[key] for key in ("decisions", "standings", "matches")):
            raise RuntimeError(f"The results of {name} differ from those of the other commit.")


def _compare(cases: Mapping[str, _Case], theirs: Bench, ours: Bench) -> Rows:
    for name, play in cases.items():
        pairs, ratio, commit = [], 1.2, ours.baseline
        for _ in range(ours.rounds):
            ours.turn, theirs.turn = _TURN_SECONDS, _TURN_SECONDS * ratio  # So they end together.
            with ThreadPoolExecutor(2) as threads:
                before, now = threads.map(play, (theirs, ours), (False, False))
            pairs.append((before, now))
            ratio = before.cpu / now.cpu
        check_equal(name, pairs)
        yield f"{name}: CPU seconds", spread([now.cpu for _, now in pairs], ".1f")
        ratios = [before.cpu / now.cpu for before, now in pairs]
        yield f"{name}: CPU time of {commit} ÷ this", spread(ratios, ".2f")


def shares(bench: Bench) -> Rows:
    """With analysis. The coordinator's start-up, and its page and exit, are counted apart."""
    for name, play in _CASES.items():
        with bench.using(command=(sys.executable, str(ROOT / "benchmarks/coordinator.py"))):
            whole = play(bench, True)
        own = json.loads((bench.folder / "coordinator.json").read_text())
        with Store(bench.store) as store:
            profiles = store.outcome(store.run()).profiles.values()
        parts = {
            "coordinator": own["playing"],
            "bots thinking": sum(profile.seconds for profile in profiles),
            "bots loading": sum(profile.loading for profile in profiles),
        }
        total = whole.cpu - whole.own_cpu + own["playing"]
        parts["workers and supervisors"] = total - sum(parts.values())
        shown = "; ".join(f"{part} {seconds / total:.1%}" for part, seconds in parts.items())
        ending = whole.own_cpu - own["start-up"] - own["playing"]
        yield name, f"{total:.1f} s: {shown}. Start-up {own['start-up']:.1f} s, end {ending:.1f} s"
