"""Time the isolation `wasm` beside `process`, in pairs."""

import shutil

from benchmarks.measure import ARENA, FIFTY_THRESHOLDS, Bench, Rows, spread


def wasm(bench: Bench) -> Rows:
    first_checks = []
    for _ in range(bench.rounds):
        shutil.rmtree(bench.folder / "cache/wasm", ignore_errors=True)
        first_checks.append(bench.run(ARENA, "check", "Plain", "--isolation", "wasm").seconds)
    label = "the first `arena check` under `wasm`, with building, seconds"
    yield label, spread(first_checks, ".0f")
    for name, points, games in (
        ("the long match", (350, 500), 200_000),
        ("14 plain bots × 200 games", FIFTY_THRESHOLDS[:14], 200),
    ):
        ratios = []
        for _ in range(bench.rounds):
            under_process = bench.match("Plain", points, games=games, isolation="process")
            under_wasm = bench.match("Plain", points, games=games, isolation="wasm")
            if under_process.results != under_wasm.results:
                raise RuntimeError(f"The results of {name} differ between the isolations.")
            ratios.append(under_process.seconds / under_wasm.seconds)
        yield f"{name}: speed under `wasm` ÷ under `process`", spread(ratios, ".2f")
