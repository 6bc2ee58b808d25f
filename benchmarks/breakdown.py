"""Where a decision's CPU time goes, in the runs that the aims for speed are about."""

import json
import sys
from typing import Any

from benchmarks.measure import FIFTY, ROOT, Bench, Rows

_RUNS: dict[str, dict[str, Any]] = {
    "long match, plain bots": {"bot": "Plain", "cores": 1},
    "long match, `BatchBot`s": {"bot": "Bulk", "cores": 1},
    "50 bots × 200 games": {"bot": "Plain", "points": FIFTY, "games": 200},
}


def breakdown(bench: Bench) -> Rows:
    stopwatch = (sys.executable, str(ROOT / "benchmarks/stopwatch.py"))
    for name, keys in _RUNS.items():
        decisions = bench.match(**keys, arena=stopwatch).results["decisions"]
        parts = json.loads((bench.folder / "parts.json").read_text())
        shown = "; ".join(f"{part} {1e9 * spent / decisions:,.0f}" for part, spent in parts.items())
        whole = 1e9 * sum(parts.values()) / decisions
        yield f"{name}, ns a decision", f"{whole:,.0f}: {shown}", ""
