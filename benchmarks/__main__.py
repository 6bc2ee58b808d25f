"""Run the benchmark and print its figures as the Markdown table of docs/benchmarks.md."""

import argparse
import os
import platform
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks import (
    cpu,
    grading,
    honesty,
    intake,
    loop,
    season,
    site,
    size,
    speed,
    tables,
    take_over,
    wasm,
    workbench,
)
from benchmarks.measure import Bench

PARTS = {
    part.__name__: part
    for part in (
        cpu.baseline,
        cpu.shares,
        speed.rates,
        speed.scaling,
        speed.everyday,
        speed.vector,
        loop.reruns,
        loop.edits,
        loop.starts,
        wasm.wasm,
        grading.grading,
        grading.gradebook,
        site.uploads,
        site.trials,
        site.readers,
        site.readers_in_pairs,
        size.solver,
        size.course,
        size.memory,
        intake.intake,
        season.season,
        tables.table_costs,
        take_over.take_over_costs,
        workbench.tuning,
        workbench.workbench,
        # The rest time nothing.
        honesty.honesty,
        tables.tables,
        tables.estimates,
        take_over.take_over_honesty,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3, help="repeats of the noisier timings")
    parser.add_argument("--baseline", default="69523ef", help="the commit to compare CPU time with")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ARENA_CACHE_DIR"] = str(Path(folder, "cache"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        bench = Bench(Path(folder), arguments.rounds, arguments.baseline)
        bench.warm_up()
        failed = []
        for name in arguments.parts or PARTS:
            try:
                _print_part(name, bench)
            except Exception:  # The whole takes too long to be lost to one part.
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}.")


def _print_part(name: str, bench: Bench) -> None:
    for label, figure in PARTS[name](bench):
        print(f"| {label} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
