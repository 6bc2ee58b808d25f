"""One person's private page."""

from dataclasses import dataclass

from arena.analysis.own_review import OwnReview
from arena.history.history import Counted
from arena.report import figures
from arena.report.held import HeldGames
from arena.report.templates import render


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
    review: OwnReview | None = None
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
        row=next((row for row in results.standings if row.bot == feedback.label), None),
        opponents=[
            (row, rates[feedback.label, row.bot])
            for row in results.standings
            if (feedback.label, row.bot) in rates
        ],
        players=results.players,
        code=run.setup.bots.get(stored),
    )
