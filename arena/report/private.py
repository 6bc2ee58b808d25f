"""One person's private page."""

from dataclasses import dataclass, field
from typing import Any

from arena.analysis.review import CostlyHabit
from arena.history.history import Counted
from arena.report import charts, figures
from arena.report.report import MAX_THROWS
from arena.report.templates import render
from arena.solver.solution import Solution
from arena.store.models import Profile, RunFault


@dataclass
class Feedback:
    counted: Counted
    name: str
    label: str
    """The person's name in the standings."""
    digest: str
    reason: str = ""
    """Why nothing played, if nothing did."""
    notice: str = ""
    match_file: str = ""
    profile: Profile | None = None
    faults: list[RunFault] = field(default_factory=list)
    log: str = ""
    solution: Solution | None = None
    estimated: bool = False
    kinds: dict[str, float] = field(default_factory=dict)
    habits: list[CostlyHabit] = field(default_factory=list)
    games: list[dict[str, Any]] = field(default_factory=list)


def feedback_page(feedback: Feedback) -> str:
    results, run = feedback.counted.results, feedback.counted.run
    rates = figures.head_to_head(results)
    stored = {now: then for then, now in feedback.counted.names.items()}.get(feedback.label, "")
    return render(
        "feedback.html",
        **vars(feedback) | {"games": [g for g in feedback.games if len(g["throws"]) <= MAX_THROWS]},
        results=results,
        run=run,
        rules=run.setup.rules,
        row=next((row for row in results.standings if row.bot == feedback.label), None),
        opponents=[
            (row, rates[feedback.label, row.bot])
            for row in results.standings
            if (feedback.label, row.bot) in rates
        ],
        optimal=feedback.solution and charts.optimal_banking(feedback.solution, results.players),
        code=run.setup.bots.get(stored),
    )
