"""This module writes a private page for each person, and the file of that person's matches."""

from dataclasses import replace
from pathlib import Path

from arena.analysis.own_review import OwnReview, Reviewer
from arena.analysis.summary import Findings, summarise_stored
from arena.config.course.people import Person, folder_for
from arena.contest.results.assessment import Assessment, assessments_of_run, everyone
from arena.contest.results.folders import PrivateFolder, PrivateZip
from arena.contest.results.gradebook.moodle import moodle_folders
from arena.contest.results.grading import assess
from arena.contest.results.match_file import match_file
from arena.course.history import History
from arena.history.digests import schedule_of, stored_run_digest
from arena.history.view import RunView
from arena.news import Progress, emit, task
from arena.report.page_games import PageGames, first_game
from arena.report.private import Feedback, feedback_page
from arena.store.entrants import EARLIER_PLAYS
from arena.text import file_name, unused_name

_MAX_GAMES_OF_A_KIND = 3
_MAX_MATCHES = 40


def write_feedback(history: History, edition: str | None, path: Path) -> int:
    """Write everyone's feedback to a folder, or to a zip for Moodle. Return the number of pages."""
    view = history.view(history.chosen(edition))
    schedule = schedule_of(history.store, view.matches)
    people = everyone(history, [view])
    digest = stored_run_digest(view.run, schedule)
    stems = _file_stems(people)
    target: PrivateFolder | PrivateZip
    if path.suffix.lower() == ".zip" and not path.is_dir():
        target = PrivateZip(path, history)
        played = assessments_of_run(history, view, [view]) if view.run.edition else None
        folders = moodle_folders(history.people, [person for person, _ in people], played)
        people = [(person, label) for person, label in people if person in folders]
    else:
        target = PrivateFolder(path, history)
        folders = {}
    target.check([stem + end for stem in stems.values() for end in (".html", ".matches.json")])
    graded = {}
    if history.settings.course.grading:
        graded = {each.label: each for each in assess(history, edition, [view])}

    with task("Writing feedback", "people", len(people)):
        for person, label in people:
            stem = stems[person, label]
            folder = folders.get(person, "")
            feedback = feedback_of(history, view, person, label, digest)
            if label in graded:
                _add_grade(feedback, graded[label])
            if label in view.entrants:
                feedback.match_file = f"{stem}.matches.json"
                matches = match_file(view, view.entrants[label].key, schedule, digest)
                target.write(folder + feedback.match_file, matches)
            elif not folders:  # One from an earlier edition would be handed out with this page.
                (path / f"{stem}.matches.json").unlink(missing_ok=True)
            target.write(f"{folder}{stem}.html", feedback_page(feedback))
            emit(Progress(1))
    if isinstance(target, PrivateZip):
        target.save()
    if history.settings.course.grading:
        _store_given_grades(history, view, graded)
    return len(people)


def _file_stems(people: list[tuple[Person, str]]) -> dict[tuple[Person, str], str]:
    """Choose a distinct name for the files of each person and label."""
    taken: set[str] = set()
    stems = {}
    for person, label in people:
        name = folder_for(replace(person, id=person.id or label))
        stems[person, label] = file_name(unused_name(name, taken))
    return stems


def _store_given_grades(history: History, view: RunView, graded: dict[str, Assessment]) -> None:
    """Store the grades that a run's feedback has shown. Each person can then see their own."""
    given = {
        view.entrants[label].key: assessment.grade
        for label, assessment in graded.items()
        if assessment.grade and label in view.entrants
    }
    history.store.graded.give(view.run.id, given)


def feedback_of(
    history: History, view: RunView, person: Person, label: str, digest: str
) -> Feedback:
    """Gather what one person's page tells of a run, but for the grade."""
    run = view.run
    feedback = Feedback(view, person.name, label, digest)
    if not any(row.bot == label for row in view.ranking.standings):
        feedback.reason = str(history.absence(run, person))
        return feedback
    own = view.entrants[label]
    removed = {match.number for match in view.removed}
    if own.refused:
        feedback.notice = f"{EARLIER_PLAYS}: {own.refused}"
    if own.stand_in:
        feedback.notice = "your latest code did not load, so your last version that played stood in"
    reviewer = Reviewer(run.setup.rules, run.setup.players, own.key)
    for match in view.matches:
        if own.key in match.bots and match.number not in removed:
            reviewer.add(summarise_stored(reviewer.analyser, history.store, match))
    review = reviewer.review(run.id, view.labels)
    feedback.review = review
    feedback.page_games = PageGames(view, review.solution, [label], [label])
    _choose_games(feedback.page_games, feedback, review, reviewer.found)
    return feedback


def _add_grade(feedback: Feedback, assessment: Assessment) -> None:
    """Put the grade on a page, with a notice if there is none or if it is for other code.

    Without editions, the grade is that of today's hand-in, which may not have played yet.
    """
    feedback.grade = assessment.grade
    played = feedback.view.entrants.get(feedback.label)
    graded = assessment.hand_in
    if assessment.grade is None:
        feedback.notice = f"there is no grade, since {assessment.reason}"
    elif graded and played and played.hand_in and played.hand_in.code != graded.code:
        feedback.notice = (
            "the grade is that of your latest hand-in. The rest of this page is about the earlier "
            "code that played in the tournament"
        )


def _choose_games(
    page_games: PageGames, feedback: Feedback, review: OwnReview, found: Findings
) -> None:
    """Choose the games that the page holds, and those among them that it features."""
    for fault in review.faults[:_MAX_GAMES_OF_A_KIND]:
        page_games.feature_fault(fault)
    for mistake in review.profile.mistakes:
        page_games.feature_mistake("costly mistake", feedback.label, mistake)
    for title, (_, game) in found.highlights.items():
        if title != "worst blunder":
            page_games.feature(title, game)
    for habit in review.habits:
        page_games.add(habit.game)
    for fault in review.faults:
        page_games.add(fault.game)
    met = [match for match in feedback.view.ranking.matches if feedback.label in match.bots]
    for match in met[:_MAX_MATCHES]:
        page_games.add(first_game(match))
