"""Compare CPU time with another commit's, and show how a run's processes share it."""

import json
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO

from arena.store.store import Store
from benchmarks.measure import FIFTY_THRESHOLDS, ROOT, Bench, Measured, Rows, spread

_TURN_SECONDS = 0.2
_Case = Callable[[Bench, bool], Measured]
"""A case plays in a project. The flag says whether a match of threshold bots is analysed."""
_CASES: dict[str, _Case] = {
    "the weekly file, `--fresh`": lambda bench, _: bench.weekly(),
    "14 plain bots × 200 games": lambda bench, analysis: bench.match(
        "Plain", FIFTY_THRESHOLDS[:14], games=200, analysis=analysis
    ),
    "50 plain bots × 200 games": lambda bench, analysis: bench.match(
        "Plain", FIFTY_THRESHOLDS, games=200, analysis=analysis
    ),
    "the long match of `BatchBot`s": lambda bench, analysis: bench.match("Bulk", analysis=analysis),
    "the long match of plain bots": lambda bench, analysis: bench.match("Plain", analysis=analysis),
}


def baseline(bench: Bench) -> Rows:
    """Compare the CPU time of each case with that of the other commit."""
    cases = _CASES | {"`four-players.yaml`": lambda project, _: project.four_players()}
    with both_commits(bench) as (theirs, ours):
        for project in (theirs, ours):
            project.four_players("--games", "4")  # Warm up.
        for name, play in cases.items():
            pairs = _play_in_turns(play, theirs, ours)
            check_same_results(name, pairs)
            yield f"{name}: CPU seconds", spread([now.cpu for _, now in pairs], ".1f")
            ratios = [before.cpu / now.cpu for before, now in pairs]
            yield f"{name}: CPU time of {ours.baseline} ÷ this", spread(ratios, ".2f")


@contextmanager
def both_commits(bench: Bench) -> Iterator[tuple[Bench, Bench]]:
    """Yield a project that runs the other commit's code, and one that runs this checkout's."""
    theirs = Bench(bench.folder / "then", bench.rounds, bench.baseline)
    ours = Bench(bench.folder / "now", bench.rounds, bench.baseline)
    archive = subprocess.check_output(["git", "archive", bench.baseline, "arena"], cwd=ROOT)
    their_code = bench.folder / "code"
    if not their_code.exists():
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(their_code, filter="data")
    with theirs.using(PYTHONPATH=str(their_code)):
        theirs.warm_up()
        yield theirs, ours
    for project in (theirs, ours):
        shutil.rmtree(project.folder)


def check_same_results(name: str, pairs: Sequence[tuple[Measured, Measured]]) -> None:
    """Raise an error if the other commit's run and this checkout's differ in any pair.

    Standings are compared in the other commit's fields only, since a later version may add some.
    """
    for their_run, our_run in pairs:
        before = their_run.results
        now = our_run.results
        fields = before["standings"][0]
        now["standings"] = [{key: row[key] for key in fields} for row in now["standings"]]
        if any(before[key] != now[key] for key in ("decisions", "standings", "matches")):
            raise RuntimeError(f"The results of {name} differ from those of the other commit.")


def _play_in_turns(play: _Case, theirs: Bench, ours: Bench) -> list[tuple[Measured, Measured]]:
    """Return a pair of runs for each round. The two runs of a pair take turns at the machine."""
    pairs = []
    expected_ratio = 1.2
    for _ in range(ours.rounds):
        # The slower one gets longer turns, so that they end together.
        ours.turn_seconds = _TURN_SECONDS
        theirs.turn_seconds = _TURN_SECONDS * expected_ratio
        with ThreadPoolExecutor(2) as threads:
            before, now = threads.map(lambda project: play(project, False), (theirs, ours))
        pairs.append((before, now))
        expected_ratio = before.cpu / now.cpu
    return pairs


def shares(bench: Bench) -> Rows:
    """Show how the processes share the CPU time of each case, with analysis.

    The coordinator's start-up and its end, which is the page and the exit, are counted apart.
    """
    for name, play in _CASES.items():
        with bench.using(command=(sys.executable, str(ROOT / "benchmarks/coordinator.py"))):
            run = play(bench, True)
        coordinator = json.loads((bench.folder / "coordinator.json").read_text())
        start_up = coordinator["start-up"]
        playing = coordinator["playing"]
        ending = run.own_cpu - start_up - playing
        with Store(bench.store) as store:
            profiles = store.outcome(store.run()).profiles.values()
        parts = {
            "coordinator": playing,
            "bots thinking": sum(profile.seconds for profile in profiles),
            "bots loading": sum(profile.loading for profile in profiles),
        }
        total = run.cpu - run.own_cpu + playing
        parts["workers and supervisors"] = total - sum(parts.values())
        shown = "; ".join(f"{part} {seconds / total:.1%}" for part, seconds in parts.items())
        yield name, f"{total:.1f} s: {shown}. Start-up {start_up:.1f} s, end {ending:.1f} s"
