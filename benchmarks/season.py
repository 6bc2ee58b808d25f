"""Measure how the time of a club's commands grows with the editions of its season."""

import io
import json
import shutil
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import arena
from benchmarks.measure import ARENA, Bench, Rows, spread

_MEMBERS = 8
_FEW = 30
_MANY = 300


def season(bench: Bench) -> Rows:
    """Time a season in which a quarter of the members have new code each week, or all have."""
    for weeks_between_edits, who in ((4, "2 of 8"), (1, "all 8")):
        home = bench.folder / "season"
        shutil.rmtree(home, ignore_errors=True)
        (home / "bots").mkdir(parents=True)
        seconds = {}
        for week in range(1, _MANY + 1):
            file = _write_file(home, week, weeks_between_edits)
            with redirect_stderr(io.StringIO()):
                arena.run(file, edition=str(week), report=False)
            if week in (_FEW, _MANY):
                seconds[week] = [_cpu_seconds(bench, file, week) for _ in range(bench.rounds)]
        for place, command in enumerate(("`arena league`", "playing the last edition")):
            many = [pair[place] for pair in seconds[_MANY]]
            ratios = [late / early[place] for late, early in zip(many, seconds[_FEW])]
            label = f"{command}, when {who} bots change each week"
            yield f"{label}: CPU seconds at {_MANY} editions", spread(many, ".1f")
            yield f"{label}: {_MANY} editions ÷ {_FEW}", spread(ratios, ".1f")


def _write_file(home: Path, week: int, weeks_between_edits: int) -> Path:
    """Write the week's tournament file. A member's edit is a new threshold."""
    members = []
    for member in range(_MEMBERS):
        edits = (week + member) // weeks_between_edits
        points = 300 + 50 * member + edits
        members.append({"bot": "Threshold", "name": f"m{member}", "params": {"points": points}})
    settings: dict[str, Any] = {"bots": members, "yardsticks": ["Timid"]}
    settings |= {"games": 20, "analysis": False, "isolation": "none", "stand_in": True}
    file = home / "weekly.yaml"
    file.write_text(json.dumps(settings))
    return file


def _cpu_seconds(bench: Bench, file: Path, week: int) -> tuple[float, float]:
    """Return the CPU time of the season's table, and of playing this week again with its page."""
    league = bench.run(ARENA, "league", str(file))
    played = bench.run(ARENA, "run", str(file), "--edition", str(week), "--fresh")
    return league.cpu, played.cpu
