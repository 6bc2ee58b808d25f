"""CPU time: beside another commit's, and how it is shared among a run's processes."""

import subprocess
import tarfile
from collections.abc import Callable
from io import BytesIO

from arena.store.store import Store
from benchmarks.measure import FIFTY, ROOT, Bench, Measured, Rows, spread

_CASES: dict[str, Callable[[Bench, bool], Measured]] = {
    "the weekly file, `--fresh`": lambda bench, _: bench.weekly(),
    "14 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY[:14], games=200, analysis=on),
    "50 plain bots × 200 games": lambda b, on: b.match("Plain", FIFTY, games=200, analysis=on),
    "the long match of `BatchBot`s": lambda bench, on: bench.match("Bulk", analysis=on),
    "the long match of plain bots": lambda bench, on: bench.match("Plain", analysis=on),
}


def baseline(bench: Bench) -> Rows:
    """Each pair is one run of the other commit, then one of this checkout."""
    folder = bench.folder / "baseline"
    archive = subprocess.check_output(["git", "archive", bench.baseline, "arena"], cwd=ROOT)
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    with bench.importing_from(folder):
        bench.warm_up()
    for name, play in _CASES.items():
        pairs = []
        for _ in range(bench.rounds):
            with bench.importing_from(folder):
                before = play(bench, False)
            pairs.append((before, play(bench, False)))
        if any(before.output != now.output for before, now in pairs):
            raise RuntimeError(f"The results of {name} differ from those of {bench.baseline}.")
        yield f"{name}: CPU seconds", spread([now.cpu for _, now in pairs], ".1f")
        ratios = [before.cpu / now.cpu for before, now in pairs]
        yield f"{name}: CPU time of {bench.baseline} ÷ this", spread(ratios, ".2f")


def shares(bench: Bench) -> Rows:
    """With analysis. Start-up is what a run of two games takes, and is left out."""
    for name, play in _CASES.items():
        start, whole = bench.match("Plain", games=2, analysis=True), play(bench, True)
        with Store(bench.store) as store:
            profiles = store.outcome(store.run()).profiles.values()
        parts = {
            "coordinator": whole.own_cpu - start.own_cpu,
            "bots thinking": sum(profile.seconds for profile in profiles),
            "bots loading": sum(profile.loading for profile in profiles),
        }
        total = whole.cpu - start.cpu
        parts["workers and supervisors"] = total - sum(parts.values())
        yield name, "; ".join(f"{part} {seconds / total:.1%}" for part, seconds in parts.items())
