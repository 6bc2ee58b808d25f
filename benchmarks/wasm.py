"""Isolation `wasm` beside `process`, in pairs."""

import shutil

from benchmarks.measure import ARENA, FIFTY, Bench, Rows, spread


def wasm(bench: Bench) -> Rows:
    firsts = []
    for _ in range(bench.rounds):
        shutil.rmtree(bench.folder / "cache/wasm", ignore_errors=True)
        firsts.append(bench.run(ARENA, "check", "Plain", "--isolation", "wasm").seconds)
    yield "the first `arena check` under `wasm`, with building, seconds", spread(firsts, ".0f")
    for name, points, games in (
        ("the long match", (350, 500), 200_000),
        ("14 plain bots × 200 games", FIFTY[:14], 200),
    ):
        ratios = []
        for _ in range(bench.rounds):
            usual, ours = (
                bench.match("Plain", points, games=games, isolation=each)
                for each in ("process", "wasm")
            )
            if usual.results != ours.results:
                raise RuntimeError(f"The results of {name} differ between the isolations.")
            ratios.append(usual.seconds / ours.seconds)
        yield f"{name}: speed under `wasm` ÷ under `process`", spread(ratios, ".2f")
