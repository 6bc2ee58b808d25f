"""CPU time: beside another commit's, and how it is shared among a run's processes."""

import json
import subprocess
import sys
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

from arena.store.store import Store
from benchmarks.measure import FIFTY, ROOT, Bench, Measured, Rows, spread

_TURN_SECONDS = 0.2
_CASES: dict[str, Callable[[Bench, bool], Measured]] = {
    "the weekly file, `--fresh`": lambda bench, _: bench.weekly(),
    "14 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY[:14], games=200, analysis=on),
    "50 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY, games=200, analysis=on),
    "the long match of `BatchBot`s": lambda bench, on: bench.match("Bulk", analysis=on),
    "the long match of plain bots": lambda bench, on: bench.match("Plain", analysis=on),
}


def baseline(bench: Bench) -> Rows:
    """Each pair is one run of the other commit and one of this checkout, which take turns."""
    theirs, ours = (Bench(bench.folder / name, 1, "") for name in ("baseline", "checkout"))
    archive = subprocess.check_output(["git", "archive", bench.baseline, "arena"], cwd=ROOT)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(theirs.folder / "code", filter="data")
    with theirs.using(PYTHONPATH=str(theirs.folder / "code")):
        theirs.warm_up()
        yield from _compare(theirs, ours, bench.rounds, bench.baseline)


def _compare(theirs: Bench, ours: Bench, rounds: int, commit: str) -> Rows:
    for name, play in _CASES.items():
        pairs, ratio = [], 1.5
        for _ in range(rounds):
            ours.turn, theirs.turn = _TURN_SECONDS, _TURN_SECONDS * ratio  # So they end together.
            with ThreadPoolExecutor(2) as threads:
                before, now = threads.map(play, (theirs, ours), (False, False))
            pairs.append((before, now))
            ratio = before.cpu / now.cpu
        if any(_outcome(before) != _outcome(now) for before, now in pairs):
            raise RuntimeError(f"The results of {name} differ from those of {commit}.")
        yield f"{name}: CPU seconds", spread([now.cpu for _, now in pairs], ".1f")
        ratios = [before.cpu / now.cpu for before, now in pairs]
        yield f"{name}: CPU time of {commit} ÷ this", spread(ratios, ".2f")


def _outcome(run: Measured) -> list[object]:
    """Not the whole JSON, to which a later version may add fields."""
    return [run.results[key] for key in ("decisions", "standings", "matches")]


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
