"""Bots are graded against fixed bots. A grade follows from a hand-in, the terms and the scale."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from arena import strategies
from arena.api.finding import open_finder
from arena.config.file import read_tournament
from arena.config.parsing import ParamReader
from arena.contest.results.assessment import Assessment, assessments_of_run, todays_assessments
from arena.contest.results.measuring import Measurer, forfeits_in
from arena.contest.results.regraded import tell_of_changed_grades
from arena.course.field import field_of
from arena.course.history import History
from arena.course.ownership import claim_folder
from arena.course.shelf import with_hand_edits
from arena.entrants.choices import complete, find
from arena.entrants.discovery import Finder, installed_bot
from arena.entrants.stored import restore_code
from arena.errors import InputError
from arena.files import shown
from arena.game.dice import one_way
from arena.game.entrant import Entrant
from arena.history.file_seasons import enter_season
from arena.history.view import RunView
from arena.news import note
from arena.report.summary import not_loaded_lines
from arena.stats.grading import Anchor, GradingScale
from arena.store.entrants import Absence, Reason
from arena.store.graded import Grade, Measure
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold, listed_in_full

GAMES = 20_000
_ESTIMATE_GAMES = 4000
_ESTIMATE_SEED = "estimate"


def assess(history: History, edition: str | None, views: Sequence[RunView]) -> list[Assessment]:
    """Grade an edition's code on the edition's terms, or without editions the code of today.

    Without `grading`, nothing is graded, and the hand-ins are those of the run that is shown.
    `views` has the runs whose people are listed.
    """
    history = replace(history, settings=with_hand_edits(history.settings))
    if history.settings.course.grading and edition is None and not history.editions():
        assessments = _grade_todays_code(history, views)
    else:
        view = history.view(history.chosen(edition))
        assessments = assessments_of_run(history, view, views)
        if history.settings.course.grading:
            _grade_an_edition(history, view.run, assessments)
        _tell_of_other_code(assessments, view.run)
    _tell_of_forfeits(assessments)
    return assessments


def estimate(finder: Finder, bot: Entrant) -> Grade:
    """Estimate a grade from fewer games, on dice that anyone may know."""
    with Store(None, create=True) as store:
        (measure,) = Measurer(finder, store, _ESTIMATE_SEED, _ESTIMATE_GAMES).measure([bot])
        return estimate_from(finder, store, measure)


def estimate_from(finder: Finder, store: Store, measure: Measure) -> Grade:
    """Turn a bot's result against `Optimal` into an estimated grade on the scale of `grading`.

    The results of the bots that `grading` names are kept in the store.
    """
    bots = _named_bots(finder)
    measures = Measurer(finder, store, _ESTIMATE_SEED, GAMES).measure(bots)
    return Grade(list(_scale(finder, measures).anchors), measure)


def _grade_todays_code(history: History, views: Sequence[RunView]) -> list[Assessment]:
    """Return everyone's assessment, with a grade for the code that is in the bots folder now."""
    settings = history.settings
    with open_finder(settings) as finder:
        file = replace(read_tournament(settings.path), settings=settings)
        field = field_of(file, finder, history)
        claim_folder(settings)
        assessments = todays_assessments(history, field, finder, views)
        season = history.season or enter_season(settings, history.store)
        _grade(finder, _measurer(finder, history.store, season), assessments)
    note(*not_loaded_lines(field.not_loaded))
    return assessments


def _grade_an_edition(history: History, run: Run, assessments: Sequence[Assessment]) -> None:
    """Fill in the assessments' grades, for an edition's stored code and on its own terms."""
    terms = run.setup.terms
    today = history.settings.terms
    if not history.settings.isolation_is_chosen:
        today = replace(today, isolation=terms.isolation)
    if differences := terms.differences_from(today):
        note(f"{run.edition} is graded with its own {', '.join(differences)}, and not the file's.")
    with open_finder(history.settings.under(terms)) as finder:
        for each in assessments:
            if each.bot:
                restore_code(history.store, finder, each.bot)
        measurer = _measurer(finder, history.store, str(history.season))
        named = _grade(finder, measurer, assessments)
        if run.setup.in_the_file is None:  # An earlier release played it.
            tell_of_changed_grades(history.store, run, assessments, measurer, named, today)


def _measurer(finder: Finder, store: Store, season: str) -> Measurer:
    """Make the measurer for a season's grades, whose dice follow from the store's secret."""
    return Measurer(finder, store, one_way("grading", store.secret, season).hex(), GAMES)


def _grade(finder: Finder, measurer: Measurer, assessments: Sequence[Assessment]) -> list[Entrant]:
    """Give each bot its grade, or the reason why it has none. Return the scale's named bots."""
    named = _named_bots(finder)
    anchors = _scale(finder, measurer.measure(named)).anchors
    bots = [(each, each.bot) for each in assessments if each.bot]
    for (each, bot), measure in zip(bots, measurer.measure([bot for _, bot in bots])):
        if failure := measurer.failure_to_load(bot, measure):
            each.reason = str(Absence(each.person.id, each.label, Reason.NOT_LOADED, failure.error))
            note(f"Warning: {each.who} has no grade. In the grading, the bot {each.reason}")
        else:
            each.grade = Grade(list(anchors), measure)
    return named


def _scale(finder: Finder, measures: Sequence[Measure]) -> GradingScale:
    """Make the scale from the measures of the bots that `grading` names."""
    pairs = zip(finder.settings.course.grading.items(), measures)
    with _blaming_the_file(finder):
        return GradingScale([Anchor(*given, m.win_rate, m.error) for given, m in pairs])


def _named_bots(finder: Finder) -> list[Entrant]:
    """Find the bots that `grading` names, without loading anyone's submission."""
    without_people = finder.passing_over(finder.settings.course.people.is_entry)
    with _blaming_the_file(finder), without_people.named_by_the_file():
        return [_named(without_people, name) for name in finder.settings.course.grading]


@contextmanager
def _blaming_the_file(finder: Finder) -> Iterator[None]:
    """Put the tournament file's name before any `InputError` of the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{shown(finder.settings.path or Path())}: {error}") from None


def _named(finder: Finder, name: str) -> Entrant:
    """Find a bot that `grading` names. A built-in one is found without running the bots folder."""
    built_in = next((each for each in strategies.__all__ if fold(each) == fold(name)), None)
    if built_in:
        return installed_bot(getattr(strategies, built_in))
    path = finder.settings.path
    if not finder.settings.course.people.named(name):
        bot = complete(find(finder, name, ParamReader(), home=path.parent if path else None))
        if not bot.person:
            return bot
    raise InputError(f"`grading` cannot name {name}: classmates must change nobody's grade.")


def _tell_of_other_code(assessments: Sequence[Assessment], run: Run) -> None:
    """Warn of the people whose code today is not the code that played in the run."""
    names = [each.who for each in assessments if each.has_other_code]
    if names:
        note(
            f"Warning: this is about the code that played in {run.title}. Other code counts today "
            f"for {listed_in_full(names)}."
        )


def _tell_of_forfeits(assessments: Sequence[Assessment]) -> None:
    """Warn of the people whose bots forfeited games in the grading, and say how many."""
    names = [
        f"{each.who} with {forfeits_in(each.grade.measure):,} of {each.grade.measure.games:,}"
        for each in assessments
        if each.grade and forfeits_in(each.grade.measure)
    ]
    if names:
        note(
            "Warning: games were forfeited in the grading, and count as losses: "
            f"{listed_in_full(names)}."
        )
