"""A private page for each person, and the file of that person's matches."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import Findings, summarise_stored
from arena.catalog.people import Person, folder_for, unused_name
from arena.config.attendance import EARLIER_PLAYS
from arena.contest.grades import everyone, why_not
from arena.contest.match_file import match_file
from arena.events import Progress, emit, task
from arena.files import write_file
from arena.history.digests import digest_of, schedule_of
from arena.history.history import Counted, History
from arena.report.held import HeldGames, first_game
from arena.report.private import Feedback, feedback_page
from arena.store.models import StoredMatch
from arena.text import file_name

_MAX_GAMES_OF_A_KIND = 3
_MAX_MATCHES = 40


def write_feedback(history: History, edition: str | None, folder: Path) -> Iterator[Path]:
    """Yields each page. It is named after the person's id."""
    counted = history.counted(history.chosen(edition))
    matches, taken = history.store.matches(counted.run), set[str]()
    schedule, people = schedule_of(history.store, matches), everyone(history, [counted])
    digest = digest_of(counted.run, schedule)
    with task("Writing feedback", "people", len(people)):
        for person, label in people:
            stem = file_name(unused_name(folder_for(replace(person, id=person.id or label)), taken))
            stored = next((then for then, now in counted.names.items() if now == label), "")
            own = [match for match in matches if stored in match.bots]
            feedback = _feedback(history, counted, person, label, own, digest)
            if own:
                feedback.match_file = f"{stem}.matches.json"
                text = match_file(history.store, counted, stored, own, schedule, digest)
                write_file(folder / feedback.match_file, text)
            else:  # One from an earlier edition would be handed out with this page.
                (folder / f"{stem}.matches.json").unlink(missing_ok=True)
            write_file(folder / f"{stem}.html", feedback_page(feedback))
            emit(Progress(1))
            yield folder / f"{stem}.html"


def _feedback(
    history: History,
    counted: Counted,
    person: Person,
    label: str,
    matches: list[StoredMatch],
    digest: str,
) -> Feedback:
    run, setup = counted.run, counted.run.setup
    feedback = Feedback(counted, person.name, label, digest)
    if not any(row.bot == label for row in counted.results.standings):
        feedback.reason = why_not(history, counted, person)
        return feedback
    if person.id in setup.refused:
        feedback.notice = f"{EARLIER_PLAYS}: {setup.refused[person.id]}"
    reviewer = Reviewer(setup.rules, setup.players, label)
    counting = {match.number for match in counted.results.matches}
    for match in (match for match in matches if match.number in counting):
        renamed = replace(match, bots=tuple(counted.names[bot] for bot in match.bots))
        reviewer.add(summarise_stored(reviewer.analyser, history.store, renamed))
    feedback.review = review = reviewer.review(run.id)
    feedback.held = HeldGames(history.store, counted, matches, review.solution, [label], [label])
    _choose_games(feedback.held, feedback, review, reviewer.found)
    return feedback


def _choose_games(held: HeldGames, feedback: Feedback, review: OwnReview, found: Findings) -> None:
    for fault in review.faults[:_MAX_GAMES_OF_A_KIND]:
        held.feature_fault(fault)
    for mistake in review.profile.mistakes:
        held.feature_mistake("costly mistake", feedback.label, mistake)
    for title, (_, game) in found.highlights.items():
        if title != "worst blunder":
            held.feature(title, game)
    for habit in review.habits:
        held.add(habit.game)
    for fault in review.faults:
        held.add(fault.game)
    met = [match for match in feedback.counted.results.matches if feedback.label in match.bots]
    for match in met[:_MAX_MATCHES]:
        held.add(first_game(match))
