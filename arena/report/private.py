"""One person's private page."""

from dataclasses import dataclass

from arena.analysis.own_review import OwnReview
from arena.history.view import RunView
from arena.report import figures
from arena.report.held import HeldGames
from arena.report.templates import render
from arena.store.graded import Grade, Measure


def faults_in_words(measure: Measure) -> str:
    return ", ".join(f"{games:,} ({kind})" for kind, games in measure.faults.items())


def estimate_text(grade: Grade) -> str:
    (points, low, high), measure = grade.points, grade.measure
    text = (
        f"Estimated grade: {points:.0f} of {grade.scale.anchors[-1].points:g} ({low:.0f} to "
        f"{high:.0f}), from winning {measure.win_rate:.1%} against Optimal. "
        "The real one uses other dice."
    )
    return text + f" Forfeited games count as losses: {faults_in_words(measure)}." * bool(
        measure.faults
    )


@dataclass
class Feedback:
    view: RunView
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
    grade: Grade | None = None
    site: str = ""
    home: str = ""
    """On the live site, the addresses of its front page and of the person's own."""


def feedback_page(feedback: Feedback) -> str:
    results, run = feedback.view.ranking, feedback.view.run
    rates, held = figures.head_to_head(results), feedback.held
    own = feedback.view.entrants.get(feedback.label)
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
        faults_in_words=faults_in_words,
        code=own and own.published_hash,
        entrants=feedback.view.entrants,
    )
