"""This module makes one person's private page."""

from dataclasses import dataclass

from arena.analysis.own_review import OwnReview
from arena.history.view import RunView
from arena.report import figures
from arena.report.page_games import PageGames
from arena.report.templates import render
from arena.store.graded import Grade, Measure


def faults_in_words(measure: Measure) -> str:
    """List how many games each kind of fault cost, such as `3 (timeout), 1 (crash)`."""
    return ", ".join(f"{games:,} ({kind})" for kind, games in measure.faults.items())


def estimate_text(grade: Grade) -> str:
    """Say which grade a bot can expect, and what that estimate rests on."""
    points, low, high = grade.points
    measure = grade.measure
    text = (
        f"Estimated grade: {points:.0f} of {grade.scale.anchors[-1].points:g} ({low:.0f} to "
        f"{high:.0f}), from winning {measure.win_rate:.1%} against Optimal. "
        "The real one uses other dice."
    )
    if measure.faults:
        text += f" Forfeited games count as losses: {faults_in_words(measure)}."
    return text


@dataclass
class Feedback:
    """This is everything that one person's private page shows."""

    view: RunView
    name: str
    label: str
    """This is the person's name in the standings."""
    digest: str
    reason: str = ""
    """If no bot of the person's played, this says why."""
    notice: str = ""
    match_file: str = ""
    review: OwnReview | None = None
    page_games: PageGames | None = None
    grade: Grade | None = None
    site: str = ""
    """On the live site, this is the address of the front page."""
    home: str = ""
    """On the live site, this is the address of the person's own page."""


def feedback_page(feedback: Feedback) -> str:
    results = feedback.view.ranking
    rates = figures.head_to_head(results)
    page_games = feedback.page_games
    entrant = feedback.view.entrants.get(feedback.label)
    return render(
        "feedback.html",
        **vars(feedback),
        games=page_games.games if page_games else [],
        featured=page_games.featured if page_games else [],
        pair_links=page_games.links_by_pair() if page_games else {},
        results=results,
        run=feedback.view.run,
        row=next((row for row in results.standings if row.bot == feedback.label), None),
        opponents=[
            (row, rates[feedback.label, row.bot])
            for row in results.standings
            if (feedback.label, row.bot) in rates
        ],
        players=results.players,
        faults_in_words=faults_in_words,
        code=entrant.published_hash if entrant else None,
        entrants=feedback.view.entrants,
    )
