"""The runs that the site shows besides its ladder's: its tournament's editions and finals."""

from dataclasses import replace

from arena.course.history import History
from arena.course.ids import Ids
from arena.course.opening import finals_of
from arena.course.seasons import Overview, overview_of
from arena.site.visits import Visit
from arena.store.models import Run


def revision(now: Visit) -> object:
    """It changes when the season may have."""
    return now.edits, tuple(now.store.tournament_runs())


def public_runs(now: Visit) -> dict[int, tuple[History, Run]]:
    """By number."""
    history = now.history
    shown = ([] if _hides_own(history) else [history]) + finals_of(history)
    return {run.id: (each, run) for each in shown for run in each.published()}


def is_public(now: Visit, run: Run) -> bool:
    """An unfinished run's games stay hidden, since it may be resumed on the same dice."""
    if run.kind == "ladder":
        return bool(run.finished) and run.season == now.season
    return run.id in now.site.public_runs.get(revision(now), lambda: set(public_runs(now)))


def history_with(now: Visit, run: Run) -> History:
    """For a public run."""
    return now.history if run.season == now.season else public_runs(now)[run.id][0]


def ids_of(now: Visit, history: History) -> Ids:
    """Return the history's ids. They are made from everyone on the roster, so they are kept."""
    return now.site.ids.get((history.season, revision(now)), lambda: history.ids)


def overview(now: Visit) -> Overview:
    def make() -> Overview:
        history = now.history
        found = overview_of(history, finals_of(history))
        return replace(found, own=[]) if _hides_own(history) else found

    return now.site.seasons.get(revision(now), make)


def _hides_own(history: History) -> bool:
    """In a course, a run that is no edition is the organiser's own trial."""
    return history.has_roster and not history.editions()
