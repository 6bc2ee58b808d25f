"""One person's private page."""

from dataclasses import dataclass, field

from arena.analysis.review import CostlyHabit
from arena.history.history import Counted
from arena.report import charts, figures
from arena.report.held import HeldGames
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
    held: HeldGames | None = None


def feedback_page(feedback: Feedback) -> str:
    results, run = feedback.counted.results, feedback.counted.run
    rates, held = figures.head_to_head(results), feedback.held
    stored = {now: then for then, now in feedback.counted.names.items()}.get(feedback.label, "")
    return render(
        "feedback.html",
        **vars(feedback),
        games=held.games if held else [],
        featured=held.featured if held else [],
        pair_links=held.links_by_pair() if held else {},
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
